/* Integrals of f(x, xc, theta) over x, by QUADPACK's adaptive rules. xc is the nearer limit less x, or NaN if
 * a limit is infinite. Each partial derivative is an integral of its own. */
#include "runtime/kernels/callback.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_integration.h>
#include <math.h>

enum { OWN_POINT, OWN_COMPLEMENT, N_OWN };
enum { RELATIVE_TOLERANCE, MOST_INTERVALS = 500, THE_VALUE = -1 };

typedef struct {
    Callback f;
    double lower, upper;
    int64_t place; /* of the argument whose partial derivative is integrated, or THE_VALUE */
    bool is_absolute;
    gsl_integration_workspace *workspace;
} Integral;

/* After a failure it is 0, which ends the quadrature soon. */
static double integrand(double x, void *problem) {
    Integral *integral = problem;
    Callback *f = &integral->f;
    double below = integral->lower - x, above = integral->upper - x, value = 0;
    f->in[f->call->own[OWN_POINT].start] = x;
    f->in[f->call->own[OWN_COMPLEMENT].start] =
        isfinite(above - below) ? (-below < above ? below : above) : NAN;
    if (!callback_evaluate(f, &value)) return 0;
    if (integral->place != THE_VALUE) {
        if (!callback_differentiate_one(f, 0)) return 0;
        /* A far tail that has underflowed can give 0 times infinity. */
        value = value == 0 && isnan(f->in_adj[integral->place]) ? 0 : f->in_adj[integral->place];
    }
    if (!isfinite(value)) return callback_reject(f, "the integrand or its derivative is not finite at {}", x);
    return integral->is_absolute ? fabs(value) : value;
}

static int apply_rule(Integral *integral, double absolute, double relative, double *value) {
    gsl_function f = {integrand, integral};
    gsl_integration_workspace *work = integral->workspace;
    double a = integral->lower, b = integral->upper, error = 0;
    if (isinf(a) && isinf(b))
        return gsl_integration_qagi(&f, absolute, relative, MOST_INTERVALS, work, value, &error);
    if (isinf(a))
        return gsl_integration_qagil(&f, b, absolute, relative, MOST_INTERVALS, work, value, &error);
    if (isinf(b))
        return gsl_integration_qagiu(&f, a, absolute, relative, MOST_INTERVALS, work, value, &error);
    return gsl_integration_qags(&f, a, b, absolute, relative, MOST_INTERVALS, work, value, &error);
}

/* Where the integrand cancels, the tolerance is relative to the integral of its absolute value. */
static double integrate(Integral *integral, int64_t place) {
    double tolerance = integral->f.call->controls[RELATIVE_TOLERANCE], value = 0, norm = 0;
    integral->place = place;
    if (integral->lower == integral->upper || apply_rule(integral, 0, tolerance, &value) == GSL_SUCCESS)
        return value;
    integral->is_absolute = true;
    int status = apply_rule(integral, 0, 1e-3, &norm);
    integral->is_absolute = false;
    if (status != GSL_SUCCESS || apply_rule(integral, tolerance * norm, tolerance, &value) != GSL_SUCCESS)
        callback_reject(&integral->f, "the integral does not converge to the relative tolerance {}",
                        tolerance);
    return value;
}

static bool open_integral(Integral *integral, BmodContext *context, const SolverCall *call,
                          const double *in) {
    *integral = (Integral){.lower = in[call->own[0].start],
                           .upper = in[call->own[1].start],
                           .place = THE_VALUE,
                           .workspace = gsl_integration_workspace_alloc(MOST_INTERVALS)};
    if (!callback_open(&integral->f, context, call, in, 1)) return false;
    if (!integral->workspace)
        return callback_reject(&integral->f, "there is not enough memory for an integral", 0);
    return integral->lower <= integral->upper ||
           callback_reject(&integral->f, "the lower limit of an integral, {}, must not exceed the upper",
                           integral->lower);
}

static BmodStatus close_integral(Integral *integral) {
    gsl_integration_workspace_free(integral->workspace);
    callback_close(&integral->f);
    return integral->f.status;
}

BMOD_KERNEL(integral) {
    SolverCall call = solver_unpack(in, false, N_OWN);
    int64_t outcome = 0;
    double *value = bmod_pack_result(context, buffer, 0, NULL, 0, &outcome);
    if (outcome < 0) return outcome;
    Integral integral;
    if (open_integral(&integral, context, &call, in)) *value = integrate(&integral, THE_VALUE);
    BmodStatus status = close_integral(&integral);
    return status == BMOD_OK ? outcome : -(int64_t)status;
}

BMOD_KERNEL_ADJOINT(integral) {
    SolverCall call = solver_unpack(in, false, N_OWN);
    double adj = result_adj[bmod_unpack(result, &(int64_t){0}).start];
    Integral integral;
    if (open_integral(&integral, context, &call, in)) {
        for (int side = 0; side < 2; side++) {
            int64_t limit = call.own[side].start;
            if (call.own[side].varies && isfinite(in[limit]))
                in_adj[limit] += (side ? adj : -adj) * integrand(in[limit], &integral);
        }
        for (int64_t k = 0; k < call.n_varying; k++)
            in_adj[integral.f.varying[k]] += adj * integrate(&integral, integral.f.varying[k]);
    }
    return close_integral(&integral);
}
