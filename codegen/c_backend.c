/* The C back end: what is done with the text. */
#include "codegen/codegen.h"
#include "codegen/emit_c.h"
#include "codegen/symbols.h"

#include <dlfcn.h>
#include <inttypes.h>

typedef struct {
    LoadedModel loaded;
    void *library;
} LoadedLibrary;

static bool emit(const IrModule *module, const Target *target, FILE *out, BmodError *error) {
    (void)error;
    emit_c(module, target, out);
    return true;
}

static bool write_inputs(const IrModule *module, const Target *target, const char *folder, Words *words,
                         BmodError *error) {
    const char *path = arena_printf(module->arena, "%s/model-%d.c", folder, module->version);
    const char *flags[] = {"-O2",
                           target->cc_flag,
                           "-fno-math-errno",
                           "-ffp-contract=fast",
                           "-fno-strict-aliasing",
                           "-fwrapv",
                           "-w",
                           "-pipe",
                           "-fPIC",
                           path};
    add_words(module->arena, words, flags, COUNT_OF(flags));
    FILE *file = fopen(path, "w");
    if (file) emit_c(module, target, file);
    return finish_file(file, path, error);
}

/* A script that gives the linker the runtime's addresses in this process. */
static bool write_addresses(Arena *arena, const char *folder, Words *words, BmodError *error) {
    const char *path = arena_printf(arena, "%s/runtime.ld", folder);
    LIST_PUSH(arena, *words, path);
    FILE *file = fopen(path, "w");
    for (const RuntimeSymbol *symbol = runtime_symbols; file && symbol->name; symbol++)
        fprintf(file, "%s = %#" PRIxPTR ";\n", symbol->name, (uintptr_t)symbol->address);
    return finish_file(file, path, error);
}

static void unload(LoadedModel *loaded) { dlclose(((LoadedLibrary *)loaded)->library); }

static LoadedModel *load(const IrModule *module, const Target *target, BmodError *error) {
    Arena *arena = module->arena;
    const char *folder = scratch_new(arena, error);
    if (!folder) return NULL;
    const char *path = arena_printf(arena, "%s/model.so", folder), *rest[] = {"-shared", "-o", path, "-lm"};
    Words words = {0};
    bool is_compiled =
        write_inputs(module, target, folder, &words, error) && write_addresses(arena, folder, &words, error);
    add_words(arena, &words, rest, COUNT_OF(rest));
    is_compiled = is_compiled && run_c_compiler(arena, &words, error);
    void *library = is_compiled ? dlopen(path, RTLD_NOW) : NULL;
    scratch_remove(folder);
    if (!library) {
        if (is_compiled) bmod_fail(error, "cannot load the compiled model: %s", dlerror());
        return NULL;
    }
    LoadedLibrary *result = ARENA_NEW(arena, LoadedLibrary);
    *result = (LoadedLibrary){{*(const BmodModel *)dlsym(library, "bmod_model"), unload}, library};
    return &result->loaded;
}

const Backend c_backend = {emit, load, write_inputs};
