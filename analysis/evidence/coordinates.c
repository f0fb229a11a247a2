#include "analysis/evidence/coordinates.h"

#include "analysis/draws/arrays.h"
#include "runtime/diagnostics/shape.h"
#include "runtime/diagnostics/sort.h"

#include <math.h>
#include <string.h>

enum { MOST_DRAWS = 400, LEAST_DRAWS = 40, MEMORY_IN_VALUES = 1 << 22 };

/* The central 95% of a normal is 2.9 times as wide as its central 50%; of Student's t with 3 degrees of
 * freedom, 4.2 times. */
static void fit_squeezes(Arena *arena, Coordinates *coordinates, const BmodPoint *points, int count) {
    BmodSorter sorter = bmod_sorter_new(arena, count);
    double *values = bmod_array_in(arena, count);
    for (int64_t i = 0; i < coordinates->walker->dimension && count >= MOST_DRAWS / 2; i++) {
        for (int j = 0; j < count; j++) values[j] = points[j].position[i];
        if (!isfinite(array_sum(values, count))) continue;
        bmod_sort(&sorter, values);
        const BmodSorted sorted = {sorter.sorted, NULL, count};
        const double core = bmod_quantile(sorted, 0.75) - bmod_quantile(sorted, 0.25);
        if (!(core > 0 && bmod_quantile(sorted, 0.975) - bmod_quantile(sorted, 0.025) > 4.2 * core)) continue;
        LIST_PUSH(coordinates->walker->arena, coordinates->squeezes,
                  ((Squeeze){i, bmod_quantile(sorted, 0.5), core / 2}));
        coordinates->log_widths += log(core / 2);
    }
}

Coordinates coordinates_learn(const Territory *territory, const BmodRows *draws) {
    const BmodInstance *instance = territory->atlas->symmetry->instance;
    BmodWalker *walker = bmod_walker_new(instance, 1, NULL);
    walker->evaluator->muted = true;

    Arena *arena = arena_new();
    BmodPoint history[1 + MOST_DRAWS] = {walker->current}, *points = history + 1;
    int count = 0;
    const int wanted = (int)fmin(
        draws->count, fmin(MOST_DRAWS, fmax(LEAST_DRAWS, (double)MEMORY_IN_VALUES / (double)draws->stride)));
    for (int64_t j = 0; j < wanted; j++) {
        BmodPoint point = bmod_point_in(arena, draws->stride);
        memcpy(point.position, bmod_row(draws, j * draws->count / wanted),
               (size_t)draws->stride * sizeof(double));
        if (bmod_evaluate(walker, &point) != BMOD_OK) continue;
        bmod_copy_point(&walker->current, &point, instance->dimension);
        points[count++] = point;
    }
    if (count) bmod_learn_maps(walker, &(BmodHistory){history, 1 + count, count, .is_settled = true});
    Coordinates coordinates = {walker, bmod_point_in(walker->arena, draws->stride), .territory = territory,
                               .partition = territory_partition(walker->arena, territory)};
    fit_squeezes(arena, &coordinates, points, count);
    arena_free(arena);
    return coordinates;
}

void coordinates_free(Coordinates *coordinates) {
    if (coordinates->walker) bmod_walker_free(coordinates->walker);
    coordinates->walker = NULL;
}

void coordinates_enter(Coordinates *coordinates, double *position) {
    BmodWalker *walker = coordinates->walker;
    double *unused_gradient = coordinates->point.gradient;
    memset(unused_gradient, 0, (size_t)walker->dimension * sizeof *position);
    bmod_enter_maps(walker, position, unused_gradient);
    for (int k = 0; k < coordinates->squeezes.count; k++) {
        const Squeeze *squeeze = &coordinates->squeezes.items[k];
        position[squeeze->coordinate] =
            asinh((position[squeeze->coordinate] - squeeze->centre) / squeeze->width);
    }
}

double coordinates_log_density(Coordinates *coordinates, const double *position) {
    BmodWalker *walker = coordinates->walker;
    memcpy(coordinates->point.position, position, (size_t)walker->dimension * sizeof *position);
    const Squeeze *first = coordinates->squeezes.items, *end = first + coordinates->squeezes.count;
    for (const Squeeze *squeeze = first; squeeze < end; squeeze++)
        coordinates->point.position[squeeze->coordinate] =
            squeeze->centre + squeeze->width * sinh(position[squeeze->coordinate]);
    if (bmod_evaluate(walker, &coordinates->point) != BMOD_OK) return -INFINITY;
    if (coordinates->partition &&
        !territory_holds(coordinates->territory, coordinates->partition,
                         bmod_model_position(walker, coordinates->point.position, &(double){0})))
        return -INFINITY;
    double log_density = coordinates->point.log_density + coordinates->log_widths;
    for (const Squeeze *squeeze = first; squeeze < end; squeeze++) {
        const double u = position[squeeze->coordinate];
        double *gradient = &coordinates->point.gradient[squeeze->coordinate];
        *gradient = *gradient * squeeze->width * cosh(u) + tanh(u);
        log_density += log(cosh(u));
    }
    return log_density;
}
