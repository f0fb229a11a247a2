/* The mode of a latent Gaussian model: of l(theta) - theta' K^-1 theta / 2, for a log likelihood l. The
 * result is a matrix whose columns are the mode, a = K^-1 theta, l in the first row, and W = -l''.
 * stdlib/laplace.bmod makes the approximation from those. Newton's method works on a, so K is never inverted
 * (Rasmussen and Williams 2006, 3.4).
 *
 * The gradient of l is exact, and higher derivatives are its differences of order 6. W has blocks on its
 * diagonal, so one difference gives a column of every block. After a SolverCall come K and the size of the
 * blocks. */
#include "runtime/instance.h"
#include "runtime/kernels/callback.h"

#include <float.h>
#include <gsl/gsl_cblas.h>
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 2 };
enum { COLUMN_MODE, COLUMN_PULL, COLUMN_LIKELIHOOD, COLUMN_CURVATURE, RESULT_HEAD = BMOD_PACKED_SIZES + 2 };

/* Weights of the gradients at -3 to 3 steps. The last is what the rule of order 4 lacks. */
enum { REACH = 3 };
typedef double Stencil[2 * REACH + 1];
static const Stencil first_derivative = {-1.0 / 60, 0.15, -0.75, 0, 0.75, -0.15, 1.0 / 60};
static const Stencil second_derivative = {1.0 / 90, -0.15, 1.5, -49.0 / 18, 1.5, -0.15, 1.0 / 90};
static const Stencil first_error = {-1.0 / 60, 1.0 / 15, -1.0 / 12, 0, 1.0 / 12, -1.0 / 15, 1.0 / 60};

typedef struct {
    Callback f;
    Arena *arena;
    int n, block_size;
    int n_partials; /* of l: in theta, and then in the varying elements of its other arguments */
    const double *covariance;
    double *theta, *pull, likelihood, *curvature; /* matrices are by columns */
    double *steps;                                /* for differences, in each element of theta */
    double *samples;                              /* the gradients along a line, for a stencil */
    double *factors;                              /* of I + W K */
    gsl_permutation pivots;
} Latent;

static double *new_array(const Latent *latent, int64_t count) {
    return ARENA_ARRAY(latent->arena, double, count);
}

/* At theta + multiple * direction. It is -infinity outside the likelihood's domain. */
static double likelihood_at(Latent *latent, const double *direction, double multiple) {
    Callback *f = &latent->f;
    double value = NAN;
    callback_forgive(f);
    for (int i = 0; i < latent->n; i++)
        f->in[f->call->own[0].start + i] = latent->theta[i] + multiple * direction[i];
    return callback_evaluate(f, &value) && isfinite(value) ? value : -INFINITY;
}

static double *sample(const Latent *latent, int place) {
    return latent->samples + (int64_t)(REACH + place) * latent->n_partials;
}

static bool sample_line(Latent *latent, const double *direction) {
    Callback *f = &latent->f;
    for (int place = -REACH; place <= REACH; place++) {
        if (isinf(likelihood_at(latent, direction, place)) || !callback_differentiate_one(f, 0)) return false;
        double *gradient = sample(latent, place);
        for (int i = 0; i < latent->n_partials; i++)
            gradient[i] = f->in_adj[i < latent->n ? f->call->own[0].start + i : f->varying[i - latent->n]];
        if (!isfinite(cblas_dasum(latent->n, gradient, 1))) return false;
    }
    return true;
}

static double apply(const Latent *latent, const Stencil stencil, int partial) {
    return cblas_ddot(2 * REACH + 1, stencil, 1, latent->samples + partial, latent->n_partials);
}

static double prior_sd(const Latent *latent, int i) {
    const double variance = latent->covariance[(int64_t)i * latent->n + i];
    return variance > 0 ? sqrt(variance) : 1;
}

/* The place in W of row i, in that column of its block. */
static int64_t place_in_block(const Latent *latent, int i, int column) {
    return (int64_t)(i - i % latent->block_size + column) * latent->n + i;
}

static void aim_at_column(const Latent *latent, int column, double *direction) {
    for (int i = 0; i < latent->n; i++)
        direction[i] = i % latent->block_size == column ? latent->steps[i] : 0;
}

/* Whether the sampled slope of partial i is within this share of the posterior's curvature, or within
 * rounding. */
static bool is_slight(const Latent *latent, int i, double error, double share) {
    const double curvature = fabs(latent->curvature[(int64_t)i * latent->n + i]);
    const double rounding =
        64 * DBL_EPSILON * (fabs(sample(latent, 0)[i]) + curvature * fabs(latent->theta[i]));
    return fabs(error) <= share * latent->steps[i] * (curvature + pow(prior_sd(latent, i), -2)) + rounding;
}

/* Steps start from the prior's scale, and shrink until the rules of order 4 and 6 agree. */
static bool find_column(Latent *latent, int column, double *direction) {
    static const double first_share = 0.02, shrinkage = 4, agreement = 1e-8;
    enum { MOST_ROUNDS = 10 };
    for (int i = column; i < latent->n; i += latent->block_size)
        latent->steps[i] = first_share * prior_sd(latent, i);
    for (int round = 1;; round++) {
        aim_at_column(latent, column, direction);
        const bool is_defined = sample_line(latent, direction);
        for (int i = 0; i < latent->n && is_defined; i++)
            latent->curvature[place_in_block(latent, i, column)] =
                -apply(latent, first_derivative, i) / latent->steps[i - i % latent->block_size + column];
        bool is_done = true;
        for (int i = column; i < latent->n && round < MOST_ROUNDS; i += latent->block_size) {
            if (is_defined && is_slight(latent, i, apply(latent, first_error, i), agreement)) continue;
            latent->steps[i] /= shrinkage;
            is_done = false;
        }
        if (is_done) return is_defined;
    }
}

/* Leaves the gradient in sample 0. */
static bool find_curvature(Latent *latent) {
    double *direction = new_array(latent, latent->n);
    for (int column = 0; column < latent->block_size; column++)
        if (!find_column(latent, column, direction))
            return callback_give_up(&latent->f,
                                    "Laplace's approximation meets a likelihood that is not finite", 0);
    return true;
}

/* Factors I + W K, with only the sizes of W's diagonal if `is_cautious`. Returns the determinant's sign. */
static int factor(Latent *latent, bool is_cautious) {
    const int64_t n = latent->n;
    memset(latent->factors, 0, (size_t)(n * n) * sizeof(double));
    for (int i = 0; i < n; i++) {
        for (int column = 0; column < latent->block_size; column++) {
            const int64_t place = place_in_block(latent, i, column), j = place / n;
            const double weight =
                is_cautious ? (i == j) * fabs(latent->curvature[place]) : latent->curvature[place];
            cblas_daxpy((int)n, weight, latent->covariance + j * n, 1, latent->factors + i * n, 1);
        }
        latent->factors[i * n + i] += 1;
    }
    int sign = 0;
    gsl_matrix_view factors = gsl_matrix_view_array(latent->factors, (size_t)n, (size_t)n);
    gsl_linalg_LU_decomp(&factors.matrix, &latent->pivots, &sign);
    return gsl_linalg_LU_sgndet(&factors.matrix, sign);
}

static void multiply(const Latent *latent, const double *matrix, const double *x, double *product) {
    cblas_dgemv(CblasColMajor, CblasNoTrans, latent->n, latent->n, 1, matrix, latent->n, x, 1, 0, product, 1);
}

/* Sets u = (I + W K)^-1 b and K u, and returns b' K u. */
static double solve(const Latent *latent, const double *b, double *u, double *covariance_u) {
    const size_t n = (size_t)latent->n;
    gsl_matrix_view factors = gsl_matrix_view_array(latent->factors, n, n);
    gsl_vector_view solution = gsl_vector_view_array(memcpy(u, b, n * sizeof *b), n);
    if (gsl_linalg_LU_svx(&factors.matrix, &latent->pivots, &solution.vector) != GSL_SUCCESS) return NAN;
    multiply(latent, latent->covariance, u, covariance_u);
    return cblas_ddot(latent->n, b, 1, covariance_u, 1);
}

/* Takes the longest of a step's halves that does not lower the posterior, beyond rounding. */
static void move(Latent *latent, const double *pull_step, const double *step, bool is_whole) {
    static const double shortest = 1e-30, rounding_share = 1e-13;
    const int n = latent->n;
    const double linear = cblas_ddot(n, latent->pull, 1, step, 1),
                 square = cblas_ddot(n, pull_step, 1, step, 1);
    for (int halving = 0; ldexp(1, -halving) > shortest; halving++) {
        const double multiple = ldexp(1, -halving), likelihood = likelihood_at(latent, step, multiple);
        const double gain = likelihood - latent->likelihood - multiple * (linear + multiple * square / 2);
        if (isinf(likelihood) || !(is_whole || gain >= -rounding_share * fabs(latent->likelihood))) continue;
        latent->likelihood = likelihood;
        cblas_daxpy(n, multiple, pull_step, 1, latent->pull, 1);
        cblas_daxpy(n, multiple, step, 1, latent->theta, 1);
        return;
    }
}

/* The guess has no known a, so it only aims the first step, which starts from 0. */
static bool climb(Latent *latent) {
    /* Of the squared distance to the mode in standard deviations. One more step squares that. */
    static const double near_enough = 1e-10;
    const int n = latent->n;
    double *slope = new_array(latent, n), *pull_step = new_array(latent, n), *step = new_array(latent, n);
    for (int n_steps = 0; n_steps < latent->f.call->controls[MOST_STEPS]; n_steps++) {
        if (!find_curvature(latent)) return false;
        if (n_steps == 0) multiply(latent, latent->curvature, latent->theta, slope);
        for (int i = 0; i < n; i++) slope[i] = sample(latent, 0)[i] + (n_steps ? -latent->pull[i] : slope[i]);
        const bool is_concave = factor(latent, false) > 0;
        double distance = solve(latent, slope, pull_step, step);
        if (!is_concave || !(distance > -near_enough)) {
            factor(latent, true);
            distance = solve(latent, slope, pull_step, step);
        }
        if (n_steps == 0) {
            memset(latent->theta, 0, (size_t)n * sizeof(double));
            latent->likelihood = likelihood_at(latent, step, 0);
        }
        const bool arrives = n_steps > 0 && fabs(distance) < near_enough;
        move(latent, pull_step, step, arrives);
        if (arrives)
            return is_concave ? find_curvature(latent)
                              : callback_give_up(&latent->f,
                                                 "Laplace's approximation finds a saddle, and no mode", 0);
    }
    return callback_give_up(&latent->f, "Laplace's approximation finds no mode in {} steps",
                            latent->f.call->controls[MOST_STEPS]);
}

/* Blocks that are too small would give a wrong W, which then fails to predict the change along another line.
 */
static void check_blocks(Latent *latent) {
    static const double agreement = 1e-3;
    if (latent->block_size == latent->n) return;
    double *direction = new_array(latent, latent->n), *predicted = new_array(latent, latent->n);
    for (int i = 0; i < latent->n; i++) direction[i] = latent->steps[i] * sin(1 + (double)i * i);
    multiply(latent, latent->curvature, direction, predicted);
    const bool is_defined = sample_line(latent, direction);
    callback_forgive(&latent->f);
    for (int i = 0; i < latent->n && is_defined; i++)
        if (!is_slight(latent, i, apply(latent, first_derivative, i) + predicted[i], agreement))
            callback_give_up(&latent->f,
                             "the likelihood's Hessian has larger blocks than hessian_block_size, {}",
                             latent->block_size);
}

/* Works in `result`. Close it in any case. */
static bool open_latent(Latent *latent, BmodContext *context, const SolverCall *call, const double *in,
                        double *result) {
    int64_t at = call->end;
    const int64_t n = call->own[0].count, covariance = bmod_unpack(in, &at).start;
    *latent = (Latent){.arena = arena_new(),
                       .n = (int)n,
                       .block_size = (int)bmod_unpack_scalar(in, &at),
                       .n_partials = (int)(n + call->n_varying),
                       .covariance = in + covariance};
    latent->theta = result + COLUMN_MODE * n;
    latent->pull = result + COLUMN_PULL * n;
    latent->curvature = result + COLUMN_CURVATURE * n;
    latent->steps = new_array(latent, n);
    latent->samples = new_array(latent, (int64_t)(2 * REACH + 1) * latent->n_partials);
    latent->factors = new_array(latent, n * n);
    latent->pivots = (gsl_permutation){(size_t)n, ARENA_ARRAY(latent->arena, size_t, n)};
    return callback_open(&latent->f, context, call, in, 1);
}

static BmodStatus close_latent(Latent *latent) {
    arena_free(latent->arena);
    callback_close(&latent->f);
    return latent->f.status;
}

BMOD_KERNEL(laplace) {
    const SolverCall call = solver_unpack(in, false, 1);
    const int64_t n = call.own[0].count;
    int64_t outcome = 0;
    double *result = bmod_pack_result(context, buffer, 2, (int64_t[]){n, COLUMN_CURVATURE + n}, 0, &outcome);
    if (outcome < 0) return outcome;
    memset(result, 0, (size_t)(n * (COLUMN_CURVATURE + n)) * sizeof *result);
    memcpy(result + COLUMN_MODE * n, in + call.own[0].start, (size_t)n * sizeof *result);
    Latent latent;
    if (open_latent(&latent, context, &call, in, result) && climb(&latent)) check_blocks(&latent);
    result[COLUMN_LIKELIHOOD * n] = latent.likelihood;
    const BmodStatus status = close_latent(&latent);
    return status == BMOD_OK ? outcome : -(int64_t)status;
}

/* Scales a direction to the steps for differences, and returns what it was divided by. */
static double fit_to_steps(const Latent *latent, double *direction) {
    double scale = DBL_MIN;
    for (int i = 0; i < latent->n; i++) scale = fmax(scale, fabs(direction[i]) / latent->steps[i]);
    for (int i = 0; i < latent->n; i++) direction[i] /= scale;
    return scale;
}

static void add_derivative(Latent *latent, const Stencil stencil, const double *direction, double weight,
                           double *total) {
    if (!sample_line(latent, direction))
        callback_give_up(&latent->f,
                         "Laplace's approximation has no derivative, at the edge of the likelihood's domain",
                         0);
    for (int i = 0; i < latent->n_partials; i++) total[i] += weight * apply(latent, stencil, i);
}

/* A column's part is the gradient of v' W e, and 4 v' W e is the curvature along e + v less that along e - v.
 */
static void add_through_curvature(Latent *latent, const double *curvature_adj, double *total) {
    double *v = new_array(latent, latent->n), *line = new_array(latent, latent->n);
    for (int column = 0; column < latent->block_size; column++) {
        for (int i = 0; i < latent->n; i++)
            v[i] = curvature_adj[place_in_block(latent, i, column)] /
                   latent->steps[i - i % latent->block_size + column];
        const double scale = fit_to_steps(latent, v);
        for (int sign = -1; sign <= 1; sign += 2) {
            aim_at_column(latent, column, line);
            for (int i = 0; i < latent->n; i++) line[i] = (line[i] + sign * v[i]) / 2;
            add_derivative(latent, second_derivative, line, -sign * scale, total);
        }
    }
}

/* At the mode a = l', and theta = K l' gives (I + K W) d theta = dK a + K dl'. */
static void add_adjoints(Latent *latent, double *adj, double *in_adj) {
    const int64_t n = latent->n;
    double *total = new_array(latent, latent->n_partials), *u = new_array(latent, n),
           *line = new_array(latent, n);
    cblas_daxpy(latent->n_partials, adj[COLUMN_LIKELIHOOD * n], sample(latent, 0), 1, total, 1);
    cblas_daxpy(latent->n, 1, adj + COLUMN_MODE * n, 1, total, 1);
    double *pull_adj = adj + COLUMN_PULL * n;
    add_derivative(latent, first_derivative, pull_adj, fit_to_steps(latent, pull_adj), total);
    add_through_curvature(latent, adj + COLUMN_CURVATURE * n, total);
    factor(latent, false);
    solve(latent, total, u, line);
    const SolverCall *call = latent->f.call;
    cblas_dger(CblasColMajor, latent->n, latent->n, 1, u, 1, latent->pull, 1,
               in_adj + call->end + RESULT_HEAD, latent->n);
    add_derivative(latent, first_derivative, line, fit_to_steps(latent, line), total);
    for (int64_t p = 0; p < call->n_varying; p++) in_adj[latent->f.varying[p]] += total[n + p];
}

BMOD_KERNEL_ADJOINT(laplace) {
    const SolverCall call = solver_unpack(in, false, 1);
    const BmodPacked packed = bmod_unpack(result, &(int64_t){0});
    double *found =
        memcpy(bmod_array_new(packed.count), result + packed.start, (size_t)packed.count * sizeof *result);
    Latent latent;
    if (open_latent(&latent, context, &call, in, found) && find_curvature(&latent))
        add_adjoints(&latent, result_adj + packed.start, in_adj);
    free(found);
    return close_latent(&latent);
}
