/* hosts/cli/compile.h: from a model's path to its typed model, its IR or its code. Each step prints its own
 * errors and returns NULL. */
#ifndef BMOD_HOSTS_CLI_COMPILE_H
#define BMOD_HOSTS_CLI_COMPILE_H

#include "codegen/codegen.h"
#include "hosts/common/commands.h"
#include "sema/sema.h"

typedef struct {
    enum { BACKEND_DEFAULT = -1, BACKEND_LLVM, BACKEND_C } backend;
    const char *cpu, *disabled;
} CompileOptions;

BmodOptionGroup compile_options(CompileOptions *values);

typedef struct {
    const Backend *backend;
    Target target;
    const char *disabled;
    BmodData *data; /* to compile for, or NULL */
    bool omits_jacobian;
} Compiler;

/* Returns an exit status. */
int compiler_choose(Arena *arena, const char *command, const CompileOptions *options, Compiler *compiler);

const Source *read_model(Arena *arena, const char *path);
TypedModel *analyse_source(Arena *arena, const Source *source);
TypedModel *analyse_model(Arena *arena, const char *path);
/* For --prior; it changes the model in place. */
TypedModel *leave_out_likelihood(Arena *arena, TypedModel *model);
/* `stop_after` is as in PipelineOptions. */
IrModule *compile_model(Arena *arena, const Compiler *compiler, TypedModel *model, const char *stop_after);

/* Reads the data first, since their sizes make for better code, and leaves them in `data->loaded`. The second
 * ends what the first began. */
LoadedModel *load_model_for(Arena *arena, Compiler *compiler, TypedModel *model, BmodDataOptions *data);
void unload_model(Compiler *compiler, LoadedModel *loaded);

#endif
