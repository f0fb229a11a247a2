/* Thin-plate regression splines (Wood 2003). A curve is the sum of d[j] eta(|x - knot[j]|), with d orthogonal
 * to the constant and the knots' coordinates, and its roughness is d'Ed, where E is eta between the knots.
 * The columns span the leading eigenvectors of E, which are the smoothest curves.
 *
 * A stored fit's coefficients must mean the same on any processor. So the columns come from a fixed number of
 * steps that are continuous in the data, and not from an eigensolver, whose signs and ties rounding decides.
 */
#include "runtime/kernels/bases.h"

#include <gsl/gsl_cblas.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* More knots than the first change the columns by a percent or so. The second are steps of orthogonal
 * iteration. The last are the rows that are evaluated together. */
enum { MOST_KNOTS = 300, N_ITERATIONS = 25, ROWS_AT_ONCE = 256 };

typedef struct {
    Arena *arena;
    double centre[2], unit; /* in which the knots are held */
    Dense knots;
    Dense weights; /* d for each column */
} Smooth;

static double scaled(const Smooth *smooth, Dense points, int row, int axis) {
    return (AT(points, row, axis) - smooth->centre[axis]) / smooth->unit;
}

static void choose_knots(Smooth *smooth, Dense distinct, int count) {
    for (int axis = 0; axis < distinct.cols; axis++) {
        const double *values = dense_at(distinct, 0, axis);
        smooth->centre[axis] = gsl_stats_mean(values, 1, (size_t)distinct.rows);
        smooth->unit = fmax(smooth->unit, gsl_stats_sd(values, 1, (size_t)distinct.rows));
    }
    smooth->knots = dense_in(smooth->arena, count, distinct.cols);
    for (int k = 0; k < count; k++) {
        const int rank = (int)(((int64_t)k * (distinct.rows - 1) + (count - 1) / 2) / (count - 1));
        for (int axis = 0; axis < distinct.cols; axis++)
            AT(smooth->knots, k, axis) = scaled(smooth, distinct, rank, axis);
    }
}

/* eta is r^3 on a line and r^2 log r in a plane, but for constant factors. */
static double eta(const Smooth *smooth, const double point[2], int knot) {
    const double along = point[0] - AT(smooth->knots, knot, 0);
    if (smooth->knots.cols == 1) return fabs(along) * along * along;
    const double across = point[1] - AT(smooth->knots, knot, 1), square = along * along + across * across;
    return square > 0 ? square * log(square) : 0;
}

/* Gram-Schmidt on the columns from `first` on, twice over, which keeps them orthogonal to the last digit. */
static void orthonormalise(Dense m, int first) {
    for (int j = first; j < m.cols; j++) {
        double *column = dense_at(m, 0, j);
        for (int k = 0; k < 2 * j; k++) {
            const double *unit = dense_at(m, 0, k % j);
            cblas_daxpy(m.rows, -cblas_ddot(m.rows, unit, 1, column, 1), unit, 1, column, 1);
        }
        cblas_dscal(m.rows, 1 / cblas_dnrm2(m.rows, column, 1), column, 1);
    }
}

/* Any start will do that has a part of every eigenvector. These are the fractions of an irrational sequence.
 */
static double arbitrary(int row, int column) {
    return fmod((row + 1.0) * (row + 2.0) * (column + M_PI) * M_SQRT2, 1);
}

static bool find_weights(Smooth *smooth, int n_columns) {
    Arena *arena = smooth->arena;
    const Dense knots = smooth->knots;
    const int n = knots.rows, n_straight = 1 + knots.cols;
    const Dense between = dense_in(arena, n, n), all = dense_in(arena, n, n_straight + n_columns);
    const Dense kept = dense_columns(all, n_straight, all.cols), image = dense_in(arena, n, n_columns);
    for (int i = 0; i < n; i++) {
        const double point[2] = {AT(knots, i, 0), AT(knots, i, knots.cols - 1)};
        for (int j = 0; j < n; j++) AT(between, j, i) = eta(smooth, point, j);
        for (int j = 0; j < all.cols; j++)
            AT(all, i, j) = !j ? 1 : j < n_straight ? AT(knots, i, j - 1) : arbitrary(i, j);
    }
    orthonormalise(all, 0);
    for (int step = 0; step < N_ITERATIONS; step++) {
        dense_multiply(image, 1, between, kept, 0);
        dense_copy(kept, image);
        orthonormalise(all, n_straight);
    }
    /* With the roughness U'EU = LL', the weights U L'^-1 have the identity for theirs. */
    const Dense roughness = dense_in(arena, n_columns, n_columns), weights = dense_in(arena, n_columns, n);
    dense_multiply(image, 1, between, kept, 0);
    dense_multiply(roughness, 1, transposed(kept), image, 0);
    if (!dense_is_finite(roughness) || !dense_cholesky(roughness)) return false;
    dense_copy(weights, transposed(kept));
    dense_solve_triangle(roughness, weights);
    smooth->weights = transposed(weights);
    return true;
}

/* The constant, the coordinates and then the curves, at each point. */
static Dense evaluate(const Smooth *smooth, Dense points) {
    const int n_straight = 1 + points.cols;
    const Dense all = dense_in(smooth->arena, points.rows, n_straight + smooth->weights.cols);
    const Dense etas = dense_in(smooth->arena, smooth->knots.rows, ROWS_AT_ONCE);
    for (int first = 0; first < points.rows; first += ROWS_AT_ONCE) {
        const int count = points.rows - first < ROWS_AT_ONCE ? points.rows - first : ROWS_AT_ONCE;
        for (int i = 0; i < count; i++) {
            const double point[2] = {scaled(smooth, points, first + i, 0),
                                     scaled(smooth, points, first + i, points.cols - 1)};
            for (int j = 0; j < n_straight; j++)
                AT(all, first + i, j) = j ? scaled(smooth, points, first + i, j - 1) : 1;
            for (int j = 0; j < etas.rows; j++) AT(etas, j, i) = eta(smooth, point, j);
        }
        dense_multiply(dense_block(all, first, n_straight, count, smooth->weights.cols), 1,
                       transposed(dense_columns(etas, 0, count)), smooth->weights, 0);
    }
    return all;
}

/* Takes from each later column what the first `n_straight` explain of it at the fitted points. */
static void remove_straight_parts(Dense fitted, Dense at, int n_straight) {
    for (int k = 0; k < n_straight; k++) {
        const double *line = dense_at(fitted, 0, k);
        const double square = cblas_ddot(fitted.rows, line, 1, line, 1);
        for (int j = k + 1; j < fitted.cols; j++) {
            const double slope = cblas_ddot(fitted.rows, line, 1, dense_at(fitted, 0, j), 1) / square;
            cblas_daxpy(fitted.rows, -slope, line, 1, dense_at(fitted, 0, j), 1);
            cblas_daxpy(at.rows, -slope, dense_at(at, 0, k), 1, dense_at(at, 0, j), 1);
        }
    }
}

static void fill_smooth(const Smooth *smooth, Dense result, Dense fitted, Dense at) {
    const int n_straight = 1 + fitted.cols;
    const Dense at_fitted = evaluate(smooth, fitted), at_wanted = evaluate(smooth, at);
    remove_straight_parts(at_fitted, at_wanted, n_straight);
    double length = 0;
    for (int j = n_straight; j < at_fitted.cols; j++)
        length = hypot(length, cblas_dnrm2(fitted.rows, dense_at(at_fitted, 0, j), 1));
    const double factor = SMOOTH_ROW_LENGTH * sqrt(fitted.rows) / length;
    for (int j = 0; j < result.cols; j++)
        for (int i = 0; i < at.rows; i++) AT(result, i, j) = factor * AT(at_wanted, i, n_straight + j);
}

static bool smooth_with_knots(Dense result, Dense fitted, Dense at, int most_knots) {
    Smooth smooth = {.arena = arena_new()};
    const Dense distinct = distinct_points(smooth.arena, fitted);
    const int least_knots = result.cols + 1 + fitted.cols;
    bool ok = distinct.rows >= least_knots;
    if (most_knots < least_knots) most_knots = least_knots;
    if (ok) choose_knots(&smooth, distinct, distinct.rows < most_knots ? distinct.rows : most_knots);
    ok = ok && find_weights(&smooth, result.cols);
    if (ok) fill_smooth(&smooth, result, fitted, at);
    arena_free(smooth.arena);
    return ok;
}

bool basis_of_thin_plate(Dense result, Dense fitted, Dense at) {
    return smooth_with_knots(result, fitted, at, MOST_KNOTS);
}

/* On a line, the curves of a few knots are the natural cubic splines with those knots. */
bool basis_of_cubic_smooth(Dense result, Dense fitted, Dense at) {
    return smooth_with_knots(result, fitted, at, 0);
}
