#include "analysis/loo/points.h"

#include "analysis/draws/arrays.h"
#include "analysis/draws/derived.h"
#include "analysis/draws/efficiency.h"
#include "analysis/draws/psis.h"
#include "runtime/parallel.h"

#include <math.h>

/* One thread's scratch space. */
typedef struct {
    Arena *arena;
    Psis psis;
    Efficiency efficiency;
    double *likelihoods, *series;
} Workspace;

typedef struct {
    Loo *loo;
    const BmodDraws *draws;
    const int *columns;
    Workspace *workspaces;
} Sampled;

static Sampled sampled_begin(Loo *loo, const BmodDraws *draws, const int *columns) {
    return (Sampled){loo, draws, columns, ARENA_ARRAY(draws->arena, Workspace, bmod_core_count())};
}

static void sampled_end(const Sampled *sampled) {
    for (int i = 0; i < bmod_core_count(); i++) arena_free(sampled->workspaces[i].arena);
}

static Workspace *workspace_of(const Sampled *sampled, int worker) {
    Workspace *work = &sampled->workspaces[worker];
    if (work->arena) return work;
    Arena *arena = arena_new();
    const int64_t n = sampled->loo->n_draws;
    *work = (Workspace){arena, psis_new(arena, n), efficiency_new(arena, chains_of(sampled->draws)),
                        bmod_array_in(arena, n), bmod_array_in(arena, n)};
    return work;
}

static void set_point(const Loo *loo, int64_t point, double elpd_loo, double lpd, double variance, double k) {
    loo->elpd_loo[point] = elpd_loo;
    loo->p_loo[point] = lpd - elpd_loo;
    loo->elpd_waic[point] = lpd - variance;
    loo->p_waic[point] = variance;
    loo->pareto_k[point] = k;
}

/* A raw weight is 1 / likelihood, so the weighted sum of the likelihoods is the smoothing's gain. */
static void visit_sampled(void *context, int64_t point, double *series, int worker) {
    const Sampled *sampled = context;
    Workspace *work = workspace_of(sampled, worker);
    const int64_t n = sampled->loo->n_draws;
    const Moments moments = array_moments(series, n);
    if (!isfinite(moments.mean) || !(moments.variance > 1e-26)) {
        const double constant = isfinite(moments.mean) ? moments.mean : NAN;
        set_point(sampled->loo, point, constant, constant, 0, -INFINITY);
        return;
    }
    const double most = array_greatest(series, n);
    array_exp(work->likelihoods, series, n, 1, most);
    const double k =
        psis_smooth(&work->psis, series, -1, relative_efficiency(&work->efficiency, work->likelihoods));
    set_point(sampled->loo, point,
              work->psis.origin + log(work->psis.gain / array_sum(work->psis.weights, n)),
              most + log(array_sum(work->likelihoods, n) / (double)n), moments.variance, k);
}

bool loo_sampled_points(Loo *loo, const BmodDraws *draws, BmodError *error) {
    Sampled sampled = sampled_begin(loo, draws, NULL);
    const bool ok = question_each_series(loo->question, visit_sampled, &sampled, error);
    sampled_end(&sampled);
    return ok;
}

static void visit_column(void *context, int64_t point, int worker) {
    const Sampled *sampled = context;
    double *series = workspace_of(sampled, worker)->series;
    read_column(sampled->draws, sampled->columns[point], series);
    visit_sampled(context, point, series, worker);
}

void loo_column_points(Loo *loo, const BmodDraws *draws, const int *columns) {
    Sampled sampled = sampled_begin(loo, draws, columns);
    bmod_run_jobs(loo->n_points, bmod_core_count(), visit_column, &sampled);
    sampled_end(&sampled);
}

/* Sums over the states of an exact fit, for one point with likelihood L. 1 / p(y | the other points) is the
 * posterior mean of 1 / L, plus the mass of the states that this point alone rules out. */
typedef struct {
    LogSum of_inverse, of_likelihood;
    double mean, squares; /* of log L, by West's weighted update */
} StateSums;

static void add_possible_state(StateSums *sums, int64_t n_points, const double *log_likelihoods,
                               double log_weight, double *total) {
    const double weight = exp(log_weight), before = *total, share = weight / (*total += weight);
    for (int64_t i = 0; i < n_points; i++) {
        log_sum_add(&sums[i].of_inverse, log_weight - log_likelihoods[i]);
        log_sum_add(&sums[i].of_likelihood, log_weight + log_likelihoods[i]);
        if (weight == 0) continue;
        const double gap = log_likelihoods[i] - sums[i].mean;
        sums[i].mean += share * gap;
        sums[i].squares += before * share * gap * gap;
    }
}

static void add_impossible_state(StateSums *sums, int64_t n_points, const double *log_likelihoods,
                                 double log_rest) {
    int64_t culprit = -1;
    for (int64_t i = 0; i < n_points; i++) {
        if (isfinite(log_likelihoods[i]))
            log_rest += log_likelihoods[i];
        else if (culprit < 0)
            culprit = i;
        else
            return;
    }
    if (culprit >= 0) log_sum_add(&sums[culprit].of_inverse, log_rest);
}

/* The possible states come first, since they show by how much the Jacobians of transformed outcomes set the
 * points' sum apart from the table's likelihood. */
static bool sum_states(const Loo *loo, const Study *study, Asker *asker, double *parameters, StateSums *sums,
                       BmodError *error) {
    const BmodDraws *draws = study->draws;
    double total = 0, log_jacobian = 0;
    for (int64_t visit = 0; visit < 2 * study->n_draws; visit++) {
        const int64_t s = visit % study->n_draws;
        const bool wants_possible = visit == s;
        if (isinf(draws->log_prior[s]) || wants_possible == (isinf(draws->log_likelihood[s]) != 0)) continue;
        study_parameters(study, s, parameters);
        const double *points = ask(asker, parameters, (uint64_t)s, error);
        if (!points) return false;
        const double log_share = draws->log_prior[s] - draws->log_evidence;
        if (total == 0) log_jacobian = array_sum(points, loo->n_points) - draws->log_likelihood[s];
        if (wants_possible)
            add_possible_state(sums, loo->n_points, points, log_share + draws->log_likelihood[s], &total);
        else
            add_impossible_state(sums, loo->n_points, points, log_share - log_jacobian);
    }
    return true;
}

bool loo_exact_points(Loo *loo, Study *study, BmodError *error) {
    const int64_t n_parameters = study_count_parameters(study, error);
    if (n_parameters < 0) return false;
    StateSums *sums = ARENA_ARRAY(study->arena, StateSums, loo->n_points);
    Asker *asker = asker_new(loo->question);
    const bool ok = sum_states(loo, study, asker, bmod_array_in(study->arena, n_parameters), sums, error);
    asker_free(asker);
    for (int64_t i = 0; i < loo->n_points; i++)
        set_point(loo, i, -log_sum_value(sums[i].of_inverse), log_sum_value(sums[i].of_likelihood),
                  sums[i].squares, -INFINITY);
    return ok;
}
