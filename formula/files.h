/* formula/files.h: the model's file, which replaces nothing. */
#ifndef BMOD_FORMULA_FILES_H
#define BMOD_FORMULA_FILES_H

#include "support/arena.h"
#include "support/error.h"

/* Writes to `requested`, or else to the first free one of STEM.bmod, STEM-2.bmod... A file that already holds
 * just this text serves as it is. Returns the path, or NULL. */
const char *files_save_model(Arena *arena, const char *requested, const char *stem, const char *text,
                             BmodError *error);

#endif
