/* runtime/sampler/pace.h: which kind of trajectory a chain makes, and what warm-up learns to decide that. */
#ifndef BMOD_RUNTIME_SAMPLER_PACE_H
#define BMOD_RUNTIME_SAMPLER_PACE_H

#include "runtime/sampler/move.h"

/* Makes NUTS's trees until the tuning has a pace, and then mostly legs; and the tuning's handovers. It lives
 * in the walker's arena. */
BmodMove *bmod_trajectories_new(BmodWalker *walker, int max_depth);

/* Sums over trees that were made with the final metric. It starts as zeros. */
typedef struct {
    double count, n_divergent, n_switches;
    double time, shortfall; /* the latter of the acceptance from 1 */
} BmodOrbits;

void bmod_orbits_add(BmodOrbits *orbits, const BmodTransition *transition);

/* Gives the tuning a pace, unless trees serve better, and its count of handovers. `cost_of_step` is in
 * nanoseconds, very roughly. */
void bmod_choose_pace(BmodTuning *tuning, const BmodOrbits *orbits, double cost_of_step);

/* Halving and handovers, for when warm-up has reached the posterior. */
void bmod_allow_remedies(BmodTuning *tuning);
/* No step is short enough for a jump in the density, so each failure to find one allows a halving fewer. */
void bmod_review_halving(BmodTuning *tuning, const BmodTransition *transition);

#endif
