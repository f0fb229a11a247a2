#include "runtime/sampler/chain.h"

#include "runtime/sampler/ascent.h"
#include "runtime/sampler/nuts.h"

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
    if (settings.n_warmup < 0) settings.n_warmup = bmod_default_warmup(instance->dimension);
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
    *chain = (BmodChain){
        .id = id,
        .settings = *settings,
        .walker = walker,
        .tuning = {bmod_metric_new(instance->dimension), settings->step, (int)settings->max_depth}};
    chain->settings.is_fixed |= !instance->dimension;
    chain->move = chain->settings.is_fixed ? &staying : bmod_nuts_new(walker, (int)settings->max_depth);
    return chain;
}

void bmod_chain_free(BmodChain *chain) {
    bmod_warmup_free(chain->warmup);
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
    }
    if (!bmod_find_step(chain->move, chain->walker, &chain->tuning, error)) return false;
    if (settings->step > 0) chain->tuning.step = settings->step;
    return true;
}

bool bmod_chain_advance(BmodChain *chain, BmodTransition *transition, BmodError *error) {
    BmodWalker *walker = chain->walker;
    const bool has_moved = chain->warmup
                               ? bmod_warmup_advance(chain->warmup, chain->move, transition, error)
                               : bmod_make_jittered(chain->move, walker, &chain->tuning, transition, error);
    if (!has_moved) return false;
    if (++chain->n_iterations == chain->settings.n_warmup) {
        bmod_warmup_free(chain->warmup);
        chain->warmup = NULL;
    }
    transition->log_density = walker->current.log_density;
    chain->position = bmod_model_position(walker, walker->current.position, &transition->log_density);
    return true;
}
