#include "runtime/sampler/chain.h"

#include "runtime/sampler/pace.h"

#include <inttypes.h>
#include <math.h>

BmodSamplerSettings bmod_settings_for(const BmodInstance *instance, const BmodSamplerSettings *requested) {
    BmodSamplerSettings settings = *requested;
    if (settings.n_warmup >= 0) return settings;
    settings.n_warmup = bmod_default_warmup(instance->dimension);
    settings.may_extend_warmup = true;
    return settings;
}

static bool stay(BmodMove *move, BmodWalker *walker, const BmodTuning *tuning, BmodTransition *transition,
                 BmodError *error) {
    (void)move, (void)tuning, (void)error;
    *transition = (BmodTransition){.log_density = walker->current.log_density};
    return true;
}

BmodChain *bmod_chain_new(const BmodInstance *instance, const BmodSamplerSettings *settings, int64_t id,
                          const atomic_bool *stop) {
    static BmodMove staying = {stay};
    BmodWalker *walker = bmod_walker_new(instance, id, stop);
    BmodChain *chain = ARENA_NEW(walker->arena, BmodChain);
    *chain = (BmodChain){.id = id,
                         .thin = bmod_least_thin(settings),
                         .settings = *settings,
                         .walker = walker,
                         .tuning = {.metric = bmod_metric_new(instance->dimension),
                                    .step = settings->step,
                                    .max_depth = (int)settings->max_depth}};
    chain->settings.is_fixed |= !instance->dimension;
    chain->move =
        chain->settings.is_fixed ? &staying : bmod_trajectories_new(walker, (int)settings->max_depth);
    return chain;
}

void bmod_chain_free(BmodChain *chain) {
    bmod_warmup_free(chain->warmup);
    bmod_effort_free(chain->effort);
    bmod_metric_free(&chain->tuning.metric);
    bmod_walker_free(chain->walker);
}

static bool find_first_step(BmodChain *chain, BmodError *error) {
    if (!bmod_find_step(chain->move, chain->walker, &chain->tuning, error)) return false;
    if (chain->settings.step > 0) chain->tuning.step = chain->settings.step;
    return true;
}

/* Forgets all that an earlier warm-up learnt. */
static bool begin_warmup(BmodChain *chain, BmodError *error) {
    bmod_warmup_free(chain->warmup);
    bmod_effort_free(chain->effort);
    chain->warmup = NULL;
    chain->effort = NULL;
    chain->thin = bmod_least_thin(&chain->settings);
    chain->tuning = (BmodTuning){.metric = chain->tuning.metric, .max_depth = (int)chain->settings.max_depth};
    if (!bmod_rescue_place(&chain->rescue, chain->id, chain->walker, &chain->tuning.metric, error))
        return false;
    chain->warmup = bmod_warmup_new(chain->walker, &chain->tuning, &chain->settings);
    chain->effort = bmod_effort_new(chain->walker, &chain->settings);
    return find_first_step(chain, error);
}

bool bmod_chain_start_from(BmodChain *chain, const BmodBase *base, BmodError *error) {
    chain->rescue = (BmodRescue){.base = *base};
    return begin_warmup(chain, error);
}

bool bmod_chain_start(BmodChain *chain, const BmodStart *start, BmodError *error) {
    const BmodSamplerSettings *settings = &chain->settings;
    BmodWalker *walker = chain->walker;
    if (!bmod_start_point(walker, start, &walker->current, error)) return false;
    if (settings->is_fixed || settings->is_untuned) return true;
    if (!settings->n_warmup) return find_first_step(chain, error);
    BmodFoothold *foothold = ARENA_NEW(walker->arena, BmodFoothold);
    *foothold = bmod_foothold_in(walker->arena, walker->dimension);
    bmod_copy_point(&foothold->point, &walker->current, walker->dimension);
    return bmod_ascend(walker, foothold, walker->dimension <= BMOD_MOST_DIMENSIONS_FOR_TOPS, error) &&
           bmod_chain_start_from(chain, &(BmodBase){foothold, 1, -INFINITY}, error);
}

void bmod_chain_start_tuned(BmodChain *chain) {
    chain->effort = bmod_effort_new(chain->walker, &chain->settings);
    bmod_effort_skip_adapting(chain->effort);
    chain->n_to_try = chain->settings.n_warmup;
}

/* Every transition of a chain is made here. */
static bool transit(BmodChain *chain, BmodTransition *transition, BmodError *error) {
    return chain->warmup ? bmod_warmup_advance(chain->warmup, chain->move, transition, error)
                         : bmod_make_jittered(chain->move, chain->walker, &chain->tuning, transition, error);
}

/* `later` comes after so many others, which `all` describes. */
static void add_transition(BmodTransition *all, const BmodTransition *later, int64_t n_earlier) {
    all->energy = later->energy;
    all->accept += (later->accept - all->accept) / (double)(n_earlier + 1);
    all->depth = later->depth > all->depth ? later->depth : all->depth;
    all->n_steps += later->n_steps;
    all->divergent |= later->divergent;
    all->moved |= later->moved;
}

static void fix_tuning(BmodChain *chain) {
    bmod_warmup_free(chain->warmup);
    chain->warmup = NULL;
}

static int64_t left_in_stage(const BmodChain *chain) {
    return chain->warmup ? bmod_warmup_remaining(chain->warmup) : chain->n_to_try;
}

static void begin_stage(BmodChain *chain, BmodStage stage) {
    chain->thin = stage.thin;
    if (stage.kind == BMOD_STAGE_ADAPT) {
        bmod_warmup_extend(chain->warmup, stage.length);
        return;
    }
    if (chain->warmup) fix_tuning(chain);
    chain->n_to_try = stage.length;
    if (stage.kind == BMOD_STAGE_TRY) return;
    bmod_effort_free(chain->effort);
    chain->effort = NULL;
}

static bool start_again(BmodChain *chain, BmodTransition *transition, BmodError *error) {
    if (!bmod_rescue_count_restart(&chain->rescue))
        return bmod_fail(error,
                         "chain %" PRId64 " came to values that are not numbers from each of its starts. "
                         "Give the parameters tighter priors, or starting values with --init FILE.",
                         chain->id);
    if (!begin_warmup(chain, error)) return false;
    transition->log_density = chain->walker->current.log_density;
    chain->position =
        bmod_model_position(chain->walker, chain->walker->current.position, &transition->log_density);
    return true;
}

static bool follow_warmup(BmodChain *chain, BmodTransition *transition, BmodError *error) {
    if (chain->warmup &&
        bmod_needs_rescue(&chain->rescue, &chain->tuning, chain->position, transition->log_density))
        return start_again(chain, transition, error);
    if (!chain->warmup) chain->n_to_try--;
    bmod_effort_watch(chain->effort, left_in_stage(chain), chain->position);
    if (!left_in_stage(chain)) begin_stage(chain, bmod_effort_next_stage(chain->effort));
    return true;
}

bool bmod_chain_advance(BmodChain *chain, BmodTransition *transition, BmodError *error) {
    BmodWalker *walker = chain->walker;
    if (!transit(chain, transition, error)) return false;
    for (int64_t i = 1; i < chain->thin && bmod_chain_is_warm(chain) && !*walker->stop; i++) {
        BmodTransition later;
        if (!transit(chain, &later, error)) return false;
        add_transition(transition, &later, i);
    }
    transition->log_density = walker->current.log_density;
    chain->position = bmod_model_position(walker, walker->current.position, &transition->log_density);
    if (chain->effort && !follow_warmup(chain, transition, error)) return false;
    if (chain->effort && chain->n_iterations + 1 == chain->settings.n_warmup)
        chain->n_extra++;
    else
        chain->n_iterations++;
    return true;
}

BmodWork bmod_chain_work(const BmodChain *chain) {
    const int64_t n_warmup = chain->settings.n_warmup, for_draws = chain->settings.n_draws * chain->thin;
    if (bmod_chain_is_warm(chain)) {
        const int64_t before = n_warmup + chain->n_extra;
        return (BmodWork){before + (chain->n_iterations - n_warmup) * chain->thin, before + for_draws};
    }
    const int64_t done = chain->n_iterations + chain->n_extra;
    const int64_t left = chain->effort ? left_in_stage(chain) : n_warmup - chain->n_iterations;
    return (BmodWork){done, done + left + for_draws};
}
