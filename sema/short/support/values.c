/* An interval that holds all the values of an expression, from the bounds of the names in it. */
#include "ast/comparisons.h"
#include "sema/short/support/support.h"

static const Values unknown = {{-INFINITY, INFINITY}, false};

SupportFindings *findings_of(Expansion *x, Symbol *symbol) {
    if (!symbol->findings) symbol->findings = ARENA_NEW(x->arena, SupportFindings);
    return symbol->findings;
}

/* An end at zero stays there, however far the other factor reaches. */
static double times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

Interval interval_product(Interval a, Interval b) {
    return interval_hull(interval_between(times(a.low, b.low), times(a.low, b.high)),
                         interval_between(times(a.high, b.low), times(a.high, b.high)));
}

static Interval reciprocal(Interval a) {
    return curve_image(&(MonotoneCurve){.domain = ALL_REALS, .symmetry = SYMMETRY_ODD, .power = -1}, a);
}

static Interval within_bounds(Expansion *x, const Expr *lower, const Expr *upper) {
    return (Interval){values_of(x, lower).interval.low, values_of(x, upper).interval.high};
}

static Interval interval_of_constraint(Constraint constraint) {
    if (constraint == CONSTRAINT_SIMPLEX || constraint == CONSTRAINT_ROW_STOCHASTIC_MATRIX ||
        constraint == CONSTRAINT_COLUMN_STOCHASTIC_MATRIX)
        return (Interval){0, 1};
    return constraint == CONSTRAINT_POSITIVE_ORDERED ? NONNEGATIVE : ALL_REALS;
}

static Values values_of_symbol(Expansion *x, Symbol *symbol) {
    SupportFindings *findings = findings_of(x, symbol);
    if (findings->values_at == x->bounds_version) return findings->values;
    findings->values_at = x->bounds_version;
    findings->values = unknown; /* for a bound of data that names the data themselves */
    const Variable *declared = symbol->declaration ? symbol->declaration : &(Variable){0};
    Values values = {interval_of_constraint(declared->constraint), !symbol_is_container(symbol)};
    if (symbol_value(symbol))
        values = values_of(x, symbol_value(symbol));
    else if (takes_bounds(symbol))
        values.interval = within_bounds(x, symbol->bounds[SIDE_LOWER], symbol->bounds[SIDE_UPPER]);
    else
        values.interval = interval_meet(values.interval, within_bounds(x, declared->lower, declared->upper));
    return findings->values = values;
}

static Values values_of_indexing(Expansion *x, const Expr *expr) {
    Values values = values_of(x, expr->args.items[0]);
    const Symbol *symbol = symbol_under(x, expr);
    if (values.is_scalar || !symbol || !symbol->declaration) return values;
    int n_open = range_rank(symbol->range) + type_rank(symbol->type);
    for (const Expr *at = expr; at->kind == EXPR_INDEX; at = at->args.items[0])
        for (int i = 1; i < at->args.count; i++) n_open -= values_of(x, at->args.items[i]).is_scalar;
    values.is_scalar = n_open == 0;
    return values;
}

static bool pairs_elements(Operator op, Values left, Values right) {
    if (op == OPERATOR_MUL) return left.is_scalar || right.is_scalar;
    return op != OPERATOR_DIV || right.is_scalar;
}

bool is_elementwise_product(Expansion *x, const Expr *expr) {
    return (operator_multiplies(expr->op) || operator_divides(expr->op)) &&
           pairs_elements(expr->op, values_of(x, expr->args.items[0]), values_of(x, expr->args.items[1]));
}

static Interval interval_of_operation(const Expr *expr, Values left, Values right) {
    const Interval a = left.interval, b = right.interval;
    const bool is_elementwise = pairs_elements(expr->op, left, right);
    if (expr->op == OPERATOR_ADD) return (Interval){a.low + b.low, a.high + b.high};
    if (expr->op == OPERATOR_SUB) return (Interval){a.low - b.high, a.high - b.low};
    if (operator_divides(expr->op)) return is_elementwise ? interval_product(a, reciprocal(b)) : ALL_REALS;
    if (operator_multiplies(expr->op)) {
        const Interval product = interval_product(a, b);
        if (!is_elementwise) return interval_of_sign(interval_sign(product));
        return ast_expr_equal(expr->args.items[0], expr->args.items[1]) ? interval_meet(product, NONNEGATIVE)
                                                                        : product;
    }
    /* To a power that varies, a negative base is nearly always NaN. */
    if (expr->op == OPERATOR_POW || expr->op == OPERATOR_ELT_POW) return NONNEGATIVE;
    const bool is_truth = operator_compares(expr->op) || expr->op == OPERATOR_AND || expr->op == OPERATOR_OR;
    return is_truth ? (Interval){0, 1} : ALL_REALS;
}

static Values values_of_binary(Expansion *x, const Expr *expr) {
    const Values left = values_of(x, expr->args.items[0]), right = values_of(x, expr->args.items[1]);
    const Interval interval = interval_of_operation(expr, left, right);
    const bool is_truth = operator_compares(expr->op);
    /* Infinities of both signs may have met. */
    return (Values){interval.low <= interval.high ? interval : ALL_REALS,
                    is_truth || (left.is_scalar && right.is_scalar)};
}

/* Of the operands from `first` on, taken together. */
static Values values_of_operands(Expansion *x, const Expr *expr, int first) {
    Values all = {ALL_REALS, true};
    for (int i = first; i < expr->args.count; i++) {
        const Values one = values_of(x, expr->args.items[i]);
        all = (Values){i == first ? one.interval : interval_hull(all.interval, one.interval),
                       all.is_scalar && one.is_scalar};
    }
    return all;
}

static bool calls_one_of(const Expansion *x, const Expr *call, const char *const *names) {
    return name_is_among(call->text, names) && calls_library(x, call, call->text);
}

static Interval interval_of_call(Expansion *x, const Expr *call, Interval operands) {
    static const char *const nonnegative[] = {"sd",  "variance", "hypot", "dot_self", "norm2",
                                              "pow", "size",     "fdim",  "distance", NULL};
    static const char *const chances[] = {"softmax", "Phi_approx", "step", NULL};
    static const char *const selecting[] = {"mean", "median", "min", "max", "fmin", "fmax", NULL};
    if (calls_library(x, call, "pi")) return (Interval){M_PI, M_PI};
    if (calls_library(x, call, "sum")) return interval_of_sign(interval_sign(operands));
    if (calls_one_of(x, call, nonnegative)) return NONNEGATIVE;
    if (calls_one_of(x, call, chances) || name_suffix(call->text) == SUFFIX_CDF) return (Interval){0, 1};
    if (!calls_one_of(x, call, selecting)) return ALL_REALS;
    if (call->args.count != 2) return operands;
    const Interval a = values_of(x, call->args.items[0]).interval,
                   b = values_of(x, call->args.items[1]).interval;
    double (*const select)(double, double) =
        calls_library(x, call, "max") || calls_library(x, call, "fmax") ? fmax : fmin;
    return (Interval){select(a.low, b.low), select(a.high, b.high)};
}

static bool has_scalar_overload(const Expansion *x, const Expr *call) {
    for (const Definition *at = NULL; (at = table_next(x->checker, call->text, at));)
        if (at->function->parameters.count == call->args.count && function_is_scalar(at->function))
            return true;
    return false;
}

static Values values_of_call(Expansion *x, const Expr *call) {
    const Expr *inlined = inlined_call(x, call);
    if (inlined) return values_of(x, inlined);
    const Values operands = values_of_operands(x, call, 0);
    return (Values){interval_of_call(x, call, operands.interval),
                    names_reduction(call) || (operands.is_scalar && has_scalar_overload(x, call))};
}

static Values values_of_node(Expansion *x, const Expr *expr) {
    double literal = 0;
    MonotoneCurve curve;
    if (ast_literal(expr, &literal)) return (Values){{literal, literal}, true};
    if (is_row_word(x, expr)) return (Values){{1, INFINITY}, true};
    if (curve_of(x, expr, &curve)) {
        const Values operand = values_of(x, curve.operand);
        return (Values){curve_image(&curve, operand.interval), operand.is_scalar};
    }
    switch (expr->kind) {
    case EXPR_NAME: return symbol_of(x, expr) ? values_of_symbol(x, symbol_of(x, expr)) : unknown;
    case EXPR_STRING: return (Values){ALL_REALS, true};
    case EXPR_INDEX: return values_of_indexing(x, expr);
    case EXPR_BINARY: return values_of_binary(x, expr);
    case EXPR_CALL: return values_of_call(x, expr);
    case EXPR_TERNARY: return values_of_operands(x, expr, 1);
    case EXPR_ARRAY:
    case EXPR_ROW: return (Values){values_of_operands(x, expr, 0).interval, false};
    case EXPR_UNARY: break;
    default: return unknown;
    }
    Values values = values_of(x, expr->args.items[0]);
    if (expr->op == OPERATOR_NOT) values.interval = (Interval){0, 1};
    if (expr->op == OPERATOR_NEGATE) values.interval = interval_negated(values.interval);
    return values;
}

Values values_of(Expansion *x, const Expr *expr) {
    if (!expr || !walk_enter(x)) return unknown;
    const Values values = values_of_node(x, expr);
    x->depth--;
    return values;
}
