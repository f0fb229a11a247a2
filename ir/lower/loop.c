/* for, foreach and while. */
#include "ir/lower/lowerer.h"

static void lower_iteration(Lowerer *l, const Stmt *stmt, Ir *is_running, Ir *position) {
    Loop loop = {l->frame->loop, ast_jumps(stmt->body) ? ir_cell(&l->b, IR_INT, int_constant(l, 0)) : NULL,
                 is_running};
    const bool is_shown = position && span_is_users(stmt->span);
    const LoopPlace place = is_shown ? place_of_loop(l, stmt, position) : (LoopPlace){.outer = l->place};
    if (is_shown) l->place = &place;
    l->frame->loop = &loop;
    lower_statement(l, stmt->body);
    l->frame->loop = loop.outer;
    l->place = place.outer;
}

static Ir *open_while(Lowerer *l) {
    Ir *is_running = ir_cell(&l->b, IR_INT, int_constant(l, 1));
    Ir *loop = ir_emit(&l->b, OP_WHILE, IR_INT, &is_running, 1);
    l->b = ir_at_end(l->module, loop->body);
    return loop;
}

static void continue_if(Lowerer *l, const Ir *loop, Ir *condition) {
    ir_store(&l->b, loop->args[0], NULL, ir_convert(&l->b, condition, IR_INT));
    ir_open_if(&l->b, condition);
}

/* A model visits a matrix along its rows, as Stan 2.39 does. The library goes in the order of storage. */
static Value *items_of(Lowerer *l, const Expr *container) {
    Value *value = lower_expr(l, container);
    if (value->type.base != BASE_MATRIX || value->type.array_rank) return value_settle(l, value);
    if (span_is_users(container->span)) value = value_transposed(l, value, value->type);
    return value_flattened(l, value, (Type){BASE_REAL, 1, .is_complex = value->type.is_complex});
}

/* No assignment changes a variable's sizes. */
static bool is_changed_by(const Expr *expr, const Stmt *stmt) {
    if (!expr) return false;
    if (expr->kind == EXPR_NAME) return ast_has_on_left(stmt, STMT_ASSIGN, expr->variable);
    const bool is_size = builtin_is_size(expr->callee.builtin);
    for (int i = 0; i < expr->args.count; i++) {
        const Expr *arg = expr->args.items[i];
        if (!(is_size && arg->kind == EXPR_NAME) && is_changed_by(arg, stmt)) return true;
    }
    return false;
}

static bool may_have_effect(const Expr *expr) {
    if (!expr) return false;
    const Function *function = expr->callee.function;
    if (function && (!span_is_library(function->span) || is_generator(function))) return true;
    for (int i = 0; i < expr->args.count; i++)
        if (may_have_effect(expr->args.items[i])) return true;
    return expr->callee.builtin == BUILTIN_TARGET;
}

/* For `while (k <= n) { ...; k += 1; }`, where nothing else changes k or n: the body less its last statement.
 */
static bool find_counted_body(const Stmt *stmt, Stmt *body) {
    const Expr *test = stmt->value;
    *body = *stmt->body;
    if (test->kind != EXPR_BINARY || (test->op != OPERATOR_LE && test->op != OPERATOR_LT) ||
        body->statements.count == 0)
        return false;
    const Variable *counter = test->args.items[0]->variable;
    const Stmt *step = body->statements.items[--body->statements.count];
    const Expr *end = test->args.items[1], *next = step->value;
    if (!counter || counter->type.base != BASE_INT || end->type.base != BASE_INT ||
        step->kind != STMT_ASSIGN || step->left->variable != counter)
        return false;
    if (next->op != OPERATOR_ADD || next->args.items[0]->variable != counter ||
        next->args.items[1]->kind != EXPR_INT || next->args.items[1]->int_value != 1)
        return false;
    return !ast_jumps(body) && !ast_has_on_left(body, STMT_ASSIGN, counter) &&
           !is_changed_by(end, stmt->body) && !may_have_effect(end);
}

/* A trip count that is known beforehand lets the loops around this one run in lanes. */
static void lower_counted_while(Lowerer *l, const Expr *test, const Stmt *body) {
    const Variable *counter = test->args.items[0]->variable;
    Value *cell = bound_value(l, counter);
    Ir *first = value_as(l, cell, IR_INT);
    Ir *count =
        ir_sub(&l->b, ir_offset(&l->b, lower_scalar(l, test->args.items[1], IR_INT), test->op == OPERATOR_LE),
               first);
    value_assign(l, cell,
                 value_scalar(l, check_int_range(l, ir_add(&l->b, first, ir_at_least_zero(&l->b, count)))));
    Ir *loop = ir_open_for(&l->b, count);
    bind_variable(l, counter, value_scalar(l, ir_add(&l->b, first, loop)));
    lower_statement(l, body);
    bind_variable(l, counter, cell);
    ir_close(&l->b, loop);
}

void lower_while(Lowerer *l, const Stmt *stmt) {
    Stmt body;
    if (find_counted_body(stmt, &body)) {
        lower_counted_while(l, stmt->value, &body);
        return;
    }
    Ir *loop = open_while(l);
    continue_if(l, loop, lower_scalar(l, stmt->value, IR_BOOL));
    lower_iteration(l, stmt, loop->args[0], NULL);
    ir_close(&l->b, loop);
}

/* As in Stan, the upper bound is read before each iteration. */
void lower_for(Lowerer *l, const Stmt *stmt) {
    Value *items = stmt->kind == STMT_FOREACH ? items_of(l, stmt->value) : NULL;
    Ir *first = items ? int_constant(l, 1) : lower_scalar(l, stmt->lower, IR_INT);
    Ir *last = items ? items->sizes[0] : lower_scalar(l, stmt->upper, IR_INT);
    Ir *count = ir_offset(&l->b, ir_sub(&l->b, last, first), 1);
    bool has_moving_end = !items && is_changed_by(stmt->upper, stmt->body);
    bool may_stop = has_moving_end || ast_jumps(stmt->body) & (JUMP_BREAK | JUMP_RETURN);
    Ir *loop = may_stop ? open_while(l) : ir_open_for(&l->b, count);
    if (has_moving_end)
        count = ir_offset(&l->b, ir_sub(&l->b, lower_scalar(l, stmt->upper, IR_INT), first), 1);
    if (may_stop) continue_if(l, loop, ir_binary(&l->b, OP_LT, loop, count));
    Ir *position = ir_add(&l->b, first, loop);
    loop->name = items ? NULL : stmt->variable->name;
    bind_variable(l, stmt->variable,
                  items ? value_settle(l, value_part(l, items, &loop, 1)) : value_scalar(l, position));
    lower_iteration(l, stmt, may_stop ? loop->args[0] : NULL, position);
    ir_close(&l->b, loop);
}
