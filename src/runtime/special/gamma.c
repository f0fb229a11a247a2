#include "runtime/special/special.h"

#include <gsl/gsl_sf_psi.h>
#include <math.h>

double bmod_rt_scalar_log(double x) { return log(x); }

/* Plain lgamma writes a global, which the chains would race on. */
double bmod_rt_scalar_lgamma(double x) {
    int sign = 0;
    return lgamma_r(x, &sign);
}

double bmod_rt_scalar_polygamma(int64_t order, double x) {
    if (isnan(x) || (x <= 0 && x == floor(x))) return NAN;
    if (isinf(x)) return order ? 0 : x;
    if (order < 2 || x > 0) return gsl_sf_psi_n((int)order, x);
    /* Reflection: psi''(x) = psi''(1 - x) - 2 pi^3 cot(pi x) / sin^2(pi x). */
    return gsl_sf_psi_n(2, 1 - x) - 2 * pow(M_PI, 3) / (tan(M_PI * x) * pow(sin(M_PI * x), 2));
}
