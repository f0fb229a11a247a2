/* Bessel functions, and the von Mises distribution, which they normalise. */
#include "runtime/special/shared.h"
#include "runtime/special/special.h"

#include <gsl/gsl_sf_bessel.h>

/* The recurrences take time in proportion to the order. */
enum { MAX_ORDER = 100000 };

static bool is_within_reach(int64_t order, double x) {
    return order >= -MAX_ORDER && order <= MAX_ORDER && !isnan(x);
}

double bmod_rt_scalar_bessel_j(int64_t order, double x) {
    return is_within_reach(order, x) ? jn((int)order, x) : NAN;
}

double bmod_rt_scalar_bessel_y(int64_t order, double x) {
    return is_within_reach(order, x) ? yn((int)order, x) : NAN;
}

double bmod_rt_scalar_bessel_i(int64_t order, double x) {
    double size = exp(bmod_rt_scalar_log_bessel_i(0, fabs((double)order), fabs(x)));
    return x < 0 && order % 2 ? -size : size;
}

double bmod_rt_scalar_bessel_k(int64_t order, double x) {
    if (!is_within_reach(order, x) || x < 0) return NAN;
    if (x == 0 || isinf(x)) return 1 / fabs(x);
    double below = gsl_sf_bessel_K0_scaled(x), here = gsl_sf_bessel_K1_scaled(x);
    for (int k = 1; k <= order || k <= -order; k++) {
        double above = below + 2 * k / x * here;
        below = here;
        here = above;
    }
    return below * exp(-x);
}

/* I_v(x) is the sum over k of (x/2)^(2k + v) / (k! Gamma(k + v + 1)). The terms make a bell, and on a wide
 * bell every so many of them give the same sum to within rounding, so the work is bounded. */
double bmod_rt_scalar_log_bessel_i(int64_t part, double order, double x) {
    if (!(order >= 0 && order < INFINITY && x >= 0)) return NAN;
    if (x == 0) return order == 0 || part == 1 ? 0 : part ? INFINITY : -INFINITY;
    if (isinf(x)) return part ? (double)(part == 2) : x;
    double log_half = log(x) - M_LN2, peak = floor(0.5 * x * (x / (hypot(x, order) + order)));
    double spread = sqrt((peak + 1) / (1 + (peak + 1) / (peak + order + 1)));
    if (spread > 1e5) { /* Debye's first term, with an error below 1 / (8 x) */
        double root = hypot(x, order);
        if (part)
            return part == 1 ? -asinh(order / x) - 0.5 * order / root / root
                             : root / x - 0.5 * x / root / root;
        return root - order * asinh(order / x) - 0.5 * log(root) - LOG_SQRT_TWO_PI;
    }
    double stride = fmax(1, floor(spread / 2)), top = 0, sum = 0, moment = 0;
    for (int direction = 1; direction >= -1; direction -= 2) {
        double fall = 0;
        for (int i = (direction < 0); fall > -NEGLIGIBLE_LOG && i < 100; i++) {
            double k = peak + direction * i * stride;
            if (k < 0) break;
            double term = (2 * k + order) * log_half - bmod_rt_scalar_lgamma(k + 1) -
                          bmod_rt_scalar_lgamma(k + order + 1);
            if (i == 0) top = term;
            fall = term - top;
            double weight = exp(fall);
            sum += weight;
            if (part == 1) moment += weight * (log_half - bmod_rt_scalar_polygamma(0, k + order + 1));
            if (part == 2) moment += weight * (2 * k + order) / x;
        }
    }
    return part ? moment / sum : top + log(sum * stride);
}

double bmod_rt_scalar_von_mises_scale(int64_t part, double kappa) {
    if (!(kappa >= 0 && kappa < INFINITY)) return NAN;
    if (!part) return log(2 * M_PI * gsl_sf_bessel_I0_scaled(kappa));
    if (kappa > 1e5) return -(0.5 + (0.125 + 0.125 / kappa) / kappa) / kappa;
    return gsl_sf_bessel_I1_scaled(kappa) / gsl_sf_bessel_I0_scaled(kappa) - 1;
}

typedef struct {
    double end, kappa;
    bool is_moment;
} Arc;

/* The density at end + offset relative to that at `end`, and for the moment times the fall in the cosine. */
static double arc_integrand(double offset, void *data) {
    const Arc *arc = data;
    double fall = 2 * sin(arc->end + 0.5 * offset) * sin(0.5 * offset);
    return exp(-arc->kappa * fall) * (arc->is_moment ? fall : 1);
}

double bmod_rt_scalar_von_mises_tail(int64_t part, double x, double kappa) {
    if (isnan(x) || !(kappa >= 0 && kappa < INFINITY)) return NAN;
    if (fabs(x) >= M_PI) return part || x > 0 ? 0 : -INFINITY;
    if (x > 0) {
        double rest = bmod_rt_scalar_von_mises_tail(0, -x, kappa);
        if (!part) return log1m_exp(rest);
        return (part == 1 ? 1 : -1) * bmod_rt_scalar_von_mises_tail(part, -x, kappa) / expm1(-rest);
    }
    double haversine = pow(sin(0.5 * x), 2);
    double width = x + 2 * asin(sqrt(fmin(1, haversine + 0.5 * NEGLIGIBLE_LOG / kappa)));
    double mass = bmod_integrate(arc_integrand, &(Arc){-x, kappa, false}, 0, width);
    if (part == 0) return log(mass) - 2 * kappa * haversine - bmod_rt_scalar_von_mises_scale(0, kappa);
    if (part == 1) return 1 / mass;
    double moment = bmod_integrate(arc_integrand, &(Arc){-x, kappa, true}, 0, width);
    return -moment / mass - 2 * haversine - bmod_rt_scalar_von_mises_scale(1, kappa);
}
