/* The functions through which an interval can be carried in both directions. */
#include "sema/short/support/support.h"

#include <gsl/gsl_cdf.h>

static double log_odds(double p) { return log(p) - log1p(-p); }
static double logistic(double t) { return 1 / (1 + exp(-t)); }
static double log_logistic(double t) { return -log1p(exp(-t)); }
static double log_odds_of_log(double t) { return log_odds(exp(t)); }
static double log_complement(double p) { return log1p(-p); }
static double complement_of_exp(double t) { return -expm1(t); }
static double log_complement_of_exp(double t) { return log(-expm1(t)); }
static double softplus(double t) { return log1p(exp(t)); }
static double inverse_softplus(double t) { return log(expm1(t)); }
static double gumbel_chance(double t) { return -expm1(-exp(t)); }
static double gumbel_quantile(double p) { return log(-log1p(-p)); }

static const struct {
    const char *name;
    double (*function)(double), (*inverse)(double);
    Interval domain;
    Symmetry symmetry;
} functions[] = {
    {"exp", exp, log, {-INFINITY, INFINITY}, SYMMETRY_NONE},
    {"exp2", exp2, log2, {-INFINITY, INFINITY}, SYMMETRY_NONE},
    {"expm1", expm1, log1p, {-INFINITY, INFINITY}, SYMMETRY_NONE},
    {"log", log, exp, {0, INFINITY}, SYMMETRY_NONE},
    {"log2", log2, exp2, {0, INFINITY}, SYMMETRY_NONE},
    {"log10", log10, exp10, {0, INFINITY}, SYMMETRY_NONE},
    {"log1p", log1p, expm1, {-1, INFINITY}, SYMMETRY_NONE},
    {"log1m", log_complement, complement_of_exp, {-INFINITY, 1}, SYMMETRY_NONE},
    {"log1p_exp", softplus, inverse_softplus, {-INFINITY, INFINITY}, SYMMETRY_NONE},
    {"log1m_exp", log_complement_of_exp, log_complement_of_exp, {-INFINITY, 0}, SYMMETRY_NONE},
    {"logit", log_odds, logistic, {0, 1}, SYMMETRY_NONE},
    {"inv_logit", logistic, log_odds, {-INFINITY, INFINITY}, SYMMETRY_NONE},
    {"log_inv_logit", log_logistic, log_odds_of_log, {-INFINITY, INFINITY}, SYMMETRY_NONE},
    {"inv_cloglog", gumbel_chance, gumbel_quantile, {-INFINITY, INFINITY}, SYMMETRY_NONE},
    {"Phi", gsl_cdf_ugaussian_P, gsl_cdf_ugaussian_Pinv, {-INFINITY, INFINITY}, SYMMETRY_NONE},
    {"inv_Phi", gsl_cdf_ugaussian_Pinv, gsl_cdf_ugaussian_P, {0, 1}, SYMMETRY_NONE},
    {"std_normal_qf", gsl_cdf_ugaussian_Pinv, gsl_cdf_ugaussian_P, {0, 1}, SYMMETRY_NONE},
    {"acos", acos, cos, {-1, 1}, SYMMETRY_NONE},
    {"acosh", acosh, cosh, {1, INFINITY}, SYMMETRY_NONE},
    {"asin", asin, sin, {-1, 1}, SYMMETRY_ODD},
    {"atan", atan, tan, {-INFINITY, INFINITY}, SYMMETRY_ODD},
    {"sinh", sinh, asinh, {-INFINITY, INFINITY}, SYMMETRY_ODD},
    {"asinh", asinh, sinh, {-INFINITY, INFINITY}, SYMMETRY_ODD},
    {"tanh", tanh, atanh, {-INFINITY, INFINITY}, SYMMETRY_ODD},
    {"atanh", atanh, tanh, {-1, 1}, SYMMETRY_ODD},
    {"cosh", cosh, acosh, {-INFINITY, INFINITY}, SYMMETRY_EVEN},
};

static const struct {
    const char *name;
    double power;
    Symmetry symmetry;
} powers[] = {
    {"sqrt", 0.5, SYMMETRY_NONE},      {"inv_sqrt", -0.5, SYMMETRY_NONE}, {"square", 2, SYMMETRY_EVEN},
    {"inv_square", -2, SYMMETRY_EVEN}, {"inv", -1, SYMMETRY_ODD},         {"cbrt", 1.0 / 3, SYMMETRY_ODD},
    {"abs", 1, SYMMETRY_EVEN},         {"fabs", 1, SYMMETRY_EVEN},
};

static MonotoneCurve power_curve(const Expr *operand, double power, Symmetry symmetry) {
    return (MonotoneCurve){operand, symmetry ? ALL_REALS : NONNEGATIVE, symmetry, .power = power};
}

static bool curve_of_power(Expansion *x, const Expr *base, const Expr *exponent, MonotoneCurve *curve) {
    const Interval power = values_of(x, exponent).interval;
    if (interval_is_point(power)) {
        const double remainder = fabs(fmod(power.low, 2));
        *curve = power_curve(base, power.low,
                             remainder == 0   ? SYMMETRY_EVEN
                             : remainder == 1 ? SYMMETRY_ODD
                                              : SYMMETRY_NONE);
        return power.low != 0;
    }
    const Interval fixed = values_of(x, base).interval;
    *curve = (MonotoneCurve){exponent, ALL_REALS, .base = fixed.low};
    return interval_is_point(fixed) && fixed.low > 0 && fixed.low != 1;
}

bool curve_of(Expansion *x, const Expr *expr, MonotoneCurve *curve) {
    Expr *const *args = expr->args.items;
    if (expr->args.count == 2 &&
        (expr->op == OPERATOR_POW || expr->op == OPERATOR_ELT_POW || calls_library(x, expr, "pow")))
        return curve_of_power(x, args[0], args[1], curve);
    if (expr->kind != EXPR_CALL || expr->args.count != 1) return false;
    for (int i = 0; i < COUNT_OF(powers); i++) {
        if (!calls_library(x, expr, powers[i].name)) continue;
        *curve = power_curve(args[0], powers[i].power, powers[i].symmetry);
        return true;
    }
    for (int i = 0; i < COUNT_OF(functions); i++) {
        if (!calls_library(x, expr, functions[i].name)) continue;
        *curve = (MonotoneCurve){args[0], functions[i].domain, functions[i].symmetry, functions[i].function,
                                 .inverse = functions[i].inverse};
        return true;
    }
    return false;
}

static double value_at(const MonotoneCurve *curve, double t) {
    if (curve->function) return curve->function(t);
    return curve->power != 0 ? pow(fabs(t), curve->power) : pow(curve->base, t);
}

static double inverse_at(const MonotoneCurve *curve, double t) {
    if (curve->inverse) return curve->inverse(t);
    return curve->power != 0 ? pow(fabs(t), 1 / curve->power) : log(t) / log(curve->base);
}

/* The part of the operand on which the formula holds: a symmetric curve's is to the right of zero. */
static Interval branch_of(const MonotoneCurve *curve, Interval operand) {
    return interval_meet(operand,
                         curve->symmetry ? interval_meet(curve->domain, NONNEGATIVE) : curve->domain);
}

static const Interval EMPTY = {INFINITY, -INFINITY};

static Interval branch_image(const MonotoneCurve *curve, Interval operand) {
    const Interval part = branch_of(curve, operand);
    /* Zero alone is no part of the other side, where it would bring in that side's pole. */
    if (part.low > part.high || (curve->symmetry && part.high == 0 && operand.low < 0)) return EMPTY;
    return interval_between(value_at(curve, part.low), value_at(curve, part.high));
}

Interval curve_image(const MonotoneCurve *curve, Interval operand) {
    Interval image = branch_image(curve, operand);
    if (curve->symmetry) {
        const Interval left = branch_image(curve, interval_negated(operand));
        image = interval_hull(image, curve->symmetry == SYMMETRY_ODD ? interval_negated(left) : left);
    }
    return image.low <= image.high ? image : ALL_REALS;
}

/* An end that `wanted` leaves alone stays the domain's own, since its inverse might round. */
static Interval branch_preimage(const MonotoneCurve *curve, Interval operand, Interval wanted) {
    const Interval branch = branch_of(curve, ALL_REALS);
    const double first = value_at(curve, branch.low), last = value_at(curve, branch.high);
    const Interval met = interval_meet(interval_between(first, last), wanted);
    if (met.low >= met.high) return EMPTY;
    const double from = first < last ? met.low : met.high, to = first < last ? met.high : met.low;
    const Interval preimage = {from == first ? branch.low : inverse_at(curve, from),
                               to == last ? branch.high : inverse_at(curve, to)};
    const Interval possible = interval_meet(preimage, operand);
    return possible.low < possible.high ? preimage : EMPTY;
}

Interval curve_preimage(const MonotoneCurve *curve, Interval operand, Interval wanted) {
    const Interval right = branch_preimage(curve, operand, wanted);
    if (!curve->symmetry) return right;
    const Interval mirrored = curve->symmetry == SYMMETRY_ODD ? interval_negated(wanted) : wanted;
    return interval_hull(right,
                         interval_negated(branch_preimage(curve, interval_negated(operand), mirrored)));
}
