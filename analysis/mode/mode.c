/* The sampler's climb comes near, and GSL's BFGS finishes. That stalls where parameters are badly scaled or
 * correlated, so it runs in rounds, each along axes that whiten the Hessian where the last one ended. */
#include "analysis/mode/mode.h"

#include "runtime/kernels/dense.h"
#include "runtime/sampler/ascent.h"
#include "runtime/sampler/curvature.h"
#include "runtime/simd.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_multimin.h>
#include <math.h>
#include <string.h>

enum { MOST_ROUNDS = 30, ITERATIONS_A_ROUND = 100 };

/* All in standard errors. */
static const double probe_step = 0.01, slope_at_rest = 1e-7, slope_allowed = 1e-3;

/* Of the Hessian with a unit diagonal. Below the first it is lost in rounding; below the second, it has few
 * digits. */
static const double least_curvature = 1e-12, weak_curvature = 1e-4;

/* With less, the principal axes are needed to show which parameters are to blame. */
static const double least_curvature_for_factor = 1e-9;

/* The fall in log density that stands for a point outside the model's domain. */
static const double plateau = 1e10;

/* Relative. Standard errors lose as many digits of it as the parameters are correlated. */
static const double hessian_tolerance = 1e-8;

typedef struct {
    BmodWalker *walker;
    int n;
    BmodFoothold at;
    BmodPoint trial, best;
    double *axes, *curvatures;
    bool has_principal_axes;
    double *work, *inverse;
    BmodError *error;
    bool faulted;
} Search;

static bool evaluate_trial(Search *search) {
    BmodStatus status = bmod_evaluate(search->walker, &search->trial);
    if (status == BMOD_FAULT && !search->faulted)
        search->faulted = !bmod_explain(search->walker->evaluator, search->trial.position, search->error);
    return status == BMOD_OK;
}

static double *axis(const Search *search, int k) { return search->axes + (ptrdiff_t)k * search->n; }

static const double *gradient_at_trial(void *context) {
    Search *search = context;
    return evaluate_trial(search) ? search->trial.gradient : NULL;
}

/* With the scaled Hessian as L L', the rows of the inverse of L will serve as axes, for a thirtieth of the
 * work of the principal ones. The squares of that inverse sum to more than the reciprocal of the least
 * curvature. False if some direction may be weakly curved. */
static bool find_triangular_axes(Search *search) {
    const int n = search->n;
    const Dense factor = dense_view(search->work, n, n), inverse = dense_view(search->inverse, n, n);
    dense_copy(factor, dense_view(search->axes, n, n));
    if (!dense_cholesky(factor)) return false;
    dense_set_diagonal(inverse, 1);
    dense_solve_triangle(factor, inverse);
    const double squares = bmod_dot(search->inverse, search->inverse, (int64_t)n * n);
    if (!(squares < 1 / least_curvature_for_factor)) return false;
    dense_copy(dense_view(search->axes, n, n), transposed(inverse));
    for (int k = 0; k < n; k++) {
        search->curvatures[k] = 1 / squares;
        for (int i = 0; i < n; i++) axis(search, k)[i] *= search->at.scale[i];
    }
    return true;
}

/* Axes that curve the wrong way get a length too, so that the minimiser can leave a saddle. */
static void find_axes(Search *search, bool must_be_principal) {
    const int n = search->n;
    double *scale = search->at.scale;
    bmod_hessian(&(BmodCurvature){gradient_at_trial, search, search->trial.position, n,
                                  search->at.point.position, search->at.point.gradient, hessian_tolerance,
                                  search->walker->evaluator},
                 search->axes);
    for (int i = 0; i < n; i++)
        if (isnormal(axis(search, i)[i])) scale[i] = 1 / sqrt(fabs(axis(search, i)[i]));
    for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++) {
            double scaled = -axis(search, i)[j] * scale[i] * scale[j];
            axis(search, i)[j] = isfinite(scaled) ? scaled : 0;
        }
    search->has_principal_axes = must_be_principal || !find_triangular_axes(search);
    if (!search->has_principal_axes) return;
    const bool is_solved =
        dense_symmetric_eigen(dense_view(search->axes, n, n), search->curvatures, search->work);
    for (int k = 0; k < n; k++) {
        if (!is_solved) search->curvatures[k] = 0;
        double length = 1 / sqrt(fmax(least_curvature, fabs(search->curvatures[k])));
        for (int i = 0; i < n; i++) axis(search, k)[i] *= length * scale[i];
    }
}

/* What GSL minimises: the fall in log density at `offset` along the axes. Its line search needs finite
 * values, so outside the model's domain there is a high plateau. */
static void fall_and_slopes(const gsl_vector *offset, void *context, double *fall, gsl_vector *slopes) {
    Search *search = context;
    const size_t n = offset->size;
    gsl_matrix axes = gsl_matrix_view_array(search->axes, n, n).matrix;
    gsl_vector position = gsl_vector_view_array(search->trial.position, n).vector;
    gsl_vector gradient = gsl_vector_view_array(search->trial.gradient, n).vector;
    bmod_copy_point(&search->trial, &search->at.point, search->n);
    gsl_blas_dgemv(CblasTrans, 1, &axes, offset, 1, &position);
    const bool ok = evaluate_trial(search);
    if (ok && search->trial.log_density >= search->best.log_density)
        bmod_copy_point(&search->best, &search->trial, search->n);
    *fall = ok ? fmin(plateau, search->at.point.log_density - search->trial.log_density) : plateau;
    if (!ok) gsl_vector_set_zero(&gradient);
    if (slopes) gsl_blas_dgemv(CblasNoTrans, -1, &axes, &gradient, 0, slopes);
}

static double fall_alone(const gsl_vector *offset, void *search) {
    double fall = 0;
    fall_and_slopes(offset, search, &fall, NULL);
    return fall;
}

static void slopes_alone(const gsl_vector *offset, void *search, gsl_vector *slopes) {
    double fall = 0;
    fall_and_slopes(offset, search, &fall, slopes);
}

static double slope_along(const Search *search, int k) {
    return cblas_ddot(search->n, axis(search, k), 1, search->at.point.gradient, 1);
}

/* One round. Returns the gain. */
static double minimise(Search *search, gsl_multimin_fdfminimizer *minimiser, const gsl_vector *origin) {
    gsl_multimin_function_fdf function = {fall_alone, slopes_alone, fall_and_slopes, origin->size, search};
    double newton_step = 0;
    for (int k = 0; k < search->n; k++) newton_step = hypot(newton_step, slope_along(search, k));
    bmod_copy_point(&search->best, &search->at.point, search->n);
    int status = gsl_multimin_fdfminimizer_set(minimiser, &function, origin, fmin(1, newton_step), 0.1);
    for (int i = 0; i < ITERATIONS_A_ROUND && !status && !search->faulted; i++) {
        if (gsl_multimin_test_gradient(minimiser->gradient, slope_at_rest) == GSL_SUCCESS) break;
        status = gsl_multimin_fdfminimizer_iterate(minimiser);
    }
    BMOD_SWAP(search->at.point, search->best);
    return search->at.point.log_density - search->best.log_density;
}

/* Slope and curvature both vanish on the way to a bound, so they prove nothing. The density must also fall
 * on both sides, by about as much as they predict. */
static bool is_peak_along(Search *search, int k) {
    if (!(search->curvatures[k] > least_curvature && fabs(slope_along(search, k)) < slope_allowed))
        return false;
    for (int side = -1; side <= 1; side += 2) {
        bmod_copy_point(&search->trial, &search->at.point, search->n);
        cblas_daxpy(search->n, side * probe_step, axis(search, k), 1, search->trial.position, 1);
        if (!evaluate_trial(search)) return false;
        double fall = search->at.point.log_density - search->trial.log_density;
        if (!(fabs(fall / (probe_step * probe_step / 2) - 1) < 0.5)) return false;
    }
    return true;
}

/* Axes that do not curve downwards come first, and take all the blame: they keep the rest from settling. */
static void judge(Search *search, BmodMaximum *mode) {
    mode->is_maximum = true;
    for (int k = 0; k < search->n; k++) {
        if (search->curvatures[0] <= least_curvature && search->curvatures[k] > least_curvature) break;
        if (is_peak_along(search, k)) continue;
        mode->is_maximum = false;
        double curvature = fmax(least_curvature, fabs(search->curvatures[k]));
        for (int i = 0; i < search->n; i++)
            mode->blame[i] += pow(axis(search, k)[i] / search->at.scale[i], 2) * curvature;
    }
}

/* The fall in log density as a function of the offset along the axes. */
typedef struct {
    Search *search;
    gsl_vector offset, slopes;
} AlongAxes;

static const double *slopes_at_offset(void *context) {
    AlongAxes *along = context;
    double fall = 0;
    fall_and_slopes(&along->offset, along->search, &fall, &along->slopes);
    return fall < plateau ? along->slopes.data : NULL;
}

/* These two leave minus the Hessian along the axes in `work`. */
static bool curve_exactly(Search *search) {
    const int n = search->n;
    for (int k = 0; k < n; k++)
        if (!bmod_exact_hessian_times(search->walker->evaluator, search->at.point.position, axis(search, k),
                                      search->inverse + (ptrdiff_t)k * n))
            return false;
    dense_multiply_lower(dense_view(search->work, n, n), -1, transposed(dense_view(search->axes, n, n)),
                         dense_view(search->inverse, n, n), 0);
    return true;
}

static bool curve_by_differences(Search *search, Arena *arena) {
    const int n = search->n;
    AlongAxes along = {search, gsl_vector_view_array(bmod_array_in(arena, n), (size_t)n).vector,
                       gsl_vector_view_array(bmod_array_in(arena, n), (size_t)n).vector};
    double *slopes = bmod_array_in(arena, n);
    for (int k = 0; k < n; k++) slopes[k] = -slope_along(search, k);
    const BmodCurvature problem = {slopes_at_offset,        &along, along.offset.data, n,
                                   bmod_array_in(arena, n), slopes, hessian_tolerance, NULL};
    return bmod_hessian(&problem, search->work);
}

/* Strong correlations magnify the Hessian's errors. Along its own axes it is near the identity, so there it
 * is taken again, as L L', and the inverse of L corrects them. */
static void polish_axes(Search *search, Arena *arena) {
    const int n = search->n;
    if (!curve_exactly(search) && !curve_by_differences(search, arena)) return;
    const Dense factor = dense_view(search->work, n, n);
    if (dense_cholesky(factor)) dense_solve_triangle(factor, transposed(dense_view(search->axes, n, n)));
}

static bool refine(Search *search, Arena *arena, BmodMaximum *mode) {
    const size_t n = (size_t)search->n;
    gsl_multimin_fdfminimizer *minimiser =
        gsl_multimin_fdfminimizer_alloc(gsl_multimin_fdfminimizer_vector_bfgs2, n);
    if (!minimiser) return bmod_fail(search->error, "out of memory");
    gsl_vector origin = gsl_vector_view_array(bmod_array_in(arena, search->n), n).vector;
    find_axes(search, false);
    for (int round = 0; round < MOST_ROUNDS && !search->faulted; round++) {
        double gain = minimise(search, minimiser, &origin);
        find_axes(search, false);
        if (round && gain < slope_allowed * slope_allowed) break;
    }
    gsl_multimin_fdfminimizer_free(minimiser);
    judge(search, mode);
    if (!mode->is_maximum && !search->has_principal_axes) {
        memset(mode->blame, 0, n * sizeof *mode->blame);
        find_axes(search, true);
        judge(search, mode);
    }
    if (mode->is_maximum && search->curvatures[0] < weak_curvature) polish_axes(search, arena);
    return !search->faulted;
}

static Search search_in(Arena *arena, BmodWalker *walker, double *axes, BmodError *error) {
    const int n = (int)walker->dimension;
    return (Search){.walker = walker,
                    .n = n,
                    .at = bmod_foothold_in(arena, n),
                    .trial = bmod_point_in(arena, n),
                    .best = bmod_point_in(arena, n),
                    .axes = axes,
                    .curvatures = bmod_array_in(arena, n),
                    .work = bmod_array_in(arena, (int64_t)n * (n + DENSE_WORK_PER_COLUMN)),
                    .inverse = bmod_array_in(arena, (int64_t)n * n),
                    .error = error};
}

bool bmod_find_mode(Arena *arena, const BmodInstance *instance, const BmodStart *start, int64_t number,
                    BmodMaximum *mode, BmodError *error) {
    const int64_t n = instance->dimension;
    *mode = (BmodMaximum){.position = bmod_array_in(arena, n),
                          .axes = bmod_array_in(arena, n * n),
                          .blame = bmod_array_in(arena, n)};
    BmodWalker *walker = bmod_walker_new(instance, number, NULL);
    walker->evaluator->muted = true;
    Search search = search_in(walker->arena, walker, mode->axes, error);
    bool ok = bmod_start_point(walker, start, &search.at.point, error) &&
              bmod_ascend(walker, &search.at, true, error) && refine(&search, walker->arena, mode);
    memcpy(mode->position, search.at.point.position, (size_t)n * sizeof *mode->position);
    mode->log_density = search.at.point.log_density;
    bmod_walker_free(walker);
    return ok;
}
