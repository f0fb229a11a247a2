/* Where an item's distribution lies, which guides the sums and integrals over it. */
#include "sema/questions/deriver.h"

#include <math.h>

Expr *end_of_range(const Deriver *d, const Item *item, Expr *bound, bool is_upper) {
    const Distribution *distribution = item->term->density->distribution;
    const Span span = item->term->stmt->span;
    Expr *end = is_upper ? distribution->upper : distribution->lower;
    if (!end) return bound ? bound : ast_real(d->arena, span, is_upper ? INFINITY : -INFINITY);
    end = ast_with_arguments(d->arena, end, distribution->parameters, item->args, span);
    return bound ? EXPR_AT(d, item->term, is_upper ? "min($1, $2)" : "max($1, $2)", end, bound) : end;
}

Expr *call_or_nan(const Deriver *d, const Item *item, const char *ending) {
    return item_has(d, item->term, ending) ? item_call(d, item, ending, NULL)
                                           : ast_real(d->arena, item->term->stmt->span, NAN);
}

Expr *item_centre(const Deriver *d, const Item *item) {
    return call_or_nan(d, item, centre_ending(d, item->term));
}

Expr *item_spread(const Deriver *d, const Item *item) {
    return item_has(d, item->term, "_scale")
               ? item_call(d, item, "_scale", NULL)
               : EXPR_AT(d, item->term, "sqrt($1)", call_or_nan(d, item, "_variance"));
}

Expr *item_log_likelihood(Deriver *d, const Item *item) {
    const Density *density = item->term->density;
    const Stmt *stmt = item->term->stmt;
    if (density->joint)
        return density->position
                   ? ast_real(d->arena, stmt->span, 0)
                   : ast_library_call(
                         d->arena, stmt->span, density->joint->function,
                         ast_clone_exprs(d->arena, ast_prepend(d->arena, stmt->left, density->joint->args)));
    Expr *value = item_log_density(d, item, density->lower, density->upper);
    if (value && clauses_exist(density->clauses))
        value = clauses_log_likelihood(d->model->checker, item->term->stmt, value);
    if (!value || !d->request.is_conditional || !density->distribution || !density->has_scalar_items ||
        density->distribution->variate->type.base != BASE_INT)
        return value;
    return EXPR_AT(d, item->term, "$1 >= $2 && $1 <= $3 ? $4 : negative_infinity()", item->written,
                   end_of_range(d, item, NULL, false), end_of_range(d, item, NULL, true), value);
}
