/* The ODE solver's errors, against solves at a far smaller tolerance by the plainest route. */
#include "tests/support/model.h"

#include <math.h>

enum { N_SYSTEMS = 9, N_PARAMETERS = 4, N_TIMES = 6 };

static const double point[N_PARAMETERS] = {1.02, 0.97, 1.05, 0.99};

static const BmodModel *compile_systems(TestOptions options) {
    return test_compile(test_read("tests/faults/solvers/systems.stan"), options);
}

typedef struct {
    int system;
    bool is_stiff;
    double tolerance;
} Problem;

/* The value and then the sensitivities of one element, at each of several times. */
typedef struct {
    double at[N_TIMES][1 + N_PARAMETERS];
} Solution;

static Solution solve(const BmodModel *compiled, Problem problem, int element) {
    Solution solution;
    for (int k = 0; k < N_TIMES; k++) {
        const char *data = arena_printf(
            test_arena(),
            "{\"system\": %d, \"is_stiff\": %d, \"tolerance\": %g, \"time\": %g, \"element\": %d}",
            problem.system, problem.is_stiff, problem.tolerance, 1 - k * 0.1817, element);
        TestModel *model = test_instantiate(compiled, data);
        if (test_evaluate(model, point) != BMOD_OK) fail_msg("%s: %s", data, model->error.text);
        solution.at[k][0] = model->log_density;
        for (int p = 0; p < N_PARAMETERS; p++) solution.at[k][1 + p] = model->gradient[p];
    }
    return solution;
}

/* In tolerances. A quantity that passes through zero is judged by the size that it reaches. */
static double largest_error(const Solution *found, const Solution *right, double tolerance) {
    double largest = 0;
    for (int p = 0; p <= N_PARAMETERS; p++) {
        double size = 0;
        for (int k = 0; k < N_TIMES; k++) size = fmax(size, fabs(right->at[k][p]));
        for (int k = 0; k < N_TIMES; k++) {
            const double error = fabs(found->at[k][p] - right->at[k][p]) / (tolerance * (1 + size));
            if (!(error <= largest)) largest = error;
        }
    }
    return largest;
}

static void check_error(const BmodModel *compiled, Problem problem, int element, const Solution *right) {
    const Solution found = solve(compiled, problem, element);
    const double error = largest_error(&found, right, problem.tolerance);
    if (!(error <= 1))
        fail_msg("system %d, element %d, at %g%s: the error is %g tolerances", problem.system, element,
                 problem.tolerance, problem.is_stiff ? ", stiff" : "", error);
}

TEST(ode_errors_are_within_the_tolerances) {
    static const double tolerances[] = {1e-3, 1e-6, 1e-8, 1e-10};
    const BmodModel *compiled = compile_systems((TestOptions){0});
    const BmodModel *plain = compile_systems((TestOptions){.disabled = "slopes"});
    for (int system = 1; system <= N_SYSTEMS; system++) {
        const int element = 1 + system % 2;
        const Solution right = solve(plain, (Problem){system, true, 1e-12}, element);
        for (int i = 0; i < 2 * COUNT_OF(tolerances); i++)
            check_error(compiled, (Problem){system, i % 2, tolerances[i / 2]}, element, &right);
    }
}

TEST(ode_duals_may_span_several_registers) {
    const BmodModel *compiled = compile_systems((TestOptions){0});
#if defined(__x86_64__)
    const BmodModel *narrow = compile_systems((TestOptions){.cpu = "x86-64"});
#else
    const BmodModel *narrow = compile_systems((TestOptions){.cpu = "generic"});
#endif
    for (int system = 1; system <= N_SYSTEMS; system++) {
        const Solution right = solve(compiled, (Problem){system, true, 1e-8}, 2);
        check_error(narrow, (Problem){system, true, 1e-6}, 2, &right);
    }
}

/* The solution is near 30, so its tolerance is 3e-5. Third differences would show a jump in it. */
TEST(ode_solution_is_smooth_in_the_parameters) {
    enum { N_POINTS = 400 };
    TestModel *model = test_instantiate(
        compile_systems((TestOptions){0}),
        "{\"system\": 1, \"is_stiff\": 0, \"tolerance\": 1e-6, \"time\": 1, \"element\": 1}");
    double values[N_POINTS], roughest = 0;
    for (int i = 0; i < N_POINTS; i++) {
        assert_int_equal(test_evaluate(model, (double[]){1 + i * 1e-4, 1, 1, 1}), BMOD_OK);
        values[i] = model->log_density;
        if (i >= 3)
            roughest =
                fmax(roughest, fabs(values[i] - 3 * values[i - 1] + 3 * values[i - 2] - values[i - 3]));
    }
    assert_close(roughest, 0, 1e-6);
}
