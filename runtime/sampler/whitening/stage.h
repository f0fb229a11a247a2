/* runtime/sampler/whitening/stage.h: some states that are whitened together, and their factor's pattern. */
#ifndef BMOD_RUNTIME_SAMPLER_WHITENING_STAGE_H
#define BMOD_RUNTIME_SAMPLER_WHITENING_STAGE_H

#include "runtime/sampler/whitening/structure.h"

typedef LIST(int) BmodInts;

typedef struct {
    /* The states in the order of their elimination: the sparse ones, and then a dense border. */
    BmodInts states;
    int n_sparse;
    /* The border is then integrated out, and left for a later stage to place. */
    bool is_marginal;
    BmodInts *columns;  /* for each position, the later ones at which the factor has a value, in order */
    int64_t n_products; /* in factoring and solving */
} BmodStage;

/* False if that would take more than `most_products`. */
bool bmod_order_stage(Arena *arena, const BmodStructure *structure, BmodInts sparse, BmodInts border,
                      int64_t most_products, BmodStage *stage);

#endif
