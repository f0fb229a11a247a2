/* runtime/sampler/whitening/whitening.h: coordinates in which latent values are about standard normal,
 * whatever the hyperparameters (after Kleppe, arXiv:1812.07929).
 *
 * The density is traced once (tape.h), read for its latent values and their precision (structure.h), and the
 * ways to factor that are made into vector code (plan.h). Warm-up learns the likelihood's curvature
 * (approximate.h), and takes a plan only while it promises more effective draws for the work than the other
 * maps alone. */
#ifndef BMOD_RUNTIME_SAMPLER_WHITENING_WHITENING_H
#define BMOD_RUNTIME_SAMPLER_WHITENING_WHITENING_H

#include "runtime/sampler/map.h"

extern const BmodMapKind bmod_whitening;

/* How many values are whitened, and whether one coordinate is. */
int64_t bmod_whitening_count(const BmodMap *whitening);
bool bmod_is_whitened(const BmodMap *whitening, int64_t coordinate);

/* What it adds to a gradient, in the nanoseconds of bmod_cost_of_step. */
double bmod_whitening_cost(const BmodMap *whitening);

#endif
