/* runtime/versions.h: the versions of a built model, which abi/model.h describes. */
#ifndef BMOD_RUNTIME_VERSIONS_H
#define BMOD_RUNTIME_VERSIONS_H

#include "runtime/data/data.h"
#include "support/arena.h"

/* Those assumptions, which may be NULL for none, and one more. */
const char *bmod_assume(Arena *arena, const char *assumptions, const char *name, int64_t value);
/* False if they say nothing of that name. */
bool bmod_assumed_value(const char *assumptions, const char *name, int64_t *value);

/* The first of the further versions whose assumptions these data meet, or else the model itself. */
const BmodModel *bmod_version_for(const BmodModel *model, const BmodData *data);

#endif
