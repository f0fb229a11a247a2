#include "analysis/prediction/r_squared.h"

#include "analysis/study/cache.h"

#include <math.h>

enum { MIN_ROWS = 3 };

typedef struct {
    const Outcome *outcomes;
    int n_outcomes;
    bool has_variances;
    double **by_model, **by_residuals;
} Sweep;

/* Over the rows that were observed. Sums are taken about the first, which keeps their digits. */
static void explain(const Outcome *outcome, const double *means, const double *variances, double *by_model,
                    double *by_residuals) {
    double count = 0, n_rows = 0, origin = NAN, fitted = 0, fitted_squares = 0, residual = 0,
           residual_squares = 0, noise = 0;
    for (int64_t i = 0; i < outcome->count; i++) {
        const double mean = means[outcome->offset + i], miss = outcome->observed[i] - mean;
        const double weight = outcome_weight(outcome, i);
        if (isnan(outcome->observed[i]) || !(weight > 0)) continue;
        if (!count) origin = mean;
        count += weight;
        n_rows++;
        fitted += weight * (mean - origin);
        fitted_squares += weight * (mean - origin) * (mean - origin);
        residual += weight * miss;
        residual_squares += weight * miss * miss;
        noise += variances ? weight * variances[outcome->offset + i] : NAN;
    }
    const double freedom =
        count * (n_rows - 1) / n_rows; /* so that the scale of the weights does not matter */
    const double explained = (fitted_squares - fitted * fitted / count) / freedom;
    *by_model = explained / (explained + noise / count);
    *by_residuals = explained / (explained + (residual_squares - residual * residual / count) / freedom);
}

static void explain_draw(void *context, AskedDraw draw) {
    const Sweep *sweep = context;
    for (int i = 0; i < sweep->n_outcomes; i++)
        explain(&sweep->outcomes[i], draw.answers[0], sweep->has_variances ? draw.answers[1] : NULL,
                &sweep->by_model[i][draw.index], &sweep->by_residuals[i][draw.index]);
}

static const double *unless_undefined(const double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (isnan(values[i])) return NULL;
    return values;
}

/* None if some are censored, and so have no residuals. */
static int64_t count_observed(const Outcome *outcome) {
    int64_t count = 0;
    for (int64_t i = 0; i < outcome->count; i++) {
        if (outcome_censoring(outcome, i)) return 0;
        count += !isnan(outcome->observed[i]);
    }
    return count;
}

const RSquared *study_r_squared(Study *study, int *count, BmodError *error) {
    Arena *arena = study->arena;
    BmodError none;
    const Question *means = question_new(study, ASK_MEANS, NULL, error);
    if (!means) return NULL;
    const Question *variances = question_new(study, ASK_VARIANCES, NULL, &none);
    const int n = means->outcomes.count;
    Sweep sweep = {means->outcomes.items, n, variances, ARENA_ARRAY(arena, double *, n),
                   ARENA_ARRAY(arena, double *, n)};
    for (int i = 0; i < n; i++) {
        sweep.by_model[i] = bmod_array_in(arena, study->n_draws);
        sweep.by_residuals[i] = bmod_array_in(arena, study->n_draws);
    }
    if (!questions_each_draw((const Question *[]){means, variances}, variances ? 2 : 1, explain_draw, &sweep,
                             error))
        return NULL;
    RSquared *results = ARENA_ARRAY(arena, RSquared, n + 1);
    *count = 0;
    for (int i = 0; i < n; i++)
        if (count_observed(&sweep.outcomes[i]) >= MIN_ROWS &&
            unless_undefined(sweep.by_residuals[i], study->n_draws))
            results[(*count)++] =
                (RSquared){sweep.outcomes[i].name, unless_undefined(sweep.by_model[i], study->n_draws),
                           sweep.by_residuals[i]};
    return results;
}
