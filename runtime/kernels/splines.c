/* Orthogonal polynomials, B-splines and natural splines. */
#include "runtime/kernels/bases.h"

#include <gsl/gsl_cblas.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { CUBIC = 3 };

static bool has_more_values(Arena *arena, Dense fitted, int n_columns) {
    return distinct_points(arena, fitted).rows > n_columns;
}

/* p[k+1] = (x - a) p[k] - b p[k-1], with a and b such that it is orthogonal to both over the fitted values
 * (Forsythe 1957). Each then gets the length 1 there. The rows of `at` follow those in every array. */
static void fill_polynomials(Arena *arena, Dense result, Dense fitted, Dense at) {
    const int n = fitted.rows, count = n + at.rows;
    double *x = ARENA_ARRAY(arena, double, count), *last = ARENA_ARRAY(arena, double, count),
           *before = ARENA_ARRAY(arena, double, count);
    for (int i = 0; i < count; i++) {
        x[i] = (i < n ? AT(fitted, i, 0) : AT(at, i - n, 0)) - AT(fitted, 0, 0);
        last[i] = 1 / sqrt(n);
    }
    double length = 0;
    for (int k = 0; k < result.cols; k++) {
        double centre = 0;
        for (int i = 0; i < n; i++) centre += x[i] * last[i] * last[i];
        for (int i = 0; i < count; i++) {
            const double next = (x[i] - centre) * last[i] - length * before[i];
            before[i] = last[i];
            last[i] = next;
        }
        length = cblas_dnrm2(n, last, 1);
        cblas_dscal(count, 1 / length, last, 1);
        for (int i = 0; i < at.rows; i++) AT(result, i, k) = last[n + i];
    }
}

bool basis_of_polynomials(Dense result, Dense fitted, Dense at) {
    Arena *arena = arena_new();
    const bool ok = has_more_values(arena, fitted, result.cols);
    if (ok) fill_polynomials(arena, result, fitted, at);
    arena_free(arena);
    return ok;
}

/* Each end of the range is a knot degree + 1 times, and the others are evenly spaced quantiles. */
typedef struct {
    double *knots;
    int degree, count; /* of the splines */
} Splines;

static Splines splines_at_quantiles(Arena *arena, Dense fitted, int degree, int count) {
    const size_t n = (size_t)fitted.rows;
    double *sorted = ARENA_ARRAY(arena, double, n), *knots = ARENA_ARRAY(arena, double, count + degree + 1);
    for (int i = 0; i < fitted.rows; i++) sorted[i] = AT(fitted, i, 0);
    gsl_sort(sorted, 1, n);
    for (int k = 0; k <= count + degree; k++)
        knots[k] = gsl_stats_quantile_from_sorted_data(
            sorted, 1, n, fmin(fmax((double)(k - degree) / (count - degree), 0), 1));
    return (Splines){knots, degree, count};
}

/* Ties can put an inner knot at an end, where a spline would then be 0 everywhere. */
static bool has_inner_knots(Splines splines) {
    const double *knots = splines.knots;
    return knots[splines.degree + 1] > knots[0] && knots[splines.count - 1] < knots[splines.count];
}

/* The derivative of that order of each spline, by the recurrence of Cox and de Boor. Beyond the range, the
 * polynomials of the nearest interval go on. `values` has room for one more than there are splines. */
static void evaluate(Splines splines, double x, int order, double *values) {
    const double *t = splines.knots;
    int interval = splines.degree;
    while (interval + 1 < splines.count && x >= t[interval + 1]) interval++;
    for (int j = 0; j <= splines.count; j++) values[j] = j == interval;
    for (int degree = 1; degree <= splines.degree; degree++) {
        const bool differentiates = degree > splines.degree - order;
        for (int j = interval - degree; j <= interval; j++) {
            const double rise = t[j + degree] - t[j], fall = t[j + degree + 1] - t[j + 1];
            const double own = rise > 0 ? values[j] / rise : 0, next = fall > 0 ? values[j + 1] / fall : 0;
            values[j] =
                differentiates ? degree * (own - next) : (x - t[j]) * own + (t[j + degree + 1] - x) * next;
        }
    }
}

/* The first spline is left out of this basis and the next, since an intercept stands for it. */
bool basis_of_b_splines(Dense result, Dense fitted, Dense at, int degree) {
    Arena *arena = arena_new();
    bool ok = has_more_values(arena, fitted, result.cols);
    const Splines splines = ok ? splines_at_quantiles(arena, fitted, degree, result.cols + 1) : (Splines){0};
    ok = ok && has_inner_knots(splines);
    double *values = ARENA_ARRAY(arena, double, splines.count + 1);
    for (int i = 0; ok && i < at.rows; i++) {
        evaluate(splines, AT(at, i, 0), 0, values);
        for (int k = 0; k < result.cols; k++) AT(result, i, k) = values[k + 1];
    }
    arena_free(arena);
    return ok;
}

/* Householder's reflection, which takes the vector that `mirror` was made from to the first axis. */
static void make_mirror(double *vector, int count) {
    const double length = cblas_dnrm2(count, vector, 1);
    vector[0] += vector[0] < 0 ? -length : length;
    cblas_dscal(count, 1 / cblas_dnrm2(count, vector, 1), vector, 1);
}

static void reflect(const double *mirror, double *vector, int count) {
    cblas_daxpy(count, -2 * cblas_ddot(count, mirror, 1, vector, 1), mirror, 1, vector, 1);
}

/* Two reflections put the curvatures at the two ends into the first two splines, which are then left out.
 * Beyond the ends the others are straight. */
static void fill_natural_splines(Arena *arena, Dense result, Splines splines, Dense at) {
    const int n = splines.count;
    const double low = splines.knots[0], high = splines.knots[n];
    double *at_low = ARENA_ARRAY(arena, double, n + 1), *at_high = ARENA_ARRAY(arena, double, n + 1);
    double *values = ARENA_ARRAY(arena, double, n + 1), *slopes = ARENA_ARRAY(arena, double, n + 1);
    evaluate(splines, low, 2, at_low);
    evaluate(splines, high, 2, at_high);
    make_mirror(at_low + 1, n - 1);
    reflect(at_low + 1, at_high + 1, n - 1);
    make_mirror(at_high + 2, n - 2);
    for (int i = 0; i < at.rows; i++) {
        const double x = AT(at, i, 0), within = fmin(fmax(x, low), high);
        evaluate(splines, within, 0, values);
        evaluate(splines, within, 1, slopes);
        cblas_daxpy(n, x - within, slopes, 1, values, 1);
        reflect(at_low + 1, values + 1, n - 1);
        reflect(at_high + 2, values + 2, n - 2);
        for (int k = 0; k < result.cols; k++) AT(result, i, k) = values[k + 3];
    }
}

bool basis_of_natural_splines(Dense result, Dense fitted, Dense at) {
    Arena *arena = arena_new();
    bool ok = has_more_values(arena, fitted, result.cols);
    const Splines splines = ok ? splines_at_quantiles(arena, fitted, CUBIC, result.cols + 3) : (Splines){0};
    ok = ok && has_inner_knots(splines);
    if (ok) fill_natural_splines(arena, result, splines, at);
    arena_free(arena);
    return ok;
}
