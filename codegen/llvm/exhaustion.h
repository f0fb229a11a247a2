/* codegen/llvm/exhaustion.h: what happens when LLVM runs out of memory, which its C interface cannot set. */
#ifndef BMOD_CODEGEN_LLVM_EXHAUSTION_H
#define BMOD_CODEGEN_LLVM_EXHAUSTION_H

#ifdef __cplusplus
extern "C" {
#endif

/* The handler must not return. Without one, the process aborts. */
void llvm_on_exhaustion(void (*handler)(void));

#ifdef __cplusplus
}
#endif

#endif
