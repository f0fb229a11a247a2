/* analysis/draws/psis.h: Pareto-smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and Gabry 2024).
 */
#ifndef BMOD_ANALYSIS_DRAWS_PSIS_H
#define BMOD_ANALYSIS_DRAWS_PSIS_H

#include "runtime/diagnostics/sort.h"

/* One thread's scratch space, and its latest result. */
typedef struct {
    int64_t count;
    double *weights; /* smoothed, and relative to the largest raw one */
    double origin;   /* the log value that gave that one */
    double gain;     /* the sum over draws of the smoothed weight over the raw one */
    int64_t tail_length;

    BmodSorter sorter;
    double *candidates, *excesses, *log_ranks;
    int64_t *positions;
} Psis;

Psis psis_new(Arena *arena, int64_t count);

/* Smooths the weights exp(power * log_values[i]), whose logs must be finite, and returns the shape k of their
 * tail. It is NaN, and the weights stay raw, where the tail is too short or has too many ties to be fitted.
 */
double psis_smooth(Psis *psis, const double *log_values, double power, double relative_efficiency);

/* The largest k at which that many draws give a reliable estimate. */
double psis_threshold(int64_t n_draws);

#endif
