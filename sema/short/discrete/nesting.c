/* Finding the rows or levels that belong to one element of a group, by indices in transformed data. */
#include "sema/short/discrete/discrete.h"

static const char *place_key(const Expansion *x, const Place *place) {
    const char *key = arena_printf(x->arena, "%d", place->rows ? place->rows->index : -1);
    for (int i = 0; i < place->range.factors.count; i++)
        key = arena_printf(x->arena, "%s %s", key, place->range.factors.items[i]->level);
    return key;
}

/* The name of one index between two places. True if it is new, and so is yet to be filled. */
static bool name_index(Expansion *x, const Place *outer, const Place *inner, const char *wish, Span span,
                       Expr **name) {
    const char *key =
        arena_printf(x->arena, "%s of %s in %s", wish, place_key(x, inner), place_key(x, outer));
    const bool is_new = !memo_find(x, key);
    if (is_new) memo_add(x, key, fresh_name(x, wish));
    *name = ast_name(x->arena, span, memo_find(x, key));
    return is_new;
}

Expr *row_among(Expansion *x, const Place *outer, const Place *inner, Span span) {
    Expr *index = NULL, *row = ast_name(x->arena, span, x->row);
    if (name_index(x, outer, inner, "row_used", span, &index)) {
        Expr *position = use_data(x, inner, (DataUse){.as = AS_POSITION, .target = outer->rows}, span);
        add_statements(x, BLOCK_TRANSFORMED_DATA,
                       QUOTE(x, span, "array[$1] int $2 = rep_array(0, $1); for ($3 in 1:$4) $2[$5] = $3;",
                             count_of(x, outer, span), index, row, count_of(x, inner, span), position));
    }
    return QUOTE_EXPR(x, span, "$1[$2]", index, row);
}

/* Which element of `outer` the current one of `at` lies in, counting through all its factors. */
static Expr *level_number(Expansion *x, const Place *outer, const Place *at, Span span) {
    Expr *number = NULL;
    for (int i = 0; i < outer->range.factors.count; i++) {
        Symbol *factor = outer->range.factors.items[i];
        Expr *code = factor_code(x, at, factor, span);
        number = i ? QUOTE_EXPR(x, span, "($1 - 1) * $2 + $3", number,
                                ast_name(x->arena, span, factor->n_levels), code)
                   : code;
    }
    return number;
}

/* A counting sort: the members of level j are order[start[j]] to order[start[j + 1] - 1]. */
static StmtList visit_members(Expansion *x, const Place *outer, const Place *inner, Span span,
                              StmtList body) {
    Expr *start = NULL, *order = NULL, *member = NULL;
    Expr *element = ast_name(x->arena, span, inner->rows ? x->row : inner->range.factors.items[0]->level);
    name_index(x, outer, inner, "start", span, &start);
    name_index(x, outer, inner, "member", span, &member);
    if (name_index(x, outer, inner, "order", span, &order))
        add_statements(x, BLOCK_TRANSFORMED_DATA,
                       QUOTE(x, span,
                             "array[$1 + 1] int $2 = rep_array(1, $1 + 1);"
                             "array[$3] int $4;"
                             "{"
                             "  array[$1] int found = rep_array(0, $1);"
                             "  for ($5 in 1:$3) found[$6] += 1;"
                             "  for (i in 1:$1) $2[i + 1] = $2[i] + found[i];"
                             "  for ($5 in 1:$3) { $4[$2[$6 + 1] - found[$6]] = $5; found[$6] -= 1; }"
                             "}",
                             count_of(x, outer, span), start, count_of(x, inner, span), order, element,
                             level_number(x, outer, inner, span)));
    const StmtList loop =
        QUOTE_AROUND(x, span, body, "for ($1 in $2[$3]:($2[$3 + 1] - 1)) { int $4 = $5[$1]; @ }", member,
                     start, level_number(x, outer, outer, span), element, order);
    if (inner->rows)
        loop.items[0]->shown_position =
            ast_replace(x->arena, use_data(x, inner, (DataUse){.as = AS_FILE_ROW}, span), element,
                        QUOTE_EXPR(x, span, "$1[$2]", order, member));
    return loop;
}

StmtList nest(Expansion *x, const Place *outer, const Place *inner, Span span, StmtList body) {
    Place rest = {.range.is_rows = inner->range.is_rows, .rows = inner->rows, .block = inner->block};
    for (int i = 0; i < inner->range.factors.count; i++)
        if (!has_factor(outer->range, inner->range.factors.items[i]))
            LIST_PUSH(x->arena, rest.range.factors, inner->range.factors.items[i]);
    const int n_shared = inner->range.factors.count - rest.range.factors.count;
    if (!outer->rows && n_shared == outer->range.factors.count)
        return range_rank(rest.range) ? STMTS(x->arena, loop_over(x, &rest, ast_block(x->arena, span, body)))
                                      : body;
    if (!outer->rows && !n_shared && range_rank(inner->range) == 1)
        return visit_members(x, outer, inner, span, body);
    SHORT_ERROR(x, span,
                "this uses a discrete parameter that has a value for each %s, but does not itself vary so",
                outer->rows ? "row" : "level");
    return body;
}
