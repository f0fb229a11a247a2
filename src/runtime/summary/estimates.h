/* runtime/summary/estimates.h: the steps of bmod_summarise. */
#ifndef BMOD_RUNTIME_SUMMARY_ESTIMATES_H
#define BMOD_RUNTIME_SUMMARY_ESTIMATES_H

#include "runtime/summary/summary.h"

/* Fills in each estimate from its column. */
void bmod_compute_estimates(BmodSummary *summary, int n_threads);

void bmod_add_warnings(BmodSummary *summary);

#endif
