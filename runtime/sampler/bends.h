/* runtime/sampler/bends.h: coordinates in which a skewed or heavy-tailed posterior is nearly normal.
 *
 * The logarithm of a scale or a gap that may be near zero has a narrow core and one long tail. No linear
 * metric suits both, and a chain that enters the tail crawls there. So the sampler moves in u, with
 *
 *     x = centre + width (u - 0.8 sqrt(1 + u^2)).
 *
 * The slope of this hyperbola changes by a factor of nine and no more, so tails keep their kind. Those that
 * fall as a power, like Student's t, are too long for any trajectory. They fall exponentially in u with
 *
 *     x = centre + width sinh u.
 *
 * Any centre and width give an exact change of variables; warm-up learns them. */
#ifndef BMOD_RUNTIME_SAMPLER_BENDS_H
#define BMOD_RUNTIME_SAMPLER_BENDS_H

#include "runtime/sampler/map.h"

extern const BmodMapKind bmod_bends;

/* How many coordinates are bent. */
int64_t bmod_bends_count(const BmodMap *bends);

#endif
