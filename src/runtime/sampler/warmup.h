/* runtime/sampler/warmup.h: learning the metric and the step size. docs/sampler.md has the schedule. */
#ifndef BMOD_RUNTIME_SAMPLER_WARMUP_H
#define BMOD_RUNTIME_SAMPLER_WARMUP_H

#include "runtime/sampler/nuts.h"

typedef struct BmodWarmup BmodWarmup;

int64_t bmod_default_warmup(int64_t dimension);

/* `metric` is the one that `nuts` uses. */
BmodWarmup *bmod_warmup_new(BmodNuts *nuts, BmodCentring *centring, BmodMetric *metric,
                            const BmodSamplerSettings *settings);
void bmod_warmup_free(BmodWarmup *warmup);

/* A step of the right order of magnitude for the current point and metric. */
bool bmod_find_step(BmodNuts *nuts, double *step, BmodError *error);

/* One transition with `step`, which it then updates. After the last, that is the step to sample with. */
bool bmod_warmup_advance(BmodWarmup *warmup, double *step, BmodTransition *transition, BmodError *error);

#endif
