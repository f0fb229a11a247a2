/* `bmod build`: a stand-alone sampler, or one stage of its compilation as text. */
#include "ast/print.h"
#include "cli/commands.h"
#include "cli/compile.h"
#include "parser/parser.h"
#include "runtime/terminal.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef enum { EMIT_NOTHING = -1, EMIT_AST, EMIT_BLOCKS, EMIT_IR, EMIT_GRAD, EMIT_C, EMIT_LLVM } Emit;

typedef struct {
    const char *output, *after;
    Emit emit;
} BuildOptions;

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
    TypedModel *model = analyse_model(arena, path);
    if (model && options->emit == EMIT_BLOCKS) sema_print_model(model, out);
    if (!model || options->emit == EMIT_BLOCKS) return model != NULL;
    const char *last_pass = options->emit == EMIT_GRAD ? "grad" : (options->after ? options->after : "stage");
    const IrModule *module =
        compile_model(arena, compiler, model, options->emit >= EMIT_C ? NULL : last_pass);
    if (module && options->emit < EMIT_C) ir_print(module, out);
    if (!module || options->emit < EMIT_C) return module != NULL;
    BmodError error;
    return compiler->backend->emit(module, &compiler->target, out, &error) || !bmod_print_error(&error);
}

/* The text is complete before the file is touched. */
static int emit_to_file(Arena *arena, const char *path, const Compiler *compiler,
                        const BuildOptions *options) {
    char *text = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&text, &length);
    int status = print_stage(arena, path, compiler, options, memory) ? BMOD_EXIT_DONE : BMOD_EXIT_FAULT;
    fclose(memory);
    FILE *file = status == BMOD_EXIT_DONE ? fopen(options->output, "wb") : NULL;
    if (file) fwrite(text, 1, length, file);
    BmodError error;
    if (status == BMOD_EXIT_DONE && !finish_file(file, options->output, &error))
        status = bmod_print_error(&error);
    free(text);
    return status;
}

static int build_sampler(Arena *arena, const char *path, const Compiler *compiler, const char *output) {
    TypedModel *model = analyse_model(arena, path);
    const IrModule *module = model ? compile_model(arena, compiler, model, NULL) : NULL;
    if (!module) return BMOD_EXIT_FAULT;
    BmodError error;
    return codegen_build(compiler->backend, module, &compiler->target, output, &error)
               ? BMOD_EXIT_DONE
               : bmod_print_error(&error);
}

static bool is_same_file(const char *path, const char *other) {
    struct stat x, y;
    return stat(path, &x) == 0 && stat(other, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

int command_build(Arena *arena, int argc, char **argv) {
    static const BmodOption own[] = {
        {.name = "output",
         .letter = 'o',
         .kind = BMOD_OPTION_TEXT,
         .offset = offsetof(BuildOptions, output),
         .value = "FILE",
         .help = "the sampler to write; with --emit, a file in place of standard output"},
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
    const BmodOptionGroup groups[] = {{"Output", own, COUNT_OF(own), &options}, compile_options(&compiling)};
    const BmodCommand command = {
        .name = "bmod build",
        .operands = "MODEL",
        .min_operands = 1,
        .max_operands = 1,
        .description = "Writes a stand-alone sampler, which takes data files and the options of `bmod run`.",
        .example = "model.bmod -o sampler",
        .groups = groups,
        .n_groups = COUNT_OF(groups)};
    BmodWords operands = {0};
    Compiler compiler;
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &status)) return status;
    if (options.emit >= EMIT_C) compiling.backend = options.emit == EMIT_C ? BACKEND_C : BACKEND_LLVM;
    status = compiler_choose(arena, command.name, &compiling, &compiler);
    if (status != BMOD_EXIT_DONE) return status;
    const char *path = operands.items[0];
    if (options.output && is_same_file(path, options.output))
        return bmod_usage_error(command.name, "the output would replace the model itself");
    if (options.emit == EMIT_NOTHING)
        return options.output ? build_sampler(arena, path, &compiler, options.output)
                              : bmod_usage_error(command.name, "name the sampler with -o FILE");
    if (options.output) return emit_to_file(arena, path, &compiler, &options);
    return bmod_finish_output(print_stage(arena, path, &compiler, &options, stdout) ? BMOD_EXIT_DONE
                                                                                    : BMOD_EXIT_FAULT);
}
