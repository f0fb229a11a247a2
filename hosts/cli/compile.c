#include "hosts/cli/compile.h"

#include "ir/pipeline.h"
#include "parser/source.h"
#include "runtime/owned.h"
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

bool invoke(Arena *arena, BmodCommand command, BmodOptionGroup own, int argc, char **argv, Invocation *it) {
    CompileOptions compiling;
    BmodWords operands = {0};
    const BmodOptionGroup groups[] = {own, bmod_data_options(&it->data), compile_options(&compiling)};
    command.operands = "MODEL [DATA...]";
    command.min_operands = 1;
    command.max_operands = -1;
    command.groups = groups;
    command.n_groups = COUNT_OF(groups);
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &it->status)) return false;
    it->status = compiler_choose(arena, command.name, &compiling, &it->compiler);
    if (it->status != BMOD_EXIT_DONE) return false;
    it->data.paths = (BmodWords){operands.items + 1, operands.count - 1};
    it->status = BMOD_EXIT_FAULT;
    it->model = analyse_model(arena, operands.items[0]);
    return it->model != NULL;
}

BmodInstance *instantiate(Arena *arena, const Invocation *it, int64_t seed) {
    BmodError error;
    const BmodData *data = NULL;
    const BmodModel *code = load_model(arena, &it->compiler, it->model, &it->data, &data, &error);
    BmodInstance *instance = code ? bmod_instance_new(code, data, bmod_choose_seed(seed), &error) : NULL;
    return instance ? bmod_own_instance(arena, instance) : report(&error);
}
