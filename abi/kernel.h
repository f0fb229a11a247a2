/* abi/kernel.h: functions of containers that are not inlined into a model.
 *
 * A private library function `f` with no body that returns a matrix is a dense kernel: bmod_rt_f, with the
 * adjoint bmod_rt_f_adjoint. Its first two arguments are the sizes of its result, and the rest are matrices,
 * which it takes by reference.
 *
 * Solvers and recursive calls take any values, so theirs are packed one after another in an array of reals:
 * each is its rank, whether a derivative in it may be wanted, its sizes, and its elements, with arrays by
 * their last index and matrices by columns. Ints are packed as reals. An array of adjoints has the layout of
 * the array that it belongs to.
 *
 * A model's own functions are auxiliary where they recurse or are given to a solver. Auxiliary function k
 * reads the target so far and then its arguments; its results are what it added to the target, and then its
 * value, or 0 if it has none. Function k + 1 is its adjoint. */
#ifndef BMOD_ABI_KERNEL_H
#define BMOD_ABI_KERNEL_H

#include "abi/model.h"

#include <stdbool.h>

enum { BMOD_MAX_PACKED_RANK = 8, BMOD_MAX_CALL_DEPTH = 2000 };

enum { BMOD_MAX_KERNEL_OPERANDS = 4 };

/* There follow `count` matrices, the result first. Each is a `double *` and three int64_t: the rows and
 * columns as it is stored, and whether its transpose is meant. For an adjoint the second half are the
 * adjoints of the first, with no rows where none is wanted. */
typedef void BmodDenseKernel(BmodContext *context, int64_t count, ...);

/* The head of a packed value. */
enum { BMOD_PACKED_RANK, BMOD_PACKED_VARIES, BMOD_PACKED_SIZES };

/* Of the solvers in kernels/. */
typedef enum {
    BMOD_RUNGE_KUTTA,
    BMOD_ADAMS,
    BMOD_BDF,
    BMOD_NEWTON,
    BMOD_POWELL,
    BMOD_DOUBLE_EXPONENTIAL
} BmodMethod;

/* The buffer in which an auxiliary function leaves its results. */
enum { BMOD_RESULT_BUFFER = 0 };

/* Puts its result in the context's buffer of that number. Returns how many reals of it the adjoint may need,
 * which can include more than the result; or, after bmod_rt_append has said why, minus a BmodStatus. */
typedef int64_t BmodKernel(BmodContext *context, const double *in, int64_t buffer);

/* Adds to `in_adj`, and may overwrite `result_adj`. Returns a BmodStatus. */
typedef int64_t BmodKernelAdjoint(BmodContext *context, const double *in, const double *result,
                                  double *in_adj, double *result_adj);

/* Each opens a definition, whose parameters are named as above. */
#define BMOD_KERNEL(name) \
    BmodKernel bmod_rt_##name; \
    int64_t bmod_rt_##name(BmodContext *context, const double *in, int64_t buffer)
#define BMOD_KERNEL_ADJOINT(name) \
    BmodKernelAdjoint bmod_rt_##name##_adjoint; \
    int64_t bmod_rt_##name##_adjoint(BMOD_UNUSED BmodContext *context, BMOD_UNUSED const double *in, \
                                     BMOD_UNUSED const double *result, BMOD_UNUSED double *in_adj, \
                                     BMOD_UNUSED double *result_adj)
#define BMOD_UNUSED __attribute__((unused))

#endif
