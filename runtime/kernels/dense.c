/* Operations on matrices: plain loops where a call of BLAS would cost more than the work. */
#include "runtime/kernels/dense.h"

#include "runtime/instance.h"
#include "runtime/kernels/lapack.h"
#include "runtime/simd.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL_ORDER = 8, SMALL_FACTOR = 32, SMALL_PRODUCT = 128 };

static ptrdiff_t row_step(Dense m) { return m.is_transposed ? m.lead : 1; }
static ptrdiff_t column_step(Dense m) { return m.is_transposed ? 1 : m.lead; }
static Letter form(Dense m) { return m.is_transposed ? "T" : "N"; }

static bool is_whole(Dense m) { return !m.is_transposed && m.lead == m.rows; }

void dense_copy(Dense to, Dense from) {
    if (is_whole(to) && is_whole(from)) {
        memcpy(to.elements, from.elements, (size_t)(dense_end(to) - to.elements) * sizeof(double));
        return;
    }
    for (int j = 0; j < to.cols; j++)
        for (int i = 0; i < to.rows; i++) AT(to, i, j) = AT(from, i, j);
}

BMOD_VECTORISED void dense_add(Dense to, double factor, Dense from) {
    if (is_whole(to) && is_whole(from)) {
        ptrdiff_t count = dense_end(to) - to.elements, whole = count / BMOD_LANES * BMOD_LANES;
        bmod_add_multiple(to.elements, factor, from.elements, whole);
        for (ptrdiff_t k = whole; k < count; k++) to.elements[k] += factor * from.elements[k];
        return;
    }
    for (int j = 0; j < to.cols; j++)
        for (int i = 0; i < to.rows; i++) AT(to, i, j) += factor * AT(from, i, j);
}

void dense_set_diagonal(Dense m, double value) {
    for (int j = 0; j < m.cols; j++)
        for (int i = 0; i < m.rows; i++) AT(m, i, j) = i == j ? value : 0;
}

void dense_clear_upper(Dense m) {
    for (int j = 1; j < m.cols; j++)
        for (int i = 0; i < j; i++) AT(m, i, j) = 0;
}

void dense_mirror_lower(Dense m) {
    for (int j = 1; j < m.cols; j++)
        for (int i = 0; i < j; i++) AT(m, i, j) = AT(m, j, i);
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

static bool is_small_product(Dense a, Dense b) { return (double)a.rows * a.cols * b.cols <= SMALL_PRODUCT; }

void dense_multiply(Dense c, double factor, Dense a, Dense b, double kept) {
    if (!is_small_product(a, b)) {
        dgemm_(form(a), form(b), &c.rows, &c.cols, &a.cols, &factor, a.elements, &a.lead, b.elements, &b.lead,
               &kept, c.elements, &c.lead, 1, 1);
        return;
    }
    ptrdiff_t a_down = row_step(a), a_across = column_step(a), b_down = row_step(b),
              b_across = column_step(b);
    for (ptrdiff_t j = 0; j < c.cols; j++) {
        double *column = c.elements + j * c.lead;
        for (ptrdiff_t i = 0; i < c.rows; i++) {
            double total = 0;
            for (ptrdiff_t k = 0; k < a.cols; k++)
                total += a.elements[i * a_down + k * a_across] * b.elements[k * b_down + j * b_across];
            column[i] = factor * total + (kept != 0 ? column[i] : 0);
        }
    }
}

void dense_self_product(Dense c, Dense a) {
    if (is_small_product(a, transposed(a)))
        dense_multiply(c, 1, a, transposed(a), 0);
    else
        dsyrk_("L", form(a), &a.rows, &a.cols, &(double){1}, a.elements, &a.lead, &(double){0}, c.elements,
               &c.lead, 1, 1);
    dense_mirror_lower(c);
}

/* The innermost loops run along the rows of b, whose elements do not wait for one another. */
static void solve_small_triangle(Dense t, Dense b) {
    ptrdiff_t across = column_step(b), end = b.cols * across;
    for (int step = 0; step < t.rows; step++) {
        int i = t.is_transposed ? t.rows - 1 - step : step, first = t.is_transposed ? i + 1 : 0;
        double *row = dense_at(b, i, 0), scale = 1 / AT(t, i, i);
        for (int k = first; k < first + step; k++) {
            const double *solved = dense_at(b, k, 0), weight = AT(t, i, k);
            for (ptrdiff_t j = 0; j < end; j += across) row[j] -= weight * solved[j];
        }
        for (ptrdiff_t j = 0; j < end; j += across) row[j] *= scale;
    }
}

/* A column of b in each lane. */
BMOD_VECTORISED static void solve_columns_in_lanes(Dense t, Dense b) {
    BmodLanes rows[SMALL_FACTOR];
    double scales[SMALL_FACTOR];
    const ptrdiff_t down = row_step(b);
    for (int i = 0; i < t.rows; i++) scales[i] = 1 / AT(t, i, i);
    for (int j = 0; j < b.cols; j += BMOD_LANES) {
        double *at[BMOD_LANES]; /* spare lanes repeat the last column */
        for (int lane = 0; lane < BMOD_LANES; lane++)
            at[lane] = dense_at(b, 0, j + lane < b.cols ? j + lane : b.cols - 1);
        for (int step = 0; step < t.rows; step++) {
            int i = t.is_transposed ? t.rows - 1 - step : step, first = t.is_transposed ? i + 1 : 0;
            const ptrdiff_t r = i * down;
            BmodLanes rest = {at[0][r], at[1][r], at[2][r], at[3][r], at[4][r], at[5][r], at[6][r], at[7][r]};
            for (int k = first; k < first + step; k++) rest -= AT(t, i, k) * rows[k];
            rest *= scales[i];
            rows[i] = rest;
#pragma GCC unroll 8
            for (int lane = 0; lane < BMOD_LANES; lane++) at[lane][r] = rest[lane];
        }
    }
}

void dense_solve_triangle(Dense t, Dense b) {
    if (t.rows <= SMALL_FACTOR / 2 && b.cols >= BMOD_LANES / 2)
        solve_columns_in_lanes(t, b);
    else if (t.rows <= SMALL_ORDER || b.cols == 0)
        solve_small_triangle(t, b);
    else if (b.cols == 1)
        dtrsv_("L", form(t), "N", &t.rows, t.elements, &t.lead, b.elements, &(int){(int)row_step(b)}, 1, 1,
               1);
    else if (b.is_transposed)
        dtrsm_("R", "L", form(transposed(t)), "N", &b.cols, &b.rows, &(double){1}, t.elements, &t.lead,
               b.elements, &b.lead, 1, 1, 1, 1);
    else
        dtrsm_("L", "L", form(t), "N", &b.rows, &b.cols, &(double){1}, t.elements, &t.lead, b.elements,
               &b.lead, 1, 1, 1, 1);
}

/* Each column is worked out in whole lanes, which run on into the next column or the padding, and are
 * dropped. */
BMOD_VECTORISED static void factor_small(Dense a) {
    double rest[SMALL_FACTOR + BMOD_LANES] = {0};
    for (int j = 0; j < a.rows; j++) {
        for (int i = j; i < a.rows; i += BMOD_LANES) {
            BmodLanes sum = LANES(dense_at(a, i, j), 0);
            for (int k = 0; k < j; k++) sum -= AT(a, j, k) * LANES(dense_at(a, i, k), 0);
            LANES(rest, i) = sum;
        }
        double diagonal = AT(a, j, j) = sqrt(rest[j]), scale = 1 / diagonal;
        for (int i = j + 1; i < a.rows; i++) AT(a, i, j) = rest[i] * scale;
    }
}

bool dense_cholesky(Dense a) {
    int info = 0;
    if (a.rows <= SMALL_FACTOR)
        factor_small(a);
    else
        dpotrf_("L", &a.rows, a.elements, &a.lead, &info, 1);
    for (int k = 0; k < a.rows; k++)
        if (!(AT(a, k, k) > 0)) return false;
    return info == 0;
}

void dense_lu(Dense a, int *pivots) { dgetrf_(&a.rows, &a.cols, a.elements, &a.lead, pivots, &(int){0}); }

void dense_solve_lu(Dense lu, const int *pivots, Dense b) {
    dgetrs_(form(lu), &lu.rows, &b.cols, lu.elements, &lu.lead, pivots, b.elements, &b.lead, &(int){0}, 1);
}

Dense dense_result(BmodContext *context, int64_t buffer, int rows, int cols, int64_t n_kept,
                   int64_t *outcome) {
    return dense_view(bmod_pack_result(context, buffer, 2, (int64_t[]){rows, cols}, n_kept, outcome), rows,
                      cols);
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

int64_t dense_reject_infinite(BmodContext *context, const char *what) {
    bmod_rt_append(context, what);
    bmod_rt_append(context, " needs a matrix whose elements are all finite");
    return -BMOD_REJECT;
}
