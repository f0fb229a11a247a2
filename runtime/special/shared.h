/* runtime/special/shared.h: what the special functions have in common. */
#ifndef BMOD_RUNTIME_SPECIAL_SHARED_H
#define BMOD_RUNTIME_SPECIAL_SHARED_H

#include <math.h>
#include <stdbool.h>

#define LOG_SQRT_TWO_PI 0.9189385332046728

/* An integrand is cut off where it has fallen by e to this power. */
#define NEGLIGIBLE_LOG 40

static inline bool is_positive(double x) { return x > 0 && x < INFINITY; }

/* log(1 - e^x) */
static inline double log1m_exp(double x) { return x > -M_LN2 ? log(-expm1(x)) : log1p(-exp(x)); }

/* lgamma(x) - ((x - 1/2) log x - x + log sqrt(2 pi)), which is small however large x is. */
double bmod_stirling_error(double x);
/* digamma(x) - log x */
double bmod_digamma_less_log(double x);

/* By one 41-point Gauss-Kronrod rule, so the integrand must be smooth and fill the interval. */
double bmod_integrate(double (*integrand)(double x, void *data), void *data, double from, double to);

#endif
