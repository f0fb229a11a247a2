#include "runtime/kernels/operands.h"

#include "runtime/instance.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

void dense_call(DenseKernel *kernel, BmodContext *context, int64_t count, va_list operands) {
    Dense matrices[2 * BMOD_MAX_KERNEL_OPERANDS];
    for (int64_t i = 0; i < count; i++) {
        const double *elements = va_arg(operands, double *);
        const int rows = (int)va_arg(operands, int64_t), cols = (int)va_arg(operands, int64_t);
        const Dense stored = dense_view(elements, rows, cols);
        matrices[i] = va_arg(operands, int64_t) ? transposed(stored) : stored;
    }
    kernel(&(Scratch){context, 0}, matrices, matrices + count / 2);
}

void dense_fill_with_nan(Dense m) {
    for (int j = 0; j < m.cols; j++)
        for (int i = 0; i < m.rows; i++) AT(m, i, j) = NAN;
}

Dense scratch_matrix(Scratch *scratch, int rows, int cols) {
    assert(scratch->n_used < BMOD_SCRATCH_BUFFERS);
    BmodBuffer *buffer = &bmod_evaluator_of(scratch->context)->scratch[scratch->n_used++];
    int64_t count = (int64_t)rows * cols;
    if (!buffer->elements || count > buffer->capacity) {
        free(buffer->elements);
        *buffer = (BmodBuffer){bmod_array_new(count), count};
    }
    return dense_view(buffer->elements, rows, cols);
}

Dense scratch_copy(Scratch *scratch, Dense m) {
    Dense copy = scratch_matrix(scratch, m.rows, m.cols);
    dense_copy(copy, m);
    return copy;
}

Dense scratch_product(Scratch *scratch, Dense a, Dense b) {
    Dense product = scratch_matrix(scratch, a.rows, b.cols);
    dense_multiply(product, 1, a, b, 0);
    return product;
}
