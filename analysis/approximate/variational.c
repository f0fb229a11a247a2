/* The paper's steps are in the parameters' own units, and it stops at a small relative change of a noisy
 * bound, which is often far too soon. Here:
 * - the search starts from Pathfinder's answer;
 * - steps are taken in the coordinates that the present approximation whitens, so units do not matter;
 * - the gradient has no noise at an exact fit (Roeder, Wu and Duvenaud 2017);
 * - the result is the mean of the latest half of the iterates (Dhaka and others 2020). */
#include "analysis/approximate/variational.h"

#include "analysis/approximate/pathfinder.h"
#include "runtime/kernels/dense.h"

#include <gsl/gsl_cblas.h>
#include <math.h>
#include <string.h>

enum {
    CALM_CHECKS = 2,       /* in a row; one may be chance */
    MOST_FULL_RANK = 5000, /* parameters, whose three factors then take 600 MB */
};

/* Of the latest squared slope, in the running mean that divides the steps. */
static const double newest_share = 0.1;
/* A step is divided by the slopes before it, since its own would bias it. But one that is this many times as
 * steep as those must be tamed. */
static const double steepest = 5;
/* In standard deviations. A full factor is stable only below 1 / dimension. */
static const double longest_step = 0.25;

typedef struct {
    const VariationalSettings *settings;
    BmodWalker *walker;
    Gaussian q;
    double *noise, *slope, *squares, *sums;
    int64_t n_iterations;
} Search;

/* F becomes F (I + the lower triangle of slope noise'), with the diagonal's share as an exponential. */
static void move_factor(Search *search) {
    const int n = search->q.dimension;
    const Dense factor = dense_view(search->q.factor, n, n);
    memset(search->sums, 0, (size_t)n * sizeof *search->sums);
    for (int j = n - 1; j >= 0; j--) {
        const double slope = search->slope[j], noise = search->noise[j], stretch = exp(slope * noise);
        for (int i = j; i < n; i++) {
            const double old = AT(factor, i, j);
            AT(factor, i, j) = old * stretch + noise * search->sums[i];
            search->sums[i] += old * slope;
        }
    }
}

/* At x = mean + F u, the slope of log p - log q along u is F' g + u. A draw that the model rejects has none.
 */
static bool take_step(Search *search, double length, BmodError *error) {
    Gaussian *q = &search->q;
    const int n = q->dimension;
    BmodPoint *point = &search->walker->current;
    bmod_random_normals(&search->walker->random, search->noise, n);
    cblas_dcopy(n, search->noise, 1, point->position, 1);
    gaussian_times(q, point->position);
    cblas_daxpy(n, 1, q->mean, 1, point->position, 1);
    const BmodStatus status = bmod_evaluate(search->walker, point);
    if (status != BMOD_OK)
        return status == BMOD_REJECT || bmod_explain(search->walker->evaluator, point->position, error);
    gaussian_transpose_times(q, point->gradient);
    for (int i = 0; i < n; i++) {
        const double slope = point->gradient[i] + search->noise[i];
        const double usual = fmax(sqrt(search->squares[i]), fabs(slope) / steepest);
        search->slope[i] = length * slope / (1 + usual);
        search->squares[i] += newest_share * (slope * slope - search->squares[i]);
    }
    cblas_dcopy(n, search->slope, 1, point->position, 1);
    gaussian_times(q, point->position);
    cblas_daxpy(n, 1, point->position, 1, q->mean, 1);
    if (q->rank)
        move_factor(search);
    else
        for (int i = 0; i < n; i++) q->scale[i] *= exp(search->slope[i] * search->noise[i] / 2);
    return true;
}

static void blend(double *mean, const double *newest, int64_t count, double share) {
    for (int64_t i = 0; i < count; i++) mean[i] += share * (newest[i] - mean[i]);
}

/* Leaves the mean of these iterates in `mean`. */
static bool iterate_until(Search *search, int64_t end, Gaussian *mean, BmodError *error) {
    const Gaussian *q = &search->q;
    const double n_draws = (double)search->settings->n_gradient_draws;
    const double longest = q->rank ? fmin(longest_step, 1.0 / q->dimension) : longest_step;
    for (int64_t n_blended = 1; search->n_iterations < end; n_blended++) {
        const double length = search->settings->step / sqrt((double)++search->n_iterations) / n_draws;
        for (int64_t d = 0; d < search->settings->n_gradient_draws; d++)
            if (!take_step(search, fmin(length, longest), error)) return false;
        const double share = 1 / (double)n_blended;
        blend(mean->mean, q->mean, q->dimension, share);
        blend(mean->scale, q->scale, q->dimension, share);
        blend(mean->factor, q->factor, (int64_t)q->rank * q->rank, share);
    }
    return true;
}

static bool converge(Search *search, Variational *result, BmodError *error) {
    const VariationalSettings *settings = search->settings;
    Component *best = result->found.items;
    const BmodRandom for_bounds =
        bmod_random_new(search->walker->evaluator->instance->seed, best->id, BMOD_STREAM_SCOUTS);
    int n_calm = 0;
    for (int64_t end = settings->first_check;
         n_calm < CALM_CHECKS && search->n_iterations < settings->most_iterations; end *= 2) {
        if (!iterate_until(search, end < settings->most_iterations ? end : settings->most_iterations,
                           &best->q, error))
            return false;
        const double before = best->lower_bound;
        best->lower_bound =
            gaussian_lower_bound(&best->q, search->walker, for_bounds, settings->n_bound_draws);
        n_calm = fabs(best->lower_bound - before) < settings->tolerance * best->q.dimension ? n_calm + 1 : 0;
    }
    result->n_iterations = search->n_iterations;
    result->has_converged = n_calm == CALM_CHECKS;
    return true;
}

/* Takes the mean and scales and, for a full factor, the whole covariance. */
static void start_from(Gaussian *q, const Gaussian *found) {
    const int n = q->dimension;
    cblas_dcopy(n, found->mean, 1, q->mean, 1);
    cblas_dcopy(n, found->scale, 1, q->scale, 1);
    if (!q->rank) return;
    const Dense factor = dense_view(q->factor, n, n);
    for (int j = 0; j < n; j++) {
        double *column = dense_at(factor, 0, j);
        column[j] = 1 / q->scale[j];
        gaussian_transpose_times(found, column);
        gaussian_times(found, column);
        for (int i = 0; i < n; i++) column[i] /= q->scale[i];
    }
    if (dense_cholesky(factor))
        dense_clear_upper(factor);
    else
        dense_set_diagonal(factor, 1);
}

bool fit_variational(Arena *arena, const BmodInstance *instance, const VariationalSettings *settings,
                     const BmodStart *start, int64_t id, Variational *result, BmodError *error) {
    const int n = (int)instance->dimension, rank = settings->is_full_rank ? n : 0;
    if (rank > MOST_FULL_RANK)
        return bmod_fail(error, "the model has %d parameters, and a full covariance can have at most %d", n,
                         MOST_FULL_RANK);
    const PathRequest request = {DEFAULT_PATH_SETTINGS, start, .n_paths = 1, .first_id = id, .n_threads = 1};
    Components path;
    if (!find_paths(arena, instance, &request, &path, error)) return false;
    *result = (Variational){0};
    LIST_PUSH(arena, result->found, ((Component){gaussian_new(arena, n, rank), id, -INFINITY}));
    BmodWalker *walker = bmod_walker_new(instance, id, NULL);
    Search search = {.settings = settings,
                     .walker = walker,
                     .q = gaussian_new(walker->arena, n, rank),
                     .noise = bmod_array_in(walker->arena, n),
                     .slope = bmod_array_in(walker->arena, n),
                     .squares = bmod_array_in(walker->arena, n),
                     .sums = bmod_array_in(walker->arena, n)};
    start_from(&search.q, &path.items->q);
    const bool ok = converge(&search, result, error);
    bmod_walker_free(walker);
    return ok;
}
