/* runtime/parts.h: the values of a tuple or a complex variable, from a file such as one of initial values. */
#ifndef BMOD_RUNTIME_PARTS_H
#define BMOD_RUNTIME_PARTS_H

#include "runtime/instance.h"

/* Whether the file gives the variable, of whatever type. */
bool bmod_file_gives(const BmodData *file, const BmodVariable *variable);
/* For a variable that has `element_endings`. Writes its values in their order. */
bool bmod_read_parts(Arena *arena, const BmodData *file, const BmodVariable *variable, double *out,
                     BmodError *error);

#endif
