/* Simulations are of the model that was fitted. */
#include "tests/course/course.h"

#include <math.h>

#define BOUND(name) "tests/faults/declared-bound/" name

static double mean_of_rows(const json_t *rows) {
    double sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) sum += number_at(json_array_get(rows, i), "mean");
    return sum / (double)json_array_size(rows);
}

TEST(simulation_ignores_a_bound_that_the_likelihood_ignores) {
    static const char *const models[] = {BOUND("m.bmod"), BOUND("m.stan")};
    for (int i = 0; i < COUNT_OF(models); i++) {
        const json_t *rows = BMOD_JSON("predict", FIT("run", models[i], BOUND("d.csv")));
        assert_within(mean_of_rows(rows), 1.057, 0.02);
        assert_true(number_at(rows, "0/lower") < 0);
    }
}

TEST(simulation_obeys_a_truncation_and_no_declared_bound) {
    static const struct {
        const char *model;
        double mean;
    } cases[] = {{"data real<lower=0> y; y ~ normal(0, 1) T[0, ];", 0.79788},
                 {"data int<upper=3> y; y ~ poisson(3);", 3},
                 {"data real<upper=2> y; log(y) ~ normal(0, 0.5);", 1.13315}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *fit = FIT("run", test_file("m.bmod", cases[i].model), test_file("d.csv", "y\n1\n2\n"));
        assert_within(mean_of_rows(BMOD_JSON("predict", fit)), cases[i].mean, 0.03);
    }
}

static void assert_calibrated(const char *model) {
    const json_t *result = BMOD_JSON("calibrate", model, test_file("d.csv", "y\n1\n2\n"), "--seed", "1");
    assert_close(number_at(result, "failed"), 0, 0);
    assert_string_equal(json_string_value(json_object_get(result, "verdict")), "passes");
}

TEST(calibration_fits_simulated_data_beyond_a_declared_bound) {
    assert_calibrated(BOUND("m.bmod"));
    assert_calibrated(BOUND("m.stan"));
}

TEST(calibration_draws_again_what_the_model_rules_out) {
    assert_calibrated(BOUND("reject.stan"));
    assert_calibrated(BOUND("transformed.stan"));
}

TEST(simulated_counts_may_pass_the_ints) {
    static const char *const likelihoods[] = {"poisson(exp(a))", "poisson_log(a)",
                                              "neg_binomial_2(exp(a), 100)", "neg_binomial_2_log(a, 100)",
                                              "neg_binomial(100, 100 / exp(a))"};
    for (int i = 0; i < COUNT_OF(likelihoods); i++) {
        const char *model = arena_printf(test_arena(), "y ~ %s; a ~ discrete([40]);", likelihoods[i]);
        const json_t *rows = BMOD_JSON(
            "predict", FIT("run", test_file("m.bmod", model), test_file("d.csv", "y\n1\n"), "--prior"));
        assert_close(number_at(rows, "0/mean"), exp(40), 0.003);
        assert_close(number_at(rows, "0/sd"), i < 2 ? exp(20) : exp(40) / 10, 0.03);
    }
}

TEST(prior_predictions_of_a_count_regression_take_an_outlying_predictor) {
    const char *rows = "y,x\n3,1000\n";
    for (int i = 0; i < 60; i++) rows = arena_printf(test_arena(), "%s%d,%d\n", rows, i % 4, i % 7);
    const char *fit = FIT("formula", "y ~ x", test_file("d.csv", rows), "--family", "poisson", "--prior",
                          "--model", test_path("m.bmod"));
    assert_true(number_at(BMOD_JSON("predict", fit), "0/upper") > INT32_MAX);
}
