/* Binary outcomes whose chance is the same in all rows of a level, such as a site's visits, enter that
 * level's sum only through their counts. */
#include "sema/short/discrete/discrete.h"

static bool depends_only_on_level(Expansion *x, const TildeTerm *term, const Place *level) {
    const Stmt *stmt = term->stmt;
    const Expr *call = stmt->value;
    const Distribution *distribution = sema_find_distribution(x->checker, call->text);
    const bool is_binary = distribution && bmod_same_word(distribution->variate->domain, "binary");
    if (!is_binary || call->args.count != 1 || stmt->lower || stmt->upper || stmt->args.count) return false;
    const Range range = range_of(x, call->args.items[0]);
    return term->place.rows && level->range.factors.count == 1 && !range.is_rows &&
           covers(level->range, range);
}

/* tallies[level, 1 + outcome] */
static Expr *count_outcomes(Expansion *x, const TildeTerm *term, const Place *level) {
    const Span span = term->stmt->span;
    const char *key = arena_printf(x->arena, "tallies %d", span.start);
    if (memo_find(x, key)) return ast_name(x->arena, span, memo_find(x, key));
    Expr *tallies = ast_name(x->arena, span, fresh_name(x, "tallies"));
    memo_add(x, key, tallies->text);
    const StmtList row = QUOTE(x, span,
                               "{ if ($1 != 0 && $1 != 1) reject(\"the outcome must be 0 or 1, but is \", "
                               "$1); $2[$3, 1 + $1] += 1; }",
                               rewrite_term(x, term, &term->place)->left, tallies,
                               factor_code(x, &term->place, level->range.factors.items[0], span));
    add_statements(x, BLOCK_TRANSFORMED_DATA,
                   QUOTE_AROUND(x, span, STMTS(x->arena, loop_over(x, &term->place, row.items[0])),
                                "array[$1, 2] int $2 = rep_array(0, $1, 2); @", count_of(x, level, span),
                                tallies));
    return tallies;
}

StmtList add_by_tallies(Expansion *x, const TildeTerm *term, const Place *level, Expr *total) {
    StmtList statements = {0};
    if (!depends_only_on_level(x, term, level) ||
        type_rank(typed_copy(x, rewrite_term(x, term, &term->place)->left)->type))
        return statements;
    const Span span = term->stmt->span;
    Expr *tallies = element_at(x, level, count_outcomes(x, term, level)->text, span);
    for (int outcome = 0; outcome <= 1; outcome++) {
        Stmt fixed = *term->stmt;
        fixed.left = ast_int(x->arena, span, outcome);
        Expr *count = QUOTE_EXPR(x, span, "$1[$2]", tallies, ast_int(x->arena, span, 1 + outcome));
        Expr *density = log_density_of(x, &(TildeTerm){.stmt = &fixed}, level, NULL);
        ast_append(x->arena, &statements,
                   add_density(x, term, total, QUOTE_EXPR(x, span, "$1 > 0 ? $1 * $2 : 0", count, density)));
    }
    return statements;
}
