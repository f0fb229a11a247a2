#include "sema/questions/trees.h"

#include "ast/query.h"

static void visit_expr(Expr *expr, ExprVisitor *visit, void *context) {
    if (!expr) return;
    visit(context, expr);
    for (int i = 0; i < expr->args.count; i++) visit_expr(expr->args.items[i], visit, context);
}

void visit_stmts(Stmt *stmt, StmtVisitor *visit, void *context) {
    if (!stmt) return;
    visit(context, stmt);
    visit_stmts(stmt->body, visit, context);
    visit_stmts(stmt->otherwise, visit, context);
    for (int i = 0; i < stmt->statements.count; i++) visit_stmts(stmt->statements.items[i], visit, context);
}

typedef struct {
    ExprVisitor *visit;
    void *context;
} Visit;

static void visit_own_exprs(void *context, Stmt *stmt) {
    const Visit *it = context;
    Expr *const parts[] = {stmt->left, stmt->value, stmt->lower, stmt->upper, stmt->shown_position};
    const ExprList lists[] = {stmt->args, stmt->variable ? stmt->variable->sizes : (ExprList){0}};
    for (int i = 0; i < COUNT_OF(parts); i++) visit_expr(parts[i], it->visit, it->context);
    for (int k = 0; k < COUNT_OF(lists); k++)
        for (int i = 0; i < lists[k].count; i++) visit_expr(lists[k].items[i], it->visit, it->context);
}

void visit_exprs(Stmt *stmt, ExprVisitor *visit, void *context) {
    visit_stmts(stmt, visit_own_exprs, &(Visit){visit, context});
}

void exprs_append(Arena *arena, ExprList *list, ExprList more) {
    for (int i = 0; i < more.count; i++) LIST_PUSH(arena, *list, more.items[i]);
}

const Variable *defined_by(const Stmt *stmt) {
    return stmt->kind == STMT_ASSIGN ? ast_root(stmt->left)->variable : stmt->variable;
}
