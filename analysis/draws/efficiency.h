/* analysis/draws/efficiency.h: how much of their worth autocorrelation leaves to the draws of one quantity.
 */
#ifndef BMOD_ANALYSIS_DRAWS_EFFICIENCY_H
#define BMOD_ANALYSIS_DRAWS_EFFICIENCY_H

#include "runtime/diagnostics/series.h"
#include "runtime/fit/draws.h"

/* A series holds one chain after another. Chains of unequal lengths count as one. */
typedef struct {
    int64_t n_chains, length;
} Chains;

Chains chains_of(const BmodDraws *draws);

/* One thread's scratch space. */
typedef struct {
    Chains chains;
    BmodSeries halves;
    double *even; /* the series without each chain's middle draw, where lengths are odd */
} Efficiency;

Efficiency efficiency_new(Arena *arena, Chains chains);

/* The effective sample size of the mean over the number of draws; 1 where that is undefined. `series` is a
 * padded array. */
double relative_efficiency(Efficiency *efficiency, const double *series);

#endif
