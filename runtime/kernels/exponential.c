/* The matrix exponential, by scaling and squaring (Higham, 2005). */
#include "runtime/kernels/operands.h"
#include "runtime/kernels/small_exponential.h"

#include <math.h>

/* NaN if any element is. */
static double norm_1(Dense a) {
    double most = 0;
    for (int j = 0; j < a.cols; j++) {
        double total = 0;
        for (int i = 0; i < a.rows; i++) total += fabs(AT(a, i, j));
        if (total > most || isnan(total)) most = total;
    }
    return most;
}

/* Pade's approximant of degree 7 is exact to rounding for a norm up to 0.95. The result is in the scratch. */
static Dense exponential(Scratch *scratch, Dense a) {
    static const double coefficients[] = {17297280, 8648640, 1995840, 277200, 25200, 1512, 56, 1};
    int n = a.rows, n_squarings = 0;
    frexp(fmax(norm_1(a) / 0.95, 0.5), &n_squarings);
    Dense x = scratch_matrix(scratch, n, n), even = scratch_matrix(scratch, n, n),
          odd = scratch_matrix(scratch, n, n);
    dense_set_diagonal(x, 0);
    dense_add(x, ldexp(1, -n_squarings), a);
    Dense x2 = scratch_product(scratch, x, x), x4 = scratch_product(scratch, x2, x2);
    const Dense powers[] = {x2, x4, scratch_product(scratch, x2, x4)};
    dense_set_diagonal(even, coefficients[0]);
    dense_set_diagonal(odd, coefficients[1]);
    for (int k = 0; k < 3; k++) {
        dense_add(even, coefficients[2 * k + 2], powers[k]);
        dense_add(odd, coefficients[2 * k + 3], powers[k]);
    }
    Dense denominator = x2, power = even, spare = x4;
    dense_copy(denominator, even);
    dense_multiply(denominator, -1, x, odd, 1);
    dense_multiply(power, 1, x, odd, 1);
    dense_lu(denominator, (int *)spare.elements);
    dense_solve_lu(denominator, (int *)spare.elements, power);
    for (int k = 0; k < n_squarings; k++) {
        Dense squared = spare;
        dense_multiply(squared, 1, power, power, 0);
        spare = power;
        power = squared;
    }
    return power;
}

DENSE_KERNEL(matrix_exponential) {
    const double norm = norm_1(m[1]);
    if (!isfinite(norm))
        dense_fill_with_nan(m[0]);
    else if (m[1].rows <= MOST_SMALL_EXPONENTIAL)
        small_exponential(m[0], m[1], norm);
    else
        dense_copy(m[0], exponential(scratch, m[1]));
}

/* The upper right block of the exponential of [A' G; 0 A']. It is linear in G, which is scaled so that it
 * adds few squarings. */
DENSE_KERNEL_ADJOINT(matrix_exponential) {
    Dense a = m[1], g = adj[0];
    int n = a.rows;
    if (dense_is_zero(g)) return;
    if (n <= MOST_SMALL_EXPONENTIAL) {
        small_exponential_adjoint(adj[1], a, norm_1(a), g);
        return;
    }
    double scale = 8 * norm_1(g);
    Dense blocks = scratch_matrix(scratch, 2 * n, 2 * n);
    dense_set_diagonal(blocks, 0);
    dense_copy(dense_block(blocks, 0, 0, n, n), transposed(a));
    dense_copy(dense_block(blocks, n, n, n, n), transposed(a));
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) AT(blocks, i, n + j) = AT(g, i, j) / scale;
    dense_add(adj[1], scale, dense_block(exponential(scratch, blocks), 0, n, n, n));
}
