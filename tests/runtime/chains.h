/* tests/runtime/chains.h: single chains on densities whose distributions are known. */
#ifndef BMOD_TESTS_RUNTIME_CHAINS_H
#define BMOD_TESTS_RUNTIME_CHAINS_H

#include "runtime/sampler/chain.h"
#include "tests/runtime/models.h"

/* Past its warm-up. */
BmodChain *start_chain(Density *density, int64_t dimension, BmodSamplerSettings settings, double radius);
void end_chain(BmodChain *chain);

BmodTransition advance(BmodChain *chain);

/* Checks that `uniform` of the draws is uniform: each tenth's share, against its error from batch means.
 * Returns the mean number of steps. */
double assert_uniform(BmodChain *chain, int n_draws, double uniform(const double *x));

/* Each x is the log of an exponential variable: skewed, with one steep wall. */
Density log_exponential;
double log_exponential_cdf(const double *x);

/* Neal's funnel: x[1] ~ normal(0, 3) is the log variance of the rest. */
Density funnel;

#endif
