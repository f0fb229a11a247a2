#include "ast/solvers.h"

#include <string.h>

/* Stan's defaults. */
static const double one_step[] = {1e-6, 1e-6, 1e6}, multistep[] = {1e-10, 1e-10, 1e8};
static const double newton[] = {1e-3, 1e-6, 200}, powell[] = {1e-10, 1e-6, 1000};
static const double quadrature[] = {0x1p-26, 0, 15};

static const double laplace[] = {0x1p-26, 1, 500};

#define LAPLACE(name, gives, n_controls, likelihood) \
    { name, SOLVER_LAPLACE, BMOD_NEWTON, false, n_controls, laplace, LAPLACE_##gives, likelihood }

const Solver solvers[] = {
    {"ode_rk45", SOLVER_ODE, BMOD_RUNGE_KUTTA, false, 0, .defaults = one_step},
    {"ode_rk45_tol", SOLVER_ODE, BMOD_RUNGE_KUTTA, false, 3, .defaults = one_step},
    {"ode_ckrk", SOLVER_ODE, BMOD_RUNGE_KUTTA, false, 0, .defaults = one_step},
    {"ode_ckrk_tol", SOLVER_ODE, BMOD_RUNGE_KUTTA, false, 3, .defaults = one_step},
    {"ode_adams", SOLVER_ODE, BMOD_ADAMS, false, 0, .defaults = multistep},
    {"ode_adams_tol", SOLVER_ODE, BMOD_ADAMS, false, 3, .defaults = multistep},
    {"ode_bdf", SOLVER_ODE, BMOD_BDF, false, 0, .defaults = multistep},
    {"ode_bdf_tol", SOLVER_ODE, BMOD_BDF, false, 3, .defaults = multistep},
    {"ode_adjoint_tol_ctl", SOLVER_ODE, BMOD_BDF, false, ADJOINT_CONTROLS, .defaults = multistep},
    {"integrate_ode", SOLVER_ODE, BMOD_RUNGE_KUTTA, true, 0, .defaults = one_step},
    {"integrate_ode_rk45", SOLVER_ODE, BMOD_RUNGE_KUTTA, true, 3, .defaults = one_step},
    {"integrate_ode_adams", SOLVER_ODE, BMOD_ADAMS, true, 3, .defaults = multistep},
    {"integrate_ode_bdf", SOLVER_ODE, BMOD_BDF, true, 3, .defaults = multistep},
    {"dae", SOLVER_DAE, BMOD_RUNGE_KUTTA, false, 0, .defaults = multistep},
    {"dae_tol", SOLVER_DAE, BMOD_RUNGE_KUTTA, false, 3, .defaults = multistep},
    {"solve_newton", SOLVER_ROOT, BMOD_NEWTON, false, 0, .defaults = newton},
    {"solve_newton_tol", SOLVER_ROOT, BMOD_NEWTON, false, 3, .defaults = newton},
    {"solve_powell", SOLVER_ROOT, BMOD_POWELL, false, 0, .defaults = powell},
    {"solve_powell_tol", SOLVER_ROOT, BMOD_POWELL, false, 3, .defaults = powell},
    {"algebra_solver", SOLVER_ROOT, BMOD_POWELL, true, 3, .defaults = powell},
    {"algebra_solver_newton", SOLVER_ROOT, BMOD_NEWTON, true, 3, .defaults = newton},
    {"integrate_1d", SOLVER_INTEGRAL, BMOD_DOUBLE_EXPONENTIAL, true, 1, .defaults = quadrature},
    {"integrate_1d_double_exponential", SOLVER_INTEGRAL, BMOD_DOUBLE_EXPONENTIAL, false, 0,
     .defaults = quadrature},
    {"integrate_1d_double_exponential_tol", SOLVER_INTEGRAL, BMOD_DOUBLE_EXPONENTIAL, false, 3,
     .defaults = quadrature},
    {"integrate_1d_gauss_kronrod", SOLVER_INTEGRAL, BMOD_DOUBLE_EXPONENTIAL, false, 0,
     .defaults = quadrature},
    {"integrate_1d_gauss_kronrod_tol", SOLVER_INTEGRAL, BMOD_DOUBLE_EXPONENTIAL, false, 3,
     .defaults = quadrature},
    {.name = "map_rect", .kind = SOLVER_MAP},
    LAPLACE("laplace_marginal", MARGINAL, 0, NULL),
    LAPLACE("laplace_latent_rng", DRAW, 0, NULL),
    LAPLACE("laplace_latent_solve", NORMAL, 0, NULL),
    LAPLACE("laplace_marginal_tol", MARGINAL, 1, NULL),
    LAPLACE("laplace_latent_tol_rng", DRAW, 1, NULL),
    LAPLACE("laplace_latent_solve_tol", NORMAL, 1, NULL),
    LAPLACE("laplace_marginal_poisson_log_lpmf", MARGINAL, 0, "poisson_log__latent"),
    LAPLACE("laplace_latent_poisson_log_rng", DRAW, 0, "poisson_log__latent"),
    LAPLACE("laplace_marginal_tol_poisson_log_lpmf", MARGINAL, 1, "poisson_log__latent"),
    LAPLACE("laplace_latent_tol_poisson_log_rng", DRAW, 1, "poisson_log__latent"),
    LAPLACE("laplace_marginal_neg_binomial_2_log_lpmf", MARGINAL, 0, "neg_binomial_2_log__latent"),
    LAPLACE("laplace_latent_neg_binomial_2_log_rng", DRAW, 0, "neg_binomial_2_log__latent"),
    LAPLACE("laplace_marginal_tol_neg_binomial_2_log_lpmf", MARGINAL, 1, "neg_binomial_2_log__latent"),
    LAPLACE("laplace_latent_tol_neg_binomial_2_log_rng", DRAW, 1, "neg_binomial_2_log__latent"),
    LAPLACE("laplace_marginal_bernoulli_logit_lpmf", MARGINAL, 0, "bernoulli_logit__latent"),
    LAPLACE("laplace_latent_bernoulli_logit_rng", DRAW, 0, "bernoulli_logit__latent"),
    LAPLACE("laplace_marginal_tol_bernoulli_logit_lpmf", MARGINAL, 1, "bernoulli_logit__latent"),
    LAPLACE("laplace_latent_tol_bernoulli_logit_rng", DRAW, 1, "bernoulli_logit__latent"),
    {0},
};

const Solver *solver_named(const char *name) {
    const char *unnormalised = strstr(name, "_lupmf"); /* which means _lpmf */
    const size_t stem =
        unnormalised && !strcmp(unnormalised, "_lupmf") ? (size_t)(unnormalised - name) : strlen(name);
    for (const Solver *solver = solvers; solver->name; solver++)
        if (!strncmp(name, solver->name, stem) && !strcmp(solver->name + stem, name[stem] ? "_lpmf" : ""))
            return solver;
    return NULL;
}

static ExprList take(ExprList args, int *at, int count) {
    *at += count;
    return (ExprList){.items = args.items + *at - count, .count = count};
}

bool solver_split(const Solver *solver, ExprList args, SolverArguments *parts) {
    static const int n_leading[] = {
        [SOLVER_ODE] = 3, [SOLVER_DAE] = 4, [SOLVER_MAP] = 4, [SOLVER_ROOT] = 1, [SOLVER_INTEGRAL] = 2};
    int at = 1, n_rest = args.count - at - n_leading[solver->kind];
    int n_controls = solver->is_old && n_rest == SOLVER_OLD_SHARED ? 0 : solver->n_controls;
    int n_shared = n_rest - n_controls;
    if (solver->is_old ? n_shared != SOLVER_OLD_SHARED : n_shared < 0) return false;
    if (solver->kind == SOLVER_MAP && n_shared > 0) return false;
    parts->leading = take(args, &at, n_leading[solver->kind]);
    if (solver->is_old) parts->shared = take(args, &at, n_shared);
    parts->controls = take(args, &at, n_controls);
    if (!solver->is_old) parts->shared = take(args, &at, n_shared);
    return true;
}

bool laplace_split(const Solver *solver, ExprList args, LaplaceArguments *parts) {
    enum { N_OWN_LIKELIHOOD = 2, N_FOLLOWING = 3 };
    const int n_leading = args.count - N_FOLLOWING - solver->n_controls;
    if (solver->likelihood ? n_leading < 1
                           : n_leading != N_OWN_LIKELIHOOD || args.items[0]->kind != EXPR_NAME)
        return false;
    Expr **rest = args.items + n_leading;
    *parts = (LaplaceArguments){{.items = args.items, .count = n_leading},
                                rest[0],
                                rest[1],
                                rest[2],
                                solver->n_controls ? rest[3] : NULL};
    return parts->covariance->kind == EXPR_NAME;
}
