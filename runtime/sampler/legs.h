/* runtime/sampler/legs.h: trajectories whose length is known beforehand.
 *
 * A normal posterior forgets a point after a quarter of an orbit. After half of one the point is mirrored,
 * which suits means and does nothing for tails. NUTS computes at least half an orbit to learn its length, and
 * lands anywhere on it. A leg takes the length from warm-up, and goes the quarter. */
#ifndef BMOD_RUNTIME_SAMPLER_LEGS_H
#define BMOD_RUNTIME_SAMPLER_LEGS_H

#include "runtime/sampler/move.h"

/* For this walker alone, in whose arena it lives. It follows the tuning's pace. */
BmodMove *bmod_legs_new(BmodWalker *walker);

/* That a transition can take, if none is halved. */
double bmod_legs_most_steps(BmodPace pace, double step);

#endif
