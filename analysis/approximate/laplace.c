#include "analysis/approximate/laplace.h"

#include "runtime/kernels/dense.h"
#include "runtime/sampler/curvature.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Two matrices of this order take 1.6 GB. */
enum { MOST_DIMENSIONS = 10000 };
/* Relative, for a model whose Hessian is found by differences. */
static const double hessian_tolerance = 1e-8;

static const double *gradient_at_current(void *context) {
    BmodWalker *walker = context;
    return bmod_evaluate(walker, &walker->current) == BMOD_OK ? walker->current.gradient : NULL;
}

/* With P the matrix that reverses an order, -P H P = C C' gives the covariance (P C^-T P) (P C^-T P)', whose
 * factor is lower triangular. Reversing both orders of a matrix reverses its array. */
static void reverse(Dense m) {
    double *last = dense_at(m, m.rows - 1, m.cols - 1);
    for (double *first = m.elements; first < last; first++, last--) BMOD_SWAP(*first, *last);
}

/* The Hessian is first scaled to a unit diagonal, since the parameters may have any units. */
static bool factor_covariance(Gaussian *q, Dense hessian) {
    const int n = q->dimension;
    for (int i = 0; i < n; i++) q->scale[i] = 1 / sqrt(-AT(hessian, i, i));
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) AT(hessian, i, j) *= -q->scale[i] * q->scale[j];
    reverse(hessian);
    if (!dense_is_finite(hessian) || !dense_cholesky(hessian)) return false;
    const Dense factor = dense_view(q->factor, n, n);
    dense_solve_triangle(transposed(hessian), factor);
    reverse(factor);
    return true;
}

static bool fit(BmodWalker *walker, Gaussian *q, BmodError *error) {
    const int n = q->dimension;
    BmodPoint top = bmod_point_in(walker->arena, n);
    if (bmod_evaluate_at(walker, q->mean, &top) != BMOD_OK)
        return bmod_explain(walker->evaluator, top.position, error);
    walker->evaluator->muted = true;
    double *hessian = bmod_array_in(walker->arena, (int64_t)n * n);
    const BmodCurvature problem = {
        gradient_at_current, walker,       walker->current.position, n,
        top.position,        top.gradient, hessian_tolerance,        walker->evaluator};
    return (bmod_hessian(&problem, hessian) && factor_covariance(q, dense_view(hessian, n, n))) ||
           bmod_fail(error,
                     "the density does not curve downwards in every direction at that point, so it is no "
                     "smooth maximum and has no Laplace approximation");
}

bool laplace_at(Arena *arena, const BmodInstance *instance, const double *mode, Components *found,
                BmodError *error) {
    if (instance->dimension > MOST_DIMENSIONS)
        return bmod_fail(
            error, "the model has %" PRId64 " parameters, and the Laplace approximation takes at most %d",
            instance->dimension, MOST_DIMENSIONS);
    const int n = (int)instance->dimension;
    *found = (Components){0};
    LIST_PUSH(arena, *found, ((Component){.q = gaussian_new(arena, n, n), .id = 1}));
    memcpy(found->items->q.mean, mode, (size_t)n * sizeof *mode);
    BmodWalker *walker = bmod_walker_new(instance, 1, NULL);
    const bool ok = fit(walker, &found->items->q, error);
    bmod_walker_free(walker);
    return ok;
}
