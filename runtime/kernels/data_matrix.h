/* runtime/kernels/data_matrix.h: a matrix of data, rearranged once for its products with vectors.
 *
 * Each column loses its commonest value, so that centred indicators are sparse again. Equal rows are kept
 * once, and rows with zeros in the same places are brought together. What is left is cut into panels that are
 * one vector across, or a few, in which only the strips that are not zero are kept. A triangle or a band
 * needs no more. */
#ifndef BMOD_RUNTIME_KERNELS_DATA_MATRIX_H
#define BMOD_RUNTIME_KERNELS_DATA_MATRIX_H

#include "abi/model.h"

#include <stdbool.h>
#include <stdint.h>

/* Rows may come in chunks. Row `inner` of chunk `outer` is then number inner * n_outer + outer. */
enum { BMOD_OUTER_ROWS, BMOD_INNER_ROWS, BMOD_COLUMNS, BMOD_MATRIX_AXES };

/* Broad panels need fewer sums for the adjoint, and narrow ones keep fewer zeros. */
enum { BMOD_BROAD_VECTORS = 4 };

typedef struct {
    int64_t n_panels;
    int n_vectors;      /* across each: 1 or BMOD_BROAD_VECTORS */
    int64_t *starts;    /* of each panel's strips, and their end */
    int32_t *positions; /* of each strip, along its panel */
    double *strips;
} BmodPanels;

typedef struct {
    const double *elements;
    int64_t n_outer, n_rows, n_columns, steps[BMOD_MATRIX_AXES];
    bool is_rearranged; /* otherwise the rest is unset */
    double *commonest;  /* of each column */
    int64_t n_kept;
    int32_t *kept_as; /* for each row; NULL if all are kept in their order */
    bool is_wide;     /* a panel is a few columns, and not a few rows */
    BmodPanels panels;
} BmodDataMatrix;

static inline const double *bmod_data_row(const BmodDataMatrix *m, int64_t row) {
    if (m->n_rows == m->n_outer) return m->elements + row * m->steps[BMOD_OUTER_ROWS];
    return m->elements + row % m->n_outer * m->steps[BMOD_OUTER_ROWS] +
           row / m->n_outer * m->steps[BMOD_INNER_ROWS];
}

/* With fewer, a loop that knows their number keeps its sums in registers. */
enum { BMOD_LEAST_COLUMNS = 24 };

/* Whether even a dense matrix is better apart from its loop. That loop reads the matrix only once, which
 * counts when it outgrows the cache; but its sums for the adjoint outgrow the nearest cache if there are many
 * columns. */
static inline bool bmod_suits_any_data(int64_t n_rows, int64_t n_columns) {
    enum { MANY_COLUMNS = 256, CACHED_ELEMENTS = 1 << 17, SHARED_ELEMENTS = 1 << 22 };
    const int64_t most = n_columns >= MANY_COLUMNS ? SHARED_ELEMENTS : CACHED_ELEMENTS;
    return n_rows > 0 && n_columns >= BMOD_LEAST_COLUMNS && n_rows * n_columns <= most;
}

/* Called by `prepare` with the count and the step of each axis. Leaves a pointer to a BmodDataMatrix in the
 * slot, for the kernel data_product(matrix, vector, slot). Returns whether that will beat a loop, or is
 * required. */
int64_t bmod_rt_describe_matrix(BmodContext *context, BmodSlot *slot, const double *elements, int64_t n_outer,
                                int64_t outer_step, int64_t n_inner, int64_t inner_step, int64_t n_columns,
                                int64_t column_step, int64_t is_required);

#endif
