/* sema/short/quote.h: the patterns of sema/pattern.h, whose own variables get names that the model does not
 * use. */
#ifndef BMOD_SEMA_SHORT_QUOTE_H
#define BMOD_SEMA_SHORT_QUOTE_H

#include "sema/short/expansion.h"

StmtList quote_statements(Expansion *x, Span span, StmtList body, const char *text, ExprList holes);
Expr *quote_expr(Expansion *x, Span span, const char *text, ExprList holes);

#define QUOTE_AROUND(x, span, body, text, ...) \
    quote_statements(x, span, body, text, EXPRS((x)->arena, __VA_ARGS__))
#define QUOTE(x, span, text, ...) QUOTE_AROUND(x, span, (StmtList){0}, text, __VA_ARGS__)
#define QUOTE_EXPR(x, span, text, ...) quote_expr(x, span, text, EXPRS((x)->arena, __VA_ARGS__))
/* Appends to a list of statements. */
#define QUOTE_INTO(x, list, span, text, ...) ast_append((x)->arena, list, QUOTE(x, span, text, __VA_ARGS__))

/* Appends top-level statements to a block, and makes the variables among them known. */
void add_statements(Expansion *x, BlockKind block, StmtList statements);
/* A name of the form `owner_ending` that nothing else has. */
Expr *name_after(Expansion *x, const Symbol *owner, const char *ending);

#endif
