/* Clients copy an executable away from its source, so the script holds the whole model. That is compiled in
 * memory for each call's data, which makes better code than compiling beforehand, and needs no linker. */
#include "hosts/cli/compile.h"
#include "hosts/cmdstan/cmdstan.h"
#include "hosts/home/home.h"
#include "parser/source.h"
#include "support/output_file.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define OPENING "#!/bin/sh\n# Made by bmod. It runs the model below, and takes CmdStan's command line.\n"
#define MODEL_FOLLOWS "\n# The shell reads no further.\n"

const char *own_path(Arena *arena, BmodError *error) {
    const char *path = arena_defer(arena, free, realpath("/proc/self/exe", NULL));
    if (!path) bmod_fail(error, "cannot tell where bmod is: %s", strerror(errno));
    return path;
}

typedef struct {
    const char *bmod;
    const Source *model;
    bool has_threads;
} Launcher;

/* A line break would let a name pass for the end of the script. */
static void write_quoted(const char *text, FILE *out) {
    fputc('\'', out);
    for (; *text; text++)
        if (*text == '\'')
            fputs("'\\''", out);
        else
            fputc(*text == '\n' ? ' ' : *text, out);
    fputc('\'', out);
}

static void write_launcher(const void *content, FILE *out) {
    const Launcher *launcher = content;
    fputs("bmod=", out);
    write_quoted(launcher->bmod, out);
    fputs("\n[ -x \"$bmod\" ] || bmod=bmod\nexec \"$bmod\" home launch \"$0\" ", out);
    write_quoted(launcher->model->name, out);
    fprintf(out, " %s \"$@\"" MODEL_FOLLOWS, launcher->has_threads ? "threads" : "plain");
    fwrite(launcher->model->text, 1, launcher->model->length, out);
}

/* One that CmdStan built is as easily made again, and is what the makefile is asked to replace. */
static bool is_made_from_a_model(Bytes file) {
    return bytes_begin_with(file, OPENING) ||
           (bytes_begin_with(file, ELFMAG) && bytes_hold(file, "stan_version_major"));
}

bool save_launcher(Arena *arena, const Source *model, bool has_threads, const char *path, BmodError *error) {
    static const FileKind kind = {"sampler", OPENING, .recognises = is_made_from_a_model, .is_program = true};
    const Launcher launcher = {own_path(arena, error), model, has_threads};
    return launcher.bmod && file_save(&kind, path, write_launcher, &launcher, error);
}

typedef struct {
    const char *path, *name;
} Launched;

/* From a launcher, or from a model's own file. */
static const Source *read_launched(Arena *arena, const Launched *launched, BmodError *error) {
    const Source *file = source_read(arena, launched->path, error);
    if (!file) return NULL;
    const char *mark =
        strncmp(file->text, OPENING, strlen(OPENING)) ? NULL : strstr(file->text, MODEL_FOLLOWS);
    const char *text = mark ? mark + strlen(MODEL_FOLLOWS) : file->text;
    const Source model = {launched->name, text, file->length - (size_t)(text - file->text), false};
    return arena_copy(arena, &model, 1, sizeof model);
}

/* The model's warnings were shown when the launcher was made. */
static const BmodModel *compile_for_data(Arena *arena, const void *launched, const StanNeeds *needs,
                                         const BmodData **data, BmodError *error) {
    const Source *source = read_launched(arena, launched, error);
    if (!source) return NULL;
    Diags *diags = arena_copy(arena, &(Diags){.arena = arena}, 1, sizeof(Diags));
    TypedModel *model = sema_analyse(arena, source, diags);
    if (!model) {
        diags_fail(diags, error);
        return NULL;
    }
    Compiler compiler = native_compiler();
    compiler.omits_jacobian = needs->omits_jacobian;
    compiler.wants_hessian = needs->wants_hessian;
    BmodDataOptions files = {0};
    if (*needs->data_file) LIST_PUSH(arena, files.paths, needs->data_file);
    return load_model(arena, &compiler, model, &files, data, error);
}

int home_launch(Arena *arena, int argc, char **argv) {
    enum { FILE_WORD = 1, NAME_WORD, THREADS_WORD, FIRST_STAN_WORD };
    if (argc < FIRST_STAN_WORD)
        return bmod_usage_error("bmod home", "launch takes FILE NAME threads|plain, and CmdStan's arguments");
    const Launched launched = {argv[FILE_WORD], argv[NAME_WORD]};
    const StanProgram program = {compile_for_data, &launched, !strcmp(argv[THREADS_WORD], "threads")};
    return bmod_run_as_cmdstan(arena, &program,
                               &(BmodWords){(const char **)argv + FIRST_STAN_WORD, argc - FIRST_STAN_WORD});
}
