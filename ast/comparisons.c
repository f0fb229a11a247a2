#include "ast/comparisons.h"

#include "ast/build.h"
#include "ast/names.h"
#include "ast/print.h"
#include "ast/query.h"

static bool is_ordering(Operator op) { return op >= OPERATOR_LT && op <= OPERATOR_GE; }
static bool is_connective(Operator op) { return op == OPERATOR_AND || op == OPERATOR_OR; }

/* A parenthesis would start the whole before its left operand. Generated nodes share one span. */
static bool has_bare_left(const Expr *expr) {
    const Span left = expr->args.items[0]->span;
    return left.start == expr->span.start && left.end < expr->span.end;
}

/* `x > 0 == y > 0` compares two truths, as it seems to. */
bool comparison_is_chain(const Expr *expr) {
    if (!operator_compares(expr->op) || !has_bare_left(expr)) return false;
    const Operator left = expr->args.items[0]->op;
    return operator_compares(left) && is_ordering(left) == is_ordering(expr->op);
}

static bool negates_left(const Expr *expr) {
    return operator_compares(expr->op) && expr->args.items[0]->op == OPERATOR_NOT && has_bare_left(expr) &&
           expr->args.items[1]->op != OPERATOR_NOT;
}

/* The node's comparison, with `left` for its left operand. */
static Expr *compared_with(Arena *arena, const Expr *expr, const Expr *left) {
    const Span span = {expr->span.source, left->span.start, expr->span.end};
    return ast_binary(arena, span, expr->op, ast_clone_expr(arena, left), expr->args.items[1]);
}

bool comparison_unchain(Arena *arena, Expr *expr) {
    if (comparison_is_chain(expr)) {
        Expr *first = expr->args.items[0], *second = compared_with(arena, expr, first->args.items[1]);
        *expr = *ast_binary(arena, expr->span, OPERATOR_AND, first, second);
        return true;
    }
    if (!negates_left(expr)) return false;
    Expr *negated = compared_with(arena, expr, expr->args.items[0]->args.items[0]);
    *expr = *ast_unary(arena, expr->span, OPERATOR_NOT, negated);
    return true;
}

static bool is_written_value(const Expr *expr) {
    double value = 0;
    return expr->kind == EXPR_STRING ||
           ast_literal(expr->op == OPERATOR_NEGATE ? expr->args.items[0] : expr, &value);
}

static bool draws_at_random(const Expr *expr) {
    if (expr && expr->kind == EXPR_CALL && name_suffix(expr->text) == SUFFIX_RNG) return true;
    for (int i = 0; expr && i < expr->args.count; i++)
        if (draws_at_random(expr->args.items[i])) return true;
    return false;
}

/* `subject` compared with each of two values. To differ from either is to differ from both. */
static const char *spelled_out(Arena *arena, const Expr *comparison, Operator connective, const Expr *first,
                               const Expr *second) {
    if (!is_ordering(comparison->op)) connective = comparison->op == OPERATOR_EQ ? OPERATOR_OR : OPERATOR_AND;
    const char *subject = ast_expr_text(arena, comparison->args.items[0]),
               *op = operator_name(comparison->op);
    return arena_printf(arena,
                        "each side of '&&' or '||' needs its own comparison; write '%s %s %s %s %s %s %s'",
                        subject, op, ast_expr_text(arena, first), operator_name(connective), subject, op,
                        ast_expr_text(arena, second));
}

/* `k == 1 || 2` */
static const char *bare_alternative(Arena *arena, const Expr *expr) {
    if (!is_connective(expr->op) || !is_written_value(expr->args.items[1])) return NULL;
    const Expr *last = expr->args.items[0];
    while (is_connective(last->op)) last = last->args.items[1];
    return operator_compares(last->op)
               ? spelled_out(arena, last, expr->op, last->args.items[1], expr->args.items[1])
               : NULL;
}

/* `k == (1 || 2)` */
static const char *listed_alternatives(Arena *arena, const Expr *expr) {
    if (!operator_compares(expr->op)) return NULL;
    const Expr *list = expr->args.items[1];
    if (!is_connective(list->op) || !is_written_value(list->args.items[1])) return NULL;
    while (is_connective(list->args.items[0]->op)) list = list->args.items[0];
    return spelled_out(arena, expr, list->op, list->args.items[0], list->args.items[1]);
}

const char *comparison_slip(Arena *arena, const Expr *expr) {
    if (!comparison_is_chain(expr)) {
        const char *slip = bare_alternative(arena, expr);
        return slip ? slip : listed_alternatives(arena, expr);
    }
    const Expr *first = expr->args.items[0];
    if (draws_at_random(first->args.items[1]))
        return "a chain of comparisons would draw its middle term twice; give that a name first";
    if (first->op == OPERATOR_NE || expr->op == OPERATOR_NE)
        return "a chain with '!=' has no one meaning; write each comparison out, as in 'a != b && a != c'";
    return NULL;
}
