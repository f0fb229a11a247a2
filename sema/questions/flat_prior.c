/* The proper priors that a declaration implies where the model states none. */
#include "sema/pattern.h"
#include "sema/questions/terms.h"

static Expr *flattened(Arena *arena, Expr *expr, Type type) {
    return pattern_expr(arena, expr->span, type_rank(type) ? "to_array_1d($1)" : "$1", EXPRS(arena, expr));
}

Stmt *flat_prior(Arena *arena, const Variable *variable) {
    const Span span = variable->span;
    Stmt *prior =
        AST_STMT(arena, .kind = STMT_TILDE, .span = span, .left = ast_name(arena, span, variable->name));
    if (variable->lower && variable->upper) {
        prior->left = flattened(arena, prior->left, variable->type);
        prior->value = ast_library_call(arena, span, "uniform",
                                        EXPRS(arena, flattened(arena, variable->lower, variable->lower->type),
                                              flattened(arena, variable->upper, variable->upper->type)));
    } else if (variable->constraint == CONSTRAINT_SIMPLEX) {
        prior->value = pattern_expr(arena, span, "dirichlet(rep_vector(1, $1))",
                                    EXPRS(arena, variable->sizes.items[variable->sizes.count - 1]));
    } else if (variable->constraint == CONSTRAINT_CORR_MATRIX) {
        prior->value = pattern_expr(arena, span, "lkj_corr(1)", (ExprList){0});
    }
    return prior->value ? prior : NULL;
}
