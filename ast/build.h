/* ast/build.h: new nodes, and copies of old ones. Both are unchecked: the results of analysis are zero. */
#ifndef BMOD_AST_BUILD_H
#define BMOD_AST_BUILD_H

#include "ast/ast.h"

/* EXPRS(arena, a, b, c) and STMTS(arena, a, b, c) are lists of one or more nodes. */
#define EXPRS(arena, ...) ast_exprs(arena, (Expr *[]){__VA_ARGS__}, COUNT_OF(((Expr *[]){__VA_ARGS__})))
#define STMTS(arena, ...) ast_stmts(arena, (Stmt *[]){__VA_ARGS__}, COUNT_OF(((Stmt *[]){__VA_ARGS__})))
ExprList ast_exprs(Arena *arena, Expr *const *items, int count);
StmtList ast_stmts(Arena *arena, Stmt *const *items, int count);
void ast_append(Arena *arena, StmtList *list, StmtList more);
/* A new list of the same nodes. */
ExprList ast_prepend(Arena *arena, Expr *first, ExprList rest);

Expr *ast_expr(Arena *arena, ExprKind kind, Span span, ExprList args);
Expr *ast_int(Arena *arena, Span span, int64_t value);
Expr *ast_real(Arena *arena, Span span, double value);
Expr *ast_string(Arena *arena, Span span, const char *text);
Expr *ast_name(Arena *arena, Span span, const char *name);
Expr *ast_call(Arena *arena, Span span, const char *name, ExprList args);
/* A call that sees the library's private functions and none of the user's. */
Expr *ast_library_call(Arena *arena, Span span, const char *name, ExprList args);
Expr *ast_unary(Arena *arena, Span span, Operator op, Expr *operand);
Expr *ast_binary(Arena *arena, Span span, Operator op, Expr *left, Expr *right);

/* AST_STMT(arena, .kind = STMT_ASSIGN, .span = span, .left = a, .value = b) */
#define AST_STMT(arena, ...) ((Stmt *)arena_copy(arena, &(Stmt){__VA_ARGS__}, 1, sizeof(Stmt)))
Stmt *ast_block(Arena *arena, Span span, StmtList statements);
Variable *ast_variable(Arena *arena, Span span, const char *name, Type type);

/* As written, whatever their spans. NULL equals NULL. */
bool ast_expr_equal(const Expr *a, const Expr *b);
bool ast_expr_contains(const Expr *expr, const Expr *part);
/* A copy with each occurrence of `part` replaced. */
Expr *ast_replace(Arena *arena, const Expr *expr, const Expr *part, const Expr *replacement);

/* A copy of a definition's expression, placed at `span`, with copies of the arguments for its parameters. */
Expr *ast_with_arguments(Arena *arena, const Expr *expr, VariableList parameters, ExprList args, Span span);

/* Deep copies; that of NULL is NULL. */
Expr *ast_clone_expr(Arena *arena, const Expr *expr);
ExprList ast_clone_exprs(Arena *arena, ExprList exprs);
Variable *ast_clone_variable(Arena *arena, const Variable *variable);
Stmt *ast_clone_stmt(Arena *arena, const Stmt *stmt);
Function *ast_clone_function(Arena *arena, const Function *function);

#endif
