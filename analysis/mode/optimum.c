#include "analysis/mode/optimum.h"

#include "runtime/fit/saved.h"
#include "runtime/owned.h"
#include "runtime/team.h"
#include "support/parallel.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { FEW_DIMENSIONS = 200, MOST_NAMED = 3, TRIALS_FOR_RANDOMNESS = 200 };

/* In standard errors, and in log density. */
static const double difference_step = 1e-4, same_height = 1e-3;

/* A true maximum beats a higher point that is none, such as a mixture's spike on one observation. */
static bool is_better(const BmodMaximum *a, const BmodMaximum *b) {
    return a->is_maximum == b->is_maximum ? a->log_density > b->log_density : a->is_maximum;
}

static void keep_better(Optimum *it, BmodMaximum *mode, Arena *arena) {
    it->highest = fmax(it->highest, mode->log_density);
    if (mode->is_maximum) it->lowest_maximum = fmin(it->lowest_maximum, mode->log_density);
    const bool agrees = it->mode_arena && mode->is_maximum == it->mode.is_maximum &&
                        fabs(mode->log_density - it->mode.log_density) < same_height;
    it->n_agreeing += agrees;
    if (it->mode_arena && !is_better(mode, &it->mode)) {
        arena_free(arena);
        return;
    }
    if (!agrees) it->n_agreeing = 1;
    if (it->mode_arena) arena_free(it->mode_arena);
    it->mode = *mode;
    it->mode_arena = arena;
}

static bool can_optimise(int64_t dimension, BmodError *error) {
    if (!dimension) return bmod_fail(error, "the model has no parameters to optimise");
    return dimension <= BMOD_MOST_DIMENSIONS_FOR_MODE ||
           bmod_fail(error,
                     "the model has %" PRId64
                     " parameters, and a search for its mode takes at most %d; use the sampler",
                     dimension, BMOD_MOST_DIMENSIONS_FOR_MODE);
}

static bool climb_from_each_start(Optimum *it, BmodError *error) {
    const int64_t n = it->instance->dimension;
    BmodStart start;
    if (!bmod_start_parse(it->arena, it->instance, it->options->init, &start, error)) return false;
    it->n_starts = it->options->n_starts;
    if (!it->n_starts) it->n_starts = start.values || start.radius == 0 ? 1 : n <= FEW_DIMENSIONS ? 8 : 2;
    for (int64_t number = 1; !it->mode_arena || number <= it->n_starts; number++) {
        Arena *arena = arena_new();
        BmodMaximum mode;
        if (!bmod_find_mode(arena, it->instance, &start, number, &mode, error)) {
            arena_free(arena);
            return false;
        }
        keep_better(it, &mode, arena);
    }
    return true;
}

/* The delta method: a value's variance is the sum of its squared slopes along the axes. */
static const double *find_variances(const Optimum *it) {
    const int64_t n = it->instance->dimension, n_values = it->instance->n_values;
    double *variances = bmod_array_in(it->arena, n_values), *point = bmod_array_in(it->arena, n);
    double *ends[] = {bmod_array_in(it->arena, n_values), bmod_array_in(it->arena, n_values)};
    BmodError ignored; /* what fails is NaN, and so is its variance */
    for (int64_t k = 0; k < n; k++) {
        for (int side = 0; side < 2; side++) {
            for (int64_t i = 0; i < n; i++)
                point[i] = it->mode.position[i] + (side - 0.5) * difference_step * it->mode.axes[k * n + i];
            bmod_generate(it->evaluator, point, ends[side], &ignored);
        }
        for (int64_t i = 0; i < n_values; i++)
            variances[i] += pow((ends[1][i] - ends[0][i]) / difference_step, 2);
    }
    return variances;
}

/* For each variable, whether it changes when drawn again. A random count may rarely do so, so none is
 * trusted. */
static void find_random(const Optimum *it, const double *values, bool *is_random) {
    double *again = bmod_array_in(it->arena, it->instance->n_values);
    BmodError ignored;
    for (int trial = 0; trial < TRIALS_FOR_RANDOMNESS; trial++) {
        bmod_generate(it->evaluator, it->mode.position, again, &ignored);
        for (int v = 0; v < it->instance->variables.count; v++) {
            const BmodVariable *variable = &it->instance->variables.items[v];
            is_random[v] |= variable->is_int || memcmp(values + variable->offset, again + variable->offset,
                                                       (size_t)variable->count * sizeof *again) != 0;
        }
    }
}

static const char *element_name(const Optimum *it, const BmodVariable *variable, int64_t element) {
    const char *name = variable->name;
    for (int d = 0; d < variable->rank; element /= variable->sizes[d++]) {
        const int64_t index = element % variable->sizes[d];
        const char *label = bmod_data_label(it->instance->data, variable->name, d, index);
        name = arena_printf(it->arena, "%s%c%s%s", name, d ? ',' : '[',
                            label ? label : arena_printf(it->arena, "%" PRId64, index + 1),
                            d + 1 == variable->rank ? "]" : "");
    }
    return name;
}

static bool estimate(Optimum *it, BmodError *error) {
    const BmodInstance *instance = it->instance;
    double *values = bmod_array_in(it->arena, instance->n_values);
    bool *is_random = ARENA_ARRAY(it->arena, bool, instance->variables.count);
    const BmodRandom before = it->evaluator->random;
    BmodStatus status = bmod_generate(it->evaluator, it->mode.position, values, error);
    if (status == BMOD_FAULT) return false;
    if (status == BMOD_REJECT)
        LIST_PUSH(it->arena, it->warnings,
                  arena_printf(it->arena, "Some derived values could not be computed: %s", error->text));
    it->evaluator->muted = true;
    if (memcmp(&before, &it->evaluator->random, sizeof before) != 0) find_random(it, values, is_random);
    const double *variances = it->mode.is_maximum ? find_variances(it) : NULL;
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        if (is_random[v] || !bmod_is_saved(variable, &it->options->save)) continue;
        for (int64_t i = 0, at = variable->offset; i < variable->count; i++, at++)
            LIST_PUSH(it->arena, it->estimates,
                      ((PointEstimate){element_name(it, variable, i), values[at],
                                       variances && !variable->is_int ? sqrt(variances[at]) : NAN}));
    }
    return true;
}

const char *optimum_culprits(const Optimum *it) {
    const int64_t n = it->instance->dimension;
    double most = 0;
    for (int64_t i = 0; i < n; i++) most = fmax(most, it->mode.blame[i]);
    const char *list = "";
    int count = 0;
    for (int64_t i = 0; i < n; i++)
        if (it->mode.blame[i] >= most / 4 && count++ < MOST_NAMED)
            list = arena_printf(it->arena, "%s%s%s", list, *list ? ", " : "",
                                bmod_coordinate_name(it->arena, it->instance, i));
    return count > MOST_NAMED ? arena_printf(it->arena, "%s and %d more", list, count - MOST_NAMED) : list;
}

static void add_warnings(Optimum *it) {
    if (!it->mode.is_maximum) return;
    if (it->lowest_maximum < it->mode.log_density - same_height)
        LIST_PUSH(it->arena, it->warnings,
                  "There are several maxima. This is the highest found; more --starts may find a higher.");
    if (it->highest > it->mode.log_density + same_height)
        LIST_PUSH(it->arena, it->warnings,
                  arena_printf(it->arena,
                               "This maximum is only local: another start rose to a log density of %.6g "
                               "without finding one, probably towards a bound.",
                               it->highest));
}

bool optimum_is_maximum(const Optimum *it, BmodError *error) {
    return it->mode.is_maximum ||
           bmod_fail(
               error,
               "found no smooth interior maximum in %s, so there are no standard errors, and the values are "
               "only where the search stopped.\nThe density may keep rising towards a bound or infinity, be "
               "flat because the data do not determine a parameter, or have a corner. Try a more informative "
               "prior, %sor 'bmod run'.",
               optimum_culprits(it), it->options->jacobian ? "" : "--jacobian, ");
}

Optimum *find_highest_mode(Arena *arena, const BmodInstance *instance, const OptimumRequest *options,
                           BmodError *error) {
    Optimum *it = ARENA_NEW(arena, Optimum);
    *it = (Optimum){.arena = arena,
                    .instance = instance,
                    .options = options,
                    .evaluator = bmod_own_evaluator(arena, bmod_evaluator_new(instance, 1)),
                    .highest = -INFINITY,
                    .lowest_maximum = INFINITY};
    BmodTeam *team = bmod_team_new(bmod_core_count());
    bmod_team_join(team);
    const bool ok = can_optimise(instance->dimension, error) &&
                    bmod_check_saved(instance, &options->save, error) && climb_from_each_start(it, error);
    bmod_team_leave();
    bmod_team_free(team);
    bmod_own_arena(arena, it->mode_arena);
    if (ok) add_warnings(it);
    return ok ? it : NULL;
}

const Optimum *find_optimum(Arena *arena, const BmodInstance *instance, const OptimumRequest *options,
                            BmodError *error) {
    Optimum *it = find_highest_mode(arena, instance, options, error);
    return it && estimate(it, error) ? it : NULL;
}
