/* sema/questions/trees.h: small tools for the statements and expressions of a model. */
#ifndef BMOD_SEMA_QUESTIONS_TREES_H
#define BMOD_SEMA_QUESTIONS_TREES_H

#include "ast/ast.h"

/* The variable that a checked statement assigns or declares, or NULL. */
const Variable *defined_by(const Stmt *stmt);

/* These visit a tree from the top down, checked or not. NULL is empty. */
typedef void ExprVisitor(void *context, Expr *expr);
typedef void StmtVisitor(void *context, Stmt *stmt);
void visit_stmts(Stmt *stmt, StmtVisitor *visit, void *context);
void visit_exprs(Stmt *stmt, ExprVisitor *visit, void *context);

void exprs_append(Arena *arena, ExprList *list, ExprList more);

#endif
