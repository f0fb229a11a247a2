/* runtime/special/special.h: the library's scalar functions that are written in C. Compiled code may call
 * them with any arguments at all, so each returns NaN, quickly, outside its domain.
 *
 * Where the first argument is `part`, 0 asks for the value and K for its partial derivative in the Kth of the
 * other arguments. */
#ifndef BMOD_RUNTIME_SPECIAL_SPECIAL_H
#define BMOD_RUNTIME_SPECIAL_SPECIAL_H

#include <stdint.h>

/* gamma.c */
double bmod_rt_scalar_lgamma(double x);
/* Of order 0, 1 or 2. */
double bmod_rt_scalar_polygamma(int64_t order, double x);
double bmod_rt_scalar_lbeta(int64_t part, double a, double b);
double bmod_rt_scalar_lchoose(int64_t part, double n, double k);
/* log(Gamma(x + n) / (Gamma(x) x^n)) */
double bmod_rt_scalar_gamma_ratio(int64_t part, double x, double n);

/* incomplete.c. The continued fractions give up, with NaN, near the mean of shapes beyond about 1e12. */

/* The log of the regularised incomplete beta function I_x(a, b) at x = u / (u + v). Two weights keep both x
 * and 1 - x exact, and the upper tail is the same call with each pair exchanged. */
double bmod_rt_scalar_beta_tail(int64_t part, double a, double b, double u, double v);
/* log P(a, x) or log Q(a, x), of the regularised incomplete gamma function. */
double bmod_rt_scalar_gamma_tail(int64_t part, double a, double x, int64_t is_upper);
/* The x with I_x(a, b) = p. */
double bmod_rt_scalar_beta_quantile(int64_t part, double a, double b, double p);

/* normal.c */
double bmod_rt_scalar_normal_quantile(double p);
double bmod_rt_scalar_owens_t(double h, double a);
double bmod_rt_scalar_skew_normal_tail(double z, double alpha);

/* bessel.c */
double bmod_rt_scalar_bessel_j(int64_t order, double x);
double bmod_rt_scalar_bessel_y(int64_t order, double x);
double bmod_rt_scalar_bessel_i(int64_t order, double x);
double bmod_rt_scalar_bessel_k(int64_t order, double x);
double bmod_rt_scalar_log_bessel_i(int64_t part, double order, double x);
/* log(2 pi I_0(kappa)) - kappa */
double bmod_rt_scalar_von_mises_scale(int64_t part, double kappa);
/* The log of the probability of [-pi, x], for a location of 0. */
double bmod_rt_scalar_von_mises_tail(int64_t part, double x, double kappa);

/* elementary.c */
double bmod_rt_scalar_pow(double x, double p);
double bmod_rt_scalar_sin(double x);
double bmod_rt_scalar_cos(double x);
double bmod_rt_scalar_lambert_w(int64_t branch, double x);
double bmod_rt_scalar_ldexp(double x, int64_t exponent);

#endif
