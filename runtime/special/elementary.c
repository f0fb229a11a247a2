/* Small adapters of libm and GSL. */
#include "runtime/special/shared.h"
#include "runtime/special/special.h"

#include <gsl/gsl_integration.h>
#include <gsl/gsl_sf_lambert.h>

double bmod_integrate(double (*integrand)(double x, void *data), void *data, double from, double to) {
    double result = 0, unused[3];
    gsl_integration_qk41(&(gsl_function){integrand, data}, from, to, &result, unused, unused + 1, unused + 2);
    return result;
}

double bmod_rt_scalar_lambert_w(int64_t branch, double x) {
    if (!(x >= -1 / M_E) || (branch && x > 0)) return NAN;
    if (x == 0 || isinf(x)) return branch ? -INFINITY : x;
    double w = branch ? gsl_sf_lambert_Wm1(x) : gsl_sf_lambert_W0(x);
    /* GSL stops at an absolute tolerance, or short of it far out; Newton's method on w + log(w / x) = 0 ends
     * the job. It would be unsteady beside the branch point, w = -1. */
    for (int i = 0; i < 3 && fabs(w + 1) > 0.5; i++)
        w -= w * (w + (fabs(w) < 1 ? log(w / x) : log(fabs(w)) - log(fabs(x)))) / (1 + w);
    return w;
}

double bmod_rt_scalar_ldexp(double x, int64_t exponent) { return scalbln(x, exponent); }

double bmod_rt_scalar_pow(double x, double p) { return pow(x, p); }
double bmod_rt_scalar_sin(double x) { return sin(x); }
double bmod_rt_scalar_cos(double x) { return cos(x); }
