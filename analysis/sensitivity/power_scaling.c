#include "analysis/sensitivity/power_scaling.h"

#include "analysis/draws/arrays.h"
#include "analysis/draws/derived.h"
#include "analysis/draws/efficiency.h"
#include "analysis/draws/health.h"
#include "analysis/draws/psis.h"
#include "analysis/draws/quantities.h"
#include "analysis/study/question.h"
#include "runtime/simd.h"
#include "support/parallel.h"

#include <string.h>

enum { LEAST_DRAWS = 100 };

const double scaling_powers[N_POWERS] = {0.5, 0.8, 1, 1.25, 2};

/* One thread's scratch space. */
typedef struct {
    Arena *arena;
    double *values, *squares;
    BmodSorter sorter;
} Workspace;

typedef struct {
    Study *study;
    const BmodInstance *instance;
    double *log_levels;                  /* in each draw: the part of the log prior that is hierarchical */
    double *logs[N_SCALED];              /* in each draw; in the end, less their posterior means */
    double *weights[N_SCALED][N_POWERS]; /* which sum to 1; NULL where they are unreliable */
    double noise[N_SCALED];              /* the distance that chance alone typically gives */
    PowerScaling *result;
    Workspace *workspaces;
} Scaler;

/* The standard normal prior of z in mu + tau * z is a hierarchical one in disguise. */
static double log_standardised_priors(const BmodInstance *instance, const double *parameters) {
    double sum = 0;
    for (int k = 0; k < instance->priors.count; k++) {
        const BmodVariable *variable = &instance->variables.items[instance->priors.items[k].variable];
        if (instance->priors.items[k].family != BMOD_STANDARDISED) continue;
        for (int64_t i = 0; i < variable->count; i++) sum -= pow(parameters[variable->offset + i], 2) / 2;
    }
    return sum;
}

static void keep_totals(void *context, AskedDraw draw) {
    const Scaler *scaler = context;
    const double *totals = draw.answers[0];
    scaler->log_levels[draw.index] = totals[2] + log_standardised_priors(scaler->instance, draw.parameters);
    scaler->logs[SCALED_PRIOR][draw.index] = totals[0] - scaler->log_levels[draw.index];
    scaler->logs[SCALED_LIKELIHOOD][draw.index] = totals[1];
}

static double *normalised_copy(Arena *arena, const double *weights, int64_t count) {
    double *copy = bmod_array_in(arena, count);
    const double total = array_sum(weights, count);
    for (int64_t s = 0; s < count; s++) copy[s] = weights[s] / total;
    return copy;
}

static void weigh_draws(Scaler *scaler, Scaled part) {
    Arena *arena = scaler->study->arena;
    const int64_t n = scaler->study->n_draws;
    double *logs = scaler->logs[part];
    const Moments moments = array_moments(logs, n);
    const bool is_flat = moments.variance < 1e-20;
    for (int64_t s = 0; s < n; s++) logs[s] = is_flat ? 0 : logs[s] - moments.mean;
    scaler->noise[part] = sqrt(M_LN2 / 8 * moments.variance / (double)n);
    if (part == SCALED_PRIOR) scaler->result->has_flat_prior = is_flat;
    Psis psis = psis_new(arena, n);
    Efficiency efficiency = efficiency_new(arena, chains_of(scaler->study->draws));
    const double worth = relative_efficiency(&efficiency, logs);
    for (int p = 0; p < N_POWERS; p++) {
        double k = psis_smooth(&psis, logs, scaling_powers[p] - 1, worth);
        if (is_flat || p == UNIT_POWER) k = -INFINITY;
        scaler->result->pareto_k[part][p] = k;
        /* An undefined k here means ties at the top, as from a discrete parameter: those weights are bounded.
         */
        if (!(k > psis_threshold(n))) scaler->weights[part][p] = normalised_copy(arena, psis.weights, n);
    }
}

static bool weigh_sampled(Scaler *scaler, BmodError *error) {
    Study *study = scaler->study;
    if (study->n_draws < LEAST_DRAWS || study->n_draws > UINT32_MAX)
        return bmod_fail(error, "power scaling needs from %d to %u draws", LEAST_DRAWS, UINT32_MAX);
    const Question *totals = question_new(study, ASK_TOTALS, NULL, error);
    scaler->instance = totals ? study_instance(study, error) : NULL;
    scaler->log_levels = bmod_array_in(study->arena, study->n_draws);
    if (!scaler->instance || !questions_each_draw(&totals, 1, keep_totals, scaler, error)) return false;
    for (int64_t s = 0; s < study->n_draws; s++) scaler->result->holds_levels |= scaler->log_levels[s] != 0;
    for (Scaled part = 0; part < N_SCALED; part++) {
        if (!isfinite(array_sum(scaler->logs[part], study->n_draws)))
            return bmod_fail(error, "the log %s is not finite in some draws of %s",
                             part == SCALED_PRIOR ? "prior" : "likelihood", study->name);
        weigh_draws(scaler, part);
    }
    return true;
}

static void weigh_states(Scaler *scaler, Scaled part) {
    const BmodDraws *draws = scaler->study->draws;
    const int64_t n = scaler->study->n_draws;
    const double *own = part == SCALED_PRIOR ? draws->log_prior : draws->log_likelihood;
    const double *other = part == SCALED_PRIOR ? draws->log_likelihood : draws->log_prior;
    double *logs = scaler->logs[part], mean = 0;
    for (int p = 0; p < N_POWERS; p++) {
        for (int64_t s = 0; s < n; s++) logs[s] = other[s] + scaling_powers[p] * own[s];
        array_exp(logs, logs, n, 1, array_greatest(logs, n));
        scaler->weights[part][p] = normalised_copy(scaler->study->arena, logs, n);
        scaler->result->pareto_k[part][p] = -INFINITY;
    }
    for (int64_t s = 0; s < n; s++) mean += draws->weights[s] > 0 ? draws->weights[s] * own[s] : 0;
    for (int64_t s = 0; s < n; s++) logs[s] = draws->weights[s] > 0 ? own[s] - mean : 0;
}

/* Let P be the distribution function, and D its derivative in the power: the sum, up to x, of the weights
 * times the centred logs. As the power tends to 1, the normalised distance over the power's base-2 log tends
 * to
 *
 *     sqrt(log(2) / 8 * integral of D^2 / P / integral of P).
 *
 * It differs with the end from which one sums, and the greater counts. */
static double distance_from_end(const BmodSorter *sorter, const double *weights, const double *logs,
                                bool from_top) {
    double mass = 0, slope = 0, above = 0, below = 0;
    for (int64_t j = 0; j + 1 < sorter->count; j++) {
        const int64_t i = from_top ? sorter->count - 1 - j : j, draw = sorter->order[i];
        const double width = fabs(sorter->sorted[from_top ? i - 1 : i + 1] - sorter->sorted[i]);
        mass += weights[draw];
        slope += weights[draw] * logs[draw];
        above += mass > 0 ? width * slope * slope / mass : 0;
        below += width * mass;
    }
    return below > 0 ? sqrt(M_LN2 / 8 * above / below) : 0;
}

BMOD_VECTORISED static void find_moments(const Scaler *scaler, Workspace *work, Sensitivity *item) {
    const int64_t n = scaler->study->n_draws;
    const double centre = bmod_dot(work->values, scaler->weights[0][UNIT_POWER], n);
    for (int64_t s = 0; s < n; s++) work->squares[s] = pow(work->values[s] - centre, 2);
    for (Scaled part = 0; part < N_SCALED; part++)
        for (int p = 0; p < N_POWERS; p++) {
            const double *weights = scaler->weights[part][p];
            const double mean = item->mean[part][p] = weights ? bmod_dot(work->values, weights, n) : NAN;
            item->sd[part][p] =
                weights ? sqrt(fabs(bmod_dot(work->squares, weights, n) - pow(mean - centre, 2))) : NAN;
        }
}

/* Impossible states may hold any value, and those of a wide grid must not stretch the range over which the
 * distance is taken. So those with at most that share of the likeliest one's weight take its value. */
static void hide_negligible_states(const Scaler *scaler, double *values, double threshold) {
    const double *weights = scaler->study->draws->weights;
    int64_t likeliest = 0;
    for (int64_t s = 0; s < scaler->study->n_draws; s++)
        likeliest = weights[s] > weights[likeliest] ? s : likeliest;
    for (int64_t s = 0; s < scaler->study->n_draws; s++)
        if (weights[s] <= threshold * weights[likeliest]) values[s] = values[likeliest];
}

static void measure(void *shared, int64_t index, int worker) {
    const Scaler *scaler = shared;
    const BmodDraws *draws = scaler->study->draws;
    const int64_t n = scaler->study->n_draws;
    Workspace *work = &scaler->workspaces[worker];
    if (!work->arena) {
        Arena *arena = arena_new();
        *work = (Workspace){arena, bmod_array_in(arena, n), bmod_array_in(arena, n),
                            .sorter = bmod_sorter_new(arena, n)};
    }
    Sensitivity *item = &scaler->result->items[index];
    read_column(draws, (int)(item->column - draws->columns.items), work->values);
    if (draws->is_exact) hide_negligible_states(scaler, work->values, 0);
    find_moments(scaler, work, item);
    item->distance[SCALED_PRIOR] = item->distance[SCALED_LIKELIHOOD] = NAN;
    if (!isfinite(item->mean[0][UNIT_POWER])) return;
    if (draws->is_exact) hide_negligible_states(scaler, work->values, 1e-4);
    bmod_sort(&work->sorter, work->values);
    for (Scaled part = 0; part < N_SCALED; part++)
        item->distance[part] = fmax(
            distance_from_end(&work->sorter, scaler->weights[part][UNIT_POWER], scaler->logs[part], false),
            distance_from_end(&work->sorter, scaler->weights[part][UNIT_POWER], scaler->logs[part], true));
    for (Scaled part = 0; part < N_SCALED; part++)
        if (item->distance[part] > NOTABLE_SENSITIVITY && item->distance[part] < 3 * scaler->noise[part])
            item->distance[part] = NAN;
}

/* The draws of a class for each row or level are mostly rare events, whose distances are noise. */
static void drop_classes(const BmodDraws *draws, ColumnList *columns) {
    int n_kept = 0;
    for (int i = 0; i < columns->count; i++) {
        const BmodColumn *column = &draws->columns.items[columns->items[i]];
        if (!column->is_discrete || !strcmp(column->name, column->variable))
            columns->items[n_kept++] = columns->items[i];
    }
    if (n_kept) columns->count = n_kept;
}

bool study_power_scaling(Study *study, const BmodWords *names, PowerScaling *scaling, BmodError *error) {
    if (study->is_prior)
        return bmod_fail(error, "%s was run with --prior, so it has no likelihood to weigh", study->name);
    ColumnList columns;
    if (!choose_quantities(study->draws, study->manifest, names, &columns, error)) return false;
    if (!names->count && !study->draws->is_exact) drop_classes(study->draws, &columns);
    *scaling = (PowerScaling){.items = ARENA_ARRAY(study->arena, Sensitivity, columns.count),
                              .count = columns.count};
    for (int i = 0; i < columns.count; i++)
        scaling->items[i].column = &study->draws->columns.items[columns.items[i]];
    Scaler scaler = {study, .result = scaling,
                     .workspaces = ARENA_ARRAY(study->arena, Workspace, bmod_core_count())};
    for (Scaled part = 0; part < N_SCALED; part++) {
        scaler.logs[part] = bmod_array_in(study->arena, study->n_draws);
        if (study->draws->is_exact) weigh_states(&scaler, part);
    }
    if (!study->draws->is_exact && !weigh_sampled(&scaler, error)) return false;
    bmod_run_jobs(columns.count, bmod_core_count(), measure, &scaler);
    for (int w = 0; w < bmod_core_count(); w++) arena_free(scaler.workspaces[w].arena);
    examine_draws(study->draws, study->manifest, study->name, &scaling->warnings);
    return true;
}

const char *sensitivity_diagnosis(const Sensitivity *sensitivity) {
    if (isnan(sensitivity->distance[SCALED_PRIOR])) return "unknown";
    if (sensitivity->distance[SCALED_PRIOR] <= NOTABLE_SENSITIVITY) return "";
    if (isnan(sensitivity->distance[SCALED_LIKELIHOOD])) return "prior matters";
    return sensitivity->distance[SCALED_LIKELIHOOD] > NOTABLE_SENSITIVITY ? "possible conflict"
                                                                          : "prior dominates";
}
