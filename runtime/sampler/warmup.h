/* runtime/sampler/warmup.h: learning the metric and the step size. docs/sampler.md has the schedule. */
#ifndef BMOD_RUNTIME_SAMPLER_WARMUP_H
#define BMOD_RUNTIME_SAMPLER_WARMUP_H

#include "runtime/sampler/move.h"
#include "runtime/sampler/settings.h"

typedef struct BmodWarmup BmodWarmup;

int64_t bmod_default_warmup(int64_t dimension);

/* Learns the walker's first maps. It goes on to change them, and `tuning`. */
BmodWarmup *bmod_warmup_new(BmodWalker *walker, BmodTuning *tuning, const BmodSamplerSettings *settings);
void bmod_warmup_free(BmodWarmup *warmup);

/* Sets a step of the right order of magnitude for the current point and metric. */
bool bmod_find_step(BmodMove *move, BmodWalker *walker, BmodTuning *tuning, BmodError *error);

/* One transition, and what is learnt from it. After the last, the tuning is the one to sample with. */
bool bmod_warmup_advance(BmodWarmup *warmup, BmodMove *move, BmodTransition *transition, BmodError *error);

/* How many transitions it has still to make. */
int64_t bmod_warmup_remaining(const BmodWarmup *warmup);
/* Once none remain: goes on for so many more, as if that had been its length from the start. */
void bmod_warmup_extend(BmodWarmup *warmup, int64_t n_more);

#endif
