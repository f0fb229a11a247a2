/* The kernels of symmetric eigenproblems, singular values and QR. */
#include "runtime/kernels/operands.h"

#include <float.h>
#include <gsl/gsl_linalg.h>

/* A vector that nothing uses adds no derivative, even where values coincide and it has none. */
static double ratio_or_zero(double numerator, double denominator) {
    return numerator == 0 ? 0 : numerator / denominator;
}

static double *work_for(Scratch *scratch, Dense a) {
    return scratch_matrix(scratch, DENSE_WORK_PER_COLUMN, a.cols).elements;
}

DENSE_KERNEL(symmetric_eigensystem) {
    const Dense system = m[0], a = m[1], vectors = dense_columns(system, 0, a.cols);
    dense_copy(vectors, a);
    if (!dense_is_finite(a) ||
        !dense_symmetric_eigen(vectors, dense_at(system, 0, a.cols), work_for(scratch, a)))
        dense_fill_with_nan(system);
}

/* V M V', where M has the values' adjoints on its diagonal and elsewhere (V' V_adj)[i,j] / (w[j] - w[i]).
 * Only its symmetric part counts. */
DENSE_KERNEL_ADJOINT(symmetric_eigensystem) {
    const Dense system = m[0];
    const int n = system.rows;
    const Dense v = dense_columns(system, 0, n),
                middle = scratch_product(scratch, transposed(v), dense_columns(adj[0], 0, n));
    for (int j = 0; j < n; j++) {
        AT(middle, j, j) = AT(adj[0], j, n);
        for (int i = j + 1; i < n; i++)
            AT(middle, i, j) = ratio_or_zero(0.5 * (AT(middle, i, j) - AT(middle, j, i)),
                                             AT(system, j, n) - AT(system, i, n));
    }
    dense_mirror_lower(middle);
    dense_multiply(adj[1], 1, scratch_product(scratch, v, middle), transposed(v), 1);
}

/* A thin decomposition, as views of one matrix [U' V' s]. */
typedef struct {
    Dense u, v;
    double *values;
} Singular;

static int least_size(Dense a) { return a.rows < a.cols ? a.rows : a.cols; }

static Singular singular_parts(Dense system, Dense a) {
    return (Singular){transposed(dense_block(system, 0, 0, system.rows, a.rows)),
                      transposed(dense_block(system, 0, a.rows, system.rows, a.cols)),
                      dense_at(system, 0, a.rows + a.cols)};
}

/* GSL wants a tall matrix, stored by rows, and leaves the longer vectors in its place. */
static bool decompose(Scratch *scratch, Dense a, Singular parts) {
    if (a.rows < a.cols) return decompose(scratch, transposed(a), (Singular){parts.v, parts.u, parts.values});
    if (a.cols == 0) return true;
    if (!dense_is_finite(a)) return false;
    const size_t rows = (size_t)a.rows, cols = (size_t)a.cols;
    const Dense u = transposed(scratch_copy(scratch, transposed(a))),
                v = transposed(scratch_matrix(scratch, a.cols, a.cols));
    gsl_matrix_view u_view = gsl_matrix_view_array(u.elements, rows, cols),
                    v_view = gsl_matrix_view_array(v.elements, cols, cols);
    gsl_vector_view values = gsl_vector_view_array(parts.values, cols),
                    work = gsl_vector_view_array(work_for(scratch, a), cols);
    const int failure = gsl_linalg_SV_decomp(&u_view.matrix, &v_view.matrix, &values.vector, &work.vector);
    dense_copy(parts.u, u);
    dense_copy(parts.v, v);
    return !failure;
}

DENSE_KERNEL(singular_system) {
    if (!decompose(scratch, m[1], singular_parts(m[0], m[1]))) dense_fill_with_nan(m[0]);
}

/* (I - w w') w_adj / s, given w' w_adj. It is zero where w is square. */
static Dense outside_span(Scratch *scratch, Dense w, Dense w_adj, Dense inside, const double *values) {
    Dense outside = scratch_copy(scratch, w_adj);
    dense_multiply(outside, -1, w, inside, 1);
    for (int j = 0; j < w.cols; j++)
        for (int i = 0; i < w.rows; i++)
            AT(outside, i, j) = w.rows == w.cols ? 0 : ratio_or_zero(AT(outside, i, j), values[j]);
    return outside;
}

/* Townsend (2016), "Differentiating the singular value decomposition". */
DENSE_KERNEL_ADJOINT(singular_system) {
    const Singular x = singular_parts(m[0], m[1]), x_adj = singular_parts(adj[0], m[1]);
    const Dense p = scratch_product(scratch, transposed(x.u), x_adj.u),
                q = scratch_product(scratch, transposed(x.v), x_adj.v);
    const Dense middle = scratch_matrix(scratch, p.rows, p.rows);
    const double *s = x.values;
    for (int j = 0; j < middle.rows; j++) {
        for (int i = 0; i < middle.rows; i++) {
            double turn = (AT(p, i, j) - AT(p, j, i)) * s[j] + (AT(q, i, j) - AT(q, j, i)) * s[i];
            AT(middle, i, j) = i == j ? x_adj.values[j] : ratio_or_zero(turn, (s[j] - s[i]) * (s[j] + s[i]));
        }
    }
    const Dense left = outside_span(scratch, x.u, x_adj.u, p, s);
    dense_multiply(left, 1, x.u, middle, 1);
    dense_multiply(adj[1], 1, left, transposed(x.v), 1);
    dense_multiply(adj[1], 1, x.u, transposed(outside_span(scratch, x.v, x_adj.v, q, s)), 1);
}

DENSE_KERNEL(pseudoinverse) {
    const Dense a = m[1];
    const Singular x = singular_parts(scratch_matrix(scratch, least_size(a), a.rows + a.cols + 1), a);
    if (!decompose(scratch, a, x)) {
        dense_fill_with_nan(m[0]);
        return;
    }
    for (int j = 0; j < x.v.cols; j++) {
        bool is_rounding = x.values[j] <= DBL_EPSILON * (a.rows + a.cols) * x.values[0];
        for (int i = 0; i < x.v.rows; i++) AT(x.v, i, j) = is_rounding ? 0 : AT(x.v, i, j) / x.values[j];
    }
    dense_multiply(m[0], 1, x.v, transposed(x.u), 0);
}

/* Golub and Pereyra (1973), for constant rank: -P' G P' + (I - A P) G' P P' + P' P G' (I - P A). */
DENSE_KERNEL_ADJOINT(pseudoinverse) {
    const Dense p = m[0], g = adj[0], a = m[1], a_adj = adj[1];
    const Dense pg = scratch_product(scratch, p, transposed(g));
    dense_multiply(a_adj, -1, transposed(p), transposed(pg), 1);
    const Dense left = scratch_product(scratch, transposed(g), scratch_product(scratch, p, transposed(p)));
    dense_add(a_adj, 1, left);
    dense_multiply(a_adj, -1, a, scratch_product(scratch, p, left), 1);
    const Dense right = scratch_product(scratch, transposed(p), pg);
    dense_add(a_adj, 1, right);
    dense_multiply(a_adj, -1, right, scratch_product(scratch, p, a), 1);
}

/* R' is kept below Q. */
static Dense kept_triangle(Dense result, Dense a) {
    return transposed(dense_rows(result, a.rows, result.rows));
}

DENSE_KERNEL(orthonormal_columns) {
    const Dense a = m[1], q = dense_rows(m[0], 0, a.rows);
    dense_copy(q, a);
    dense_qr(q, kept_triangle(m[0], a), work_for(scratch, a));
}

/* (Q_adj - Q M) / R', where M is the lower triangle of Q_adj' Q, mirrored (Seeger and others, 2017). */
DENSE_KERNEL_ADJOINT(orthonormal_columns) {
    const Dense q = dense_rows(m[0], 0, m[1].rows), q_adj = dense_rows(adj[0], 0, q.rows);
    const Dense middle = scratch_product(scratch, transposed(q_adj), q);
    dense_mirror_lower(middle);
    dense_multiply(q_adj, -1, q, middle, 1);
    dense_solve_triangle(kept_triangle(m[0], m[1]), transposed(q_adj));
    dense_add(adj[1], 1, q_adj);
}
