/* Copies, sums and products of matrices. */
#include "runtime/kernels/dense.h"

#include "runtime/kernels/tiles.h"
#include "runtime/simd.h"

#include <math.h>
#include <string.h>

static Dense as_stored(Dense m) { return m.is_transposed ? transposed(m) : m; }

void dense_copy(Dense to, Dense from) {
    const bool differ = to.is_transposed != from.is_transposed;
    to = as_stored(to);
    from = as_stored(from);
    if (differ)
        tiles_here()->transpose(to, from);
    else if (to.lead == to.rows && from.lead == to.rows)
        memcpy(to.elements, from.elements, (size_t)to.rows * (size_t)to.cols * sizeof(double));
    else
        for (int j = 0; j < to.cols; j++)
            memcpy(dense_at(to, 0, j), dense_at(from, 0, j), (size_t)to.rows * sizeof(double));
}

BMOD_INLINE void add_to_column(Dense to, double factor, Dense from, int j, int first) {
    int i = first;
    for (; !to.is_transposed && !from.is_transposed && i + BMOD_LANES <= to.rows; i += BMOD_LANES)
        LANES(dense_at(to, i, j), 0) += factor * LANES(dense_at(from, i, j), 0);
    for (; i < to.rows; i++) AT(to, i, j) += factor * AT(from, i, j);
}

BMOD_VECTORISED void dense_add(Dense to, double factor, Dense from) {
    for (int j = 0; j < to.cols; j++) add_to_column(to, factor, from, j, 0);
}

BMOD_VECTORISED void dense_add_lower(Dense to, double factor, Dense from) {
    for (int j = 0; j < to.cols; j++) add_to_column(to, factor, from, j, j);
}

void dense_set_diagonal(Dense m, double value) {
    for (int j = 0; j < m.cols; j++)
        for (int i = 0; i < m.rows; i++) AT(m, i, j) = i == j ? value : 0;
}

void dense_clear_upper(Dense m) {
    for (int j = 1; j < m.cols; j++) {
        if (m.is_transposed)
            for (int i = 0; i < j; i++) AT(m, i, j) = 0;
        else
            memset(dense_at(m, 0, j), 0, (size_t)j * sizeof(double));
    }
}

void dense_mirror_lower(Dense m) {
    for (; m.rows > 0; m = dense_corner(m, TILE_ORDER)) {
        const int width = m.rows < TILE_ORDER ? m.rows : TILE_ORDER, below = m.rows - width;
        for (int j = 1; j < width; j++)
            for (int i = 0; i < j; i++) AT(m, i, j) = AT(m, j, i);
        if (below == 0) return;
        dense_copy(dense_block(m, 0, width, width, below),
                   transposed(dense_block(m, width, 0, below, width)));
    }
}

bool dense_is_finite(Dense m) {
    for (int j = 0; j < m.cols; j++)
        for (int i = 0; i < m.rows; i++)
            if (!isfinite(AT(m, i, j))) return false;
    return true;
}

bool dense_is_zero(Dense m) {
    for (int j = 0; j < m.cols; j++)
        for (int i = 0; i < m.rows; i++)
            if (AT(m, i, j) != 0) return false;
    return true;
}

/* A transposed c is found as b' a'. */
static void multiply(Dense c, double factor, Dense a, Dense b, double kept, int least_lag) {
    const Multiplication product = c.is_transposed
                                       ? (Multiplication){transposed(c), transposed(b), transposed(a), factor,
                                                          kept != 0,     -c.rows,       -least_lag}
                                       : (Multiplication){c, a, b, factor, kept != 0, least_lag, c.rows};
    tiles_here()->multiply(&product);
}

void dense_multiply(Dense c, double factor, Dense a, Dense b, double kept) {
    multiply(c, factor, a, b, kept, -c.cols);
}

void dense_multiply_lower(Dense c, double factor, Dense a, Dense b, double kept) {
    multiply(c, factor, a, b, kept, 0);
}

void dense_self_product(Dense c, Dense a) {
    dense_multiply_lower(c, 1, a, transposed(a), 0);
    dense_mirror_lower(c);
}
