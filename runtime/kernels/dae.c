/* Differential-algebraic equations F(t, y, y', theta) = 0 of index 1, by the Radau IIA method of order 5
 * (Hairer and Wanner 1996, IV.5 and VI.1). A step solves for the slopes K at three nodes, the last at its
 * end: F(t + c_i h, y + h sum_j a_ij K_j, K_i, theta) = 0. The sensitivities are the derivatives of that.
 * Each step is also taken in two halves, to estimate its error.
 *
 * The solution z is y and then its derivative along each column: the varying elements of theta, then y0 if it
 * varies, then t0 if it does. After the result come z and the slope at each time, so the adjoint only
 * multiplies. */
#include "runtime/kernels/callback.h"

#include <float.h>
#include <gsl/gsl_cblas.h>
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

enum { OWN_TIME, OWN_STATE, OWN_SLOPE, N_OWN };
enum { RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE, MOST_STEPS };
enum { N_STAGES = 3, ORDER = 5, MOST_ITERATIONS = 10, RESULT_HEAD = BMOD_PACKED_SIZES + 2 };

#define ROOT_6 2.449489742783178
static const double nodes[N_STAGES] = {(4 - ROOT_6) / 10, (4 + ROOT_6) / 10, 1};
static const double weights[N_STAGES][N_STAGES] = {
    {(88 - 7 * ROOT_6) / 360, (296 - 169 * ROOT_6) / 1800, (-2 + 3 * ROOT_6) / 225},
    {(296 + 169 * ROOT_6) / 1800, (88 + 7 * ROOT_6) / 360, (-2 - 3 * ROOT_6) / 225},
    {(16 - ROOT_6) / 36, (16 + ROOT_6) / 36, 1.0 / 9}};

/* Below the first, an estimate of the error would be rounding. Above the second, steps are too long for it.
 */
static const double least_relative_tolerance = 1e-13, most_relative_tolerance = 1e-4;
/* Of the tolerances, for what Newton's method leaves. */
static const double newton_share = 0.03;

typedef struct {
    const SolverCall *call;
    Callback f;
    int64_t n, n_columns, size; /* the last is that of z */
    double relative_tolerance;
    double t, *z, *slope;
    double *slopes, *change; /* K, and a correction or a derivative of it */
    /* A row for each residual at each node: its derivatives in K, in y and in the varying elements of theta.
     */
    double *by_slopes, *by_state, *by_theta;
    gsl_permutation pivots;
    double *whole, *halves, *trial_slope; /* where a step would end */
} Dae;

static Dae describe(const SolverCall *call) {
    const BmodPacked *own = call->own;
    Dae dae = {.call = call, .n = own[OWN_STATE].count};
    dae.n_columns = call->n_varying + (own[OWN_STATE].varies ? dae.n : 0) + own[OWN_TIME].varies;
    dae.size = dae.n * (1 + dae.n_columns);
    dae.relative_tolerance =
        fmax(least_relative_tolerance, fmin(call->controls[RELATIVE_TOLERANCE], most_relative_tolerance));
    return dae;
}

static void allocate(Dae *dae, Arena *arena) {
    const int64_t m = N_STAGES * dae->n;
    dae->z = ARENA_ARRAY(arena, double, dae->size);
    dae->whole = ARENA_ARRAY(arena, double, dae->size);
    dae->halves = ARENA_ARRAY(arena, double, dae->size);
    dae->slope = ARENA_ARRAY(arena, double, dae->n);
    dae->trial_slope = ARENA_ARRAY(arena, double, dae->n);
    dae->slopes = ARENA_ARRAY(arena, double, m);
    dae->change = ARENA_ARRAY(arena, double, m);
    dae->by_slopes = ARENA_ARRAY(arena, double, (m * m));
    dae->by_state = ARENA_ARRAY(arena, double, (m * dae->n));
    dae->by_theta = ARENA_ARRAY(arena, double, (m * dae->call->n_varying));
    dae->pivots = (gsl_permutation){(size_t)m, ARENA_ARRAY(arena, size_t, m)};
}

static void copy(double *to, const double *from, int64_t count) {
    memcpy(to, from, (size_t)count * sizeof *to);
}

/* In tolerances. */
static double measure(const Dae *dae, double error, double size) {
    return fabs(error) / (dae->call->controls[ABSOLUTE_TOLERANCE] + dae->relative_tolerance * size);
}

/* How far element i has moved at a node, for a step of 1. */
static double advance_at(const Dae *dae, int stage, const double *slopes, int64_t i) {
    return cblas_ddot(N_STAGES, weights[stage], 1, slopes + i, (int)dae->n);
}

static bool differentiate_stage(Dae *dae, int stage, double step) {
    const SolverCall *call = dae->call;
    const int64_t n = dae->n;
    const double *by_state = dae->f.in_adj + call->own[OWN_STATE].start;
    const double *by_slope = dae->f.in_adj + call->own[OWN_SLOPE].start;
    for (int64_t i = 0, row = stage * n; i < n; i++, row++) {
        if (!callback_differentiate_one(&dae->f, i)) return false;
        copy(dae->by_state + row * n, by_state, n);
        for (int64_t p = 0; p < call->n_varying; p++)
            dae->by_theta[row * call->n_varying + p] = dae->f.in_adj[dae->f.varying[p]];
        for (int other = 0; other < N_STAGES; other++)
            for (int64_t j = 0; j < n; j++)
                dae->by_slopes[(row * N_STAGES + other) * n + j] =
                    step * weights[stage][other] * by_state[j] + (other == stage ? by_slope[j] : 0);
    }
    return true;
}

/* Leaves the residuals in `change` and, if asked, their derivatives, with `by_slopes` factored. */
static bool evaluate_stages(Dae *dae, double t, double step, const double *y, bool wants_derivatives) {
    const BmodPacked *own = dae->call->own;
    const int64_t n = dae->n;
    for (int stage = 0; stage < N_STAGES; stage++) {
        dae->f.in[own[OWN_TIME].start] = t + nodes[stage] * step;
        for (int64_t i = 0; i < n; i++)
            dae->f.in[own[OWN_STATE].start + i] = y[i] + step * advance_at(dae, stage, dae->slopes, i);
        copy(dae->f.in + own[OWN_SLOPE].start, dae->slopes + stage * n, n);
        if (!callback_evaluate(&dae->f, dae->change + stage * n)) return false;
        if (wants_derivatives && !differentiate_stage(dae, stage, step)) return false;
    }
    gsl_matrix_view matrix = gsl_matrix_view_array(dae->by_slopes, dae->pivots.size, dae->pivots.size);
    return !wants_derivatives || gsl_linalg_LU_decomp(&matrix.matrix, &dae->pivots, &(int){0}) == GSL_SUCCESS;
}

/* Turns `change` from a change of the residuals into that of K which would cause it. */
static bool solve_for_slopes(Dae *dae) {
    const size_t m = dae->pivots.size;
    gsl_matrix_view matrix = gsl_matrix_view_array(dae->by_slopes, m, m);
    gsl_vector_view change = gsl_vector_view_array(dae->change, m);
    return gsl_linalg_LU_svx(&matrix.matrix, &dae->pivots, &change.vector) == GSL_SUCCESS &&
           isfinite(cblas_dasum((int)m, dae->change, 1));
}

static bool find_slopes(Dae *dae, double t, double step, const double *y) {
    const int64_t n = dae->n;
    for (int stage = 0; stage < N_STAGES; stage++) copy(dae->slopes + stage * n, dae->trial_slope, n);
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        /* The first guess is only a straight line, so the Jacobian after it is far better. */
        if (!evaluate_stages(dae, t, step, y, iteration < 2) || !solve_for_slopes(dae)) return false;
        double largest = 0;
        for (int64_t at = 0; at < N_STAGES * n; at++) {
            dae->slopes[at] -= dae->change[at];
            largest = fmax(largest, measure(dae, step * dae->change[at],
                                            fabs(y[at % n]) + fabs(step * dae->slopes[at])));
        }
        if (largest <= newton_share) return true;
    }
    return false;
}

/* Moves z, and `trial_slope` with it. */
static bool take_step(Dae *dae, double t, double step, double *z) {
    const int64_t n = dae->n, n_varying = dae->call->n_varying;
    if (!find_slopes(dae, t, step, z) || (dae->n_columns && !evaluate_stages(dae, t, step, z, true)))
        return false;
    for (int64_t i = 0; i < n; i++) z[i] += step * advance_at(dae, N_STAGES - 1, dae->slopes, i);
    copy(dae->trial_slope, dae->slopes + (N_STAGES - 1) * n, n);
    for (int64_t p = 0; p < dae->n_columns; p++) {
        double *column = z + (1 + p) * n;
        for (int64_t row = 0; row < N_STAGES * n; row++)
            dae->change[row] = cblas_ddot((int)n, dae->by_state + row * n, 1, column, 1) +
                               (p < n_varying ? dae->by_theta[row * n_varying + p] : 0);
        if (!solve_for_slopes(dae)) return false;
        for (int64_t i = 0; i < n; i++) column[i] -= step * advance_at(dae, N_STAGES - 1, dae->change, i);
    }
    return true;
}

/* The error in tolerances of a step, which ends at `halves`. It is infinite if the step cannot be taken. */
static double try_step(Dae *dae, double step) {
    copy(dae->whole, dae->z, dae->size);
    copy(dae->halves, dae->z, dae->size);
    copy(dae->trial_slope, dae->slope, dae->n);
    if (!take_step(dae, dae->t, step, dae->whole)) return INFINITY;
    copy(dae->trial_slope, dae->slope, dae->n);
    if (!take_step(dae, dae->t, step / 2, dae->halves) ||
        !take_step(dae, dae->t + step / 2, step / 2, dae->halves))
        return INFINITY;
    double largest = 0;
    for (int64_t at = 0; at < dae->size; at++)
        largest = fmax(largest, measure(dae, dae->halves[at] - dae->whole[at],
                                        fabs(dae->halves[at]) + fabs(dae->z[at])));
    return largest;
}

/* `*step` is the next to try. A rejection by the function may only mean that a step was too long. */
static bool advance(Dae *dae, double until, double *step) {
    static const double safety = 0.8, least_factor = 0.2, most_factor = 5, shortest_share = 1e-20;
    const double span = until - dae->t;
    for (int64_t n_steps = 0; dae->t < until; n_steps++) {
        if (!(*step > 2 * DBL_EPSILON * fabs(dae->t) + shortest_share * span))
            return callback_give_up(
                &dae->f, "the DAE solver cannot get past time {}; it needs a system of index 1", dae->t);
        callback_forgive(&dae->f);
        if ((double)n_steps >= dae->call->controls[MOST_STEPS] || dae->f.status != BMOD_OK)
            return callback_give_up(&dae->f, "the DAE solver reaches its limit of steps at time {}", dae->t);
        const bool arrives = until - dae->t <= *step;
        const double tried = arrives ? until - dae->t : *step, error = try_step(dae, tried);
        if (error > 1 || !arrives)
            *step = tried * fmax(least_factor, fmin(safety * pow(error, -1.0 / (ORDER + 1)), most_factor));
        if (error > 1) continue;
        dae->t = arrives ? until : dae->t + tried;
        copy(dae->z, dae->halves, dae->size);
        copy(dae->slope, dae->trial_slope, dae->n);
    }
    return true;
}

static bool check_problem(Dae *dae, const double *times, int64_t n_times) {
    const int n = (int)dae->n;
    if (n == 0 || n_times == 0)
        return callback_reject(&dae->f, "a DAE needs at least one state and one time", 0);
    if (!isfinite(cblas_dasum(n, dae->z, 1) + cblas_dasum(n, dae->slope, 1) +
                  cblas_dasum((int)n_times, times, 1) + dae->t))
        return callback_reject(&dae->f, "a DAE's initial state, slope and times must be finite", 0);
    if (times[0] <= dae->t)
        return callback_reject(&dae->f, "a DAE's times must come after its initial time, {}", dae->t);
    for (int64_t k = 1; k < n_times; k++)
        if (times[k] < times[k - 1])
            return callback_reject(&dae->f, "a DAE's times must not decrease, but number {} does",
                                   (double)(k + 1));
    return true;
}

/* A later start is the same as a step back along the slope. */
static bool set_start(Dae *dae, const double *in) {
    const BmodPacked *own = dae->call->own;
    const int64_t n = dae->n;
    if (own[OWN_SLOPE].count != n)
        return callback_reject(&dae->f, "a DAE's initial slope must have the size of its state, {}",
                               (double)n);
    dae->t = in[own[OWN_TIME].start];
    copy(dae->z, in + own[OWN_STATE].start, n);
    copy(dae->slope, in + own[OWN_SLOPE].start, n);
    for (int64_t i = 0; i < n; i++) {
        if (own[OWN_STATE].varies) dae->z[(1 + dae->call->n_varying + i) * n + i] = 1;
        if (own[OWN_TIME].varies) dae->z[dae->n_columns * n + i] = -dae->slope[i];
    }
    return true;
}

static void solve(Dae *dae, const double *in, double *states) {
    static const double first_step_share = 0.01;
    const double *times = in + dae->call->times.start;
    const int64_t n = dae->n, n_times = dae->call->times.count;
    if (!set_start(dae, in) || !check_problem(dae, times, n_times)) return;
    double step = first_step_share * (times[0] - dae->t) + 4 * DBL_EPSILON * fabs(dae->t);
    for (int64_t k = 0; k < n_times && advance(dae, times[k], &step); k++) {
        double *kept = states + n_times * n + k * (dae->size + n);
        copy(states + k * n, dae->z, n);
        copy(kept, dae->z, dae->size);
        copy(kept + dae->size, dae->slope, n);
    }
}

BMOD_KERNEL(dae) {
    const SolverCall call = solver_unpack(in, true, N_OWN);
    Dae dae = describe(&call);
    int64_t outcome = 0;
    double *states = bmod_pack_result(context, buffer, 2, (int64_t[]){call.times.count, dae.n},
                                      call.times.count * (dae.size + dae.n), &outcome);
    if (outcome < 0) return outcome;
    Arena *arena = arena_new();
    allocate(&dae, arena);
    if (callback_open(&dae.f, context, &call, in, dae.n)) solve(&dae, in, states);
    callback_close(&dae.f);
    arena_free(arena);
    return dae.f.status == BMOD_OK ? outcome : -(int64_t)dae.f.status;
}

/* The initial slope is only a first guess, so nothing depends on it. */
BMOD_KERNEL_ADJOINT(dae) {
    const SolverCall call = solver_unpack(in, true, N_OWN);
    const Dae dae = describe(&call);
    const int64_t n = dae.n, stride = dae.size + n;
    const double *kept = result + RESULT_HEAD + call.times.count * n, *states_adj = result_adj + RESULT_HEAD;
    VaryingPlaces theta = solver_varying_places(&call, in);
    for (int64_t p = 0; p < dae.n_columns; p++) {
        const bool is_time = call.own[OWN_TIME].varies && p == dae.n_columns - 1;
        const int64_t place = p < call.n_varying ? solver_next_varying(&theta)
                              : is_time          ? call.own[OWN_TIME].start
                                                 : call.own[OWN_STATE].start + p - call.n_varying;
        for (int64_t k = 0; k < call.times.count; k++)
            in_adj[place] += cblas_ddot((int)n, states_adj + k * n, 1, kept + k * stride + (1 + p) * n, 1);
    }
    for (int64_t k = 0; k < call.times.count && call.times.varies; k++)
        in_adj[call.times.start + k] +=
            cblas_ddot((int)n, states_adj + k * n, 1, kept + k * stride + dae.size, 1);
    return BMOD_OK;
}
