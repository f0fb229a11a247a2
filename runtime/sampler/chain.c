#include "runtime/sampler/chain.h"

#include "runtime/sampler/ascent.h"
#include "runtime/sampler/pace.h"

#include <math.h>
#include <string.h>

/* A chain that starts low in a funnel of few dimensions soon wanders out of it; in many it does not. */
enum { MOST_DIMENSIONS_TO_SEEK_MODE = 20 };
/* Climbs are repeated while they have cost less than warm-up will. */
enum { MOST_CLIMBS_TO_MODE = 20, MOST_PARTIAL_CLIMBS = 2, GRADIENTS_FOR_CLIMBS = 1000 };

/* By how much a later climb must win in log mass, beyond the estimate's error. That grows with the dimension,
 * and is far greater where climbs stop short of the mode. */
static const double least_margin = 12, margin_a_dimension = 1, partial_margin_a_dimension = 20;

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

/* The log of the mass nearby, by a crude Laplace approximation. */
static double log_mass(const BmodFoothold *foothold, int64_t dimension) {
    double sum = foothold->point.log_density;
    for (int64_t i = 0; i < dimension; i++) sum += log(foothold->scale[i]);
    return sum;
}

/* One climb can end on a ledge that holds none of the posterior's mass, so there are several. A later one
 * wins only by a wide margin: chains must still find different modes that matter, for R-hat to show it. */
static bool climb(BmodChain *chain, const BmodStart *start, BmodError *error) {
    BmodWalker *walker = chain->walker;
    const int64_t n = walker->dimension;
    const bool seek_mode = n <= MOST_DIMENSIONS_TO_SEEK_MODE;
    const int most_climbs = seek_mode ? MOST_CLIMBS_TO_MODE : MOST_PARTIAL_CLIMBS;
    const double margin =
        least_margin + (seek_mode ? margin_a_dimension : partial_margin_a_dimension) * (double)n;
    BmodFoothold best = bmod_foothold_in(walker->arena, n), other = bmod_foothold_in(walker->arena, n);
    bmod_copy_point(&best.point, &walker->current, n);
    if (!bmod_ascend(walker, &best, seek_mode, error)) return false;
    for (int i = 1; i < most_climbs && walker->n_gradients < GRADIENTS_FOR_CLIMBS; i++) {
        if (!bmod_start_point(walker, start, &other.point, error)) break;
        if (!bmod_ascend(walker, &other, seek_mode, error)) return false;
        if (log_mass(&other, n) > log_mass(&best, n) + margin) BMOD_SWAP(best, other);
    }
    bmod_copy_point(&walker->current, &best.point, n);
    memcpy(chain->tuning.metric.scale, best.scale, (size_t)n * sizeof *best.scale);
    return true;
}

bool bmod_chain_start(BmodChain *chain, const BmodStart *start, BmodError *error) {
    const BmodSamplerSettings *settings = &chain->settings;
    if (!bmod_start_point(chain->walker, start, &chain->walker->current, error)) return false;
    if (settings->is_fixed || settings->is_untuned) return true;
    if (settings->n_warmup) {
        if (!climb(chain, start, error)) return false;
        chain->warmup = bmod_warmup_new(chain->walker, &chain->tuning, settings);
        chain->effort = bmod_effort_new(chain->walker, settings);
    }
    if (!bmod_find_step(chain->move, chain->walker, &chain->tuning, error)) return false;
    if (settings->step > 0) chain->tuning.step = settings->step;
    return true;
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

static void follow_warmup(BmodChain *chain) {
    if (!chain->warmup) chain->n_to_try--;
    bmod_effort_watch(chain->effort, left_in_stage(chain), chain->position);
    if (!left_in_stage(chain)) begin_stage(chain, bmod_effort_next_stage(chain->effort));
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
    if (chain->effort) follow_warmup(chain);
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
