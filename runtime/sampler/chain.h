/* runtime/sampler/chain.h: one Markov chain, from its start through warm-up to its draws. What it draws
 * depends on the instance's seed, its number and its settings, and on nothing else. */
#ifndef BMOD_RUNTIME_SAMPLER_CHAIN_H
#define BMOD_RUNTIME_SAMPLER_CHAIN_H

#include "runtime/sampler/start.h"
#include "runtime/sampler/warmup.h"

typedef struct {
    int64_t id;
    int64_t n_iterations; /* so far, warm-up included */
    BmodSamplerSettings settings;
    BmodWalker *walker;
    BmodMove *move;
    BmodTuning tuning;
    BmodWarmup *warmup;     /* NULL once it is over */
    const double *position; /* after an iteration, in the model's unconstrained coordinates */
} BmodChain;

/* Makes the choices that the user left open. */
BmodSamplerSettings bmod_settings_for(const BmodInstance *instance, const BmodSamplerSettings *requested);

/* `settings` come from bmod_settings_for. Setting `stop` cuts a transition short, and spoils it; it may be
 * NULL. */
BmodChain *bmod_chain_new(const BmodInstance *instance, const BmodSamplerSettings *settings, int64_t id,
                          const atomic_bool *stop);
void bmod_chain_free(BmodChain *chain);

bool bmod_chain_start(BmodChain *chain, const BmodStart *start, BmodError *error);

/* One iteration. The first settings.n_warmup tune the sampler, and are not draws from the posterior. */
bool bmod_chain_advance(BmodChain *chain, BmodTransition *transition, BmodError *error);

#endif
