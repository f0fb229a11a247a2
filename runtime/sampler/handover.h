/* runtime/sampler/handover.h: a move for shrinkage priors, such as the horseshoe, whose values each have a
 * scale of their own.
 *
 * Their posterior has a mode for each choice of the values that escape shrinkage, and trajectories seldom
 * pass from one to another. So one value hands its large scale over to another, such as a predictor that
 * could stand in for it, and takes that one's small scale. Where the scales have one prior the exchange
 * leaves it as it was, so it need not be known. */
#ifndef BMOD_RUNTIME_SAMPLER_HANDOVER_H
#define BMOD_RUNTIME_SAMPLER_HANDOVER_H

#include "runtime/sampler/walker.h"

typedef struct BmodHandover BmodHandover;

/* For this walker alone, in whose arena it lives. */
BmodHandover *bmod_handover_new(BmodWalker *walker);

/* Makes so many reversible attempts, if recentring has found such values. Returns how many changed which
 * values are large. */
int bmod_hand_over(BmodHandover *handover, int n_attempts);

#endif
