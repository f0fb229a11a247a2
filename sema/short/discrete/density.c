/* A `~` as an expression. In a sum, what is impossible in one state is -infinity there, and no rejection. */
#include "sema/clauses.h"
#include "sema/short/discrete/discrete.h"

static Expr *within_bound(Expansion *x, const Stmt *tilde, Side side, Expr *bound, Expr *density) {
    if (!bound) return density;
    return QUOTE_EXPR(x, tilde->span,
                      side == SIDE_LOWER ? "$1 >= $2 ? $3 : negative_infinity()"
                                         : "$1 <= $2 ? $3 : negative_infinity()",
                      tilde->left, bound, density);
}

/* The distribution's own bound, if some state might pass it: the n of binomial(n, theta), say. */
static Expr *moving_bound(Expansion *x, const TildeTerm *term, const Place *place, Side side, bool is_int) {
    const Discrete *own = term->variate ? term->variate->discrete : NULL;
    const Expr *bound = own && is_cut_without_cdf(x, own->symbol) ? own->symbol->bounds[side]
                                                                  : support_bound(x, term->stmt->value, side);
    if (!bound || is_size_call(bound)) return NULL;
    const bool moves = discretes_in(x, bound) || (own && own->has_moving_support && bound->kind != EXPR_INT);
    return moves ? rewrite(x, place, bound, is_int) : NULL;
}

static Expr *listed_log_weight(Expansion *x, const Discrete *discrete, const Place *place) {
    const Expr *call = discrete->symbol->definition->value;
    if (call->args.count == 1) return QUOTE_EXPR(x, call->span, "-log($1)", discrete->count);
    return QUOTE_EXPR(x, call->span, "log($1[$2] / sum($1))", listed_argument(x, place, call, 1),
                      discrete->state);
}

/* The log of the prior's total between the parameter's bounds, computed once for each of its elements. */
static Expr *summed_log_mass(Expansion *x, const Symbol *parameter, const Place *place, const Stmt *tilde,
                             const char *function) {
    const Span span = tilde->span;
    Expr *low = rewrite(x, place, parameter->bounds[SIDE_LOWER], true);
    Expr *high = rewrite(x, place, parameter->bounds[SIDE_UPPER], true);
    if (!is_known_from_data(x, tilde->value))
        SHORT_ERROR(x, span,
                    "'%s' is declared with bounds, so this prior must be renormalised, but '%s' has no CDF",
                    parameter->name, tilde->value->text);
    const char *name = name_after(x, parameter, "log_mass")->text;
    Expr *element = element_at(x, place, name, span);
    const StmtList sum = QUOTE(
        x, span, "{ $1 = negative_infinity(); for (value in ($2):($3)) $1 = log_sum_exp($1, $4); }", element,
        low, high, tilde_call_at(x->arena, tilde, function, QUOTE_EXPR(x, span, "value", NULL)));
    add_variable(x, BLOCK_TRANSFORMED_DATA, variable_over(x, place, name, span, TYPE_REAL, (ExprList){0}),
                 NULL);
    add_statements(x, BLOCK_TRANSFORMED_DATA, STMTS(x->arena, loop_over(x, place, sum.items[0])));
    return element;
}

Expr *log_density_of(Expansion *x, const TildeTerm *term, const Place *place, Expr **variate) {
    const Discrete *own = term->variate ? term->variate->discrete : NULL;
    if (own && own->is_listed && own->bit & x->bound) return listed_log_weight(x, own, place);
    Stmt *tilde = rewrite_term(x, term, place);
    if (variate) *variate = tilde->left;
    const Type type = typed_copy(x, tilde->left)->type;
    const char *function = density_named(x->checker, tilde->value->text, type);
    const bool is_truncated = tilde->lower || tilde->upper;
    if (!function) explain_unknown_distribution(x->checker, tilde->value);
    if (is_truncated && type_rank(type))
        SHORT_ERROR(x, tilde->span,
                    "a truncation that depends on a discrete parameter must be of one number");
    if (!function) return ast_int(x->arena, tilde->span, 0);

    const bool is_int = name_suffix(function) == SUFFIX_LPMF;
    Expr *density = tilde_call_at(x->arena, tilde, function, tilde->left);
    const bool is_library = sema_find_distribution(x->checker, tilde->value->text);
    if (is_truncated)
        density = QUOTE_EXPR(x, tilde->span, "$1 - $2", density,
                             tilde_log_mass(x->arena, tilde, is_int, is_library, NULL));
    if (own && is_cut_without_cdf(x, own->symbol))
        density = QUOTE_EXPR(x, tilde->span, "$1 - $2", density,
                             summed_log_mass(x, own->symbol, place, tilde, function));
    for (Side side = 0; side < SIDE_COUNT && !type_rank(type); side++) {
        density = within_bound(x, tilde, side, side == SIDE_LOWER ? tilde->lower : tilde->upper, density);
        density = within_bound(x, tilde, side, moving_bound(x, term, place, side, is_int), density);
    }
    return clauses_log_likelihood(x->checker, tilde, density);
}

/* Whether no value of its arguments gives probability 0, as with normal. */
static bool is_always_possible(const Expansion *x, const TildeTerm *term) {
    const Stmt *stmt = term->stmt;
    const Distribution *distribution = sema_find_distribution(x->checker, stmt->value->text);
    if (!distribution || stmt->lower || stmt->upper || is_listed_call(stmt->value)) return false;
    return name_without(x->arena, distribution->name, "_logit") ||
           (!distribution->lower && !distribution->upper && distribution->variate->type.base != BASE_INT);
}

/* The slope of log(0) is infinite and its weight in the sum is 0. Passing the term over keeps their product,
 * a NaN, out of the gradient. */
StmtList add_density(Expansion *x, const TildeTerm *term, Expr *total, Expr *density) {
    return QUOTE(x, term->stmt->span,
                 is_always_possible(x, term) || is_known_from_data(x, density)
                     ? "$1 += $2;"
                     : "{ real term = $2; $1 += term == negative_infinity() ? negative_infinity() : term; }",
                 total, density);
}
