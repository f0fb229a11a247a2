/* Algebraic equations f(x, theta) = 0. The derivative is that of the implicit function. */
#include "runtime/kernels/callback.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_multiroots.h>
#include <string.h>

enum { STEP_TOLERANCE, FUNCTION_TOLERANCE, MOST_STEPS };

/* GSL's own vectors are contiguous. */
static int residuals(const gsl_vector *x, void *callback, gsl_vector *values) {
    Callback *f = callback;
    memcpy(f->in + f->call->own[0].start, x->data, x->size * sizeof(double));
    return callback_evaluate(f, values->data) ? GSL_SUCCESS : GSL_EBADFUNC;
}

static int jacobian(const gsl_vector *x, void *callback, gsl_matrix *by_rows) {
    Callback *f = callback;
    int64_t start = f->call->own[0].start;
    memcpy(f->in + start, x->data, x->size * sizeof(double));
    for (size_t i = 0; i < x->size; i++) {
        if (!callback_differentiate_one(f, (int64_t)i)) return GSL_EBADFUNC;
        memcpy(gsl_matrix_ptr(by_rows, i, 0), f->in_adj + start, x->size * sizeof(double));
    }
    return GSL_SUCCESS;
}

static int residuals_and_jacobian(const gsl_vector *x, void *callback, gsl_vector *values,
                                  gsl_matrix *by_rows) {
    return residuals(x, callback, values) ? GSL_EBADFUNC : jacobian(x, callback, by_rows);
}

/* It goes on until the steps are negligible or fail, and only then asks whether f is small enough. */
static void solve(Callback *f, const double *guess, double *root) {
    const double *controls = f->call->controls;
    size_t n = (size_t)f->n_values;
    gsl_multiroot_function_fdf system = {residuals, jacobian, residuals_and_jacobian, n, f};
    gsl_multiroot_fdfsolver *solver = gsl_multiroot_fdfsolver_alloc(
        f->call->method == BMOD_NEWTON ? gsl_multiroot_fdfsolver_gnewton : gsl_multiroot_fdfsolver_hybridsj,
        n);
    if (!solver) {
        callback_reject(f, "the algebraic solver cannot start on {} equations", (double)n);
        return;
    }
    gsl_vector_const_view start = gsl_vector_const_view_array(guess, n);
    bool goes_on = gsl_multiroot_fdfsolver_set(solver, &system, &start.vector) == GSL_SUCCESS;
    for (int64_t step = 0; goes_on && f->status == BMOD_OK && (double)step < controls[MOST_STEPS]; step++) {
        goes_on = gsl_blas_dnrm2(solver->f) > 0 && gsl_multiroot_fdfsolver_iterate(solver) == GSL_SUCCESS;
        bool is_settled = gsl_blas_dnrm2(solver->dx) <= controls[STEP_TOLERANCE] * gsl_blas_dnrm2(solver->x);
        if (is_settled && gsl_blas_dnrm2(solver->f) <= controls[FUNCTION_TOLERANCE]) break;
    }
    double norm = gsl_blas_dnrm2(solver->f);
    if (!(norm <= controls[FUNCTION_TOLERANCE]))
        callback_reject(f, "the algebraic solver finds no root: the function's norm is still {}", norm);
    memcpy(root, solver->x->data, n * sizeof *root);
    gsl_multiroot_fdfsolver_free(solver);
}

BMOD_KERNEL(root) {
    SolverCall call = solver_unpack(in, false, 1);
    int64_t outcome = 0, n = call.own[0].count;
    double *root = bmod_pack_result(context, buffer, 1, &n, 0, &outcome);
    if (outcome < 0 || n == 0) return outcome;
    Callback f;
    if (callback_open(&f, context, &call, in, n)) solve(&f, in + call.own[0].start, root);
    callback_close(&f);
    return f.status == BMOD_OK ? outcome : -(int64_t)f.status;
}

/* Sets `adj` to the w for which J' w = adj; theta's adjoint is then -w' df/dtheta. */
static bool solve_transposed(Callback *f, const double *root, double *adj) {
    size_t n = (size_t)f->n_values;
    gsl_matrix *lu = gsl_matrix_alloc(n, n);
    gsl_vector *values = gsl_vector_alloc(n);
    gsl_permutation *pivots = gsl_permutation_alloc(n);
    gsl_vector_const_view x = gsl_vector_const_view_array(root, n);
    gsl_vector_view w = gsl_vector_view_array(adj, n);
    bool is_solved = lu && values && pivots && !residuals_and_jacobian(&x.vector, f, values, lu) &&
                     !gsl_matrix_transpose(lu) && !gsl_linalg_LU_decomp(lu, pivots, &(int){0}) &&
                     !gsl_linalg_LU_svx(lu, pivots, &w.vector);
    gsl_matrix_free(lu);
    gsl_vector_free(values);
    gsl_permutation_free(pivots);
    return is_solved ||
           callback_reject(f, "the root has no derivative, since the Jacobian there is singular", 0);
}

BMOD_KERNEL_ADJOINT(root) {
    SolverCall call = solver_unpack(in, false, 1);
    BmodPacked root = bmod_unpack(result, &(int64_t){0});
    if (root.count == 0 || call.n_varying == 0) return BMOD_OK;
    Callback f;
    double *adj = result_adj + root.start;
    if (callback_open(&f, context, &call, in, root.count) && solve_transposed(&f, result + root.start, adj) &&
        callback_differentiate(&f, adj))
        for (int64_t k = 0; k < call.n_varying; k++) in_adj[f.varying[k]] -= f.in_adj[f.varying[k]];
    callback_close(&f);
    return f.status;
}
