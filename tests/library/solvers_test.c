#include "tests/frontend/analyse.h"
#include "tests/support/model.h"

#include <math.h>
#include <string.h>

/* Each solution is added to the target beside its closed form, which autodiff differentiates. */
static const char program[] =
    "functions {\n"
    "  vector spring(real t, vector y, real omega, array[] int unused, vector push) {\n"
    "    return [y[2], push[1] * t - square(omega) * y[1]]';\n"
    "  }\n"
    "  vector swing(real t, vector y0, real t0, real omega, real push) {\n"
    "    real drift = push / square(omega);\n"
    "    real c = y0[1] - drift * t0;\n"
    "    real s = (y0[2] - drift) / omega;\n"
    "    real angle = omega * (t - t0);\n"
    "    return [drift * t + c * cos(angle) + s * sin(angle), drift + omega * (s * cos(angle) - c * "
    "sin(angle))]';\n"
    "  }\n"
    "  real weigh(array[] vector y) { return [1, -2] * (y[1] + 0.5 * y[2] - 3 * y[3]); }\n"
    "  array[] real growth(real t, array[] real y, array[] real k, array[] real x_r, array[] int x_i) {\n"
    "    return {k[1] * y[1] * (x_r[1] - y[1]) / x_i[1]};\n"
    "  }\n"
    "  vector packed(real t, vector y, tuple(int, real) p, complex z) { return p.1 * p.2 * abs(z) * y; }\n"
    "  vector stiff(real t, vector y, real k) { return -1e6 * (y - cos(k * t)) - k * sin(k * t); }\n"
    "  vector explosive(real t, vector y) { return square(y); }\n"
    "  vector doubled(real t, vector y) { return append_row(y, y); }\n"
    "  vector picky(real t, vector y) { if (t > 0.5) reject(\"too late\"); return y; }\n"
    "  vector tied(real t, vector y, vector slope, real k, real push) {\n"
    "    return [slope[1] + y[2], y[2] ^ 3 - (k * y[1]) ^ 3, slope[3] - push * t]';\n"
    "  }\n"
    "  real untied(real t, real t0, real y0, real k, real push) {\n"
    "    return (1 + 2 * k) * y0 * exp(-k * (t - t0)) + push * (t * t - t0 * t0) / 2;\n"
    "  }\n"
    "  vector reactions(real t, vector y, vector slope, real k) {\n"
    "    real flow = 0.04 * k * y[1] - 1e4 * y[2] * y[3];\n"
    "    return [slope[1] + flow, slope[2] - flow + 3e7 * square(y[2]), sum(y) - 1]';\n"
    "  }\n"
    "  vector reacting(real t, vector y, real k) {\n"
    "    vector[2] slope = -reactions(t, y, [0, 0, 0]', k)[:2];\n"
    "    return append_row(slope, -sum(slope));\n"
    "  }\n"
    "  vector impossible(real t, vector y, vector slope) { return square(y) + 1; }\n"
    "  real decay(real x, real xc, vector v, real k) { return v[1] * exp(-k * x); }\n"
    "  vector circle(vector x, real r, real slope) { return [dot_self(x) - square(r), x[2] - slope * x[1]]'; "
    "}\n"
    "  vector cube(vector x, vector k, array[] real x_r, array[] int x_i) { return x .^ x_i[1] - k; }\n"
    "  vector rootless(vector x) { return square(x) + 1; }\n"
    "  real bell(real x, real xc, array[] real k, array[] real x_r, array[] int x_i) {\n"
    "    return exp(normal_lpdf(x | k[1], k[2]));\n"
    "  }\n"
    "  real pole(real x, real xc, array[] real k, array[] real x_r, array[] int x_i) {\n"
    "    return (x > 0.5 ? xc : 1 - x) ^ (k[1] - 1);\n"
    "  }\n"
    "}\n"
    "data { int chosen; int is_solved; }\n"
    "transformed data { real inf = positive_infinity(); }\n"
    "parameters { vector[2] y0; real t0; real t1; real k; real push; }\n"
    "transformed parameters {\n"
    "  array[3] real ts = {t1, t1 + 0.5, 3};\n"
    "  array[3] vector[2] swung;\n"
    "  for (i in 1:3) swung[i] = swing(ts[i], y0, t0, k, push);\n"
    "  real grown = 2 / (1 + (2 / y0[1] - 1) * exp(-2 * k));\n"
    "}\n"
    "model {\n%s}\n";

static const double point[] = {0.6, -0.3, 0.2, 0.9, 1.4, 0.7};

typedef struct {
    const char *solved, *exact;
    double tolerance;
} Solution;

static TestModel *choose(const BmodModel *compiled, int chosen, bool is_solved) {
    return test_instantiate(
        compiled, arena_printf(test_arena(), "{\"chosen\": %d, \"is_solved\": %d}", chosen, is_solved));
}

static void check_solutions(const Solution *solutions, int count, TestOptions options) {
    const char *cases = "";
    for (int i = 0; i < count; i++)
        cases = arena_printf(test_arena(), "%sif (chosen == %d) target += is_solved ? %s : %s;\n", cases, i,
                             solutions[i].solved, solutions[i].exact);
    const BmodModel *compiled = test_compile(arena_printf(test_arena(), program, cases), options);
    for (int i = 0; i < count; i++) {
        TestModel *solved = choose(compiled, i, true), *exact = choose(compiled, i, false);
        assert_int_equal(test_evaluate(exact, point), BMOD_OK);
        if (test_evaluate(solved, point) != BMOD_OK) fail_msg("%s", solved->error.text);
        test_close(solved->log_density, exact->log_density, solutions[i].tolerance, solutions[i].solved,
                   __FILE__, __LINE__);
        for (int k = 0; k < COUNT_OF(point); k++)
            test_close(solved->gradient[k], exact->gradient[k], solutions[i].tolerance, solutions[i].solved,
                       __FILE__, __LINE__);
    }
}

#define SPRING(solver, controls) "weigh(" solver "(spring, y0, t0, ts, " controls "k, {1, 2}, [push]'))"
#define GROWTH(solver, controls) solver "(growth, {y0[1]}, 0, {1, 1, 3}, {k}, {2.0}, {3}" controls ")[3, 1]"

/* Errors accumulate over the steps, so the tolerances here are wider than the solvers' own. */
TEST(solvers_of_odes_match_closed_forms) {
    static const Solution solutions[] = {
        {SPRING("ode_rk45", ""), "weigh(swung)", 2e-5},
        {SPRING("ode_ckrk_tol", "1e-12, 1e-12, 10000, "), "weigh(swung)", 1e-10},
        {SPRING("ode_bdf", ""), "weigh(swung)", 1e-6},
        {SPRING("ode_adams", ""), "weigh(swung)", 1e-6},
        {"ode_rk45(spring, [1, 0]', 0, {2}, 1.5, {1}, [0]')[1, 1] * k", "cos(3) * k", 2e-5},
        {"ode_bdf_tol(stiff, [1]', 0, ts, 1e-8, 1e-8, 2000, k)[3, 1]", "cos(3 * k)", 1e-6},
        {"ode_bdf(packed, y0, 0, {1}, (-2, k), push)[1, 1]", "y0[1] * exp(-2 * k * push)", 1e-7},
        {GROWTH("integrate_ode_rk45", ", 1e-10, 1e-10, 1e3"), "grown", 1e-8},
        {GROWTH("integrate_ode_bdf", ""), "grown", 1e-7},
        {SPRING("ode_adjoint_tol_ctl", "1e-9, [1e-9, 1]', 1, y0, 1, 1, 1000, 10, 1, 1, 2, "), "weigh(swung)",
         1e-7},
    };
    check_solutions(solutions, COUNT_OF(solutions), (TestOptions){0});
    check_solutions(solutions, 1, (TestOptions){.uses_c = true, .disabled = "all"});
}

#define TIED(solver, controls) \
    "[1, 2, 1] * " solver "(tied, [y0[1], k * y0[1], 0]', [-k * y0[1], 0, push * t0]', t0, ts, " controls \
    "k, push)[2]"

/* The last is Robertson's stiff system, with and without its conservation law. */
TEST(solvers_of_daes_match_closed_forms) {
    static const Solution solutions[] = {
        {TIED("dae", ""), "untied(ts[2], t0, y0[1], k, push)", 1e-9},
        {TIED("dae_tol", "1e-6, 1e-6, 100, "), "untied(ts[2], t0, y0[1], k, push)", 1e-6},
        {"dae(reactions, [1, 0, 0]', [-0.04 * k, 0.04 * k, 0]', 0, {0.4, 4e3}, k)[2, 1]",
         "ode_bdf_tol(reacting, [1, 0, 0]', 0, {4e3}, 1e-11, 1e-14, 100000, k)[1, 1]", 1e-8},
    };
    check_solutions(solutions, COUNT_OF(solutions), (TestOptions){0});
    check_solutions(solutions, 1, (TestOptions){.uses_c = true, .disabled = "all"});
}

TEST(solvers_of_roots_and_integrals_match_closed_forms) {
    static const Solution solutions[] = {
        {"solve_newton(circle, [1, 1]', k, push)[2]", "k * push / hypot(1, push)", 1e-6},
        {"solve_powell_tol(circle, y0 + 1, 1e-12, 1e-12, 100, k, push)[1]", "k / hypot(1, push)", 1e-10},
        {"sum(algebra_solver(cube, [1, 1]', [k, push]', {0.0}, {3}))", "cbrt(k) + cbrt(push)", 1e-8},
        {"integrate_1d(bell, t0, t1, {push, k}, {0.0}, {0})",
         "normal_cdf(t1 | push, k) - normal_cdf(t0 | push, k)", 1e-8},
        {"integrate_1d(bell, -inf, t1, {push, k}, {0.0}, {0}, 1e-10)", "normal_cdf(t1 | push, k)", 1e-9},
        {"integrate_1d(bell, t0, inf, {push, k}, {0.0}, {0})", "1 - normal_cdf(t0 | push, k)", 1e-8},
        {"integrate_1d(bell, -inf, inf, {push, k}, {0.0}, {0})", "1", 1e-8},
        {"integrate_1d(pole, 0, 1, {push}, {0.0}, {0})", "1 / push", 1e-7},
        {"integrate_1d_double_exponential(decay, t0, inf, y0, k)", "y0[1] * exp(-k * t0) / k", 1e-8},
        {"integrate_1d_gauss_kronrod_tol(decay, 0, t1, 0, 1e-9, 15, y0, k)", "-y0[1] * expm1(-k * t1) / k",
         1e-8},
    };
    check_solutions(solutions, COUNT_OF(solutions), (TestOptions){0});
}

TEST(solvers_say_why_they_fail) {
    static const struct {
        const char *call, *complaint;
        BmodStatus status;
    } failures[] = {
        {"ode_rk45(explosive, y0, t1, {t0})[1]", "must come after its initial time, 0.9", BMOD_REJECT},
        {"ode_rk45(explosive, y0, 0, {t1, t0})[1]", "number 2 does", BMOD_REJECT},
        {"ode_rk45(explosive, y0 / 0, 0, ts)[1]", "must be finite", BMOD_REJECT},
        {"ode_rk45(explosive, y0, 0, ts)[1]", "cannot get past time 1.66", BMOD_REJECT},
        {"ode_bdf(explosive, y0, 0, ts)[1]", "cannot get past time 1.66", BMOD_REJECT},
        {"ode_rk45_tol(stiff, y0, 0, ts, 1e-6, 1e-6, 100, k)[1]", "limit of steps", BMOD_REJECT},
        {"ode_rk45_tol(stiff, y0, 0, ts, 0, 1e-6, 100, k)[1]", "must be positive", BMOD_REJECT},
        {"ode_bdf(picky, y0, 0, ts)[1]", "too late", BMOD_REJECT},
        {"ode_rk45(doubled, y0, 0, ts)[1]", "returns 4 values", BMOD_FAULT},
        {"dae(impossible, y0, y0, 0, ts)[1]", "cannot get past time 0", BMOD_REJECT},
        {"dae(impossible, y0, y0[:1], 0, ts)[1]", "the size of its state, 2", BMOD_REJECT},
        {"dae(impossible, y0, y0, 0, {t1, t0})[1]", "number 2 does", BMOD_REJECT},
        {"dae_tol(reactions, [1, 0, 0]', [0, 0, 0]', 0, ts, 1e-9, 1e-9, 3, k)[1]", "limit of steps",
         BMOD_REJECT},
        {"solve_newton(rootless, y0)", "finds no root", BMOD_REJECT},
        {"integrate_1d(pole, 0, 1, {-k}, {0.0}, {0})", "integra", BMOD_REJECT},
        {"integrate_1d(pole, 1, 0, {k}, {0.0}, {0})", "must not exceed", BMOD_REJECT},
    };
    const char *cases = "";
    for (int i = 0; i < COUNT_OF(failures); i++)
        cases = arena_printf(test_arena(), "%sif (chosen == %d) target += %s;\n", cases, i, failures[i].call);
    const BmodModel *compiled = test_compile(arena_printf(test_arena(), program, cases), (TestOptions){0});
    for (int i = 0; i < COUNT_OF(failures); i++) {
        TestModel *model = choose(compiled, i, true);
        if (test_evaluate(model, point) != failures[i].status)
            fail_msg("%s: %s", failures[i].call, model->error.text);
        assert_contains(model->error.text, failures[i].complaint);
    }
}

#define CALL(text) \
    "functions { vector f(real t, vector y, real k) { return y; } vector f_rng(real t, vector y) { return " \
    "y; } }" \
    "parameters { vector[2] y; } model { target += " text "[1]; }"

TEST(solvers_check_their_arguments) {
    static const Case cases[] = {
        {CALL("ode_rk45(f, y, 0)"), "the initial time, the times, and then the function's other arguments"},
        {CALL("ode_rk45(f, y, 0, {1})"), "to define vector f(real, vector)"},
        {CALL("ode_rk45(f, y, 0, y, 1)"), "the times must be"},
        {CALL("ode_rk45(f_rng, y, 0, {1})"), "with no effects"},
        {CALL("map_rect(f, y, {y})"), "each job's real data, each job's int data"},
        {CALL("dae(f, y, y, 0, {1})"), "to define vector f(real, vector, vector)"},
        {CALL("algebra_solver(f, y, y)"),
         "parameters, real data and int data, and optionally two tolerances"},
    };
    assert_one_error_each(cases, COUNT_OF(cases));
}
