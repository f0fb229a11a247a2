/* The values are from R: Newton's method on symbolic derivatives, and differences of its result. */
#include "tests/frontend/analyse.h"
#include "tests/support/model.h"

#include <math.h>

static const char program[] =
    "functions {\n"
    "  matrix cov(array[] real x, real a, real rho) { return add_diag(gp_exp_quad_cov(x, a, rho), 0.01); }\n"
    "  matrix spread(tuple(int, real) p) { return square(p.2) * identity_matrix(p.1); }\n"
    "  real robust(vector f, vector z, real s) { return student_t_lpdf(z | 4, f, s); }\n"
    "  real paired(vector f, vector z, real s) {\n"
    "    return normal_lpdf(z[:3] | s * f[{1, 3, 5}], exp(0.5 * f[{2, 4, 6}]));\n"
    "  }\n"
    "  real linear(vector f, tuple(vector, real) p) { return normal_lpdf(p.1 | f, p.2); }\n"
    "}\n"
    "transformed data {\n"
    "  array[6] real x = {0, 0.4, 1.1, 1.5, 2.6, 3};\n"
    "  array[8] int y = {0, 3, 7, 1, 12, 2, 40, 5}, b = {0, 1, 1, 0, 1, 0, 1, 0}, g = {1, 2, 3, 4, 5, 6, 5, "
    "2};\n"
    "  vector[6] z = [0.3, -0.2, 0.9, 1.4, -0.6, 0.1]';\n"
    "}\n"
    "parameters { vector[3] q; }\n"
    "model { %s; }\n"
    "generated quantities { %s }\n";

#define PRIOR "cov, (x, q[1], q[2])"

static const double point[] = {1.3, 0.8, 0.6};

static TestModel *model_with(const char *statement, const char *generated) {
    return TEST_MODEL(arena_printf(test_arena(), program, statement, generated), 0);
}

static TestModel *evaluated(const char *statement) {
    TestModel *model = model_with(statement, "");
    if (test_evaluate(model, point) != BMOD_OK) fail_msg("%s", model->error.text);
    return model;
}

TEST(laplace_marginals_and_gradients_are_right) {
    static const struct {
        const char *statement;
        double value, gradient[3];
    } cases[] = {
        {"y ~ laplace_marginal_poisson_log(g, q[3] * z, 1, " PRIOR ")",
         -43.8315424647,
         {9.55328345777, -33.4655346838, -10.0681606793}},
        {"target += laplace_marginal_neg_binomial_2_log_lupmf(y | g, 3 * q[3], q[3] * z, 3, " PRIOR ")",
         -29.890039025,
         {2.88302118411, -3.89310820527, -7.45405717085}},
        {"target += laplace_marginal_tol_bernoulli_logit_lpmf(b | g, q[3] * z, 1, " PRIOR
         ", generate_laplace_options(z))",
         -7.15301183275,
         {-0.925011402709, -0.334706622016, -1.33520570038}},
        {"target += laplace_marginal(robust, (z, q[3]), 1, " PRIOR ")",
         -8.26984164138,
         {-1.90765656842, 0.26932179299, -1.82068647784}},
        {"target += laplace_marginal(paired, (z, q[3]), 2, " PRIOR ")",
         -4.48707120022,
         {-1.4266386329, -0.202685842755, -1.64866525186}},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const TestModel *model = evaluated(cases[i].statement);
        assert_close(model->log_density, cases[i].value, 1e-9);
        for (int k = 0; k < COUNT_OF(point); k++)
            assert_close(model->gradient[k], cases[i].gradient[k], 1e-8);
    }
}

TEST(laplace_is_exact_for_a_normal_likelihood_in_any_units) {
    static const char *const units[] = {"1e-6", "1e6"};
    for (int i = 0; i < COUNT_OF(units); i++) {
        const TestModel *model =
            evaluated(arena_printf(test_arena(),
                                   "real u = %s; target += laplace_marginal(linear, ((u * q[2] * z, u * "
                                   "q[3]),), 1, spread, ((6, u * q[1]),))"
                                   " - normal_lpdf(u * q[2] * z | 0, u * hypot(q[1], q[3]))",
                                   units[i]));
        assert_close(model->log_density, 0, 1e-9);
        for (int k = 0; k < COUNT_OF(point); k++) assert_close(model->gradient[k], 0, 1e-8);
    }
}

TEST(laplace_gives_the_latent_normal_and_its_draws) {
    enum { N_DRAWS = 400 };
    TestModel *model = model_with(
        "q ~ std_normal()",
        "vector[6] centre; matrix[6, 6] L; (centre, L) = laplace_latent_solve(paired, (z, q[3]), 2, " PRIOR
        ");"
        "vector[6] theta = laplace_latent_poisson_log_rng(y, g, q[3] * z, 1, " PRIOR ");");
    double total = 0, squares = 0;
    for (int i = 0; i < N_DRAWS; i++) {
        assert_int_equal(test_generate(model, point), BMOD_OK);
        const double score = (test_drawn(model, "theta")[0] - 0.452650095326) / 0.493977013282;
        total += score;
        squares += score * score;
    }
    assert_close(total / N_DRAWS, 0, 4 / sqrt(N_DRAWS));
    assert_close(squares / N_DRAWS, 1, 4 * sqrt(2.0 / N_DRAWS));
    assert_close(test_drawn(model, "centre")[1], -0.341557796648, 1e-9);
    assert_close(test_drawn(model, "L")[0], 0.776364065951, 1e-9);
}

TEST(laplace_says_what_is_wrong) {
    static const char *const failures[][2] = {
        {"target += laplace_marginal(paired, (z, q[3]), 1, " PRIOR ")",
         "larger blocks than hessian_block_size, 1"},
        {"target += laplace_marginal(paired, (z, q[3]), 4, " PRIOR ")",
         "must divide the latent vector's size, 6"},
        {"target += laplace_marginal(robust, (z, -q[3]), 1, " PRIOR ")", "sigma must be positive"},
        {"target += laplace_marginal_tol(robust, (z, q[3]), 1, " PRIOR ", (z, 1e-8, 1, 1, 1, 1))",
         "no mode in 1 steps"},
    };
    for (int i = 0; i < COUNT_OF(failures); i++) {
        TestModel *model =
            test_try_model(arena_printf(test_arena(), program, failures[i][0], ""), (TestOptions){0});
        assert_true(!model->instance || test_evaluate(model, point) != BMOD_OK);
        assert_contains(model->error.text, failures[i][1]);
    }
    static const char *const mistakes[][2] = {
        {"target += laplace_marginal(robust, (z, q[3]), " PRIOR ")", "the size of its Hessian's blocks"},
        {"target += laplace_marginal(robust, z, 1, " PRIOR ")", "as a tuple"},
        {"target += laplace_marginal(robust, (z,), 1, " PRIOR ")", "to define real robust(vector, vector)"},
        {"y ~ laplace_marginal_poisson_log(z, z, 1, " PRIOR ")", "first takes an array of ints"},
        {"target += laplace_latent_rng(robust, (z, 1), 1, " PRIOR ")", "allowed only in"},
    };
    for (int i = 0; i < COUNT_OF(mistakes); i++)
        assert_contains(complaints(arena_printf(test_arena(), program, mistakes[i][0], "")), mistakes[i][1]);
}
