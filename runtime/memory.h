/* runtime/memory.h: heap memory for the runtime, released by free(). Running out ends the process with a
 * message, so callers never check. */
#ifndef BMOD_RUNTIME_MEMORY_H
#define BMOD_RUNTIME_MEMORY_H

#include "support/arena.h"

#include <stdint.h>

/* `count` zeros, aligned and padded as a model requires of its arrays. */
double *bmod_array_new(int64_t count);
/* The same, but NULL if there is no room. */
double *bmod_array_try(int64_t count);
/* The same in an arena. */
double *bmod_array_in(Arena *arena, int64_t count);

/* As realloc, for `count` items. */
void *bmod_resize(void *memory, int64_t count, size_t size);

#endif
