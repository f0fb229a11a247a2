/* `logp`: the log density and its gradient at given points. */
#include "hosts/common/load.h"
#include "runtime/data/cells.h"
#include "support/terminal.h"

#include <inttypes.h>

#define FIELD(name) offsetof(BmodLogpOptions, name)

static const BmodOption logp_options[] = {
    {"at", BMOD_OPTION_TEXT, FIELD(at), "FILE", .help = "unconstrained points: one a line, comma-separated"},
    {"repeat", BMOD_OPTION_INTEGER, FIELD(repeat), "N", "evaluate N more times in all, for timing",
     .high = 1e15},
    {"seed", BMOD_OPTION_INTEGER, FIELD(seed), "N", "for random numbers in transformed data (1)",
     .high = BMOD_SEED_MAX},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "print JSON instead of CSV"},
};

BmodOptionGroup bmod_logp_options(BmodLogpOptions *values) {
    *values = (BmodLogpOptions){.seed = 1};
    return (BmodOptionGroup){"Evaluation", logp_options, COUNT_OF(logp_options), values};
}

typedef struct {
    double *position, *gradient, *log_density;
} Point;

typedef LIST(Point) Points;

static Point point_new(Arena *arena, int64_t dimension) {
    return (Point){bmod_array_in(arena, dimension), bmod_array_in(arena, dimension), bmod_array_in(arena, 1)};
}

static bool take_points(Arena *arena, const Inputs *inputs, Points *points, BmodError *error) {
    for (int k = 0; k < inputs->grid_width; k++) {
        const Column *column = column_as_numbers(inputs->arena, inputs->columns.items[k], NULL, error);
        if (!column) return false;
        for (int64_t i = 0; i < column->count; i++) {
            if (isnan(column->cells[i])) return column_fail(column, i, error, "the value is missing");
            if (i >= points->count) LIST_PUSH(arena, *points, point_new(arena, inputs->grid_width));
            points->items[i].position[k] = column->cells[i];
        }
    }
    return true;
}

static bool read_points(Arena *arena, const char *path, int64_t dimension, Points *points, BmodError *error) {
    if (!dimension) {
        LIST_PUSH(arena, *points, point_new(arena, 0));
        return true;
    }
    Inputs inputs = {.arena = arena_new(), .grid_width = (int)dimension};
    const bool ok = inputs_read(&inputs, path, error) && take_points(arena, &inputs, points, error);
    inputs_release(&inputs);
    arena_free(inputs.arena);
    return ok || bmod_fail(error, "%s\nA point is a row of the model's %" PRId64 " unconstrained parameters.",
                           error->text, dimension);
}

static bool evaluate(BmodEvaluator *evaluator, const Points *points, BmodError *error) {
    for (int i = 0; i < points->count; i++) {
        const Point *point = &points->items[i];
        if (bmod_log_density_checked(evaluator, point->position, point->gradient, point->log_density) ==
            BMOD_OK)
            continue;
        bmod_explain(evaluator, point->position, error);
        return bmod_fail(error, "at point %d: %s", i + 1, error->text);
    }
    return true;
}

static void repeat(BmodEvaluator *evaluator, const Points *points, int64_t times) {
    const Point *first = points->items, *end = first + points->count, *point = first;
    for (; times > 0 && point != end; times--) {
        bmod_log_density(evaluator, point->position, point->gradient, point->log_density);
        if (++point == end) point = first;
    }
}

static void print_csv(const BmodInstance *instance, const Points *points) {
    fputs("lp__", stdout);
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        for (int64_t i = 1; i <= variable->n_free; i++) {
            printf(",g_%s", variable->name);
            if (variable->rank) printf(".%" PRId64, i);
        }
    }
    for (int p = 0; p < points->count; p++) {
        printf("\n%.17g", *points->items[p].log_density);
        for (int64_t i = 0; i < instance->dimension; i++) printf(",%.17g", points->items[p].gradient[i]);
    }
    putchar('\n');
}

static void print_json(const BmodInstance *instance, const Points *points) {
    json_t *results = json_array();
    for (int p = 0; p < points->count; p++) {
        json_t *gradient = json_array();
        for (int64_t i = 0; i < instance->dimension; i++)
            json_array_append_new(gradient, json_real(points->items[p].gradient[i]));
        json_array_append_new(results, json_pack("{sf so}", "log_density", *points->items[p].log_density,
                                                 "gradient", gradient));
    }
    bmod_print_json(results);
}

int bmod_command_logp(const BmodModel *model, const BmodDataOptions *data, const BmodLogpOptions *options) {
    if (!options->at) return bmod_usage_error("bmod logp", "--at FILE is required");
    BmodInstance *instance = bmod_load(model, data, (uint64_t)options->seed);
    if (!instance) return BMOD_EXIT_FAULT;
    BmodEvaluator *evaluator = bmod_evaluator_new(instance, 1);
    Points points = {0};
    BmodError error;
    bool ok = read_points(instance->arena, options->at, instance->dimension, &points, &error) &&
              evaluate(evaluator, &points, &error);
    if (ok) {
        (options->json ? print_json : print_csv)(instance, &points);
        repeat(evaluator, &points, options->repeat);
    }
    bmod_evaluator_free(evaluator);
    bmod_unload(instance);
    return ok ? bmod_finish_output(BMOD_EXIT_DONE) : bmod_print_error(&error);
}
