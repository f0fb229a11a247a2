/* analysis/summary.h: a fit's summary, with what only its model can add. */
#ifndef BMOD_ANALYSIS_SUMMARY_H
#define BMOD_ANALYSIS_SUMMARY_H

#include "runtime/diagnostics/summary.h"
#include "runtime/fit/fit.h"

/* Bayesian R-squared comes last, for each outcome that has a mean. NULL on failure. */
BmodSummary *fit_summary(Arena *arena, const BmodFit *fit, BmodSummaryRequest request, bool with_r_squared,
                         BmodError *error);

#endif
