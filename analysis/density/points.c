#include "analysis/density/points.h"

#include "runtime/data/cells.h"

#include <inttypes.h>

DensityPoint density_point_new(Arena *arena, int64_t dimension) {
    return (DensityPoint){bmod_array_in(arena, dimension), bmod_array_in(arena, dimension),
                          bmod_array_in(arena, 1)};
}

static bool take_points(Arena *arena, const Inputs *inputs, DensityPoints *points, BmodError *error) {
    for (int k = 0; k < inputs->grid_width; k++) {
        const Column *column = column_as_numbers(inputs->arena, inputs->columns.items[k], NULL, error);
        if (!column) return false;
        for (int64_t i = 0; i < column->count; i++) {
            if (isnan(column->cells[i])) return column_fail(column, i, error, "the value is missing");
            if (i >= points->count) LIST_PUSH(arena, *points, density_point_new(arena, inputs->grid_width));
            points->items[i].position[k] = column->cells[i];
        }
    }
    return true;
}

bool points_read(Arena *arena, const char *path, int64_t dimension, DensityPoints *points, BmodError *error) {
    if (!dimension) {
        LIST_PUSH(arena, *points, density_point_new(arena, 0));
        return true;
    }
    Inputs inputs = {.arena = arena_new(), .grid_width = (int)dimension};
    const bool ok = inputs_read(&inputs, path, error) && take_points(arena, &inputs, points, error);
    inputs_release(&inputs);
    arena_free(inputs.arena);
    return ok ||
           bmod_reword(error, "%s\nA point is a row of the model's %" PRId64 " unconstrained parameters.",
                       error->text, dimension);
}

bool points_evaluate(BmodEvaluator *evaluator, const DensityPoints *points, BmodError *error) {
    for (int i = 0; i < points->count; i++) {
        const DensityPoint *point = &points->items[i];
        if (bmod_log_density_checked(evaluator, point->position, point->gradient, point->log_density) ==
            BMOD_OK)
            continue;
        bmod_explain(evaluator, point->position, error);
        return bmod_reword(error, "at point %d: %s", i + 1, error->text);
    }
    return true;
}
