/* The parts of a variance, as tau2 is in sqrt(se^2 + tau2). The sum alone would let each be negative. */
#include "sema/short/support/support.h"

typedef struct {
    Symbols parameters;   /* one for each part that could be negative */
    int n_parts, n_known; /* the known ones are data */
} Parts;

/* The parameter of a part such as v, v / n or 1 / precision, or NULL. In b * x it would be a slope. */
static Symbol *parameter_of_part(const Expansion *x, const Expr *part) {
    Symbol *symbol = symbol_under(x, part);
    if (symbol_value(symbol)) return parameter_of_part(x, symbol_value(symbol));
    if (symbol) return symbol->role == ROLE_PARAMETER ? symbol : NULL;
    for (int i = 0; operator_divides(part->op) && i < 2; i++)
        if (expr_is_constant(x, part->args.items[!i])) return parameter_of_part(x, part->args.items[i]);
    return NULL;
}

/* False if some term is no variance. In 1 + b, b is a change of the variance, and may have either sign. */
static bool gather_parts(Expansion *x, const Expr *sum, Parts *parts) {
    if (!walk_enter(x)) return false;
    const Expr *named = symbol_value(symbol_under(x, sum));
    bool is_variance = true;
    if (expr_is_constant(x, sum)) {
        is_variance = !literal_value(x, sum, &(double){0});
        parts->n_parts++;
        parts->n_known++;
    } else if (named) {
        is_variance = gather_parts(x, named, parts);
    } else if (sum->op == OPERATOR_ADD) {
        is_variance =
            gather_parts(x, sum->args.items[0], parts) && gather_parts(x, sum->args.items[1], parts);
    } else {
        parts->n_parts++;
        if (values_of(x, sum).interval.low < 0) {
            Symbol *parameter = parameter_of_part(x, sum);
            is_variance = parameter != NULL;
            LIST_PUSH(x->arena, parts->parameters, parameter);
        }
    }
    x->depth--;
    return is_variance;
}

/* Values for each level beside a common one, as in v + d[g], are deviations from it. */
static bool could_be_variance(Expansion *x, const Symbol *parameter, Parts parts) {
    const bool is_only_unknown = parts.n_parts == parts.n_known + 1;
    return has_half_prior(x, parameter) && count_needed_uses(x, parameter) == 1 &&
           (is_single_parameter(parameter) || (is_only_unknown && !symbol_is_container(parameter)));
}

static void narrow_parts(Expansion *x, const Expr *variance) {
    Parts parts = {0};
    if (!gather_parts(x, variance, &parts) || parts.n_parts < 2) return;
    for (int i = 0; i < parts.parameters.count; i++)
        if (!could_be_variance(x, parts.parameters.items[i], parts)) return;
    const char *reason =
        arena_printf(x->arena, "is part of the variance on line %d", span_position(variance->span).line);
    for (int i = 0; i < parts.parameters.count; i++) keep_positive(x, parts.parameters.items[i], reason);
}

static void find_roots(Expansion *x, const Expr *scale) {
    if (expr_is_constant(x, scale) || !walk_enter(x)) return;
    const Expr *named = symbol_value(symbol_under(x, scale));
    MonotoneCurve curve;
    if (named)
        find_roots(x, named);
    else if (curve_of(x, scale, &curve) && fabs(curve.power) == 0.5)
        narrow_parts(x, curve.operand);
    else if (operator_multiplies(scale->op) || operator_divides(scale->op))
        for (int i = 0; i < 2; i++) find_roots(x, scale->args.items[i]);
    x->depth--;
}

void narrow_variance_components(Expansion *x) {
    const ExprList scales = positive_arguments(x);
    for (int i = 0; i < scales.count; i++) find_roots(x, scales.items[i]);
}
