/* runtime/sampler/whitening/graph.h: a function of a point, as scalar operations with no loops or branches.
 * runtime/sampler/whitening/circuit.h runs it and its adjoint. Nodes are known by their numbers. */
#ifndef BMOD_RUNTIME_SAMPLER_WHITENING_GRAPH_H
#define BMOD_RUNTIME_SAMPLER_WHITENING_GRAPH_H

#include "abi/trace.h"
#include "support/arena.h"

#include <stdbool.h>

typedef enum {
    BMOD_NODE_INPUT,
    BMOD_NODE_KNOB, /* a number that is set between runs */
    BMOD_NODE_SUM,  /* of products, less others */
    BMOD_NODE_INVERSE,
    BMOD_NODE_INVERSE_ROOT, /* of the operand's size; finite even at 0 */
    BMOD_NODE_CALL,         /* the last, so that adding its function gives a number of its own */
} BmodNodeOp;

typedef struct {
    int a, b;
} BmodProduct;

typedef struct {
    BmodNodeOp op;
    int which;                   /* input, knob or BmodFunction */
    int first, n_added, n_terms; /* in the graph's products; a function has one, with its operand as `a` */
} BmodNode;

/* The first two nodes. Those of the inputs follow. */
enum { BMOD_ZERO_NODE, BMOD_ONE_NODE, BMOD_FIRST_INPUT };

typedef struct {
    Arena *arena;
    int n_inputs;
    LIST(BmodNode) nodes;
    LIST(BmodProduct) products;
    LIST(double) knobs; /* their first values */
} BmodGraph;

/* A sum that is being put together. All zeros is the empty one. */
typedef struct {
    LIST(BmodProduct) added, subtracted;
} BmodTerms;

BmodGraph bmod_graph_in(Arena *arena, int n_inputs);

int bmod_graph_knob(BmodGraph *graph, double value);
int bmod_graph_unary(BmodGraph *graph, BmodNodeOp op, int operand);
int bmod_graph_call(BmodGraph *graph, BmodFunction function, int operand);
int bmod_graph_product(BmodGraph *graph, int a, int b);

/* With a sign of 1 or -1. */
void bmod_add_term(BmodGraph *graph, BmodTerms *terms, int sign, int a, int b);
int bmod_graph_sum(BmodGraph *graph, const BmodTerms *terms);

/* The sum of the logarithms of the nodes' sizes. It overwrites them. */
int bmod_graph_log_product(BmodGraph *graph, int *nodes, int count);

#endif
