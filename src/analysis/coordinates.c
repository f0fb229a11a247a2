#include "analysis/coordinates.h"

#include "runtime/sampler/recentre.h"

#include <math.h>
#include <string.h>

enum { MOST_DRAWS = 400, LEAST_DRAWS = 40, MEMORY_IN_VALUES = 1 << 22 };

static void enter_centring(BmodCentring *centring, double *position, double *gradient) {
    if (!centring) return;
    for (int k = centring->n_levels - 1; k >= 0; k--) {
        centring->first = k + 1;
        if (centring->levels[k].is_mapped)
            bmod_centring_apply(centring, &centring->levels[k], position, gradient);
    }
    centring->first = 0;
}

/* The sampler leaves the bends' widths out of their Jacobian, since they are constant. */
static double log_widths(const BmodBends *bends) {
    double sum = 0;
    for (int64_t k = 0; k < bends->count; k++) sum += log(fabs(bends->items[k].width));
    return sum;
}

Coordinates coordinates_learn(const BmodInstance *instance, const BmodRows *draws) {
    static const atomic_bool never = false;
    BmodChain *chain = bmod_chain_new(instance, &(BmodSamplerSettings){.max_depth = 1}, 1, &never);
    chain->evaluator->muted = true;
    BmodNuts *nuts = &chain->nuts;

    Arena *arena = arena_new();
    double *positions[MOST_DRAWS], *gradients[MOST_DRAWS];
    BmodWindow window = {.positions = positions, .gradients = gradients};
    const int wanted = (int)fmin(
        draws->count, fmin(MOST_DRAWS, fmax(LEAST_DRAWS, (double)MEMORY_IN_VALUES / (double)draws->stride)));
    for (int64_t j = 0; j < wanted; j++) {
        BmodPoint point = bmod_point_in(arena, draws->stride);
        memcpy(point.position, bmod_row(draws, j * draws->count / wanted),
               (size_t)draws->stride * sizeof(double));
        if (bmod_evaluate(nuts, &point) != BMOD_OK) continue;
        bmod_copy_point(&nuts->current, &point, instance->dimension);
        positions[window.count] = point.position;
        gradients[window.count++] = point.gradient;
    }
    if (window.count) chain->centring = bmod_centring_new(chain->arena, chain->evaluator);
    if (chain->centring)
        bmod_recentre(nuts, chain->centring,
                      &(BmodHistory){positions, gradients, window.count, window.count, true});
    bmod_fit_bends(&nuts->bends, &window);
    arena_free(arena);
    return (Coordinates){chain, bmod_point_in(chain->arena, draws->stride), log_widths(&nuts->bends)};
}

void coordinates_free(Coordinates *coordinates) {
    if (coordinates->chain) bmod_chain_free(coordinates->chain);
    coordinates->chain = NULL;
}

void coordinates_enter(Coordinates *coordinates, double *position) {
    BmodNuts *nuts = &coordinates->chain->nuts;
    double *unused_gradient = coordinates->point.gradient;
    memset(unused_gradient, 0, (size_t)nuts->metric->dimension * sizeof *position);
    enter_centring(nuts->centring, position, unused_gradient);
    bmod_bends_apply(&nuts->bends, position, unused_gradient);
}

double coordinates_log_density(Coordinates *coordinates, const double *position) {
    BmodNuts *nuts = &coordinates->chain->nuts;
    memcpy(coordinates->point.position, position, (size_t)nuts->metric->dimension * sizeof *position);
    return bmod_evaluate(nuts, &coordinates->point) == BMOD_OK
               ? coordinates->point.log_density + coordinates->log_widths
               : -INFINITY;
}
