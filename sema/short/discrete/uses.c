/* Discrete parameters, and what is derived from them, where an expression uses them. */
#include "sema/short/discrete/discrete.h"

/* A sum has only the current element of a discrete parameter, and of what is derived from one. */
static void check_own_element(Expansion *x, const Place *place, const Symbol *symbol, Expr *const *indices,
                              Span span) {
    if (symbol->range.is_rows) has_rows(x, place, symbol->name, span);
    for (int i = 0; indices && i < symbol->range.factors.count; i++)
        if (symbol_of(x, indices[i]) != symbol->range.factors.items[i])
            SHORT_ERROR(x, indices[i]->span, "'%s' %s, so a '~' can use it only with its own index, '%s'",
                        symbol->name,
                        symbol->discrete ? "is summed out a level at a time"
                                         : "depends on a discrete parameter",
                        symbol->range.factors.items[i]->name);
}

Expr *rewrite_element(Expansion *x, const Place *place, Symbol *symbol, Expr *const *indices, bool wants_int,
                      Span span) {
    Discrete *discrete = symbol->discrete;
    const bool is_current =
        discrete ? discrete->bit & x->bound : symbol->discretes && place->block < BLOCK_GENERATED_QUANTITIES;
    if (is_current) check_own_element(x, place, symbol, indices, span);
    if (is_current && !discrete)
        return rewrite(x, place, symbol_value(symbol), wants_int || symbol->type.base == BASE_INT);
    Expr *value = is_current ? discrete_value(x, discrete) : rewrite_stored(x, place, symbol, indices, span);
    if (!discrete) return value;
    value->span = span;
    if (discrete->is_listed) return wants_int ? listed_as_int(x, discrete, value) : value;
    return is_current || discrete->bit & x->summed ? value : QUOTE_EXPR(x, span, "to_int($1)", value);
}

/* A factor of the product that is a parameter of 0 or 1, or NULL. */
static const Expr *switch_in(const Expansion *x, const Expr *expr) {
    const Symbol *symbol = symbol_under(x, expr);
    if (symbol && symbol->discrete && symbol->discrete->is_binary) return expr;
    if (expr->kind != EXPR_BINARY || expr->op != OPERATOR_MUL) return NULL;
    const Expr *found = switch_in(x, expr->args.items[0]);
    return found ? found : switch_in(x, expr->args.items[1]);
}

static Expr *without_factor(Expansion *x, Expr *product, const Expr *factor) {
    if (product->kind != EXPR_BINARY || product->op != OPERATOR_MUL) return product;
    Expr *const *args = product->args.items;
    if (args[0] == factor || args[1] == factor) return args[args[0] == factor];
    return ast_binary(x->arena, product->span, OPERATOR_MUL, without_factor(x, args[0], factor),
                      without_factor(x, args[1], factor));
}

Expr *rewrite_switched(Expansion *x, const Place *place, const Expr *product, bool wants_int) {
    const Expr *factor = x->discretes.count ? switch_in(x, product) : NULL;
    if (!factor) return NULL;
    Expr *rest = rewrite(x, place, without_factor(x, (Expr *)product, factor), wants_int);
    return QUOTE_EXPR(x, product->span, type_is_scalar(typed_copy(x, rest)->type) ? "$1 ? $2 : 0" : "$1 * $2",
                      rewrite(x, place, factor, true), rest);
}
