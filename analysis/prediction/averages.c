#include "analysis/prediction/averages.h"

#include "analysis/prediction/gaps.h"
#include "analysis/study/cache.h"
#include "runtime/data/cells.h"
#include "runtime/data/loader.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

static const char no_rows[] = "no outcome has one value in each row, so there is nothing to average";

bool averager_open(Averager *averager, Prediction *prediction, BmodError *error) {
    const PredictRequest *request = &prediction->request;
    Study *study = prediction->study;
    const GroupChoice usual = request->average ? GROUPS_FITTED : GROUPS_TYPICAL;
    *averager = (Averager){prediction, .grid.choice = request->groups ? request->groups : usual};
    if (!request->average) return true;
    BmodWords extras = {0};
    bmod_add_words(study->arena, &extras, &request->by);
    if (request->weights) LIST_PUSH(study->arena, extras, request->weights);
    averager->grid.cohort =
        cohort_open(study, &(NewData){request->data, request->new_levels, NULL}, extras, error);
    if (!averager->grid.cohort) return false;
    const BmodWords notes = bmod_data_notes(averager->grid.cohort->given);
    bmod_add_words(study->arena, &prediction->notes, &notes);
    return true;
}

static BmodWords weight_columns(Study *study) {
    BmodError reported_earlier;
    TypedModel *model = study_model(study, SUM_NONE, &reported_earlier);
    return model ? model_weight_columns(study->arena, model) : (BmodWords){0};
}

/* The first of them that a file lacks, or NULL. */
static const char *absent_weight_column(const Cohort *cohort) {
    const BmodWords names = cohort->is_new ? weight_columns(cohort->study) : (BmodWords){0};
    LIST_EACH (name, names) {
        if (!cohort_find(cohort, *name)) return *name;
    }
    return NULL;
}

/* A file's row that lacks its weight is left out, as it would be in fitting. */
static void drop_unweighted_rows(const Cohort *cohort, Column *weights) {
    const BmodWords names = weight_columns(cohort->study);
    LIST_EACH (name, names) {
        const Column *column = cohort_find(cohort, *name);
        if (schema_column(cohort->study->data->schema, *name)->is_optional) continue;
        for (int64_t row = 0; row < weights->count; row++)
            if (cell_is_missing(column_cell(column, row))) weights->cells[row] = 0;
    }
}

/* A file may lack a predictor that the average varies or replaces. For the weights, any value of it will do.
 */
static const BmodDataOptions *with_every_predictor(const Cohort *cohort, const BmodDataOptions *files) {
    Arena *arena = cohort->study->arena;
    const BmodData *fitted = cohort->study->data;
    BmodDataOptions *whole = arena_copy(arena, files, 1, sizeof *files);
    whole->settings = (BmodWords){0};
    bmod_add_words(arena, &whole->settings, &files->settings);
    const BmodWords predictors = data_predictors(arena, fitted);
    LIST_EACH (name, predictors) {
        if (cohort_find(cohort, *name)) continue;
        const TextSet *levels = predictor_levels(fitted, *name);
        const Column *column = want_named(fitted, *name)->found.items[0];
        LIST_PUSH(arena, whole->settings,
                  levels ? arena_printf(arena, "%s=%s", *name, levels->list.items[0])
                         : arena_printf(arena, "%s=%.17g", *name, column_spread(column, 0).least));
    }
    return whole;
}

/* Those of the likelihood, as a column beside the cohort's rows. NULL on failure. */
static const Column *model_weights(const Cohort *cohort, const BmodDataOptions *files, BmodError *error) {
    Arena *arena = cohort->study->arena;
    const Question *question = question_expected(
        cohort->study, EXPECT_LINK, NULL,
        &(NewData){cohort->is_new ? with_every_predictor(cohort, files) : NULL, .draws_new_levels = true},
        error);
    if (!question && cohort->is_new)
        bmod_reword(error, "cannot weight these rows as the model does, so give --weights COLUMN: %s",
                    error->text);
    if (!question) return NULL;
    const Outcome *outcome = question->outcomes.items;
    while (!outcome->observations && outcome + 1 < question->outcomes.items + question->outcomes.count)
        outcome++;
    const int64_t count = cohort->table->n_rows;
    Column *column = ARENA_NEW(arena, Column);
    *column = (Column){"the weight",
                       cohort->table->path,
                       (Table *)cohort->table,
                       1,
                       {count},
                       count,
                       .cells = ARENA_ARRAY(arena, double, count)};
    Cohort in_place = *cohort;
    in_place.predicted = cohort->table->kept;
    in_place.places = NULL;
    const int64_t *positions = cohort_positions(&in_place, outcome);
    for (int64_t i = 0; i < cohort->count; i++)
        column->cells[cohort_row(cohort, i)] = positions[i] < 0 ? 0 : outcome_weight(outcome, positions[i]);
    if (cohort->is_new) drop_unweighted_rows(cohort, column);
    return column;
}

static bool takes_model_weights(const Averager *averager) {
    const Cohort *cohort = averager->grid.cohort;
    if (!cohort || !cohort->table || averager->prediction->request.weights || absent_weight_column(cohort))
        return false;
    BmodError reported_earlier;
    TypedModel *model = study_model(cohort->study, SUM_NONE, &reported_earlier);
    return model && model_has_weights(cohort->study->arena, model);
}

/* The first that has a value in each of the cohort's rows, or with lags in some. NULL on failure. */
static const Outcome *outcome_of_cohort(const Question *question, const Cohort *cohort, BmodError *error) {
    const bool has_lags = cohort->table && data_lags(question->data, NULL);
    LIST_EACH (outcome, question->outcomes) {
        if (outcome->count == cohort->predicted.count || has_lags) return outcome;
    }
    bmod_fail(error, "%s", no_rows);
    return NULL;
}

static bool find_cells(Averager *averager, BmodError *error) {
    const PredictRequest *request = &averager->prediction->request;
    Arena *arena = averager->prediction->study->arena;
    const Cohort *cohort = averager->grid.cohort;
    const Column *weights = NULL;
    if (request->weights || takes_model_weights(averager)) {
        weights = request->weights ? cohort_column(cohort, request->weights, error)
                                   : model_weights(cohort, request->data, error);
        weights = weights ? column_as_numbers(arena, weights, "Weights are numbers", error) : NULL;
        if (!weights) return false;
    }
    const Outcome *outcome = cohort ? outcome_of_cohort(averager->latest, cohort, error) : NULL;
    if (!cohort)
        averager->cells = cells_of_grid(arena, &averager->grid);
    else if (!outcome || !cells_of_cohort(cohort, outcome, request->by, weights, &averager->cells, error))
        return false;
    averager->broken = ARENA_ARRAY(arena, const char *, averager->cells.count);
    return true;
}

/* An outcome of another table has other rows. */
static bool find_strands(Averager *averager, const Question *question, BmodError *error) {
    Strands all = {0};
    if (!strands_of(averager->prediction, question, &all, error)) return false;
    LIST_EACH (strand, all) {
        if (question->outcomes.items[strand->outcome].count == averager->cells.n_rows)
            LIST_PUSH(question->study->arena, averager->strands, *strand);
    }
    return averager->strands.count || bmod_fail(error, "%s", no_rows);
}

static void find_broken(Averager *averager, const Outcome *outcome) {
    const Cells *cells = &averager->cells;
    for (int64_t c = 0; outcome->broken && c < cells->count; c++)
        for (int64_t t = cells->starts[c]; !averager->broken[c] && t < cells->starts[c + 1]; t++)
            averager->broken[c] = outcome->broken[cells->positions[t]];
}

typedef struct {
    const Averager *averager;
    const Question *question;
    double *averages;
} Sweep;

static void average_draw(void *context, AskedDraw draw) {
    const Sweep *sweep = context;
    const Averager *averager = sweep->averager;
    const Cells *cells = &averager->cells;
    for (int s = 0; s < averager->strands.count; s++) {
        const Strand *strand = &averager->strands.items[s];
        if (strand_asked(strand) != sweep->question->asked) continue;
        const double *values = draw.answers[0] + sweep->question->outcomes.items[strand->outcome].offset;
        for (int64_t c = 0; c < cells->count; c++)
            averager_series(averager, sweep->averages, s, c)[draw.index] = cell_average(cells, c, values);
    }
}

static bool is_first_to_ask(Strands strands, int number) {
    for (int s = 0; s < number; s++)
        if (strand_asked(&strands.items[s]) == strand_asked(&strands.items[number])) return false;
    return true;
}

static const Question *ask_of_grid(Averager *averager, const char *slope_along, BmodError *error) {
    const PredictRequest *request = &averager->prediction->request;
    const NewData rows = {averager->grid.cohort ? NULL : request->data, request->new_levels, &averager->grid};
    Question *question = averager->latest && averager->latest->slope_along == slope_along
                             ? question_of_rows(averager->latest, &rows, error)
                             : question_expected(averager->prediction->study, requested_expectation(request),
                                                 slope_along, &rows, error);
    if (question && request->seed >= 0) question_reseed(question, (uint64_t)request->seed);
    return averager->latest = question;
}

double *averager_run(Averager *averager, const char *slope_along, BmodError *error) {
    Study *study = averager->prediction->study;
    const Question *question = ask_of_grid(averager, slope_along, error);
    if (!question || (!averager->broken && !find_cells(averager, error)) ||
        (!averager->strands.count && !find_strands(averager, question, error)))
        return NULL;
    find_broken(averager, &question->outcomes.items[averager->strands.items->outcome]);
    const int64_t n_series = averager->strands.count * averager->cells.count;
    Sweep sweep = {averager,
                   .averages = arena_defer(study->arena, free, bmod_array_try(n_series * study->n_draws))};
    if (!sweep.averages)
        return bmod_fail(error, "there is not enough memory for the draws of %" PRId64 " averages", n_series),
               NULL;
    for (int s = 0; s < averager->strands.count; s++) {
        if (!is_first_to_ask(averager->strands, s)) continue;
        sweep.question = question_at(question, strand_asked(&averager->strands.items[s]));
        if (!questions_each_draw(&sweep.question, 1, average_draw, &sweep, error)) return NULL;
    }
    return sweep.averages;
}

static const char *describe_cohort(const Averager *averager) {
    Arena *arena = averager->prediction->study->arena;
    const PredictRequest *request = &averager->prediction->request;
    const Cohort *cohort = averager->grid.cohort;
    const char *text =
        arena_printf(arena, "%" PRId64 " %s row%s", averager->cells.n_averaged,
                     cohort->is_new ? "new" : "fitted", averager->cells.n_averaged == 1 ? "" : "s");
    if (request->weights) text = arena_printf(arena, "%s, weighted by %s", text, request->weights);
    if (takes_model_weights(averager)) text = arena_printf(arena, "%s, weighted as in the model", text);
    if (!request->weights && absent_weight_column(cohort))
        text = arena_printf(arena, "%s, counted equally for want of the model's weight %s", text,
                            absent_weight_column(cohort));
    if (request->data && request->data->settings.count)
        text = arena_printf(arena, "%s, with %s", text, bmod_join(arena, &request->data->settings, ", "));
    static const char *const groups[] = {[GROUPS_TYPICAL] = "for a typical group of",
                                         [GROUPS_POPULATION] = "and over the population of",
                                         [GROUPS_FITTED] = "each in its own group of"};
    return *averager->grid.held
               ? arena_printf(arena, "%s, %s %s", text, groups[averager->grid.choice], averager->grid.held)
               : text;
}

void averager_introduce(const Averager *averager) {
    Prediction *prediction = averager->prediction;
    Arena *arena = prediction->study->arena;
    LIST_EACH (name, prediction->request.by)
        LIST_PUSH(arena, prediction->keys, ((RowKey){*name, .kind = KEY_BY}));
    strands_introduce(prediction, averager->strands);
    prediction->setting = averager->grid.cohort ? describe_cohort(averager) : averager->grid.held;
    if (*prediction->setting)
        prediction_note(prediction, &prediction->footnotes, "%s %s",
                        averager->grid.cohort ? "averaged over" : "the other predictors are held at",
                        prediction->setting);
    if (averager->grid.cohort && *averager->grid.held && averager->grid.choice == GROUPS_FITTED)
        prediction_note(
            prediction, &prediction->footnotes,
            "the interval holds for these groups of %s only. For groups in general, whose interval is "
            "often much wider, give --groups typical",
            averager->grid.held);
    const BmodWords notes = averager->grid.cohort ? question_notes(averager->latest) : (BmodWords){0};
    LIST_EACH (note, notes) {
        if (averager->grid.cohort->is_new && !bmod_has_word(&prediction->notes, *note))
            LIST_PUSH(arena, prediction->notes, *note);
    }
}

void averager_add_row(const Averager *averager, const Place *first, int n_first, int strand, int64_t cell,
                      double *draws) {
    Prediction *prediction = averager->prediction;
    const int n_keys = averager->cells.n_keys;
    Place *places = ARENA_ARRAY(prediction->study->arena, Place, n_first + n_keys + 1);
    for (int k = 0; k < n_first + n_keys; k++)
        places[k] = k < n_first ? first[k] : averager->cells.places[cell * n_keys + k - n_first];
    places[n_first + n_keys] = averager->strands.items[strand].place;
    PredictedRow *row = prediction_add_row(prediction, &averager->strands.items[strand], places);
    row->draws = draws;
    row->is_identified = false;
    for (int64_t i = 0; !row->is_identified && i < prediction->study->n_draws; i++)
        row->is_identified = !averager->broken[cell] || !isnan(draws[i]);
    if (!row->is_identified) row->slot = cell;
}

bool averager_check_identified(const Averager *averager, BmodError *error) {
    Prediction *prediction = averager->prediction;
    Arena *arena = prediction->study->arena;
    BmodWords names = {0};
    LIST_EACH (key, prediction->keys) {
        if (key->kind < KEY_CATEGORY) LIST_PUSH(arena, names, key->name);
    }
    Gaps gaps = {0};
    bool has_other = false;
    LIST_EACH (row, prediction->rows) {
        has_other |= row->is_identified;
        if (row->is_identified || row->strand != prediction->rows.items->strand) continue;
        BmodWords values = {0};
        for (const Place *place = row->places; place < row->places + names.count; place++)
            LIST_PUSH(arena, values,
                      place->text ? text_shown(arena, place->text)
                                  : arena_printf(arena, "%.4g", place->number));
        gaps_add(arena, &gaps, names.count ? bmod_join(arena, &values, " & ") : "rows",
                 averager->broken[row->slot]);
    }
    prediction->unidentified = gaps_sentence(
        arena, &gaps,
        names.count ? arena_printf(arena, "%s =", bmod_join(arena, &names, " & ")) : "some of the",
        averager->grid.cohort ? "" : averager->grid.held);
    if (!prediction->unidentified) return true;
    if (has_other) prediction_note(prediction, &prediction->footnotes, "%s", prediction->unidentified);
    return has_other || bmod_fail(error, "%s", prediction->unidentified);
}

/* One more than tells the closest neighbours apart. */
static int digits_for(const GridAxis *axis) {
    double digits = 0;
    for (int64_t i = 1; !axis->levels && i < axis->count; i++) {
        const double a = axis->values[i - 1], b = axis->values[i];
        if (a != b) digits = fmax(digits, ceil(log10(fmax(fabs(a), fabs(b)) / fabs(a - b))) + 1);
    }
    return (int)fmin(digits, DBL_DECIMAL_DIG);
}

static bool span_axes(Averager *averager, BmodError *error) {
    Prediction *prediction = averager->prediction;
    const PredictRequest *request = &prediction->request;
    const bool is_over_time = requested_expectation(request) == EXPECT_SURVIVAL && request->n_times != 1;
    for (int a = 0; a < request->along.count; a++) {
        GridAxis axis;
        if (!axis_span(prediction->study, request->along.items[a], a ? (BmodWords){0} : request->values,
                       a || is_over_time ? SPAN_FEW : SPAN_RANGE, &axis, error))
            return false;
        LIST_PUSH(prediction->study->arena, averager->grid.axes, axis);
        LIST_PUSH(prediction->study->arena, prediction->keys,
                  ((RowKey){axis.column, KEY_ALONG, digits_for(&axis)}));
    }
    return true;
}

/* Whether any strand of the outcome differs between the cells, and none is undefined. */
static bool outcome_varies(const Averager *averager, double *averages, int outcome) {
    const int64_t n_draws = averager->prediction->study->n_draws;
    bool varies = averager->cells.count == 1;
    for (int s = 0; s < averager->strands.count; s++) {
        const double *first = averager_series(averager, averages, s, 0);
        for (int64_t c = 0; averager->strands.items[s].outcome == outcome && c < averager->cells.count; c++) {
            const double *series = averager_series(averager, averages, s, c);
            for (int64_t i = 0; i < n_draws; i++) {
                if (isnan(series[i]) && !averager->broken[c]) return false;
                varies |= series[i] != first[i];
            }
        }
    }
    return varies;
}

/* The rows of one outcome, whose strands start at `first`. Returns where those of the next do. */
static int add_outcome(const Averager *averager, double *const *averages, int64_t n_points, int first) {
    const Grid *grid = &averager->grid;
    const int outcome = averager->strands.items[first].outcome, n_axes = grid->cohort ? grid->axes.count : 0;
    int end = first;
    while (end < averager->strands.count && averager->strands.items[end].outcome == outcome) end++;
    if (!grid->cohort && !outcome_varies(averager, *averages, outcome)) return end;
    Place *places = ARENA_ARRAY(averager->prediction->study->arena, Place, n_axes);
    for (int64_t point = 0; point < n_points; point++) {
        for (int a = 0; a < n_axes; a++)
            places[a] = axis_place(&grid->axes.items[a], axes_position(grid->axes, a, point));
        for (int64_t c = 0; c < averager->cells.count; c++)
            for (int s = first; s < end; s++)
                averager_add_row(averager, places, n_axes, s, c,
                                 averager_series(averager, averages[point], s, c));
    }
    return end;
}

bool list_averages(Prediction *prediction, BmodError *error) {
    Arena *arena = prediction->study->arena;
    Averager averager;
    if (!averager_open(&averager, prediction, error) || !span_axes(&averager, error)) return false;
    const int64_t n_points = averager.grid.cohort ? axes_count_points(averager.grid.axes) : 1;
    double **averages = ARENA_ARRAY(arena, double *, n_points);
    for (; averager.grid.point < n_points; averager.grid.point++) {
        averages[averager.grid.point] = averager_run(&averager, NULL, error);
        if (!averages[averager.grid.point]) return false;
    }
    averager_introduce(&averager);
    for (int s = 0; s < averager.strands.count;) s = add_outcome(&averager, averages, n_points, s);
    if (!prediction->rows.count)
        return bmod_fail(error, "no outcome has an expected value that changes with %s",
                         bmod_join(arena, &prediction->request.along, " or "));
    return averager_check_identified(&averager, error);
}
