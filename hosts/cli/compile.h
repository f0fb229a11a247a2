/* hosts/cli/compile.h: from a model's path to its typed model, or to an instance with its data. Each step
 * prints its own errors and returns NULL. */
#ifndef BMOD_HOSTS_CLI_COMPILE_H
#define BMOD_HOSTS_CLI_COMPILE_H

#include "analysis/native.h"
#include "hosts/common/commands.h"

typedef struct {
    enum { BACKEND_DEFAULT = -1, BACKEND_LLVM, BACKEND_C } backend;
    const char *cpu, *disabled;
} CompileOptions;

BmodOptionGroup compile_options(CompileOptions *values);

/* Returns an exit status. */
int compiler_choose(Arena *arena, const char *command, const CompileOptions *options, Compiler *compiler);

const Source *read_model(Arena *arena, const char *path);
TypedModel *analyse_source(Arena *arena, const Source *source);
TypedModel *analyse_model(Arena *arena, const char *path);

/* A command whose operands are MODEL [DATA...]. */
typedef struct {
    BmodDataOptions data;
    Compiler compiler;
    TypedModel *model;
    int status; /* to exit with, if the command goes no further */
} Invocation;

/* Parses its command line, and analyses the model. */
bool invoke(Arena *arena, BmodCommand command, BmodOptionGroup own, int argc, char **argv, Invocation *it);
/* With a new seed, if that is negative. */
BmodInstance *instantiate(Arena *arena, const Invocation *it, int64_t seed);

#endif
