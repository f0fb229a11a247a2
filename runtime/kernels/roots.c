/* Algebraic equations f(x, theta) = 0. The derivative is that of the implicit function.
 *
 * The method that the model names goes first. If it fails the other is tried, and then both from starts ever
 * further from the guess. What counts as a root does not depend on the units of the unknowns or of the
 * equations. */
#include "runtime/kernels/callback.h"

#include <float.h>
#include <gsl/gsl_cblas.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_multiroots.h>
#include <math.h>
#include <string.h>

enum { STEP_TOLERANCE, FUNCTION_TOLERANCE, MOST_STEPS };
enum { N_OTHER_STARTS = 24 };
/* Newton's first steps are the usual ones, so that of several roots it finds the one that other programs do.
 */
enum { N_PLAIN_STEPS = 10 };

/* Residuals, as shares of how much they would change if each unknown changed by its own size: what rounding
 * explains, and the most that a root can have when the function is noisy or the root is multiple. */
static const double rounding_share = 16 * DBL_EPSILON, noise_share = 1e-5;
/* Rounding in a long sum. Residuals this small may exceed the function tolerance, which has units. */
static const double sum_share = 1e-13;
/* An unknown that falls below this share of its guess may be on its way to 0. */
static const double vanishing_share = 1e-7;

typedef struct {
    Callback f;
    Arena *arena;
    size_t n;
    const double *guess;
    double *x, *residuals, *jacobian; /* where the search stands; by rows */
    double *row_scales, *factors; /* the LU factors are of the Jacobian with each row divided by its scale */
    gsl_permutation pivots;
    double *step, *trial, *trial_step;
    double least_norm; /* of the residuals, wherever a search ended */
} System;

static bool all_finite(const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i])) return false;
    return true;
}

/* A point outside the function's domain is only a step too far. */
static bool find_residuals(System *system, const double *x, double *residuals) {
    Callback *f = &system->f;
    memcpy(f->in + f->call->own[0].start, x, system->n * sizeof *x);
    const bool is_defined =
        all_finite(x, system->n) && callback_evaluate(f, residuals) && all_finite(residuals, system->n);
    callback_forgive(f);
    return is_defined;
}

static bool find_jacobian(System *system, const double *x, double *by_rows) {
    Callback *f = &system->f;
    const size_t n = system->n;
    const int64_t start = f->call->own[0].start;
    memcpy(f->in + start, x, n * sizeof *x);
    bool is_defined = true;
    for (size_t i = 0; i < n && is_defined; i++) {
        is_defined = callback_differentiate_one(f, (int64_t)i);
        memcpy(by_rows + i * n, f->in_adj + start, n * sizeof *x);
    }
    callback_forgive(f);
    return is_defined && all_finite(by_rows, n * n);
}

static double typical_size(const System *system, size_t j) {
    return system->guess[j] == 0 ? 1 : fabs(system->guess[j]);
}

/* How much residual i changes when each unknown changes by its size, plus this share of its typical size. */
static double sensitivity(const System *system, size_t i, double share) {
    double total = 0;
    for (size_t j = 0; j < system->n; j++)
        total += fabs(system->jacobian[i * system->n + j]) *
                 (fabs(system->x[j]) + share * typical_size(system, j));
    return total;
}

static bool linearise(System *system) {
    if (!find_residuals(system, system->x, system->residuals)) return false;
    if (!find_jacobian(system, system->x, system->jacobian)) {
        memset(system->jacobian, 0, system->n * system->n * sizeof(double));
        return false;
    }
    for (size_t i = 0; i < system->n; i++) {
        const double scale = sensitivity(system, i, vanishing_share) + fabs(system->residuals[i]);
        system->row_scales[i] = isnormal(scale) ? scale : 1;
    }
    return true;
}

static void factor(System *system, bool is_transposed) {
    const size_t n = system->n;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            system->factors[is_transposed ? j * n + i : i * n + j] =
                system->jacobian[i * n + j] / system->row_scales[i];
    gsl_matrix_view factors = gsl_matrix_view_array(system->factors, n, n);
    gsl_linalg_LU_decomp(&factors.matrix, &system->pivots, &(int){0});
}

/* In place. False if the Jacobian is singular. */
static bool solve_factored(const System *system, double *values) {
    gsl_matrix_view factors = gsl_matrix_view_array(system->factors, system->n, system->n);
    gsl_vector_view vector = gsl_vector_view_array(values, system->n);
    return gsl_linalg_LU_svx(&factors.matrix, &system->pivots, &vector.vector) == GSL_SUCCESS &&
           all_finite(values, system->n);
}

/* Turns residuals into the step that would cancel them. */
static bool to_step(const System *system, double *residuals) {
    for (size_t i = 0; i < system->n; i++) residuals[i] /= -system->row_scales[i];
    return solve_factored(system, residuals);
}

/* Leaves the residuals after this multiple of the step in `trial_step`. */
static bool try_multiple(System *system, double multiple) {
    for (size_t j = 0; j < system->n; j++) system->trial[j] = system->x[j] + multiple * system->step[j];
    return find_residuals(system, system->trial, system->trial_step);
}

/* After this multiple of the step, how long the next would be with the same Jacobian, as a share of this one:
 * Deuflhard's natural monotonicity test. It is negative if that step turns back, and infinite off the domain.
 */
static double remaining_share(System *system, double multiple) {
    const size_t n = system->n;
    if (!try_multiple(system, multiple) || !to_step(system, system->trial_step)) return INFINITY;
    double before = 0, after = 0, product = 0;
    for (size_t j = 0; j < n; j++) {
        const double size = fabs(system->x[j]) + fabs(system->step[j]);
        if (size == 0) continue;
        before = hypot(before, system->step[j] / size);
        after = hypot(after, system->trial_step[j] / size);
        product += system->step[j] / size * (system->trial_step[j] / size);
    }
    return copysign(after / before, product);
}

static bool moves(const System *system, double multiple) {
    for (size_t j = 0; j < system->n; j++)
        if (system->x[j] + multiple * system->step[j] != system->x[j]) return true;
    return false;
}

static bool is_within(const System *system, double share, double share_of_typical) {
    for (size_t i = 0; i < system->n; i++)
        if (!(fabs(system->residuals[i]) <= share * sensitivity(system, i, share_of_typical))) return false;
    return true;
}

/* The longest of the step's halves that lowers the residuals' norm, or 0. */
static double choose_plain_multiple(System *system) {
    static const double shortest = 0x1p-10;
    const int n = (int)system->n;
    double multiple = 1;
    while (multiple >= shortest &&
           !(try_multiple(system, multiple) &&
             cblas_dnrm2(n, system->trial_step, 1) < cblas_dnrm2(n, system->residuals, 1)))
        multiple /= 2;
    return multiple >= shortest ? multiple : 0;
}

/* The multiple of the step to take, or 0 if none helps. Far from a root, a level function may only be flat to
 * rounding, so that counts as help. On an exponential or a high power, full steps fall short, and are
 * doubled. */
static double choose_multiple(System *system) {
    static const double falls_short = 0.3; /* a step leaves 1/4 of a square, and 1/e of an exponential */
    const double most = is_within(system, noise_share, vanishing_share) ? 1 - noise_share : 1;
    double multiple = 1, share = remaining_share(system, 1);
    if (share > falls_short && share < 1) {
        double next = remaining_share(system, 2 * multiple);
        while (next > 0 && next < share) {
            multiple *= 2;
            share = next;
            next = remaining_share(system, 2 * multiple);
        }
    }
    while (!(share <= most && share > -1)) {
        multiple /= 2;
        if (!moves(system, multiple)) return 0;
        share = remaining_share(system, multiple);
    }
    return multiple;
}

static void run_newton(System *system) {
    for (int64_t n_steps = 0; linearise(system) && !is_within(system, rounding_share, 0) &&
                              (double)n_steps < system->f.call->controls[MOST_STEPS];
         n_steps++) {
        factor(system, false);
        memcpy(system->step, system->residuals, system->n * sizeof(double));
        if (!to_step(system, system->step)) break;
        double multiple = n_steps < N_PLAIN_STEPS ? choose_plain_multiple(system) : 0;
        if (multiple == 0) multiple = choose_multiple(system);
        if (multiple == 0) break;
        for (size_t j = 0; j < system->n; j++) system->x[j] += multiple * system->step[j];
    }
}

/* GSL's own vectors are contiguous. Off the domain the residuals are huge, so that its trust region shrinks.
 */
static int scaled_residuals(const gsl_vector *x, void *context, gsl_vector *values) {
    System *system = context;
    const bool is_defined = find_residuals(system, x->data, values->data);
    for (size_t i = 0; i < system->n; i++)
        values->data[i] = is_defined ? values->data[i] / system->row_scales[i] : 1 / DBL_EPSILON;
    return system->f.status == BMOD_OK ? GSL_SUCCESS : GSL_EBADFUNC;
}

static int scaled_jacobian(const gsl_vector *x, void *context, gsl_matrix *by_rows) {
    System *system = context;
    if (!find_jacobian(system, x->data, by_rows->data)) return GSL_EBADFUNC;
    for (size_t at = 0; at < system->n * system->n; at++)
        by_rows->data[at] /= system->row_scales[at / system->n];
    return GSL_SUCCESS;
}

static int scaled_both(const gsl_vector *x, void *system, gsl_vector *values, gsl_matrix *by_rows) {
    return scaled_residuals(x, system, values) ? GSL_EBADFUNC : scaled_jacobian(x, system, by_rows);
}

static void run_powell(System *system) {
    const double *controls = system->f.call->controls;
    if (!linearise(system)) return;
    gsl_multiroot_function_fdf function = {scaled_residuals, scaled_jacobian, scaled_both, system->n, system};
    gsl_multiroot_fdfsolver *solver =
        gsl_multiroot_fdfsolver_alloc(gsl_multiroot_fdfsolver_hybridsj, system->n);
    if (!solver) out_of_memory();
    gsl_vector_const_view start = gsl_vector_const_view_array(system->x, system->n);
    int status = gsl_multiroot_fdfsolver_set(solver, &function, &start.vector);
    for (int64_t step = 0; status == GSL_SUCCESS && (double)step < controls[MOST_STEPS]; step++) {
        status = gsl_vector_isnull(solver->f) ? GSL_EOF : gsl_multiroot_fdfsolver_iterate(solver);
        if (!all_finite(solver->x->data, system->n)) break;
        memcpy(system->x, solver->x->data, system->n * sizeof(double));
        if (gsl_multiroot_test_delta(solver->dx, solver->x, 0, controls[STEP_TOLERANCE]) == GSL_SUCCESS)
            break;
    }
    gsl_multiroot_fdfsolver_free(solver);
}

/* Whether the residuals are far larger a little further out. They are not where a function only tends to 0,
 * and gets there by underflow, nor in a ripple that is steep for the size of the unknowns. */
static bool stands_out(System *system) {
    static const double nudge = 0.01, contrast = 100;
    bool is_far = false, has_risen = false;
    for (size_t j = 0; j < system->n; j++) {
        const double size = fabs(system->x[j]) + vanishing_share * typical_size(system, j);
        system->trial[j] = system->x[j] + copysign(size, system->x[j]) * nudge / sqrt((double)(j + 1));
        is_far |= size > 2 * typical_size(system, j);
    }
    if (!find_residuals(system, system->trial, system->trial_step)) return true;
    for (size_t i = 0; i < system->n; i++) {
        const double rise = fabs(system->trial_step[i]), before = fabs(system->residuals[i]);
        if (rise != before && rise < contrast * before) return false;
        has_risen |= rise > 0;
    }
    return has_risen || !is_far;
}

/* Small residuals alone prove nothing, since the equations may be in any units. */
static bool is_root(System *system) {
    if (!find_residuals(system, system->x, system->residuals)) return false;
    double norm = 0;
    bool is_small = true;
    for (size_t i = 0; i < system->n; i++) {
        norm = hypot(norm, system->residuals[i]);
        is_small &= fabs(system->residuals[i]) <=
                    fmax(system->f.call->controls[FUNCTION_TOLERANCE], sum_share * sensitivity(system, i, 1));
    }
    system->least_norm = fmin(system->least_norm, norm);
    return is_small && is_within(system, noise_share, vanishing_share) && stands_out(system);
}

/* The guess, and then points on alternate sides of it. In turn these move by a growing multiple of each
 * unknown's size, and scale it by a growing factor, which keeps its sign. */
static void set_start(System *system, int number) {
    const int round = (number - 1) / 4, kind = (number - 1) % 4;
    for (size_t j = 0; j < system->n; j++) {
        /* Unequal amounts break any symmetry among the unknowns. */
        const double sign = kind % 2 ? -1 : 1, amount = sign * (1 + sin((double)(j * (size_t)number)) / 2);
        const double guess = system->guess[j], size = typical_size(system, j);
        if (number == 0)
            system->x[j] = guess;
        else if (kind < 2)
            system->x[j] = guess + amount * size * pow(4, round) / 2;
        else
            system->x[j] = copysign(size, guess) * exp(amount * pow(2, round));
    }
}

/* If some residual has opposite signs at the guess and here, moves to where it changes sign. That finds a
 * root between two regions where the function is too flat to point the way. */
static bool bisect_from_guess(System *system) {
    const size_t n = system->n;
    double *at_guess = system->step, *far = system->trial, shares[] = {0, 1};
    if (!find_residuals(system, system->guess, at_guess) ||
        !find_residuals(system, system->x, system->residuals))
        return false;
    size_t i = 0;
    while (i < n && !(copysign(1, at_guess[i]) * system->residuals[i] < 0 && at_guess[i] != 0)) i++;
    if (i == n) return false;
    memcpy(far, system->x, n * sizeof *far);
    for (int halving = 0; halving < DBL_MANT_DIG; halving++) {
        const double share = (shares[0] + shares[1]) / 2;
        for (size_t j = 0; j < n; j++) system->x[j] = system->guess[j] + share * (far[j] - system->guess[j]);
        if (!find_residuals(system, system->x, system->residuals)) return false;
        shares[(system->residuals[i] < 0) != (at_guess[i] < 0)] = share;
    }
    return true;
}

/* Newton's method also finishes what Powell's began, since its test of convergence is the one without units.
 */
static bool finds_root_by(System *system, BmodMethod method) {
    if (method == BMOD_POWELL) run_powell(system);
    run_newton(system);
    return is_root(system);
}

static void solve(System *system) {
    const SolverCall *call = system->f.call;
    for (int number = 0; number <= N_OTHER_STARTS && system->f.status == BMOD_OK; number++) {
        set_start(system, number);
        if (bisect_from_guess(system) && finds_root_by(system, BMOD_NEWTON)) return;
        set_start(system, number);
        if (finds_root_by(system, call->method)) return;
        set_start(system, number);
        if (finds_root_by(system, call->method == BMOD_NEWTON ? BMOD_POWELL : BMOD_NEWTON)) return;
    }
    /* If the function rejects the guess, its own message is the one that stays. */
    memcpy(system->f.in + call->own[0].start, system->guess, system->n * sizeof(double));
    callback_evaluate(&system->f, system->residuals);
    callback_give_up(&system->f, "the algebraic solver finds no root: the function's least norm was {}",
                     system->least_norm);
}

static bool open_system(System *system, BmodContext *context, const SolverCall *call, const double *in) {
    Arena *arena = arena_new();
    const size_t n = (size_t)call->own[0].count;
    *system = (System){.arena = arena,
                       .n = n,
                       .guess = in + call->own[0].start,
                       .x = ARENA_ARRAY(arena, double, n),
                       .residuals = ARENA_ARRAY(arena, double, n),
                       .jacobian = ARENA_ARRAY(arena, double, n *n),
                       .row_scales = ARENA_ARRAY(arena, double, n),
                       .factors = ARENA_ARRAY(arena, double, n *n),
                       .pivots = {n, ARENA_ARRAY(arena, size_t, n)},
                       .step = ARENA_ARRAY(arena, double, n),
                       .trial = ARENA_ARRAY(arena, double, n),
                       .trial_step = ARENA_ARRAY(arena, double, n),
                       .least_norm = INFINITY};
    return callback_open(&system->f, context, call, in, (int64_t)n);
}

static BmodStatus close_system(System *system) {
    arena_free(system->arena);
    callback_close(&system->f);
    return system->f.status;
}

BMOD_KERNEL(root) {
    SolverCall call = solver_unpack(in, false, 1);
    int64_t outcome = 0, n = call.own[0].count;
    double *root = bmod_pack_result(context, buffer, 1, &n, 0, &outcome);
    if (outcome < 0 || n == 0) return outcome;
    System system;
    if (open_system(&system, context, &call, in)) solve(&system);
    memcpy(root, system.x, (size_t)n * sizeof *root);
    const BmodStatus status = close_system(&system);
    return status == BMOD_OK ? outcome : -(int64_t)status;
}

/* Sets `adj` to the w for which J' w = adj; theta's adjoint is then -w' df/dtheta. */
static bool solve_transposed(System *system, const double *root, double *adj) {
    memcpy(system->x, root, system->n * sizeof *root);
    if (linearise(system)) {
        factor(system, true);
        const bool is_solved = solve_factored(system, adj);
        for (size_t i = 0; i < system->n; i++) adj[i] /= system->row_scales[i];
        if (is_solved) return true;
    }
    return callback_give_up(&system->f, "the root has no derivative, since the Jacobian there is singular",
                            0);
}

BMOD_KERNEL_ADJOINT(root) {
    SolverCall call = solver_unpack(in, false, 1);
    BmodPacked root = bmod_unpack(result, &(int64_t){0});
    if (root.count == 0 || call.n_varying == 0) return BMOD_OK;
    System system;
    Callback *f = &system.f;
    double *adj = result_adj + root.start;
    if (open_system(&system, context, &call, in) && solve_transposed(&system, result + root.start, adj) &&
        callback_differentiate(f, adj))
        for (int64_t k = 0; k < call.n_varying; k++) in_adj[f->varying[k]] -= f->in_adj[f->varying[k]];
    return close_system(&system);
}
