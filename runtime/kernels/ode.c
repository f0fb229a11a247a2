/* Ordinary differential equations y' = f(t, y, theta), with forward sensitivities.
 *
 * GSL integrates y and then, column by column, S = dy/dp, for which S' = (df/dy) S + df/dp. The p are the
 * varying elements of theta, then y0 if it varies, then t0 if it does. After the result comes, for each time,
 * S and (if the times vary) f, so the adjoint only multiplies. */
#include "runtime/kernels/forcing.h"
#include "runtime/memory.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OWN_TIME, OWN_STATE, N_OWN };
enum { RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE, MOST_STEPS };

typedef struct {
    const SolverCall *call;
    int64_t n, n_columns; /* of S */
    int64_t n_kept;       /* for each time */
    Callback f;
    Times pulses; /* those still to come */
} Ode;

static Ode describe(const SolverCall *call) {
    Ode ode = {.call = call};
    const BmodPacked *own = call->own;
    ode.n = own[OWN_STATE].count;
    ode.n_columns = call->n_varying + (own[OWN_STATE].varies ? ode.n : 0) + own[OWN_TIME].varies;
    ode.n_kept = ode.n * (ode.n_columns + call->times.varies);
    return ode;
}

static int64_t system_size(const Ode *ode) { return ode->n * (1 + ode->n_columns); }

static bool evaluate(Ode *ode, double t, const double *y, double *slope) {
    ode->f.in[ode->call->own[OWN_TIME].start] = t;
    memcpy(ode->f.in + ode->call->own[OWN_STATE].start, y, (size_t)ode->n * sizeof *y);
    return callback_evaluate(&ode->f, slope);
}

/* GSL gives up at GSL_EBADFUNC, and tries a shorter step after any other failure. */
static int finite_status(const double *values, int64_t count) {
    double zero = 0;
    for (int64_t i = 0; i < count; i++) zero += 0 * values[i];
    return zero == 0 ? GSL_SUCCESS : GSL_EDOM;
}

static int slopes(double t, const double *z, double *slope, void *problem) {
    Ode *ode = problem;
    int64_t n = ode->n;
    if (!evaluate(ode, t, z, slope)) return GSL_EBADFUNC;
    const double *by_state = ode->f.in_adj + ode->call->own[OWN_STATE].start;
    for (int64_t i = 0; i < n && ode->n_columns; i++) {
        if (!callback_differentiate_one(&ode->f, i)) return GSL_EBADFUNC;
        for (int64_t p = 0; p < ode->n_columns; p++) {
            const double *column = z + (p + 1) * n;
            double total = p < ode->call->n_varying ? ode->f.in_adj[ode->f.varying[p]] : 0;
            for (int64_t k = 0; k < n; k++) total += by_state[k] * column[k];
            slope[(p + 1) * n + i] = total;
        }
    }
    return finite_status(slope, system_size(ode));
}

/* It only steers Newton's iteration, so the second derivatives that couple S to y are left out, and df/dy
 * repeats along the diagonal. The method does not use the derivative in time. */
static int jacobian(double t, const double *z, double *by_rows, double *by_time, void *problem) {
    Ode *ode = problem;
    int64_t n = ode->n, size = system_size(ode);
    if (!evaluate(ode, t, z, by_time)) return GSL_EBADFUNC;
    memset(by_time, 0, (size_t)size * sizeof(double));
    memset(by_rows, 0, (size_t)(size * size) * sizeof(double));
    for (int64_t i = 0; i < n; i++) {
        if (!callback_differentiate_one(&ode->f, i)) return GSL_EBADFUNC;
        for (int64_t block = 0; block < size; block += n)
            memcpy(by_rows + (block + i) * size + block, ode->f.in_adj + ode->call->own[OWN_STATE].start,
                   (size_t)n * sizeof(double));
    }
    return finite_status(by_rows, n * size);
}

static bool check_problem(Ode *ode, const double *in) {
    const SolverCall *call = ode->call;
    const double *times = in + call->times.start, t0 = in[call->own[OWN_TIME].start];
    if (ode->n == 0 || call->times.count == 0)
        return callback_reject(&ode->f, "an ODE needs at least one state and one time", 0);
    if (finite_status(in + call->own[OWN_STATE].start, ode->n) || finite_status(times, call->times.count) ||
        !isfinite(t0))
        return callback_reject(&ode->f, "an ODE's initial state and times must be finite", 0);
    if (times[0] <= t0)
        return callback_reject(&ode->f, "an ODE's times must come after its initial time, {}", t0);
    for (int64_t k = 1; k < call->times.count; k++)
        if (times[k] < times[k - 1])
            return callback_reject(&ode->f, "an ODE's times must not decrease, but number {} does",
                                   (double)(k + 1));
    return true;
}

/* z starts as zeros. A later start is the same as a step back along f. */
static bool set_start(Ode *ode, const double *in, double *z) {
    const BmodPacked *own = ode->call->own;
    int64_t n = ode->n;
    memcpy(z, in + own[OWN_STATE].start, (size_t)n * sizeof *z);
    for (int64_t i = 0; i < n && own[OWN_STATE].varies; i++) z[(1 + ode->call->n_varying + i) * n + i] = 1;
    if (!own[OWN_TIME].varies) return true;
    double *by_start = z + ode->n_columns * n;
    if (!evaluate(ode, in[own[OWN_TIME].start], z, by_start)) return false;
    for (int64_t i = 0; i < n; i++) by_start[i] *= -1;
    return true;
}

/* A state that starts near or below the absolute tolerance would have no correct digits, so for it and its
 * sensitivities that is scaled down. One that starts at 0 goes by the largest; and a
 * start that is vanishingly small stands for nothing. */
static double *tolerance_scales(const Ode *ode, const double *start) {
    static const double largest_share = 1e-5, least_scale = 1e-15;
    double *scales = bmod_array_new(system_size(ode)), largest = 0;
    for (int64_t i = 0; i < ode->n; i++) largest = fmax(largest, fabs(start[i]));
    for (int64_t at = 0; at < system_size(ode); at++) {
        const double size = start[at % ode->n] == 0 ? largest : fabs(start[at % ode->n]);
        const double scale = largest_share * size / ode->call->controls[ABSOLUTE_TOLERANCE];
        scales[at] = scale < least_scale ? 1 : fmin(scale, 1);
    }
    return scales;
}

/* The multistep methods start at first order, so with a far shorter step. */
static gsl_odeiv2_driver *new_driver(const Ode *ode, const gsl_odeiv2_system *system, const double *start,
                                     double first_interval) {
    const SolverCall *call = ode->call;
    const gsl_odeiv2_step_type *type = gsl_odeiv2_step_rkck;
    if (call->method != BMOD_RUNGE_KUTTA)
        type = call->method == BMOD_BDF ? gsl_odeiv2_step_msbdf : gsl_odeiv2_step_msadams;
    double step = first_interval * (call->method == BMOD_RUNGE_KUTTA ? 0.1 : 1e-6);
    double *scales = tolerance_scales(ode, start);
    gsl_odeiv2_driver *driver =
        gsl_odeiv2_driver_alloc_scaled_new(system, type, step, call->controls[ABSOLUTE_TOLERANCE],
                                           call->controls[RELATIVE_TOLERANCE], 1, 0, scales);
    free(scales);
    if (driver)
        gsl_odeiv2_driver_set_nmax(driver, (unsigned long)fmin(ceil(call->controls[MOST_STEPS]), 1e18));
    return driver;
}

static bool advance(Ode *ode, gsl_odeiv2_driver *driver, double *t, double until, double *z) {
    int status = gsl_odeiv2_driver_apply(driver, t, until, z);
    if (status == GSL_EMAXITER)
        return callback_give_up(&ode->f, "the ODE solver reaches its limit of steps at time {}", *t);
    return (status == GSL_SUCCESS && ode->f.status == BMOD_OK) ||
           callback_give_up(&ode->f, "the ODE solver cannot get past time {}", *t);
}

/* The error control sees a pulse only if a step ends within it. */
static bool advance_by_pulses(Ode *ode, gsl_odeiv2_driver *driver, double *t, double until, double *z) {
    for (Times *pulses = &ode->pulses; pulses->count && *pulses->items < until;
         pulses->items++, pulses->count--)
        if (*pulses->items > *t && !advance(ode, driver, t, *pulses->items, z)) return false;
    return advance(ode, driver, t, until, z);
}

static void integrate(Ode *ode, const double *in, double *states, double *z) {
    const SolverCall *call = ode->call;
    const double *times = in + call->times.start;
    int64_t n = ode->n;
    double t = in[call->own[OWN_TIME].start], *kept = states + call->times.count * n;
    gsl_odeiv2_system system = {slopes, jacobian, (size_t)system_size(ode), ode};
    gsl_odeiv2_driver *driver = new_driver(ode, &system, z, times[0] - t);
    if (!driver) {
        callback_reject(&ode->f, "the ODE solver cannot start on {} equations", (double)system.dimension);
        return;
    }
    Arena *arena = arena_new();
    if (call->reads_time) ode->pulses = forcing_find_pulses(arena, &ode->f, t, times[call->times.count - 1]);
    for (int64_t k = 0; k < call->times.count && advance_by_pulses(ode, driver, &t, times[k], z);
         k++, kept += ode->n_kept) {
        memcpy(states + k * n, z, (size_t)n * sizeof *z);
        memcpy(kept, z + n, (size_t)(n * ode->n_columns) * sizeof *z);
        if (call->times.varies && !evaluate(ode, t, z, kept + n * ode->n_columns)) break;
    }
    arena_free(arena);
    gsl_odeiv2_driver_free(driver);
}

BMOD_KERNEL(ode) {
    SolverCall call = solver_unpack(in, true, N_OWN);
    Ode ode = describe(&call);
    int64_t outcome = 0, n_times = call.times.count;
    double *states =
        bmod_pack_result(context, buffer, 2, (int64_t[]){n_times, ode.n}, n_times * ode.n_kept, &outcome);
    if (outcome < 0) return outcome;
    double *z = bmod_array_new(system_size(&ode));
    if (callback_open(&ode.f, context, &call, in, ode.n) && check_problem(&ode, in) && set_start(&ode, in, z))
        integrate(&ode, in, states, z);
    callback_close(&ode.f);
    free(z);
    return ode.f.status == BMOD_OK ? outcome : -(int64_t)ode.f.status;
}

static double dot(const double *x, const double *y, int64_t count) {
    double total = 0;
    for (int64_t i = 0; i < count; i++) total += x[i] * y[i];
    return total;
}

BMOD_KERNEL_ADJOINT(ode) {
    SolverCall call = solver_unpack(in, true, N_OWN);
    Ode ode = describe(&call);
    int64_t n = ode.n, *places = bmod_resize(NULL, ode.n_columns + 1, sizeof *places),
            *next = places + call.n_varying;
    solver_find_varying(&call, in, places);
    for (int64_t i = 0; i < n && call.own[OWN_STATE].varies; i++) *next++ = call.own[OWN_STATE].start + i;
    *next = call.own[OWN_TIME].start;
    BmodPacked states = bmod_unpack(result, &(int64_t){0});
    for (int64_t k = 0; k < call.times.count; k++) {
        const double *adj = result_adj + states.start + k * n,
                     *kept = result + states.start + states.count + k * ode.n_kept;
        for (int64_t p = 0; p < ode.n_columns; p++) in_adj[places[p]] += dot(adj, kept + p * n, n);
        if (call.times.varies) in_adj[call.times.start + k] += dot(adj, kept + ode.n_columns * n, n);
    }
    free(places);
    return BMOD_OK;
}
