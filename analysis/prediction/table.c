#include "analysis/prediction/table.h"

#include "analysis/prediction/effects.h"
#include "analysis/prediction/gaps.h"
#include "analysis/prediction/predictions.h"

#include <math.h>

static void add_note(const Prediction *it, BmodWords *notes, const char *clause) {
    LIST_PUSH(it->study->arena, *notes, arena_printf(it->study->arena, "%s.", clause));
}

/* Also says what its numbers stand for. */
static const Categories *introduce(Prediction *it, const char *outcome) {
    Arena *arena = it->study->arena;
    const Categories categories = categories_of(it->study, outcome);
    if (categories.labels.count)
        add_note(it, &it->notes,
                 arena_printf(arena, "in %s, %s", categories.name, categories_key(arena, &categories)));
    return arena_copy(arena, &categories, 1, sizeof categories);
}

static bool list_effects(Prediction *it, NewData settings, BmodError *error) {
    Arena *arena = it->study->arena;
    int count = 0;
    const Effect *effects =
        study_effects(it->study, it->request.along, settings, it->request.mass, &count, error);
    if (!effects) return false;
    if (!count)
        return bmod_fail(error, "no outcome has an expected value that changes with %s", it->request.along);
    LIST(PredictedRow) rows = {0};
    for (const Effect *effect = effects; effect < effects + count; effect++) {
        const Categories *outcome = introduce(it, effect->outcome);
        for (int64_t i = 0; i < effect->count; i++)
            LIST_PUSH(arena, rows,
                      ((PredictedRow){outcome, effect->levels ? effect->levels[i] : NULL,
                                      effect->grid ? effect->grid[i] : NAN, .observed = NAN,
                                      .mean = effect->mean[i], .sd = NAN, .lower = effect->lower[i],
                                      .median = NAN, .upper = effect->upper[i]}));
    }
    it->rows = rows.items;
    it->n_rows = rows.count;
    if (*effects->held)
        add_note(it, &it->footnotes,
                 arena_printf(arena, "the other predictors are held at %s", effects->held));
    if (effects->unidentified) add_note(it, &it->footnotes, effects->unidentified);
    return true;
}

static bool is_chosen(const Prediction *it, const Outcome *outcome, int64_t index) {
    return !it->request.missing || isnan(outcome->observed[index]);
}

/* Names the rows that the data do not identify, and fails if no other is left. All outcomes have the same. */
static bool check_identified(Prediction *it, const Outcome *outcome, BmodError *error) {
    Arena *arena = it->study->arena;
    int n_chosen = 0;
    Gaps gaps = {0};
    for (int64_t i = 0; i < outcome->count; i++) {
        if (!is_chosen(it, outcome, i)) continue;
        n_chosen++;
        if (outcome->broken && outcome->broken[i])
            gaps_add(arena, &gaps, arena_printf(arena, "%lld", (long long)outcome->rows[i]),
                     outcome->broken[i]);
    }
    const char *sentence = gaps_sentence(arena, &gaps, gaps.places.count > 1 ? "rows" : "row", "");
    if (sentence && gaps.places.count == n_chosen) return bmod_fail(error, "%s", sentence);
    if (sentence) add_note(it, &it->notes, sentence);
    return true;
}

static bool list_rows(Prediction *it, BmodError *error) {
    int count = 0;
    const Outcome *outcomes = question_outcomes(it->question, &count);
    if (!check_identified(it, outcomes, error)) return false;
    it->rows = ARENA_ARRAY(it->study->arena, PredictedRow, question_size(it->question));
    for (const Outcome *outcome = outcomes; outcome < outcomes + count; outcome++) {
        const Categories *categories = introduce(it, outcome->name);
        for (int64_t i = 0; i < outcome->count; i++)
            if (is_chosen(it, outcome, i))
                it->rows[it->n_rows++] = (PredictedRow){
                    categories, .place = (double)outcome->rows[i], .observed = outcome->observed[i],
                    .slot = outcome->offset + i, .is_identified = !outcome->broken || !outcome->broken[i]};
    }
    return true;
}

bool prediction_begin(Prediction *it, Study *study, const PredictRequest *request, BmodError *error) {
    *it = (Prediction){study, .request = *request};
    const char *gap = study->draws->gap;
    if (study->draws->incomplete)
        it->caveat =
            arena_printf(study->arena, "this fit is incomplete%s%s", gap ? ": " : "", gap ? gap : "");
    const NewData rows = {request->data, request->new_levels, NULL};
    if (request->along) return list_effects(it, rows, error);
    it->question = question_new(study, request->mean ? ASK_MEANS : ASK_OUTCOMES, &rows, error);
    if (!it->question) return false;
    const BmodWords notes = question_notes(it->question);
    bmod_add_words(study->arena, &it->notes, &notes);
    if (request->seed >= 0) question_reseed(it->question, (uint64_t)request->seed);
    return list_rows(it, error);
}

bool prediction_summarise(Prediction *it, BmodError *error) {
    if (!it->question) return true;
    const Predictions *of = question_summarise(it->question, it->request.mass, it->request.hdi, error);
    if (!of) return false;
    bool has_undefined = false;
    for (PredictedRow *row = it->rows; row < it->rows + it->n_rows; row++) {
        row->mean = of->mean[row->slot];
        row->sd = of->sd[row->slot];
        row->lower = of->lower[row->slot];
        row->median = of->median[row->slot];
        row->upper = of->upper[row->slot];
        has_undefined |= isnan(row->mean) && row->is_identified;
    }
    if (!it->n_rows) LIST_PUSH(it->study->arena, it->warnings, "no outcome is missing");
    if (has_undefined)
        LIST_PUSH(it->study->arena, it->warnings,
                  "some rows have no value, since in some draws their distribution has no finite mean");
    return true;
}

static void release_asker(void *asker) { asker_free(asker); }

bool prediction_each_draw(const Prediction *it, PredictionVisitor *visit, void *context, BmodError *error) {
    Study *study = it->study;
    study_equalise(study, EQUALISED_DRAWS);
    double *parameters = bmod_array_in(study->arena, study_count_parameters(study, error));
    Asker *asker = arena_defer(study->arena, release_asker, asker_new(it->question));
    int64_t draw = 0;
    for (int c = 0; c < study->draws->chains.count; c++) {
        const BmodChainDraws *chain = &study->draws->chains.items[c];
        for (int64_t i = 1; i <= (study->draws->is_exact ? study->n_draws : chain->count); i++, draw++) {
            study_parameters(study, draw, parameters);
            const double *answer = ask(asker, parameters, (uint64_t)draw, error);
            if (!answer || !visit(context, chain->id, i, answer)) return answer;
        }
    }
    return true;
}
