/* codegen/llvm/emit_llvm.h: the final IR as LLVM's. It only reads the IR and allocates nothing in its arena,
 * so several threads may emit parts of one module. */
#ifndef BMOD_CODEGEN_LLVM_EMIT_LLVM_H
#define BMOD_CODEGEN_LLVM_EMIT_LLVM_H

#include "ir/ir.h"

#include <llvm-c/Core.h>

/* Defines that function under the model's symbol, an underscore and its name. */
void emit_llvm_function(LLVMModuleRef llvm, const IrModule *module, int number);

/* Defines the model's symbol, and declares the functions that are not defined yet. */
void emit_llvm_model(LLVMModuleRef llvm, const IrModule *module, uint64_t extensions);

#endif
