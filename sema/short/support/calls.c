/* What a call means, in terms of its arguments. */
#include "sema/short/support/support.h"

#include <string.h>

bool calls_library(const Expansion *x, const Expr *expr, const char *name) {
    return expr->kind == EXPR_CALL && !strcmp(expr->text, name) &&
           (expr->calls_library || !is_user_function(x, name));
}

const Distribution *distribution_of(const Expansion *x, const Expr *call) {
    const Distribution *distribution = sema_find_distribution(x->checker, call->text);
    return distribution && distribution->parameters.count == call->args.count ? distribution : NULL;
}

static Expr *substitute(Expansion *x, const Expr *expr, VariableList parameters, const Expr *call) {
    return ast_with_arguments(x->arena, expr, parameters, call->args, call->span);
}

Expr *support_bound(Expansion *x, const Expr *call, Side side) {
    const Distribution *distribution = distribution_of(x, call);
    if (!distribution) return NULL;
    return substitute(x, side == SIDE_LOWER ? distribution->lower : distribution->upper,
                      distribution->parameters, call);
}

static bool names_user_function(const Expansion *x, const Expr *expr) {
    if (expr && expr->text && is_user_function(x, expr->text)) return true;
    for (int i = 0; expr && i < expr->args.count; i++)
        if (names_user_function(x, expr->args.items[i])) return true;
    return false;
}

Expr *inlined_call(Expansion *x, const Expr *call) {
    const Function *function = NULL;
    for (int i = 0; call->kind == EXPR_CALL && !call->calls_library && i < x->checker->user_functions.count;
         i++) {
        const Function *candidate = x->checker->user_functions.items[i];
        if (!candidate->body || strcmp(candidate->name, call->text)) continue;
        if (function) return NULL;
        function = candidate;
    }
    if (!function || function->parameters.count != call->args.count || function->body->statements.count != 1)
        return NULL;
    const Stmt *only = function->body->statements.items[0];
    if (only->kind != STMT_RETURN || names_user_function(x, only->value)) return NULL;
    return substitute(x, only->value, function->parameters, call);
}

Expr *inlined_density(Expansion *x, const Stmt *tilde) {
    if (!x->checker->user_functions.count) return NULL;
    const char *density = density_named(x->checker, tilde->value->text, TYPE_REAL);
    const ExprList args = ast_prepend(x->arena, tilde->left, tilde->value->args);
    return density ? inlined_call(x, ast_call(x->arena, tilde->value->span, density, args)) : NULL;
}
