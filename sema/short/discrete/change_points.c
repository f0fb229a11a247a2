/* A term that uses a change point only in a comparison with data, as in t < tau, has two values in each row:
 * one for the states up to some cut, and one for the rest. So all states cost one pass over the rows and two
 * running sums, and not a pass each. Nothing is subtracted, since either value may be -infinity. */
#include "sema/short/discrete/discrete.h"

static bool is_ordering(const Expr *expr) {
    return expr->kind == EXPR_BINARY && expr->op >= OPERATOR_LT && expr->op <= OPERATOR_GE;
}

/* The first comparison of the parameter's value with data, or NULL. */
static Expr *find_comparison(Expansion *x, const Discrete *point, const Expr *value, Expr *expr) {
    if (!expr) return NULL;
    for (int side = 0; is_ordering(expr) && side < 2; side++) {
        const Expr *other = expr->args.items[!side];
        if (ast_expr_equal(expr->args.items[side], value) && !ast_expr_contains(other, point->state) &&
            is_known_from_data(x, other))
            return expr;
    }
    Expr *found = NULL;
    for (int i = 0; !found && i < expr->args.count; i++)
        found = find_comparison(x, point, value, expr->args.items[i]);
    return found;
}

/* For each row, the last state in which the condition holds, or 0. */
static Expr *find_cuts(Expansion *x, const Discrete *point, const Place *place, Expr *condition) {
    const Span span = condition->span;
    Expr *cuts = name_after(x, point->symbol, "cut");
    add_statements(x, BLOCK_TRANSFORMED_DATA,
                   QUOTE(x, span,
                         "array[$1] int $2 = rep_array(0, $1);"
                         "for ($3 in 1:$1) {"
                         "  int last = $4;"
                         "  while ($2[$3] < last) {"
                         "    int $5 = ($2[$3] + last + 1) %/% 2;"
                         "    if ($6) $2[$3] = $5; else last = $5 - 1;"
                         "  }"
                         "}",
                         count_of(x, place, span), cuts, ast_name(x->arena, span, x->row), point->count,
                         point->state, condition));
    return element_at(x, place, cuts->text, span);
}

StmtList add_across_change(Expansion *x, const SumGroup *group, const TildeTerm *term) {
    const Discrete *point = group->members.items[0];
    const Span span = term->stmt->span;
    if (group->members.count > 1 || range_rank(group->place.range) || point->is_listed || !term->place.rows)
        return (StmtList){0};
    Expr *value = discrete_value(x, point), *density = log_density_of(x, term, &term->place, NULL);
    Expr *comparison = find_comparison(x, point, value, density);
    if (!comparison) return (StmtList){0};
    const bool holds_early =
        ast_expr_equal(comparison->args.items[0], value) == (comparison->op <= OPERATOR_LE);
    Expr *early_density = ast_replace(x->arena, density, comparison, ast_int(x->arena, span, holds_early));
    Expr *late_density = ast_replace(x->arena, density, comparison, ast_int(x->arena, span, !holds_early));
    if (ast_expr_contains(early_density, point->state)) return (StmtList){0};

    Expr *cut =
        find_cuts(x, point, &term->place, QUOTE_EXPR(x, span, holds_early ? "$1" : "!$1", comparison));
    StmtList row =
        QUOTE_AROUND(x, span, add_density(x, term, QUOTE_EXPR(x, span, "early[$1]", cut), early_density),
                     "if ($1 > 0) { @ }", cut);
    ast_append(x->arena, &row,
               QUOTE_AROUND(x, span,
                            add_density(x, term, QUOTE_EXPR(x, span, "late[$1 + 1]", cut), late_density),
                            "if ($1 < $2) { @ }", cut, point->count));
    return QUOTE_AROUND(x, span, STMTS(x->arena, loop_over(x, &term->place, ast_block(x->arena, span, row))),
                        "{"
                        "  vector[$1] early = rep_vector(0, $1);"
                        "  vector[$1] late = rep_vector(0, $1);"
                        "  @"
                        "  real so_far = 0;"
                        "  for (i in 1:$1) { so_far += late[i]; $2[i] += so_far; }"
                        "  so_far = 0;"
                        "  for (i in 1:$1) { so_far += early[$1 + 1 - i]; $2[$1 + 1 - i] += so_far; }"
                        "}",
                        point->count, group->logs);
}
