/* Products, Cholesky factors, solves and determinants. The adjoints are those of Giles (2008), "Collected
 * matrix derivative results for forward and reverse mode algorithmic differentiation". */
#include "runtime/kernels/dense.h"
#include "runtime/simd.h"

#include <math.h>
#include <string.h>

BMOD_KERNEL(matrix_product) {
    int64_t at = 0, outcome = 0;
    Dense a = dense_unpack(in, &at), b = dense_unpack(in, &at);
    Dense c = dense_result(context, buffer, a.rows, b.cols, 0, &outcome);
    if (outcome > 0) dense_multiply(c, 1, a, b, 0);
    return outcome;
}

BMOD_KERNEL_ADJOINT(matrix_product) {
    int64_t at = 0;
    Dense a = dense_unpack(in, &at), b = dense_unpack(in, &at);
    Dense c_adj = dense_adjoint(dense_first(result), result, result_adj);
    if (dense_varies(a)) dense_multiply(dense_adjoint(a, in, in_adj), 1, c_adj, transposed(b), 1);
    if (dense_varies(b)) dense_multiply(dense_adjoint(b, in, in_adj), 1, transposed(a), c_adj, 1);
    return BMOD_OK;
}

BMOD_KERNEL(self_product) {
    int64_t outcome = 0;
    Dense a = dense_first(in), c = dense_result(context, buffer, a.rows, a.rows, 0, &outcome);
    if (outcome > 0) dense_self_product(c, a);
    return outcome;
}

/* m = m + m' */
static void add_transpose(Dense m) {
    for (int j = 0; j < m.cols; j++)
        for (int i = j; i < m.rows; i++) AT(m, i, j) = AT(m, j, i) = AT(m, i, j) + AT(m, j, i);
}

BMOD_KERNEL_ADJOINT(self_product) {
    Dense a = dense_first(in), c_adj = dense_adjoint(dense_first(result), result, result_adj);
    add_transpose(c_adj);
    dense_multiply(dense_adjoint(a, in, in_adj), 1, c_adj, a, 1);
    return BMOD_OK;
}

BMOD_KERNEL(cholesky_factor) {
    int64_t outcome = 0;
    Dense a = dense_first(in), l = dense_result(context, buffer, a.rows, a.rows, 0, &outcome);
    if (outcome < 0) return outcome;
    dense_copy(l, a);
    if (!dense_cholesky(l)) dense_set_diagonal(l, NAN);
    dense_clear_upper(l);
    return outcome;
}

static void add_lower(Dense to, double factor, Dense from) {
    for (int j = 0; j < to.cols; j++)
        for (int i = j; i < to.rows; i++) AT(to, i, j) += factor * AT(from, i, j);
}

/* Murray (2016), "Differentiation of the Cholesky decomposition": a block of columns at a time, from the
 * last. The factor is [. . .; r d .; b c .], with the block's diagonal part d. */
static void reverse_cholesky_block(Dense l, Dense adj, int first, int width, Dense work) {
    int next = first + width, below = l.rows - next;
    Dense r = dense_block(l, first, 0, width, first), r_adj = dense_block(adj, first, 0, width, first);
    Dense d = dense_block(l, first, first, width, width),
          d_adj = dense_block(adj, first, first, width, width);
    Dense c_adj = dense_block(adj, next, first, below, width), s = dense_view(work.elements, width, width);
    if (below) {
        dense_solve_triangle(transposed(d), transposed(c_adj));
        dense_multiply(dense_block(adj, next, 0, below, first), -1, c_adj, r, 1);
        dense_multiply(d_adj, -1, transposed(c_adj), dense_block(l, next, first, below, width), 1);
        dense_multiply(r_adj, -1, transposed(c_adj), dense_block(l, next, 0, below, first), 1);
    }
    dense_clear_upper(d_adj);
    dense_multiply(s, 0.5, transposed(d), d_adj, 0);
    dense_mirror_lower(s);
    dense_solve_triangle(transposed(d), s);
    dense_solve_triangle(transposed(d), transposed(s));
    /* Near a singular matrix the solves' errors are large, and cancel later only if both triangles count. */
    add_transpose(s);
    dense_multiply(r_adj, -1, s, r, 1);
    for (int k = 0; k < width; k++) AT(s, k, k) *= 0.5;
    dense_copy(d_adj, s);
}

/* For a small factor, the steps of the factorisation are undone one column at a time. `s` gathers the result
 * plus its transpose, in whole lanes; what a column holds above its diagonal is arbitrary until that row's
 * turn. */
BMOD_VECTORISED static void reverse_small_cholesky(Dense l, Dense adj, Dense s) {
    const int n = l.rows;
    for (int j = n - 1; j >= 0; j--) {
        const double *column = dense_at(l, 0, j), *column_adj = dense_at(adj, 0, j), scale = 1 / column[j];
        double *out = dense_at(s, 0, j), diagonal = column_adj[j];
        for (int i = (j + 1) / BMOD_LANES * BMOD_LANES; i < n; i += BMOD_LANES) {
            BmodLanes sum = LANES(column_adj, i);
            for (int k = n - 1; k > j; k--) sum -= column[k] * LANES(dense_at(s, 0, k), i);
            LANES(out, i) = sum * scale;
        }
        for (int i = j + 1; i < n; i++) diagonal -= column[i] * (AT(s, j, i) = out[i]);
        out[j] = diagonal * scale;
    }
}

static void add_small_cholesky_adjoint(BmodContext *context, Dense l, Dense adj, Dense to) {
    Dense s = scratch_matrix(&(Scratch){context, 0}, (int)bmod_whole_lanes(l.rows), l.rows);
    memset(s.elements, 0, (size_t)(dense_end(s) - s.elements) * sizeof(double));
    reverse_small_cholesky(l, adj, s);
    for (int k = 0; k < l.rows; k++) AT(s, k, k) *= 0.5;
    add_lower(to, 1, s);
}

BMOD_KERNEL_ADJOINT(cholesky_factor) {
    enum { BLOCK = 24, SMALL_ORDER = 96 };
    Dense l = dense_first(result), adj = dense_adjoint(l, result, result_adj);
    if (dense_is_zero(adj)) return BMOD_OK; /* only a check has read the factor, which may be NaN */
    if (l.rows <= SMALL_ORDER) {
        add_small_cholesky_adjoint(context, l, adj, dense_adjoint(dense_first(in), in, in_adj));
        return BMOD_OK;
    }
    Dense work = scratch_matrix(&(Scratch){context, 0}, BLOCK, BLOCK);
    for (int end = l.rows; end > 0; end -= BLOCK) {
        int width = end < BLOCK ? end : BLOCK;
        reverse_cholesky_block(l, adj, end - width, width, work);
    }
    add_lower(dense_adjoint(dense_first(in), in, in_adj), 1, adj);
    return BMOD_OK;
}

BMOD_KERNEL(dense_solution) {
    int64_t at = 0, outcome = 0;
    Dense l = dense_unpack(in, &at), b = dense_unpack(in, &at);
    Dense x = dense_result(context, buffer, b.rows, b.cols, 0, &outcome);
    if (outcome < 0) return outcome;
    dense_copy(x, b);
    dense_solve_triangle(bmod_unpack_scalar(in, &at) != 0 ? transposed(l) : l, x);
    return outcome;
}

BMOD_KERNEL_ADJOINT(dense_solution) {
    int64_t at = 0;
    Dense l = dense_unpack(in, &at), b = dense_unpack(in, &at);
    bool is_transposed = bmod_unpack_scalar(in, &at) != 0;
    Dense x = dense_first(result), adj = dense_adjoint(x, result, result_adj);
    dense_solve_triangle(is_transposed ? l : transposed(l), adj);
    if (dense_varies(b)) dense_add(dense_adjoint(b, in, in_adj), 1, adj);
    if (!dense_varies(l)) return BMOD_OK;
    Dense full =
        scratch_product(&(Scratch){context, 0}, is_transposed ? x : adj, transposed(is_transposed ? adj : x));
    add_lower(dense_adjoint(l, in, in_adj), -1, full);
    return BMOD_OK;
}

/* After a result come the LU factors and their pivots. */
static int64_t lu_size(Dense a) { return (int64_t)a.rows * (a.rows + 1); }
static Dense kept_lu(Dense result, Dense a) { return dense_view(dense_end(result), a.rows, a.rows); }
static int *kept_pivots(Dense lu) { return (int *)dense_end(lu); }

static Dense keep_lu(Dense result, Dense a) {
    Dense lu = kept_lu(result, a);
    dense_copy(lu, a);
    dense_lu(lu, kept_pivots(lu));
    return lu;
}

BMOD_KERNEL(general_solution) {
    int64_t at = 0, outcome = 0;
    Dense a = dense_unpack(in, &at), b = dense_unpack(in, &at);
    Dense x = dense_result(context, buffer, b.rows, b.cols, lu_size(a), &outcome);
    if (outcome < 0) return outcome;
    Dense lu = keep_lu(x, a);
    dense_copy(x, b);
    dense_solve_lu(lu, kept_pivots(lu), x);
    return outcome;
}

BMOD_KERNEL_ADJOINT(general_solution) {
    int64_t at = 0;
    Dense a = dense_unpack(in, &at), b = dense_unpack(in, &at);
    Dense x = dense_first(result), adj = dense_adjoint(x, result, result_adj), lu = kept_lu(x, a);
    dense_solve_lu(transposed(lu), kept_pivots(lu), adj);
    if (dense_varies(b)) dense_add(dense_adjoint(b, in, in_adj), 1, adj);
    if (dense_varies(a)) dense_multiply(dense_adjoint(a, in, in_adj), -1, adj, transposed(x), 1);
    return BMOD_OK;
}

BMOD_KERNEL(determinants) {
    int64_t outcome = 0;
    Dense a = dense_first(in), both = dense_result(context, buffer, 2, 1, lu_size(a), &outcome);
    if (outcome < 0) return outcome;
    Dense lu = keep_lu(both, a);
    AT(both, 0, 0) = 1;
    AT(both, 1, 0) = 0;
    for (int k = 0; k < a.rows; k++) {
        AT(both, 0, 0) *= kept_pivots(lu)[k] == k + 1 ? AT(lu, k, k) : -AT(lu, k, k);
        AT(both, 1, 0) += log(fabs(AT(lu, k, k)));
    }
    return outcome;
}

BMOD_KERNEL_ADJOINT(determinants) {
    Dense a = dense_first(in), both = dense_first(result), adj = dense_adjoint(both, result, result_adj);
    /* The determinant may have overflowed where only its log is used. */
    double weight = AT(adj, 1, 0) + (AT(adj, 0, 0) == 0 ? 0 : AT(adj, 0, 0) * AT(both, 0, 0));
    if (dense_is_zero(adj)) return BMOD_OK;
    Dense lu = kept_lu(both, a), inverse = scratch_matrix(&(Scratch){context, 0}, a.rows, a.rows);
    dense_set_diagonal(inverse, 1);
    dense_solve_lu(transposed(lu), kept_pivots(lu), inverse);
    dense_add(dense_adjoint(a, in, in_adj), weight, inverse);
    return BMOD_OK;
}
