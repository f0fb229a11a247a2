/* ast/print.h: trees as source text that parses back to the same tree. */
#ifndef BMOD_AST_PRINT_H
#define BMOD_AST_PRINT_H

#include "ast/ast.h"

void ast_print_program(const Program *program, FILE *out);
void ast_print_expr(const Expr *expr, FILE *out);
const char *ast_expr_text(Arena *arena, const Expr *expr);

/* In backquotes if it needs them. */
void ast_print_name(const char *name, FILE *out);
/* The items [first, end), with commas. */
void ast_print_list(ExprList list, int first, int end, FILE *out);
/* In parentheses if it could be misread inside `<...>`. */
void ast_print_bound(const Expr *bound, FILE *out);

#endif
