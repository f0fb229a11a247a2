/* `optimize`: the highest point, with standard errors from the curvature there. */
#include "analysis/mode/mode.h"
#include "hosts/common/load.h"
#include "runtime/parallel.h"
#include "runtime/team.h"
#include "support/terminal.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define FIELD(name) offsetof(BmodOptimizeOptions, name)

enum { FEW_DIMENSIONS = 200, MOST_NAMED = 3, TRIALS_FOR_RANDOMNESS = 200 };

/* In standard errors, and in log density. */
static const double difference_step = 1e-4, same_height = 1e-3;

static const BmodOption optimize_options[] = {
    {"jacobian", BMOD_OPTION_FLAG, FIELD(jacobian), .help = "find the mode on the unconstrained scale"},
    {"starts", BMOD_OPTION_INTEGER, FIELD(n_starts), "N", "how many places to climb from (8, or fewer)",
     .low = 1, .high = 1e6},
    {"init", BMOD_OPTION_TEXT, FIELD(init), "FILE|RADIUS",
     .help = "starting values, or how far from 0 to draw them (2)"},
    {"seed", BMOD_OPTION_INTEGER, FIELD(seed), "N", "for the starting values (1)", .high = BMOD_SEED_MAX},
    {"save", BMOD_OPTION_NAMES, FIELD(save), "NAMES",
     .help = "the derived values to show, beside the parameters"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "print the results as JSON"},
};

BmodOptionGroup bmod_optimize_options(BmodOptimizeOptions *values) {
    *values = (BmodOptimizeOptions){.seed = 1};
    return (BmodOptionGroup){"Optimising", optimize_options, COUNT_OF(optimize_options), values};
}

typedef struct {
    const char *name;
    double value, error;
} Estimate;

typedef struct {
    Arena *arena, *mode_arena;
    const BmodInstance *instance;
    const BmodOptimizeOptions *options;
    BmodEvaluator *evaluator;
    BmodMode mode;
    int64_t n_starts, n_agreeing;
    double highest, lowest_maximum; /* among all the starts */
    LIST(Estimate) estimates;
    BmodWords warnings;
} Optimum;

/* A true maximum beats a higher point that is none, such as a mixture's spike on one observation. */
static bool is_better(const BmodMode *a, const BmodMode *b) {
    return a->is_maximum == b->is_maximum ? a->log_density > b->log_density : a->is_maximum;
}

static void keep_better(Optimum *it, BmodMode *mode, Arena *arena) {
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
           bmod_fail(error, "the model has %" PRId64 " parameters, and optimize takes at most %d; use run",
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
        BmodMode mode;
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
                      ((Estimate){element_name(it, variable, i), values[at],
                                  variances && !variable->is_int ? sqrt(variances[at]) : NAN}));
    }
    return true;
}

static const char *culprits(const Optimum *it) {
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

static void print_json(const Optimum *it) {
    json_t *variables = json_array(), *warnings = json_array();
    for (const Estimate *e = it->estimates.items; e < it->estimates.items + it->estimates.count; e++)
        json_array_append_new(variables,
                              json_pack("{so? so so}", "variable", json_string(e->name), "estimate",
                                        bmod_json_number(e->value), "se", bmod_json_number(e->error)));
    for (int i = 0; i < it->warnings.count; i++)
        json_array_append_new(warnings, json_string(it->warnings.items[i]));
    bmod_print_json(json_pack("{sb so sb sI sI so so}", "converged", it->mode.is_maximum, "log_density",
                              bmod_json_number(it->mode.log_density), "jacobian", it->options->jacobian,
                              "starts", (json_int_t)it->n_starts, "starts_agreeing",
                              (json_int_t)it->n_agreeing, "variables", variables, "warnings", warnings));
}

static void print_table(const Optimum *it) {
    const Estimate *end = it->estimates.items + it->estimates.count;
    int width = bmod_text_width("variable");
    for (const Estimate *e = it->estimates.items; e < end; e++)
        if (bmod_text_width(e->name) > width) width = bmod_text_width(e->name);
    printf("%-*s  %12s  %10s\n", width, "variable", "estimate", "se");
    for (const Estimate *e = it->estimates.items; e < end; e++) {
        bmod_print_text(stdout, e->name);
        printf("%*s  %12s  %10s\n", width - bmod_text_width(e->name), "",
               isnan(e->value) ? "NA" : arena_printf(it->arena, "%.6g", e->value),
               isnan(e->error) ? "NA" : arena_printf(it->arena, "%.4g", e->error));
    }
    printf("\nLog density %.8g, %s the Jacobian; reached from %" PRId64 " of %" PRId64 " start%s.\n",
           it->mode.log_density, it->options->jacobian ? "with" : "without", it->n_agreeing, it->n_starts,
           it->n_starts == 1 ? "" : "s");
}

static int report(Optimum *it) {
    add_warnings(it);
    (it->options->json ? print_json : print_table)(it);
    int status = bmod_finish_output(BMOD_EXIT_DONE);
    for (int i = 0; i < it->warnings.count; i++) bmod_print_warning(it->warnings.items[i]);
    if (it->mode.is_maximum) return status;
    BmodError error;
    bmod_fail(&error,
              "found no smooth interior maximum in %s, so there are no standard errors, and the values are "
              "only where the search stopped.\nThe density may keep rising towards a bound or infinity, be "
              "flat because the data do not determine a parameter, or have a corner. Try a more informative "
              "prior, %sor 'bmod run'.",
              culprits(it), it->options->jacobian ? "" : "--jacobian, ");
    return bmod_print_error(&error);
}

int bmod_command_optimize(const BmodModel *model, const BmodDataOptions *data,
                          const BmodOptimizeOptions *options) {
    BmodInstance *instance = bmod_load(model, data, (uint64_t)options->seed);
    if (!instance) return BMOD_EXIT_FAULT;
    bmod_data_print_notes(instance->data, stderr);
    Optimum it = {.arena = instance->arena,
                  .instance = instance,
                  .options = options,
                  .evaluator = bmod_evaluator_new(instance, 1),
                  .highest = -INFINITY,
                  .lowest_maximum = INFINITY};
    BmodError error;
    BmodTeam *team = bmod_team_new(bmod_core_count());
    bmod_team_join(team);
    bool ok = can_optimise(instance->dimension, &error) &&
              bmod_check_saved(instance, &options->save, &error) && climb_from_each_start(&it, &error) &&
              estimate(&it, &error);
    bmod_team_leave();
    bmod_team_free(team);
    int status = ok ? report(&it) : bmod_print_error(&error);
    if (it.mode_arena) arena_free(it.mode_arena);
    bmod_evaluator_free(it.evaluator);
    bmod_unload(instance);
    return status;
}
