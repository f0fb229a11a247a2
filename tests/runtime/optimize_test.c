/* `optimize` against closed forms. */
#include "tests/support/test.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#define OPTIMIZE(source, ...) BMOD("optimize", test_file("model.stan", source), "--json", __VA_ARGS__)

static void release(void *json) { json_decref(json); }

static json_t *result_of(TestRun run) {
    json_t *result = json_loads(run.out, 0, NULL);
    assert_non_null(result);
    test_defer(release, result);
    return result;
}

static json_t *row_of(TestRun run, const char *name) {
    const json_t *rows = json_object_get(result_of(run), "variables");
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!strcmp(json_string_value(json_object_get(json_array_get(rows, i), "variable")), name))
            return json_array_get(rows, i);
    return NULL;
}

static void assert_estimate(TestRun run, const char *name, double value, double error) {
    assert_int_equal(run.status, 0);
    const json_t *row = row_of(run, name);
    assert_non_null(row);
    assert_close((json_number_value(json_object_get(row, "estimate")) - value) / error, 0, 1e-4);
    assert_close(json_number_value(json_object_get(row, "se")) / error, 1, 1e-4);
}

static const char *const binomial =
    "data { int y; } parameters { real<lower=0, upper=1> p; } model { y ~ binomial(20, p); }"
    "generated quantities { real log_odds = logit(p), noise = normal_rng(p, 1);"
    "                       int rare = bernoulli_rng(1e-9); }";

TEST(optimize_gives_a_proportion_and_its_log_odds) {
    TestRun run = OPTIMIZE(binomial, "--set", "y=5");
    assert_estimate(run, "p", 0.25, sqrt(0.25 * 0.75 / 20));
    assert_estimate(run, "log_odds", -log(3), sqrt(1.0 / 5 + 1.0 / 15));
    assert_close(json_number_value(json_object_get(result_of(run), "log_density")),
                 log(15504) + 5 * log(0.25) + 15 * log(0.75), 1e-9);
    assert_null(row_of(run, "noise"));
    assert_null(row_of(run, "rare"));
    assert_estimate(OPTIMIZE(binomial, "--set", "y=5", "--jacobian"), "log_odds", log(6.0 / 16),
                    sqrt(1.0 / 6 + 1.0 / 16));
}

/* The residuals are 1000 (1, -2, 0, 2, -1), and the predictor's sum of squares about its mean is 10. */
TEST(optimize_gives_least_squares_on_badly_scaled_data) {
    TestRun run =
        OPTIMIZE("parameters { real a, b; real<lower=0> sigma; }"
                 "model { 1000 * [2, 0, 3, 6, 4] ~ normal(a + b * [2001, 2002, 2003, 2004, 2005], sigma); }",
                 "--seed", "2");
    const double sigma = 1000 * sqrt(2);
    assert_estimate(run, "a", -2e6, sigma * sqrt(0.2 + 2003.0 * 2003 / 10));
    assert_estimate(run, "b", 1000, sigma / sqrt(10));
    assert_estimate(run, "sigma", sigma, sigma / sqrt(10));
}

TEST(optimize_gives_every_element_of_a_simplex) {
    TestRun run = OPTIMIZE("parameters { simplex[3] p; } model { {2, 3, 5} ~ multinomial(p); }", NULL);
    assert_estimate(run, "p[1]", 0.2, sqrt(0.2 * 0.8 / 10));
    assert_estimate(run, "p[3]", 0.5, sqrt(0.5 * 0.5 / 10));
}

TEST(optimize_takes_the_highest_maximum_unless_told_where_to_start) {
    const char *source = "parameters { real x; } model { target += log_mix(0.2, normal_lpdf(x | -1, 0.1),"
                         "                                                     normal_lpdf(x | 1, 0.1)); }";
    TestRun run = OPTIMIZE(source, NULL);
    assert_estimate(run, "x", 1, 0.1);
    assert_contains(run.err, "several maxima");
    assert_estimate(OPTIMIZE(source, "--init", test_file("init.json", "{\"x\": -1.05}")), "x", -1, 0.1);
}

static void assert_has_no_maximum(TestRun run, const char *culprits) {
    assert_int_equal(run.status, 1);
    assert_true(json_is_false(json_object_get(result_of(run), "converged")));
    assert_contains(run.err, arena_printf(test_arena(), "no smooth interior maximum in %s, so", culprits));
}

TEST(optimize_names_the_parameters_that_have_no_maximum) {
    assert_has_no_maximum(OPTIMIZE(binomial, "--set", "y=0"), "p");
    assert_has_no_maximum(
        OPTIMIZE("parameters { real a, b, c; } model { 1 ~ normal(a + b, 1); c ~ normal(0, 1); }", NULL),
        "a, b");
    assert_has_no_maximum(
        OPTIMIZE("parameters { real a, b; } model { a ~ normal(0, 1); target += b; }", NULL), "b");
    assert_has_no_maximum(OPTIMIZE("parameters { real a; } model { a ~ double_exponential(1, 1); }", NULL),
                          "a");
}
