/* In mu + tau * z[g] with z centred on zero, (tau, z) and (-tau, -z) fit alike. Chains would settle on either
 * sign and their average would be nonsense, so such a model is refused. */
#include "sema/short/expansion.h"

#include <string.h>

/* How many uses of `scale` stand in a product with `partner`. */
typedef struct {
    const Symbol *scale, *partner;
    int count;
} Pair;

typedef struct {
    Expansion *x;
    LIST(Pair) pairs;
} Products;

static bool is_product(const Expr *expr) {
    static const char *const scalings[] = {"diag_pre_multiply", "diag_post_multiply", "quad_form_diag",
                                           "diag_matrix", NULL};
    if (expr->kind == EXPR_CALL) return name_is_among(expr->text, scalings);
    return expr->op == OPERATOR_MUL || expr->op == OPERATOR_ELT_MUL || expr->op == OPERATOR_NEGATE;
}

static Pair *pair_of(Products *products, const Symbol *scale, const Symbol *partner) {
    for (int i = 0; i < products->pairs.count; i++)
        if (products->pairs.items[i].scale == scale && products->pairs.items[i].partner == partner)
            return &products->pairs.items[i];
    LIST_PUSH(products->x->arena, products->pairs, ((Pair){scale, partner, 0}));
    return &products->pairs.items[products->pairs.count - 1];
}

static void count_uses(Products *products, const Expr *expr);

static void gather_operands(Products *products, const Expr *expr, Symbols *operands) {
    if (is_product(expr)) {
        for (int i = 0; i < expr->args.count; i++) gather_operands(products, expr->args.items[i], operands);
        return;
    }
    Symbol *symbol = symbol_under(products->x, expr);
    if (symbol && symbol->role == ROLE_PARAMETER) LIST_PUSH(products->x->arena, *operands, symbol);
    count_uses(products, expr);
}

/* A symbol's mark counts all of its uses. */
static void count_uses(Products *products, const Expr *expr) {
    if (!expr) return;
    Symbols operands = {0};
    if (symbol_of(products->x, expr)) symbol_of(products->x, expr)->mark++;
    if (is_product(expr))
        gather_operands(products, expr, &operands);
    else
        for (int i = 0; i < expr->args.count; i++) count_uses(products, expr->args.items[i]);
    for (int i = 0; i < operands.count; i++)
        for (int k = 0; k < operands.count; k++)
            if (operands.items[i] != operands.items[k])
                pair_of(products, operands.items[i], operands.items[k])->count++;
}

static bool is_zero(const Expansion *x, const Expr *expr) {
    double value = 1;
    if (expr->kind == EXPR_CALL && !strcmp(expr->text, "rep_vector") && expr->args.count)
        expr = expr->args.items[0];
    return literal_value(x, expr, &value) && value == 0;
}

static bool is_zero_centred(const Expansion *x, const Symbol *parameter) {
    static const char *const symmetric[] = {
        "normal", "cauchy", "logistic", "double_exponential", "multi_normal", "multi_normal_cholesky", NULL};
    if (!parameter->definition || parameter->bounds[SIDE_LOWER] || parameter->bounds[SIDE_UPPER])
        return false;
    if (parameter->declaration && parameter->declaration->constraint) return false;
    const Expr *prior = parameter->definition->value;
    if (!strcmp(prior->text, "student_t")) return prior->args.count == 3 && is_zero(x, prior->args.items[1]);
    return !strcmp(prior->text, "std_normal") ||
           (name_is_among(prior->text, symmetric) && prior->args.count && is_zero(x, prior->args.items[0]));
}

static bool is_correlation(const Symbol *parameter) {
    const Constraint constraint =
        parameter->declaration ? parameter->declaration->constraint : CONSTRAINT_NONE;
    return constraint == CONSTRAINT_CHOLESKY_FACTOR_CORR || constraint == CONSTRAINT_CORR_MATRIX;
}

/* Declaring a plain `real`, or any bound, says that the sign has been thought about. */
static bool is_signed(const Expansion *x, const Symbol *parameter) {
    const Variable *declared = parameter->declaration;
    if (declared && (declared->constraint || declared->lower || declared->upper ||
                     type_equal(parameter->type, TYPE_REAL)))
        return false;
    const Expr *lower = parameter->bounds[SIDE_LOWER], *upper = parameter->bounds[SIDE_UPPER];
    double value = 0;
    return (!lower || (literal_value(x, lower, &value) && value < 0)) &&
           (!upper || (literal_value(x, upper, &value) && value > 0));
}

static int extent(const Symbol *symbol) { return 2 * range_rank(symbol->range) + type_rank(symbol->type); }

/* Of two that could each be called the scale, it is the one with fewer elements, or else the first. */
static bool absorbs_sign(const Expansion *x, const Pair *pair) {
    const Symbol *scale = pair->scale, *partner = pair->partner;
    if (is_correlation(partner)) return extent(scale) <= 1;
    if (!is_zero_centred(x, partner) || pair->count < partner->mark || extent(scale) > extent(partner))
        return false;
    if (extent(scale) < extent(partner)) return true;
    return is_signed(x, partner) && (scale->span.start < partner->span.start || !is_zero_centred(x, scale));
}

static void check_sign(Products *products, const Symbol *scale) {
    Expansion *x = products->x;
    const Symbol *partner = NULL;
    int count = 0;
    for (int i = 0; i < products->pairs.count; i++) {
        const Pair *pair = &products->pairs.items[i];
        if (pair->scale != scale || !absorbs_sign(x, pair)) continue;
        partner = pair->partner;
        count += pair->count;
    }
    if (!partner || count < scale->mark || !is_signed(x, scale)) return;
    SHORT_ERROR(x, scale->span,
                "the data cannot tell the sign of '%s', which only %s '%s'; add 'T[0, ]' to its prior, or "
                "declare it with '<lower=0>'",
                scale->name,
                is_correlation(partner) ? "scales the correlations" : "multiplies the zero-centred",
                partner->name);
}

/* Whether the prior of its levels has parameters of its own, written centred or not. */
static bool is_pooled(const Products *products, const Symbol *parameter) {
    if (parameter->definition && !expr_is_constant(products->x, parameter->definition->value)) return true;
    for (const Pair *it = products->pairs.items; it < products->pairs.items + products->pairs.count; it++)
        if (it->partner == parameter && !range_rank(it->scale->range) &&
            is_zero_centred(products->x, parameter))
            return true;
    return false;
}

static void mark_pooled_factors(const Products *products, const Symbol *parameter) {
    for (int i = 0; i < parameter->range.factors.count; i++)
        factor_root(parameter->range.factors.items[i])->is_pooled |= is_pooled(products, parameter);
}

void check_signs(Expansion *x) {
    Products products = {.x = x};
    clear_marks(x);
    for (int i = 0; i < x->terms.count; i++) {
        const ExprList inputs = definition_inputs(x, x->terms.items[i].stmt);
        for (int k = 0; k < inputs.count; k++) count_uses(&products, inputs.items[k]);
    }
    for (int i = 0; i < x->defined.count; i++)
        if (x->defined.items[i]->is_needed) count_uses(&products, symbol_value(x->defined.items[i]));
    for (int i = 0; i < x->defined.count; i++)
        if (x->defined.items[i]->role == ROLE_PARAMETER && !x->defined.items[i]->discrete)
            check_sign(&products, x->defined.items[i]);
    for (int i = 0; i < x->defined.count; i++)
        if (x->defined.items[i]->role == ROLE_PARAMETER) mark_pooled_factors(&products, x->defined.items[i]);
}
