/* Questions about fits. An answer's rows become a list of columns, of which the R code makes a data frame. */
#include "glue.h"

#include <math.h>

static const Column estimate_columns[] = {COLUMN(BmodEstimateRow, name, TEXT),
                                          COLUMN(BmodEstimateRow, mean, REAL),
                                          COLUMN(BmodEstimateRow, sd, REAL),
                                          COLUMN(BmodEstimateRow, median, REAL),
                                          COLUMN(BmodEstimateRow, mode, REAL),
                                          COLUMN(BmodEstimateRow, lower, REAL),
                                          COLUMN(BmodEstimateRow, upper, REAL),
                                          COLUMN(BmodEstimateRow, hdi_lower, REAL),
                                          COLUMN(BmodEstimateRow, hdi_upper, REAL),
                                          COLUMN(BmodEstimateRow, rhat, REAL),
                                          COLUMN(BmodEstimateRow, ess_bulk, REAL),
                                          COLUMN(BmodEstimateRow, ess_tail, REAL),
                                          COLUMN(BmodEstimateRow, mcse_mean, REAL),
                                          COLUMN(BmodEstimateRow, mcse_sd, REAL),
                                          {0}};
static const Column hypothesis_columns[] = {
    COLUMN(BmodHypothesisRow, name, TEXT),         COLUMN(BmodHypothesisRow, expression, TEXT),
    COLUMN(BmodHypothesisRow, probability, REAL),  COLUMN(BmodHypothesisRow, mcse, REAL),
    COLUMN(BmodHypothesisRow, bayes_factor, REAL), {0}};
static const Column prediction_columns[] = {COLUMN(BmodPredictRow, outcome, TEXT),
                                            COLUMN(BmodPredictRow, observed, REAL),
                                            COLUMN(BmodPredictRow, mean, REAL),
                                            COLUMN(BmodPredictRow, sd, REAL),
                                            COLUMN(BmodPredictRow, lower, REAL),
                                            COLUMN(BmodPredictRow, median, REAL),
                                            COLUMN(BmodPredictRow, upper, REAL),
                                            COLUMN(BmodPredictRow, censored, TEXT),
                                            COLUMN(BmodPredictRow, observed_upper, REAL),
                                            COLUMN(BmodPredictRow, log_score, REAL),
                                            COLUMN(BmodPredictRow, p_positive, REAL),
                                            COLUMN(BmodPredictRow, below_rope, REAL),
                                            COLUMN(BmodPredictRow, in_rope, REAL),
                                            COLUMN(BmodPredictRow, above_rope, REAL),
                                            {0}};
static const Column place_columns[] = {COLUMN(BmodPlace, text, TEXT), COLUMN(BmodPlace, number, REAL), {0}};
static const Column comparison_columns[] = {COLUMN(BmodCompareRow, rank, INT),
                                            COLUMN(BmodCompareRow, elpd_loo, REAL),
                                            COLUMN(BmodCompareRow, se, REAL),
                                            COLUMN(BmodCompareRow, p_loo, REAL),
                                            COLUMN(BmodCompareRow, elpd_diff, REAL),
                                            COLUMN(BmodCompareRow, se_diff, REAL),
                                            COLUMN(BmodCompareRow, weight, REAL),
                                            COLUMN(BmodCompareRow, elpd_waic, REAL),
                                            COLUMN(BmodCompareRow, p_waic, REAL),
                                            COLUMN(BmodCompareRow, n_points, COUNT),
                                            COLUMN(BmodCompareRow, n_unreliable, COUNT),
                                            {0}};
static const Column evidence_columns[] = {COLUMN(BmodEvidenceRow, log_evidence, REAL),
                                          COLUMN(BmodEvidenceRow, error, REAL),
                                          COLUMN(BmodEvidenceRow, log_bayes_factor, REAL),
                                          COLUMN(BmodEvidenceRow, probability, REAL),
                                          {0}};

#define TABLE(rows, count, columns) r_table(rows, count, sizeof *(rows), columns)

static BmodIntervals intervals_at(SEXP options) {
    return (BmodIntervals){number_at(options, "interval", 0), numbers_at(options, "quantiles"),
                           Rf_length(entry(options, "quantiles"))};
}

/* For answers that do not say how many of something they hold. */
typedef struct {
    const void *answer;
    int count;
} Counted;

static void free_counted(void *counted) { bmod_free(((Counted *)counted)->answer); }

static SEXP converted_with_count(Counted counted, const BmodError *error, SEXP (*convert)(void *counted)) {
    require_result(counted.answer, error);
    return R_ExecWithCleanup(convert, &counted, free_counted, &counted);
}

/* With more: the quantiles, in a column for each row. */
static SEXP summary(void *context) {
    const Counted *counted = context;
    const BmodSummaryAnswer *answer = counted->answer;
    SEXP list =
        PROTECT(r_answer(TABLE(answer->rows, answer->n_rows, estimate_columns), answer->warnings, NULL));
    double *cell =
        REAL(SET_VECTOR_ELT(list, ANSWER_MORE, Rf_allocMatrix(REALSXP, counted->count, answer->n_rows)));
    for (int r = 0; r < answer->n_rows; r++)
        for (int q = 0; q < counted->count; q++) *cell++ = answer->rows[r].quantiles[q];
    UNPROTECT(1);
    return list;
}

SEXP c_summary(SEXP fit, SEXP options) {
    const BmodSummaryOptions request = {texts_at(options, "variables"), intervals_at(options),
                                        flag_at(options, "r_squared")};
    BmodError error = {0};
    const Counted counted = {bmod_summary(fit_of(fit), &request, &error), request.intervals.n_quantiles};
    return converted_with_count(counted, &error, summary);
}

/* With more: a table of estimates. */
static SEXP hypotheses(void *result) {
    static const BmodEstimateRow none = {.mean = NAN, .sd = NAN, .lower = NAN, .median = NAN, .upper = NAN};
    const BmodHypothesisAnswer *answer = result;
    BmodEstimateRow *estimates = (BmodEstimateRow *)R_alloc(answer->n_rows, sizeof *estimates);
    for (int r = 0; r < answer->n_rows; r++)
        estimates[r] = answer->rows[r].estimate ? *answer->rows[r].estimate : none;
    SEXP list =
        PROTECT(r_answer(TABLE(answer->rows, answer->n_rows, hypothesis_columns), answer->warnings, NULL));
    SET_VECTOR_ELT(list, ANSWER_MORE, TABLE(estimates, answer->n_rows, estimate_columns));
    UNPROTECT(1);
    return list;
}

SEXP c_hypothesis(SEXP fit, SEXP options) {
    const BmodHypothesisOptions request = {intervals_at(options), numbers_at(options, "rope")};
    BmodError error = {0};
    return converted(bmod_hypothesis(fit_of(fit), texts_at(options, "expressions"), &request, &error), &error,
                     hypotheses);
}

/* With more: the keys, a table of places for each, and any draws. */
static SEXP predictions(void *result) {
    const BmodPredictAnswer *answer = result;
    SEXP list = PROTECT(
        r_answer(TABLE(answer->rows, answer->n_rows, prediction_columns), answer->warnings, answer->notes));
    SEXP more = SET_VECTOR_ELT(list, ANSWER_MORE,
                               Rf_mkNamed(VECSXP, (const char *[]){"keys", "places", "draws", ""}));
    const int n_keys = Rf_length(SET_VECTOR_ELT(more, 0, r_texts(answer->keys)));
    SEXP tables = SET_VECTOR_ELT(more, 1, Rf_allocVector(VECSXP, n_keys));
    BmodPlace *places = (BmodPlace *)R_alloc(answer->n_rows, sizeof *places);
    for (int k = 0; k < n_keys; k++) {
        for (int64_t r = 0; r < answer->n_rows; r++) places[r] = answer->rows[r].places[k];
        SET_VECTOR_ELT(tables, k, TABLE(places, answer->n_rows, place_columns));
    }
    if (answer->draws) SET_VECTOR_ELT(more, 2, r_matrix(answer->draws, answer->n_rows, answer->n_draws));
    UNPROTECT(1);
    return list;
}

static BmodPredictOptions predict_options_at(SEXP options) {
    uint32_t *seed = numbers_at(options, "seed") ? (uint32_t *)R_alloc(1, sizeof *seed) : NULL;
    if (seed) *seed = number_at(options, "seed", 0);
    return (BmodPredictOptions){.data = input_at(options),
                                .along = text_at(options, "along"),
                                .mass = number_at(options, "interval", 0),
                                .seed = seed,
                                .mean = flag_at(options, "mean"),
                                .missing = flag_at(options, "missing"),
                                .new_levels = flag_at(options, "new_levels"),
                                .hdi = flag_at(options, "hdi"),
                                .draws = flag_at(options, "draws"),
                                .probabilities = flag_at(options, "probabilities"),
                                .link = flag_at(options, "link"),
                                .survival = flag_at(options, "survival"),
                                .average = flag_at(options, "average"),
                                .times = numbers_at(options, "times"),
                                .n_times = Rf_length(entry(options, "times")),
                                .values = texts_at(options, "values"),
                                .by = texts_at(options, "by"),
                                .weights = text_at(options, "weights"),
                                .groups = text_at(options, "groups")};
}

SEXP c_predict(SEXP fit, SEXP options) {
    const BmodPredictOptions request = predict_options_at(options);
    BmodError error = {0};
    return converted(bmod_predict(fit_of(fit), &request, &error), &error, predictions);
}

SEXP c_effects(SEXP fit, SEXP options) {
    const BmodEffectsOptions request = {.average = predict_options_at(options),
                                        .pairs = flag_at(options, "pairs"),
                                        .ratio = flag_at(options, "ratio"),
                                        .odds_ratio = flag_at(options, "odds_ratio"),
                                        .rope = numbers_at(options, "rope")};
    BmodError error = {0};
    return converted(bmod_effects(fit_of(fit), text_at(options, "column"), &request, &error), &error,
                     predictions);
}

typedef struct {
    const BmodFit **items;
    int count;
} Fits;

static Fits fits_of(SEXP handles) {
    const Fits fits = {(const BmodFit **)R_alloc(Rf_length(handles), sizeof *fits.items), Rf_length(handles)};
    for (int i = 0; i < fits.count; i++) fits.items[i] = fit_of(VECTOR_ELT(handles, i));
    return fits;
}

static const void *compare(void *context, BmodListener listener, BmodError *error) {
    const Fits *fits = context;
    return bmod_compare_with(fits->items, fits->count, &(BmodCompareOptions){.listener = listener}, error);
}

static SEXP comparison(void *context) {
    const Counted *counted = context;
    const BmodCompareAnswer *answer = counted->answer;
    return r_answer(TABLE(answer->rows, counted->count, comparison_columns), answer->warnings, answer->notes);
}

SEXP c_compare(SEXP handles, SEXP options) {
    Fits fits = fits_of(handles);
    BmodError error = {0};
    const Task task = {compare, &fits, bmod_free, flag_at(options, "progress")};
    return converted_with_count((Counted){await_task(task, &error), fits.count}, &error, comparison);
}

static SEXP evidence(void *context) {
    const Counted *counted = context;
    const BmodEvidenceAnswer *answer = counted->answer;
    return r_answer(TABLE(answer->rows, counted->count, evidence_columns), answer->warnings, answer->notes);
}

SEXP c_evidence(SEXP handles, SEXP options) {
    const Fits fits = fits_of(handles);
    BmodError error = {0};
    const void *answer = bmod_evidence(fits.items, fits.count, numbers_at(options, "prior_odds"), &error);
    return converted_with_count((Counted){answer, fits.count}, &error, evidence);
}

static SEXP page(void *result) {
    return r_texts((const char *[]){((const BmodReportAnswer *)result)->html, NULL});
}

SEXP c_report(SEXP handle, SEXP options) {
    const BmodFit *fit = fit_of(handle);
    BmodError error = {0};
    return converted(bmod_report(&fit, 1, texts_at(options, "variables"), &error), &error, page);
}
