/* runtime/sampler/whitening/approximate.h: learning P, the quadratic that stands for the rest of the density.
 */
#ifndef BMOD_RUNTIME_SAMPLER_WHITENING_APPROXIMATE_H
#define BMOD_RUNTIME_SAMPLER_WHITENING_APPROXIMATE_H

#include "runtime/sampler/walker.h"
#include "runtime/sampler/whitening/tuned.h"

/* From some draws in the model's coordinates, with no map of the walker's active. It improves on what the
 * approximation held before. */
void bmod_approximate(BmodWalker *walker, const BmodPlans *plans, const BmodPoint *draws, int count,
                      BmodApproximation *approximation);

#endif
