/* runtime/sampler/modes/starts.h: where scouts set out from, once the usual starts have found a first top. */
#ifndef BMOD_RUNTIME_SAMPLER_MODES_STARTS_H
#define BMOD_RUNTIME_SAMPLER_MODES_STARTS_H

#include "runtime/sampler/walker.h"

/* The ground that they are spread over. It has an element for each coordinate. */
typedef struct {
    const BmodInstance *instance;
    const double *home;     /* that top */
    double *centre, *width; /* a guess at the prior */
    bool *is_unbounded;     /* the coordinate is the parameter's own value */
} BmodRange;

/* NULL for a model with a solver, in which a gradient far from home may take very long. `walker` has no
 * active map, and has done nothing but evaluate the density. */
const BmodRange *bmod_range_new(Arena *arena, BmodWalker *walker, const double *home);

typedef enum {
    BMOD_FROM_PRIOR, /* every coordinate on the scale of its prior */
    BMOD_FROM_DATA,  /* at values that the data hold */
    BMOD_FROM_HOME,  /* a few coordinates moved, in either way or to their negatives */
    BMOD_FAR_START_COUNT
} BmodFarStart;

/* Completes a point. False if it finds none where the density is finite. */
bool bmod_start_far(BmodWalker *walker, const BmodRange *range, BmodFarStart kind, BmodPoint *point);

#endif
