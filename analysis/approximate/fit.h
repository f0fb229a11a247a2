/* analysis/approximate/fit.h: a fit whose draws come from an approximation. */
#ifndef BMOD_ANALYSIS_APPROXIMATE_FIT_H
#define BMOD_ANALYSIS_APPROXIMATE_FIT_H

#include "runtime/fit/run.h"

/* In place of bmod_run_begin and bmod_run_chains, for a plan whose method is not the sampler. It makes the
 * plan's number of draws for each of its chains, and keeps one chain's worth. The caller frees the run's fit,
 * even if this fails. */
bool run_approximation(BmodRun *run, const BmodInstance *instance, const BmodPlan *plan, BmodError *error);

#endif
