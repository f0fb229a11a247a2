/* What one fit predicts: predict and effects. */
#include "analysis/prediction/effects.h"
#include "library/call.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const Prediction *prediction;
    double *next;
} DrawCopier;

static bool copy_draw(void *context, int64_t chain, int64_t draw, const double *values) {
    (void)chain;
    (void)draw;
    DrawCopier *copier = context;
    for (int r = 0; r < copier->prediction->rows.count; r++) *copier->next++ = values[r];
    return true;
}

static bool keep_draws(const Call *call, const Prediction *prediction, BmodPredictAnswer *answer) {
    answer->n_draws = prediction->study->n_draws;
    double *draws = arena_defer(call->kept, free, bmod_array_try(answer->n_draws * prediction->rows.count));
    if (!draws) return bmod_fail(call->error, "there is not enough memory for the draws of so many rows");
    answer->draws = draws;
    return prediction_each_draw(prediction, copy_draw, &(DrawCopier){prediction, draws}, call->error);
}

static BmodPredictRow kept_row(const Call *call, const Prediction *prediction, const PredictedRow *row,
                               const char *outcome) {
    const int n_keys = prediction->keys.count;
    BmodPlace *places = ARENA_ARRAY(call->kept, BmodPlace, n_keys);
    for (int k = 0; k < n_keys; k++)
        places[k] = (BmodPlace){keep_text(call, row->places[k].text), row->places[k].number};
    const double *of = row->fields;
    return (BmodPredictRow){.outcome = outcome,
                            .level = n_keys ? places->text : NULL,
                            .place = n_keys ? places->number : NAN,
                            .observed = of[FIELD_OBSERVED],
                            .mean = of[FIELD_MEAN],
                            .sd = of[FIELD_SD],
                            .lower = of[FIELD_LOWER],
                            .median = of[FIELD_MEDIAN],
                            .upper = of[FIELD_UPPER],
                            .places = places,
                            .censored = censoring_name(row->censoring),
                            .observed_upper = row->observed_upper,
                            .log_score = of[FIELD_LOG_SCORE],
                            .p_positive = of[FIELD_POSITIVE],
                            .below_rope = of[FIELD_BELOW_ROPE],
                            .in_rope = of[FIELD_IN_ROPE],
                            .above_rope = of[FIELD_ABOVE_ROPE]};
}

static bool keep_prediction(const Call *call, Prediction *prediction, bool with_draws) {
    BmodPredictRow *rows = ARENA_ARRAY(call->kept, BmodPredictRow, prediction->rows.count);
    for (int r = 0; r < prediction->rows.count; r++) {
        const PredictedRow *row = &prediction->rows.items[r];
        const bool is_new_outcome = !r || row->strand->outcome != row[-1].strand->outcome;
        rows[r] =
            kept_row(call, prediction, row,
                     is_new_outcome ? keep_text(call, row->strand->categories->name) : rows[r - 1].outcome);
    }
    BmodWords keys = {0};
    LIST_EACH (key, prediction->keys) add_word(call, &keys, key->name);
    add_word(call, &prediction->warnings, prediction->caveat);
    bmod_add_words(call->work, &prediction->notes, &prediction->footnotes);
    BmodPredictAnswer *answer = call->result;
    *answer =
        (BmodPredictAnswer){rows, prediction->rows.count, .warnings = keep_texts(call, prediction->warnings),
                            .notes = keep_texts(call, prediction->notes), .keys = keep_texts(call, keys)};
    return !with_draws || keep_draws(call, prediction, answer);
}

static BmodWords split_at_commas(Arena *arena, const char *list) {
    BmodWords words = {0};
    for (char *rest = list ? arena_printf(arena, "%s", list) : NULL; rest;)
        LIST_PUSH(arena, words, strsep(&rest, ","));
    return words;
}

static bool given_prediction(const Call *call, const BmodPredictOptions *options, PredictRequest *request) {
    static const char *const choices[] = {
        [GROUPS_TYPICAL] = "typical", [GROUPS_POPULATION] = "population", [GROUPS_FITTED] = "fitted"};
    Arena *arena = call->work;
    const BmodDataOptions data = given_data(arena, &options->data);
    *request = (PredictRequest){.data = arena_copy(arena, &data, 1, sizeof data),
                                .mean = options->mean,
                                .probabilities = options->probabilities,
                                .link = options->link,
                                .survival = options->survival,
                                .times = options->times,
                                .n_times = options->times && options->n_times > 0 ? options->n_times : 0,
                                .missing = options->missing,
                                .new_levels = options->new_levels,
                                .hdi = options->hdi,
                                .along = split_at_commas(arena, options->along),
                                .values = given_words(arena, options->values),
                                .average = options->average,
                                .by = given_words(arena, options->by),
                                .weights = options->weights,
                                .seed = options->seed ? (int64_t)*options->seed : -1};
    for (int i = 0; i < COUNT_OF(choices); i++)
        if (bmod_same_word(options->groups, choices[i])) request->groups = (GroupChoice)i;
    if (options->groups && !request->groups)
        return bmod_fail(call->error, "'groups' must be \"typical\", \"population\" or \"fitted\"");
    return given_mass(call, options->mass, &request->mass);
}

static Study *study_unless(const Call *call, const BmodFit *fit, const char *fault) {
    if (!fault) return study_of_fit(call->work, fit, call->error);
    bmod_fail(call->error, "%s", fault);
    return NULL;
}

static bool predict(const Call *call, const BmodFit *fit, BmodPredictOptions options) {
    PredictRequest request;
    if (!given_prediction(call, &options, &request)) return false;
    Study *study = study_unless(call, fit, predict_request_fault(&request));
    Prediction prediction;
    return study && prediction_begin(&prediction, study, &request, call->error) &&
           prediction_summarise(&prediction, call->error) &&
           keep_prediction(call, &prediction, options.draws);
}

const BmodPredictAnswer *bmod_predict(const BmodFit *fit, const BmodPredictOptions *options,
                                      BmodError *error) {
    const Call call = call_begin(sizeof(BmodPredictAnswer), error);
    return call_end(&call, predict(&call, fit, options ? *options : (BmodPredictOptions){0}));
}

static bool find_effect(const Call *call, const BmodFit *fit, const char *column,
                        BmodEffectsOptions options) {
    EffectRequest request = {
        .column = column, .pairs = options.pairs, .ratio = options.ratio, .odds_ratio = options.odds_ratio};
    BmodNumbers rope = {0};
    if (!column) return bmod_fail(call->error, "there is no column");
    if (!given_prediction(call, &options.average, &request.average) ||
        !given_range(call, "rope", options.rope, &rope))
        return false;
    request.rope = rope.items;
    Study *study = study_unless(call, fit, effect_request_fault(&request));
    Prediction prediction;
    return study && prediction_of_effect(&prediction, study, &request, call->error) &&
           keep_prediction(call, &prediction, options.average.draws);
}

const BmodPredictAnswer *bmod_effects(const BmodFit *fit, const char *column,
                                      const BmodEffectsOptions *options, BmodError *error) {
    const Call call = call_begin(sizeof(BmodPredictAnswer), error);
    return call_end(&call, find_effect(&call, fit, column, options ? *options : (BmodEffectsOptions){0}));
}
