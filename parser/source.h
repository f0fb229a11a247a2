/* parser/source.h: a model's file as a source. */
#ifndef BMOD_PARSER_SOURCE_H
#define BMOD_PARSER_SOURCE_H

#include "support/diag.h"
#include "support/error.h"

/* It keeps `path` as its name. NULL on failure. */
const Source *source_read(Arena *arena, const char *path, BmodError *error);

#endif
