/* runtime/sampler/whitening/builder.h: what construct.c and factor.c share as they make a plan's graphs. */
#ifndef BMOD_RUNTIME_SAMPLER_WHITENING_BUILDER_H
#define BMOD_RUNTIME_SAMPLER_WHITENING_BUILDER_H

#include "runtime/sampler/whitening/plan.h"

typedef struct {
    Arena *arena; /* the plan's; the graph has its own */
    const BmodStructure *structure;
    bool is_inwards;
    BmodGraph graph;
    BmodWay way;
    int *expressions; /* the node of each */
    int *states;      /* the node of each that has been placed, or -1 */
    int *positions;   /* of each state in the stage at hand, or -1 */
    /* The Jacobian of the way inwards is the product of the first over that of the second. */
    BmodInts multipliers, divisors;
} BmodBuilder;

/* A Cholesky factor, with L^-1 b as one more row. */
typedef struct {
    const BmodStage *stage;
    int **values;  /* for each column: those that the stage lists, and then that row's */
    int *inverses; /* of the diagonal */
} BmodFactor;

/* The right side is given the states that have been placed, if that is cheap or the stage is the last, and
 * otherwise their means. */
BmodFactor bmod_build_factor(BmodBuilder *b, const BmodStage *stage);

/* L'^-1 `right`, from position `first` on, in place. */
void bmod_solve_back(BmodBuilder *b, const BmodFactor *factor, int first, int *right);

static inline int bmod_solved_row(const BmodFactor *factor, int j) {
    return factor->values[j][factor->stage->columns[j].count];
}

#endif
