#include "codegen/llvm/exhaustion.h"

#include <llvm/Support/ErrorHandling.h>
#include <new>

/* LLVM allocates both with `new` and with malloc. */
void llvm_on_exhaustion(void (*handler)(void)) {
    std::set_new_handler(handler);
    llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { std::get_new_handler()(); });
}
