/* The gamma function and its relatives. Differences of lgammas are written with Stirling's formula, whose
 * large terms then cancel on paper. */
#include "runtime/special/shared.h"
#include "runtime/special/special.h"

#include <gsl/gsl_sf_psi.h>

/* From here the asymptotic series below are exact to rounding. */
enum { ASYMPTOTIC_FROM = 12 };

/* Plain lgamma writes a global, which the chains would race on. */
double bmod_rt_scalar_lgamma(double x) {
    int sign = 0;
    return lgamma_r(x, &sign);
}

double bmod_rt_scalar_polygamma(int64_t order, double x) {
    if (isnan(x) || (x <= 0 && x == floor(x))) return NAN;
    if (isinf(x)) return order ? 0 : x;
    if (order == 0) return x > 0 ? log(x) + bmod_digamma_less_log(x) : gsl_sf_psi(x);
    if (x > 0) return gsl_sf_psi_n((int)order, x);
    /* Reflection: psi'(x) + psi'(1 - x) = (pi / sin(pi x))^2, and its derivative. */
    double angle = M_PI * remainder(x, 1), pole = pow(M_PI / sin(angle), 2);
    double mirrored = gsl_sf_psi_n((int)order, 1 - x);
    return order == 1 ? pole - mirrored : mirrored - 2 * M_PI * pole / tan(angle);
}

/* B_2k / 2k, from the Bernoulli numbers. */
static const double bernoulli_terms[] = {1.0 / 12,  -1.0 / 120,     1.0 / 252, -1.0 / 240,
                                         1.0 / 132, -691.0 / 32760, 1.0 / 12};
enum { N_BERNOULLI_TERMS = sizeof bernoulli_terms / sizeof *bernoulli_terms };

double bmod_stirling_error(double x) {
    if (x < ASYMPTOTIC_FROM) return bmod_rt_scalar_lgamma(x) - (x - 0.5) * log(x) + x - LOG_SQRT_TWO_PI;
    double sum = 0, s = 1 / (x * x);
    for (int k = N_BERNOULLI_TERMS - 1; k >= 0; k--) sum = sum * s + bernoulli_terms[k] / (2 * k + 1);
    return sum / x;
}

double bmod_digamma_less_log(double x) {
    if (!(x > 0)) return NAN;
    double z = x, steps = 0, sum = 0;
    while (z < ASYMPTOTIC_FROM) steps += 1 / z++;
    double s = 1 / (z * z);
    for (int k = N_BERNOULLI_TERMS - 1; k >= 0; k--) sum = (sum + bernoulli_terms[k]) * s;
    return (z == x ? 0 : log(z) - log(x)) - steps - 0.5 / z - sum;
}

/* log(1 + n / x), even if the ratio overflows. */
static double log_growth(double x, double n) { return n / x < INFINITY ? log1p(n / x) : log(n) - log(x); }

/* digamma(x + n) - digamma(x) */
static double digamma_step(double x, double n) {
    return log_growth(x, n) + (bmod_digamma_less_log(x + n) - bmod_digamma_less_log(x));
}

double bmod_rt_scalar_gamma_ratio(int64_t part, double x, double n) {
    if (!is_positive(x) || !is_positive(x + n)) return NAN;
    if (part == 1) return digamma_step(x, n) - n / x;
    if (part == 2) return log_growth(x, n) + bmod_digamma_less_log(x + n);
    return (x + n - 0.5) * log_growth(x, n) - n + (bmod_stirling_error(x + n) - bmod_stirling_error(x));
}

double bmod_rt_scalar_lbeta(int64_t part, double a, double b) {
    if (!(a >= 0 && b >= 0)) return NAN;
    if (part) return part == 1 ? -digamma_step(a, b) : -digamma_step(b, a);
    if (a == 0 || b == 0) return INFINITY;
    if (isinf(a) || isinf(b)) return -INFINITY;
    return LOG_SQRT_TWO_PI - (a - 0.5) * log_growth(a, b) - (b - 0.5) * log_growth(b, a) - 0.5 * log(a + b) +
           bmod_stirling_error(a) + bmod_stirling_error(b) - bmod_stirling_error(a + b);
}

double bmod_rt_scalar_lchoose(int64_t part, double n, double k) {
    if (part == 1) return k == 0 ? 0 : digamma_step(n - k + 1, k);
    if (part == 2) return digamma_step(k + 1, n - 2 * k);
    if (k == 0 || k == n) return 0;
    return -log1p(n) - bmod_rt_scalar_lbeta(0, n - k + 1, k + 1);
}
