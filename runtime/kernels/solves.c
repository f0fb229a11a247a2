/* The kernels of products, Cholesky factors, solves and determinants. The adjoints are those of Giles (2008),
 * "Collected matrix derivative results for forward and reverse mode algorithmic differentiation". */
#include "runtime/kernels/operands.h"
#include "runtime/simd.h"

#include <math.h>

DENSE_KERNEL(matrix_product) { dense_multiply(m[0], 1, m[1], m[2], 0); }

DENSE_KERNEL_ADJOINT(matrix_product) {
    if (is_wanted(adj[1])) dense_multiply(adj[1], 1, adj[0], transposed(m[2]), 1);
    if (is_wanted(adj[2])) dense_multiply(adj[2], 1, transposed(m[1]), adj[0], 1);
}

DENSE_KERNEL(self_product) { dense_self_product(m[0], m[1]); }

DENSE_KERNEL_ADJOINT(self_product) {
    const Dense sum = scratch_copy(scratch, transposed(adj[0]));
    dense_add(sum, 1, adj[0]);
    dense_multiply(adj[1], 1, sum, m[1], 1);
}

/* Below the diagonal, where neither is transposed. NaN if any is. */
BMOD_VECTORISED static double squared_differences(Dense x, Dense y) {
    BmodLanes squares = {0};
    double rest = 0;
    for (int j = 0; j < x.cols; j++) {
        const double *first = dense_at(x, 0, j), *second = dense_at(y, 0, j);
        int i = j + 1;
        for (; i + BMOD_LANES <= x.rows; i += BMOD_LANES) {
            const BmodLanes difference = LANES(first, i) - LANES(second, i);
            squares += difference * difference;
        }
        for (; i < x.rows; i++) rest += (first[i] - second[i]) * (first[i] - second[i]);
    }
    return rest + bmod_lanes_sum(&squares);
}

/* As the library's is_symmetric. `l` is spare, and receives the matrix. */
static bool copy_if_symmetric(Dense l, Dense a) {
    static const double tolerance = 1e-8;
    const Dense stored = a.is_transposed ? transposed(a) : a;
    dense_copy(l, transposed(stored));
    const double squares = squared_differences(l, stored);
    for (int j = 0; squares != 0 && j < l.cols; j++)
        for (int i = j + 1; !(squares <= tolerance * tolerance) && i < l.rows; i++)
            if (!(fabs(AT(l, i, j) - AT(stored, i, j)) <= tolerance)) return false;
    if (squares != 0) dense_copy(l, a);
    return true;
}

DENSE_KERNEL(cholesky_factor) {
    const Dense l = m[0];
    if (!copy_if_symmetric(l, m[1]) || !dense_cholesky(l)) dense_set_diagonal(l, NAN);
    dense_clear_upper(l);
}

DENSE_KERNEL_ADJOINT(cholesky_factor) {
    if (dense_is_zero(adj[0])) return; /* only a check has read the factor, which may be NaN */
    dense_reverse_cholesky(m[0], adj[0]);
    dense_add_lower(adj[1], 1, adj[0]);
}

/* dense_solve_triangle takes a transposed matrix for an upper triangle. */
static Dense lower_triangle(Scratch *scratch, Dense l) {
    return l.is_transposed ? scratch_copy(scratch, l) : l;
}

DENSE_KERNEL(forward_solution) {
    dense_copy(m[0], m[2]);
    dense_solve_triangle(lower_triangle(scratch, m[1]), m[0]);
}

DENSE_KERNEL_ADJOINT(forward_solution) {
    dense_solve_triangle(transposed(lower_triangle(scratch, m[1])), adj[0]);
    if (is_wanted(adj[1])) dense_multiply_lower(adj[1], -1, adj[0], transposed(m[0]), 1);
    if (is_wanted(adj[2])) dense_add(adj[2], 1, adj[0]);
}

DENSE_KERNEL(backward_solution) {
    dense_copy(m[0], m[2]);
    dense_solve_triangle(transposed(lower_triangle(scratch, m[1])), m[0]);
}

DENSE_KERNEL_ADJOINT(backward_solution) {
    dense_solve_triangle(lower_triangle(scratch, m[1]), adj[0]);
    if (is_wanted(adj[1])) dense_multiply_lower(adj[1], -1, m[0], transposed(adj[0]), 1);
    if (is_wanted(adj[2])) dense_add(adj[2], 1, adj[0]);
}

/* The last columns of a result keep the LU factors of a matrix of order n for the adjoint, and then their
 * pivots. */
static Dense kept_lu(Dense result, int n) { return dense_block(result, 0, result.cols - n - 1, n, n); }
static int *kept_pivots(Dense lu) { return (int *)dense_at(lu, 0, lu.cols); }

static Dense keep_lu(Dense result, Dense a) {
    const Dense lu = kept_lu(result, a.rows);
    dense_copy(lu, a);
    dense_lu(lu, kept_pivots(lu));
    return lu;
}

DENSE_KERNEL(general_solution) {
    const Dense x = dense_columns(m[0], 0, m[2].cols), lu = keep_lu(m[0], m[1]);
    dense_copy(x, m[2]);
    dense_solve_lu(lu, kept_pivots(lu), x);
}

DENSE_KERNEL_ADJOINT(general_solution) {
    const Dense x = dense_columns(m[0], 0, m[2].cols), x_adj = dense_columns(adj[0], 0, x.cols);
    const Dense lu = kept_lu(m[0], x.rows);
    dense_solve_lu(transposed(lu), kept_pivots(lu), x_adj);
    if (is_wanted(adj[1])) dense_multiply(adj[1], -1, x_adj, transposed(x), 1);
    if (is_wanted(adj[2])) dense_add(adj[2], 1, x_adj);
}

DENSE_KERNEL(determinants) {
    const Dense lu = keep_lu(m[0], m[1]);
    double *both = m[0].elements;
    both[0] = 1;
    both[1] = 0;
    for (int k = 0; k < lu.rows; k++) {
        both[0] *= kept_pivots(lu)[k] == k ? AT(lu, k, k) : -AT(lu, k, k);
        both[1] += log(fabs(AT(lu, k, k)));
    }
}

DENSE_KERNEL_ADJOINT(determinants) {
    const double *both = m[0].elements, *both_adj = adj[0].elements;
    if (both_adj[0] == 0 && both_adj[1] == 0) return;
    /* The determinant may have overflowed where only its log is used. */
    const double weight = both_adj[1] + (both_adj[0] == 0 ? 0 : both_adj[0] * both[0]);
    const Dense lu = kept_lu(m[0], m[1].rows), inverse = scratch_matrix(scratch, lu.rows, lu.rows);
    dense_set_diagonal(inverse, 1);
    dense_solve_lu(transposed(lu), kept_pivots(lu), inverse);
    dense_add(adj[1], weight, inverse);
}
