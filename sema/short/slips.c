/* What people write first, where Stan's reading of it would be a model that nobody means. */
#include "ast/comparisons.h"
#include "ast/print.h"
#include "sema/short/discrete/discrete.h"

static void read_comparisons_in(Expansion *x, Expr *expr) {
    if (!expr) return;
    const char *slip = comparison_slip(x->arena, expr);
    if (slip) {
        SHORT_ERROR(x, expr->span, "%s", slip);
        return;
    }
    if (comparison_unchain(x->arena, expr))
        record_revision(x, (Revision){arena_printf(x->arena, "'%s' now has its everyday meaning",
                                                   source_text(x, expr->span)),
                                      expr->span, .keeps_posterior = false});
    for (int i = 0; i < expr->args.count; i++) read_comparisons_in(x, expr->args.items[i]);
}

void read_comparisons(Expansion *x, StmtList statements) {
    for (int i = 0; i < statements.count; i++) {
        const ExprList parts = statement_parts(x, statements.items[i]);
        for (int k = 0; k < parts.count; k++) read_comparisons_in(x, parts.items[k]);
    }
}

bool names_count(const Expr *expr) {
    static const char *const names[] = {"size", "num_elements", NULL};
    return expr->kind == EXPR_CALL && expr->args.count == 1 && name_is_among(expr->text, names);
}

/* A column is one number in each row, of which Stan's size is 1. */
static void read_counts_in(Expansion *x, Expr *expr) {
    if (!expr) return;
    for (int i = 0; i < expr->args.count; i++) read_counts_in(x, expr->args.items[i]);
    const Symbol *counted = names_count(expr) ? symbol_of(x, expr->args.items[0]) : NULL;
    if (!counted || symbol_is_container(counted) || symbol_value(counted)) return;
    const char *what = arena_printf(x->arena, "'%s' now counts rows or levels", source_text(x, expr->span));
    record_revision(x, (Revision){what, expr->span, .keeps_posterior = false});
    Expr *name = expr->args.items[0];
    Expr *one = ast_binary(x->arena, name->span, OPERATOR_EQ, name, ast_clone_expr(x->arena, name));
    *expr = *ast_library_call(x->arena, expr->span, "sum", EXPRS(x->arena, one));
}

void read_counts(Expansion *x) {
    for (int i = 0; i < x->terms.count; i++) {
        const ExprList parts = statement_parts(x, x->terms.items[i].stmt);
        for (int k = 0; k < parts.count; k++) read_counts_in(x, parts.items[k]);
    }
    for (int i = 0; i < x->defined.count; i++) read_counts_in(x, (Expr *)symbol_value(x->defined.items[i]));
}

/* In a + b * k == 2 the whole sum is compared, and the density is flat in its parameters. */
static void check_compared_sum(Expansion *x, const Expr *argument) {
    for (const Expr *named; (named = symbol_value(symbol_of(x, argument)));) argument = named;
    if (!operator_compares(argument->op)) return;
    const Expr *left = argument->args.items[0], *right = argument->args.items[1], *last = left;
    while (last->kind == EXPR_BINARY && last->span.end == left->span.end &&
           (last->op == OPERATOR_ADD || last->op == OPERATOR_SUB || last->op == OPERATOR_MUL))
        last = last->args.items[1];
    const bool is_in_parentheses = left->span.start > argument->span.start;
    if (last == left || is_in_parentheses || expr_is_constant(x, left) || discretes_in(x, left) ||
        !expr_is_constant(x, last) || !expr_is_constant(x, right) || !symbol_of(x, last))
        return;
    SHORT_ERROR(x, argument->span,
                "this compares all of '%s'; write '(%s %s %s)' for an indicator, or put the left side in "
                "parentheses",
                source_text(x, left->span), source_text(x, last->span), operator_name(argument->op),
                ast_expr_text(x->arena, right));
}

void check_compared_sums(Expansion *x) {
    for (int i = 0; i < x->terms.count; i++) {
        const ExprList args = x->terms.items[i].stmt->value->args;
        for (int k = 0; k < args.count; k++) check_compared_sum(x, args.items[k]);
    }
}
