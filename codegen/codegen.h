/* codegen/codegen.h: the final IR to text, to an executable, or to code in this process. */
#ifndef BMOD_CODEGEN_CODEGEN_H
#define BMOD_CODEGEN_CODEGEN_H

#include "abi/model.h"
#include "codegen/target.h"
#include "codegen/toolchain.h"
#include "ir/ir.h"
#include "support/error.h"

/* Its module must outlive it. */
typedef struct LoadedModel {
    BmodModel model; /* first, so that an entry can find the rest */
    void (*unload)(struct LoadedModel *loaded);
} LoadedModel;

typedef struct {
    bool (*emit)(const IrModule *module, const Target *target, FILE *out, BmodError *error);
    /* NULL on failure. */
    LoadedModel *(*load)(const IrModule *module, const Target *target, BmodError *error);
    /* Writes to `folder` what the C compiler's driver must link, and adds it and any flags to `words`. */
    bool (*write_inputs)(const IrModule *module, const Target *target, const char *folder, Words *words,
                         BmodError *error);
} Backend;

extern const Backend c_backend;
extern const Backend llvm_backend; /* defined only where bmod is built with LLVM */
/* LLVM's if there is one. */
extern const Backend *const default_backend;

/* The name of the BmodModel that a module defines. */
const char *codegen_model_symbol(Arena *arena, const IrModule *module);

/* Links a sampler, or a library, of the module and its further versions. An existing file at `path` is
 * replaced only by a complete one. */
bool codegen_build(const Backend *backend, const IrModule *module, const Target *target, bool is_shared,
                   const char *path, BmodError *error);

#endif
