/* Statements. The IR has no jumps, so break, continue and return set flags that guard whatever follows. */
#include "ir/lower/lowerer.h"

#include <math.h>
#include <string.h>

static bool always_jumps(const Stmt *stmt) {
    if (!stmt) return false;
    if (stmt->kind == STMT_IF) return always_jumps(stmt->body) && always_jumps(stmt->otherwise);
    if (stmt->kind == STMT_BLOCK)
        return stmt->statements.count && always_jumps(stmt->statements.items[stmt->statements.count - 1]);
    return stmt->kind == STMT_CONTINUE || stmt->kind == STMT_BREAK || stmt->kind == STMT_RETURN;
}

bool returns_early(const Stmt *body) {
    if (body->kind == STMT_RETURN) return false;
    int count = body->statements.count;
    if (body->kind != STMT_BLOCK || count == 0) return true;
    for (int i = 0; i < count - 1; i++)
        if (ast_jumps(body->statements.items[i])) return true;
    return returns_early(body->statements.items[count - 1]);
}

static void set_flag(Lowerer *l, Ir *cell, bool value) {
    if (cell) ir_store(&l->b, cell, NULL, int_constant(l, value));
}

static void lower_jump(Lowerer *l, const Stmt *stmt) {
    CallFrame *frame = l->frame;
    if (stmt->value) {
        Value *value = lower_expr(l, stmt->value);
        if (frame->has_returned)
            merge_set(l, &frame->merge, value);
        else
            frame->result = value_retyped(l, value, frame->merge.type);
    }
    for (const Loop *loop = frame->loop; loop; loop = stmt->kind == STMT_RETURN ? loop->outer : NULL) {
        set_flag(l, loop->is_skipping, true);
        if (stmt->kind != STMT_CONTINUE) set_flag(l, loop->is_running, false);
    }
    if (stmt->kind == STMT_RETURN) set_flag(l, frame->has_returned, true);
}

void add_to_target(Lowerer *l, Ir *term) {
    if (!l->target) return;
    if (l->term_weight) term = ir_mul(&l->b, l->term_weight, term);
    ir_accum(&l->b, l->target, NULL, term);
    if (l->added_to_target) {
        ir_accum(&l->b, l->added_to_target, NULL, term);
    } else if (l->entry == ENTRY_LOG_DENSITY || l->entry == ENTRY_TRACE) {
        ir_emit(&l->b, OP_TARGET, IR_VOID, &term, 1);
    } else {
        check_term(l, term);
    }
}

static void lower_increment(Lowerer *l, const Expr *expr) {
    l->summed_into_target = &expr->callee;
    const Expr *outer = l->increment;
    l->increment = expr;
    Value *value = lower_expr(l, expr);
    l->increment = outer;
    Ir *indices[MAX_RANK] = {0};
    Ir *loops = open_elements(l, value, indices);
    add_to_target(l, ir_convert(&l->b, value_element(l, value, indices), IR_REAL));
    close_elements(l, loops);
}

static void lower_jacobian(Lowerer *l, const Expr *expr) {
    if (l->options.omits_jacobian) return;
    Ir *outer = l->term_weight;
    l->term_weight = l->jacobian_weight;
    lower_increment(l, expr);
    l->term_weight = outer;
}

void lower_sizes(Lowerer *l, const Variable *variable, Ir **sizes) {
    for (int d = 0; d < variable->sizes.count; d++) {
        sizes[d] = check_int_range(l, lower_scalar(l, variable->sizes.items[d], IR_INT));
        Ir *is_valid = ir_binary(&l->b, OP_LE, int_constant(l, 0), sizes[d]);
        check_that(l, is_valid, BMOD_FAULT, "the size {} is negative", &sizes[d], 1);
    }
    /* The library's matrices are many, and two sizes cannot overflow the 64 bits of an index. */
    if (span_is_users(variable->span) || variable->sizes.count > 2)
        check_count(l, sizes, variable->sizes.count);
}

static Value *within_int_range(Lowerer *l, Value *value) {
    if (value->kind == VALUE_SCALAR) check_int_range(l, value->ir);
    for (int k = 0; k < type_count_parts(value->type); k++) within_int_range(l, value->operands[k]);
    return value;
}

static Value *lower_assigned(Lowerer *l, const Expr *expr, Type type) {
    Value *value = lower_expr(l, expr);
    if (type_has_parts(type)) return within_int_range(l, value_retyped(l, value, type));
    if (value->rank) return value;
    Ir *scalar = value_as(l, value, element_type(type));
    /* The library's ints may be bit patterns. */
    return value_scalar(l, span_is_users(expr->span) ? check_int_range(l, scalar) : scalar);
}

static void declare_with_parts(Lowerer *l, const Stmt *stmt) {
    const Variable *variable = stmt->variable;
    Value *stored = variable->takes_shape ? NULL : allocate_declared(l, variable);
    const Value *initial = stmt->value ? lower_assigned(l, stmt->value, variable->type) : NULL;
    if (stored && initial) {
        check_same_shape(l, stored, initial, "the variable and its value");
        value_assign(l, stored, initial);
    }
    bind_variable(l, variable, stored ? stored : value_copy(l, initial, variable->type));
    note_unset(l, variable, stmt->value);
}

static void lower_declaration(Lowerer *l, const Stmt *stmt) {
    const Variable *variable = stmt->variable;
    if (type_has_parts(variable->type)) {
        declare_with_parts(l, stmt);
        return;
    }
    Ir *sizes[MAX_RANK] = {0};
    lower_sizes(l, variable, sizes);
    Value *initial = stmt->value ? lower_assigned(l, stmt->value, variable->type) : NULL;
    if (initial && initial->rank == 0 && !variable->is_assigned) {
        bind_variable(l, variable, initial);
        return;
    }
    if (initial)
        check_same_sizes(l, sizes, initial->sizes, variable->sizes.count, "the variable and its value");
    if (initial && markov_declare(l, variable, initial)) return;
    Ir *unset = variable->type.base == BASE_INT ? int_constant(l, UNSET_INT) : ir_real(l->module, NAN);
    Value *stored =
        value_allocate(l, variable->type, initial && !variable->sizes.count ? initial->sizes : sizes,
                       initial ? NULL : unset);
    if (initial) value_assign(l, stored, initial);
    if (initial && initial->diagonal && !variable->is_assigned)
        stored->diagonal = value_copy(l, initial->diagonal, initial->diagonal->type);
    bind_variable(l, variable, stored);
    note_unset(l, variable, stmt->value);
}

/* Whether element i of an expression needs no element of the variable but i. */
static bool reads_in_step(const Expr *expr, const Variable *variable) {
    if (type_has_parts(expr->type)) return !ast_mentions(expr, variable);
    if (expr->kind == EXPR_NAME || type_rank(expr->type) == 0) return true;
    bool is_operator = (expr->kind == EXPR_UNARY || expr->kind == EXPR_BINARY) && !expr->callee.function;
    bool is_elementwise =
        (is_operator && expr->op != OPERATOR_TRANSPOSE) || expr->callee.broadcast == BROADCAST_MAP;
    for (int i = 0; is_elementwise && i < expr->args.count; i++)
        is_elementwise = reads_in_step(expr->args.items[i], variable);
    return is_elementwise || !ast_mentions(expr, variable);
}

/* As in x[x] = y, the indices are those from before the assignment. */
static void copy_lookups(Lowerer *l, const Value *place) {
    for (int k = 0; k < type_count_parts(place->type); k++) copy_lookups(l, place->operands[k]);
    for (const Value *view = place; view->kind == VALUE_REINDEXED; view = view->operands[0])
        for (int d = 0; d < view->operands[0]->rank; d++)
            if (view->axes[d].lookup)
                view->axes[d].lookup = value_copy(l, view->axes[d].lookup, view->axes[d].lookup->type);
}

static void lower_assignment(Lowerer *l, const Stmt *stmt) {
    const Expr *name = ast_root(stmt->left);
    if (name != stmt->left && name->type.base == BASE_INT) l->merely_copied = stmt->value;
    Value *value = lower_assigned(l, stmt->value, stmt->left->type);
    if (name == stmt->left && value->kind != VALUE_PARTS && markov_assign(l, name->variable, value)) return;
    bool is_safe = name == stmt->left ? reads_in_step(stmt->value, name->variable)
                                      : !ast_mentions(stmt->value, name->variable);
    if ((value->rank || value->kind == VALUE_PARTS) && !is_safe) value = value_copy(l, value, value->type);
    Value *place = lower_place(l, stmt->left);
    if (type_has_int(name->type)) copy_lookups(l, place);
    check_same_shape(l, place, value, "the two sides");
    value_assign(l, place, value);
    note_assigned(l, stmt);
}

static void lower_sequence(Lowerer *l, Stmt *const *statements, int count);

static void lower_branch_arm(Lowerer *l, Stmt *arm, Stmt *const *rest, int n_rest) {
    Stmt **sequence = ARENA_ARRAY(l->arena, Stmt *, n_rest + 1);
    int count = 0;
    if (arm) sequence[count++] = arm;
    for (int r = 0; r < n_rest && !always_jumps(arm); r++) sequence[count++] = rest[r];
    lower_sequence(l, sequence, count);
}

/* The `rest` of the enclosing block goes in whichever arm does not always jump. */
static void lower_if(Lowerer *l, const Stmt *stmt, Stmt *const *rest, int n_rest) {
    Ir *condition = lower_scalar(l, stmt->value, IR_BOOL);
    if (condition->op == OP_CONST) {
        lower_branch_arm(l, condition->integer ? stmt->body : stmt->otherwise, rest, n_rest);
        return;
    }
    Ir *branch = ir_open_if(&l->b, condition);
    const Function *test = stmt->value->callee.function;
    if (test && test->is_private && strcmp(test->name, "rarely") == 0) ir_mark(branch, MARK_RARE);
    lower_branch_arm(l, stmt->body, rest, n_rest);
    ir_open_else(&l->b, branch);
    lower_branch_arm(l, stmt->otherwise, rest, n_rest);
    ir_close(&l->b, branch);
}

static void lower_sequence(Lowerer *l, Stmt *const *statements, int count) {
    Ir *outermost_guard = NULL;
    for (int i = 0; i < count; i++) {
        const Stmt *stmt = statements[i];
        if (stmt->kind == STMT_IF && (always_jumps(stmt->body) || always_jumps(stmt->otherwise))) {
            lower_set_statement(l, stmt->span);
            lower_if(l, stmt, statements + i + 1, count - i - 1);
            break;
        }
        lower_statement(l, stmt);
        if (i + 1 == count || !ast_jumps(stmt)) continue;
        Ir *flag = l->frame->loop ? l->frame->loop->is_skipping : l->frame->has_returned;
        Ir *guard =
            ir_open_if(&l->b, ir_binary(&l->b, OP_EQ, ir_load(&l->b, flag, NULL), int_constant(l, 0)));
        if (!outermost_guard) outermost_guard = guard;
    }
    if (outermost_guard) ir_close(&l->b, outermost_guard);
}

void lower_statements(Lowerer *l, const StmtList *statements) {
    lower_sequence(l, statements->items, statements->count);
}

void lower_statement(Lowerer *l, const Stmt *stmt) {
    if (stmt->kind != STMT_BLOCK) lower_set_statement(l, stmt->span);
    l->depth++;
    switch (stmt->kind) {
    case STMT_DECLARE: lower_declaration(l, stmt); break;
    case STMT_ASSIGN: lower_assignment(l, stmt); break;
    case STMT_TILDE: lower_increment(l, stmt->term); break;
    case STMT_TARGET: lower_increment(l, stmt->value); break;
    case STMT_JACOBIAN: lower_jacobian(l, stmt->value); break;
    case STMT_CALL: lower_call(l, stmt->value); break;
    case STMT_IF: lower_if(l, stmt, NULL, 0); break;
    case STMT_FOR:
    case STMT_FOREACH: lower_for(l, stmt); break;
    case STMT_WHILE: lower_while(l, stmt); break;
    case STMT_BLOCK: lower_statements(l, &stmt->statements); break;
    case STMT_BREAK:
    case STMT_CONTINUE:
    case STMT_RETURN: lower_jump(l, stmt); break;
    case STMT_PRINT:
    case STMT_REJECT:
    case STMT_FATAL: lower_message(l, stmt); break;
    }
    l->depth--;
}
