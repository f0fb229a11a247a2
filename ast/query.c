#include "ast/query.h"

#include <string.h>

const Expr *ast_root(const Expr *expr) {
    while (expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER) expr = expr->args.items[0];
    return expr;
}

bool ast_literal(const Expr *expr, double *value) {
    if (expr->kind != EXPR_INT && expr->kind != EXPR_REAL) return false;
    *value = expr->kind == EXPR_INT ? (double)expr->int_value : expr->real_value;
    return true;
}

bool ast_mentions(const Expr *expr, const Variable *variable) {
    if (!expr) return false;
    for (int i = 0; i < expr->args.count; i++)
        if (ast_mentions(expr->args.items[i], variable)) return true;
    return expr->variable == variable;
}

bool ast_stmt_mentions(const Stmt *stmt, const Variable *variable) {
    if (!stmt) return false;
    const Expr *parts[] = {stmt->left, stmt->value, stmt->lower, stmt->upper};
    for (int i = 0; i < COUNT_OF(parts); i++)
        if (ast_mentions(parts[i], variable)) return true;
    for (int i = 0; i < stmt->statements.count; i++)
        if (ast_stmt_mentions(stmt->statements.items[i], variable)) return true;
    return ast_stmt_mentions(stmt->body, variable) || ast_stmt_mentions(stmt->otherwise, variable);
}

bool ast_has_on_left(const Stmt *stmt, StmtKind kind, const Variable *variable) {
    if (!stmt) return false;
    if (stmt->kind == kind) return ast_root(stmt->left)->variable == variable;
    for (int i = 0; i < stmt->statements.count; i++)
        if (ast_has_on_left(stmt->statements.items[i], kind, variable)) return true;
    return ast_has_on_left(stmt->body, kind, variable) || ast_has_on_left(stmt->otherwise, kind, variable);
}

unsigned ast_jumps(const Stmt *stmt) {
    if (!stmt) return 0;
    unsigned jumps = ast_jumps(stmt->body) | ast_jumps(stmt->otherwise);
    for (int i = 0; i < stmt->statements.count; i++) jumps |= ast_jumps(stmt->statements.items[i]);
    switch (stmt->kind) {
    case STMT_CONTINUE: return JUMP_CONTINUE;
    case STMT_BREAK: return JUMP_BREAK;
    case STMT_RETURN: return JUMP_RETURN;
    case STMT_FOR:
    case STMT_FOREACH:
    case STMT_WHILE: return jumps & JUMP_RETURN;
    default: return jumps;
    }
}

bool function_is_scalar(const Function *function) {
    for (int i = 0; i < function->parameters.count; i++)
        if (!type_is_scalar(function->parameters.items[i]->type)) return false;
    return type_is_scalar(function->result);
}

int ast_parameter_named(const Expr *expr, VariableList parameters) {
    for (int i = 0; expr && expr->kind == EXPR_NAME && i < parameters.count; i++)
        if (strcmp(expr->text, parameters.items[i]->name) == 0) return i;
    return -1;
}
