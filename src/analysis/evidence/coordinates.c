#include "analysis/evidence/coordinates.h"

#include "analysis/draws/arrays.h"
#include "runtime/sampler/recentre.h"
#include "runtime/summary/shape.h"
#include "runtime/summary/sort.h"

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

/* The central 95% of a normal is 2.9 times as wide as its central 50%; of Student's t with 3 degrees of
 * freedom, 4.2 times. */
static void fit_squeezes(Arena *arena, Coordinates *coordinates, const BmodWindow *window) {
    BmodSorter sorter = bmod_sorter_new(arena, window->count);
    double *values = bmod_array_in(arena, window->count);
    for (int64_t i = 0; i < coordinates->chain->metric.dimension && window->count >= MOST_DRAWS / 2; i++) {
        for (int j = 0; j < window->count; j++) values[j] = window->positions[j][i];
        if (!isfinite(array_sum(values, window->count))) continue;
        bmod_sort(&sorter, values);
        const BmodSorted sorted = {sorter.sorted, NULL, window->count};
        const double core = bmod_quantile(sorted, 0.75) - bmod_quantile(sorted, 0.25);
        if (!(core > 0 && bmod_quantile(sorted, 0.975) - bmod_quantile(sorted, 0.025) > 4.2 * core)) continue;
        LIST_PUSH(coordinates->chain->arena, coordinates->squeezes,
                  ((Squeeze){i, bmod_quantile(sorted, 0.5), core / 2}));
        coordinates->log_widths += log(core / 2);
    }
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
    for (int j = 0; j < window.count; j++) bmod_bends_apply(&nuts->bends, positions[j], gradients[j]);
    Coordinates coordinates = {chain, bmod_point_in(chain->arena, draws->stride),
                               .log_widths = log_widths(&nuts->bends)};
    fit_squeezes(arena, &coordinates, &window);
    arena_free(arena);
    return coordinates;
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
    for (int k = 0; k < coordinates->squeezes.count; k++) {
        const Squeeze *squeeze = &coordinates->squeezes.items[k];
        position[squeeze->coordinate] =
            asinh((position[squeeze->coordinate] - squeeze->centre) / squeeze->width);
    }
}

double coordinates_log_density(Coordinates *coordinates, const double *position) {
    BmodNuts *nuts = &coordinates->chain->nuts;
    memcpy(coordinates->point.position, position, (size_t)nuts->metric->dimension * sizeof *position);
    const Squeeze *first = coordinates->squeezes.items, *end = first + coordinates->squeezes.count;
    for (const Squeeze *squeeze = first; squeeze < end; squeeze++)
        coordinates->point.position[squeeze->coordinate] =
            squeeze->centre + squeeze->width * sinh(position[squeeze->coordinate]);
    if (bmod_evaluate(nuts, &coordinates->point) != BMOD_OK) return -INFINITY;
    double log_density = coordinates->point.log_density + coordinates->log_widths;
    for (const Squeeze *squeeze = first; squeeze < end; squeeze++) {
        const double u = position[squeeze->coordinate];
        double *gradient = &coordinates->point.gradient[squeeze->coordinate];
        *gradient = *gradient * squeeze->width * cosh(u) + tanh(u);
        log_density += log(cosh(u));
    }
    return log_density;
}
