/* runtime/sampler/mixing.h: how far apart a chain's draws must be, judged from a short stretch of it. */
#ifndef BMOD_RUNTIME_SAMPLER_MIXING_H
#define BMOD_RUNTIME_SAMPLER_MIXING_H

#include "runtime/instance.h"

typedef struct BmodStretch BmodStretch;

/* Room for `length` evenly spaced points. */
BmodStretch *bmod_stretch_new(Arena *arena, const BmodInstance *instance, int length);

/* `position` is in the model's unconstrained coordinates. */
void bmod_stretch_record(BmodStretch *stretch, int index, const double *position);

/* The spacing at which four chains of 1000 draws would pass R-hat and ESS for every parameter, as a multiple
 * of the stretch's own. Every point must have been recorded. */
double bmod_stretch_needed_spacing(BmodStretch *stretch);

#endif
