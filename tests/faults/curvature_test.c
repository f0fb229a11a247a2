/* Hessians by differences, against exact ones. */
#include "runtime/sampler/curvature.h"
#include "tests/support/model.h"

#include <jansson.h>
#include <math.h>

static const double *gradient_at_trial(void *context) {
    TestModel *model = context;
    const BmodStatus status = bmod_log_density_checked(model->evaluator, model->draw, model->gradient,
                                                       bmod_array_in(test_arena(), 1));
    return status == BMOD_OK ? model->gradient : NULL;
}

/* Of two parameters. Each error is relative to the curvatures along the axes concerned. */
static void check_hessian(TestModel *model, const double *point, const double *exact, double tolerance) {
    assert_int_equal(test_evaluate(model, point), BMOD_OK);
    const double gradient[] = {model->gradient[0], model->gradient[1]}, vector[] = {1, -2};
    model->draw = bmod_array_in(test_arena(), 2);
    const BmodCurvature problem = {gradient_at_trial, model, model->draw,     2, point,
                                   gradient,          1e-10, model->evaluator};
    double hessian[4] = {0}, product[2] = {0};
    assert_true(bmod_hessian(&problem, hessian) && bmod_hessian_times(&problem, vector, product));
    for (int64_t i = 0; i < 2; i++) {
        double wanted = 0, size = 0;
        for (int64_t j = 0; j < 2; j++) {
            const double element = exact[2 * i + j];
            assert_close((hessian[2 * i + j] - element) / sqrt(fabs(exact[3 * i] * exact[3 * j])), 0,
                         tolerance);
            wanted += element * vector[j];
            size += fabs(element * vector[j]);
        }
        assert_close((product[i] - wanted) / size, 0, tolerance);
    }
}

TEST(curvature_of_a_logistic_slope_is_exact_in_any_units) {
    const BmodModel *compiled = test_compile(
        "data { real unit; } parameters { real a; real b; }"
        "model { for (i in 1:20) i % 3 == 0 ~ bernoulli_logit(a + b * unit * (1 + i / 100.0)); }",
        (TestOptions){0});
    static const double units[] = {1e-9, 1e-4, 1, 5e4, 1e9}, slopes[] = {0, 0.7, -30};
    for (int u = 0; u < COUNT_OF(units); u++)
        for (int s = 0; s < COUNT_OF(slopes); s++) {
            const double point[] = {-slopes[s], slopes[s] / units[u]};
            double exact[4] = {0};
            for (int i = 1; i <= 20; i++) {
                const double x = units[u] * (1 + i / 100.0), p = 1 / (1 + exp(-point[0] - point[1] * x));
                for (int k = 0; k < 4; k++) exact[k] -= p * (1 - p) * pow(x, (k > 0) + (k > 2));
            }
            check_hessian(test_instantiate(compiled, arena_printf(test_arena(), "{\"unit\": %g}", units[u])),
                          point, exact, 1e-9);
        }
}

TEST(curvature_is_found_for_parameters_of_opposite_scales) {
    TestModel *model =
        TEST_MODEL("parameters { real a; real b; } model { a ~ logistic(0, 1e-9); b ~ logistic(0, 1e9); }");
    const double peak = -2 * exp(1) / pow(1 + exp(1), 2);
    check_hessian(model, (double[]){1e-9, 1e9}, (double[]){peak * 1e18, 0, 0, peak * 1e-18}, 1e-8);
    check_hessian(model, (double[]){0, 0}, (double[]){-0.5e18, 0, 0, -0.5e-18}, 1e-6);
}

TEST(curvature_is_found_beside_the_edges_of_a_domain) {
    TestModel *model = TEST_MODEL("parameters { real a; real b; }"
                                  "model { if (b > 1) reject(\"beyond\"); target += 3 * log(a) - exp(b); }");
    for (int digits = 1; digits < 16; digits += 3) {
        const double gap = pow(10, -digits);
        check_hessian(model, (double[]){gap, 1 - gap}, (double[]){-3 / gap / gap, 0, 0, -exp(1 - gap)}, 1e-7);
    }
}

TEST(curvature_is_found_far_out_in_a_funnel_and_beside_a_corner) {
    TestModel *funnel = TEST_MODEL("parameters { real x; real<lower=0> s; } model { x ~ normal(5, s); }");
    for (int log_s = -12; log_s <= 12; log_s += 6) {
        const double x = 5 + exp(log_s), gap = x - 5, precision = exp(-2 * log_s),
                     mixed = 2 * gap * precision;
        check_hessian(funnel, (double[]){x, log_s}, (double[]){-precision, mixed, mixed, -gap * mixed}, 1e-6);
    }
    check_hessian(TEST_MODEL("parameters { vector[2] x; } model { target += -sum(abs(x)) - dot_self(x); }"),
                  (double[]){1e-5, -0.01}, (double[]){-2, 0, 0, -2}, 1e-8);
}

/* Two groups of 20, with 5 and 12 successes: the slope is the difference of their log odds, over their
 * distance. */
TEST(curvature_gives_optimize_the_standard_error_of_a_slope_in_timestamps) {
    const char *model = test_file("m.stan", "parameters { real a; real b; } model {"
                                            "{5, 12} ~ binomial_logit(20, a + b * [1.7e9, 1.7e9 + 2e4]); }");
    json_t *result = json_loads(BMOD("optimize", model, "--json").out, 0, NULL);
    double slope = NAN, error = NAN;
    json_unpack(result, "{s[{}{sFsF}]}", "variables", "estimate", &slope, "se", &error);
    json_decref(result);
    assert_close(slope * 2e4, log(12.0 / 8) - log(5.0 / 15), 1e-5);
    assert_close(error * 2e4, sqrt(1.0 / 5 + 1.0 / 15 + 1.0 / 12 + 1.0 / 8), 1e-6);
}

static void assert_exact_hessian(const char *source, const double *point, const double *exact) {
    TestModel *model = TEST_MODEL(source, .wants_hessian = true);
    for (int i = 0; i < 2; i++) {
        double product[2] = {0};
        assert_true(bmod_exact_hessian_times(model->evaluator, point, (double[]){i == 0, i == 1}, product));
        for (int j = 0; j < 2; j++) assert_close(product[j], exact[2 * i + j], 1e-14);
    }
}

TEST(hessians_are_exact_through_constraints_and_data_matrices) {
    const double m = 0.3, u = -0.4, z = (1.5 - m) * exp(-u), cross = -2 * z * exp(-u);
    assert_exact_hessian("parameters { real m; real<lower=0> s; } model { 1.5 ~ normal(m, s); }",
                         (double[]){m, u}, (double[]){-exp(-2 * u), cross, cross, -2 * z * z});

    double sums[4] = {0};
    for (int n = 1; n <= 400; n++) {
        const double x[] = {n % 3 == 0, sin(n)};
        for (int k = 0; k < 4; k++) sums[k] -= exp(m * x[0] + u * x[1]) * x[k / 2] * x[k % 2] / 400;
    }
    assert_exact_hessian("transformed data { matrix[400, 40] X = rep_matrix(0, 400, 40);"
                         "  for (n in 1:400) { X[n, 1] = n % 3 == 0; X[n, 2] = sin(n); } }"
                         "parameters { vector[2] b; }"
                         "model { target += -mean(exp(X * append_row(b, rep_vector(0, 38)))); }",
                         (double[]){m, u}, sums);
}

/* At 0 the adjoint of the branch is 0, and its special case has no curvature. */
TEST(hessians_are_right_where_a_gradient_has_a_special_case) {
    TestModel *model = TEST_MODEL("parameters { real a, b; }"
                                  "model { target += -square(b > -1 ? expm1(a) : b) - abs(b)^2; }",
                                  .wants_hessian = true);
    check_hessian(model, (double[]){0, 0}, (double[]){-2, 0, 0, -2}, 1e-8);
}
