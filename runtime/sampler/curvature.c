#include "runtime/sampler/curvature.h"

#include "runtime/simd.h"
#include "support/arena.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ORDERS = 5, MOST_LEVELS = 20, MOST_ATTEMPTS = 8 };

/* The first step tried, as a share of each coordinate's size or of 1. */
static const double first_share = 1e-3;
/* The longest step, in standard errors: there the density is near a parabola, yet differences dwarf rounding.
 */
static const double longest_step = 0.03;
/* Between levels of extrapolation; and between attempts, where a step was too short to rise above rounding.
 */
static const double shrinkage = 3, growth = 300;
/* Once the curvature has this relative error, an error that grows as the step shrinks is rounding. */
static const double settled_error = 1e-4;

/* The gradient's rate of change along one direction. */
typedef struct {
    const BmodCurvature *problem;
    int64_t n;
    const double *direction;
    int side;             /* 0 for central differences; by an edge of the domain, the side that is inside */
    double *rate, *error; /* the best so far, for each element */
    double *latest, *rounding;
    double *table; /* for each element, the last level's estimates of each order */
} Differences;

static Differences differences_in(Arena *arena, const BmodCurvature *problem) {
    const int64_t n = problem->dimension;
    return (Differences){.problem = problem,
                         .n = n,
                         .rate = ARENA_ARRAY(arena, double, n),
                         .error = ARENA_ARRAY(arena, double, n),
                         .latest = ARENA_ARRAY(arena, double, n),
                         .rounding = ARENA_ARRAY(arena, double, n),
                         .table = ARENA_ARRAY(arena, double, n *MOST_ORDERS)};
}

static const double *gradient_at(const Differences *it, double step) {
    const BmodCurvature *problem = it->problem;
    if (step == 0) return problem->gradient;
    for (int64_t i = 0; i < it->n; i++) problem->trial[i] = problem->point[i] + step * it->direction[i];
    return problem->gradient_at_trial(problem->context);
}

/* A step near this one that is exact in the coordinate that moves most for its size; 0 if that cannot move.
 */
static double exact_step(const Differences *it, double step) {
    double finest = INFINITY, exact = step;
    for (int64_t i = 0; i < it->n; i++) {
        const double size = fabs(it->problem->point[i]), speed = fabs(it->direction[i]);
        if (speed == 0 || size >= finest * speed) continue;
        finest = size / speed;
        exact = (size + step * speed - size) / speed;
    }
    return exact;
}

/* For rates, the size of the curvature along the direction, with no cancellation among its terms. */
static double along(const Differences *it, const double *rates) {
    double total = 0;
    for (int64_t i = 0; i < it->n; i++)
        if (it->direction[i] != 0) total += fabs(it->direction[i] * rates[i]);
    return total;
}

/* Sets `latest` and `rounding`. */
static bool take_difference(Differences *it, double step) {
    const double ends[] = {it->side > 0 ? 0 : -step, it->side < 0 ? 0 : step}, length = ends[1] - ends[0];
    const double *gradient = step > 0 ? gradient_at(it, ends[0]) : NULL;
    if (!gradient) return false;
    memcpy(it->latest, gradient, (size_t)it->n * sizeof *gradient);
    gradient = gradient_at(it, ends[1]);
    for (int64_t i = 0; gradient && i < it->n; i++) {
        it->rounding[i] = DBL_EPSILON * fmax(fabs(gradient[i]), fabs(it->latest[i])) / length;
        it->latest[i] = (gradient[i] - it->latest[i]) / length;
    }
    if (!gradient) return false;
    /* A gradient near 0 is a sum of terms that cancel, each about its change over a standard error. */
    const double standard_errors = length * sqrt(along(it, it->latest));
    for (int64_t i = 0; standard_errors > 0 && i < it->n; i++)
        it->rounding[i] += DBL_EPSILON * fabs(it->latest[i]) / standard_errors;
    return true;
}

/* Shortens the step until it stays in the domain and within `longest_step`, and leaves its difference in
 * `latest`. Returns it, or 0. */
static double fit_step(Differences *it, double step) {
    static const int sides[] = {0, 1, -1};
    while ((step = exact_step(it, step)) > DBL_MIN) {
        bool is_defined = false;
        for (int k = 0; k < COUNT_OF(sides) && !is_defined; k++) {
            it->side = sides[k];
            is_defined = take_difference(it, step);
        }
        const double excess = is_defined ? step * sqrt(along(it, it->latest)) / longest_step : growth;
        /* Where the gradient grows exponentially, the excess overstates by how much the step is too long. */
        const double shorter = step / fmin(growth, shrinkage * excess);
        if (excess <= 1 || (is_defined && exact_step(it, shorter / growth) == 0)) return step;
        step = shorter;
    }
    return 0;
}

/* Neville's scheme, to a step of 0. Returns whether a further level may improve this element. */
static bool extrapolate_element(Differences *it, int64_t i, const double *steps, int level, bool is_settled) {
    double *orders = it->table + i * MOST_ORDERS, estimate = it->latest[i], least = INFINITY;
    int order = 0;
    for (; order < level && order + 1 < MOST_ORDERS; order++) {
        const double ratio = steps[level - order - 1] / steps[level], earlier = orders[order];
        orders[order] = estimate;
        estimate += (estimate - earlier) / ((it->side ? ratio : ratio * ratio) - 1);
        const double error = fabs(estimate - earlier) + it->rounding[i];
        least = fmin(least, error);
        if (error < it->error[i]) {
            it->rate[i] = estimate;
            it->error[i] = error;
        }
    }
    orders[order] = estimate;
    const double wanted = fmax(it->problem->tolerance * fabs(it->rate[i]), shrinkage * it->rounding[i]);
    return it->error[i] > wanted && !(is_settled && level > 1 && least > it->error[i]);
}

/* From a step whose difference is in `latest`. */
static void extrapolate(Differences *it, double step) {
    double steps[MOST_LEVELS];
    for (int level = 0; level < MOST_LEVELS; level++) {
        const bool is_settled = along(it, it->error) <= settled_error * along(it, it->rate);
        bool may_improve = level == 0;
        steps[level] = step;
        for (int64_t i = 0; i < it->n; i++)
            may_improve |= extrapolate_element(it, i, steps, level, is_settled);
        step = exact_step(it, step / shrinkage);
        if (!may_improve || !take_difference(it, step)) return;
    }
}

/* Sets `rate` and `error`. */
static bool differentiate(Differences *it, const double *direction) {
    double speed = 0;
    it->direction = direction;
    for (int64_t i = 0; i < it->n; i++) {
        speed = fmax(speed, fabs(direction[i]) / fmax(1, fabs(it->problem->point[i])));
        it->rate[i] = 0;
        it->error[i] = INFINITY;
    }
    if (speed == 0) return true;
    double step = first_share / speed;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++, step *= growth) {
        const double fitted = fit_step(it, step);
        if (fitted == 0) return attempt > 0;
        /* A gradient that stayed at exactly 0 may only have been too coarse to change. */
        for (int64_t i = 0; i < it->n; i++)
            if (it->error[i] == 0) it->error[i] = INFINITY;
        extrapolate(it, fitted);
        const double curvature = along(it, it->rate);
        const bool is_accurate = along(it, it->error) < it->problem->tolerance * curvature;
        if (is_accurate || fitted < step / shrinkage || shrinkage * fitted * sqrt(curvature) > longest_step)
            break;
    }
    return true;
}

bool bmod_exact_hessian_times(BmodEvaluator *evaluator, const double *point, const double *vector,
                              double *product) {
    if (!evaluator || !evaluator->instance->model->hessian_times) return false;
    const int64_t n = evaluator->instance->dimension, stride = bmod_whole_lanes(n);
    double *at = bmod_array_new(3 * stride), *along = at + stride, *result = along + stride;
    memcpy(at, point, (size_t)n * sizeof *at);
    memcpy(along, vector, (size_t)n * sizeof *at);
    bool is_exact =
        evaluator->instance->model->hessian_times(&evaluator->context, at, result, along) == BMOD_OK;
    for (int64_t i = 0; i < n && is_exact; i++) is_exact = isfinite(product[i] = result[i]);
    free(at);
    return is_exact;
}

static bool exact_hessian(const BmodCurvature *problem, double *hessian) {
    const int64_t n = problem->dimension;
    double *axis = bmod_array_new(n);
    bool is_exact = true;
    for (int64_t i = 0; i < n && is_exact; i++) {
        axis[i] = 1;
        is_exact = bmod_exact_hessian_times(problem->evaluator, problem->point, axis, hessian + i * n);
        axis[i] = 0;
        for (int64_t j = 0; j < i; j++) hessian[j * n + i] = hessian[i * n + j];
    }
    free(axis);
    return is_exact;
}

/* Each element off the diagonal is found twice, and the one with the smaller error is kept. Until the second
 * comes, the first one's error waits in its place. */
bool bmod_hessian(const BmodCurvature *problem, double *hessian) {
    if (exact_hessian(problem, hessian)) return true;
    Arena *arena = arena_new();
    Differences it = differences_in(arena, problem);
    const int64_t n = it.n;
    double *axis = ARENA_ARRAY(arena, double, n);
    bool is_whole = true;
    for (int64_t i = 0; i < n; i++) {
        axis[i] = 1;
        is_whole &= differentiate(&it, axis);
        axis[i] = 0;
        for (int64_t j = 0; j < n; j++) {
            double *own = &hessian[i * n + j], *mirror = &hessian[j * n + i];
            if (j < i && it.error[j] < *own) *mirror = it.rate[j];
            if (j > i) *mirror = it.error[j];
            *own = j < i ? *mirror : it.rate[j];
        }
    }
    arena_free(arena);
    return is_whole;
}

/* One step cannot suit coordinates of very different scales. Those for which it is too short are left to the
 * next round, since the product is linear in the vector. Returns whether it moved any to `later`. */
static bool put_off_slow_coordinates(const Differences *it, double *now, double *later) {
    static const double slow_share = 1e-6; /* of the largest term of the curvature */
    double largest = 0;
    bool has_moved = false;
    for (int64_t i = 0; i < it->n; i++) largest = fmax(largest, fabs(now[i] * it->rate[i]));
    for (int64_t i = 0; i < it->n; i++) {
        const bool is_slow = now[i] != 0 && fabs(now[i] * it->rate[i]) < slow_share * largest &&
                             !(it->error[i] < it->problem->tolerance * fabs(it->rate[i]));
        later[i] = is_slow ? now[i] : 0;
        now[i] -= later[i];
        has_moved |= is_slow;
    }
    return has_moved;
}

bool bmod_hessian_times(const BmodCurvature *problem, const double *vector, double *product) {
    if (bmod_exact_hessian_times(problem->evaluator, problem->point, vector, product)) return true;
    Arena *arena = arena_new();
    Differences it = differences_in(arena, problem);
    const size_t n = (size_t)it.n;
    double *now = arena_copy(arena, vector, n, sizeof *vector), *later = ARENA_ARRAY(arena, double, n);
    bool is_whole = true;
    for (size_t i = 0; i < n; i++) product[i] = 0;
    for (bool has_more = n > 0; has_more && is_whole;) {
        is_whole = differentiate(&it, now);
        has_more = put_off_slow_coordinates(&it, now, later);
        if (has_more) is_whole = differentiate(&it, now);
        for (size_t i = 0; i < n; i++) product[i] += it.rate[i];
        memcpy(now, later, n * sizeof *now);
    }
    arena_free(arena);
    return is_whole;
}
