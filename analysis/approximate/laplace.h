/* analysis/approximate/laplace.h: the normal distribution that has the density's curvature at a mode. */
#ifndef BMOD_ANALYSIS_APPROXIMATE_LAPLACE_H
#define BMOD_ANALYSIS_APPROXIMATE_LAPLACE_H

#include "analysis/approximate/approximation.h"

#define LAPLACE_NAME "the Laplace approximation"

/* Gives one component, whose mean is `mode`. Fails unless the density curves downwards there in every
 * direction. */
bool laplace_at(Arena *arena, const BmodInstance *instance, const double *mode, Components *found,
                BmodError *error);

#endif
