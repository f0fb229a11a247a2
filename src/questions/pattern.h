/* questions/pattern.h: unchecked trees from patterns in the library's dialect. In a pattern, $1 to $9 stand
 * for copies of the expressions given, and @ for a statement. Its calls see the library's private functions,
 * and faults in it are reported at `span`. */
#ifndef BMOD_QUESTIONS_PATTERN_H
#define BMOD_QUESTIONS_PATTERN_H

#include "ast/build.h"

Expr *pattern_expr(Arena *arena, Span span, const char *pattern, ExprList holes);
/* A block. `inner` may be NULL. */
Stmt *pattern_stmts(Arena *arena, Span span, const char *pattern, ExprList holes, Stmt *inner);

/* A copy of `expr` in which the node `part` is a copy of `replacement`. */
Expr *expr_replacing(Arena *arena, const Expr *expr, const Expr *part, const Expr *replacement);

#endif
