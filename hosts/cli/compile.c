#include "hosts/cli/compile.h"

#include "ir/pipeline.h"
#include "parser/source.h"
#include "sema/questions/exact_jacobian.h"
#include "sema/questions/outcome_bounds.h"
#include "sema/questions/prior_only.h"
#include "support/terminal.h"

#include <string.h>

BmodOptionGroup compile_options(CompileOptions *values) {
    static const BmodOption options[] = {
        {.name = "backend",
         .kind = BMOD_OPTION_CHOICE,
         .offset = offsetof(CompileOptions, backend),
         .value = "llvm|c",
         .help = "generate code with LLVM (the default), or as C for cc"},
        {.name = "cpu",
         .kind = BMOD_OPTION_TEXT,
         .offset = offsetof(CompileOptions, cpu),
         .value = "NAME",
         .help = "the processor to compile for, such as x86-64-v3 (this one)"},
        {.name = "disable",
         .kind = BMOD_OPTION_TEXT,
         .offset = offsetof(CompileOptions, disabled),
         .value = "NAMES",
         .help = "leave out these optimisations, or all"},
    };
    *values = (CompileOptions){.backend = BACKEND_DEFAULT};
    return (BmodOptionGroup){"Compiling", options, COUNT_OF(options), values};
}

int compiler_choose(Arena *arena, const char *command, const CompileOptions *options, Compiler *compiler) {
    BmodError error;
    *compiler = (Compiler){.backend = options->backend == BACKEND_C ? &c_backend : default_backend,
                           .disabled = options->disabled};
    if (options->backend == BACKEND_LLVM && default_backend == &c_backend)
        return bmod_usage_error(command, "this bmod was built without LLVM; use --backend c");
    if (!target_find(options->cpu, &compiler->target, &error) ||
        !pipeline_knows(arena, options->disabled, &error))
        return bmod_usage_error(command, "%s", error.text);
    return BMOD_EXIT_DONE;
}

static void *report(const BmodError *error) {
    bmod_print_error(error);
    return NULL;
}

const Source *read_model(Arena *arena, const char *path) {
    BmodError error;
    const Source *source = source_read(arena, path, &error);
    return source ? source : report(&error);
}

TypedModel *analyse_source(Arena *arena, const Source *source) {
    Diags *diags = arena_copy(arena, &(Diags){.arena = arena}, 1, sizeof(Diags));
    TypedModel *model = sema_analyse(arena, source, diags);
    const char *extension = strrchr(source->name, '.');
    if (!model && extension && (!strcasecmp(extension, ".csv") || !strcasecmp(extension, ".json"))) {
        BmodError error;
        bmod_fail(&error, "%s is not a model. The model comes first, and the data after it", source->name);
        return report(&error);
    }
    diags_print(diags, stderr);
    return model;
}

TypedModel *analyse_model(Arena *arena, const char *path) {
    const Source *source = read_model(arena, path);
    return source ? analyse_source(arena, source) : NULL;
}

TypedModel *leave_out_likelihood(Arena *arena, TypedModel *model) {
    BmodError error;
    return model_drop_likelihood(arena, model, &error) ? model : report(&error);
}

IrModule *compile_model(Arena *arena, const Compiler *compiler, TypedModel *model, const char *stop_after) {
    BmodError error;
    PipelineOptions options = {.lanes = compiler->target.lanes,
                               .data = compiler->data,
                               .disabled = compiler->disabled,
                               .omits_jacobian = compiler->omits_jacobian,
                               .stop_after = stop_after};
    model_add_exact_jacobian(arena, model);
    model = model_with_outcome_bounds(arena, model, &error);
    IrModule *module = model ? pipeline_run(arena, model, &options, &error) : NULL;
    return module ? module : report(&error);
}

static LoadedModel *load_model(Arena *arena, const Compiler *compiler, TypedModel *model) {
    BmodError error;
    if (!target_runs_here(&compiler->target)) {
        bmod_fail(&error, "this processor cannot run code for %s", compiler->target.name);
        return report(&error);
    }
    const IrModule *module = compile_model(arena, compiler, model, NULL);
    LoadedModel *loaded = module ? compiler->backend->load(module, &compiler->target, &error) : NULL;
    return loaded || !module ? loaded : report(&error);
}

LoadedModel *load_model_for(Arena *arena, Compiler *compiler, TypedModel *model, BmodDataOptions *data) {
    compiler->data = bmod_read_data(model->schema, data);
    data->loaded = &compiler->data;
    LoadedModel *loaded = compiler->data ? load_model(arena, compiler, model) : NULL;
    if (!loaded) bmod_data_free(compiler->data);
    return loaded;
}

void unload_model(Compiler *compiler, LoadedModel *loaded) {
    bmod_data_free(compiler->data);
    loaded->unload(loaded);
}
