/* parser/parser.h: source text, in either form or in the library's dialect, to an unchecked tree. */
#ifndef BMOD_PARSER_PARSER_H
#define BMOD_PARSER_PARSER_H

#include "ast/ast.h"

/* No expression and no statement is more levels deep than this, so a walk over the tree may recurse. */
enum { MAX_NESTING = 1000 };

/* NULL if errors were added to `diags`. The program's source is the given one with each #include replaced
 * by that file's text. Removed syntax comes back in today's form. */
Program *parse_program(Arena *arena, const Source *source, Diags *diags);

/* The same for a statement whose closing semicolon the caller added, so that no message speaks of that. */
Program *parse_fragment(Arena *arena, const Source *source, Diags *diags);

/* Whether the program opens no block other than `functions`. */
bool program_is_short(const Program *program);

#endif
