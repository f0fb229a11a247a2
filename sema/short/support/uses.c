/* Finds the arguments that have a domain, in each `~` and in all that it is computed from. */
#include "ast/comparisons.h"
#include "ast/print.h"
#include "sema/short/support/support.h"

#include <string.h>

/* The predicates of stdlib/domains.bmod that are intervals. */
static const struct {
    const char *name, *words;
    Interval interval;
    UseReach from; /* fits of versions 1 and 2 were narrowed by just what REACH_BARE finds */
} domains[] = {
    {"positive", "positive", {0, INFINITY}, REACH_BARE},
    {"nonnegative", "nonnegative", {0, INFINITY}, REACH_BARE},
    {"probability", "a probability", {0, 1}, REACH_BARE},
    {"proper_fraction", "a probability", {0, 1}, REACH_NUMBERS},
    {"nonpositive", "at most 0", {-INFINITY, 0}, REACH_NUMBERS},
};

static int line_of(const Expr *expr) { return span_position(expr->span).line; }

static void demand_argument(Narrower *n, const Expr *call, const Expr *argument, const Variable *parameter,
                            const Guard *guard) {
    for (int i = 0; parameter->domain && i < COUNT_OF(domains); i++) {
        if (strcmp(parameter->domain, domains[i].name) || n->reach < domains[i].from ||
            expr_is_constant(n->x, argument))
            continue;
        const char *where =
            arena_printf(n->x->arena, "the %s of %s on line %d", parameter->name, call->text, line_of(call));
        const char *reason = n->reach == REACH_BARE
                                 ? arena_printf(n->x->arena, "must be %s as %s", domains[i].words, where)
                                 : arena_printf(n->x->arena, "must keep %s %s", where, domains[i].words);
        demand_of(n, argument, (Demand){domains[i].interval, .guard = guard, argument->span, reason});
    }
}

static void demand_in_call(Narrower *n, const Expr *call, const Guard *guard) {
    const Definition *at = NULL;
    while ((at = table_next(n->x->checker, call->text, at)) &&
           at->function->parameters.count != call->args.count) {
    }
    for (int i = 0; at && calls_library(n->x, call, call->text) && i < call->args.count; i++)
        demand_argument(n, call, call->args.items[i], at->function->parameters.items[i], guard);
}

static void demand_in_curve(Narrower *n, const Expr *expr, const Guard *guard) {
    MonotoneCurve curve;
    if (!curve_of(n->x, expr, &curve) || interval_within(ALL_REALS, curve.domain)) return;
    const char *reason = arena_printf(n->x->arena, "must keep %s on line %d defined",
                                      ast_expr_text(n->x->arena, expr), line_of(expr));
    demand_of(n, curve.operand, (Demand){curve.domain, .guard = guard, expr->span, reason});
}

/* Whether a NaN among its operands need not make the result NaN. */
static bool absorbs_nan(const Expansion *x, const Expr *expr) {
    return operator_compares(expr->op) || expr->op == OPERATOR_AND || expr->op == OPERATOR_OR ||
           calls_library(x, expr, "fmax") || calls_library(x, expr, "fmin") ||
           calls_library(x, expr, "is_nan");
}

/* A function's argument outside its domain makes the density NaN, and so is as invalid as a negative scale.
 */
static void demand_within(Narrower *n, const Expr *expr, const Guard *guard) {
    Expansion *x = n->x;
    if (!expr || absorbs_nan(x, expr) || !walk_enter(x)) return;
    Symbol *symbol = symbol_of(x, expr);
    const Expr *inlined = inlined_call(x, expr);
    if (symbol_value(symbol) && !symbol->is_constant && findings_of(x, symbol)->searched_at != n->pass) {
        if (!guard) findings_of(x, symbol)->searched_at = n->pass;
        demand_within(n, symbol_value(symbol), guard);
    } else if (inlined) {
        demand_within(n, inlined, guard);
    } else if (expr->kind == EXPR_TERNARY) {
        for (int arm = 1; arm <= 2; arm++)
            demand_within(n, expr->args.items[arm], &(Guard){expr->args.items[0], arm == 1, guard});
    } else {
        if (expr->kind == EXPR_CALL) demand_in_call(n, expr, guard);
        demand_in_curve(n, expr, guard);
        for (int i = 0; i < expr->args.count; i++) demand_within(n, expr->args.items[i], guard);
    }
    x->depth--;
}

/* A distribution whose support runs between its arguments, as uniform's does, needs them in order. */
static void demand_ordered_support(Narrower *n, const Expr *call) {
    Expansion *x = n->x;
    Expr *lower = support_bound(x, call, SIDE_LOWER), *upper = support_bound(x, call, SIDE_UPPER);
    if (!lower || !upper || expr_is_constant(x, lower) == expr_is_constant(x, upper)) return;
    const char *reason =
        arena_printf(x->arena, "must keep the ends of %s on line %d in order", call->text, line_of(call));
    demand_of(n, ast_binary(x->arena, call->span, OPERATOR_SUB, upper, lower),
              (Demand){NONNEGATIVE, .argument = call->span, reason});
}

static void demand_in_term(Narrower *n, const Stmt *tilde) {
    const Expr *call = tilde->value;
    const Distribution *distribution = distribution_of(n->x, call);
    for (int i = 0; distribution && i < call->args.count; i++)
        demand_argument(n, call, call->args.items[i], distribution->parameters.items[i], NULL);
    if (n->reach == REACH_BARE) return;
    if (distribution && distribution->variate->type.base == BASE_REAL) demand_ordered_support(n, call);
    demand_within(n, inlined_density(n->x, tilde), NULL);
    for (int i = 0; i < call->args.count; i++) demand_within(n, call->args.items[i], NULL);
}

/* Returns whether a bound changed. */
static bool run_pass(Narrower *n) {
    const int version = n->x->bounds_version;
    n->pass = ++n->x->n_walks;
    n->signed_factors.count = 0;
    for (int i = 0; i < n->x->terms.count; i++) demand_in_term(n, n->x->terms.items[i].stmt);
    return n->x->bounds_version != version;
}

/* One bound can settle the sign of another factor, as in gamma(shape, shape / mu). */
static void run_until_settled(Narrower *n) {
    for (int i = 0; i <= n->x->defined.count && run_pass(n); i++) continue;
}

void note_signed_factor(Narrower *n, const Expr *factor, const Demand *demand) {
    Symbol *symbol = symbol_of(n->x, factor);
    if (symbol && is_single_parameter(symbol) && takes_bounds(symbol))
        LIST_PUSH(n->x->arena, n->signed_factors, ((SignedFactor){symbol, demand->argument, demand->reason}));
}

/* In beta(mu * phi, (1 - mu) * phi), a negative phi would need mu both below 0 and above 1. */
static bool cannot_be_negative(Expansion *x, Symbol *parameter) {
    const Revision revision = x->model->revision;
    Symbol *saved = ARENA_ARRAY(x->arena, Symbol, x->defined.count);
    for (int i = 0; i < x->defined.count; i++) {
        saved[i] = *x->defined.items[i];
        x->defined.items[i]->findings = NULL;
    }
    narrow(x, parameter, SIDE_UPPER, number_expr(x, parameter->span, 0), NULL);
    run_until_settled(&(Narrower){x, .reach = REACH_NUMBERS});
    bool is_contradicted = false;
    for (int i = 0; i < x->defined.count; i++) is_contradicted |= has_no_value(x, x->defined.items[i]);
    for (int i = 0; i < x->defined.count; i++) *x->defined.items[i] = saved[i];
    x->model->revision = revision;
    x->bounds_version++;
    return is_contradicted;
}

static bool settle_a_signed_factor(Narrower *n) {
    Expansion *x = n->x;
    for (int i = 0; i < n->signed_factors.count; i++) {
        const SignedFactor factor = n->signed_factors.items[i];
        if (!cannot_be_negative(x, factor.parameter)) continue;
        const int version = x->bounds_version;
        demand_of(n, ast_name(x->arena, factor.argument, factor.parameter->name),
                  (Demand){NONNEGATIVE, .argument = factor.argument, factor.reason});
        if (x->bounds_version != version) return true;
    }
    return false;
}

void narrow_by_uses(Expansion *x, UseReach reach) {
    Narrower n = {x, .reach = reach};
    if (reach != REACH_NUMBERS) {
        run_pass(&n);
        return;
    }
    do run_until_settled(&n);
    while (settle_a_signed_factor(&n));
}
