#include "analysis/approximate/pathfinder.h"

#include "runtime/kernels/dense.h"
#include "runtime/owned.h"
#include "runtime/sampler/ascent.h"
#include "support/parallel.h"

#include <gsl/gsl_cblas.h>
#include <math.h>
#include <string.h>

enum { REFINEMENTS = 2, DRAWS_FOR_VARIANCES = 2 };

/* A step tells of the curvature only if its angle with the change in the gradient has this cosine. */
static const double least_cosine = 1e-12;

typedef struct {
    const BmodInstance *instance;
    const PathRequest *request;
    Arena *arena; /* its own, for its thread */
    int n, most_pairs, n_pairs;
    /* For each of the latest steps, the oldest first, two columns: s, the step, and z, the fall in the
     * gradient. */
    double *pairs;
    double *variances; /* the diagonal that the pairs correct */
    double *projected, *work;
    Gaussian trial;
    Component best;
    bool failed;
    BmodError error;
} Path;

/* The diagonal update of Gilbert and Lemaréchal (1989), as in the paper's algorithm 3. */
static void update_variances(Path *path, const double *s, const double *z, double curvature) {
    double of_change = 0, of_step = 0;
    for (int i = 0; i < path->n; i++) {
        of_change += z[i] * z[i] * path->variances[i];
        of_step += s[i] * s[i] / path->variances[i];
    }
    for (int i = 0; i < path->n; i++) {
        const double old = path->variances[i], share = s[i] * s[i] / old / of_step;
        const double variance = curvature / (of_change / old * (1 - share) + z[i] * z[i]);
        if (isnormal(variance) && variance > 0) path->variances[i] = variance;
    }
}

/* False if the step says nothing of the curvature. */
static bool remember(Path *path, const BmodPoint *from, const BmodPoint *to) {
    const int n = path->n;
    const ptrdiff_t pair_size = 2 * (ptrdiff_t)n;
    double *s = path->pairs + path->n_pairs * pair_size, *z = s + n;
    for (int i = 0; i < n; i++) {
        s[i] = to->position[i] - from->position[i];
        z[i] = from->gradient[i] - to->gradient[i];
    }
    const double curvature = cblas_ddot(n, s, 1, z, 1);
    if (!(curvature > least_cosine * cblas_dnrm2(n, s, 1) * cblas_dnrm2(n, z, 1))) return false;
    update_variances(path, s, z, curvature);
    if (path->n_pairs < path->most_pairs)
        path->n_pairs++;
    else
        memmove(path->pairs, path->pairs + pair_size, (size_t)(path->n_pairs * pair_size) * sizeof *s);
    return true;
}

/* Puts the pairs in units of the trial's scales and, unless they may span everything, in a basis of their
 * own. The covariance differs from its diagonal only there. */
static Dense project_pairs(Path *path) {
    Gaussian *q = &path->trial;
    const int n = path->n, n_columns = 2 * path->n_pairs;
    const Dense pairs = dense_view(path->pairs, n, n_columns),
                scaled = dense_view(q->basis ? q->basis : path->projected, n, n_columns);
    for (int i = 0; i < n; i++) q->scale[i] = sqrt(path->variances[i]);
    for (int k = 0; k < n_columns; k++)
        for (int i = 0; i < n; i++)
            AT(scaled, i, k) = AT(pairs, i, k) * (k % 2 ? q->scale[i] : 1 / q->scale[i]);
    if (!q->basis) return scaled;
    q->rank = n_columns;
    const Dense triangle = dense_view(path->projected, n_columns, n_columns);
    dense_qr(scaled, triangle, path->work);
    return triangle;
}

/* BFGS: H becomes (I - s z' / c) H (I - z s' / c) + s s' / c, where c = s'z. */
static void update_covariance(Dense h, const double *s, const double *z, double *hz) {
    const int n = h.rows;
    cblas_dsymv(CblasColMajor, CblasLower, n, 1, h.elements, n, z, 1, 0, hz, 1);
    const double c = cblas_ddot(n, s, 1, z, 1);
    cblas_dsyr2(CblasColMajor, CblasLower, n, -1 / c, s, 1, hz, 1, h.elements, n);
    cblas_dsyr(CblasColMajor, CblasLower, n, (1 + cblas_ddot(n, z, 1, hz, 1) / c) / c, s, 1, h.elements, n);
}

/* The mean is a Newton step from the point. False if rounding has spoilt the covariance. */
static bool fit_trial(Path *path, const BmodPoint *point) {
    Gaussian *q = &path->trial;
    const Dense pairs = project_pairs(path), covariance = dense_view(q->factor, q->rank, q->rank);
    dense_set_diagonal(covariance, 1);
    for (int k = 0; k < pairs.cols; k += 2)
        update_covariance(covariance, dense_at(pairs, 0, k), dense_at(pairs, 0, k + 1), path->work);
    if (!dense_cholesky(covariance)) return false;
    cblas_dcopy(path->n, point->gradient, 1, q->mean, 1);
    gaussian_transpose_times(q, q->mean);
    gaussian_times(q, q->mean);
    cblas_daxpy(path->n, 1, point->position, 1, q->mean, 1);
    return true;
}

static void consider(Path *path, BmodWalker *walker, const BmodPoint *point) {
    if (!fit_trial(path, point)) return;
    const double bound =
        gaussian_lower_bound(&path->trial, walker, walker->random, path->request->settings.n_bound_draws);
    if (!(bound > path->best.lower_bound)) return;
    path->best.lower_bound = bound;
    BMOD_SWAP(path->best.q, path->trial);
}

/* The path tells little of a coordinate that it hardly moved along. So the best trial's own draws give the
 * diagonal afresh, as the ratio of their spread to that of the gradient; it is exact for independent normal
 * coordinates. */
static bool learn_variances(Path *path, BmodWalker *walker) {
    const Gaussian *q = &path->best.q;
    BmodPoint *draw = &walker->current;
    double *of_steps = bmod_array_in(walker->arena, path->n),
           *of_slopes = bmod_array_in(walker->arena, path->n);
    for (int64_t d = 0; d < path->request->settings.n_bound_draws * DRAWS_FOR_VARIANCES; d++) {
        gaussian_draw(q, &walker->random, draw->position);
        if (bmod_evaluate(walker, draw) != BMOD_OK) return false;
        for (int i = 0; i < path->n; i++) {
            of_steps[i] += pow(draw->position[i] - q->mean[i], 2);
            of_slopes[i] += pow(draw->gradient[i], 2);
        }
    }
    for (int i = 0; i < path->n; i++)
        if (isnormal(of_steps[i] / of_slopes[i])) path->variances[i] = sqrt(of_steps[i] / of_slopes[i]);
    return true;
}

/* A start at the very top gives no step to learn from, so the climb begins beside it. */
static void leave_top(BmodWalker *walker, BmodPoint *point, const Tolerances *tolerances) {
    static const double nudge = 0.01;
    if (cblas_dnrm2((int)walker->dimension, point->gradient, 1) >= tolerances->gradient) return;
    BmodPoint *near = &walker->current;
    bmod_random_normals(&walker->random, near->position, walker->dimension);
    for (int64_t i = 0; i < walker->dimension; i++)
        near->position[i] = point->position[i] + nudge * near->position[i];
    if (bmod_evaluate(walker, near) == BMOD_OK) bmod_copy_point(point, near, walker->dimension);
}

static bool follow(Path *path, BmodWalker *walker, const BmodStart *start) {
    const PathSettings *settings = &path->request->settings;
    BmodPoint point = bmod_point_in(walker->arena, path->n), from = bmod_point_in(walker->arena, path->n);
    if (!bmod_start_point(walker, start, &point, &path->error)) return false;
    leave_top(walker, &point, &settings->tolerances);
    BmodAscent *ascent = bmod_ascent_new(walker->arena, walker, &point, &path->error);
    for (int64_t step = 0; step < settings->most_steps; step++) {
        double expected_gain = 0;
        bmod_copy_point(&from, &point, path->n);
        if (!bmod_ascent_step(ascent, &point, &expected_gain)) return false;
        if (remember(path, &from, &point)) consider(path, walker, &point);
        if (expected_gain < 0 || tolerance_met(&settings->tolerances, &from, &point, path->n, expected_gain))
            break;
    }
    for (int round = 0; round < REFINEMENTS && isfinite(path->best.lower_bound); round++)
        if (learn_variances(path, walker)) consider(path, walker, &point);
    return true;
}

static void run_path(void *paths, int64_t index, int worker) {
    (void)worker;
    Path *path = (Path *)paths + index;
    BmodWalker *walker = bmod_walker_new(path->instance, path->best.id, NULL);
    const int n = path->n, n_columns = 2 * path->most_pairs, rank = n_columns < n ? n_columns : n;
    path->pairs = bmod_array_in(walker->arena, (int64_t)n * (n_columns + 2));
    path->variances = bmod_array_in(walker->arena, n);
    path->projected = bmod_array_in(walker->arena, (int64_t)rank * n_columns);
    path->work = bmod_array_in(walker->arena, (int64_t)DENSE_WORK_PER_COLUMN * n_columns);
    path->trial = gaussian_new(path->arena, n, rank);
    path->best.q = gaussian_new(path->arena, n, rank);
    for (int i = 0; i < n; i++) path->variances[i] = 1;
    path->failed = !follow(path, walker, &path->request->starts[index]);
    bmod_walker_free(walker);
}

bool find_paths(Arena *arena, const BmodInstance *instance, const PathRequest *request, Components *found,
                BmodError *error) {
    Path *paths = ARENA_ARRAY(arena, Path, request->n_paths);
    for (int64_t p = 0; p < request->n_paths; p++)
        paths[p] = (Path){.instance = instance,
                          .request = request,
                          .arena = bmod_own_arena(arena, arena_new()),
                          .n = (int)instance->dimension,
                          .most_pairs = (int)request->settings.history_size,
                          .best = {.id = request->first_id + p, .lower_bound = -INFINITY}};
    bmod_run_jobs(request->n_paths, request->n_threads, run_path, paths);
    *found = (Components){0};
    for (const Path *path = paths; path < paths + request->n_paths; path++) {
        if (path->failed) {
            *error = path->error;
            return false;
        }
        if (isfinite(path->best.lower_bound)) LIST_PUSH(arena, *found, path->best);
    }
    return found->count || bmod_fail(error, "no path found a place where the density curves downwards, as a "
                                            "normal one does. The posterior may be improper");
}
