/* The incomplete beta and gamma functions, in log space. The tail on the far side of the mean is a kernel
 * over a continued fraction, and the other is its complement. The partials in the shapes are carried through
 * the fraction beside the value. */
#include "runtime/special/shared.h"
#include "runtime/special/special.h"

#include <float.h>
#include <string.h>

/* At the mean, a fraction needs about 9 times the cube root of the shape. */
enum { MAX_TERMS = 100000, MAX_NEWTON_STEPS = 100 };

/* In the first shape and in the second. */
typedef double Slopes __attribute__((vector_size(2 * sizeof(double))));

typedef struct {
    double value;
    Slopes slope;
} Dual;

static Dual add(Dual a, Dual b) { return (Dual){a.value + b.value, a.slope + b.slope}; }
static Dual shift(Dual a, double by) { return (Dual){a.value + by, a.slope}; }
static Dual scale(Dual a, double by) { return (Dual){a.value * by, a.slope * by}; }

static Dual multiply(Dual a, Dual b) {
    return (Dual){a.value * b.value, a.slope * b.value + a.value * b.slope};
}

static Dual invert(Dual a) {
    double inverse = 1 / a.value;
    return (Dual){inverse, -a.slope * inverse * inverse};
}

/* b_0 + a_1 / (b_1 + a_2 / (b_2 + ...)) by Steed's method, as a sum of steps. */
typedef struct {
    Dual sum, step, ratio;
} Fraction;

/* Takes in a_m and b_m, from m = 1. Returns whether more are needed. */
static inline bool extend(Fraction *f, int m, Dual numerator, Dual denominator) {
    Dual carried = m == 1 ? (Dual){0} : multiply(numerator, f->ratio);
    f->ratio = invert(add(denominator, carried));
    f->step = multiply(f->ratio, m == 1 ? numerator : scale(multiply(carried, f->step), -1));
    f->sum = add(f->sum, f->step);
    if (m == MAX_TERMS) f->sum.value = NAN;
    return fabs(f->step.value) > DBL_EPSILON * fabs(f->sum.value) ||
           (m < MAX_TERMS && (fabs(f->step.slope[0]) > DBL_EPSILON * fabs(f->sum.slope[0]) ||
                              fabs(f->step.slope[1]) > DBL_EPSILON * fabs(f->sum.slope[1])));
}

/* x^a y^b / (B(a, b) I_x(a, b)), in the form of DiDonato and Morris (1992), which takes gap = a y - b x and
 * so does not cancel near the mean. With x = 0 and b x kept, it is x^a e^-x / (Gamma(a) P(a, x)). */
static Dual lower_fraction(Dual a, Dual bx, double x, Dual gap) {
    Fraction f = {.sum = multiply(multiply(a, invert(shift(a, 1))), shift(gap, 1))};
    Dual sum_x = add(scale(a, x), bx), above = invert(shift(a, 1));
    for (int m = 1;; m++) {
        Dual below = above;
        above = invert(shift(a, 2 * m + 1));
        Dual odd = scale(multiply(shift(bx, -m * x), below), m);
        Dual numerator = multiply(multiply(multiply(shift(a, m - 1), below), shift(sum_x, (m - 1) * x)), odd);
        Dual even = multiply(multiply(shift(a, m), above), shift(gap, 1 + m * (2 - x)));
        if (!extend(&f, m, numerator, shift(add(odd, even), m))) return f.sum;
    }
}

/* x^a e^-x / (Gamma(a) Q(a, x)), by Legendre's fraction. */
static Dual upper_gamma_fraction(Dual a, double x) {
    Dual gap = shift(scale(a, -1), x);
    Fraction f = {.sum = shift(gap, 1)};
    for (int m = 1;; m++)
        if (!extend(&f, m, scale(shift(a, -m), m), shift(gap, 2 * m + 1))) return f.sum;
}

/* log(mean / a), given also mean - a. */
static double log_ratio(double a, double mean, double excess) {
    return fabs(excess) < 0.5 * a ? log1p(excess / a) : log(mean) - log(a);
}

/* A tail on the far side of the mean. */
typedef struct {
    double arguments[4];
    Dual fraction;
    double ratios[2]; /* log(mean / shape) */
    double log_tail;
    double complement[2]; /* once wanted: its log, and its odds */
} Tail;

/* A model asks for a value and then for each partial, in vector code for several rows at a time. Returns the
 * place of the tail with these arguments; if that is new, its log is NaN. */
static Tail *recall(const double arguments[4]) {
    enum { REMEMBERED = 16 };
    static _Thread_local struct {
        Tail tails[REMEMBERED];
        double sums[REMEMBERED]; /* of the arguments, for a quick search */
        unsigned latest;
    } memory;
    double sum = arguments[0] + arguments[1] + arguments[2] + arguments[3];
    for (unsigned age = 0; age < REMEMBERED; age++) {
        unsigned place = (memory.latest - age) % REMEMBERED;
        const double *held = memory.tails[place].arguments;
        if (memory.sums[place] == sum && held[0] == arguments[0] && held[1] == arguments[1] &&
            held[2] == arguments[2] && held[3] == arguments[3])
            return &memory.tails[place];
    }
    unsigned place = ++memory.latest % REMEMBERED;
    Tail *tail = &memory.tails[place];
    memory.sums[place] = sum;
    memcpy(tail->arguments, arguments, sizeof tail->arguments);
    tail->log_tail = tail->complement[0] = tail->complement[1] = NAN;
    return tail;
}

/* The log of a tail or of its complement; or for a partial, given that of the tail's log, theirs. */
static double finish(Tail *tail, int64_t part, double slope, bool is_complement) {
    double value = tail->log_tail > 0 ? 0 : tail->log_tail;
    if (!is_complement) return part ? slope : value;
    double *known = &tail->complement[part != 0];
    if (isnan(*known)) *known = part ? expm1(-value) : log1m_exp(value);
    return part ? -slope / *known : *known;
}

static Tail *gamma_tail(double a, double x, bool is_above) {
    Tail *tail = recall((double[]){a, x, 0, 0});
    if (!isnan(tail->log_tail)) return tail;
    Dual shape = {a, {1, 0}};
    tail->fraction = is_above ? upper_gamma_fraction(shape, x)
                              : lower_fraction(shape, (Dual){.value = x}, 0, shift(shape, -x));
    tail->ratios[0] = log_ratio(a, x, x - a);
    tail->log_tail = a * tail->ratios[0] - (x - a) - LOG_SQRT_TWO_PI - bmod_stirling_error(a) + 0.5 * log(a) -
                     log(tail->fraction.value);
    return tail;
}

double bmod_rt_scalar_gamma_tail(int64_t part, double a, double x, int64_t is_upper) {
    if (!is_positive(a) || !(x >= 0)) return NAN;
    if (x == 0 && is_upper && part == 2) return a > 1 ? 0 : a == 1 ? -1 : -INFINITY;
    if (x == 0 || isinf(x)) return part || (x == 0) == (is_upper != 0) ? 0 : -INFINITY;
    bool is_above = x > a + 1;
    Tail *tail = gamma_tail(a, x, is_above);
    Dual fraction = tail->fraction;
    double slope = 0;
    if (part == 1) slope = tail->ratios[0] - bmod_digamma_less_log(a) - fraction.slope[0] / fraction.value;
    if (part == 2) slope = (is_above ? -fraction.value : fraction.value) / x;
    return finish(tail, part, slope, is_above != (is_upper != 0));
}

/* I_x(a, b), for an x that is not much above the mean. */
static Tail *lower_beta_tail(double a, double b, double u, double v) {
    Tail *tail = recall((double[]){a, b, u, v});
    if (!isnan(tail->log_tail)) return tail;
    double x = u / (u + v), y = v / (u + v), n = a + b;
    Dual first = {a, {1, 0}}, bx = scale((Dual){b, {0, 1}}, x);
    Dual gap = add(scale(first, y), scale(bx, -1));
    tail->fraction = lower_fraction(first, bx, x, gap);
    tail->ratios[0] = log_ratio(a, n * x, -gap.value);
    tail->ratios[1] = log_ratio(b, n * y, gap.value);
    double kernel = a * tail->ratios[0] + b * tail->ratios[1] + 0.5 * log(a / n * b) - LOG_SQRT_TWO_PI +
                    bmod_stirling_error(n) - bmod_stirling_error(a) - bmod_stirling_error(b);
    tail->log_tail = kernel - log(tail->fraction.value);
    return tail;
}

static double lower_beta_part(int64_t part, double a, double b, double u, double v, bool is_complement) {
    Tail *tail = lower_beta_tail(a, b, u, v);
    Dual fraction = tail->fraction;
    double slope = 0;
    if (part == 1 || part == 2)
        slope = tail->ratios[part - 1] - fraction.slope[part - 1] / fraction.value +
                (bmod_digamma_less_log(a + b) - bmod_digamma_less_log(part == 1 ? a : b));
    if (part > 2) slope = part == 3 ? fraction.value / u : -fraction.value / v;
    return finish(tail, part, slope, is_complement);
}

double bmod_rt_scalar_beta_tail(int64_t part, double a, double b, double u, double v) {
    static const int64_t exchanged[] = {0, 2, 1, 4, 3};
    if (!is_positive(a) || !is_positive(b) || !(u >= 0 && v >= 0) || isnan(u / v)) return NAN;
    if (u / v == 0) return part ? 0 : -INFINITY;
    if (v / u == 0) return part != 4 || b > 1 ? 0 : b == 1 ? -a / u : -INFINITY;
    bool is_above = (b + 1) * u > (a + 1) * v;
    return is_above ? lower_beta_part(exchanged[part], b, a, v, u, true)
                    : lower_beta_part(part, a, b, u, v, false);
}

/* The log odds t of the quantile. log I is concave in t, so from the first step on Newton's method climbs to
 * the root from below. */
static double quantile_log_odds(double a, double b, double log_p) {
    const double limit = -log(DBL_MIN);
    double t = log(a) - log(b);
    for (int i = 0; i < MAX_NEWTON_STEPS; i++) {
        double u = exp(t);
        double step =
            (log_p - bmod_rt_scalar_beta_tail(0, a, b, u, 1)) / (u * bmod_rt_scalar_beta_tail(3, a, b, u, 1));
        if (isnan(step) || fabs(step) < 1e-11 * (1 + fabs(t))) return t + step;
        if (fabs(t) == limit && step * t > 0) return t * INFINITY;
        t = fmax(-limit, fmin(limit, t + step));
    }
    return NAN;
}

double bmod_rt_scalar_beta_quantile(int64_t part, double a, double b, double p) {
    if (!is_positive(a) || !is_positive(b) || !(p >= 0 && p <= 1)) return NAN;
    double t = p == 0 || p == 1 ? (p - 0.5) * INFINITY
               : p < 0.5        ? quantile_log_odds(a, b, log(p))
                                : -quantile_log_odds(b, a, log1p(-p));
    double x = 1 / (1 + exp(-t)), y = 1 / (1 + exp(t));
    if (part == 0) return x;
    if (isinf(t)) return 0;
    /* Implicit differentiation of log I = log p, where dx/du = y at u + v = 1. */
    double change = part == 3 ? 1 / p : -bmod_rt_scalar_beta_tail(part, a, b, x, y);
    return change * y / bmod_rt_scalar_beta_tail(3, a, b, x, y);
}
