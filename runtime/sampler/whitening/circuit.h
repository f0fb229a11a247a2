/* runtime/sampler/whitening/circuit.h: a graph whose like nodes have been packed into lanes.
 *
 * Groups of effects, the levels of a series' reduction and the columns of a dense factor all come out as
 * vector code this way, and one adjoint serves for all. */
#ifndef BMOD_RUNTIME_SAMPLER_WHITENING_CIRCUIT_H
#define BMOD_RUNTIME_SAMPLER_WHITENING_CIRCUIT_H

#include "runtime/sampler/whitening/graph.h"

/* Each writes a vector of slots. An operand is the first slot of a vector. */
typedef enum {
    BMOD_PACK_SUM,    /* operands: a and b of each product */
    BMOD_PACK_DOT,    /* the same, but the lanes are summed into one slot */
    BMOD_PACK_SPLAT,  /* one slot to every lane */
    BMOD_PACK_GATHER, /* a slot for each lane */
    BMOD_PACK_INVERSE,
    BMOD_PACK_INVERSE_ROOT,
    BMOD_PACK_CALL, /* also writes the slopes, in the next vector */
} BmodPackOp;

typedef struct {
    uint8_t op, function, n_lanes; /* the other lanes are 0 */
    int result, first;             /* a slot, and a place in the operands */
    int n_added, n_terms;
} BmodPack;

/* Slots from 0 up hold the inputs and then the results. Negative ones hold knobs, and have no adjoints. */
typedef struct {
    int n_inputs, n_slots, n_knob_slots;
    LIST(BmodPack) packs;
    LIST(int) operands;
    LIST(int) knob_at; /* for slots -1, -2 and so on */
    int *outputs;      /* a slot for each input, and one more */
    double cycles;     /* to run it both ways, roughly */
} BmodCircuit;

/* `outputs` has a node for each input and one more, as a map has coordinates and a log Jacobian. */
BmodCircuit bmod_pack_graph(Arena *arena, const BmodGraph *graph, const int *outputs);

/* One thread's room to run a circuit. */
typedef struct {
    const BmodCircuit *circuit;
    double *values, *adjoints;
} BmodRun;

BmodRun bmod_run_in(Arena *arena, const BmodCircuit *circuit);
void bmod_set_knobs(BmodRun *run, const double *knobs);

/* Returns the last output. `out` may be `in`, or NULL. */
double bmod_run_forward(BmodRun *run, const double *in, double *out);
/* Takes a gradient in the latest outputs to one in the inputs, and adds that of the last output. */
void bmod_run_backward(BmodRun *run, double *gradient);

#endif
