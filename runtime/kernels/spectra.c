/* Orthogonal decompositions: symmetric eigenproblems, singular values and QR. */
#include "runtime/kernels/dense.h"
#include "runtime/kernels/lapack.h"

#include <float.h>

/* What LAPACK's blocked routines want for each row and column. */
enum { WORK_PER_LINE = 64 };

/* A vector that nothing uses adds no derivative, even where values coincide and it has none. */
static double ratio_or_zero(double numerator, double denominator) {
    return numerator == 0 ? 0 : numerator / denominator;
}

static int64_t reject_unconverged(BmodContext *context) {
    bmod_rt_append(context, "the decomposition of the matrix does not converge");
    return -BMOD_REJECT;
}

BMOD_KERNEL(symmetric_eigensystem) {
    int64_t outcome = 0;
    Dense a = dense_first(in);
    if (!dense_is_finite(a)) return dense_reject_infinite(context, "an eigenproblem");
    int n = a.rows, info = 0;
    Dense system = dense_result(context, buffer, n, n + 1, 0, &outcome);
    if (outcome < 0 || n == 0) return outcome;
    Scratch scratch = {context, 0};
    int n_work = 1 + n * (WORK_PER_LINE + 2 * n), n_ints = 3 + 5 * n;
    Dense work = scratch_matrix(&scratch, n_work, 1), ints = scratch_matrix(&scratch, n_ints, 1);
    dense_copy(dense_block(system, 0, 0, n, n), a);
    dsyevd_("V", "L", &n, system.elements, &n, dense_at(system, 0, n), work.elements, &n_work,
            (int *)ints.elements, &n_ints, &info, 1, 1);
    return info ? reject_unconverged(context) : outcome;
}

/* V M V', where M has the values' adjoints on its diagonal and elsewhere (V' V_adj)[i,j] / (w[j] - w[i]).
 * Only its symmetric part counts. */
BMOD_KERNEL_ADJOINT(symmetric_eigensystem) {
    Dense system = dense_first(result), adj = dense_adjoint(system, result, result_adj);
    int n = system.rows;
    Scratch scratch = {context, 0};
    Dense v = dense_block(system, 0, 0, n, n),
          m = scratch_product(&scratch, transposed(v), dense_block(adj, 0, 0, n, n));
    for (int j = 0; j < n; j++) {
        AT(m, j, j) = AT(adj, j, n);
        for (int i = j + 1; i < n; i++)
            AT(m, i, j) =
                ratio_or_zero(0.5 * (AT(m, i, j) - AT(m, j, i)), AT(system, j, n) - AT(system, i, n));
    }
    dense_mirror_lower(m);
    dense_multiply(dense_adjoint(dense_first(in), in, in_adj), 1, scratch_product(&scratch, v, m),
                   transposed(v), 1);
    return BMOD_OK;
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

/* Returns 0, or what the kernel should. */
static int64_t decompose(Scratch *scratch, Dense a, Singular parts) {
    if (!dense_is_finite(a)) return dense_reject_infinite(scratch->context, "a singular value decomposition");
    int k = least_size(a), n_work = WORK_PER_LINE * (a.rows + a.cols), info = 0;
    if (k == 0) return 0;
    Dense copy = scratch_copy(scratch, a), u = scratch_matrix(scratch, a.rows, k),
          work = scratch_matrix(scratch, n_work, 1);
    dgesvd_("S", "S", &a.rows, &a.cols, copy.elements, &copy.lead, parts.values, u.elements, &u.lead,
            parts.v.elements, &parts.v.lead, work.elements, &n_work, &info, 1, 1);
    dense_copy(parts.u, u);
    return info ? reject_unconverged(scratch->context) : 0;
}

BMOD_KERNEL(singular_system) {
    int64_t outcome = 0;
    Dense a = dense_first(in),
          system = dense_result(context, buffer, least_size(a), a.rows + a.cols + 1, 0, &outcome);
    int64_t failure = outcome < 0 ? outcome : decompose(&(Scratch){context, 0}, a, singular_parts(system, a));
    return failure ? failure : outcome;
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
BMOD_KERNEL_ADJOINT(singular_system) {
    Dense a = dense_first(in), a_adj = dense_adjoint(a, in, in_adj), system = dense_first(result);
    Singular x = singular_parts(system, a),
             adj = singular_parts(dense_adjoint(system, result, result_adj), a);
    Scratch scratch = {context, 0};
    Dense p = scratch_product(&scratch, transposed(x.u), adj.u),
          q = scratch_product(&scratch, transposed(x.v), adj.v);
    Dense m = scratch_matrix(&scratch, p.rows, p.rows);
    const double *s = x.values;
    for (int j = 0; j < m.rows; j++) {
        for (int i = 0; i < m.rows; i++) {
            double turn = (AT(p, i, j) - AT(p, j, i)) * s[j] + (AT(q, i, j) - AT(q, j, i)) * s[i];
            AT(m, i, j) = i == j ? adj.values[j] : ratio_or_zero(turn, (s[j] - s[i]) * (s[j] + s[i]));
        }
    }
    Dense left = outside_span(&scratch, x.u, adj.u, p, s);
    dense_multiply(left, 1, x.u, m, 1);
    dense_multiply(a_adj, 1, left, transposed(x.v), 1);
    dense_multiply(a_adj, 1, x.u, transposed(outside_span(&scratch, x.v, adj.v, q, s)), 1);
    return BMOD_OK;
}

BMOD_KERNEL(pseudoinverse) {
    int64_t outcome = 0;
    Scratch scratch = {context, 0};
    Dense a = dense_first(in), inverse = dense_result(context, buffer, a.cols, a.rows, 0, &outcome);
    Singular x = singular_parts(scratch_matrix(&scratch, least_size(a), a.rows + a.cols + 1), a);
    int64_t failure = outcome < 0 ? outcome : decompose(&scratch, a, x);
    if (failure) return failure;
    for (int j = 0; j < x.v.cols; j++) {
        bool is_rounding = x.values[j] <= DBL_EPSILON * (a.rows + a.cols) * x.values[0];
        for (int i = 0; i < x.v.rows; i++) AT(x.v, i, j) = is_rounding ? 0 : AT(x.v, i, j) / x.values[j];
    }
    dense_multiply(inverse, 1, x.v, transposed(x.u), 0);
    return outcome;
}

/* Golub and Pereyra (1973), for constant rank: -P' G P' + (I - A P) G' P P' + P' P G' (I - P A). */
BMOD_KERNEL_ADJOINT(pseudoinverse) {
    Dense a = dense_first(in), a_adj = dense_adjoint(a, in, in_adj);
    Dense p = dense_first(result), g = dense_adjoint(p, result, result_adj);
    Scratch scratch = {context, 0};
    Dense pg = scratch_product(&scratch, p, transposed(g));
    dense_multiply(a_adj, -1, transposed(p), transposed(pg), 1);
    Dense left = scratch_product(&scratch, transposed(g), scratch_product(&scratch, p, transposed(p)));
    dense_add(a_adj, 1, left);
    dense_multiply(a_adj, -1, a, scratch_product(&scratch, p, left), 1);
    Dense right = scratch_product(&scratch, transposed(p), pg);
    dense_add(a_adj, 1, right);
    dense_multiply(a_adj, -1, right, scratch_product(&scratch, p, a), 1);
    return BMOD_OK;
}

/* R' is kept after the result. */
BMOD_KERNEL(orthonormal_columns) {
    int64_t outcome = 0;
    Dense a = dense_first(in),
          q = dense_result(context, buffer, a.rows, a.cols, (int64_t)a.cols * a.cols, &outcome);
    int n = a.cols, n_work = WORK_PER_LINE * n, info = 0;
    if (outcome < 0 || n == 0) return outcome;
    Scratch scratch = {context, 0};
    Dense r = transposed(dense_view(dense_end(q), n, n));
    Dense tau = scratch_matrix(&scratch, n, 1), work = scratch_matrix(&scratch, n_work, 1);
    dense_copy(q, a);
    dgeqrf_(&q.rows, &n, q.elements, &q.lead, tau.elements, work.elements, &n_work, &info);
    dense_copy(r, dense_block(q, 0, 0, n, n));
    dorgqr_(&q.rows, &n, &n, q.elements, &q.lead, tau.elements, work.elements, &n_work, &info);
    for (int k = 0; k < n; k++) {
        if (AT(r, k, k) >= 0) continue;
        for (int j = k; j < n; j++) AT(r, k, j) *= -1;
        for (int i = 0; i < q.rows; i++) AT(q, i, k) *= -1;
    }
    return outcome;
}

/* (Q_adj - Q M) / R', where M is the lower triangle of Q_adj' Q, mirrored (Seeger and others, 2017). */
BMOD_KERNEL_ADJOINT(orthonormal_columns) {
    Dense q = dense_first(result), adj = dense_adjoint(q, result, result_adj);
    Dense m = scratch_product(&(Scratch){context, 0}, transposed(adj), q);
    dense_mirror_lower(m);
    dense_multiply(adj, -1, q, m, 1);
    dense_solve_triangle(transposed(dense_view(dense_end(q), q.cols, q.cols)), transposed(adj));
    dense_add(dense_adjoint(dense_first(in), in, in_adj), 1, adj);
    return BMOD_OK;
}
