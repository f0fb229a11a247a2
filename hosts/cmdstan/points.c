/* CmdStan's `log_prob` and `generate_quantities`: a row for each of the points in a file. */
#include "hosts/cmdstan/call.h"
#include "runtime/fit/formats.h"
#include "runtime/sampler/start.h"
#include "support/clock.h"
#include "support/rereadable.h"
#include "support/terminal.h"

#include <string.h>

/* On the unconstrained scale. */
typedef LIST(double *) Points;

static double *add_point(const StanCall *call, Points *points) {
    LIST_PUSH(call->arena, *points, bmod_array_in(call->arena, call->instance->dimension));
    return points->items[points->count - 1];
}

/* For each of the parameters' values, its column. Other programs' files need not have them in order. */
static bool find_columns(const StanCall *call, const BmodDraws *draws, int *found, BmodError *error) {
    int column = 0;
    for (int v = 0; v < call->instance->variables.count; v++) {
        const BmodVariable *variable = &call->instance->variables.items[v];
        for (int64_t i = 0; variable->role == BMOD_PARAMETER && i < variable->count; i++) {
            const char *name = bmod_dotted_name(call->arena, variable, i);
            if (++column >= draws->columns.count || strcmp(draws->columns.items[column].name, name))
                column = bmod_draws_find(draws, name);
            if (column < 0) return bmod_fail(error, "it has no column %s", name);
            found[variable->offset + i] = column;
        }
    }
    return true;
}

static bool unconstrain_draws(const StanCall *call, BmodEvaluator *evaluator, const BmodDraws *draws,
                              Points *points, BmodError *error) {
    if (!draws->chains.count) return bmod_fail(error, "it holds no draws");
    const int64_t n_values = bmod_count_parameter_values(call->instance);
    int *columns = ARENA_ARRAY(call->arena, int, n_values);
    double *values = bmod_array_in(call->arena, call->instance->n_values);
    if (!find_columns(call, draws, columns, error)) return false;
    for (int64_t d = 0; d < draws->chains.items->count; d++) {
        for (int64_t i = 0; i < n_values; i++) values[i] = *bmod_draw_at(draws->chains.items, d, columns[i]);
        if (!bmod_unconstrain(evaluator, values, add_point(call, points), error))
            return bmod_fail(error, "in draw %d: %s", points->count, error->text);
    }
    return true;
}

static bool read_draws(const StanCall *call, BmodEvaluator *evaluator, const char *path, Points *points,
                       BmodError *error) {
    BmodDraws *draws = bmod_draws_new();
    const bool ok = bmod_read_stan_rows(draws, path, error) &&
                    (unconstrain_draws(call, evaluator, draws, points, error) ||
                     bmod_fail(error, "%s: %s", path, error->text));
    bmod_draws_free(draws);
    return ok;
}

static bool copy_numbers(const json_t *numbers, int64_t count, double *out) {
    if (!json_is_array(numbers) || json_array_size(numbers) != (size_t)count) return false;
    for (size_t i = 0; i < (size_t)count; i++) {
        if (!json_is_number(json_array_get(numbers, i))) return false;
        out[i] = json_number_value(json_array_get(numbers, i));
    }
    return true;
}

/* "params_r" is one point, or an array of them. */
static bool read_unconstrained(const StanCall *call, const char *path, Points *points, BmodError *error) {
    json_error_t fault;
    json_t *file = json_load_file(path, 0, &fault);
    if (!file) return bmod_fail(error, "%s: %s", path, fault.text);
    const json_t *given = json_object_get(file, "params_r");
    const bool is_list = json_is_array(json_array_get(given, 0));
    bool ok = true;
    for (size_t p = 0; ok && p < (is_list ? json_array_size(given) : 1); p++)
        ok = copy_numbers(is_list ? json_array_get(given, p) : given, call->instance->dimension,
                          add_point(call, points));
    json_decref(file);
    return ok || bmod_fail(error, "%s: params_r must hold %d numbers for each point", path,
                           (int)call->instance->dimension);
}

static bool read_constrained(const StanCall *call, BmodEvaluator *evaluator, const char *path, Points *points,
                             BmodError *error) {
    path = rereadable_path(call->arena, path, error);
    if (!path) return false;
    if (bmod_is_stan_csv(path)) return read_draws(call, evaluator, path, points, error);
    return bmod_read_point(evaluator, path, add_point(call, points), error);
}

const double *bmod_stan_read_point(const StanCall *call, const char *path, BmodError *error) {
    BmodEvaluator *evaluator = bmod_evaluator_new(call->instance, call->arguments.id);
    Points points = {0};
    const bool ok = read_constrained(call, evaluator, path, &points, error);
    bmod_evaluator_free(evaluator);
    return ok ? points.items[points.count - 1] : NULL;
}

static bool read_points(const StanCall *call, BmodEvaluator *evaluator, Points *points, BmodError *error) {
    const char *path = call->arguments.constrained_params,
               *unconstrained = call->arguments.unconstrained_params;
    if (!path == !unconstrained)
        return bmod_fail(error, "give one of constrained_params and unconstrained_params");
    return path ? read_constrained(call, evaluator, path, points, error)
                : read_unconstrained(call, unconstrained, points, error);
}

static bool write_densities(const StanCall *call, BmodEvaluator *evaluator, const Points *points,
                            BmodError *error) {
    BmodWords names = bmod_columns_new(call->arena, BMOD_WITH_DENSITY).names;
    const BmodWords coordinates = bmod_unconstrained_names(call->arena, call->instance);
    for (int i = 0; i < coordinates.count; i++)
        LIST_PUSH(call->arena, names, arena_printf(call->arena, "g_%s", coordinates.items[i]));
    BmodChainFile *file = bmod_stan_begin_output(call, call->arguments.output_file, "", &names, error);
    if (!file) return false;
    double *row = bmod_array_in(call->arena, names.count),
           *gradient = bmod_array_in(call->arena, coordinates.count);
    bool ok = true;
    for (int p = 0; ok && p < points->count; p++) {
        ok = bmod_log_density(evaluator, points->items[p], gradient, row) == BMOD_OK ||
             bmod_explain(evaluator, points->items[p], error);
        memcpy(row + 1, gradient, (size_t)coordinates.count * sizeof *row);
        if (ok) bmod_chain_file_add_row(file, row);
    }
    return bmod_stan_end_output(file, ok, error);
}

bool bmod_stan_log_prob(const StanCall *call, BmodError *error) {
    BmodEvaluator *evaluator = bmod_evaluator_new(call->instance, call->arguments.id);
    Points points = {0};
    const bool ok =
        read_points(call, evaluator, &points, error) && write_densities(call, evaluator, &points, error);
    bmod_evaluator_free(evaluator);
    return ok;
}

static bool write_quantities(const StanCall *call, BmodEvaluator *evaluator, const Points *points,
                             BmodError *error) {
    BmodColumns columns = bmod_columns_new(call->arena, BMOD_VALUES_ALONE);
    for (int v = 0; v < call->instance->variables.count; v++)
        if (call->instance->variables.items[v].role == BMOD_GENERATED_QUANTITY)
            bmod_columns_add(call->arena, &columns, &call->instance->variables.items[v]);
    if (!columns.names.count) return bmod_fail(error, "the model has no generated quantities");
    BmodChainFile *file =
        bmod_stan_begin_output(call, call->arguments.output_file, "", &columns.names, error);
    if (!file) return false;
    const double started = bmod_seconds();
    BmodRowMaker maker = bmod_row_maker(call->arena, &columns, evaluator);
    bool ok = true;
    for (int p = 0; ok && p < points->count; p++) {
        ok = bmod_make_row(&maker, &(BmodTransition){0}, points->items[p], error);
        if (ok) bmod_chain_file_add_row(file, maker.row);
    }
    if (maker.rejections.count) bmod_print_warning(bmod_rejections_warning(call->arena, &maker.rejections));
    const char *timing = arena_printf(call->arena, " Elapsed Time: %.6f seconds (Generated Quantities)\n",
                                      bmod_seconds() - started);
    bmod_chain_file_add_text(file, arena_printf(call->arena, "# %s", timing));
    fputs(timing, stdout);
    return bmod_stan_end_output(file, ok, error);
}

bool bmod_stan_generate_quantities(const StanCall *call, BmodError *error) {
    const char *path = call->arguments.fitted_params;
    if (!path) return bmod_fail(error, "name the draws with fitted_params=FILE");
    BmodEvaluator *evaluator = bmod_evaluator_new(call->instance, call->arguments.id);
    Points points = {0};
    const bool ok = read_draws(call, evaluator, path, &points, error) &&
                    write_quantities(call, evaluator, &points, error);
    bmod_evaluator_free(evaluator);
    return ok;
}
