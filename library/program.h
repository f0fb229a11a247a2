/* library/program.h: a model, compiled for its data. */
#ifndef BMOD_LIBRARY_PROGRAM_H
#define BMOD_LIBRARY_PROGRAM_H

#include "analysis/native.h"
#include "library/call.h"

typedef struct BmodCompiled {
    const Source *source;
    BmodDataOptions options; /* without the sources, which were the caller's */
    const BmodData *data;
    const BmodModel *code;
} BmodCompiled;

/* These are NULL on failure. The first copies the text. */
const Source *given_source(Arena *arena, const BmodProblem *problem, BmodError *error);
TypedModel *analyse_in(Arena *arena, Call *call, const Source *source);
/* It lasts as long as the call. */
BmodInstance *instance_for(const Call *call, const BmodModel *code, const BmodData *data, int64_t seed);

#endif
