/* ast/query.h: questions about a tree. Those about variables need a checked one. */
#ifndef BMOD_AST_QUERY_H
#define BMOD_AST_QUERY_H

#include "ast/ast.h"

/* The expression less its indices and members: the x of x[i][j] or x[i].2. */
const Expr *ast_root(const Expr *expr);
/* False unless it is an int or a real as written, with no sign before it. */
bool ast_literal(const Expr *expr, double *value);

/* The position of the parameter whose name the expression is; -1 for any other, or for NULL. */
int ast_parameter_named(const Expr *expr, VariableList parameters);

/* These four take NULL as an empty tree. */
bool ast_mentions(const Expr *expr, const Variable *variable);
/* The same, but for the arguments of `print` and `reject`, and the sizes in declarations. */
bool ast_stmt_mentions(const Stmt *stmt, const Variable *variable);
/* Whether the variable, or a part of it, is the left side of any statement of that kind in the tree. */
bool ast_has_on_left(const Stmt *stmt, StmtKind kind, const Variable *variable);
enum { JUMP_CONTINUE = 1, JUMP_BREAK = 2, JUMP_RETURN = 4 };
/* The kinds of jump that may leave a statement. */
unsigned ast_jumps(const Stmt *stmt);

/* Whether it takes and gives only single numbers. */
bool function_is_scalar(const Function *function);

/* Whether its result follows from its argument's sizes alone. */
static inline bool builtin_is_size(Builtin builtin) {
    return builtin == BUILTIN_SIZE || builtin == BUILTIN_NUM_ELEMENTS || builtin == BUILTIN_DIMS ||
           builtin == BUILTIN_ROWS || builtin == BUILTIN_COLS;
}

/* A node that was made with no span is neither. */
static inline bool span_is_library(Span span) { return span.source && span.source->is_library; }
static inline bool span_is_users(Span span) { return span.source && !span.source->is_library; }

#endif
