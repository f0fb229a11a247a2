/* analysis/native.h: a typed model to its final IR, or to code in memory. Results live as long as the arena,
 * and are NULL on failure. */
#ifndef BMOD_ANALYSIS_NATIVE_H
#define BMOD_ANALYSIS_NATIVE_H

#include "codegen/codegen.h"
#include "runtime/data/options.h"
#include "sema/sema.h"

typedef struct {
    const Backend *backend;
    Target target;
    const char *disabled;
    bool omits_jacobian, wants_hessian;
} Compiler;

/* The default back end, for this processor. */
Compiler native_compiler(void);

/* A user's model, for any data. `stop_after` is as in PipelineOptions. */
IrModule *compile_model(Arena *arena, const Compiler *compiler, TypedModel *model, const char *stop_after,
                        BmodError *error);

/* The same, to be built: with its further versions (ir/versions.h), for an example of its data or for NULL.
 */
IrModule *compile_versions(Arena *arena, const Compiler *compiler, TypedModel *model, const BmodData *example,
                           BmodError *error);

/* A user's model and its data, which are read first, since their sizes make for better code. Where they omit
 * the outcomes, the model loses its likelihood. If `*data` is not NULL at first, those are used. */
const BmodModel *load_model(Arena *arena, const Compiler *compiler, TypedModel *model,
                            const BmodDataOptions *options, const BmodData **data, BmodError *error);

/* A program that answers a question. With no data, the code serves any. */
const BmodModel *native_load(Arena *arena, TypedModel *model, const BmodData *data, BmodError *error);

#endif
