/* runtime/fit/read.h: draws from fits, Stan CSV files, or a plain table with `chain` and `draw` columns. */
#ifndef BMOD_RUNTIME_FIT_READ_H
#define BMOD_RUNTIME_FIT_READ_H

#include "runtime/fit/draws.h"
#include "support/words.h"

/* Pools the chains of all the paths, which must be of one model and one data set. NULL on failure. */
BmodDraws *bmod_read_draws(const BmodWords *paths, BmodError *error);

/* Comes before any use of a fit's model or data: fails if either was changed, though not if it is absent. */
bool bmod_fit_check_inputs(Arena *arena, const char *path, BmodError *error);

#endif
