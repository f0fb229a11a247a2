/* codegen/llvm/object.h: a model's machine code, in parts that can be compiled side by side. */
#ifndef BMOD_CODEGEN_LLVM_OBJECT_H
#define BMOD_CODEGEN_LLVM_OBJECT_H

#include "codegen/target.h"
#include "ir/ir.h"

#include <llvm-c/Error.h>
#include <llvm-c/Types.h>

typedef enum {
    PART_GRADIENT, /* the density and the auxiliary functions */
    PART_DRAWS,    /* generate */
    PART_SET_UP,   /* prepare; it runs once, so it is compiled quickly instead of well */
    PART_TRACE,    /* likewise, and only if it is called */
    PART_RARE, /* explain and unconstrain, likewise; also `bmod_model`, if all parts are compiled at once */
    PART_COUNT,
} Part;

Part part_of(int function);

typedef LIST(LLVMMemoryBufferRef) Objects;

/* Compiles the parts from `first` up to `end`. The caller disposes of the objects; on failure there are none.
 */
bool compile_parts(Arena *arena, const IrModule *module, const Target *target, Part first, Part end,
                   Objects *objects, BmodError *error);

bool print_llvm(const IrModule *module, const Target *target, FILE *out, BmodError *error);

/* True if there is no failure; otherwise it is consumed. */
bool llvm_succeeded(LLVMErrorRef failure, BmodError *error);

#endif
