/* runtime/kernels/dense.h: what the kernels of linear algebra share: views of matrices, the operations on
 * them, and access to a kernel's packed arguments and result. The library has checked all sizes. */
#ifndef BMOD_RUNTIME_KERNELS_DENSE_H
#define BMOD_RUNTIME_KERNELS_DENSE_H

#include "runtime/kernel.h"

#include <stdbool.h>
#include <stddef.h>

/* A matrix that is stored by columns, `lead` apart, or the transpose of one. */
typedef struct {
    double *elements;
    int rows, cols, lead;
    bool is_transposed;
} Dense;

static inline double *dense_at(Dense m, ptrdiff_t i, ptrdiff_t j) {
    return m.elements + (m.is_transposed ? i * m.lead + j : j * m.lead + i);
}
#define AT(m, i, j) (*dense_at(m, i, j))

static inline Dense dense_view(const double *elements, int rows, int cols) {
    return (Dense){(double *)elements, rows, cols, rows ? rows : 1, false};
}
static inline Dense transposed(Dense m) {
    return (Dense){m.elements, m.cols, m.rows, m.lead, !m.is_transposed};
}
static inline Dense dense_block(Dense m, int i, int j, int rows, int cols) {
    return (Dense){dense_at(m, i, j), rows, cols, m.lead, m.is_transposed};
}
/* What follows a whole, untransposed matrix. */
static inline double *dense_end(Dense m) { return m.elements + (ptrdiff_t)m.rows * m.cols; }

/* dense.c */
void dense_copy(Dense to, Dense from);
void dense_add(Dense to, double factor, Dense from);
void dense_set_diagonal(Dense m, double value); /* and zero elsewhere */
void dense_clear_upper(Dense m);
void dense_mirror_lower(Dense m);
bool dense_is_finite(Dense m);
bool dense_is_zero(Dense m);
/* c = factor a b + kept c, where `kept` is 0 or 1 and c is not transposed. */
void dense_multiply(Dense c, double factor, Dense a, Dense b, double kept);
/* c = a a' */
void dense_self_product(Dense c, Dense a);
/* b = t \ b. Only the lower triangle of what is stored counts, so a transposed t is upper triangular. */
void dense_solve_triangle(Dense t, Dense b);
/* In place, in the lower triangle of a matrix that is padded as a model's arrays are. False if it is not
 * positive definite. */
bool dense_cholesky(Dense a);
/* In place, and then b = a \ b or, given the factors transposed, a' \ b. */
void dense_lu(Dense a, int *pivots);
void dense_solve_lu(Dense lu, const int *pivots, Dense b);

/* The packed value at `*at` as a matrix, moving that to the next. */
static inline Dense dense_unpack(const double *packed, int64_t *at) {
    const double *head = packed + *at;
    Dense m = dense_view(head + BMOD_PACKED_SIZES + 2, (int)head[BMOD_PACKED_SIZES],
                         (int)head[BMOD_PACKED_SIZES + 1]);
    *at = dense_end(m) - packed;
    return m;
}
static inline Dense dense_first(const double *packed) { return dense_unpack(packed, &(int64_t){0}); }

/* Of an unpacked matrix: whether its adjoint is wanted, and where that is. */
static inline bool dense_varies(Dense m) {
    return m.elements[BMOD_PACKED_VARIES - BMOD_PACKED_SIZES - 2] != 0;
}
static inline Dense dense_adjoint(Dense m, const double *packed, double *packed_adj) {
    m.elements = packed_adj + (m.elements - packed);
    return m;
}

/* As bmod_pack_result. */
Dense dense_result(BmodContext *context, int64_t buffer, int rows, int cols, int64_t n_kept,
                   int64_t *outcome);

/* Hands out the evaluator's scratch matrices, whose content is arbitrary. They last until the kernel ends. */
typedef struct {
    BmodContext *context;
    int n_used;
} Scratch;

Dense scratch_matrix(Scratch *scratch, int rows, int cols);
Dense scratch_copy(Scratch *scratch, Dense m);
Dense scratch_product(Scratch *scratch, Dense a, Dense b);

/* Says that `what` has an element that is not finite, and returns what the kernel should. */
int64_t dense_reject_infinite(BmodContext *context, const char *what);

#endif
