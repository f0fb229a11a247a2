/* support/rereadable.h: for readers that go through a file more than once, and may be given a pipe. */
#ifndef BMOD_SUPPORT_REREADABLE_H
#define BMOD_SUPPORT_REREADABLE_H

#include "support/arena.h"
#include "support/error.h"

/* The path of a copy in memory if `path` is a pipe, and else `path` itself. For "-", the copy becomes
 * standard input. A copy lasts as long as the process. NULL on failure. */
const char *rereadable_path(Arena *arena, const char *path, BmodError *error);

#endif
