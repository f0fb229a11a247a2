/* formula/files.h: the data, which are read more than once, and the model's file, which replaces nothing. */
#ifndef BMOD_FORMULA_FILES_H
#define BMOD_FORMULA_FILES_H

#include "runtime/options.h"
#include "support/error.h"

/* Copies each pipe to memory, and puts the copy's path in its place. Standard input keeps its name, and can
 * then be rewound. */
bool files_make_rereadable(Arena *arena, BmodWords paths, BmodError *error);

/* Writes to `requested`, or else to the first free one of STEM.bmod, STEM-2.bmod... A file that already holds
 * just this text serves as it is. Returns the path, or NULL. */
const char *files_save_model(Arena *arena, const char *requested, const char *stem, const char *text,
                             BmodError *error);

#endif
