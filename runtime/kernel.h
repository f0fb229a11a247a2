/* runtime/kernel.h: what kernels use to read their arguments, write their results and call a model back. */
#ifndef BMOD_RUNTIME_KERNEL_H
#define BMOD_RUNTIME_KERNEL_H

#include "abi/kernel.h"

typedef struct {
    int rank;
    bool varies;
    int64_t sizes[BMOD_MAX_PACKED_RANK];
    int64_t start, count; /* of the elements, in the whole array */
} BmodPacked;

/* Describes the value at `*at`, and moves that to the next. */
BmodPacked bmod_unpack(const double *packed, int64_t *at);

static inline double bmod_unpack_scalar(const double *packed, int64_t *at) {
    *at += BMOD_PACKED_SIZES + 1;
    return packed[*at - 1];
}

/* Begins a kernel's result and returns its elements, after which there is room for `n_kept` reals that the
 * adjoint needs. `*outcome` is what the kernel returns; it is negative if there is no memory. */
double *bmod_pack_result(BmodContext *context, int64_t buffer, int rank, const int64_t *sizes, int64_t n_kept,
                         int64_t *outcome);

/* Both return a BmodStatus. The second adds to `in_adj`, and may overwrite `result_adj`. Every array must
 * have the padding. */
int64_t bmod_call_auxiliary(BmodContext *context, int64_t number, const double *in, BmodBuffer *result);
int64_t bmod_call_auxiliary_adjoint(BmodContext *context, int64_t number, const double *in, double *in_adj,
                                    double *result_adj);

#endif
