#include "analysis/approximate/gaussian.h"

#include "runtime/kernels/dense.h"

#include <gsl/gsl_cblas.h>
#include <math.h>

Gaussian gaussian_new(Arena *arena, int dimension, int rank) {
    Gaussian q = {.dimension = dimension,
                  .rank = rank,
                  .mean = bmod_array_in(arena, dimension),
                  .scale = bmod_array_in(arena, dimension),
                  .basis = rank < dimension ? bmod_array_in(arena, (int64_t)dimension * rank) : NULL,
                  .factor = bmod_array_in(arena, (int64_t)rank * rank),
                  .work = bmod_array_in(arena, (int64_t)dimension + rank)};
    for (int i = 0; i < dimension; i++) q.scale[i] = 1;
    dense_set_diagonal(dense_view(q.factor, rank, rank), 1);
    return q;
}

typedef enum { BY_FACTOR, BY_TRANSPOSE, BY_INVERSE } Product;

static void multiply_by_factor(const Gaussian *q, Product product, double *v) {
    (product == BY_INVERSE ? cblas_dtrsv : cblas_dtrmv)(CblasColMajor, CblasLower,
                                                        product == BY_TRANSPOSE ? CblasTrans : CblasNoTrans,
                                                        CblasNonUnit, q->rank, q->factor, q->rank, v, 1);
}

/* Takes out the part of v that lies in the basis, multiplies that, and puts it back. */
static void mix(const Gaussian *q, Product product, double *v) {
    const int n = q->dimension;
    if (!q->rank) return;
    if (!q->basis) {
        multiply_by_factor(q, product, v);
        return;
    }
    double *part = q->work + n;
    cblas_dgemv(CblasColMajor, CblasTrans, n, q->rank, 1, q->basis, n, v, 1, 0, part, 1);
    cblas_dgemv(CblasColMajor, CblasNoTrans, n, q->rank, -1, q->basis, n, part, 1, 1, v, 1);
    multiply_by_factor(q, product, part);
    cblas_dgemv(CblasColMajor, CblasNoTrans, n, q->rank, 1, q->basis, n, part, 1, 1, v, 1);
}

void gaussian_times(const Gaussian *q, double *v) {
    mix(q, BY_FACTOR, v);
    for (int i = 0; i < q->dimension; i++) v[i] *= q->scale[i];
}

void gaussian_transpose_times(const Gaussian *q, double *v) {
    for (int i = 0; i < q->dimension; i++) v[i] *= q->scale[i];
    mix(q, BY_TRANSPOSE, v);
}

void gaussian_solve(const Gaussian *q, double *v) {
    for (int i = 0; i < q->dimension; i++) v[i] /= q->scale[i];
    mix(q, BY_INVERSE, v);
}

/* At mean + F u. The determinant is kept as a fraction and an exponent, which saves a log for each term. */
static double log_density_at_white(const Gaussian *q, const double *u) {
    double determinant = 1, n_doublings = 0;
    for (int i = 0; i < q->dimension; i++) {
        const double diagonal = i < q->rank ? q->factor[(ptrdiff_t)i * q->rank + i] : 1;
        int exponent = 0;
        determinant = frexp(determinant * q->scale[i] * diagonal, &exponent);
        n_doublings += exponent;
    }
    return -(cblas_ddot(q->dimension, u, 1, u, 1) + q->dimension * log(2 * M_PI)) / 2 - log(determinant) -
           n_doublings * M_LN2;
}

double gaussian_draw(const Gaussian *q, BmodRandom *random, double *position) {
    bmod_random_normals(random, position, q->dimension);
    const double log_density = log_density_at_white(q, position);
    gaussian_times(q, position);
    cblas_daxpy(q->dimension, 1, q->mean, 1, position, 1);
    return log_density;
}

double gaussian_log_density(const Gaussian *q, const double *position) {
    for (int i = 0; i < q->dimension; i++) q->work[i] = position[i] - q->mean[i];
    gaussian_solve(q, q->work);
    return log_density_at_white(q, q->work);
}

double gaussian_lower_bound(const Gaussian *q, BmodWalker *walker, BmodRandom random, int64_t n_draws) {
    double sum = 0, n_accepted = 0;
    for (int64_t d = 0; d < n_draws; d++) {
        const double log_q = gaussian_draw(q, &random, walker->current.position);
        if (bmod_evaluate(walker, &walker->current) != BMOD_OK) continue;
        sum += walker->current.log_density - log_q;
        n_accepted++;
    }
    return n_accepted > 0 && isfinite(sum) ? sum / n_accepted + log(n_accepted / (double)n_draws) : -INFINITY;
}
