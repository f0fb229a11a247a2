#include "analysis/predictive.h"

#include "analysis/cache.h"
#include "analysis/new_data.h"
#include "analysis/predictions.h"
#include "runtime/data/loader.h"
#include "runtime/parallel.h"

#include <math.h>

enum { DRAWS_A_JOB = 32, MIN_ROWS = 3 };

typedef struct {
    Asker *means, *variances;
    double *parameters;
    bool has_failed;
    BmodError error;
} Worker;

typedef struct {
    const Study *study;
    const Outcome *outcomes;
    int n_outcomes;
    double **by_model, **by_residuals;
    Worker *workers;
} Sweep;

/* Over the rows that were observed. Sums are taken about the first, which keeps their digits. */
static void explain(const Outcome *outcome, const double *means, const double *variances, double *by_model,
                    double *by_residuals) {
    double count = 0, origin = NAN, fitted = 0, fitted_squares = 0, residual = 0, residual_squares = 0,
           noise = 0;
    for (int64_t i = 0; i < outcome->count; i++) {
        const double mean = means[outcome->offset + i], miss = outcome->observed[i] - mean;
        if (isnan(outcome->observed[i])) continue;
        if (!count++) origin = mean;
        fitted += mean - origin;
        fitted_squares += (mean - origin) * (mean - origin);
        residual += miss;
        residual_squares += miss * miss;
        noise += variances ? variances[outcome->offset + i] : NAN;
    }
    const double explained = (fitted_squares - fitted * fitted / count) / (count - 1);
    *by_model = explained / (explained + noise / count);
    *by_residuals = explained / (explained + (residual_squares - residual * residual / count) / (count - 1));
}

static void sweep_draws(void *shared, int64_t job, int number) {
    const Sweep *sweep = shared;
    Worker *worker = &sweep->workers[number];
    for (int64_t draw = job * DRAWS_A_JOB; draw < (job + 1) * DRAWS_A_JOB && draw < sweep->study->n_draws;
         draw++) {
        if (study_rules_out(sweep->study, draw)) continue;
        study_parameters(sweep->study, draw, worker->parameters);
        const double *means = ask(worker->means, worker->parameters, 0, &worker->error);
        const double *variances =
            means && worker->variances ? ask(worker->variances, worker->parameters, 0, &worker->error) : NULL;
        worker->has_failed |= !means;
        for (int i = 0; means && i < sweep->n_outcomes; i++)
            explain(&sweep->outcomes[i], means, variances, &sweep->by_model[i][draw],
                    &sweep->by_residuals[i][draw]);
    }
}

static const double *unless_undefined(const double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (isnan(values[i])) return NULL;
    return values;
}

static int64_t count_observed(const Outcome *outcome) {
    int64_t count = 0;
    for (int64_t i = 0; i < outcome->count; i++) count += !isnan(outcome->observed[i]);
    return count;
}

const RSquared *study_r_squared(Study *study, int *count, BmodError *error) {
    Arena *arena = study->arena;
    BmodError none;
    const Question *means = question_new(study, ASK_MEANS, NULL, error);
    if (!means) return NULL;
    const Question *variances = question_new(study, ASK_VARIANCES, NULL, &none);
    const int n_workers = bmod_core_count(), n = means->outcomes.count;
    Sweep sweep = {study,
                   means->outcomes.items,
                   n,
                   ARENA_ARRAY(arena, double *, n),
                   ARENA_ARRAY(arena, double *, n),
                   ARENA_ARRAY(arena, Worker, n_workers)};
    for (int i = 0; i < n; i++) {
        sweep.by_model[i] = bmod_array_in(arena, study->n_draws);
        sweep.by_residuals[i] = bmod_array_in(arena, study->n_draws);
    }
    for (int w = 0; w < n_workers; w++)
        sweep.workers[w] = (Worker){.means = asker_new(means),
                                    .variances = variances ? asker_new(variances) : NULL,
                                    .parameters = bmod_array_in(arena, study->cache->n_parameters)};
    bmod_run_jobs((study->n_draws + DRAWS_A_JOB - 1) / DRAWS_A_JOB, n_workers, sweep_draws, &sweep);
    RSquared *results = ARENA_ARRAY(arena, RSquared, n + 1);
    *count = 0;
    for (int i = 0; i < n; i++)
        if (count_observed(&sweep.outcomes[i]) >= MIN_ROWS &&
            unless_undefined(sweep.by_residuals[i], study->n_draws))
            results[(*count)++] =
                (RSquared){sweep.outcomes[i].name, unless_undefined(sweep.by_model[i], study->n_draws),
                           sweep.by_residuals[i]};
    for (Worker *worker = sweep.workers; worker < sweep.workers + n_workers; worker++) {
        if (worker->has_failed) *error = worker->error, results = NULL;
        asker_free(worker->means);
        asker_free(worker->variances);
    }
    return results;
}

BmodWords study_predictors(Study *study) {
    const BmodWords all = data_predictors(study->arena, study->data);
    BmodWords columns = {0};
    for (int i = 0; i < all.count; i++)
        if (want_named(study->data, all.items[i])->found.items[0]->rank == 1)
            LIST_PUSH(study->arena, columns, all.items[i]);
    return columns;
}

int64_t study_count_levels(Study *study, const char *predictor) {
    const TextSet *levels = predictor_levels(study->data, predictor);
    return levels ? levels->list.count : 0;
}

const Effect *study_effects(Study *study, const char *predictor, double mass, int *count, BmodError *error) {
    Grid grid = {.predictor = arena_printf(study->arena, "%s", predictor)};
    const Question *question = question_new(study, ASK_MEANS, &(NewData){.grid = &grid}, error);
    const Predictions *predictions = question ? question_summarise(question, mass, false, error) : NULL;
    if (!predictions) return NULL;
    Effect *effects = ARENA_ARRAY(study->arena, Effect, question->outcomes.count + 1);
    *count = 0;
    for (const Outcome *it = question->outcomes.items;
         it < question->outcomes.items + question->outcomes.count; it++) {
        const double *mean = predictions->mean + it->offset;
        bool varies = false;
        for (int64_t i = 1; it->count == grid.count && i < grid.count; i++) varies |= mean[i] != mean[0];
        if (varies && unless_undefined(mean, grid.count))
            effects[(*count)++] = (Effect){it->name,
                                           grid.predictor,
                                           grid.held,
                                           grid.count,
                                           grid.values,
                                           grid.levels,
                                           mean,
                                           predictions->lower + it->offset,
                                           predictions->upper + it->offset};
    }
    return effects;
}
