/* Quantiles of the normal distribution, and integrals of two normal variables. */
#include "runtime/special/shared.h"
#include "runtime/special/special.h"

#include <gsl/gsl_cdf.h>

double bmod_rt_scalar_normal_quantile(double p) { return p >= 0 && p <= 1 ? gsl_cdf_ugaussian_Pinv(p) : NAN; }

static double upper_tail(double h) { return 0.5 * erfc(h * M_SQRT1_2); }

typedef struct {
    double h, from;
} Wedge;

/* exp(-h^2 (x^2 - from^2) / 2) / (1 + x^2) at x = from + offset */
static double wedge_integrand(double offset, void *data) {
    const Wedge *wedge = data;
    double x = wedge->from + offset;
    return exp(-0.5 * (wedge->h * offset) * (wedge->h * (x + wedge->from))) / (1 + x * x);
}

/* The log of the integral from `from` to `to` of exp(-h^2 (1 + x^2) / 2) / (2 pi (1 + x^2)). */
static double log_wedge(double h, double from, double to) {
    double reach = sqrt(2 * NEGLIGIBLE_LOG) / h;
    double width = fmin(to - from, reach * reach / (hypot(from, reach) + from));
    double integral = bmod_integrate(wedge_integrand, &(Wedge){h, from}, 0, width);
    return log(integral / (2 * M_PI)) - 0.5 * (h * h + (h * from) * (h * from));
}

double bmod_rt_scalar_owens_t(double h, double a) {
    if (isnan(h) || isnan(a)) return NAN;
    if (a < 0) return -bmod_rt_scalar_owens_t(h, -a);
    h = fabs(h);
    if (h == 0) return atan(a) / (2 * M_PI);
    if (isinf(h)) return 0;
    if (a <= 1) return exp(log_wedge(h, 0, a));
    /* Owen (1956), 2.3 */
    double near = upper_tail(h), far = upper_tail(a * h);
    return 0.5 * (near + far) - near * far - bmod_rt_scalar_owens_t(a * h, 1 / a);
}

/* The CDF at -h is Phi(-h) - 2 T(h, a), which is twice the wedge from a to infinity. For h, a >= 0. */
static double log_short_tail(double h, double a) {
    if (h * fmax(a, 1) >= 2) return M_LN2 + log_wedge(h, a, INFINITY);
    if (a <= 1) return log(upper_tail(h) - 2 * bmod_rt_scalar_owens_t(h, a));
    return log(2 * bmod_rt_scalar_owens_t(a * h, 1 / a) - upper_tail(a * h) * erf(h * M_SQRT1_2));
}

double bmod_rt_scalar_skew_normal_tail(double z, double alpha) {
    if (isnan(z) || !isfinite(alpha)) return NAN;
    if (z > 0) return log1m_exp(bmod_rt_scalar_skew_normal_tail(-z, -alpha));
    if (isinf(z * z)) return -INFINITY;
    double h = fabs(z);
    if (alpha >= 0) return log_short_tail(h, alpha);
    /* The CDFs of opposite slants add up to 2 Phi. */
    double both = M_LN2 + log_short_tail(h, 0);
    return both + log1m_exp(fmin(log_short_tail(h, -alpha) - both, -M_LN2));
}
