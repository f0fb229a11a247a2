/* runtime/kernels/dense.h: views of matrices, and dense linear algebra on them. Every matrix lies in an array
 * that is padded as a model's are (runtime/memory.h), and no result overlaps an argument. Nothing here
 * allocates or keeps state, so any thread may call it. */
#ifndef BMOD_RUNTIME_KERNELS_DENSE_H
#define BMOD_RUNTIME_KERNELS_DENSE_H

#include <stdbool.h>
#include <stddef.h>

/* A matrix that is stored by columns, `lead` apart, or the transpose of one. */
typedef struct {
    double *elements;
    int rows, cols, lead;
    bool is_transposed;
} Dense;

static inline ptrdiff_t dense_row_step(Dense m) { return m.is_transposed ? m.lead : 1; }
static inline ptrdiff_t dense_column_step(Dense m) { return m.is_transposed ? 1 : m.lead; }
static inline double *dense_at(Dense m, ptrdiff_t i, ptrdiff_t j) {
    return m.elements + i * dense_row_step(m) + j * dense_column_step(m);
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
static inline Dense dense_rows(Dense m, int first, int end) {
    return dense_block(m, first, 0, end - first, m.cols);
}
static inline Dense dense_columns(Dense m, int first, int end) {
    return dense_block(m, 0, first, m.rows, end - first);
}
/* The rows and columns from `first` on. */
static inline Dense dense_corner(Dense m, int first) {
    return dense_block(m, first, first, m.rows - first, m.cols - first);
}

/* dense.c */
void dense_copy(Dense to, Dense from);
void dense_add(Dense to, double factor, Dense from);
/* The same, on and below the diagonal only. */
void dense_add_lower(Dense to, double factor, Dense from);
void dense_set_diagonal(Dense m, double value); /* and zero elsewhere */
void dense_clear_upper(Dense m);
void dense_mirror_lower(Dense m);
bool dense_is_finite(Dense m);
bool dense_is_zero(Dense m);
/* c = factor a b + kept c, where `kept` is 0 or 1. */
void dense_multiply(Dense c, double factor, Dense a, Dense b, double kept);
/* The same, on and below the diagonal only. */
void dense_multiply_lower(Dense c, double factor, Dense a, Dense b, double kept);
/* c = a a' */
void dense_self_product(Dense c, Dense a);

/* factors.c. What is factored in place is not transposed. */
/* b = t \ b. Only the lower triangle of what is stored counts, so a transposed t is upper triangular. */
void dense_solve_triangle(Dense t, Dense b);
/* In the lower triangle. False if the matrix is not positive definite. */
bool dense_cholesky(Dense a);
/* Turns the adjoint of the factor `l` into that of the lower triangle that was factored. What lies above the
 * diagonal is ignored, and overwritten. */
void dense_reverse_cholesky(Dense l, Dense adj);
/* Row k was exchanged with row pivots[k]. Then b = a \ b or, given the factors transposed, a' \ b. */
void dense_lu(Dense a, int *pivots);
void dense_solve_lu(Dense lu, const int *pivots, Dense b);

/* orthogonal.c. The matrices are not transposed. */
enum { DENSE_WORK_PER_COLUMN = 4 }; /* `work` has this many reals for each column of `a` */
/* Reads the lower triangle, which is finite, and leaves an eigenvector in each column, in ascending order of
 * the values. False if the iteration does not converge. */
bool dense_symmetric_eigen(Dense a, double *values, double *work);
/* Leaves the thin Q of a matrix that is at least as tall as wide, and an R with no negative diagonal. */
void dense_qr(Dense a, Dense r, double *work);

#endif
