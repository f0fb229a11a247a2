/* runtime/data/reading.h: a variable's values, as a model wants them. */
#ifndef BMOD_RUNTIME_DATA_READING_H
#define BMOD_RUNTIME_DATA_READING_H

#include "abi/lend.h"
#include "runtime/data/loader.h"

/* Fails unless it has these sizes. An empty one may be absent, and is then NULL. Fails if `data` is NULL. */
bool variable_find(const BmodData *data, const char *name, int rank, const int64_t *sizes,
                   const DataVariable **variable, BmodError *error);

/* `out` holds int64_t or double, as the layout says. */
bool variable_copy(const DataVariable *variable, BmodLayout layout, void *out, BmodError *error);

#endif
