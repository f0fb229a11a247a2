#include "runtime/sampler/start.h"

#include "runtime/parts.h"
#include "support/number.h"

#include <math.h>
#include <string.h>

/* As Stan's, which users' models are written for. */
const BmodStart bmod_default_start = {.radius = 2};

enum { N_ATTEMPTS = 200, ATTEMPTS_AT_FULL_RADIUS = 20 };
/* By the last attempt the radius has been 20 times as large, and 10^-13 of itself. */
static const double attempts_to_double = 40, attempts_to_halve = 4;

/* Data have the last index fastest, and a model's values the first. */
static void reverse_indices(const BmodVariable *variable, const double *in, double *out) {
    for (int64_t i = 0; i < variable->count; i++) {
        int64_t rest = i, source = 0;
        for (int d = 0; d < variable->rank; rest /= variable->sizes[d++])
            source = source * variable->sizes[d] + rest % variable->sizes[d];
        out[i] = in[source];
    }
}

bool bmod_read_variable(Arena *arena, const BmodData *file, const BmodVariable *variable, double *out,
                        BmodError *error) {
    if (variable->element_endings.count) return bmod_read_parts(arena, file, variable, out, error);
    double *read = bmod_array_in(arena, variable->count);
    if (!bmod_data_reals(file, variable->name, variable->rank, variable->sizes, read, error)) return false;
    reverse_indices(variable, read, out);
    return true;
}

bool bmod_start_from_data(Arena *arena, const BmodInstance *instance, const BmodData *file, BmodStart *start,
                          BmodError *error) {
    double *values = start->values = bmod_array_in(arena, instance->n_values);
    for (int64_t i = 0; i < instance->n_values; i++) values[i] = NAN;
    bool any = false;
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        if (variable->role != BMOD_PARAMETER || !bmod_file_gives(file, variable)) continue;
        if (!bmod_read_variable(arena, file, variable, values + variable->offset, error)) return false;
        any = true;
    }
    return any || bmod_fail(error, "it names none of the model's parameters");
}

bool bmod_start_parse(Arena *arena, const BmodInstance *instance, const char *argument, BmodStart *start,
                      BmodError *error) {
    *start = bmod_default_start;
    if (!argument) return true;
    double radius = 0;
    if (number_parse(argument, strlen(argument), &radius)) {
        start->radius = radius;
        return (radius >= 0 && isfinite(radius)) ||
               bmod_fail(error, "--init takes a file or a radius of 0 or more, not %s", argument);
    }
    BmodData *file = bmod_data_of_file(argument, error);
    if (!file) return false;
    const bool ok = bmod_start_from_data(arena, instance, file, start, error);
    bmod_data_free(file);
    return ok || bmod_fail(error, "--init %s: %s", argument, error->text);
}

/* Badly scaled predictors overflow unless coefficients are tiny, while bounds that a model forgot to declare
 * may lie far out. So once the given radius has failed, attempts alternate between much less and more. */
static double radius_for(const BmodStart *start, int attempt) {
    int beyond = attempt - ATTEMPTS_AT_FULL_RADIUS;
    if (beyond < 0) return start->radius;
    return start->radius *
           (beyond % 2 ? exp2(beyond / attempts_to_double) : exp2(-beyond / attempts_to_halve));
}

/* Moves `point` to the given values, keeping its own for the other parameters. */
static bool impose_values(BmodEvaluator *evaluator, const BmodStart *start, double *values, double *point,
                          BmodError *error) {
    /* A failure here may concern only derived values; one that matters fails again below. */
    bmod_generate(evaluator, point, values, error);
    for (int64_t i = 0; i < evaluator->instance->n_values; i++)
        if (!isnan(start->values[i])) values[i] = start->values[i];
    return bmod_unconstrain(evaluator, values, point, error);
}

static bool search(Arena *arena, BmodEvaluator *evaluator, BmodRandom *random, const BmodStart *start,
                   double *point, int64_t *n_gradients, BmodError *error) {
    const BmodInstance *instance = evaluator->instance;
    double *gradient = bmod_array_in(arena, instance->dimension), *log_density = bmod_array_in(arena, 1);
    double *values = start->values ? bmod_array_in(arena, instance->n_values) : NULL;
    int n_attempts = start->radius > 0 && instance->dimension ? N_ATTEMPTS : 1;
    BmodError later;
    for (int attempt = 0; attempt < n_attempts; attempt++) {
        double radius = radius_for(start, attempt);
        for (int64_t i = 0; i < instance->dimension; i++)
            point[i] = radius * (2 * bmod_random_uniform(random) - 1);
        if (values && !impose_values(evaluator, start, values, point, attempt ? &later : error)) continue;
        ++*n_gradients;
        BmodStatus status = bmod_log_density_checked(evaluator, point, gradient, log_density);
        if (status == BMOD_OK) return true;
        if (status == BMOD_FAULT) return bmod_explain(evaluator, point, error);
        if (attempt == 0) bmod_explain(evaluator, point, error);
    }
    if (!instance->dimension) return false;
    if (values || n_attempts == 1)
        return bmod_fail(error, "cannot start from the initial values: %s", error->text);
    return bmod_fail(error,
                     "found no starting point in %d attempts. At the first: %s\n"
                     "Check the parameters' bounds and the data, or give starting values with --init FILE.",
                     n_attempts, error->text);
}

bool bmod_start_find(BmodEvaluator *evaluator, BmodRandom *random, const BmodStart *start, double *point,
                     int64_t *n_gradients, BmodError *error) {
    Arena *arena = arena_new();
    bool found = search(arena, evaluator, random, start, point, n_gradients, error);
    arena_free(arena);
    return found;
}

bool bmod_start_point(BmodWalker *walker, const BmodStart *start, BmodPoint *point, BmodError *error) {
    if (!bmod_start_find(walker->evaluator, &walker->random, start, point->position, &walker->n_gradients,
                         error))
        return false;
    bmod_evaluate(walker, point);
    return true;
}

/* NULL if there is none. */
static const BmodVariable *parameter_not_given(const BmodInstance *instance, const BmodStart *start) {
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        for (int64_t i = 0; variable->role == BMOD_PARAMETER && i < variable->count; i++)
            if (!start->values || isnan(start->values[variable->offset + i])) return variable;
    }
    return NULL;
}

bool bmod_start_is_whole(const BmodInstance *instance, const BmodStart *start) {
    return !parameter_not_given(instance, start);
}

bool bmod_start_as_given(BmodEvaluator *evaluator, const BmodStart *start, double *point, BmodError *error) {
    const BmodVariable *missing = parameter_not_given(evaluator->instance, start);
    if (missing) return bmod_fail(error, "the parameter '%s' has no value", missing->name);
    return bmod_unconstrain(evaluator, start->values, point, error);
}

bool bmod_read_point(BmodEvaluator *evaluator, const char *path, double *point, BmodError *error) {
    if (!evaluator->instance->dimension) return true;
    Arena *arena = arena_new();
    BmodStart start;
    const bool ok = bmod_start_parse(arena, evaluator->instance, path, &start, error) &&
                    bmod_start_as_given(evaluator, &start, point, error);
    arena_free(arena);
    return ok;
}
