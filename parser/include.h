/* parser/include.h: expanding #include before parsing, for a caller that has folders to search. */
#ifndef BMOD_PARSER_INCLUDE_H
#define BMOD_PARSER_INCLUDE_H

#include "support/diag.h"
#include "support/words.h"

typedef struct {
    BmodWords folders; /* tried in order, and before the model's own */
    BmodWords found;   /* gets the path of each file that was included */
} IncludeSearch;

/* A source that needs no other file. NULL if errors were added to `diags`. */
const Source *parse_include_from(Arena *arena, const Source *source, IncludeSearch *search, Diags *diags);

#endif
