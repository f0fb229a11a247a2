/* Signs that the data cannot tell. Chains would settle on either, and their average would be nonsense. A
 * parameter that is only squared is kept positive. In mu + tau * z[g] with z centred on zero, (tau, z) and
 * (-tau, -z) fit alike and nothing says which is the scale, so such a model is refused. */
#include "sema/short/support/support.h"

#include <string.h>

/* How many uses of `scale` stand in a product with `partner`. */
typedef struct {
    Symbol *scale, *partner;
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

static Pair *pair_of(Products *products, Symbol *scale, Symbol *partner) {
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

/* The parameters whose change of sign could change that of the expression, through quotients and names. */
static void gather_factors(Expansion *x, const Expr *expr, Symbols *factors) {
    Symbol *symbol = symbol_under(x, expr);
    if (!walk_enter(x)) return;
    if (symbol && symbol->role == ROLE_PARAMETER && !symbols_include(*factors, symbol))
        LIST_PUSH(x->arena, *factors, symbol);
    if (symbol && !symbol->is_constant && symbol_value(symbol))
        gather_factors(x, symbol_value(symbol), factors);
    for (int i = 0; (is_product(expr) || operator_divides(expr->op)) && i < expr->args.count; i++)
        gather_factors(x, expr->args.items[i], factors);
    x->depth--;
}

static void note_pairs(Products *products, const Expr *expr) {
    Symbols factors = {0};
    if (is_product(expr) || operator_divides(expr->op)) gather_factors(products->x, expr, &factors);
    for (int i = 0; i < factors.count; i++)
        for (int k = 0; k < factors.count; k++)
            if (i != k) pair_of(products, factors.items[i], factors.items[k]);
}

/* A symbol's mark counts all of its uses. */
static void count_uses(Products *products, const Expr *expr) {
    if (!expr) return;
    Symbols operands = {0};
    if (symbol_of(products->x, expr)) symbol_of(products->x, expr)->mark++;
    note_pairs(products, expr);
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

/* The point about which its prior is symmetric, or NULL. */
static const Expr *prior_centre(const Expansion *x, const Symbol *parameter) {
    const Expr *call = parameter->definition ? parameter->definition->value : NULL;
    const Distribution *prior = call ? distribution_of(x, call) : NULL;
    return prior ? ast_with_arguments(x->arena, prior->centre, prior->parameters, call->args, call->span)
                 : NULL;
}

static bool is_zero_centred(const Expansion *x, const Symbol *parameter) {
    if (parameter->bounds[SIDE_LOWER] || parameter->bounds[SIDE_UPPER]) return false;
    if (parameter->declaration && parameter->declaration->constraint) return false;
    const Expr *centre = prior_centre(x, parameter);
    return centre && is_zero(x, centre);
}

/* Whether its prior and its bounds are those of its negative too. */
static bool is_symmetric(Expansion *x, const Symbol *parameter) {
    const Interval values = values_of(x, ast_name(x->arena, parameter->span, parameter->name)).interval;
    if (!takes_bounds(parameter) || parameter->discrete || values.low != -values.high) return false;
    const Expr *centre = prior_centre(x, parameter);
    if (centre) return is_zero(x, centre);
    if (!parameter->definition) return true;
    const Distribution *prior = distribution_of(x, parameter->definition->value);
    return prior && prior->is[TRAIT_FLAT];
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

/* Of two that could each be called the scale, it is the one with fewer elements, or else the first. One whose
 * prior has a location of its own, as a mediator's has, is no scale. */
static bool could_absorb_sign(const Expansion *x, const Symbol *scale, const Symbol *partner) {
    if (is_correlation(partner)) return extent(scale) <= 1;
    if (!is_zero_centred(x, partner) || extent(scale) > extent(partner)) return false;
    if (extent(scale) < extent(partner)) return true;
    const Expr *centre = prior_centre(x, scale);
    if (centre && !literal_value(x, centre, &(double){0})) return false;
    return is_signed(x, partner) && (scale->span.start < partner->span.start || !is_zero_centred(x, scale));
}

static void refuse_sign(Expansion *x, const Symbol *scale, const Symbol *partner) {
    const char *name = scale->name;
    const bool may_be_column = !scale->declaration && !scale->is_indexed && extent(scale) == extent(partner);
    SHORT_ERROR(x, scale->span,
                "the data cannot tell the sign of '%s', which only %s '%s'; add 'T[0, ]' to its prior, or "
                "declare it with '<lower=0>'%s",
                name, is_correlation(partner) ? "scales the correlations" : "multiplies the zero-centred",
                partner->name,
                may_be_column
                    ? arena_printf(x->arena,
                                   ". If '%s' is a column, add 'data %s;'; for a value in each row, "
                                   "write '%s[row]'",
                                   name, name, name)
                    : "");
}

/* Uses are counted, which covers products of matrices; failing that, the signs are changed together. */
static void check_sign(Products *products, Symbol *scale) {
    Expansion *x = products->x;
    if (!is_signed(x, scale)) return;
    Symbols flipped = {0};
    int count = 0;
    for (int i = 0; i < products->pairs.count; i++) {
        const Pair *pair = &products->pairs.items[i];
        if (pair->scale != scale || !could_absorb_sign(x, scale, pair->partner)) continue;
        LIST_PUSH(x->arena, flipped, pair->partner);
        if (is_correlation(pair->partner) || pair->count >= pair->partner->mark) count += pair->count;
    }
    if (!flipped.count) return;
    const Symbol *partner = flipped.items[flipped.count - 1];
    LIST_PUSH(x->arena, flipped, scale);
    Flip flip = flip_of(x, flipped, false);
    const bool looks_like_scale = extent(scale) < extent(partner) || is_symmetric(x, scale);
    if ((count && count >= scale->mark) || (looks_like_scale && parity_of_model(x, &flip) == PARITY_EVEN))
        refuse_sign(x, scale, partner);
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
}

/* Marks the parameters that are terms of a predictor, which spares most a walk of the whole model. */
static void mark_linear_uses(Expansion *x, const Expr *expr) {
    Symbol *symbol = symbol_under(x, expr);
    if ((symbol && symbol->mark) || !walk_enter(x)) return;
    if (symbol) symbol->mark = 1;
    if (symbol_value(symbol)) mark_linear_uses(x, symbol_value(symbol));
    MonotoneCurve curve;
    if (curve_of(x, expr, &curve) && !curve.symmetry) mark_linear_uses(x, curve.operand);
    for (int i = 0; expr->kind == EXPR_BINARY && i < 2; i++)
        if (operator_adds(expr->op) ||
            (operator_multiplies(expr->op) && expr_is_constant(x, expr->args.items[!i])))
            mark_linear_uses(x, expr->args.items[i]);
    x->depth--;
}

ExprList positive_arguments(const Expansion *x) {
    ExprList found = {0};
    for (int i = 0; i < x->terms.count; i++) {
        const Expr *call = x->terms.items[i].stmt->value;
        const Distribution *distribution = distribution_of(x, call);
        for (int k = 0; distribution && k < call->args.count; k++) {
            const char *domain = distribution->parameters.items[k]->domain;
            if (domain && !strcmp(domain, "positive")) LIST_PUSH(x->arena, found, call->args.items[k]);
        }
    }
    return found;
}

static bool is_in_scale(Expansion *x, Flip *flip) {
    const ExprList scales = positive_arguments(x);
    for (int i = 0; i < scales.count; i++)
        if (parity_of(x, flip, scales.items[i]) == PARITY_EVEN) return true;
    return false;
}

bool has_half_prior(Expansion *x, const Symbol *parameter) {
    const Expr *centre = prior_centre(x, parameter);
    return takes_bounds(parameter) && is_signed(x, parameter) && !parameter->bounds[SIDE_LOWER] && centre &&
           expr_is_constant(x, centre) && values_of(x, centre).interval.high >= 0;
}

void keep_positive(Expansion *x, Symbol *parameter, const char *reason) {
    narrow(x, parameter, SIDE_LOWER, number_expr(x, parameter->span, 0), reason);
    record_revision(x, (Revision){arena_printf(x->arena, "'%s' is now kept positive", parameter->name),
                                  parameter->span, .keeps_posterior = false});
}

static bool is_open_to_either_sign(const Expansion *x, const Symbol *symbol) {
    return takes_bounds(symbol) && !symbol->discrete && !symbol->mark && is_signed(x, symbol);
}

/* As rho does for s in a covariance matrix that holds s^2 and rho * s * t. */
static bool partner_absorbs_sign(Expansion *x, Symbol *parameter) {
    for (int i = 0; i < x->defined.count; i++) {
        Symbol *partner = x->defined.items[i];
        if (partner == parameter || partner->mark || !is_symmetric(x, partner)) continue;
        Flip both = flip_of(x, (Symbols){(Symbol *[]){parameter, partner}, 2}, false);
        if (parity_of_model(x, &both) == PARITY_EVEN) return true;
    }
    return false;
}

/* With a symmetric prior, the other half is a mirror image. Any prior of a scale is cut at zero, as it is
 * where the scale stands bare, unless it is centred below zero. */
static bool is_only_squared(Expansion *x, Symbol *parameter) {
    Flip flip = flip_of(x, (Symbols){&parameter, 1}, !is_single_parameter(parameter));
    const Parity parity = parity_of_model(x, &flip);
    if (!flip.is_squared) return false;
    const Distribution *prior =
        parameter->definition ? distribution_of(x, parameter->definition->value) : NULL;
    if (prior && !type_is_scalar(prior->variate->type)) return false;
    if (parity != PARITY_EVEN)
        return is_single_parameter(parameter) && is_symmetric(x, parameter) &&
               partner_absorbs_sign(x, parameter);
    if (is_symmetric(x, parameter)) return true;
    return values_of(x, prior_centre(x, parameter)).interval.high >= 0 && is_in_scale(x, &flip);
}

void narrow_even_uses(Expansion *x) {
    clear_marks(x);
    for (int i = 0; i < x->terms.count; i++) {
        const ExprList args = x->terms.items[i].stmt->value->args;
        for (int k = 0; k < args.count && distribution_of(x, x->terms.items[i].stmt->value); k++)
            mark_linear_uses(x, args.items[k]);
    }
    for (int i = 0; i < x->defined.count; i++) {
        Symbol *parameter = x->defined.items[i];
        if (is_open_to_either_sign(x, parameter) && is_only_squared(x, parameter))
            keep_positive(x, parameter, "is used in a way that hides its sign");
    }
}
