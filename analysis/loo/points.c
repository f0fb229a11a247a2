#include "analysis/loo/points.h"

#include "analysis/draws/arrays.h"
#include "analysis/draws/derived.h"
#include "analysis/draws/efficiency.h"
#include "analysis/draws/psis.h"
#include "analysis/loo/counts.h"
#include "analysis/study/points.h"
#include "support/parallel.h"

#include <math.h>

/* One thread's scratch space. */
typedef struct {
    Arena *arena;
    Psis psis;
    Efficiency efficiency;
    double *likelihoods, *series;
} Workspace;

typedef struct {
    const Loo *loo;
    Chains chains;
    Workspace *workspaces;
    const BmodDraws *draws;
    const int *columns;
    PointSeries integrated;
} Sampled;

static Sampled sampled_begin(const Loo *loo, Chains chains) {
    return (Sampled){loo, chains, .workspaces = ARENA_ARRAY(loo->arena, Workspace, bmod_core_count())};
}

static void sampled_end(const Sampled *sampled) {
    for (int i = 0; i < bmod_core_count(); i++) arena_free(sampled->workspaces[i].arena);
}

static Workspace *workspace_of(const Sampled *sampled, int worker) {
    Workspace *work = &sampled->workspaces[worker];
    if (work->arena) return work;
    Arena *arena = arena_new();
    const int64_t n = sampled->chains.n_chains * sampled->chains.length;
    *work = (Workspace){arena, psis_new(arena, n), efficiency_new(arena, sampled->chains),
                        bmod_array_in(arena, n), bmod_array_in(arena, n)};
    return work;
}

typedef struct {
    double elpd_loo, lpd, variance, k;
} Score;

static void set_point(const Loo *loo, int64_t point, double elpd_loo, double lpd, double variance, double k) {
    loo->elpd_loo[point] = elpd_loo;
    loo->p_loo[point] = lpd - elpd_loo;
    loo->elpd_waic[point] = lpd - variance;
    loo->p_waic[point] = variance;
    loo->pareto_k[point] = k;
}

/* Whatever the shape of its tail, no weight matters if the largest, which is 1, exceeds their mean by under
 * this share of their sum: that draw then moves the point's elpd by less than 0.001. */
static const double NEGLIGIBLE_EXCESS = 1e-3;

static bool are_even(double sum, int64_t count) { return 1 - sum / (double)count < NEGLIGIBLE_EXCESS * sum; }

/* A raw weight is 1 / likelihood, so the weighted sum of the likelihoods is the smoothing's gain. */
static Score score_of(Workspace *work, const double *series) {
    const int64_t n = work->psis.count;
    const Moments moments = array_moments(series, n);
    if (!isfinite(moments.mean) || !(moments.variance > 1e-26)) {
        const double constant = isfinite(moments.mean) ? moments.mean : NAN;
        return (Score){constant, constant, 0, -INFINITY};
    }
    const double most = array_greatest(series, n);
    array_exp(work->likelihoods, series, n, 1, most);
    const double k =
        psis_smooth(&work->psis, series, -1, relative_efficiency(&work->efficiency, work->likelihoods));
    const double total = array_sum(work->psis.weights, n);
    const bool is_false_alarm = k > psis_threshold(n) && are_even(total, n);
    return (Score){work->psis.origin + log(work->psis.gain / total),
                   most + log(array_sum(work->likelihoods, n) / (double)n), moments.variance,
                   is_false_alarm ? -INFINITY : k};
}

static void visit_sampled(void *context, int64_t point, double *series, int worker) {
    const Sampled *sampled = context;
    const double count = loo_count(sampled->loo, point);
    for (int64_t s = 0; count > 1 && s < sampled->loo->n_draws; s++) series[s] /= count;
    const Score one = score_of(workspace_of(sampled, worker), series);
    set_point(sampled->loo, point, count * one.elpd_loo, count * one.lpd, count * one.variance, one.k);
}

/* The draws are those of the density, so it is the density that takes a point out of them. Its probability
 * follows it in `series`. */
static void visit_rounded(void *context, int64_t point, double *series, int worker) {
    const Sampled *sampled = context;
    const Loo *loo = sampled->loo;
    visit_sampled(context, point, series, worker);
    if (isnan(loo->elpd_loo[point])) return;
    const int64_t n = loo->n_draws;
    const double k = loo->pareto_k[point], *log_probabilities = series + n;
    const double *weights = loo->p_waic[point] == 0 ? NULL : workspace_of(sampled, worker)->psis.weights;
    LogSum weighted = {0}, plain = {0};
    for (int64_t s = 0; s < n; s++) {
        log_sum_add(&weighted, log_probabilities[s] + (weights ? log(weights[s]) : 0));
        log_sum_add(&plain, log_probabilities[s]);
    }
    const double variance = array_moments(log_probabilities, n).variance;
    set_point(loo, point,
              isfinite(variance) ? log_sum_value(weighted) - log(weights ? array_sum(weights, n) : (double)n)
                                 : NAN,
              log_sum_value(plain) - log((double)n), variance, k);
}

bool loo_sampled_points(Loo *loo, const BmodDraws *draws, BmodError *error) {
    Sampled sampled = sampled_begin(loo, chains_of(draws));
    const bool ok = loo->rounded ? questions_each_series((const Question *[]){loo->question, loo->rounded}, 2,
                                                         visit_rounded, &sampled, error)
                                 : question_each_series(loo->question, visit_sampled, &sampled, error);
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
    Sampled sampled = sampled_begin(loo, chains_of(draws));
    sampled.draws = draws;
    sampled.columns = columns;
    bmod_run_jobs(loo->n_points, bmod_core_count(), visit_column, &sampled);
    sampled_end(&sampled);
}

static void visit_integrated(void *context, int64_t index, int worker) {
    const Sampled *sampled = context;
    const PointSeries *all = &sampled->integrated;
    const Score score = score_of(workspace_of(sampled, worker), all->series + index * all->stride);
    if (isfinite(score.elpd_loo) && score.k <= psis_threshold(all->n_draws))
        loo_set_point(sampled->loo, all->points[index], score.elpd_loo, BY_INTEGRAL, true);
}

bool loo_integrated_points(const Loo *loo, PointSeries integrated) {
    Sampled sampled = sampled_begin(loo, (Chains){1, integrated.n_draws});
    sampled.integrated = integrated;
    bmod_run_jobs(integrated.count, bmod_core_count(), visit_integrated, &sampled);
    sampled_end(&sampled);
    for (int64_t i = 0; i < integrated.count; i++)
        if (loo->methods[integrated.points[i]] == BY_INTEGRAL) return true;
    return false;
}

/* Sums over the states of an exact fit, for one point with likelihood L and score P, which is L unless it is
 * rounded. Without the point a state weighs its posterior over L, also if the point alone rules it out. */
typedef struct {
    LogSum without, scored_without, scored;
    double mean, squares; /* of log P, by West's weighted update */
} StateSums;

typedef struct {
    int64_t count;
    const double *log_likelihoods, *log_scores;
} StatePoints;

static void add_without(StateSums *sums, double log_weight, double log_score) {
    log_sum_add(&sums->without, log_weight);
    log_sum_add(&sums->scored_without, log_weight + log_score);
}

static void add_possible_state(StateSums *sums, StatePoints points, double log_weight, double *total) {
    const double weight = exp(log_weight), before = *total, share = weight / (*total += weight);
    for (int64_t i = 0; i < points.count; i++) {
        add_without(&sums[i], log_weight - points.log_likelihoods[i], points.log_scores[i]);
        log_sum_add(&sums[i].scored, log_weight + points.log_scores[i]);
        if (weight == 0) continue;
        const double gap = points.log_scores[i] - sums[i].mean;
        sums[i].mean += share * gap;
        sums[i].squares += before * share * gap * gap;
    }
}

static void add_impossible_state(StateSums *sums, StatePoints points, double log_rest) {
    int64_t culprit = -1;
    for (int64_t i = 0; i < points.count; i++) {
        if (isfinite(points.log_likelihoods[i]))
            log_rest += points.log_likelihoods[i];
        else if (culprit < 0)
            culprit = i;
        else
            return;
    }
    if (culprit >= 0) add_without(&sums[culprit], log_rest, points.log_scores[culprit]);
}

/* The possible states come first, since they show by how much the Jacobians of transformed outcomes set the
 * points' sum apart from the table's likelihood. `scorer` may be NULL. */
static bool sum_states(const Loo *loo, const Study *study, Asker *asker, Asker *scorer, double *parameters,
                       StateSums *sums, BmodError *error) {
    const BmodDraws *draws = study->draws;
    double total = 0, log_jacobian = 0;
    for (int64_t visit = 0; visit < 2 * study->n_draws; visit++) {
        const int64_t s = visit % study->n_draws;
        const bool wants_possible = visit == s;
        if (isinf(draws->log_prior[s]) || wants_possible == (isinf(draws->log_likelihood[s]) != 0)) continue;
        study_parameters(study, s, parameters);
        StatePoints points = {loo->n_points, .log_likelihoods = ask(asker, parameters, (uint64_t)s, error)};
        if (!points.log_likelihoods) return false;
        points.log_scores = scorer ? ask(scorer, parameters, (uint64_t)s, error) : points.log_likelihoods;
        if (!points.log_scores) return false;
        const double log_share = draws->log_prior[s] - draws->log_evidence;
        if (total == 0)
            log_jacobian = array_sum(points.log_likelihoods, points.count) - draws->log_likelihood[s];
        if (wants_possible)
            add_possible_state(sums, points, log_share + draws->log_likelihood[s], &total);
        else
            add_impossible_state(sums, points, log_share - log_jacobian);
    }
    return true;
}

bool loo_exact_points(Loo *loo, Study *study, BmodError *error) {
    const int64_t n_parameters = study_count_parameters(study, error);
    if (n_parameters < 0) return false;
    StateSums *sums = ARENA_ARRAY(study->arena, StateSums, loo->n_points);
    Asker *asker = asker_new(loo->question), *scorer = loo->rounded ? asker_new(loo->rounded) : NULL;
    const bool ok =
        sum_states(loo, study, asker, scorer, bmod_array_in(study->arena, n_parameters), sums, error);
    asker_free(asker);
    asker_free(scorer);
    for (int64_t i = 0; i < loo->n_points; i++)
        set_point(loo, i, log_sum_value(sums[i].scored_without) - log_sum_value(sums[i].without),
                  log_sum_value(sums[i].scored), sums[i].squares, -INFINITY);
    return ok;
}
