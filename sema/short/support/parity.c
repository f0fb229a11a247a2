/* Whether an expression keeps its value, or only changes sign, when some parameters change sign. */
#include "sema/short/support/support.h"

Flip flip_of(Expansion *x, Symbols flipped, bool is_by_element) {
    return (Flip){flipped, is_by_element, .number = ++x->n_walks};
}

static Parity parity_of_symbol(Expansion *x, Flip *flip, Symbol *symbol) {
    if (symbols_include(flip->flipped, symbol)) return PARITY_ODD;
    if (!symbol_value(symbol) || symbol->is_constant) return PARITY_ABSENT;
    SupportFindings *findings = findings_of(x, symbol);
    if (findings->parity_at != flip->number) findings->parity = (int)parity_of(x, flip, symbol_value(symbol));
    findings->parity_at = flip->number;
    return (Parity)findings->parity;
}

static Parity squared(Flip *flip) {
    flip->is_squared = true;
    return PARITY_EVEN;
}

static Parity parity_of_product(Expansion *x, Flip *flip, const Expr *expr, int n_odd) {
    if (flip->is_by_element && !is_elementwise_product(x, expr)) return PARITY_MIXED;
    if (n_odd == 1) return PARITY_ODD;
    if (ast_expr_equal(expr->args.items[0], expr->args.items[1]) ||
        (flip->flipped.count == 1 && !flip->is_by_element))
        return squared(flip);
    return flip->is_by_element ? PARITY_MIXED : PARITY_EVEN;
}

/* Of an operation that has `n_odd` odd operands, and no mixed one. */
static Parity parity_of_operation(Expansion *x, Flip *flip, const Expr *expr, int n_odd, bool is_first_odd) {
    static const char *const even[] = {"hypot", "dot_self", "norm2", "cos", NULL};
    MonotoneCurve curve;
    if (curve_of(x, expr, &curve) && curve.symmetry)
        return curve.symmetry == SYMMETRY_EVEN ? squared(flip) : PARITY_ODD;
    if (expr->kind == EXPR_CALL && name_is_among(expr->text, even) && calls_library(x, expr, expr->text))
        return squared(flip);
    if (operator_multiplies(expr->op) || operator_divides(expr->op))
        return parity_of_product(x, flip, expr, n_odd);
    bool is_odd = expr->kind == EXPR_UNARY && expr->op != OPERATOR_NOT;
    is_odd |= expr->kind == EXPR_INDEX && n_odd == 1 && is_first_odd;
    is_odd |= expr->kind == EXPR_TERNARY && n_odd == 2 && !is_first_odd;
    is_odd |= operator_adds(expr->op) && n_odd == 2 && !flip->is_by_element;
    is_odd |= !flip->is_by_element && (calls_library(x, expr, "mean") || calls_library(x, expr, "sum"));
    return is_odd ? PARITY_ODD : PARITY_MIXED;
}

static Parity parity_of_node(Expansion *x, Flip *flip, const Expr *expr) {
    if (symbol_of(x, expr)) return parity_of_symbol(x, flip, symbol_of(x, expr));
    const Expr *inlined = inlined_call(x, expr);
    if (inlined) return parity_of(x, flip, inlined);
    Parity worst = PARITY_ABSENT;
    int n_odd = 0;
    bool is_first_odd = false;
    for (int i = 0; i < expr->args.count; i++) {
        const Parity parity = parity_of(x, flip, expr->args.items[i]);
        if (parity > worst) worst = parity;
        n_odd += parity == PARITY_ODD;
        is_first_odd |= i == 0 && parity == PARITY_ODD;
    }
    return worst == PARITY_ODD ? parity_of_operation(x, flip, expr, n_odd, is_first_odd) : worst;
}

Parity parity_of(Expansion *x, Flip *flip, const Expr *expr) {
    if (!expr) return PARITY_ABSENT;
    if (!walk_enter(x)) return PARITY_MIXED;
    const Parity parity = parity_of_node(x, flip, expr);
    x->depth--;
    return parity;
}

static Parity worst_of(Expansion *x, Flip *flip, const Expr *expr, Parity so_far) {
    const Parity parity = parity_of(x, flip, expr);
    return parity == PARITY_ODD ? PARITY_MIXED : parity > so_far ? parity : so_far;
}

Parity parity_of_model(Expansion *x, Flip *flip) {
    Parity worst = PARITY_ABSENT;
    for (int i = 0; i < x->terms.count; i++) {
        const Stmt *stmt = x->terms.items[i].stmt;
        worst = worst_of(x, flip, stmt->upper, worst_of(x, flip, stmt->lower, worst));
        const Expr *density = inlined_density(x, stmt);
        const ExprList args = density ? EXPRS(x->arena, (Expr *)density) : stmt->value->args;
        for (int k = 0; k < args.count; k++) worst = worst_of(x, flip, args.items[k], worst);
    }
    for (int i = 0; i < x->defined.count; i++) {
        const Variable *declared = x->defined.items[i]->declaration;
        if (declared) worst = worst_of(x, flip, declared->upper, worst_of(x, flip, declared->lower, worst));
    }
    return worst;
}
