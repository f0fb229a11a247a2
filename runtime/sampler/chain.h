/* runtime/sampler/chain.h: one Markov chain, from its start through warm-up to its draws. What it draws
 * depends on the instance's seed, its number and its settings, and on nothing else. */
#ifndef BMOD_RUNTIME_SAMPLER_CHAIN_H
#define BMOD_RUNTIME_SAMPLER_CHAIN_H

#include "runtime/sampler/effort.h"
#include "runtime/sampler/rescue.h"
#include "runtime/sampler/start.h"
#include "runtime/sampler/warmup.h"

typedef struct BmodTour BmodTour;

typedef struct {
    int64_t id;
    /* So far, warm-up included. It stays one short of settings.n_warmup while that is being extended. */
    int64_t n_iterations;
    int64_t n_extra; /* iterations of warm-up that are left out of that count */
    int64_t thin;    /* transitions for each draw; until warm-up is over, a guess */
    BmodSamplerSettings settings;
    BmodWalker *walker;
    BmodMove *move;
    BmodTour *tour; /* that move, if it is over several modes (runtime/sampler/modes/tour.h) */
    BmodTuning tuning;
    BmodRescue rescue;
    BmodWarmup *warmup;     /* NULL once the tuning is fixed */
    BmodEffort *effort;     /* NULL once warm-up is over */
    int64_t n_to_try;       /* what is left of a trial, which comes between the two */
    const double *position; /* after an iteration, in the model's unconstrained coordinates */
} BmodChain;

/* Makes the choices that the user left open. */
BmodSamplerSettings bmod_settings_for(const BmodInstance *instance, const BmodSamplerSettings *requested);

/* `settings` come from bmod_settings_for. Setting `stop` cuts a transition short, and spoils it; it may be
 * NULL. */
BmodChain *bmod_chain_new(const BmodInstance *instance, const BmodSamplerSettings *settings, int64_t id,
                          const atomic_bool *stop);
void bmod_chain_free(BmodChain *chain);

/* With one climb of its own, if it has a warm-up. */
bool bmod_chain_start(BmodChain *chain, const BmodStart *start, BmodError *error);
/* For one that has. The base's footholds must outlive it. */
bool bmod_chain_start_from(BmodChain *chain, const BmodBase *base, BmodError *error);
/* For one whose point and move are ready. Its warm-up only tries them. */
void bmod_chain_start_tuned(BmodChain *chain);

/* One iteration: a transition of warm-up, or all those of one draw. They are then reported as one, which
 * diverged if any did. */
bool bmod_chain_advance(BmodChain *chain, BmodTransition *transition, BmodError *error);

/* Whether the next iteration is a draw from the posterior. */
static inline bool bmod_chain_is_warm(const BmodChain *chain) {
    return chain->n_iterations >= chain->settings.n_warmup;
}

/* In transitions. The total changes as warm-up learns what the chain needs. */
typedef struct {
    int64_t done, total;
} BmodWork;

BmodWork bmod_chain_work(const BmodChain *chain);

/* The total before the chain starts. */
static inline int64_t bmod_planned_work(const BmodSamplerSettings *settings) {
    return settings->n_warmup + settings->n_draws * bmod_least_thin(settings);
}

#endif
