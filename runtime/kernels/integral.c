/* Integrals of f(x, xc, theta) over x. As in Stan, a range that holds 0 is cut there; xc is the nearer end of
 * x's part less x, without rounding, or NaN if a limit is infinite. The partial derivatives are integrated
 * together, and each jump of f adds what its movement sweeps. */
#include "runtime/kernels/callback.h"
#include "runtime/kernels/quadrature.h"

#include <float.h>
#include <math.h>

enum { OWN_POINT, OWN_COMPLEMENT, N_OWN };
enum { RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE };

typedef struct {
    Callback f;
    Arena *arena;
    const double *in;
    double lower, upper;
    double hints[MOST_HINTS];
    Integrand integrand;
    double pivot; /* the end that stays, while the derivative in the other is found */
} Integral;

static double complement(const Integral *integral, Abscissa at) {
    if (isinf(integral->lower) || isinf(integral->upper)) return NAN;
    const bool spans_zero = integral->lower < 0 && integral->upper > 0,
               is_negative = at.anchor + at.offset < 0;
    const double lower = spans_zero && !is_negative ? 0 : integral->lower;
    const double upper = spans_zero && is_negative ? 0 : integral->upper;
    const double below = lower - at.anchor - at.offset, above = upper - at.anchor - at.offset;
    return -below < above ? below : above;
}

static bool call_at(Integral *integral, Abscissa at, double *value) {
    Callback *f = &integral->f;
    f->in[f->call->own[OWN_POINT].start] = at.anchor + at.offset;
    f->in[f->call->own[OWN_COMPLEMENT].start] = complement(integral, at);
    return callback_evaluate(f, value) && isfinite(*value);
}

/* Partial derivatives are integrated in this unit, which makes them comparable with the value. */
static double unit_of(const Integral *integral, int64_t k) {
    return 1 + fmin(fabs(integral->in[integral->f.varying[k]]), 1 / DBL_EPSILON);
}

/* The value, and then its partial derivatives. */
static bool evaluate(void *context, Abscissa at, int64_t count, double *values) {
    Integral *integral = context;
    Callback *f = &integral->f;
    bool is_defined = call_at(integral, at, values) && (count == 1 || callback_differentiate_one(f, 0));
    for (int64_t k = 1; is_defined && k < count; k++) {
        values[k] = f->in_adj[f->varying[k - 1]] * unit_of(integral, k - 1);
        /* A tail that has underflowed can give 0 times infinity. */
        if (values[0] == 0 && isnan(values[k])) values[k] = 0;
        is_defined = isfinite(values[k]);
    }
    callback_forgive(f);
    return is_defined;
}

/* Unlike other solvers' controls, these may be 0. No tolerance is finer than a sum's rounding. */
static SolverCall unpack_call(const double *in) {
    static const double least_controls[N_CONTROLS] = {64 * DBL_EPSILON, DBL_MIN, 1};
    SolverCall call = solver_unpack(in, false, N_OWN);
    for (int i = 0; i < N_CONTROLS; i++)
        if (call.controls[i] == 0) call.controls[i] = least_controls[i];
    return call;
}

static bool open_integral(Integral *integral, BmodContext *context, const SolverCall *call,
                          const double *in) {
    *integral = (Integral){
        .arena = arena_new(), .in = in, .lower = in[call->own[0].start], .upper = in[call->own[1].start]};
    if (!callback_open(&integral->f, context, call, in, 1)) return false;
    const int n_hints = solver_gather_hints(integral->f.call, integral->f.in, integral->hints);
    integral->integrand = (Integrand){
        evaluate, integral, 1, integral->hints, n_hints, true, call->controls[ABSOLUTE_TOLERANCE]};
    return integral->lower <= integral->upper ||
           callback_reject(&integral->f, "the lower limit of an integral, {}, must not exceed the upper",
                           integral->lower);
}

static BmodStatus close_integral(Integral *integral) {
    arena_free(integral->arena);
    callback_close(&integral->f);
    return integral->f.status;
}

/* If the function rejects the point, its own message is the one that stays. */
static void give_up_at(Integral *integral, Abscissa at) {
    call_at(integral, at, &(double){0});
    callback_give_up(&integral->f, "the integrand or its derivative is not finite at {}",
                     at.anchor + at.offset);
}

static Quadrature integrate(Integral *integral) {
    const double tolerance = integral->f.call->controls[RELATIVE_TOLERANCE];
    const Quadrature found = quadrature_integrate(integral->arena, &integral->integrand, integral->lower,
                                                  integral->upper, tolerance);
    /* 0 is right for a far tail, so the point stands, but the mass may also be hidden or too small for a
     * double. */
    if (found.only_underflows)
        callback_doubt(&integral->f, "an integrand underflowed to 0 wherever it was tried", 0);
    if (found.status == QUADRATURE_UNDEFINED) give_up_at(integral, found.undefined_at);
    if (found.status == QUADRATURE_INACCURATE)
        callback_give_up(&integral->f, "the integral does not converge to the relative tolerance {}",
                         tolerance);
    return found;
}

BMOD_KERNEL(integral) {
    SolverCall call = unpack_call(in);
    int64_t outcome = 0;
    double *value = bmod_pack_result(context, buffer, 0, NULL, 0, &outcome);
    if (outcome < 0) return outcome;
    Integral integral;
    if (open_integral(&integral, context, &call, in)) *value = *integrate(&integral).integrals;
    BmodStatus status = close_integral(&integral);
    return status == BMOD_OK ? outcome : -(int64_t)status;
}

/* How fast a jump moves with the argument at `place`. No derivative passes through a comparison, so this is a
 * central difference, with a step that keeps the jump within half of its clearance. */
static double jump_speed(Integral *integral, const Jump *jump, int64_t place) {
    const double centre = integral->in[place];
    double step = 1e-6 * (centre == 0 ? 1 : fabs(centre)), shift = INFINITY;
    while (centre + step != centre && !(fabs(shift) < jump->clearance)) {
        step /= 8;
        shift = 0;
        for (int side = -1; side <= 1; side += 2) {
            double ends[] = {jump->place - jump->clearance, jump->place + jump->clearance};
            integral->f.in[place] = centre + side * step;
            integrand_find_jump(&integral->integrand, 0, jump->before, jump->after, ends, &(double){0});
            shift += side * (ends[0] - jump->place);
        }
    }
    integral->f.in[place] = centre;
    return isfinite(shift) ? shift / (2 * step) : 0;
}

/* Where a formula is 0 / 0 at the limit itself, it is taken just inside. An infinite value is no failure,
 * since a limit that may vary is often a constant, whose adjoint goes nowhere. */
static double value_at_limit(Integral *integral, int side) {
    const double limit = side ? integral->upper : integral->lower;
    const double inwards = (side ? -DBL_EPSILON : DBL_EPSILON) * fmax(fabs(limit), 1);
    double value = NAN;
    evaluate(integral, (Abscissa){limit, 0}, 1, &value);
    if (isnan(value)) evaluate(integral, (Abscissa){limit, inwards}, 1, &value);
    return value;
}

/* The value, and what it adds to the derivative in one limit, times limit - p. The part of the range that
 * ends there stretches from its other end p, and x - p and xc with it: f + (x - p) df/dx + xc df/dxc. */
static bool evaluate_stretching(void *context, Abscissa at, int64_t count, double *values) {
    Integral *integral = context;
    Callback *f = &integral->f;
    bool is_defined = call_at(integral, at, values) && (count == 1 || callback_differentiate_one(f, 0));
    callback_forgive(f);
    if (!is_defined || count == 1) return is_defined;
    const int64_t x = f->call->own[OWN_POINT].start, xc = f->call->own[OWN_COMPLEMENT].start;
    const double from_pivot = at.anchor - integral->pivot + at.offset;
    values[1] = values[0] + from_pivot * f->in_adj[x] + f->in[xc] * f->in_adj[xc];
    return isfinite(values[1]);
}

static bool reads_complement_near(Integral *integral, double limit, double pivot) {
    static const double nearness = 1e-6;
    return isfinite(integral->upper - integral->lower) && limit != pivot &&
           evaluate_stretching(integral, (Abscissa){limit, nearness * (pivot - limit)}, 2, (double[2]){0}) &&
           integral->f.in_adj[integral->f.call->own[OWN_COMPLEMENT].start] != 0;
}

/* Leibniz's rule, unless xc carries the limit into the integrand. NaN if there is none. */
static double partial_in_limit(Integral *integral, int side) {
    const double limit = side ? integral->upper : integral->lower, sign = side ? 1 : -1;
    const double pivot = integral->lower < 0 && integral->upper > 0 ? 0
                         : side                                     ? integral->lower
                                                                    : integral->upper;
    integral->pivot = pivot;
    if (!reads_complement_near(integral, limit, pivot)) return sign * value_at_limit(integral, side);
    Integrand stretching = integral->integrand;
    stretching.evaluate = evaluate_stretching;
    stretching.n_functions = 2;
    const Quadrature found =
        quadrature_integrate(integral->arena, &stretching, fmin(limit, pivot), fmax(limit, pivot),
                             integral->f.call->controls[RELATIVE_TOLERANCE]);
    double total = found.integrals[1];
    for (int i = 0; i < found.jumps.count; i++) {
        const Jump *jump = &found.jumps.items[i];
        total += (jump->after - jump->before) * (jump->place - pivot);
    }
    return found.status == QUADRATURE_DONE ? total / (limit - pivot) : NAN;
}

static void add_partials(Integral *integral, double adj, double *in_adj) {
    const Quadrature found = integrate(integral);
    for (int64_t k = 0; k < integral->f.call->n_varying && integral->f.status == BMOD_OK; k++) {
        const int64_t place = integral->f.varying[k];
        double partial = found.integrals[k + 1] / unit_of(integral, k);
        for (int i = 0; i < found.jumps.count; i++) {
            const Jump *jump = &found.jumps.items[i];
            partial += (jump->before - jump->after) * jump_speed(integral, jump, place);
        }
        in_adj[place] += adj * partial;
    }
}

BMOD_KERNEL_ADJOINT(integral) {
    SolverCall call = unpack_call(in);
    const int64_t start = bmod_unpack(result, &(int64_t){0}).start;
    const double adj = result_adj[start];
    Integral integral;
    if (open_integral(&integral, context, &call, in)) {
        for (int side = 0; side < 2 && integral.f.status == BMOD_OK; side++) {
            const int64_t limit = call.own[side].start;
            if (call.own[side].varies && isfinite(in[limit]))
                in_adj[limit] += adj * partial_in_limit(&integral, side);
        }
        integral.integrand.n_functions += call.n_varying;
        integral.integrand.may_hide_mass = result[start] != 0;
        if (call.n_varying && integral.f.status == BMOD_OK) add_partials(&integral, adj, in_adj);
    }
    return close_integral(&integral);
}
