#include "runtime/sampler/chain.h"

#include "runtime/sampler/ascent.h"

#include <math.h>
#include <string.h>

/* A chain that starts low in a funnel of few dimensions soon wanders out of it; in many it does not. */
enum { MOST_DIMENSIONS_TO_SEEK_MODE = 20, MOST_CLIMBS = 20, GRADIENTS_FOR_CLIMBS = 1000 };

BmodSamplerSettings bmod_settings_for(const BmodInstance *instance, const BmodSamplerSettings *requested) {
    BmodSamplerSettings settings = *requested;
    if (settings.n_warmup < 0) settings.n_warmup = bmod_default_warmup(instance->dimension);
    return settings;
}

BmodChain *bmod_chain_new(const BmodInstance *instance, const BmodSamplerSettings *settings, int64_t id,
                          const atomic_bool *stop) {
    Arena *arena = arena_new();
    BmodChain *chain = ARENA_NEW(arena, BmodChain);
    *chain = (BmodChain){.arena = arena,
                         .id = id,
                         .settings = *settings,
                         .evaluator = bmod_evaluator_new(instance, id),
                         .metric = bmod_metric_new(instance->dimension)};
    chain->nuts = (BmodNuts){.evaluator = chain->evaluator,
                             .metric = &chain->metric,
                             .stop = stop,
                             .random = bmod_random_new(instance->seed, id, BMOD_STREAM_SAMPLER)};
    bmod_nuts_allocate(arena, &chain->nuts, (int)settings->max_depth);
    return chain;
}

void bmod_chain_free(BmodChain *chain) {
    bmod_warmup_free(chain->warmup);
    bmod_centring_free(chain->centring);
    bmod_metric_free(&chain->metric);
    bmod_evaluator_free(chain->evaluator);
    arena_free(chain->arena);
}

bool bmod_start_point(BmodNuts *nuts, const BmodStart *start, BmodPoint *point, BmodError *error) {
    if (!bmod_start_find(nuts->evaluator, &nuts->random, start, point->position, &nuts->n_gradients, error))
        return false;
    bmod_evaluate(nuts, point);
    return true;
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
    BmodNuts *nuts = &chain->nuts;
    const int64_t n = chain->metric.dimension;
    const bool seek_mode = n <= MOST_DIMENSIONS_TO_SEEK_MODE;
    const double margin = 12 + (seek_mode ? 1 : 20) * (double)n;
    BmodFoothold best = bmod_foothold_in(chain->arena, n), other = bmod_foothold_in(chain->arena, n);
    bmod_copy_point(&best.point, &nuts->current, n);
    if (!bmod_ascend(nuts, &best, seek_mode, error)) return false;
    for (int i = 1; i < (seek_mode ? MOST_CLIMBS : 2) && nuts->n_gradients < GRADIENTS_FOR_CLIMBS; i++) {
        if (!bmod_start_point(nuts, start, &other.point, error)) break;
        if (!bmod_ascend(nuts, &other, seek_mode, error)) return false;
        if (log_mass(&other, n) > log_mass(&best, n) + margin) BMOD_SWAP(best, other);
    }
    bmod_copy_point(&nuts->current, &best.point, n);
    memcpy(chain->metric.scale, best.scale, (size_t)n * sizeof *best.scale);
    return true;
}

bool bmod_chain_start(BmodChain *chain, const BmodStart *start, BmodError *error) {
    BmodNuts *nuts = &chain->nuts;
    if (!bmod_start_point(nuts, start, &nuts->current, error)) return false;
    if (!chain->metric.dimension) return true;
    if (chain->settings.n_warmup) {
        if (!climb(chain, start, error)) return false;
        if (!chain->settings.as_written) chain->centring = bmod_centring_new(chain->arena, chain->evaluator);
        chain->warmup = bmod_warmup_new(nuts, chain->centring, &chain->metric, &chain->settings);
    }
    return bmod_find_step(nuts, &chain->step, error);
}

static bool iterate(BmodChain *chain, BmodTransition *transition, BmodError *error) {
    if (!chain->metric.dimension) {
        *transition = (BmodTransition){.log_density = chain->nuts.current.log_density};
        return true;
    }
    if (chain->warmup) {
        if (!bmod_warmup_advance(chain->warmup, &chain->step, transition, error)) return false;
        if (++chain->n_iterations < chain->settings.n_warmup) return true;
        bmod_warmup_free(chain->warmup);
        chain->warmup = NULL;
        return true;
    }
    double step = bmod_jitter(&chain->nuts, chain->step);
    return bmod_nuts_transition(&chain->nuts, step, (int)chain->settings.max_depth, transition, error);
}

bool bmod_chain_advance(BmodChain *chain, BmodTransition *transition, BmodError *error) {
    if (!iterate(chain, transition, error)) return false;
    transition->log_density = chain->nuts.current.log_density;
    chain->position =
        bmod_model_position(&chain->nuts, chain->nuts.current.position, &transition->log_density);
    return true;
}
