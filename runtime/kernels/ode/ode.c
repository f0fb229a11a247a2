/* The kernel of ordinary differential equations. Whatever method is asked for, it steps explicitly for as
 * long as that pays, and then implicitly.
 *
 * After the result comes z (system.h) at each time and then, if the times vary, the slope at each. So the
 * adjoint only multiplies. The room for the work follows, so that a solve allocates nothing. */
#include "runtime/instance.h"
#include "runtime/kernels/ode/methods.h"

#include <stdlib.h>

/* The errors of the steps add up, so each may have only a share of the tolerances. The explicit method
 * estimates the error of a lower order than it goes on with, which is margin enough. */
static const double explicit_share = 1, implicit_share = 0.04;

/* Below the first, an estimate of the error would be rounding. Above the second, steps are too long for it.
 */
static const double least_relative_tolerance = 2e-14, most_relative_tolerance = 1e-4;

/* Of the first interval. */
static const double first_step_share = 0.1;

enum { RESULT_HEAD = BMOD_PACKED_SIZES + 2 };

static Ode describe(const SolverCall *call, const double *in) {
    const BmodPacked *own = call->own;
    Ode ode = {.call = call, .in = in, .n = own[OWN_STATE].count, .t = in[own[OWN_TIME].start]};
    ode.n_columns = call->n_varying + (own[OWN_STATE].varies ? ode.n : 0) + own[OWN_TIME].varies;
    ode.sensitivities = (Directions){.stride = ode_arguments_size(call),
                                     .n_groups = ode_groups_for(ode.n_columns),
                                     .wants_derivatives = ode.n_columns > 0};
    ode.size = ode.sensitivities.n_groups * ode.n * DUAL;
    ode.times = in + call->times.start;
    ode.n_times = call->times.count;
    return ode;
}

/* Places in the result's buffer. */
static int64_t solution_start(const Ode *ode) {
    return bmod_whole_lanes(RESULT_HEAD + ode->n_times * ode->n);
}
static int64_t slopes_start(const Ode *ode) { return solution_start(ode) + ode->n_times * ode->size; }
static int64_t kept_end(const Ode *ode) {
    return slopes_start(ode) + (ode->call->times.varies ? ode->n_times * ode->n : 0);
}

/* Begins the result, and returns its elements; NULL if there is no memory. */
static double *claim_room(Ode *ode, BmodContext *context, int64_t buffer) {
    const int64_t z = bmod_whole_lanes(kept_end(ode)), arguments = z + 2 * ode->size;
    const int64_t work = arguments + ode->sensitivities.n_groups * ode->sensitivities.stride;
    const int64_t end = work + runge_kutta_room(ode) + linear_room(ode);
    double *states = bmod_pack_result(context, buffer, 2, (int64_t[]){ode->n_times, ode->n},
                                      end - RESULT_HEAD - ode->n_times * ode->n, &(int64_t){0});
    if (!states) return NULL;
    double *room = states - RESULT_HEAD;
    ode->solution = room + solution_start(ode);
    ode->z = room + z;
    ode->absolute_tolerances = ode->z + ode->size;
    ode->sensitivities.arguments = room + arguments;
    ode->work = room + work;
    return states;
}

static bool check_problem(Ode *ode) {
    if (ode->n == 0 || ode->n_times == 0)
        return callback_reject(&ode->f, "an ODE needs at least one state and one time", 0);
    if (!ode_is_finite(ode->in + ode->call->own[OWN_STATE].start, ode->n) ||
        !ode_is_finite(ode->times, ode->n_times) || !isfinite(ode->times[ode->n_times - 1] - ode->t))
        return callback_reject(&ode->f, "an ODE's initial state and times must be finite", 0);
    if (ode->times[0] <= ode->t)
        return callback_reject(&ode->f, "an ODE's times must come after its initial time, {}", ode->t);
    for (int64_t k = 1; k < ode->n_times; k++)
        if (ode->times[k] < ode->times[k - 1])
            return callback_reject(&ode->f, "an ODE's times must not decrease, but number {} does",
                                   (double)(k + 1));
    return true;
}

/* A later start is the same as a step back along f. */
BMOD_INLINE bool set_start(Ode *ode) {
    const BmodPacked *own = ode->call->own;
    const Directions *groups = &ode->sensitivities;
    const int64_t n = ode->n;
    for (int64_t g = 0; g < groups->n_groups; g++) {
        ode_lay_arguments(ode, g * COLUMNS_IN_DUAL, groups->arguments + g * groups->stride);
        for (int64_t i = 0; i < n; i++)
            LANES(ode->z, (g * n + i) * DUAL) = ode->in[own[OWN_STATE].start + i] * dual_one;
    }
    for (int64_t i = 0; i < n && own[OWN_STATE].varies; i++)
        ode->z[ode_place(ode, i, ode->call->n_varying + i)] = 1;
    if (!own[OWN_TIME].varies) return true;
    if (!ode_evaluate_values(ode, ode->t, ode->z, ode->work)) return false;
    for (int64_t i = 0; i < n; i++) ode->z[ode_place(ode, i, ode->n_columns - 1)] = -ode->work[i * DUAL];
    return true;
}

/* A state that starts near or below the absolute tolerance would have no correct digits, so for it and its
 * sensitivities that is scaled down. One that starts at 0 goes by the largest; and a start that is
 * vanishingly small stands for nothing. */
BMOD_INLINE void set_tolerances(Ode *ode, double share) {
    static const double largest_share = 1e-5, least_scale = 1e-15;
    const double *start = ode->in + ode->call->own[OWN_STATE].start,
                 asked = ode->call->controls[ABSOLUTE_TOLERANCE];
    double largest = 0;
    for (int64_t i = 0; i < ode->n; i++)
        if (fabs(start[i]) > largest) largest = fabs(start[i]);
    for (int64_t i = 0; i < ode->n; i++) {
        const double scaled = largest_share * (start[i] == 0 ? largest : fabs(start[i]));
        const double tolerance = share * (scaled < asked && scaled >= least_scale * asked ? scaled : asked);
        for (int64_t at = i * DUAL; at < ode->size; at += ode->n * DUAL)
            LANES(ode->absolute_tolerances, at) = tolerance + (BmodLanes){0};
    }
    const double relative = fmin(ode->call->controls[RELATIVE_TOLERANCE], most_relative_tolerance);
    ode->relative_tolerance = fmax(share * relative, least_relative_tolerance);
}

/* `*bdf` is NULL until the system is found to be stiff. */
BMOD_INLINE void advance(Ode *ode, Bdf **bdf, double until) {
    if (!*bdf && ode->t < until) runge_kutta_advance(ode, until);
    if (ode->f.status != BMOD_OK || ode->t >= until) return;
    if (!*bdf) {
        set_tolerances(ode, implicit_share);
        *bdf = bdf_start(ode);
    }
    bdf_advance(*bdf, until);
}

/* A jump makes the past steps useless, and starts a transient for which an explicit method is best. */
BMOD_INLINE void cross_jump(Ode *ode, Bdf **bdf, double resume) {
    if (*bdf) set_tolerances(ode, explicit_share);
    free(*bdf);
    *bdf = NULL;
    ode->t = resume;
    double time = 0;
    for (double *out; (out = ode_next_due(ode, resume, &time));)
        memcpy(out, ode->z, (size_t)ode->size * sizeof *out);
}

BMOD_INLINE void integrate(Ode *ode) {
    set_tolerances(ode, explicit_share);
    if (linear_solve(ode) || ode->f.status != BMOD_OK) return;
    ode->step = first_step_share * (ode->times[0] - ode->t) + 4 * DBL_EPSILON * fabs(ode->t);
    ode->steps_left = ode->call->controls[MOST_STEPS];
    int64_t n_stops = 0;
    Stop *stops = ode->call->reads_time ? forcing_find_stops(ode, &n_stops) : NULL;
    Bdf *bdf = NULL;
    for (int64_t k = 0; k < n_stops && ode->f.status == BMOD_OK; k++) {
        ode->steps_left++; /* the limit is on the steps that the tolerances need */
        advance(ode, &bdf, stops[k].time);
        if (stops[k].resume > stops[k].time) cross_jump(ode, &bdf, stops[k].resume);
    }
    if (ode->f.status == BMOD_OK) advance(ode, &bdf, ode->times[ode->n_times - 1]);
    free(bdf);
    free(stops);
}

BMOD_VECTORISED static void solve(Ode *ode, double *states) {
    if (!check_problem(ode) || !set_start(ode)) return;
    integrate(ode);
    double *slopes = states - RESULT_HEAD + slopes_start(ode);
    for (int64_t k = 0; k < ode->n_times && ode->f.status == BMOD_OK; k++) {
        const double *z = ode->solution + k * ode->size;
        for (int64_t i = 0; i < ode->n; i++) states[k * ode->n + i] = z[i * DUAL];
        if (ode->call->times.varies && ode_evaluate_values(ode, ode->times[k], z, ode->work))
            for (int64_t i = 0; i < ode->n; i++) slopes[k * ode->n + i] = ode->work[i * DUAL];
    }
}

BMOD_KERNEL(ode) {
    const SolverCall call = solver_unpack(in, true, N_OWN);
    Ode ode = describe(&call, in);
    double *states = claim_room(&ode, context, buffer);
    if (!states) return -BMOD_FAULT;
    const bool is_plain = call.form == BMOD_ODE_PLAIN;
    if (!is_plain) ode.compiled = bmod_evaluator_of(context)->instance->model->auxiliaries[call.number];
    if (is_plain ? callback_open(&ode.f, context, &call, in, ode.n) : callback_begin(&ode.f, context, &call))
        solve(&ode, states);
    if (is_plain) callback_close(&ode.f);
    return ode.f.status == BMOD_OK ? kept_end(&ode) : -(int64_t)ode.f.status;
}

/* Adds to the adjoints of the arguments what one group's columns give. */
BMOD_VECTORISED static void add_group(const Ode *ode, int64_t group, const double *solution,
                                      const double *states_adj, VaryingPlaces *theta, double *in_adj) {
    const BmodPacked *own = ode->call->own;
    const int64_t n = ode->n, n_varying = ode->call->n_varying;
    BmodLanes total = {0};
    for (int64_t k = 0; k < ode->n_times; k++) {
        BmodLanes at_time = {0};
        for (int64_t i = 0; i < n; i++)
            at_time += states_adj[k * n + i] * LANES(solution, k * ode->size + (group * n + i) * DUAL);
        total += at_time;
    }
    for (int64_t lane = 1, p = group * COLUMNS_IN_DUAL; lane < DUAL && p < ode->n_columns; lane++, p++) {
        const bool is_time = own[OWN_TIME].varies && p == ode->n_columns - 1;
        in_adj[p < n_varying ? solver_next_varying(theta)
               : is_time     ? own[OWN_TIME].start
                             : own[OWN_STATE].start + p - n_varying] += total[lane];
    }
}

BMOD_KERNEL_ADJOINT(ode) {
    const SolverCall call = solver_unpack(in, true, N_OWN);
    const Ode ode = describe(&call, in);
    const double *states_adj = result_adj + RESULT_HEAD, *slopes = result + slopes_start(&ode);
    VaryingPlaces theta = solver_varying_places(&call, in);
    for (int64_t group = 0; group < ode.sensitivities.n_groups; group++)
        add_group(&ode, group, result + solution_start(&ode), states_adj, &theta, in_adj);
    for (int64_t k = 0; k < ode.n_times && call.times.varies; k++)
        for (int64_t at = k * ode.n; at < (k + 1) * ode.n; at++)
            in_adj[call.times.start + k] += states_adj[at] * slopes[at];
    return BMOD_OK;
}
