#include "analysis/prediction/table.h"

#include "analysis/prediction/averages.h"
#include "analysis/prediction/gaps.h"
#include "analysis/prediction/predictions.h"
#include "analysis/prediction/scores.h"

#include <stdarg.h>

static bool has_repeats(BmodWords first, BmodWords second) {
    for (int i = 0; i < first.count; i++)
        if (bmod_has_word(&(BmodWords){first.items, i}, first.items[i]) ||
            bmod_has_word(&second, first.items[i]))
            return true;
    return false;
}

const char *predict_request_fault(const PredictRequest *request) {
    const bool has_files = request->data && (request->data->paths.count || request->data->sources.count);
    if (request->mean + request->probabilities + request->link + (request->survival || request->n_times) > 1)
        return "choose one of --mean, --probabilities, --link and --survival";
    if (request->along.count && !request->average && has_files)
        return "--along makes its own rows. To average over those of a file, add --average";
    if (!request->average && (request->by.count || request->weights))
        return "--by and --weights go with --average";
    if (request->values.count && !request->along.count) return "--values goes with --along";
    if (has_repeats(request->along, request->by) || has_repeats(request->by, (BmodWords){0}))
        return "a column is named twice in --along and --by";
    if (request->along.count || request->average)
        return request->missing
                   ? "--missing chooses among single rows, so it does not go with --along or --average"
                   : NULL;
    return request->groups && request->groups != GROUPS_FITTED
               ? "--groups goes with --along or --average. For each row by itself, use --average --by row"
               : NULL;
}

void prediction_note(const Prediction *prediction, BmodWords *notes, const char *format, ...) {
    Arena *arena = prediction->study->arena;
    va_list args;
    va_start(args, format);
    LIST_PUSH(arena, *notes, arena_printf(arena, "%s.", arena_vprintf(arena, format, args)));
    va_end(args);
}

static bool is_of_data_rows(const PredictRequest *request) {
    return !request->average && !request->along.count;
}

void prediction_open(Prediction *prediction, Study *study, const PredictRequest *request) {
    *prediction = (Prediction){study, .request = *request, .setting = ""};
    const char *gap = study->draws->gap;
    if (study->draws->incomplete)
        prediction->caveat =
            arena_printf(study->arena, "this fit is incomplete%s%s", gap ? ": " : "", gap ? gap : "");
    else if (study->draws->approximation_note)
        prediction->caveat = study->draws->approximation_warning ? "this fit is a poor approximation"
                                                                 : "this fit is approximate";
    prediction->has_field[FIELD_OBSERVED] = is_of_data_rows(request);
    prediction->has_field[FIELD_MEAN] = prediction->has_field[FIELD_LOWER] =
        prediction->has_field[FIELD_UPPER] = true;
    prediction->has_field[FIELD_SD] = prediction->has_field[FIELD_MEDIAN] =
        request->average || !request->along.count;
}

PredictedRow *prediction_add_row(Prediction *prediction, const Strand *strand, const Place *places) {
    PredictedRow row = {strand, places, .observed_upper = NAN, .is_identified = true};
    for (Field field = 0; field < N_FIELDS; field++) row.fields[field] = NAN;
    LIST_PUSH(prediction->study->arena, prediction->rows, row);
    return &prediction->rows.items[prediction->rows.count - 1];
}

static bool is_chosen(const Prediction *prediction, const Outcome *outcome, int64_t index) {
    return !prediction->request.missing || isnan(outcome->observed[index]);
}

/* Names the rows that the data do not identify, and fails if no other is left. All outcomes have the same. */
static bool check_identified(Prediction *prediction, const Outcome *outcome, BmodError *error) {
    Arena *arena = prediction->study->arena;
    int n_chosen = 0;
    Gaps gaps = {0};
    for (int64_t i = 0; i < outcome->count; i++) {
        if (!is_chosen(prediction, outcome, i)) continue;
        n_chosen++;
        if (outcome->broken && outcome->broken[i])
            gaps_add(arena, &gaps, arena_printf(arena, "%lld", (long long)outcome->rows[i]),
                     outcome->broken[i]);
    }
    const char *sentence = gaps_sentence(arena, &gaps, gaps.places.count > 1 ? "rows" : "row", "");
    if (sentence && gaps.places.count == n_chosen) return bmod_fail(error, "%s", sentence);
    if (sentence) prediction_note(prediction, &prediction->notes, "%s", sentence);
    return true;
}

static void take_observed(Prediction *prediction, const Outcome *outcome, int64_t index, PredictedRow *row) {
    row->fields[FIELD_OBSERVED] = outcome->observed[index];
    row->censoring = outcome_censoring(outcome, index);
    if (!row->censoring) return;
    const Recorded known = outcome->observations[index];
    row->fields[FIELD_OBSERVED] = row->censoring == CENSORED_LEFT ? known.at_most : known.above;
    if (row->censoring == CENSORED_INTERVAL) row->observed_upper = known.at_most;
    prediction->has_censoring = true;
}

/* The rows of one outcome, whose strands start at `first`. Returns where those of the next do. */
static const Strand *add_outcome(Prediction *prediction, const Outcome *outcome, const Strand *first,
                                 const Strand *last) {
    const Strand *end = first;
    while (end <= last && end->outcome == first->outcome) end++;
    Place *places = ARENA_ARRAY(prediction->study->arena, Place,
                                (outcome->count * (end - first) + 1) * prediction->keys.count);
    for (int64_t i = 0; i < outcome->count; i++) {
        for (const Strand *strand = first; is_chosen(prediction, outcome, i) && strand < end; strand++) {
            places[0] = (Place){NULL, (double)outcome->rows[i]};
            if (prediction->keys.count > 1) places[1] = strand->place;
            PredictedRow *row = prediction_add_row(prediction, strand, places);
            take_observed(prediction, outcome, i, row);
            row->slot = outcome->offset + i;
            row->is_identified = !outcome->broken || !outcome->broken[i];
            places += prediction->keys.count;
        }
    }
    return end;
}

bool prediction_simulates(const Prediction *prediction) {
    return is_of_data_rows(&prediction->request) &&
           requested_expectation(&prediction->request) == EXPECT_CATEGORY;
}

/* Categories that have no order have no mean, and get their probabilities. */
static Question *ask_of_rows(const Prediction *prediction, BmodError *error) {
    const NewData rows = {prediction->request.data, prediction->request.new_levels, NULL};
    if (prediction_simulates(prediction)) return question_new(prediction->study, ASK_OUTCOMES, &rows, error);
    Question *question =
        question_expected(prediction->study, requested_expectation(&prediction->request), NULL, &rows, error);
    BmodError unused;
    return question || !prediction->request.mean
               ? question
               : question_expected(prediction->study, EXPECT_CATEGORY, NULL, &rows, &unused);
}

static bool list_rows(Prediction *prediction, BmodError *error) {
    Arena *arena = prediction->study->arena;
    prediction->question = ask_of_rows(prediction, error);
    if (!prediction->question) return false;
    const BmodWords notes = question_notes(prediction->question);
    bmod_add_words(arena, &prediction->notes, &notes);
    if (prediction->request.seed >= 0)
        question_reseed(prediction->question, (uint64_t)prediction->request.seed);
    int count = 0;
    const Outcome *outcomes = question_outcomes(prediction->question, &count);
    Strands strands = {0};
    if (!check_identified(prediction, outcomes, error) ||
        !strands_of(prediction, prediction->question, &strands, error))
        return false;
    LIST_PUSH(arena, prediction->keys, ((RowKey){"row", .kind = KEY_ROW}));
    strands_introduce(prediction, strands);
    const Strand *last = strands.items + strands.count - 1;
    for (const Strand *next = strands.items; next <= last;)
        next = add_outcome(prediction, &outcomes[next->outcome], next, last);
    if (prediction->has_censoring)
        prediction_note(prediction, &prediction->footnotes,
                        "a censored row's observed value is only a limit. Predictions are of the true value, "
                        "whatever that limit");
    return true;
}

bool prediction_begin(Prediction *prediction, Study *study, const PredictRequest *request, BmodError *error) {
    prediction_open(prediction, study, request);
    return is_of_data_rows(request) ? list_rows(prediction, error) : list_averages(prediction, error);
}

static void take_statistics(PredictedRow *row, const Predictions *of, int64_t index) {
    row->fields[FIELD_MEAN] = of->mean[index];
    row->fields[FIELD_SD] = of->sd[index];
    row->fields[FIELD_LOWER] = of->lower[index];
    row->fields[FIELD_MEDIAN] = of->median[index];
    row->fields[FIELD_UPPER] = of->upper[index];
}

typedef LIST(double) AskedValues;

static int position_of(AskedValues values, double value) {
    int position = 0;
    while (position < values.count && values.items[position] != value) position++;
    return position;
}

/* Each needs an answer of its own. */
static AskedValues list_asked(const Prediction *prediction) {
    AskedValues values = {0};
    LIST_EACH (row, prediction->rows) {
        if (position_of(values, strand_asked(row->strand)) == values.count)
            LIST_PUSH(prediction->study->arena, values, strand_asked(row->strand));
    }
    return values;
}

static bool summarise_data_rows(Prediction *prediction, BmodError *error) {
    const AskedValues values = list_asked(prediction);
    LIST_EACH (asked, values) {
        const Predictions *of = question_summarise(question_at(prediction->question, *asked),
                                                   prediction->request.mass, prediction->request.hdi, error);
        if (!of) return false;
        LIST_EACH (row, prediction->rows) {
            if (strand_asked(row->strand) == *asked) take_statistics(row, of, row->slot);
        }
    }
    if (prediction_simulates(prediction)) prediction_add_scores(prediction);
    return true;
}

static void summarise_averages(Prediction *prediction) {
    double **series = ARENA_ARRAY(prediction->study->arena, double *, prediction->rows.count);
    for (int r = 0; r < prediction->rows.count; r++) series[r] = prediction->rows.items[r].draws;
    const Predictions *of = series_summarise(prediction->study, series, prediction->rows.count,
                                             prediction->request.mass, prediction->request.hdi);
    for (int r = 0; r < prediction->rows.count; r++) take_statistics(&prediction->rows.items[r], of, r);
}

bool prediction_summarise(Prediction *prediction, BmodError *error) {
    if (!prediction->question)
        summarise_averages(prediction);
    else if (!summarise_data_rows(prediction, error))
        return false;
    bool has_undefined = false;
    LIST_EACH (row, prediction->rows) has_undefined |= isnan(row->fields[FIELD_MEAN]) && row->is_identified;
    if (!prediction->rows.count)
        LIST_PUSH(prediction->study->arena, prediction->warnings, "no outcome is missing");
    if (has_undefined)
        LIST_PUSH(
            prediction->study->arena, prediction->warnings,
            prediction->no_effect == 1
                ? "some rows have no ratio, since in some draws an average is not positive, or not finite"
                : "some rows have no value, since in some draws their distribution has no finite mean");
    return true;
}

/* Makes the rows' values in one draw after another. */
typedef struct {
    const Prediction *prediction;
    AskedValues asked;
    Asker **askers; /* one for each of those */
    double *parameters, *values;
} DrawMaker;

static bool make_draw(const DrawMaker *maker, int64_t draw, BmodError *error) {
    const Prediction *prediction = maker->prediction;
    for (int r = 0; !prediction->question && r < prediction->rows.count; r++)
        maker->values[r] = prediction->rows.items[r].draws[draw];
    study_parameters(prediction->study, draw, maker->parameters);
    for (int a = 0; a < maker->asked.count; a++) {
        const double *answer = ask(maker->askers[a], maker->parameters, (uint64_t)draw, error);
        if (!answer) return false;
        for (int r = 0; r < prediction->rows.count; r++)
            if (strand_asked(prediction->rows.items[r].strand) == maker->asked.items[a])
                maker->values[r] = answer[prediction->rows.items[r].slot];
    }
    return true;
}

static void release_asker(void *asker) { asker_free(asker); }

bool prediction_each_draw(const Prediction *prediction, PredictionVisitor *visit, void *context,
                          BmodError *error) {
    Study *study = prediction->study;
    DrawMaker maker = {prediction, prediction->question ? list_asked(prediction) : (AskedValues){0},
                       .parameters = bmod_array_in(study->arena, study_count_parameters(study, error)),
                       .values = bmod_array_in(study->arena, prediction->rows.count)};
    maker.askers = ARENA_ARRAY(study->arena, Asker *, maker.asked.count);
    for (int a = 0; a < maker.asked.count; a++)
        maker.askers[a] = arena_defer(study->arena, release_asker,
                                      asker_new(question_at(prediction->question, maker.asked.items[a])));
    int64_t draw = 0;
    for (int c = 0; c < study->draws->chains.count; c++) {
        const BmodChainDraws *chain = &study->draws->chains.items[c];
        for (int64_t i = 1; i <= (study->draws->is_exact ? study->n_draws : chain->count); i++, draw++) {
            if (!make_draw(&maker, draw, error)) return false;
            if (!visit(context, chain->id, i, maker.values)) return true;
        }
    }
    return true;
}
