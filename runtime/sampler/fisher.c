#include "runtime/sampler/fisher.h"

#include "runtime/memory.h"
#include "runtime/sampler/subspace.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

enum {
    LEAST_DRAWS_FOR_DIRECTIONS = 10,
    LEAST_DRAWS_FOR_SPREAD = 25,   /* fewer may understate an sd severalfold */
    SUBSPACE_ALWAYS_AFFORDED = 20, /* solving in it takes under 0.1 ms */
    PAIRS_ALWAYS_SOUGHT = 4,       /* of directions, one from the draws and one from their gradients */
    DRAWS_FOR_EACH_PAIR = 3,       /* so that the subspace is smaller than the draws can fill */
};

/* Keeps the draws of an improper posterior finite. */
static const double largest_scale = 1e20;
static const double most_scale_over_sd = 4;
/* Its square is still finite. */
static const double largest_element = 1e100;

/* The least ridge only keeps the scatter matrices regular. Above the misfit of a near-normal posterior, it
 * grows as this multiple of the dimension times the misfit squared. */
static const double least_ridge = 1e-5, normal_misfit = 0.01, ridge_for_misfit = 1.5;
/* A variance within this factor of 1 changes a trajectory's length by 5% at most. */
static const double least_noise = 1.1;

/* Rough nanoseconds: for each cube of the subspace's size; for each element of a direction in a step; and for
 * each element of the draws in finding a pair of directions, which takes some thirty passes. */
static const double cost_of_solving = 10, cost_of_direction = 0.25, cost_of_finding = 8;

/* The problem within one subspace, and its solution. */
typedef struct {
    int size;
    BmodRows draws, gradients; /* centred, and in the coordinates of the diagonal metric */
    BmodRows vectors;          /* eigenvectors, as columns */
    double *variances;         /* along each, ascending */
    double misfit;             /* 0 for a normal posterior, up to 1 if gradients are unrelated to draws */
} Problem;

BMOD_VECTORISED static BmodRows centred(Arena *arena, double *const *vectors, int count, int64_t stride,
                                        double *room) {
    BmodRows rows = {count, stride, room};
    double *mean = bmod_array_in(arena, stride);
    /* About the first vector, so that a constant element comes out as exactly zero. */
    for (int j = 0; j < count; j++)
        for (int64_t i = 0; i < stride; i += BMOD_LANES) {
            LANES(bmod_row(&rows, j), i) = LANES(vectors[j], i) - LANES(vectors[0], i);
            LANES(mean, i) += LANES(bmod_row(&rows, j), i);
        }
    for (int j = 0; j < count; j++) bmod_add_multiple(bmod_row(&rows, j), -1.0 / count, mean, stride);
    return rows;
}

BMOD_VECTORISED static double *sum_squares(Arena *arena, const BmodRows *rows) {
    double *sums = bmod_array_in(arena, rows->stride);
    for (int j = 0; j < rows->count; j++) {
        const double *row = bmod_row(rows, j);
        for (int64_t i = 0; i < rows->stride; i += BMOD_LANES)
            LANES(sums, i) += LANES(row, i) * LANES(row, i);
    }
    return sums;
}

BMOD_VECTORISED static void scale_columns(const BmodRows *rows, const double *factors) {
    for (int j = 0; j < rows->count; j++)
        for (int64_t i = 0; i < rows->stride; i += BMOD_LANES)
            LANES(bmod_row(rows, j), i) *= LANES(factors, i);
}

/* Multiplies each scale by the root of sd(x) / sd(gradient), given their sums of squares. */
static void rescale(BmodMetric *metric, const Problem *problem, double *of_draws, double *of_gradients) {
    for (int64_t i = 0; i < metric->dimension; i++) {
        double ratio = of_draws[i] / of_gradients[i];
        double factor = isnormal(ratio) ? fmin(sqrt(sqrt(ratio)), largest_scale / metric->scale[i]) : 1;
        metric->scale[i] *= factor;
        of_draws[i] = 1 / factor;
        of_gradients[i] = factor;
    }
    scale_columns(&problem->draws, of_draws);
    scale_columns(&problem->gradients, of_gradients);
}

static void fit_scales(Arena *arena, BmodMetric *metric, const Problem *problem) {
    double *inverse = bmod_array_in(arena, metric->stride);
    for (int64_t i = 0; i < metric->dimension; i++) inverse[i] = 1 / metric->scale[i];
    scale_columns(&problem->draws, inverse);
    scale_columns(&problem->gradients, metric->scale);
    double *of_draws = sum_squares(arena, &problem->draws),
           *of_gradients = sum_squares(arena, &problem->gradients);
    /* Where the density is flat the gradients say nothing, and would give a scale so wide that the step must
     * shrink until nothing else moves. So a scale above 1 stays within a few sd of the draws, and the
     * directions see the gradients of a normal that wide. */
    for (int64_t i = 0; i < metric->dimension && problem->draws.count >= LEAST_DRAWS_FOR_SPREAD; i++) {
        double widest = fmax(inverse[i], most_scale_over_sd * sqrt(of_draws[i] / problem->draws.count));
        if (of_gradients[i] >= of_draws[i] / pow(widest, 4)) continue;
        of_gradients[i] = of_draws[i] / pow(widest, 4);
        for (int j = 0; j < problem->draws.count; j++)
            bmod_row(&problem->gradients, j)[i] = -bmod_row(&problem->draws, j)[i] / (widest * widest);
    }
    rescale(metric, problem, of_draws, of_gradients);
}

/* Each coordinate's sum of squares outside the basis; its share inside counts at the mean of the rest. */
BMOD_VECTORISED static double *sum_squares_outside(Arena *arena, const BmodRows *rows, const BmodRows *basis,
                                                   int64_t dimension) {
    BmodRows inside = bmod_project(arena, rows, basis);
    double *sums = bmod_array_in(arena, rows->stride), *rest = bmod_array_in(arena, rows->stride);
    for (int j = 0; j < rows->count; j++) {
        memcpy(rest, bmod_row(rows, j), (size_t)dimension * sizeof *rest);
        for (int k = 0; k < basis->count; k++)
            bmod_add_multiple(rest, -bmod_row(&inside, j)[k], bmod_row(basis, k), dimension);
        for (int64_t i = 0; i < dimension; i += BMOD_LANES) LANES(sums, i) += LANES(rest, i) * LANES(rest, i);
    }
    double mean = bmod_sum_about(sums, dimension, 0) / (double)(dimension - basis->count);
    bmod_add_multiple(sums, mean, sum_squares(arena, basis), dimension);
    return sums;
}

static gsl_matrix square(const BmodRows *rows) {
    size_t size = (size_t)rows->count;
    return gsl_matrix_view_array_with_tda(rows->values, size, size, (size_t)rows->stride).matrix;
}

static gsl_matrix scatter(Arena *arena, const BmodRows *rows, int size, double ridge) {
    BmodRows sum = bmod_sum_outer_products(arena, rows, size, rows);
    for (int k = 0; k < size; k++) bmod_row(&sum, k)[k] += ridge;
    return square(&sum);
}

/* False unless the matrix, which is destroyed, is finite and positive definite. */
static bool diagonalise(gsl_matrix *matrix, Problem *problem) {
    gsl_vector values = gsl_vector_view_array(problem->variances, matrix->size1).vector;
    gsl_matrix vectors = square(&problem->vectors);
    /* GSL's iteration does not end on values that are not finite, or that overflow when squared. */
    if (!(gsl_matrix_max(matrix) < largest_element && gsl_matrix_min(matrix) > -largest_element))
        return false;
    gsl_eigen_symmv_workspace *workspace = gsl_eigen_symmv_alloc(matrix->size1);
    if (!workspace) return false;
    gsl_eigen_symmv(matrix, &values, &vectors, workspace);
    gsl_eigen_symmv_free(workspace);
    gsl_eigen_symmv_sort(&values, &vectors, GSL_EIGEN_SORT_VAL_ASC);
    return problem->variances[0] > 0;
}

/* Z G Z = X, for the scatter matrices X of the draws and G of the gradients. With G = L L' and
 * L' X L = V D V', the solution is Z = W W' for W = L'^-1 V D^(1/4). */
static bool solve(Arena *arena, Problem *problem, double ridge) {
    gsl_matrix x = scatter(arena, &problem->draws, problem->size, ridge);
    gsl_matrix l = scatter(arena, &problem->gradients, problem->size, ridge);
    problem->vectors = bmod_rows_in(arena, problem->size, problem->draws.stride);
    problem->variances = bmod_array_in(arena, problem->size);
    gsl_matrix w = square(&problem->vectors);
    if (gsl_linalg_cholesky_decomp1(&l)) return false;
    gsl_blas_dtrmm(CblasLeft, CblasLower, CblasTrans, CblasNonUnit, 1, &l, &x);
    gsl_blas_dtrmm(CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, 1, &l, &x);
    if (!diagonalise(&x, problem)) return false;

    /* The least divergence is twice the sum of sqrt(D) and of x . g over the draws. */
    double sum_of_roots = 0;
    for (int k = 0; k < problem->size; k++) {
        gsl_vector column = gsl_matrix_column(&w, (size_t)k).vector;
        gsl_vector_scale(&column, sqrt(sqrt(problem->variances[k])));
        sum_of_roots += sqrt(problem->variances[k]);
    }
    double products = bmod_dot(problem->draws.values, problem->gradients.values,
                               problem->draws.count * problem->draws.stride);
    problem->misfit = fmax(0, 1 + products / sum_of_roots);

    gsl_blas_dtrsm(CblasLeft, CblasLower, CblasTrans, CblasNonUnit, 1, &l, &w);
    gsl_blas_dgemm(CblasNoTrans, CblasTrans, 1, &w, &w, 0, &x);
    return diagonalise(&x, problem);
}

/* The metric takes the directions outside first..last, and leaves those inside. */
typedef struct {
    int first, last;
} Range;

/* Takes directions from the more extreme end while their variances differ from 1 by more than a factor of
 * `noise`. A trajectory's length goes as the root of the ratio of the extremes that remain, so with a
 * `price`, the share that each direction adds to a step's cost, it stops where the product is least. */
static Range choose_directions(const Problem *problem, double noise, double price) {
    Range range = {0, problem->size - 1}, best = range;
    double least = INFINITY;
    for (int n_taken = 0;; n_taken++) {
        bool any_left = range.first <= range.last;
        double narrow = any_left ? fmax(noise, 1 / problem->variances[range.first]) : noise;
        double wide = any_left ? fmax(noise, problem->variances[range.last]) : noise;
        double cost = (1 + price * n_taken) * sqrt(narrow * wide);
        if (cost <= least) {
            least = cost;
            best = range;
        }
        if (narrow == noise && wide == noise) return best;
        if (narrow > wide)
            range.first++;
        else
            range.last--;
    }
}

static void set_directions(Arena *arena, BmodMetric *metric, Problem *problem, Range left,
                           const BmodRows *basis) {
    BmodRows columns = bmod_rows_in(arena, problem->size, problem->vectors.stride);
    double *stretches = bmod_array_in(arena, problem->size);
    int rank = 0;
    for (int k = 0; k < problem->size; k++) {
        if (k >= left.first && k <= left.last) continue;
        for (int i = 0; i < problem->size; i++)
            bmod_row(&columns, i)[rank] = bmod_row(&problem->vectors, i)[k];
        stretches[rank++] = sqrt(problem->variances[k]);
    }
    bmod_metric_set_directions(metric, rank, bmod_sum_outer_products(arena, &columns, rank, basis).values,
                               stretches);
}

/* The whole space if the draws can fill it and solving costs less than they did; else what stands out. */
static BmodRows choose_basis(Arena *arena, BmodMetric *metric, const BmodWindow *window, BmodMetricKind kind,
                             Problem *problem) {
    const double n = window->count, d = (double)metric->dimension;
    double affordable = fmax(SUBSPACE_ALWAYS_AFFORDED, cbrt(window->cost_of_draws / cost_of_solving));
    if (kind == BMOD_METRIC_DENSE ? d <= 2 * n : d < n && d <= affordable) {
        BmodRows identity = bmod_rows_in(arena, (int)d, metric->stride);
        for (int k = 0; k < identity.count; k++) bmod_row(&identity, k)[k] = 1;
        return identity;
    }
    double to_find = fmax(PAIRS_ALWAYS_SOUGHT, window->cost_of_draws / (cost_of_finding * n * d));
    int count =
        (int)(kind == BMOD_METRIC_DENSE ? n : fmin(n / DRAWS_FOR_EACH_PAIR, fmin(affordable / 2, to_find)));
    BmodRows basis = bmod_joint_basis(arena, &problem->draws, &problem->gradients, count);
    if (kind != BMOD_METRIC_DENSE && basis.count < d) {
        /* One wide direction inflates the scale of every coordinate that takes part in it. The scales are
         * better taken from what the directions leave over, and the directions then found afresh. */
        rescale(metric, problem, sum_squares_outside(arena, &problem->draws, &basis, metric->dimension),
                sum_squares_outside(arena, &problem->gradients, &basis, metric->dimension));
        basis = bmod_joint_basis(arena, &problem->draws, &problem->gradients, count);
    }
    problem->draws = bmod_project(arena, &problem->draws, &basis);
    problem->gradients = bmod_project(arena, &problem->gradients, &basis);
    return basis;
}

static void fit_directions(Arena *arena, BmodMetric *metric, const BmodWindow *window, BmodMetricKind kind,
                           Problem *problem) {
    const double d = (double)metric->dimension, crowding = d / window->count;
    BmodRows basis = choose_basis(arena, metric, window, kind, problem);
    problem->size = basis.count;
    if (!problem->size || !solve(arena, problem, least_ridge)) return;
    /* The further the posterior is from normal, the more of that solution is noise. A ridge draws it towards
     * the diagonal metric; for a normal posterior it would only spoil an exact answer. */
    if (problem->misfit > normal_misfit &&
        !solve(arena, problem, ridge_for_misfit * d * problem->misfit * problem->misfit))
        return;
    double noise = fmax(least_noise, exp(2 * sqrt(problem->misfit * crowding)));
    double price = kind == BMOD_METRIC_AUTO ? cost_of_direction * d / window->cost_of_step : 0;
    set_directions(arena, metric, problem,
                   kind == BMOD_METRIC_DENSE ? (Range){0, -1} : choose_directions(problem, noise, price),
                   &basis);
}

void bmod_fit_metric(BmodMetric *metric, const BmodWindow *window, BmodMetricKind kind) {
    Arena *arena = arena_new();
    Problem problem = {.draws =
                           centred(arena, window->positions, window->count, metric->stride, window->scratch),
                       .gradients = centred(arena, window->gradients, window->count, metric->stride,
                                            window->scratch + window->count * metric->stride)};
    fit_scales(arena, metric, &problem);
    bmod_metric_set_directions(metric, 0, NULL, NULL);
    if (kind != BMOD_METRIC_DIAG && metric->dimension > 1 && window->count >= LEAST_DRAWS_FOR_DIRECTIONS)
        fit_directions(arena, metric, window, kind, &problem);
    arena_free(arena);
}
