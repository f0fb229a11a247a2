/* analysis/native.h: a model as code in memory, for this processor. */
#ifndef BMOD_ANALYSIS_NATIVE_H
#define BMOD_ANALYSIS_NATIVE_H

#include "codegen/codegen.h"
#include "runtime/data/data.h"
#include "sema/sema.h"

/* With no data, the code serves any. The caller unloads it; NULL on failure. */
LoadedModel *native_load(Arena *arena, TypedModel *model, const BmodData *data, BmodError *error);

#endif
