/* Carries the interval in which an expression must lie down to the parameters in it. Each step is a
 * necessary condition, so no valid point is lost. What no bound can exclude is left to rejection. */
#include "sema/short/quote.h"
#include "sema/short/support/support.h"

static Expr *scaled(Expansion *x, const Demand *demand, Operator op, const Expr *operand) {
    Expr *const data = (Expr *)operand;
    if (!demand->scale && op == OPERATOR_MUL) return data;
    return ast_binary(x->arena, data->span, op,
                      demand->scale ? demand->scale : ast_int(x->arena, data->span, 1), data);
}

/* A bound is fixed before any per-level value is stored, and a prior holds also without the outcomes. */
static bool uses_only_predictors(Expansion *x, const Expr *expr) {
    if (!expr) return true;
    if (!walk_enter(x)) return false;
    const Symbol *symbol = symbol_of(x, expr);
    bool is_fit = !symbol || (symbol->role != ROLE_OUTCOME && !symbol->range.factors.count &&
                              uses_only_predictors(x, symbol_value(symbol)));
    for (int i = 0; i < expr->args.count && is_fit; i++)
        is_fit = uses_only_predictors(x, expr->args.items[i]);
    x->depth--;
    return is_fit;
}

static bool can_be_in_bound(Narrower *n, const Expr *expr) {
    Expansion *x = n->x;
    return n->reach == REACH_DATA && expr_is_constant(x, expr) && values_of(x, expr).is_scalar &&
           uses_only_predictors(x, expr);
}

static Demand negated(Expansion *x, Demand demand) {
    demand.wanted = interval_negated(demand.wanted);
    if (demand.shift) demand.shift = ast_unary(x->arena, demand.shift->span, OPERATOR_NEGATE, demand.shift);
    return demand;
}

static bool wants_only_sign(const Demand *demand) {
    const int sign = interval_sign(demand->wanted);
    return sign && !demand->shift && interval_within(interval_of_sign(sign), demand->wanted);
}

/* Gives up all but the sign. False if nothing is left. */
static bool weaken_to_sign(Demand *demand) {
    demand->wanted = interval_of_sign(interval_sign(demand->wanted));
    return wants_only_sign(demand);
}

/* Parameters */

static bool is_in_condition(Expansion *x, const Guard *guard, Symbol *parameter) {
    Flip flip = flip_of(x, (Symbols){&parameter, 1}, true);
    for (; guard; guard = guard->outer)
        if (parity_of(x, &flip, guard->condition) != PARITY_ABSENT) return true;
    return false;
}

static double end_of(Interval interval, Side side) {
    return side == SIDE_LOWER ? interval.low : interval.high;
}

static void apply_bound(Narrower *n, Symbol *parameter, Side side, Expr *bound, const Demand *demand) {
    if (!narrow(n->x, parameter, side, bound, demand->reason) || n->reach == REACH_BARE) return;
    const bool is_constant = !parameter->definition || expr_is_constant(n->x, parameter->definition->value);
    record_revision(
        n->x, (Revision){arena_printf(n->x->arena, "the prior of '%s' is now truncated to its valid values",
                                      parameter->name),
                         demand->argument, .keeps_posterior = is_constant});
}

/* Where scale * parameter + shift reaches that end of the wanted interval. */
static Expr *crossing(Expansion *x, const Demand *demand, Side end, Expr *unbounded) {
    const double wanted = end_of(demand->wanted, end);
    if (isinf(wanted)) return unbounded;
    Expr *point = number_expr(x, demand->argument, wanted);
    if (demand->shift) point = QUOTE_EXPR(x, demand->argument, "$1 - $2", point, demand->shift);
    const bool is_zero = wanted == 0 && !demand->shift;
    return demand->scale && !is_zero ? QUOTE_EXPR(x, demand->argument, "$1 / $2", point, demand->scale)
                                     : point;
}

/* The tightest of the rows' bounds on that side, or NULL if they have none. */
static Expr *bound_from_data(Expansion *x, const Demand *demand, Side side) {
    const Span span = demand->argument;
    Expr *unbounded = ast_real(x->arena, span, end_of(ALL_REALS, side));
    Expr *bound = crossing(x, demand, side, unbounded);
    if (demand->scale)
        bound = QUOTE_EXPR(x, span, "$1 > 0 ? $2 : $1 < 0 ? $3 : $4", demand->scale, bound,
                           crossing(x, demand, side == SIDE_LOWER ? SIDE_UPPER : SIDE_LOWER, unbounded),
                           unbounded);
    if (bound == unbounded) return NULL;
    for (const Guard *guard = demand->guard; guard; guard = guard->outer)
        bound = QUOTE_EXPR(x, span, guard->is_true ? "$1 ? $2 : $3" : "$1 ? $3 : $2",
                           (Expr *)guard->condition, bound, unbounded);
    if (!range_rank(range_of(x, bound))) return bound;
    return ast_library_call(x->arena, span, side == SIDE_LOWER ? "max" : "min", EXPRS(x->arena, bound));
}

/* A level or an element is bound only by its own rows, whereas one bound serves them all. And the data
 * seldom reach past a bound that is there already, so a note about that would mislead. */
static void narrow_by_data(Narrower *n, Symbol *parameter, const Demand *demand) {
    const bool is_sign = wants_only_sign(demand);
    bool is_possible = is_sign || is_single_parameter(parameter);
    for (const Guard *guard = demand->guard; guard; guard = guard->outer)
        is_possible = is_possible && can_be_in_bound(n, guard->condition);
    const bool was_bound_by_data = parameter->is_bound_by_data;
    for (Side side = 0; is_possible && side < SIDE_COUNT; side++) {
        Expr *bound = bound_from_data(n->x, demand, side);
        if (!bound || (!is_sign && parameter->bounds[side] && !was_bound_by_data)) continue;
        apply_bound(n, parameter, side, bound, demand);
        parameter->is_bound_by_data = true;
    }
}

static void narrow_parameter(Narrower *n, Symbol *parameter, const Demand *demand) {
    Expansion *x = n->x;
    if (!takes_bounds(parameter) || parameter->discrete) return;
    if (is_in_condition(x, demand->guard, parameter)) {
        if (n->reach == REACH_BARE)
            record_revision(
                x, (Revision){arena_printf(x->arena, "a use of '%s' that it chooses no longer bounds it",
                                           parameter->name),
                              demand->argument, .keeps_posterior = false});
    } else if (demand->scale || demand->shift) {
        narrow_by_data(n, parameter, demand);
    } else {
        for (Side side = 0; side < SIDE_COUNT; side++) {
            const double end = end_of(demand->wanted, side);
            if (isfinite(end)) apply_bound(n, parameter, side, number_expr(x, demand->argument, end), demand);
        }
    }
}

/* Whether the indices pick elements by a literal, as in tau[1]; `position` is then the last number. */
static bool picks_elements(const Expansion *x, const Expr *use, double *position) {
    bool picks = false;
    for (; use->kind == EXPR_INDEX; use = use->args.items[0])
        for (int i = 1; i < use->args.count; i++)
            picks |= use->args.items[i]->kind == EXPR_STRING || use->args.items[i]->kind == EXPR_RANGE ||
                     literal_value(x, use->args.items[i], position);
    return picks;
}

/* Bounds hold for all elements, so the use of one counts only once each has been used so. */
static Interval wanted_of_all(Expansion *x, Symbol *symbol, double position, const Demand *demand) {
    enum { MOST_ELEMENTS = 63 }; /* a bit for each */
    double size = 0, ends[SIDE_COUNT] = {-INFINITY, INFINITY};
    if (demand->scale || demand->shift || symbol->sizes.count != 1 ||
        !literal_value(x, symbol->sizes.items[0], &size) || size > MOST_ELEMENTS || position < 1 ||
        position > size)
        return ALL_REALS;
    SupportFindings *findings = findings_of(x, symbol);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const double end = end_of(demand->wanted, side);
        if (isinf(end)) continue;
        double *loosest = &findings->loosest[side];
        *loosest = !findings->positions[side] ? end : (side == SIDE_LOWER ? fmin : fmax)(*loosest, end);
        findings->positions[side] |= UINT64_C(1) << (int)position;
        if (__builtin_popcountll(findings->positions[side]) == size) ends[side] = *loosest;
    }
    return (Interval){ends[SIDE_LOWER], ends[SIDE_UPPER]};
}

static void demand_of_element(Narrower *n, const Expr *use, Demand demand) {
    Symbol *symbol = symbol_under(n->x, use);
    double position = 0;
    if (picks_elements(n->x, use, &position))
        demand.wanted = symbol ? wanted_of_all(n->x, symbol, position, &demand) : ALL_REALS;
    if (!symbol && use->kind == EXPR_INDEX) demand_of(n, ast_root(use), demand);
    if (symbol_value(symbol)) demand_of(n, symbol_value(symbol), demand);
    if (symbol && symbol->role == ROLE_PARAMETER && !interval_within(ALL_REALS, demand.wanted))
        narrow_parameter(n, symbol, &demand);
}

/* Operations */

static void demand_of_sum(Narrower *n, const Expr *sum, Demand demand) {
    Expansion *x = n->x;
    const int free = expr_is_constant(x, sum->args.items[0]);
    const Expr *fixed = sum->args.items[!free];
    const bool is_subtracted = sum->op == OPERATOR_SUB && !free;
    const Interval values = values_of(x, fixed).interval;
    if (interval_is_point(values) && !demand.scale) {
        const double added = is_subtracted ? -values.low : values.low;
        demand.wanted = (Interval){demand.wanted.low - added, demand.wanted.high - added};
    } else if (can_be_in_bound(n, fixed)) {
        Expr *term = scaled(x, &demand, OPERATOR_MUL, fixed);
        if (is_subtracted) term = ast_unary(x->arena, term->span, OPERATOR_NEGATE, term);
        demand.shift =
            demand.shift ? ast_binary(x->arena, term->span, OPERATOR_ADD, demand.shift, term) : term;
    } else {
        return;
    }
    demand_of(n, sum->args.items[free], sum->op == OPERATOR_SUB && free ? negated(x, demand) : demand);
}

/* Of a curve, with nothing but its sign asked for once data are involved. */
static void demand_of_curve(Narrower *n, const MonotoneCurve *curve, Demand demand) {
    if (demand.scale || demand.shift) {
        if (curve->symmetry == SYMMETRY_ODD && weaken_to_sign(&demand)) demand_of(n, curve->operand, demand);
        return;
    }
    const Interval operand = values_of(n->x, curve->operand).interval, wanted = demand.wanted;
    demand.wanted = curve_preimage(curve, operand, wanted);
    if (demand.wanted.low < demand.wanted.high) demand_of(n, curve->operand, demand);
}

/* Passes the demand to `free`, given the other operand of a product or a quotient. False if nothing is known
 * of that. Every state of a discrete parameter must be valid, so its largest counts. */
static bool demand_beside(Narrower *n, const Expr *product, int free, Demand demand) {
    Expansion *x = n->x;
    const Expr *other = product->args.items[!free], *operand = product->args.items[free];
    const bool is_divisor = operator_divides(product->op) && !free;
    Interval values = values_of(x, other).interval;
    const Symbol *symbol = symbol_under(x, other);
    if (symbol && symbol->discrete && !is_divisor && values.low == 0 && isfinite(values.high))
        values.low = values.high;
    if (interval_is_point(values) && values.low != 0) {
        const double factor = is_divisor ? 1 / values.low : values.low;
        if (demand.shift)
            demand.scale = scaled(x, &demand, OPERATOR_MUL, number_expr(x, other->span, factor));
        else
            demand.wanted = interval_between(demand.wanted.low / factor, demand.wanted.high / factor);
    } else if (interval_sign(values) && (wants_only_sign(&demand) || !can_be_in_bound(n, other))) {
        if (!weaken_to_sign(&demand)) return true;
        if (interval_sign(values) < 0) demand = negated(x, demand);
    } else if (can_be_in_bound(n, other)) {
        demand.scale = scaled(x, &demand, is_divisor ? OPERATOR_DIV : OPERATOR_MUL, other);
    } else {
        return false;
    }
    if (operator_divides(product->op) && free)
        demand_of_curve(n, &(MonotoneCurve){operand, ALL_REALS, SYMMETRY_ODD, .power = -1}, demand);
    else
        demand_of(n, operand, demand);
    return true;
}

/* A product of the same sign with a factor of data moved to the end: (w * phi) * mu becomes
 * (phi * mu) * w. NULL if there is none to move. */
static Expr *data_last(Expansion *x, const Expr *product) {
    for (int i = 0; i < 2; i++) {
        const Expr *inner = product->args.items[i];
        if (symbol_value(symbol_of(x, inner))) inner = symbol_value(symbol_of(x, inner));
        if (expr_is_constant(x, inner) || !is_elementwise_product(x, inner)) continue;
        const int fixed = expr_is_constant(x, inner->args.items[1]);
        if (!expr_is_constant(x, inner->args.items[fixed])) continue;
        Expr *rest = ast_binary(x->arena, product->span, OPERATOR_MUL, inner->args.items[!fixed],
                                product->args.items[!i]);
        return ast_binary(x->arena, product->span, OPERATOR_MUL, rest, inner->args.items[fixed]);
    }
    return NULL;
}

static void demand_of_product(Narrower *n, const Expr *product, Demand demand) {
    Expansion *x = n->x;
    Expr *const *args = product->args.items;
    if (ast_expr_equal(args[0], args[1]) && operator_multiplies(product->op)) {
        demand_of_curve(n, &(MonotoneCurve){args[0], ALL_REALS, SYMMETRY_EVEN, .power = 2}, demand);
        return;
    }
    bool is_passed = false;
    for (int free = 0; free < 2; free++)
        if (!expr_is_constant(x, args[free])) is_passed |= demand_beside(n, product, free, demand);
    if (is_passed) return;
    const bool has_constant = expr_is_constant(x, args[0]) || expr_is_constant(x, args[1]);
    const Expr *reordered = has_constant ? NULL : data_last(x, product);
    if (!reordered) {
        for (int i = 0; i < 2 && !has_constant; i++) note_signed_factor(n, args[i], &demand);
    } else if (weaken_to_sign(&demand)) {
        demand_of(n, reordered, demand);
    }
}

static bool passes_elements(const Expansion *x, const Expr *expr) {
    static const char *const repeating[] = {"rep_vector", "rep_row_vector", "rep_array", "to_vector", NULL};
    if (expr->kind == EXPR_CALL)
        return name_is_among(expr->text, repeating) && calls_library(x, expr, expr->text);
    return expr->kind == EXPR_ROW || expr->kind == EXPR_ARRAY || expr->op == OPERATOR_TRANSPOSE ||
           expr->op == OPERATOR_PLUS;
}

static void demand_of_operation(Narrower *n, const Expr *expr, Demand demand) {
    Expansion *x = n->x;
    MonotoneCurve curve;
    const Expr *inlined = inlined_call(x, expr);
    if (inlined)
        demand_of(n, inlined, demand);
    else if (expr->op == OPERATOR_NEGATE)
        demand_of(n, expr->args.items[0], negated(x, demand));
    else if (operator_adds(expr->op))
        demand_of_sum(n, expr, demand);
    else if (is_elementwise_product(x, expr))
        demand_of_product(n, expr, demand);
    else if (curve_of(x, expr, &curve))
        demand_of_curve(n, &curve, demand);
    else if (passes_elements(x, expr))
        for (int i = 0; i < expr->args.count && (i == 0 || expr->kind != EXPR_CALL); i++)
            demand_of(n, expr->args.items[i], demand);
}

/* With the sign of the expression known, that of the data is right in every row or no bound can help. */
static bool is_met(Expansion *x, const Expr *expr, const Demand *demand) {
    if (expr_is_constant(x, expr) || interval_within(ALL_REALS, demand->wanted)) return true;
    const Interval values = values_of(x, expr).interval;
    if (demand->scale || demand->shift) return wants_only_sign(demand) && interval_sign(values);
    return interval_within(values, demand->wanted);
}

void demand_of(Narrower *n, const Expr *expr, Demand demand) {
    Expansion *x = n->x;
    if (is_met(x, expr, &demand) || !walk_enter(x)) return;
    if (expr->kind == EXPR_TERNARY) {
        for (int arm = 1; arm <= 2; arm++) {
            Demand guarded = demand;
            guarded.guard = &(Guard){expr->args.items[0], arm == 1, demand.guard};
            demand_of(n, expr->args.items[arm], guarded);
        }
    } else if (expr->kind == EXPR_NAME || expr->kind == EXPR_INDEX) {
        demand_of_element(n, expr, demand);
    } else if (n->reach != REACH_BARE) {
        demand_of_operation(n, expr, demand);
    }
    x->depth--;
}
