/* A model and the runtime, linked into a sampler or a shared library. */
#include "codegen/codegen.h"

#include "support/output_file.h"

#include <elf.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#ifdef BMOD_WITH_LLVM
const Backend *const default_backend = &llvm_backend;
#else
const Backend *const default_backend = &c_backend;
#endif

#define RUNTIME_ARCHIVE "libbmod-sampler.a"

const char *codegen_model_symbol(Arena *arena, const IrModule *module) {
    return module->version ? arena_printf(arena, "bmod_version_%d", module->version) : "bmod_model";
}

static const char *find_runtime(Arena *arena, BmodError *error) {
    char program[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) program[0] = '\0';
    const char *library = arena_printf(arena, "%s/" RUNTIME_ARCHIVE, dirname(program));
    if (access(library, R_OK) == 0) return library;
    bmod_fail(error, "cannot read %s, which belongs beside bmod: %s", library, strerror(errno));
    return NULL;
}

/* Only BridgeStan's names are exported, so that any number of models can share a process. Each -u brings in
 * one of the files of runtime/bridgestan, which also says what --wrap is for. */
static bool add_library_flags(Arena *arena, const char *folder, Words *words, BmodError *error) {
    const char *path = arena_printf(arena, "%s/exports.map", folder);
    const char *flags[] = {"-shared", "-Wl,-u,bs_log_density,-u,bs_param_constrain",
                           "-Wl,--wrap=stdin,--wrap=stdout,--wrap=stderr", "-Xlinker",
                           arena_printf(arena, "--version-script=%s", path)};
    add_words(arena, words, flags, COUNT_OF(flags));
    FILE *file = fopen(path, "w");
    if (file) fputs("{ global: bs_*; local: *; };\n", file);
    return finish_file(file, path, error);
}

/* Every release's runtime holds the name of the fit's format. So does bmod itself, but it alone also names
 * the archive. */
static bool is_built_model(Bytes file) {
    return bytes_begin_with(file, ELFMAG) && bytes_hold(file, "bmod fit") &&
           !bytes_hold(file, RUNTIME_ARCHIVE);
}

static const FileKind built_model = {"sampler or library", .recognises = is_built_model, .is_program = true};

static bool deliver(const char *linked, const char *path, BmodError *error) {
    Bytes program;
    if (!file_view_open(linked, &program))
        return bmod_fail(error, "cannot read %s: %s", linked, strerror(errno));
    const bool is_saved = file_save(&built_model, path, file_write_bytes, &program, error);
    file_view_close(program);
    return is_saved;
}

bool codegen_build(const Backend *backend, const IrModule *module, const Target *target, bool is_shared,
                   const char *path, BmodError *error) {
    if (!file_can_save(&built_model, path, error)) return false;
    Arena *arena = module->arena;
    const char *runtime = find_runtime(arena, error), *folder = runtime ? scratch_new(arena, error) : NULL;
    if (!folder) return false;
    const char *linked = arena_printf(arena, "%s/linked", folder);
    const char *rest[] = {runtime, "-o", linked, BMOD_SAMPLER_LINK};
    Words words = {0};
    bool is_built = !is_shared || add_library_flags(arena, folder, &words, error);
    for (const IrModule *version = module; version && is_built; version = version->next_version)
        is_built = backend->write_inputs(version, target, folder, &words, error);
    add_words(arena, &words, rest, COUNT_OF(rest));
    is_built = is_built && run_c_compiler(arena, &words, error) && deliver(linked, path, error);
    scratch_remove(folder);
    return is_built;
}
