/* `bmod build`: a stand-alone sampler, or one stage of its compilation as text. */
#include "ast/print.h"
#include "hosts/cli/commands.h"
#include "hosts/cli/compile.h"
#include "parser/parser.h"
#include "runtime/owned.h"
#include "sema/questions/prior_only.h"
#include "support/output_file.h"
#include "support/path.h"
#include "support/terminal.h"

#include <stdlib.h>

typedef enum { EMIT_NOTHING = -1, EMIT_AST, EMIT_BLOCKS, EMIT_IR, EMIT_GRAD, EMIT_C, EMIT_LLVM } Emit;

typedef struct {
    const char *output, *after;
    Emit emit;
    bool shared, prior;
    BmodDataOptions example;
} BuildOptions;

/* A short form keeps its likelihood but is given no rows for it, and its sampler must know to ask for that.
 */
static TypedModel *analyse(Arena *arena, const char *path, const BuildOptions *options) {
    TypedModel *model = analyse_model(arena, path);
    if (!model || !options->prior) return model;
    BmodError error;
    if (!model_drop_likelihood(arena, model, &error)) {
        bmod_print_error(&error);
        return NULL;
    }
    model->schema->is_built_for_prior = true;
    return model;
}

static bool print_tree(Arena *arena, const char *path, FILE *out) {
    const Source *source = read_model(arena, path);
    Diags diags = {.arena = arena};
    const Program *program = source ? parse_program(arena, source, &diags) : NULL;
    diags_print(&diags, stderr);
    if (program) ast_print_program(program, out);
    return program != NULL;
}

static bool print_stage(Arena *arena, const char *path, const Compiler *compiler, const BuildOptions *options,
                        FILE *out) {
    if (options->emit == EMIT_AST) return print_tree(arena, path, out);
    TypedModel *model = analyse(arena, path, options);
    if (model && options->emit == EMIT_BLOCKS) sema_print_model(model, out);
    if (!model || options->emit == EMIT_BLOCKS) return model != NULL;
    const char *last_pass = options->emit == EMIT_GRAD ? "grad" : (options->after ? options->after : "stage");
    BmodError error;
    const bool is_code = options->emit >= EMIT_C;
    const IrModule *module = compile_model(arena, compiler, model, is_code ? NULL : last_pass, &error);
    if (module && !is_code) ir_print(module, out);
    const bool ok = module && (!is_code || compiler->backend->emit(module, &compiler->target, out, &error));
    if (!ok) bmod_print_error(&error);
    return ok;
}

static int emit_to_file(Arena *arena, const char *path, const Compiler *compiler,
                        const BuildOptions *options) {
    char *text = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&text, &length);
    int status = print_stage(arena, path, compiler, options, memory) ? BMOD_EXIT_DONE : BMOD_EXIT_FAULT;
    fclose(memory);
    const FileKind listing = {"listing", .comment_start = options->emit == EMIT_LLVM ? "; " : "// ",
                              .comment_end = ""};
    BmodError error;
    if (status == BMOD_EXIT_DONE &&
        !file_save(&listing, options->output, file_write_bytes, &(Bytes){text, length}, &error))
        status = bmod_print_error(&error);
    free(text);
    return status;
}

static int build_sampler(Arena *arena, const char *path, const Compiler *compiler,
                         const BuildOptions *options) {
    TypedModel *model = analyse(arena, path, options);
    if (!model) return BMOD_EXIT_FAULT;
    BmodError error;
    const BmodData *example = NULL;
    if (options->example.paths.count || options->example.settings.count) {
        BmodDataRequest request = bmod_data_request(&options->example);
        request.omits_outcomes = options->prior;
        example = bmod_own_data(arena, bmod_data_load(model->schema, &request, &error));
        if (!example) return bmod_print_error(&error);
    }
    const IrModule *module = compile_versions(arena, compiler, model, example, &error);
    return module && codegen_build(compiler->backend, module, &compiler->target, options->shared,
                                   options->output, &error)
               ? BMOD_EXIT_DONE
               : bmod_print_error(&error);
}

int command_build(Arena *arena, int argc, char **argv) {
    static const BmodOption own[] = {
        {.name = "output",
         .letter = 'o',
         .kind = BMOD_OPTION_TEXT,
         .offset = offsetof(BuildOptions, output),
         .value = "FILE",
         .help = "the sampler to write; with --emit, a file in place of standard output"},
        {"shared", BMOD_OPTION_FLAG, offsetof(BuildOptions, shared),
         .help = "write a library with BridgeStan's C interface instead"},
        {"prior", BMOD_OPTION_FLAG, offsetof(BuildOptions, prior), .help = "leave out the likelihood"},
        {.name = "emit",
         .kind = BMOD_OPTION_CHOICE,
         .offset = offsetof(BuildOptions, emit),
         .value = "ast|blocks|ir|grad|c|llvm",
         .help = "print that stage instead"},
        {.name = "after",
         .kind = BMOD_OPTION_TEXT,
         .offset = offsetof(BuildOptions, after),
         .value = "PASS",
         .help = "with --emit ir, show the IR after this pass, or after `lower` (stage)"},
    };
    BuildOptions options = {.emit = EMIT_NOTHING};
    CompileOptions compiling;
    const BmodOptionGroup groups[] = {{"Output", own, COUNT_OF(own), &options},
                                      bmod_data_options(&options.example),
                                      compile_options(&compiling)};
    const BmodCommand command = {
        .name = "bmod build",
        .operands = "MODEL [DATA...]",
        .min_operands = 1,
        .max_operands = -1,
        .description =
            "Writes a stand-alone sampler, which takes data files and the options of `bmod run`.\n"
            "Given DATA, it also holds code for their sizes, which is as fast as that of `bmod run`.",
        .example = "model.bmod -o sampler",
        .groups = groups,
        .n_groups = COUNT_OF(groups)};
    BmodWords operands = {0};
    Compiler compiler;
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &status)) return status;
    if (options.shared && options.emit != EMIT_NOTHING)
        return bmod_usage_error(command.name, "choose one of --shared and --emit");
    if (options.emit >= EMIT_C) compiling.backend = options.emit == EMIT_C ? BACKEND_C : BACKEND_LLVM;
    status = compiler_choose(arena, command.name, &compiling, &compiler);
    compiler.wants_hessian = options.shared;
    if (status != BMOD_EXIT_DONE) return status;
    const char *path = operands.items[0];
    options.example.paths = (BmodWords){operands.items + 1, operands.count - 1};
    if (options.output && is_same_file(path, options.output))
        return bmod_usage_error(command.name, "the output would replace the model itself");
    if (options.example.paths.count && options.emit != EMIT_NOTHING)
        return bmod_usage_error(command.name, "--emit shows the code for any data, so it takes none");
    if (options.emit == EMIT_NOTHING)
        return options.output ? build_sampler(arena, path, &compiler, &options)
                              : bmod_usage_error(command.name, "name the sampler with -o FILE");
    if (options.output) return emit_to_file(arena, path, &compiler, &options);
    return bmod_finish_output(print_stage(arena, path, &compiler, &options, stdout) ? BMOD_EXIT_DONE
                                                                                    : BMOD_EXIT_FAULT);
}
