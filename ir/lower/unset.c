/* Ints that are used before they are set. A real starts as NaN, which shows; an int starts as the least int,
 * which would pass for a number. Copying one is harmless, so only the uses of its value are checked. */
#include "ir/lower/lowerer.h"

/* The variable that the expression names or is part of, if it may hold an unset int; else NULL. */
static const Variable *doubtful_variable(const Lowerer *l, const Expr *expr) {
    const Variable *variable = expr->type.base == BASE_INT ? ast_root(expr)->variable : NULL;
    const Value *bound = variable ? find_binding(l, variable) : NULL;
    return bound && bound->unset_in && span_is_users(variable->span) ? variable : NULL;
}

void note_unset(Lowerer *l, const Variable *variable, const Expr *value) {
    if (!type_has_int(variable->type) || (value && !(type_rank(value->type) && doubtful_variable(l, value))))
        return;
    bound_value(l, variable)->unset_in = l->b.block;
}

/* Only an assignment in the block of the declaration is sure to come before all that follows it. */
void note_assigned(Lowerer *l, const Stmt *assignment) {
    if (assignment->left->kind != EXPR_NAME || !doubtful_variable(l, assignment->left)) return;
    Value *bound = bound_value(l, assignment->left->variable);
    const bool copies_unset = type_rank(assignment->value->type) && doubtful_variable(l, assignment->value);
    if (bound->unset_in == l->b.block && !copies_unset) bound->unset_in = NULL;
}

void check_is_set(Lowerer *l, const Expr *expr, const Value *value) {
    const Variable *variable = doubtful_variable(l, expr);
    if (!variable || expr == l->merely_copied) return;
    const char *format =
        arena_printf(l->arena, "%s'%s' is used here, but was never set; an int does not start at 0",
                     type_rank(variable->type) ? "an element of " : "", message_literal(l, variable->name));
    Ir *indices[MAX_RANK];
    Ir *loop = value->rank ? open_elements(l, value, indices) : NULL;
    Ir *element = loop ? value_element(l, value, indices) : value_as(l, value, IR_INT);
    check_that(l, ir_binary(&l->b, OP_NE, element, int_constant(l, UNSET_INT)), BMOD_FAULT, format, NULL, 0);
    if (loop) close_elements(l, loop);
}

/* Others, such as head() and size(), may take an array that is only partly set. */
bool call_uses_every_element(const Expr *call) {
    static const char *const reductions[] = {"sum", "prod", "min", "max", "mean", NULL};
    const Function *function = call->callee.function;
    return function && span_is_library(function->span) &&
           (call->callee.broadcast || name_is_among(function->name, reductions) ||
            suffix_has_variate(name_suffix(function->name)));
}
