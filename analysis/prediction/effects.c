/* Every row is given each value of the predictor in turn, and the expected outcomes are averaged in each
 * draw. An effect compares those averages, so a ratio is one of averages, and not an average of ratios. */
#include "analysis/prediction/effects.h"

#include "analysis/prediction/averages.h"
#include "analysis/prediction/ratios.h"
#include "analysis/study/cache.h"

#include <stdlib.h>

/* Of a predictor's range, for a central difference. Its error, in step^2, then about equals that of rounding.
 */
static const double difference_step = 1e-6;

const char *effect_request_fault(const EffectRequest *request) {
    if (request->ratio && request->odds_ratio) return "choose one of --ratio and --odds-ratio";
    if (request->odds_ratio && (request->average.link || request->average.mean))
        return "an odds ratio is of probabilities. With --link, --ratio gives the exponential of the effect";
    if (request->average.values.count == 1) return "--values takes two or more, to compare";
    PredictRequest average = request->average;
    average.average = true;
    average.values.count = 0;
    if (average.along.count) return "an effect is along its own column. Use --by, or --set, for another";
    return predict_request_fault(&average);
}

typedef struct {
    const EffectRequest *request;
    Averager averager;
    bool is_multiplicative; /* the result is the exponential of a difference on some scale */
    Ratio *ratios;          /* of each strand, once there are averages */
} Effect;

static void find_ratios(Effect *it) {
    Arena *arena = it->averager.prediction->study->arena;
    const Strands strands = it->averager.strands;
    it->ratios = ARENA_ARRAY(arena, Ratio, strands.count);
    for (int s = 0; it->is_multiplicative && s < strands.count; s++) {
        it->ratios[s] = ratio_of(it->averager.latest, &strands.items[s], it->request->odds_ratio);
        if (it->ratios[s].name)
            strands.items[s].categories =
                arena_copy(arena, &(Categories){.name = it->ratios[s].name}, 1, sizeof(Categories));
    }
}

/* That of the strand to which a value belongs. */
static const Ratio *ratio_at(const Effect *it, int64_t index) {
    return &it->ratios[index / (it->averager.cells.count * it->averager.prediction->study->n_draws)];
}

/* An average on the scale on which differences are taken. */
static double on_scale(const EffectRequest *request, const Ratio *ratio, double average) {
    if (ratio->log_base || ratio->refusal) return ratio->refusal ? average : ratio->log_base * average;
    if (request->odds_ratio) return log(average) - log1p(-average);
    return request->ratio && !request->average.link ? log(average) : average;
}

/* The derivative of that. */
static double scale_slope(const EffectRequest *request, const Ratio *ratio, double average) {
    if (ratio->log_base) return ratio->log_base;
    if (ratio->refusal || request->average.link) return 1;
    if (request->odds_ratio) return 1 / (average * (1 - average));
    return average > 0 ? 1 / average : NAN;
}

/* A difference of two averages, or a slope. */
typedef struct {
    Place place;
    double *values; /* by strand, cell and draw */
} Comparison;

typedef LIST(Comparison) Comparisons;

static int64_t count_values(const Averager *averager) {
    return averager->strands.count * averager->cells.count * averager->prediction->study->n_draws;
}

static const char *value_text(Arena *arena, const GridAxis *axis, int64_t position) {
    return axis->levels ? axis->levels[position] : arena_printf(arena, "%.10g", axis->values[position]);
}

static bool add_contrast(const Effect *it, double *const *averages, int64_t of, int64_t against,
                         Comparisons *comparisons, BmodError *error) {
    Arena *arena = it->averager.prediction->study->arena;
    const GridAxis *axis = it->averager.grid.axes.items;
    const int64_t count = count_values(&it->averager);
    double *values = arena_defer(arena, free, bmod_array_try(count));
    if (!values) return bmod_fail(error, "there is not enough memory for the draws of so many contrasts");
    for (int64_t i = 0; i < count; i++)
        values[i] = on_scale(it->request, ratio_at(it, i), averages[of][i]) -
                    on_scale(it->request, ratio_at(it, i), averages[against][i]);
    const char *name = arena_printf(arena, "%s %s %s", value_text(arena, axis, of),
                                    it->is_multiplicative ? "/" : "-", value_text(arena, axis, against));
    LIST_PUSH(arena, *comparisons, ((Comparison){{name, NAN}, values}));
    return true;
}

static bool find_contrasts(Effect *it, GridAxis axis, Comparisons *comparisons, BmodError *error) {
    Arena *arena = it->averager.prediction->study->arena;
    Grid *grid = &it->averager.grid;
    if (axis.count < 2) return bmod_fail(error, "%s has only one value in the fitted rows", axis.column);
    LIST_PUSH(arena, grid->axes, axis);
    double **averages = ARENA_ARRAY(arena, double *, axis.count);
    for (; grid->point < axis.count; grid->point++) {
        averages[grid->point] = averager_run(&it->averager, NULL, error);
        if (!averages[grid->point]) return false;
    }
    find_ratios(it);
    for (int64_t against = 0; against < (it->request->pairs ? axis.count : 1); against++)
        for (int64_t of = against + 1; of < axis.count; of++)
            if (!add_contrast(it, averages, of, against, comparisons, error)) return false;
    return true;
}

/* A count that is simulated for a later row's lag moves in jumps, which a small difference would mostly miss.
 */
static bool simulates_counts(const Question *question) {
    LIST_EACH (outcome, question->outcomes) {
        for (int64_t i = 0; outcome->is_int && i < outcome->count; i++)
            if (isnan(outcome->observed[i])) return data_lags(question->data, outcome->name);
    }
    return false;
}

/* For where the compiler has no derivative: through a solver, a matrix factorisation or a basis. `row` is a
 * whole number, and its slope is the change to the next. */
static double *slopes_by_differences(Averager *averager, const GridAxis *axis, BmodError *error) {
    const bool is_row = !strcmp(axis->column, "row");
    const double step = difference_step * (axis->values[axis->count - 1] - axis->values[0]);
    const double from = is_row ? 0 : -step, to = is_row ? 1 : step;
    averager->grid.shift = from;
    const double *below = averager_run(averager, NULL, error);
    if (below && !is_row && simulates_counts(averager->latest))
        return bmod_fail(error, "a forecast of counts has no slope. Compare two values of %s with --values",
                         axis->column),
               NULL;
    averager->grid.shift = to;
    double *slopes = below ? averager_run(averager, NULL, error) : NULL;
    averager->grid.shift = 0;
    if (!slopes) return NULL;
    for (int64_t i = 0; i < count_values(averager); i++) slopes[i] = (slopes[i] - below[i]) / (to - from);
    prediction_note(
        averager->prediction, &averager->prediction->footnotes,
        is_row ? "the slope is the change as %s rises by 1"
               : "the slope is a central difference, since the compiler has no derivative along %s here",
        axis->column);
    return slopes;
}

static bool find_slope(Effect *it, GridAxis axis, Comparisons *comparisons, BmodError *error) {
    Averager *averager = &it->averager;
    averager->grid.shifted = axis.column;
    double *slopes = averager_run(averager, axis.column, error);
    if (!slopes) slopes = slopes_by_differences(averager, &axis, error);
    if (!slopes) return false;
    find_ratios(it);
    if (it->is_multiplicative) {
        const double *averages = averager_run(averager, NULL, error);
        if (!averages) return false;
        for (int64_t i = 0; i < count_values(averager); i++)
            slopes[i] =
                slopes[i] == 0 ? 0 : slopes[i] * scale_slope(it->request, ratio_at(it, i), averages[i]);
    }
    LIST_PUSH(averager->prediction->study->arena, *comparisons,
              ((Comparison){{it->is_multiplicative ? "per unit" : "slope", NAN}, slopes}));
    return true;
}

static bool is_moved(const Effect *it, Comparisons comparisons, int strand) {
    const Averager *averager = &it->averager;
    LIST_EACH (comparison, comparisons) {
        const double *values = averager_series(averager, comparison->values, strand, 0);
        for (int64_t i = 0; i < averager->cells.count * averager->prediction->study->n_draws; i++)
            if (values[i] != 0) return true;
    }
    return false;
}

static void add_row(const Effect *it, const Comparison *comparison, int strand, int64_t cell) {
    Prediction *prediction = it->averager.prediction;
    const int64_t n_draws = prediction->study->n_draws;
    const double *rope = it->request->rope;
    double *draws = averager_series(&it->averager, comparison->values, strand, cell);
    double positive = 0, below = 0, above = 0;
    bool is_defined = true;
    for (int64_t i = 0; i < n_draws; i++) {
        positive += draws[i] > 0;
        if (it->is_multiplicative) draws[i] = exp(draws[i]);
        below += rope && draws[i] < rope[0];
        above += rope && draws[i] > rope[1];
        is_defined &= !isnan(draws[i]);
    }
    averager_add_row(&it->averager, &comparison->place, 1, strand, cell, draws);
    if (!is_defined) return;
    double *fields = prediction->rows.items[prediction->rows.count - 1].fields;
    fields[FIELD_POSITIVE] = positive / (double)n_draws;
    if (!rope) return;
    fields[FIELD_BELOW_ROPE] = below / (double)n_draws;
    fields[FIELD_IN_ROPE] = ((double)n_draws - below - above) / (double)n_draws;
    fields[FIELD_ABOVE_ROPE] = above / (double)n_draws;
}

/* Outcomes that the predictor does not enter are left out. */
static bool add_rows(const Effect *it, Comparisons comparisons, BmodError *error) {
    const Strands strands = it->averager.strands;
    Prediction *prediction = it->averager.prediction;
    const char *refusal = NULL;
    for (int first = 0, end = 0; first < strands.count; first = end) {
        bool has_effect = false;
        for (; end < strands.count && strands.items[end].outcome == strands.items[first].outcome; end++)
            has_effect |= is_moved(it, comparisons, end);
        if (!has_effect) continue;
        const Ratio *ratio = &it->ratios[first];
        if (ratio->refusal) {
            refusal = ratio->refusal;
            LIST_PUSH(prediction->study->arena, prediction->warnings, refusal);
            continue;
        }
        if (it->request->odds_ratio && !strands.items[first].is_probability && !ratio->log_base) continue;
        if (ratio->meaning) prediction_note(prediction, &prediction->footnotes, "%s", ratio->meaning);
        LIST_EACH (comparison, comparisons) {
            for (int64_t c = 0; c < it->averager.cells.count; c++)
                for (int s = first; s < end; s++) add_row(it, comparison, s, c);
        }
    }
    if (prediction->rows.count) return true;
    if (refusal) return bmod_fail(error, "%s", refusal);
    const char *column = it->request->column;
    if (it->request->odds_ratio)
        return bmod_fail(
            error, "no outcome has a probability that changes with %s, so there is no odds ratio", column);
    return bmod_fail(error, "no outcome has an expected value that changes with %s%s", column,
                     it->averager.grid.shifted ? ", unless in steps. Compare two of its values with --values"
                                               : "");
}

static const char *name_quantity(const Effect *it) {
    const EffectRequest *request = it->request;
    const bool is_slope = it->averager.grid.shifted;
    return arena_printf(it->averager.prediction->study->arena, "%s %s %s",
                        request->odds_ratio ? "Odds ratio"
                        : request->ratio    ? "Ratio"
                        : is_slope          ? "Slope"
                                            : "Difference",
                        !is_slope               ? "by"
                        : it->is_multiplicative ? "per unit of"
                                                : "along",
                        request->column);
}

bool prediction_of_effect(Prediction *prediction, Study *study, const EffectRequest *request,
                          BmodError *error) {
    PredictRequest average = request->average;
    average.average = true;
    average.probabilities |= request->odds_ratio;
    prediction_open(prediction, study, &average);
    Effect it = {request, .is_multiplicative = request->ratio || request->odds_ratio};
    GridAxis axis;
    if (!axis_span(study, request->column, average.values, SPAN_RANGE, &axis, error) ||
        !averager_open(&it.averager, prediction, error))
        return false;
    const bool is_slope = !average.values.count && predictor_has_slope(study, axis.column);
    if (is_slope && request->pairs)
        return bmod_fail(error, "%s is a number, so it has a slope and no pairs. Choose some with --values",
                         axis.column);
    Comparisons comparisons = {0};
    if (!(is_slope ? find_slope : find_contrasts)(&it, axis, &comparisons, error)) return false;
    LIST_PUSH(study->arena, prediction->keys, ((RowKey){"contrast", .kind = KEY_CONTRAST}));
    averager_introduce(&it.averager);
    prediction->quantity = name_quantity(&it);
    prediction->rope = request->rope;
    prediction->no_effect = it.is_multiplicative;
    prediction->has_field[FIELD_POSITIVE] = true;
    for (Field field = FIELD_BELOW_ROPE; field <= FIELD_ABOVE_ROPE; field++)
        prediction->has_field[field] = request->rope;
    return add_rows(&it, comparisons, error) && averager_check_identified(&it.averager, error) &&
           prediction_summarise(prediction, error);
}
