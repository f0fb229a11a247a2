/* codegen/llvm/values.h: the IR's types, constants and pure operations as LLVM's, for emit_llvm.c. */
#ifndef BMOD_CODEGEN_LLVM_VALUES_H
#define BMOD_CODEGEN_LLVM_VALUES_H

#include "abi/model.h"
#include "ir/ir.h"

#include <llvm-c/Core.h>

typedef struct {
    const IrModule *module;
    Arena *arena;
    LLVMModuleRef llvm;
    LLVMContextRef context;
    LLVMBuilderRef b, entry; /* the second is for stack space */
    LLVMValueRef function, state, buffers;
    IrMap values;
    LLVMBasicBlockRef exits[BMOD_FAULT + 1];
    LLVMTypeRef pointer, i64, real;
} Emitter;

LLVMTypeRef llvm_type(const Emitter *e, IrType type, bool is_vector);
LLVMValueRef llvm_int(const Emitter *e, int64_t value);
/* A constant, which is private if the name is empty. */
LLVMValueRef llvm_global(const Emitter *e, LLVMValueRef content, const char *name);
/* NULL gives a null pointer. */
LLVMValueRef llvm_text(const Emitter *e, const char *text);
/* Of a constant, or of an instruction that has been emitted. */
LLVMValueRef llvm_value(const Emitter *e, const Ir *value);
LLVMValueRef llvm_arithmetic(const Emitter *e, IrType type, LLVMOpcode on_ints, LLVMOpcode on_reals,
                             LLVMValueRef x, LLVMValueRef y);
/* Any pure operation but a call. */
LLVMValueRef llvm_operation(const Emitter *e, const Ir *it);

#endif
