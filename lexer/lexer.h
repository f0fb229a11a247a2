/* lexer/lexer.h: text to tokens. lexer.l finds them; context.c settles those whose meaning depends on their
 * neighbours, so that `model`, `T` or `array` can still be a name. */
#ifndef BMOD_LEXER_LEXER_H
#define BMOD_LEXER_LEXER_H

#include "support/diag.h"

typedef struct {
    int kind;       /* a character, or a TOKEN_ of parser.y */
    int start, end; /* in bytes */
} Token;

typedef LIST(Token) TokenList;

enum { MOST_TOKENS = 500000 };

/* The tokens, at most one over MOST_TOKENS, and then TOKEN_END. Stray characters are reported, and skipped or
 * read as what was meant. */
TokenList lex_source(Arena *arena, const Source *source, Diags *diags);

TokenList lex_in_context(Arena *arena, const Source *source, TokenList tokens);

#endif
