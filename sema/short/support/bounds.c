/* Each parameter's bounds: its prior's support, narrowed by truncation, by declaration and by use. */
#include "sema/short/support/support.h"

#include <math.h>
#include <string.h>

bool literal_value(const Expansion *x, const Expr *expr, double *value) {
    if (ast_literal(expr, value)) return true;
    const Expr *named = symbol_value(symbol_of(x, expr));
    if (named) return literal_value(x, named, value);
    if (expr->kind != EXPR_UNARY || expr->op != OPERATOR_NEGATE ||
        !literal_value(x, expr->args.items[0], value))
        return false;
    *value = -*value;
    return true;
}

bool is_size_call(const Expr *expr) {
    return expr->kind == EXPR_CALL && expr->args.count == 1 && !strcmp(expr->text, "size");
}

/* Whether `bound` is already at least as tight as `candidate`. */
static bool implies(const Expansion *x, Side side, const Expr *bound, const Expr *candidate) {
    const Symbol *sized = is_size_call(bound) ? symbol_of(x, bound->args.items[0]) : NULL;
    if (sized && sized->sizes.count) bound = sized->sizes.items[0];
    double old = 0, new = 0;
    if (literal_value(x, bound, &old) && literal_value(x, candidate, &new))
        return side == SIDE_LOWER ? old >= new : old <= new;
    if (bound->calls_library && bound->args.count == 2)
        return implies(x, side, bound->args.items[0], candidate) ||
               implies(x, side, bound->args.items[1], candidate);
    return ast_expr_equal(bound, candidate);
}

/* Returns whether the bound changed. */
static bool tighten(Expansion *x, Symbol *parameter, Side side, Expr *candidate) {
    Expr **bound = &parameter->bounds[side];
    if (!candidate || (*bound && implies(x, side, *bound, candidate))) return false;
    static const char *const tighter[][SIDE_COUNT] = {{"fmax", "fmin"}, {"max", "min"}};
    if (*bound && !implies(x, side, candidate, *bound))
        candidate = ast_library_call(x->arena, candidate->span, tighter[parameter->discrete != NULL][side],
                                     EXPRS(x->arena, *bound, candidate));
    *bound = candidate;
    x->bounds_version++;
    return true;
}

bool narrow(Expansion *x, Symbol *parameter, Side side, Expr *candidate, const char *reason) {
    if (!tighten(x, parameter, side, candidate)) return false;
    parameter->is_narrowed[side] = true;
    parameter->narrowed_by = reason;
    return true;
}

Expr *number_expr(Expansion *x, Span span, double value) {
    const bool is_int = fabs(value) <= INT32_MAX && value == trunc(value);
    return is_int ? ast_int(x->arena, span, (int64_t)value) : ast_real(x->arena, span, value);
}

/* A simplex, say, has a support of its own. */
bool takes_bounds(const Symbol *symbol) {
    const Variable *declared = symbol->declaration;
    return symbol->role == ROLE_PARAMETER &&
           !(declared && (declared->constraint || declared->offset || declared->multiplier));
}

static void start_from_prior(Expansion *x, Symbol *parameter) {
    const Stmt *prior = parameter->definition;
    if (prior) {
        tighten(x, parameter, SIDE_LOWER, support_bound(x, prior->value, SIDE_LOWER));
        tighten(x, parameter, SIDE_UPPER, support_bound(x, prior->value, SIDE_UPPER));
        tighten(x, parameter, SIDE_LOWER, prior->lower);
        tighten(x, parameter, SIDE_UPPER, prior->upper);
    }
    if (parameter->declaration) {
        narrow(x, parameter, SIDE_LOWER, parameter->declaration->lower, "is declared with bounds");
        narrow(x, parameter, SIDE_UPPER, parameter->declaration->upper, "is declared with bounds");
    }
}

/* The bounds that are numbers; the others count as none. */
static Interval literal_bounds(const Expansion *x, const Symbol *parameter) {
    Interval bounds = ALL_REALS;
    if (parameter->bounds[SIDE_LOWER]) literal_value(x, parameter->bounds[SIDE_LOWER], &bounds.low);
    if (parameter->bounds[SIDE_UPPER]) literal_value(x, parameter->bounds[SIDE_UPPER], &bounds.high);
    return bounds;
}

bool has_no_value(const Expansion *x, const Symbol *parameter) {
    const Interval bounds = literal_bounds(x, parameter);
    return parameter->discrete ? bounds.low > bounds.high : bounds.low >= bounds.high;
}

static void check_bounds(Expansion *x, const Symbol *parameter) {
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Expr *bound = parameter->bounds[side];
        if (!parameter->discrete && !expr_is_constant(x, bound) && range_rank(range_of(x, bound)))
            SHORT_ERROR(
                x, bound->span,
                "a bound of '%s' must be one value, but this varies by row or level; use the block form",
                parameter->name);
    }
    if (!has_no_value(x, parameter)) return;
    const Interval bounds = literal_bounds(x, parameter);
    if (parameter->discrete)
        SHORT_ERROR(x, parameter->span, "'%s' can take no value: it runs from %g to %g", parameter->name,
                    bounds.low, bounds.high);
    else
        SHORT_ERROR(x, parameter->span, "'%s' can take no value: it must be above %g and below %g",
                    parameter->name, bounds.low, bounds.high);
}

void infer_supports(Expansion *x) {
    x->bounds_version = 1;
    for (int i = 0; i < x->defined.count; i++)
        if (takes_bounds(x->defined.items[i])) start_from_prior(x, x->defined.items[i]);
    narrow_by_uses(x, REACH_BARE);
    narrow_by_uses(x, REACH_NUMBERS);
    const int version = x->bounds_version;
    narrow_even_uses(x);
    narrow_variance_components(x);
    if (x->bounds_version != version) narrow_by_uses(x, REACH_NUMBERS);
    narrow_by_uses(x, REACH_DATA);
    for (int i = 0; i < x->defined.count; i++) check_bounds(x, x->defined.items[i]);
}
