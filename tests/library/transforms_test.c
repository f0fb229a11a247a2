#include "tests/library/identities.h"

#include <math.h>

static const double tenths[] = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6}, pair[] = {0.3, -0.7};

static void assert_last_row(const TestModel *model, int order, const double *expected) {
    for (int j = 0; j < order; j++) assert_close(model->draw[j * order + order - 1], expected[j], 1e-8);
}

static TestModel *declared(const char *type, const double *point) {
    TestModel *model = TEST_MODEL(arena_printf(test_arena(), "parameters { %s x; }", type), 0);
    test_gradient_by_differences(model, point, 1e-8);
    assert_int_equal(test_generate(model, point), BMOD_OK);
    return model;
}

/* The values are those of Stan 2.39. */
TEST(transforms_give_the_values_of_stan) {
    TestModel *model = declared("sum_to_zero_vector[3]", pair);
    const double balanced[] = {-0.07364177, -0.49790584, 0.57154761},
                 shares[] = {0.28085161, 0.18374747, 0.53540091};
    for (int k = 0; k < 3; k++) assert_close(model->draw[k], balanced[k], 1e-8);
    assert_close(model->log_density, 0, 0);

    model = declared("simplex[3]", pair);
    for (int k = 0; k < 3; k++) assert_close(model->draw[k], shares[k], 1e-8);
    assert_close(model->log_density, -3.0395550028, 1e-10);

    model = declared("cholesky_factor_corr[4]", tenths);
    assert_last_row(model, 4, (double[]){0.37994896, 0.42746181, 0.44054932, 0.69197650});
    assert_close(model->log_density, -1.1706971690, 1e-10);

    model = declared("corr_matrix[4]", tenths);
    assert_last_row(model, 4, (double[]){0.29131261, 0.46890752, 0.63531049, 1});
    assert_close(model->log_density, -1.2112766729, 1e-10);

    model = declared("cov_matrix[3]", tenths);
    assert_last_row(model, 3, (double[]){0.44206837, 0.75492940, 3.73011692});
    assert_close(model->log_density, 4.5794415417, 1e-10);
}

TEST(transforms_of_every_type_go_there_and_back) {
    TestModel *model = TEST_MODEL(
        "parameters {\n"
        "  real<lower=-1> a; vector<upper=a>[2] b; matrix<lower=a, upper=a + 2>[2, 2] c;\n"
        "  real<offset=a, multiplier=3> d; array[2, 2] simplex[3] e; simplex[1] f; ordered[3] g;\n"
        "  positive_ordered[3] h; ordered[0] i; sum_to_zero_vector[4] j; sum_to_zero_matrix[3, 4] k;\n"
        "  array[2] cholesky_factor_corr[3] l; cholesky_factor_cov[4, 2] m; corr_matrix[4] n;\n"
        "  corr_matrix[1] o; cov_matrix[3] p; cov_matrix[0] q; row_stochastic_matrix[2, 3] r;\n"
        "  column_stochastic_matrix[3, 4] s;\n"
        "}\n",
        0);
    double *point = bmod_array_in(test_arena(), model->dimension),
           *back = bmod_array_in(test_arena(), model->dimension);
    for (int i = 0; i < model->dimension; i++) point[i] = sin(i * i + 1);
    test_gradient_by_differences(model, point, 1e-8);
    assert_int_equal(test_generate(model, point), BMOD_OK);
    if (!bmod_unconstrain(model->evaluator, model->draw, back, &model->error))
        fail_msg("%s", model->error.text);
    for (int i = 0; i < model->dimension; i++) assert_close(back[i], point[i], 1e-12);
}

/* Any Jacobian that one of these added would show in the target. */
TEST(transforms_can_be_called_without_their_jacobians) {
    static const Identity identities[] = {
        {"lower_bound_constrain(B, a) + upper_bound_constrain(B, C)", "a + C", 0},
        {"lower_upper_bound_constrain(vs, -1, s)[1]", "(s + 1) * inv_logit(vs[1]) - 1", 1},
        {"offset_multiplier_constrain(v, w, u)", "w + u .* v", 0},
        {"ordered_unconstrain(ordered_constrain(v))", "v", 0},
        {"positive_ordered_constrain(v)", "cumulative_sum(exp(v))", 0},
        {"unit_vector_constrain(v)", "v / norm2(v)", 1},
        {"simplex_unconstrain(simplex_constrain(vs))", "vs", 1},
        {"sum_to_zero_unconstrain(sum_to_zero_constrain(B))", "B", 0},
        {"stochastic_row_unconstrain(stochastic_row_constrain(B))", "B", 0},
        {"ones_row_vector(n + 1) * stochastic_column_constrain(B)", "ones_row_vector(m)", 0},
        {"cov_matrix_constrain(cov_matrix_unconstrain(S), n)", "S", 0},
        {"corr_matrix_constrain([a]', 2)", "[[1, tanh(a)], [tanh(a), 1]]", 0},
    };
    test_identities("", identities, COUNT_OF(identities));
}

TEST(transforms_called_by_hand_add_their_jacobians) {
    TestModel *model =
        TEST_MODEL("parameters { vector[2] y; }\n"
                   "transformed parameters { array[2] vector[3] x = simplex_jacobian({y, y}); }",
                   0);
    test_gradient_by_differences(model, pair, 1e-8);
    assert_close(model->log_density, 2 * -3.0395550028, 1e-10);
}
