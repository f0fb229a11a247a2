/* BUGS and JAGS give a normal distribution a precision. A model copied from them compiles and is wrong, so
 * its usual traces get a warning. */
#include "sema/checker.h"

#include <string.h>

/* As a prior's precision this is vague, and as its standard deviation all but a constant. */
static const double VAGUE_PRECISION = 0.001;

static bool is_call(const Expr *expr, const char *name) {
    return expr->kind == EXPR_CALL && expr->args.count && !strcmp(expr->text, name);
}

static bool is_number(const Expr *expr, double value) {
    if (expr->op == OPERATOR_NEGATE) return is_number(expr->args.items[0], -value);
    double written = 0;
    return ast_literal(expr, &written) && written == value;
}

/* The variable x if the expression is x to that power, in a usual spelling; else NULL. */
static const Variable *base_of_power(const Expr *expr, double power) {
    Expr *const *args = expr->args.items;
    if (expr->kind == EXPR_NAME) return power == 1 ? expr->variable : NULL;
    if (expr->op == OPERATOR_DIV) return is_number(args[0], 1) ? base_of_power(args[1], -power) : NULL;
    if (expr->op == OPERATOR_MUL)
        return power == 2 && args[0]->variable == args[1]->variable ? args[0]->variable : NULL;
    if ((expr->op == OPERATOR_POW || is_call(expr, "pow")) && expr->args.count == 2)
        return is_number(args[1], power) ? args[0]->variable : NULL;
    static const struct {
        const char *name;
        double power;
    } functions[] = {{"sqrt", 0.5}, {"inv_sqrt", -0.5}, {"square", 2}, {"inv_square", -2}, {"inv", -1}};
    for (int i = 0; i < COUNT_OF(functions); i++)
        if (is_call(expr, functions[i].name)) return base_of_power(args[0], power / functions[i].power);
    return NULL;
}

static void warn_of_precision(Checker *checker, const Expr *scale) {
    diag_add(checker->diags, DIAG_WARNING, scale->span,
             "this looks like a precision, as in BUGS and JAGS, but here it is the standard deviation; for a "
             "precision tau, write 1 / sqrt(tau)");
}

void note_definition(Checker *checker, const Variable *variable, const Expr *value) {
    if (!variable || !value || checker_in_library(checker)) return;
    const Variable *precision = base_of_power(value, -2) ? variable : base_of_power(value, -0.5);
    if (!precision) return;
    LIST_PUSH(checker->arena, checker->precisions, precision);
    for (int i = 0; i < checker->scales.count; i++)
        if (checker->scales.items[i]->variable == precision)
            warn_of_precision(checker, checker->scales.items[i]);
}

void note_scale(Checker *checker, const Stmt *tilde) {
    const Expr *call = tilde->value;
    if (call->args.count != 2 || !(is_call(call, "normal") || is_call(call, "lognormal"))) return;
    Expr *scale = call->args.items[1];
    /* A tight normal on a sum or a difference is a soft constraint. */
    const bool is_prior = tilde->left->kind == EXPR_NAME || tilde->left->kind == EXPR_INDEX;
    bool is_precision =
        base_of_power(scale, -2) || (is_prior && is_number(call->args.items[0], 0) &&
                                     scale->kind == EXPR_REAL && scale->real_value <= VAGUE_PRECISION);
    for (int i = 0; i < checker->precisions.count; i++)
        is_precision |= checker->precisions.items[i] == scale->variable;
    if (is_precision)
        warn_of_precision(checker, scale);
    else if (scale->variable)
        LIST_PUSH(checker->arena, checker->scales, scale);
}
