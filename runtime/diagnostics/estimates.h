/* runtime/diagnostics/estimates.h: the steps of bmod_summarise. */
#ifndef BMOD_RUNTIME_DIAGNOSTICS_ESTIMATES_H
#define BMOD_RUNTIME_DIAGNOSTICS_ESTIMATES_H

#include "runtime/diagnostics/sort.h"
#include "runtime/diagnostics/summary.h"

/* Each fills in the estimates from their columns. */
void bmod_compute_estimates(BmodSummary *summary, int n_threads);
void bmod_compute_exact_estimates(BmodSummary *summary);

/* The part that both share: quantiles, intervals, mode and histogram. */
void bmod_describe_sorted(const BmodSummary *summary, BmodSorted sorted, BmodEstimate *estimate);

/* The distinct values that have weight, in the sorter's memory, with their totals in `masses`. Empty if one
 * of them is NaN. */
BmodSorted bmod_weighted_table(BmodSorter *sorter, const double *values, const double *weights,
                               double *masses);

void bmod_add_warnings(BmodSummary *summary);

/* A power of two to divide the values by, so that their fourth powers neither overflow nor vanish. Mostly 1.
 */
double bmod_unit_of(BmodSorted sorted);

#endif
