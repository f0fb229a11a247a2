/* Each parameter's bounds: its prior's support, narrowed by truncation, by declaration and by use. */
#include "sema/short/expansion.h"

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
    if (bound->calls_library)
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
    return true;
}

static void narrow(Expansion *x, Symbol *parameter, Side side, Expr *candidate, const char *reason) {
    if (!tighten(x, parameter, side, candidate)) return;
    parameter->is_narrowed[side] = true;
    parameter->narrowed_by = reason;
}

/* A simplex, say, has a support of its own. */
static bool takes_bounds(const Symbol *symbol) {
    const Variable *declared = symbol->declaration;
    return symbol->role == ROLE_PARAMETER &&
           !(declared && (declared->constraint || declared->offset || declared->multiplier));
}

/* NULL for a distribution of the user's. */
static const Distribution *distribution_of(const Expansion *x, const Expr *call) {
    const Distribution *distribution = sema_find_distribution(x->checker, call->text);
    return distribution && distribution->parameters.count == call->args.count ? distribution : NULL;
}

/* A bound of the library's, in terms of the call's arguments. */
static Expr *substitute(Expansion *x, const Expr *bound, const Distribution *distribution, const Expr *call) {
    if (!bound) return NULL;
    for (int i = 0; bound->kind == EXPR_NAME && i < call->args.count; i++)
        if (!strcmp(bound->text, distribution->parameters.items[i]->name)) return call->args.items[i];
    Expr *copy = ast_clone_expr(x->arena, bound);
    copy->span = call->span;
    for (int i = 0; i < copy->args.count; i++)
        copy->args.items[i] = substitute(x, bound->args.items[i], distribution, call);
    return copy;
}

Expr *support_bound(Expansion *x, const Expr *call, Side side) {
    const Distribution *distribution = distribution_of(x, call);
    if (!distribution) return NULL;
    return substitute(x, side == SIDE_LOWER ? distribution->lower : distribution->upper, distribution, call);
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

/* Bounds hold for all elements, so a use of one, as in tau[1], counts only once each has been used so. */
static bool covers_every_element(Expansion *x, Symbol *parameter, Side side, const Expr *use) {
    bool names_one = false;
    double position = 0, size = 0;
    for (; use->kind == EXPR_INDEX; use = use->args.items[0])
        for (int i = 1; i < use->args.count; i++)
            names_one |= use->args.items[i]->kind == EXPR_STRING || use->args.items[i]->kind == EXPR_RANGE ||
                         literal_value(x, use->args.items[i], &position);
    if (!names_one) return true;
    if (parameter->sizes.count != 1 || !literal_value(x, parameter->sizes.items[0], &size) || size >= 64)
        return false;
    if (position >= 1 && position <= size) parameter->positions[side] |= UINT64_C(1) << (int)position;
    return __builtin_popcountll(parameter->positions[side]) == size;
}

typedef struct {
    Side side;
    int bound;
    const char *reason;
} Demand;

/* Indexing, aliases and the arms of ?: leave a parameter bare. */
static void narrow_bare(Expansion *x, const Expr *use, const Demand *demand) {
    if (++x->n_nodes > MAX_NODES) return; /* rewriting then reports the size */
    for (int arm = 1; use->kind == EXPR_TERNARY && arm <= 2; arm++)
        narrow_bare(x, use->args.items[arm], demand);
    Symbol *symbol = symbol_under(x, use);
    if (!symbol || !covers_every_element(x, symbol, demand->side, use)) return;
    if (symbol_value(symbol)) narrow_bare(x, symbol_value(symbol), demand);
    if (takes_bounds(symbol) && !symbol->discrete)
        narrow(x, symbol, demand->side, ast_int(x->arena, use->span, demand->bound), demand->reason);
}

static void narrow_arguments(Expansion *x, const Expr *call) {
    const Distribution *distribution = distribution_of(x, call);
    for (int i = 0; distribution && i < call->args.count; i++) {
        const Variable *parameter = distribution->parameters.items[i];
        const char *domain = parameter->domain ? parameter->domain : "";
        const bool is_probability = !strcmp(domain, "probability");
        if (!is_probability && strcmp(domain, "positive") && strcmp(domain, "nonnegative")) continue;
        const char *reason =
            arena_printf(x->arena, "must be %s%s as the %s of %s on line %d", is_probability ? "a " : "",
                         domain, parameter->name, call->text, span_position(call->span).line);
        narrow_bare(x, call->args.items[i], &(Demand){SIDE_LOWER, 0, reason});
        if (is_probability) narrow_bare(x, call->args.items[i], &(Demand){SIDE_UPPER, 1, reason});
    }
}

static void check_bounds(Expansion *x, const Symbol *parameter) {
    double values[SIDE_COUNT] = {-INFINITY, INFINITY};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Expr *bound = parameter->bounds[side];
        if (!bound || literal_value(x, bound, &values[side])) continue;
        if (!parameter->discrete && !expr_is_constant(x, bound) && range_rank(range_of(x, bound)))
            SHORT_ERROR(
                x, bound->span,
                "a bound of '%s' must be one value, but this varies by row or level; use the block form",
                parameter->name);
    }
    if (parameter->discrete && values[SIDE_LOWER] > values[SIDE_UPPER])
        SHORT_ERROR(x, parameter->span, "'%s' can take no value: it runs from %g to %g", parameter->name,
                    values[SIDE_LOWER], values[SIDE_UPPER]);
    if (!parameter->discrete && values[SIDE_LOWER] >= values[SIDE_UPPER])
        SHORT_ERROR(x, parameter->span, "'%s' can take no value: it must be above %g and below %g",
                    parameter->name, values[SIDE_LOWER], values[SIDE_UPPER]);
}

void infer_supports(Expansion *x) {
    for (int i = 0; i < x->defined.count; i++)
        if (takes_bounds(x->defined.items[i])) start_from_prior(x, x->defined.items[i]);
    for (int i = 0; i < x->terms.count; i++) narrow_arguments(x, x->terms.items[i].stmt->value);
    for (int i = 0; i < x->defined.count; i++) check_bounds(x, x->defined.items[i]);
}
