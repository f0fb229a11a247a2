/* Calls of the library's dense kernels, which take matrices by reference (abi/kernel.h). */
#include "abi/kernel.h"
#include "ir/lower/lowerer.h"

#include <assert.h>

/* The buffer of which a matrix is the whole, or NULL. Each transposition on the way flips the flag. */
static Ir *whole_buffer(const Value *matrix, bool *is_transposed) {
    if (matrix->type.base != BASE_MATRIX || matrix->rank != 2) return NULL;
    if (matrix->kind == VALUE_STORED) return matrix->ir;
    if (matrix->kind != VALUE_REINDEXED || matrix->operands[0]->rank != 2) return NULL;
    const Value *source = matrix->operands[0];
    for (int d = 0; d < 2; d++) {
        const Axis axis = matrix->axes[d];
        if (axis.lookup || axis.from < 0 || !ir_is_int(axis.start, 0) ||
            matrix->sizes[axis.from] != source->sizes[d])
            return NULL;
    }
    *is_transposed ^= matrix->axes[0].from == 1;
    return whole_buffer(source, is_transposed);
}

Value *call_dense_kernel(Lowerer *l, const char *name, Value *const *args, int n_args) {
    enum { N_SIZES = 2 };
    const Type type = {.base = BASE_MATRIX};
    Ir *operands[BMOD_MAX_KERNEL_OPERANDS] = {0};
    const int n_operands = 1 + n_args - N_SIZES;
    assert(n_operands <= BMOD_MAX_KERNEL_OPERANDS);
    int64_t transposed = 0;
    for (int i = 1; i < n_operands; i++) {
        const Value *matrix = args[N_SIZES + i - 1];
        bool is_transposed = false;
        operands[i] = whole_buffer(matrix, &is_transposed);
        if (operands[i])
            transposed |= (int64_t)is_transposed << i;
        else
            operands[i] = value_copy(l, matrix, type)->ir;
    }
    Ir *sizes[MAX_RANK] = {value_as(l, args[0], IR_INT), value_as(l, args[1], IR_INT)};
    check_count(l, sizes, N_SIZES);
    Value *result = value_allocate(l, type, sizes, NULL);
    operands[0] = result->ir;
    Ir *kernel = ir_emit(&l->b, OP_KERNEL, IR_VOID, operands, n_operands);
    kernel->text = name;
    kernel->integer = transposed;
    return result;
}
