/* The LLVM back end: object files for the linker, or code in memory through ORC. */
#include "abi/kernel.h"
#include "codegen/codegen.h"
#include "codegen/llvm/emit_llvm.h"
#include "codegen/llvm/object.h"
#include "codegen/symbols.h"

#include <dlfcn.h>
#include <llvm-c/LLJIT.h>
#include <pthread.h>
#include <string.h>

typedef struct {
    LoadedModel loaded;
    const IrModule *module;
    Target target;
    LLVMOrcLLJITRef jit;
    pthread_mutex_t lock;
    BmodEntry *rare[ENTRY_COUNT]; /* compiled when first called */
} Jit;

static bool write_inputs(const IrModule *module, const Target *target, const char *folder, Words *words,
                         BmodError *error) {
    Objects objects;
    if (!compile_parts(module->arena, module, target, 0, PART_COUNT, &objects, error)) return false;
    bool is_written = true;
    for (int i = 0; i < objects.count; i++) {
        LLVMMemoryBufferRef object = objects.items[i];
        const char *path = arena_printf(module->arena, "%s/part-%d-%d.o", folder, module->version, i);
        FILE *file = fopen(path, "wb");
        if (file) fwrite(LLVMGetBufferStart(object), 1, LLVMGetBufferSize(object), file);
        is_written = finish_file(file, path, error) && is_written;
        LLVMDisposeMemoryBuffer(object);
        LIST_PUSH(module->arena, *words, path);
    }
    return is_written;
}

/* LLVM's own search would miss libm where only this library had brought it in. */
static uintptr_t address_of(const char *name) {
    for (const RuntimeSymbol *symbol = runtime_symbols; symbol->name; symbol++)
        if (!strcmp(symbol->name, name)) return (uintptr_t)symbol->address;
    return (uintptr_t)dlsym(RTLD_DEFAULT, name);
}

static LLVMErrorRef define_wanted(BMOD_UNUSED LLVMOrcDefinitionGeneratorRef generator,
                                  BMOD_UNUSED void *context, BMOD_UNUSED LLVMOrcLookupStateRef *state,
                                  BMOD_UNUSED LLVMOrcLookupKind kind, LLVMOrcJITDylibRef library,
                                  BMOD_UNUSED LLVMOrcJITDylibLookupFlags flags, LLVMOrcCLookupSet wanted,
                                  size_t n_wanted) {
    LLVMErrorRef failure = NULL;
    for (size_t i = 0; i < n_wanted && !failure; i++) {
        LLVMOrcCSymbolMapPair symbol = {wanted[i].Name,
                                        {address_of(LLVMOrcSymbolStringPoolEntryStr(wanted[i].Name)),
                                         {LLVMJITSymbolGenericFlagsExported, 0}}};
        if (!symbol.Sym.Address) continue;
        LLVMOrcRetainSymbolStringPoolEntry(symbol.Name);
        failure = LLVMOrcJITDylibDefine(library, LLVMOrcAbsoluteSymbols(&symbol, 1));
    }
    return failure;
}

static bool start(Jit *jit, BmodError *error) {
    if (!llvm_succeeded(LLVMOrcCreateLLJIT(&jit->jit, NULL), error)) return false;
    LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit->jit),
                                LLVMOrcCreateCustomCAPIDefinitionGenerator(define_wanted, NULL, NULL));
    return true;
}

static bool add_objects(Jit *jit, const Objects *objects, BmodError *error) {
    bool is_added = jit->jit || start(jit, error);
    for (int i = 0; i < objects->count; i++) {
        if (!is_added)
            LLVMDisposeMemoryBuffer(objects->items[i]);
        else
            is_added = llvm_succeeded(
                LLVMOrcLLJITAddObjectFile(jit->jit, LLVMOrcLLJITGetMainJITDylib(jit->jit), objects->items[i]),
                error);
    }
    return is_added;
}

/* Chains may be running, so the module's arena is left alone. */
static bool add_parts(Jit *jit, Part first, Part end, BmodError *error) {
    Arena *arena = arena_new();
    Objects objects;
    bool is_added = compile_parts(arena, jit->module, &jit->target, first, end, &objects, error) &&
                    add_objects(jit, &objects, error);
    arena_free(arena);
    return is_added;
}

static bool find_function(const Jit *jit, int number, BmodEntry **entry, BmodError *error) {
    char name[64];
    snprintf(name, sizeof name, "bmod_model_%s", jit->module->functions.items[number].name);
    LLVMOrcExecutorAddress address = 0;
    bool is_found = llvm_succeeded(LLVMOrcLLJITLookup(jit->jit, &address, name), error);
    *entry = (BmodEntry *)address; // NOLINT(performance-no-int-to-ptr): ORC gives addresses as numbers
    return is_found;
}

static bool load_rare(Jit *jit, Part part, BmodError *error) {
    bool is_loaded = add_parts(jit, part, part + 1, error);
    for (int i = 0; is_loaded && i < ENTRY_COUNT; i++)
        if (part_of(i) == part) is_loaded = find_function(jit, i, &jit->rare[i], error);
    return is_loaded;
}

static int64_t call_rare(IrEntry entry, BmodContext *context, const double *in, double *out, double *out2) {
    Jit *jit = (Jit *)context->model;
    BmodError error;
    pthread_mutex_lock(&jit->lock);
    bool is_ready = jit->rare[entry] || load_rare(jit, part_of(entry), &error);
    pthread_mutex_unlock(&jit->lock);
    if (is_ready) return jit->rare[entry](context, in, out, out2);
    bmod_rt_fail(context, "a part of the model could not be compiled");
    return BMOD_FAULT;
}

static int64_t explain(BmodContext *context, const double *in, double *out, double *out2) {
    return call_rare(ENTRY_EXPLAIN, context, in, out, out2);
}

static int64_t unconstrain(BmodContext *context, const double *in, double *out, double *out2) {
    return call_rare(ENTRY_UNCONSTRAIN, context, in, out, out2);
}

static int64_t trace(BmodContext *context, const double *in, double *out, double *out2) {
    return call_rare(ENTRY_TRACE, context, in, out, out2);
}

static void unload(LoadedModel *loaded) {
    Jit *jit = (Jit *)loaded;
    if (jit->jit) LLVMConsumeError(LLVMOrcDisposeLLJIT(jit->jit));
}

static LoadedModel *load(const IrModule *module, const Target *target, BmodError *error) {
    Jit *jit = ARENA_NEW(module->arena, Jit);
    BmodEntry **entries = ARENA_ARRAY(module->arena, BmodEntry *, module->functions.count);
    *jit = (Jit){
        .loaded.unload = unload, .module = module, .target = *target, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool is_loaded = add_parts(jit, 0, PART_TRACE, error);
    for (int i = 0; is_loaded && i < module->functions.count - module->n_pieces; i++)
        if (part_of(i) < PART_TRACE) is_loaded = find_function(jit, i, &entries[i], error);
    jit->loaded.model = (BmodModel){module->source_name,
                                    module->source,
                                    module->schema,
                                    module->n_slots,
                                    module->n_buffers,
                                    entries[ENTRY_PREPARE],
                                    entries[ENTRY_LOG_DENSITY],
                                    explain,
                                    entries[ENTRY_GENERATE],
                                    unconstrain,
                                    trace,
                                    entries[ENTRY_HESSIAN_TIMES],
                                    entries + ENTRY_COUNT,
                                    target->extensions,
                                    NULL,
                                    NULL};
    if (!is_loaded) unload(&jit->loaded);
    return is_loaded ? &jit->loaded : NULL;
}

const Backend llvm_backend = {print_llvm, load, write_inputs};
