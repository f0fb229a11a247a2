/* analysis/draws/health.h: whether a fit's draws are good enough to compute with. */
#ifndef BMOD_ANALYSIS_DRAWS_HEALTH_H
#define BMOD_ANALYSIS_DRAWS_HEALTH_H

#include "runtime/fit/draws.h"
#include "support/words.h"

/* Above this R-hat the chains plainly disagree. */
#define UNMIXED_RHAT 1.1

/* Examines lp__ and the parameters that `manifest`, which may be NULL, lists. Adds a sentence to `warnings`,
 * in the arena of the draws, for each reason to doubt them. Returns the greatest R-hat, or NaN if there is
 * none. */
double examine_draws(const BmodDraws *draws, const json_t *manifest, const char *name, BmodWords *warnings);

#endif
