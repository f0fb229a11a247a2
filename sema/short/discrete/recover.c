/* Draws of the discrete parameters, and their probabilities given the rest of the draw. */
#include "sema/short/discrete/discrete.h"

#include <string.h>

/* The state of one member in a joint state. */
static Expr *member_state(Expansion *x, const SumGroup *group, int member, Expr *joint) {
    const Span span = group_span(group);
    if (group->members.count == 1) return joint;
    Expr *rest = QUOTE_EXPR(x, span, "$1 - 1", joint);
    for (int i = member + 1; i < group->members.count; i++)
        rest = QUOTE_EXPR(x, span, "$1 %/% $2", rest, group->members.items[i]->count);
    return QUOTE_EXPR(x, span, "$1 % $2 + 1", rest, group->members.items[member]->count);
}

/* They are saved unasked where they are few, and where a state's number is its value. */
static Expr *declare_probabilities(Expansion *x, const Discrete *discrete, const Place *place) {
    const Symbol *symbol = discrete->symbol;
    const char *name = name_after(x, symbol, "prob")->text;
    Variable *variable = discrete->is_binary
                             ? variable_over(x, place, name, symbol->span, TYPE_REAL, (ExprList){0})
                             : variable_over(x, place, name, symbol->span, (Type){.base = BASE_VECTOR},
                                             EXPRS(x->arena, discrete->count));
    const Distribution *prior = sema_find_distribution(x->checker, symbol->definition->value->text);
    const bool is_category = prior && prior->is[TRAIT_NOMINAL];
    variable->is_unsaved = place->rows || !(discrete->is_binary || is_category);
    add_variable(x, BLOCK_GENERATED_QUANTITIES, variable, NULL);
    return element_at(x, place, name, symbol->span);
}

static StmtList add_up_probabilities(Expansion *x, const SumGroup *group, int member) {
    const Discrete *discrete = group->members.items[member];
    const Span span = discrete->symbol->span;
    Expr *result = declare_probabilities(x, discrete, &group->place);
    if (group->members.count == 1)
        return QUOTE(x, span, discrete->is_binary ? "$1 = chances[2];" : "$1 = chances;", result);
    return QUOTE(x, span,
                 discrete->is_binary ? "$1 = 0; for (i in 1:$2) if ($3 == 2) $1 += chances[i];"
                                     : "$1 = rep_vector(0, $4); for (i in 1:$2) $1[$3] += chances[i];",
                 result, group->count, member_state(x, group, member, QUOTE_EXPR(x, span, "i", NULL)),
                 discrete->count);
}

static StmtList set_member(Expansion *x, const SumGroup *group, int member) {
    const Discrete *discrete = group->members.items[member];
    Symbol *symbol = discrete->symbol;
    const Span span = symbol->span;
    symbol->variable = variable_over(x, &group->place, symbol->name, span,
                                     discrete->is_listed ? TYPE_REAL : TYPE_INT, (ExprList){0});
    add_variable(x, BLOCK_GENERATED_QUANTITIES, symbol->variable, NULL);
    LIST_PUSH(x->arena, x->schema->discrete, symbol->name);
    Expr *state = member_state(x, group, member, QUOTE_EXPR(x, span, "drawn", NULL));
    return QUOTE(x, span, "$1 = $2;", element_at(x, &group->place, symbol->name, span),
                 ast_replace(x->arena, discrete_value(x, discrete), discrete->state, state));
}

static void recover_group(Expansion *x, const SumGroup *group) {
    const Span span = group_span(group);
    StmtList body =
        range_rank(group->place.range) ? log_densities(x, group, &group->place, NULL) : (StmtList){0};
    QUOTE_INTO(x, &body, span, "vector[$1] chances = softmax($2); int drawn = categorical_rng(chances);",
               group->count, group->logs);
    for (int i = 0; i < group->members.count; i++) ast_append(x->arena, &body, set_member(x, group, i));
    for (int i = 0; i < group->members.count; i++)
        ast_append(x->arena, &body, add_up_probabilities(x, group, i));
    add_statements(x, BLOCK_GENERATED_QUANTITIES,
                   STMTS(x->arena, loop_over(x, &group->place, ast_block(x->arena, span, body))));
    for (int i = 0; i < group->inner.count; i++) recover_group(x, group->inner.items[i]);
}

void emit_recovery(Expansion *x) {
    for (int i = 0; i < x->groups.count; i++) recover_group(x, x->groups.items[i]);
}
