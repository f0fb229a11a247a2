/* With p[i][k] the densities, the weights maximise
 *
 *     mean over i of log(p[i] . w)  -  sum of w  +  barrier * sum of log(w),
 *
 * which is concave, and whose maximum tends to the constrained one as the barrier falls: the second term
 * makes the weights sum to 1. Newton's method follows that path, in steps relative to the weights. */
#include "analysis/loo/stacking.h"

#include "runtime/memory.h"

#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { N_BARRIERS = 10, MOST_STEPS = 50 };

typedef struct {
    int n_models;
    int64_t n_points;
    double *densities; /* by point, each relative to the point's greatest */
    double *shares, *curvature, *slope, *step;
} Stack;

static void differentiate(const Stack *stack, const double *weights, double barrier) {
    const int n = stack->n_models;
    const double each = 1 / (double)stack->n_points;
    memset(stack->curvature, 0, (size_t)n * (size_t)n * sizeof *stack->curvature);
    for (int k = 0; k < n; k++) {
        stack->slope[k] = barrier - weights[k];
        stack->curvature[k * n + k] = barrier;
    }
    for (int64_t i = 0; i < stack->n_points; i++) {
        double mixture = 0;
        for (int k = 0; k < n; k++) mixture += stack->shares[k] = weights[k] * stack->densities[i * n + k];
        for (int k = 0; k < n && mixture > 0; k++) {
            stack->shares[k] /= mixture;
            stack->slope[k] += each * stack->shares[k];
            for (int j = 0; j <= k; j++)
                stack->curvature[k * n + j] += each * stack->shares[k] * stack->shares[j];
        }
    }
}

/* Returns the largest relative change. None goes beyond 0.9, so the weights stay positive. */
static double improve(const Stack *stack, double *weights, double barrier) {
    const size_t n = (size_t)stack->n_models;
    differentiate(stack, weights, barrier);
    gsl_matrix_view curvature = gsl_matrix_view_array(stack->curvature, n, n);
    gsl_vector_view slope = gsl_vector_view_array(stack->slope, n),
                    step = gsl_vector_view_array(stack->step, n);
    gsl_linalg_cholesky_decomp1(&curvature.matrix);
    gsl_linalg_cholesky_solve(&curvature.matrix, &slope.vector, &step.vector);
    double largest = 0;
    for (size_t k = 0; k < n; k++) largest = fmax(largest, fabs(stack->step[k]));
    for (size_t k = 0; k < n; k++) weights[k] *= 1 + stack->step[k] * fmin(1, 0.9 / largest);
    return largest;
}

/* Two spellings of one model differ by rounding errors, which would decide how they split their weight. */
static bool are_alike(const Stack *stack, int one, int other) {
    const double rounding = 1e-5;
    for (int64_t i = 0; i < stack->n_points; i++) {
        const double *densities = stack->densities + i * stack->n_models;
        if (fabs(densities[one] - densities[other]) > rounding * densities[one]) return false;
    }
    return true;
}

static void share_among_alike(const Stack *stack, double *weights) {
    const int n = stack->n_models;
    for (int k = 0; k < n; k++) {
        double total = 0, count = 0;
        for (int j = 0; j < n; j++)
            if (are_alike(stack, k, j)) total += weights[j], count++;
        stack->shares[k] = total / count;
    }
    memcpy(weights, stack->shares, (size_t)n * sizeof *weights);
}

void stacking_weights(const double *const *log_densities, int n_models, int64_t n_points, double *weights) {
    Arena *arena = arena_new();
    const Stack stack = {n_models,
                         n_points,
                         bmod_array_in(arena, n_points * n_models),
                         bmod_array_in(arena, n_models),
                         bmod_array_in(arena, (int64_t)n_models * n_models),
                         bmod_array_in(arena, n_models),
                         bmod_array_in(arena, n_models)};
    for (int64_t i = 0; i < n_points; i++) {
        double most = -INFINITY;
        for (int k = 0; k < n_models; k++) most = fmax(most, log_densities[k][i]);
        for (int k = 0; k < n_models; k++)
            stack.densities[i * n_models + k] = isfinite(most) ? exp(log_densities[k][i] - most) : 1;
    }
    for (int k = 0; k < n_models; k++) weights[k] = 1.0 / n_models;
    for (int b = 1; b <= N_BARRIERS && n_models > 1; b++)
        for (int s = 0; s < MOST_STEPS && improve(&stack, weights, pow(10, -b)) > 1e-2; s++) continue;
    share_among_alike(&stack, weights);
    double total = 0;
    for (int k = 0; k < n_models; k++) total += weights[k];
    for (int k = 0; k < n_models; k++) weights[k] /= total;
    arena_free(arena);
}
