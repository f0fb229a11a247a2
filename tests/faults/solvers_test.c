/* Integrals, roots and ODEs that are easy to get wrong, against closed forms that autodiff differentiates. */
#include "tests/support/model.h"

#include <jansson.h>
#include <math.h>

static const double point[] = {0.2, 1.5};

static const BmodModel *compile_file(const char *name) {
    return test_compile(test_read(arena_printf(test_arena(), "tests/faults/solvers/%s.stan", name)),
                        (TestOptions){0});
}

static TestModel *choose(const BmodModel *compiled, int k, int solver) {
    return test_instantiate(compiled,
                            arena_printf(test_arena(), "{\"k\": %d, \"is_solved\": %d}", k, solver));
}

/* Errors are relative to the value, however small. A gradient's may also be relative to that. */
static bool agrees(const TestModel *solved, const TestModel *exact, double tolerance) {
    const double size = exact->log_density == 0 ? 1 : fabs(exact->log_density);
    bool is_close = fabs(solved->log_density - exact->log_density) <= tolerance * size;
    for (int i = 0; i < COUNT_OF(point); i++)
        is_close &= fabs(solved->gradient[i] - exact->gradient[i]) <=
                    100 * tolerance * (size + fabs(exact->gradient[i]));
    return is_close;
}

static void check_cases(const char *name, int n_cases, int n_solvers, double tolerance) {
    const BmodModel *compiled = compile_file(name);
    const char *faults = "";
    for (int k = 1; k <= n_cases; k++) {
        TestModel *exact = choose(compiled, k, 0);
        assert_int_equal(test_evaluate(exact, point), BMOD_OK);
        for (int solver = 1; solver <= n_solvers; solver++) {
            TestModel *solved = choose(compiled, k, solver);
            const bool is_solved = test_evaluate(solved, point) == BMOD_OK;
            if (is_solved && agrees(solved, exact, tolerance)) continue;
            print_message("case %d, solver %d: %.12g (%.9g, %.9g), not %.12g (%.9g, %.9g) %s\n", k, solver,
                          solved->log_density, solved->gradient[0], solved->gradient[1], exact->log_density,
                          exact->gradient[0], exact->gradient[1], is_solved ? "" : solved->error.text);
            faults = arena_printf(test_arena(), "%s %d", faults, k);
        }
    }
    assert_string_equal(faults, "");
    TestModel *beyond = choose(compiled, n_cases + 1, 0);
    if (beyond->instance) test_evaluate(beyond, point);
    assert_contains(beyond->error.text, "no such case");
}

TEST(solvers_find_all_the_mass_of_hard_integrals) { check_cases("integrals", 70, 1, 2e-8); }

TEST(solvers_find_roots_from_poor_starts_at_any_scale) { check_cases("roots", 31, 2, 1e-10); }

TEST(solvers_of_odes_do_not_step_over_a_pulse) { check_cases("pulses", 5, 3, 1e-6); }

TEST(solvers_of_odes_keep_digits_of_small_states) { check_cases("small_states", 2, 3, 1e-3); }

TEST(solvers_refuse_and_count_what_has_no_answer) {
    const BmodModel *compiled = compile_file("unsolvable");
    for (int k = 1; k <= 14; k++)
        for (int solver = 1; solver <= 2; solver++) {
            TestModel *model = choose(compiled, k, solver);
            if (test_evaluate(model, point) != BMOD_REJECT)
                fail_msg("case %d gives %g", k, model->log_density);
            assert_true(model->evaluator->unsolved.count > 0);
            assert_contains(model->error.text, k == 7 ? "normal" : k <= 8 ? "integra" : "finds no root");
        }
}

TEST(solvers_count_an_integral_that_only_underflows) {
    const BmodModel *compiled = compile_file("integrals");
    TestModel *zero = choose(compiled, 55, 1), *far_tail = choose(compiled, 60, 1);
    assert_int_equal(test_evaluate(zero, point), BMOD_OK);
    assert_int_equal(test_evaluate(far_tail, point), BMOD_OK);
    assert_int_equal(zero->evaluator->unsolved.count, 0);
    assert_int_equal(far_tail->evaluator->unsolved.count, 1);
}

TEST(solvers_leave_a_posterior_alone_that_their_integral_does_not_change) {
    TestRun run = BMOD("run", "tests/faults/solvers/distant_peak.stan", "--seed", "1", "--chains", "2",
                       "--warmup", "150", "--draws", "300", "--json", "-o", test_path("fit"));
    json_t *result = json_loads(run.out, 0, NULL);
    double mean = NAN, sd = NAN;
    json_unpack(result, "{s[{sFsF}]}", "variables", "mean", &mean, "sd", &sd);
    json_decref(result);
    assert_close(mean - 45, 0, 0.1);
    assert_close(sd, 1 / sqrt(5), 0.06);
}

TEST(solvers_that_fail_within_the_posterior_are_reported) {
    TestRun run = BMOD("run", "tests/faults/solvers/vanishing_root.stan", "--seed", "1", "--chains", "1",
                       "--warmup", "30", "--draws", "30", "-o", test_path("fit"));
    assert_contains(run.err, "A solver failed at");
    assert_contains(run.err, "finds no root");
}
