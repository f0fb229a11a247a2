/* analysis/study/conditioner.h: runs a conditional program (see DeriveRequest) at nodes of its summed
 * parameters. These have a value for each row, or for each level, which counts as a row here. */
#ifndef BMOD_ANALYSIS_STUDY_CONDITIONER_H
#define BMOD_ANALYSIS_STUDY_CONDITIONER_H

#include "analysis/study/cache.h"
#include "analysis/study/lattice.h"
#include "runtime/random.h"

typedef struct {
    int64_t node, count; /* from 0; a continuous axis has just one */
    int score;           /* its place among the continuous ones from 1, or 0 */
} Axis;

typedef struct {
    int64_t slot, row;
    double at_lattice; /* the value so far, for this combination of the discrete parameters */
} Target;

typedef struct {
    Lattice lattice;
    bool is_wanted, is_open;
    double weight, log_evidence; /* at the latest node */
    double log_total;            /* over the combinations so far */
    double share;                /* of the latest node or combination in the answer */
    int64_t name;
} Row;

typedef struct Conditioner {
    Arena *arena;
    Asker *asker;
    uint64_t stream;
    BmodRandom random;
    bool simulates;
    bool is_rough; /* the integrals need only be adequate: see lattice.h */
    LIST(Axis) axes;
    int n_scores;
    LIST(Row) rows;
    int omitted; /* the subject that is being predicted where it is given, and so is no evidence */
    LIST(Target) targets;
    LatticeNode node;
    double *answer; /* the wanted slots */
    struct HeldOut *held_out;
    const double *powers; /* see asker_hold_out; or NULL */

    bool (*fill)(struct Conditioner *it, BmodError *error); /* makes the answer */
    void (*weigh)(struct Conditioner *it); /* adds to the rows' evidence after a run; or NULL */
    void *context;                         /* for those two */
    bool has_run;
} Conditioner;

#define EACH_ROW(row, it) \
    for (Row *row = (it)->rows.items; (row) < (it)->rows.items + (it)->rows.count; (row)++)

/* Made on first use. */
Conditioner *conditioner_of(Asker *asker);

/* Leaves each row's weight and evidence, and the asker's answer, as they are at the current node. */
bool run_at_node(Conditioner *it, BmodError *error);
/* Of the discrete parameters' values. False after the last, which leaves all at their first. */
bool next_combination(const Conditioner *it);

/* conditional.c. Adds each wanted row's integral over its scores to its total. A row that would need a
 * lattice of more nodes is left open. */
bool integrate_rows(Conditioner *it, int64_t most_nodes, BmodError *error);

/* conditional.c and held_out.c. Both fill in the conditioner's answer. */
bool predict_given(Conditioner *it, BmodError *error);
bool hold_out_points(Conditioner *it, BmodError *error);

#endif
