#include "ast/build.h"

#include "ast/query.h"

#include <string.h>

ExprList ast_exprs(Arena *arena, Expr *const *items, int count) {
    ExprList list = {0};
    for (int i = 0; i < count; i++) LIST_PUSH(arena, list, items[i]);
    return list;
}

StmtList ast_stmts(Arena *arena, Stmt *const *items, int count) {
    StmtList list = {0};
    for (int i = 0; i < count; i++) LIST_PUSH(arena, list, items[i]);
    return list;
}

void ast_append(Arena *arena, StmtList *list, StmtList more) {
    for (int i = 0; i < more.count; i++) LIST_PUSH(arena, *list, more.items[i]);
}

ExprList ast_prepend(Arena *arena, Expr *first, ExprList rest) {
    ExprList list = EXPRS(arena, first);
    for (int i = 0; i < rest.count; i++) LIST_PUSH(arena, list, rest.items[i]);
    return list;
}

Expr *ast_expr(Arena *arena, ExprKind kind, Span span, ExprList args) {
    return arena_copy(arena, &(Expr){.kind = kind, .span = span, .args = args}, 1, sizeof(Expr));
}

Expr *ast_int(Arena *arena, Span span, int64_t value) {
    Expr *expr = ast_expr(arena, EXPR_INT, span, (ExprList){0});
    expr->int_value = value;
    return expr;
}

Expr *ast_real(Arena *arena, Span span, double value) {
    Expr *expr = ast_expr(arena, EXPR_REAL, span, (ExprList){0});
    expr->real_value = value;
    return expr;
}

static Expr *with_text(Expr *expr, const char *text) {
    expr->text = text;
    return expr;
}

Expr *ast_string(Arena *arena, Span span, const char *text) {
    return with_text(ast_expr(arena, EXPR_STRING, span, (ExprList){0}), text);
}

Expr *ast_name(Arena *arena, Span span, const char *name) {
    return with_text(ast_expr(arena, EXPR_NAME, span, (ExprList){0}), name);
}

Expr *ast_call(Arena *arena, Span span, const char *name, ExprList args) {
    return with_text(ast_expr(arena, EXPR_CALL, span, args), name);
}

Expr *ast_library_call(Arena *arena, Span span, const char *name, ExprList args) {
    Expr *call = ast_call(arena, span, name, args);
    call->calls_library = true;
    return call;
}

Expr *ast_unary(Arena *arena, Span span, Operator op, Expr *operand) {
    Expr *expr = ast_expr(arena, EXPR_UNARY, span, EXPRS(arena, operand));
    expr->op = op;
    return expr;
}

Expr *ast_binary(Arena *arena, Span span, Operator op, Expr *left, Expr *right) {
    Expr *expr = ast_expr(arena, EXPR_BINARY, span, EXPRS(arena, left, right));
    expr->op = op;
    return expr;
}

Stmt *ast_block(Arena *arena, Span span, StmtList statements) {
    return AST_STMT(arena, .kind = STMT_BLOCK, .span = span, .statements = statements);
}

Variable *ast_variable(Arena *arena, Span span, const char *name, Type type) {
    return arena_copy(arena, &(Variable){.name = name, .span = span, .type = type}, 1, sizeof(Variable));
}

ExprList ast_clone_exprs(Arena *arena, ExprList exprs) {
    ExprList copy = {0};
    for (int i = 0; i < exprs.count; i++) LIST_PUSH(arena, copy, ast_clone_expr(arena, exprs.items[i]));
    return copy;
}

Expr *ast_clone_expr(Arena *arena, const Expr *expr) {
    if (!expr) return NULL;
    Expr *copy = arena_copy(arena, expr, 1, sizeof *expr);
    copy->args = ast_clone_exprs(arena, expr->args);
    copy->type = (Type){0};
    copy->variable = NULL;
    copy->callee = (Callee){0};
    return copy;
}

Variable *ast_clone_variable(Arena *arena, const Variable *variable) {
    if (!variable) return NULL;
    Variable *copy = arena_copy(arena, variable, 1, sizeof *variable);
    copy->sizes = ast_clone_exprs(arena, variable->sizes);
    copy->lower = ast_clone_expr(arena, variable->lower);
    copy->upper = ast_clone_expr(arena, variable->upper);
    copy->offset = ast_clone_expr(arena, variable->offset);
    copy->multiplier = ast_clone_expr(arena, variable->multiplier);
    copy->members = (VariableList){0};
    LIST_EACH (member, variable->members) LIST_PUSH(arena, copy->members, ast_clone_variable(arena, *member));
    copy->is_top_level = copy->is_assigned = false;
    return copy;
}

Stmt *ast_clone_stmt(Arena *arena, const Stmt *stmt) {
    if (!stmt) return NULL;
    Stmt *copy = AST_STMT(arena, .kind = stmt->kind, .span = stmt->span, .op = stmt->op);
    copy->variable = ast_clone_variable(arena, stmt->variable);
    copy->left = ast_clone_expr(arena, stmt->left);
    copy->value = ast_clone_expr(arena, stmt->value);
    copy->lower = ast_clone_expr(arena, stmt->lower);
    copy->upper = ast_clone_expr(arena, stmt->upper);
    copy->body = ast_clone_stmt(arena, stmt->body);
    copy->otherwise = ast_clone_stmt(arena, stmt->otherwise);
    copy->args = ast_clone_exprs(arena, stmt->args);
    copy->shown_position = ast_clone_expr(arena, stmt->shown_position);
    copy->shown_factor = stmt->shown_factor;
    copy->outcomes = ast_clone_exprs(arena, stmt->outcomes);
    for (int i = 0; i < stmt->statements.count; i++)
        LIST_PUSH(arena, copy->statements, ast_clone_stmt(arena, stmt->statements.items[i]));
    return copy;
}

Function *ast_clone_function(Arena *arena, const Function *function) {
    if (!function) return NULL;
    Function *copy = arena_copy(arena, function, 1, sizeof *function);
    copy->parameters = (VariableList){0};
    for (int i = 0; i < function->parameters.count; i++)
        LIST_PUSH(arena, copy->parameters, ast_clone_variable(arena, function->parameters.items[i]));
    copy->body = ast_clone_stmt(arena, function->body);
    copy->is_recursive = false;
    return copy;
}

bool ast_expr_equal(const Expr *a, const Expr *b) {
    if (!a || !b) return a == b;
    bool is_equal = a->kind == b->kind && a->op == b->op && a->int_value == b->int_value &&
                    a->real_value == b->real_value && a->args.count == b->args.count &&
                    !strcmp(a->text ? a->text : "", b->text ? b->text : "");
    for (int i = 0; is_equal && i < a->args.count; i++)
        is_equal = ast_expr_equal(a->args.items[i], b->args.items[i]);
    return is_equal;
}

bool ast_expr_contains(const Expr *expr, const Expr *part) {
    bool is_found = ast_expr_equal(expr, part);
    for (int i = 0; expr && !is_found && i < expr->args.count; i++)
        is_found = ast_expr_contains(expr->args.items[i], part);
    return is_found;
}

static Expr *replace_within(Arena *arena, Expr *expr, const Expr *part, const Expr *replacement) {
    if (ast_expr_equal(expr, part)) return ast_clone_expr(arena, replacement);
    for (int i = 0; expr && i < expr->args.count; i++)
        expr->args.items[i] = replace_within(arena, expr->args.items[i], part, replacement);
    return expr;
}

Expr *ast_replace(Arena *arena, const Expr *expr, const Expr *part, const Expr *replacement) {
    return replace_within(arena, ast_clone_expr(arena, expr), part, replacement);
}

Expr *ast_with_arguments(Arena *arena, const Expr *expr, VariableList parameters, ExprList args, Span span) {
    if (!expr) return NULL;
    const int position = ast_parameter_named(expr, parameters);
    if (position >= 0 && position < args.count) return ast_clone_expr(arena, args.items[position]);
    Expr *copy = ast_clone_expr(arena, expr);
    copy->span = span;
    copy->calls_library |= expr->kind == EXPR_CALL && span_is_library(expr->span);
    for (int i = 0; i < copy->args.count; i++)
        copy->args.items[i] = ast_with_arguments(arena, expr->args.items[i], parameters, args, span);
    return copy;
}
