/* The states of each discrete parameter and group: how many there are, and the value in each. */
#include "sema/short/discrete/discrete.h"

Expr *discrete_value(Expansion *x, const Discrete *discrete) {
    const Span span = discrete->symbol->span;
    if (discrete->is_listed)
        return QUOTE_EXPR(x, span, "$1[$2]", listed_values(x, discrete), discrete->state);
    const Expr *low = discrete->low;
    const char *text = low->kind != EXPR_INT || low->int_value > 1 ? "$1 - 1 + $2"
                       : low->int_value                            ? "$1"
                                                                   : "$1 - 1";
    return QUOTE_EXPR(x, span, text, discrete->state, discrete->low);
}

Stmt *loop_over_states(Expansion *x, const Discrete *discrete, StmtList body) {
    return QUOTE_AROUND(x, discrete->symbol->span, body, "for ($1 in 1:$2) { @ }", discrete->state,
                        discrete->count)
        .items[0];
}

/* size(w) is fixed by the data, though w is not. */
static Expr *with_sizes_resolved(Expansion *x, Expr *expr) {
    ExprList sizes = {0};
    if (is_size_call(expr) && infer_sizes(x, typed_copy(x, expr->args.items[0]), &sizes) && sizes.count)
        return ast_clone_expr(x->arena, sizes.items[0]);
    for (int i = 0; i < expr->args.count; i++)
        if (expr->args.items[i]) expr->args.items[i] = with_sizes_resolved(x, expr->args.items[i]);
    return expr;
}

/* The widest that a bound gets, over the parameter's elements and the states of those that it uses. */
static Expr *widest_bound(Expansion *x, Discrete *discrete, Side side) {
    Symbol *symbol = discrete->symbol;
    const Expr *written = symbol->bounds[side];
    const Span span = written->span;
    const Place place = place_of(x, symbol, BLOCK_MODEL);
    const DiscreteSet parents = discretes_in(x, written);
    x->bound = parents;
    Expr *bound = with_sizes_resolved(x, rewrite(x, &place, written, true));
    x->bound = 0;
    if (bound->kind == EXPR_INT) return bound;
    if (!is_known_from_data(x, bound))
        SHORT_ERROR(x, span,
                    "the data must fix which values '%s' can take; if this is a vector, declare it with its "
                    "size, as in 'vector[3] w = ...'",
                    symbol->name);
    Expr *name = name_after(x, symbol, side == SIDE_LOWER ? "low" : "high");
    if (is_size_call(written) ||
        (!parents && !(range_rank(place.range) && range_rank(range_of(x, written))))) {
        add_statements(x, BLOCK_TRANSFORMED_DATA, QUOTE(x, span, "int $1 = $2;", name, bound));
        return name;
    }
    discrete->has_moving_support = true;
    Stmt *search =
        QUOTE(x, span, side == SIDE_LOWER ? "$1 = min($1, $2);" : "$1 = max($1, $2);", name, bound).items[0];
    for (int i = 0; i < x->discretes.count; i++)
        if (x->discretes.items[i]->bit & parents)
            search = loop_over_states(x, x->discretes.items[i], STMTS(x->arena, search));
    add_statements(
        x, BLOCK_TRANSFORMED_DATA,
        QUOTE(x, span, side == SIDE_LOWER ? "int $1 = 2147483647;" : "int $1 = -2147483647;", name));
    add_statements(x, BLOCK_TRANSFORMED_DATA, STMTS(x->arena, loop_over(x, &place, search)));
    return name;
}

static void check_limit(Expansion *x, Span span, const char *names, ExprList counts) {
    double known = 1;
    Expr *product = NULL;
    for (int i = 0; i < counts.count; i++) {
        if (counts.items[i]->kind == EXPR_INT)
            known *= (double)counts.items[i]->int_value;
        else
            product = product ? QUOTE_EXPR(x, span, "$1 * $2", product, counts.items[i])
                              : QUOTE_EXPR(x, span, "1.0 * $1", counts.items[i]);
    }
    const char *limit = arena_printf(x->arena, " states, and the limit is %d", MAX_STATES);
    if (known > MAX_STATES)
        SHORT_ERROR(x, span, "summing over %s takes %s%.15g%s", names, product ? "at least " : "", known,
                    limit);
    if (!product) return;
    if (known > 1) product = QUOTE_EXPR(x, span, "$1 * $2", product, ast_real(x->arena, span, known));
    add_statements(x, BLOCK_TRANSFORMED_DATA,
                   QUOTE(x, span,
                         "if ($1 > $2) reject(\"summing over these discrete parameters takes \", $1, $3);",
                         product, ast_int(x->arena, span, MAX_STATES), ast_string(x->arena, span, limit)));
}

static Expr *count_ints(Expansion *x, Discrete *discrete) {
    const Symbol *symbol = discrete->symbol;
    Expr *low = discrete->low = widest_bound(x, discrete, SIDE_LOWER);
    Expr *high = widest_bound(x, discrete, SIDE_UPPER);
    if (low->kind == EXPR_INT && high->kind == EXPR_INT)
        return ast_int(x->arena, symbol->span, high->int_value - low->int_value + 1);
    Expr *count = name_after(x, symbol, "count");
    check_limit(x, symbol->span, symbol->name,
                EXPRS(x->arena, QUOTE_EXPR(x, symbol->span, "1.0 + $1 - $2", high, low)));
    add_statements(
        x, BLOCK_TRANSFORMED_DATA,
        QUOTE(x, symbol->span,
              "if ($1 > $2) reject(\"this parameter can take no value: it runs from \", $1, \" to \", $2);"
              "int $3 = $2 - $1 + 1;",
              low, high, count));
    return count;
}

static void count_own_states(Expansion *x, Discrete *discrete) {
    const Symbol *symbol = discrete->symbol;
    discrete->state = name_after(x, symbol, "state");
    add_loop_variable(x, discrete->state->text, symbol->span);
    if (!discrete->is_listed) {
        discrete->count = count_ints(x, discrete);
        return;
    }
    Expr *values = listed_values(x, discrete);
    discrete->count = with_sizes_resolved(x, QUOTE_EXPR(x, symbol->span, "size($1)", values));
    if (discrete->count->kind == EXPR_INT) return;
    discrete->count = name_after(x, symbol, "count");
    add_statements(x, BLOCK_TRANSFORMED_DATA,
                   QUOTE(x, symbol->span, "int $1 = size($2);", discrete->count, values));
}

/* `names` and `outer` tell of the parameters in the groups around it. */
static void count_joint_states(Expansion *x, SumGroup *group, const char *names, ExprList outer) {
    const Span span = group_span(group);
    ExprList counts = ast_clone_exprs(x->arena, outer);
    for (int i = 0; i < group->members.count; i++) {
        const Discrete *member = group->members.items[i];
        names = arena_printf(x->arena, "%s%s'%s'", names, *names ? ", " : "", member->symbol->name);
        LIST_PUSH(x->arena, counts, member->count);
        if (!i)
            group->count = member->count;
        else
            group->count = QUOTE_EXPR(x, span, "$1 * $2", group->count, member->count);
    }
    if (!group->inner.count) check_limit(x, span, names, counts);
    for (int i = 0; i < group->inner.count; i++) count_joint_states(x, group->inner.items[i], names, counts);
}

/* A parameter that is not summed out needs its states too, where the bounds of another use it. */
void count_states(Expansion *x) {
    for (int i = 0; x->summed && i < x->discretes.count; i++) count_own_states(x, x->discretes.items[i]);
    for (int i = 0; i < x->groups.count; i++) count_joint_states(x, x->groups.items[i], "", (ExprList){0});
}
