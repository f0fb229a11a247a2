/* What one fit says: summary, hypothesis and predict. */
#include "analysis/hypothesis/hypothesis.h"
#include "analysis/prediction/table.h"
#include "analysis/summary.h"
#include "library/call.h"

#include <math.h>
#include <stdlib.h>

static bool summarise(const Call *call, const BmodFit *fit, BmodSummaryOptions options,
                      BmodSummaryAnswer *answer) {
    BmodSummaryRequest request;
    if (!given_request(call, options.intervals, &request)) return false;
    request.names = given_words(call->work, options.variables);
    const BmodSummary *summary = fit_summary(call->work, fit, request, options.r_squared, call->error);
    if (!summary) return false;
    *answer = (BmodSummaryAnswer){estimate_rows(call, summary, options.intervals), summary->estimates.count,
                                  summary->total.n_divergent, keep_texts(call, summary->warnings)};
    return true;
}

const BmodSummaryAnswer *bmod_summary(const BmodFit *fit, const BmodSummaryOptions *options,
                                      BmodError *error) {
    const Call call = call_begin(sizeof(BmodSummaryAnswer), error);
    return call_end(&call, summarise(&call, fit, options ? *options : (BmodSummaryOptions){0}, call.result));
}

typedef LIST(BmodHypothesisRow) HypothesisRows;

static void add_finding(const Call *call, const Finding *finding, BmodIntervals intervals,
                        HypothesisRows *rows) {
    const char *text = keep_text(call, finding->text);
    if (finding->kind == FINDING_POINT) {
        const Chance chance = finding_point_chance(finding);
        LIST_PUSH(call->kept, *rows,
                  ((BmodHypothesisRow){text, text, chance.probability, chance.mcse,
                                       finding_bayes_factor(finding), NULL}));
        return;
    }
    const BmodEstimateRow *estimates =
        finding->summary ? estimate_rows(call, finding->summary, intervals) : NULL;
    for (int e = 0; e < finding->values->columns.count; e++) {
        Chance chance = {.probability = NAN, .mcse = NAN};
        if (finding->chances) chance = finding->chances[estimates ? e * N_ROPE_PARTS + ROPE_INSIDE : e];
        LIST_PUSH(
            call->kept, *rows,
            ((BmodHypothesisRow){text, keep_text(call, finding->values->columns.items[e].shown),
                                 chance.probability, chance.mcse, NAN, estimates ? &estimates[e] : NULL}));
    }
}

static bool inquire(Call *call, const BmodFit *fit, BmodTexts expressions, BmodHypothesisOptions options,
                    BmodHypothesisAnswer *answer) {
    Inquiry inquiry = {0};
    const BmodWords texts = given_words(call->work, expressions);
    if (!texts.count) return bmod_fail(call->error, "there is no expression");
    if (!given_request(call, options.intervals, &inquiry.request) ||
        !given_range(call, "rope", options.rope, &inquiry.rope) ||
        !inquiry_open(&inquiry, call->work, fit, call->error))
        return false;
    if (!inquiry_answer(&inquiry, texts)) return diags_fail(inquiry.diags, call->error);
    HypothesisRows rows = {0};
    for (int f = 0; f < inquiry.findings.count; f++)
        add_finding(call, &inquiry.findings.items[f], options.intervals, &rows);
    bmod_add_words(call->work, &call->warnings, &inquiry.inputs->warnings);
    add_word(call, &call->warnings, inquiry_caveat(&inquiry));
    take_warnings(call, inquiry.diags);
    *answer = (BmodHypothesisAnswer){rows.items, rows.count, keep_texts(call, call->warnings)};
    return true;
}

const BmodHypothesisAnswer *bmod_hypothesis(const BmodFit *fit, BmodTexts expressions,
                                            const BmodHypothesisOptions *options, BmodError *error) {
    Call call = call_begin(sizeof(BmodHypothesisAnswer), error);
    return call_end(&call, inquire(&call, fit, expressions, options ? *options : (BmodHypothesisOptions){0},
                                   call.result));
}

typedef struct {
    const Prediction *prediction;
    double *next;
} DrawCopier;

static bool copy_draw(void *context, int64_t chain, int64_t draw, const double *values) {
    (void)chain;
    (void)draw;
    DrawCopier *copier = context;
    for (int64_t r = 0; r < copier->prediction->n_rows; r++)
        *copier->next++ = values[copier->prediction->rows[r].slot];
    return true;
}

/* After the summaries, which settle how many draws stand for an exact fit. */
static bool keep_draws(const Call *call, const Prediction *prediction, BmodPredictAnswer *answer) {
    answer->n_draws = prediction->study->n_draws;
    double *draws = arena_defer(call->kept, free, bmod_array_try(answer->n_draws * prediction->n_rows));
    if (!draws) return bmod_fail(call->error, "there is not enough memory for the draws of so many rows");
    answer->draws = draws;
    return prediction_each_draw(prediction, copy_draw, &(DrawCopier){prediction, draws}, call->error);
}

static const BmodPredictRow *predicted_rows(const Call *call, const Prediction *prediction) {
    BmodPredictRow *rows = ARENA_ARRAY(call->kept, BmodPredictRow, prediction->n_rows);
    const char *outcome = NULL;
    for (int64_t r = 0; r < prediction->n_rows; r++) {
        const PredictedRow *row = &prediction->rows[r];
        if (!r || row->outcome != row[-1].outcome) outcome = keep_text(call, row->outcome->name);
        rows[r] = (BmodPredictRow){outcome,    keep_text(call, row->level),
                                   row->place, row->observed,
                                   row->mean,  row->sd,
                                   row->lower, row->median,
                                   row->upper};
    }
    return rows;
}

static bool predict(const Call *call, const BmodFit *fit, BmodPredictOptions options,
                    BmodPredictAnswer *answer) {
    const BmodDataOptions data = given_data(call->work, &options.data);
    PredictRequest request = {&data,
                              options.mean,
                              options.missing,
                              options.new_levels,
                              options.hdi,
                              options.along,
                              .seed = options.seed ? (int64_t)*options.seed : -1};
    if (options.along &&
        (data.paths.count || data.sources.count || options.draws || options.hdi || options.missing))
        return bmod_fail(call->error, "'along' makes its own rows, and gives central intervals for them");
    Study *study =
        given_mass(call, options.mass, &request.mass) ? study_of_fit(call->work, fit, call->error) : NULL;
    Prediction prediction;
    if (!study || !prediction_begin(&prediction, study, &request, call->error) ||
        !prediction_summarise(&prediction, call->error))
        return false;
    add_word(call, &prediction.warnings, prediction.caveat);
    bmod_add_words(call->work, &prediction.notes, &prediction.footnotes);
    *answer = (BmodPredictAnswer){predicted_rows(call, &prediction), prediction.n_rows,
                                  .warnings = keep_texts(call, prediction.warnings),
                                  .notes = keep_texts(call, prediction.notes)};
    return !options.draws || keep_draws(call, &prediction, answer);
}

const BmodPredictAnswer *bmod_predict(const BmodFit *fit, const BmodPredictOptions *options,
                                      BmodError *error) {
    const Call call = call_begin(sizeof(BmodPredictAnswer), error);
    return call_end(&call, predict(&call, fit, options ? *options : (BmodPredictOptions){0}, call.result));
}
