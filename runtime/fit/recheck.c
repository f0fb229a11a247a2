#include "runtime/fit/recheck.h"

#include "runtime/fit/directory.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A random value can look fixed, by coming out the same twice and yet unlike the stored one. The chance of
 * that is at most 1/4 at one draw, and negligible at all of this many. */
enum { N_PROBES = 24 };
/* A value that depends on no random number may differ at one probe in this many, as it can where a draw was
 * rounded onto its bound. */
enum { PROBES_PER_ACCIDENT = 4 };

typedef struct {
    const BmodInstance *instance;
    const BmodDraws *draws;
    BmodEvaluator *evaluator;
    int *columns; /* of each value that `generate` writes; -1 if it is not saved */
    double *point, *gradient, *values, *again;

    /* Of one chain. */
    int n_probes, n_out_of_bounds, n_other_densities;
    int *n_differing; /* for each value */
    bool is_random;
} Check;

/* Another build or processor rounds differently, and solvers magnify that. */
static bool is_about(double value, double stored, double absolute, double relative) {
    return value == stored || (isnan(value) && isnan(stored)) ||
           (isfinite(stored) && fabs(value - stored) <= absolute + relative * fabs(stored));
}

static bool is_same_density(double value, double stored) { return is_about(value, stored, 1e-3, 1e-7); }

static bool is_same_value(double value, double stored) { return is_about(value, stored, 1e-6, 1e-4); }

static bool refuse(const char *fit, const char *what, BmodError *error) {
    return bmod_fail(
        error,
        "%s/" BMOD_FIT_MODEL " and %s/" BMOD_FIT_DATA " do not give %s. One of these files has been "
        "changed since the fit was made, or this release of bmod reads the model differently. Undo "
        "the change, or make a new fit with `bmod run`",
        fit, fit, what);
}

/* A variable's columns are together, and in the order of its values. */
static bool find_columns(Check *check, const char *fit, BmodError *error) {
    const BmodInstance *instance = check->instance;
    const BmodColumn *all = check->draws->columns.items, *end = all + check->draws->columns.count;
    for (int64_t i = 0; i < instance->n_values; i++) check->columns[i] = -1;
    for (const BmodColumn *first = all, *next = all; first < end; first = next) {
        while (next < end && !strcmp(next->variable, first->variable)) next++;
        if (first->is_sampler) continue;
        const BmodVariable *variable = bmod_instance_find(instance, first->variable);
        if (!variable || variable->count != next - first)
            return refuse(fit, arena_printf(check->draws->arena, "the saved '%s'", first->variable), error);
        for (int i = 0; i < variable->count; i++)
            check->columns[variable->offset + i] = (int)(first - all) + i;
    }
    for (int64_t i = 0; i < bmod_count_parameter_values(instance); i++)
        if (check->columns[i] < 0) return refuse(fit, "the same parameters as the draws have", error);
    return true;
}

/* A unit vector is saved without the length that it was sampled with, which lp__ depends on. Such a
 * variable stays as it is when its part of the point is doubled. */
static bool values_determine_point(Check *check) {
    const BmodInstance *instance = check->instance;
    double *doubled = check->gradient;
    for (int64_t i = 0; i < instance->dimension; i++) doubled[i] = 2 * check->point[i];
    BmodError ignored;
    bmod_generate(check->evaluator, doubled, check->again, &ignored);
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        if (variable->n_free && !memcmp(check->values + variable->offset, check->again + variable->offset,
                                        (size_t)variable->count * sizeof(double)))
            return false;
    }
    return true;
}

static void compare_values(Check *check, const BmodChainDraws *chain, int64_t draw) {
    BmodError ignored;
    const BmodRandom before = check->evaluator->random;
    bmod_generate(check->evaluator, check->point, check->values, &ignored);
    check->is_random |= memcmp(&before, &check->evaluator->random, sizeof before) != 0;
    if (check->is_random) bmod_generate(check->evaluator, check->point, check->again, &ignored);
    for (int64_t i = 0; i < check->instance->n_values; i++)
        if (check->columns[i] >= 0 && (!check->is_random || check->values[i] == check->again[i]))
            check->n_differing[i] +=
                !is_same_value(check->values[i], *bmod_draw_at(chain, draw, check->columns[i]));
}

static void probe(Check *check, const BmodChainDraws *chain, int64_t draw, bool checks_density) {
    for (int64_t i = 0; i < bmod_count_parameter_values(check->instance); i++)
        check->values[i] = *bmod_draw_at(chain, draw, check->columns[i]);
    BmodError ignored;
    if (!bmod_unconstrain(check->evaluator, check->values, check->point, &ignored)) {
        check->n_out_of_bounds++;
        return;
    }
    for (int64_t i = 0; i < check->instance->dimension; i++)
        if (!isfinite(check->point[i])) return;
    check->n_probes++;
    compare_values(check, chain, draw);
    if (!checks_density || !check->instance->dimension || !values_determine_point(check)) return;
    double *density = check->again;
    check->n_other_densities +=
        bmod_log_density(check->evaluator, check->point, check->gradient, density) != BMOD_OK ||
        !is_same_density(*density, *bmod_draw_at(chain, draw, 0));
}

static bool is_beyond_accident(const Check *check, int count) {
    return count * PROBES_PER_ACCIDENT > check->n_probes;
}

/* What the chain saved that the model does not give, or NULL. */
static const char *find_difference(Check *check, const BmodChainDraws *chain, bool checks_density) {
    const BmodColumn *columns = check->draws->columns.items;
    check->n_probes = check->n_out_of_bounds = check->n_other_densities = 0;
    memset(check->n_differing, 0, (size_t)check->instance->n_values * sizeof *check->n_differing);
    const int64_t count = chain->count < N_PROBES ? chain->count : N_PROBES;
    for (int64_t p = 0; p < count; p++) probe(check, chain, p * chain->count / count, checks_density);
    if (is_beyond_accident(check, check->n_out_of_bounds)) return "parameters";
    if (is_beyond_accident(check, check->n_other_densities)) return columns[0].shown;
    for (int64_t i = 0; i < check->instance->n_values; i++)
        if (check->is_random ? check->n_differing[i] == N_PROBES
                             : is_beyond_accident(check, check->n_differing[i]))
            return columns[check->columns[i]].shown;
    return NULL;
}

bool bmod_recheck_draws(const BmodInstance *instance, const BmodDraws *draws, bool checks_density,
                        const char *fit, BmodError *error) {
    Arena *arena = arena_new();
    Check check = {.instance = instance,
                   .draws = draws,
                   .evaluator = bmod_evaluator_new(instance, 0),
                   .columns = ARENA_ARRAY(arena, int, instance->n_values),
                   .point = bmod_array_in(arena, instance->dimension),
                   .gradient = bmod_array_in(arena, instance->dimension),
                   .values = bmod_array_in(arena, instance->n_values),
                   .again = bmod_array_in(arena, instance->n_values + 1),
                   .n_differing = ARENA_ARRAY(arena, int, instance->n_values)};
    check.evaluator->muted = true;
    bool ok = find_columns(&check, fit, error);
    for (int c = 0; ok && c < draws->chains.count; c++) {
        const BmodChainDraws *chain = &draws->chains.items[c];
        const char *column = find_difference(&check, chain, checks_density);
        if (column)
            ok = refuse(fit, arena_printf(arena, "the %s that chain %" PRId64 " saved", column, chain->id),
                        error);
    }
    bmod_evaluator_free(check.evaluator);
    arena_free(arena);
    return ok;
}

static bool is_same_state(const BmodDraws *fresh, const BmodDraws *stored, int64_t state) {
    /* For an outcome such as log(y), one likelihood may include the Jacobian and the other not. */
    bool is_same = is_same_value(fresh->weights[state], stored->weights[state]) &&
                   (stored->has_transformed_outcome != fresh->has_transformed_outcome ||
                    is_same_density(fresh->log_likelihood[state], stored->log_likelihood[state]));
    for (int c = 0; is_same && stored->weights[state] && c < stored->columns.count; c++)
        is_same = is_same_value(*bmod_draw_at(fresh->chains.items, state, c),
                                *bmod_draw_at(stored->chains.items, state, c));
    return is_same;
}

bool bmod_recheck_table(const BmodDraws *fresh, const BmodDraws *stored, const char *fit, BmodError *error) {
    const int64_t n_states = stored->chains.items->count;
    bool is_same = fresh->chains.items->count == n_states && fresh->columns.count == stored->columns.count;
    for (int64_t state = 0; is_same && state < n_states; state++)
        is_same = is_same_state(fresh, stored, state);
    return is_same || refuse(fit, "the table in " BMOD_FIT_TABLE, error);
}
