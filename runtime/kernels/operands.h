/* runtime/kernels/operands.h: what a kernel of the library is written with. abi/kernel.h has the convention,
 * and the library has checked all sizes. */
#ifndef BMOD_RUNTIME_KERNELS_OPERANDS_H
#define BMOD_RUNTIME_KERNELS_OPERANDS_H

#include "abi/kernel.h"
#include "runtime/kernels/dense.h"

#include <stdarg.h>

/* Hands out the evaluator's scratch matrices, whose content is arbitrary. They last until the kernel ends. */
typedef struct {
    BmodContext *context;
    int n_used;
} Scratch;

Dense scratch_matrix(Scratch *scratch, int rows, int cols);
Dense scratch_copy(Scratch *scratch, Dense m);
Dense scratch_product(Scratch *scratch, Dense a, Dense b);

/* Each opens a definition. m[0] is the result, which is not transposed, and the arguments follow. The adjoint
 * adds to those of `adj` that are wanted, and may overwrite adj[0]. */
#define DENSE_KERNEL(name) DENSE_ENTRY(name)
#define DENSE_KERNEL_ADJOINT(name) DENSE_ENTRY(name##_adjoint)

static inline bool is_wanted(Dense adjoint) { return adjoint.rows > 0; }

/* How a kernel fails. The library tests the first element. */
void dense_fill_with_nan(Dense m);

typedef void DenseKernel(Scratch *scratch, const Dense *m, const Dense *adj);
void dense_call(DenseKernel *kernel, BmodContext *context, int64_t count, va_list operands);

#define DENSE_ENTRY(name) \
    static DenseKernel name##_body; \
    BmodDenseKernel bmod_rt_##name; \
    void bmod_rt_##name(BmodContext *context, int64_t count, ...) { \
        va_list operands; \
        va_start(operands, count); \
        dense_call(name##_body, context, count, operands); \
        va_end(operands); \
    } \
    static void name##_body(BMOD_UNUSED Scratch *scratch, BMOD_UNUSED const Dense *m, \
                            BMOD_UNUSED const Dense *adj)

#endif
