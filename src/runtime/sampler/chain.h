/* runtime/sampler/chain.h: one Markov chain, from its start through warm-up to its draws. What it draws
 * depends on the instance's seed, its number and its settings, and on nothing else. */
#ifndef BMOD_RUNTIME_SAMPLER_CHAIN_H
#define BMOD_RUNTIME_SAMPLER_CHAIN_H

#include "runtime/sampler/start.h"
#include "runtime/sampler/warmup.h"

typedef struct {
    Arena *arena;
    int64_t id, n_iterations;
    BmodSamplerSettings settings;
    BmodEvaluator *evaluator;
    BmodCentring *centring; /* or NULL; `nuts` has it only while it maps something */
    BmodMetric metric;
    double step;
    BmodNuts nuts;
    const double *position;
    BmodWarmup *warmup; /* NULL once it is over */
} BmodChain;

/* Makes the choices that the user left open. */
BmodSamplerSettings bmod_settings_for(const BmodInstance *instance, const BmodSamplerSettings *requested);

/* `settings` come from bmod_settings_for. Setting `stop` cuts a transition short, and spoils it. */
BmodChain *bmod_chain_new(const BmodInstance *instance, const BmodSamplerSettings *settings, int64_t id,
                          const atomic_bool *stop);
void bmod_chain_free(BmodChain *chain);

/* As bmod_start_find, and completes the point. */
bool bmod_start_point(BmodNuts *nuts, const BmodStart *start, BmodPoint *point, BmodError *error);

bool bmod_chain_start(BmodChain *chain, const BmodStart *start, BmodError *error);

/* One iteration. The first settings.n_warmup tune the sampler, and are not draws from the posterior. */
bool bmod_chain_advance(BmodChain *chain, BmodTransition *transition, BmodError *error);

/* After an iteration, in the model's unconstrained coordinates. */
static inline const double *bmod_chain_position(const BmodChain *chain) { return chain->position; }

#endif
