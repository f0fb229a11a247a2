/* sema/pattern.h: unchecked trees from text in the library's dialect, for code that the compiler writes. In
 * the text, $1 to $9 stand for copies of the expressions given, and @ for statements. Its calls reach only
 * the library, private functions included, and faults in it are reported at `span`. */
#ifndef BMOD_SEMA_PATTERN_H
#define BMOD_SEMA_PATTERN_H

#include "ast/build.h"

typedef struct {
    Arena *arena;
    Span span;
    ExprList holes;
    StmtList inner;
    /* Chooses what the text's own variables are called in a model that users may see. Without it their names
     * must end in "__", and messages leave out the variables of loops. */
    const char *(*name_local)(void *context, const char *name);
    void *context;
} Filling;

StmtList fill_statements(const Filling *filling, const char *text);
Expr *fill_expression(const Filling *filling, const char *text);

/* The same with no `name_local`. The second is a block, and `inner` may be NULL. */
Expr *pattern_expr(Arena *arena, Span span, const char *text, ExprList holes);
Stmt *pattern_stmts(Arena *arena, Span span, const char *text, ExprList holes, Stmt *inner);

#endif
