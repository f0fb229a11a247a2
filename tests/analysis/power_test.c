/* Power and assurance against closed forms. A tolerance is about four standard errors of the share. */
#include "tests/course/course.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define POWER(model, ...) \
    BMOD_JSON("calibrate", test_file("m.bmod", model), "--seed", "1", "--simulations", "400", __VA_ARGS__)

static const char *two_groups(void) { return test_file("d.csv", "arm\ncontrol\ntreated\n"); }

/* R's power.t.test(n, 1, 1) gives 0.5620 for ten in each arm and 0.8690 for twenty. */
TEST(power_of_a_wide_prior_is_that_of_the_t_test) {
    const json_t *curve =
        POWER("y ~ normal(a[arm], exp(v)); a[arm] ~ normal(0, 100); v ~ normal(0, 10);", two_groups(),
              "--true", "a=[0, 1],v=0", "--hypothesis", "a[treated] - a[control]", "--sizes", "40,20");
    assert_within(number_at(curve, "0/hypotheses/0/power"), 0.5620, 0.1);
    assert_within(number_at(curve, "1/hypotheses/0/power"), 0.8690, 0.07);
    assert_int_equal(number_at(curve, "1/size"), 40);
}

static const char one_mean[] = "y ~ normal(m, 1 / sqrt(n)); m ~ normal(0, 1);";

/* With 3 for n, y is normal(0, 2 / sqrt(3)), and m given y is normal(3 y / 4, 1 / 2). */
TEST(assurance_of_a_condition_and_a_rope_matches_the_normal_model) {
    const json_t *curve = POWER(one_mean, "--set", "n=1", "--sizes", "n=3", "--hypothesis", "m > 0",
                                "--hypothesis", "m", "--rope", "-1,1", "--level", "0.8");
    const double spread = 0.75 * 2 / sqrt(3), reach = 0.5 * gsl_cdf_ugaussian_Pinv(0.9);
    assert_within(number_at(curve, "0/hypotheses/0/assurance"),
                  gsl_cdf_gaussian_Q(0.5 * gsl_cdf_ugaussian_Pinv(0.8), spread), 0.09);
    assert_within(number_at(curve, "0/hypotheses/1/assurance"), 2 * gsl_cdf_gaussian_Q(1 + reach, spread),
                  0.05);
    assert_within(number_at(curve, "0/hypotheses/2/assurance"), 1 - 2 * gsl_cdf_gaussian_Q(1 - reach, spread),
                  0.09);
    assert_within(number_at(curve, "0/hypotheses/1/sd"), 0.5, 0.01);
}

/* Each simulation's Bayes factor follows from its posterior, which is normal, however far the point. */
TEST(power_saves_each_simulation_with_its_bayes_factor) {
    const char *path = test_path("saved.csv");
    BMOD_JSON("calibrate", test_file("m.bmod", one_mean), "--seed", "1", "--simulations", "10", "--set",
              "n=9", "--hypothesis", "m != 0", "--save", path);
    int count = 0;
    for (const char *at = strstr(test_read(path), "m != 0"); at; at = strstr(at + 1, "m != 0"), count++) {
        char *end = NULL;
        const double mean = strtod(at + strlen("m != 0,NA,0,NA,"), &end), sd = strtod(end + 1, &end);
        const double probability = strtod(end + strlen(",NA,"), &end);
        assert_within(probability, 1 / (1 + sqrt(10) * exp(-5 * mean * mean)), 0.06);
        assert_within(sd, sqrt(0.1), 0.04);
        assert_int_equal(end[1], probability >= 0.95 ? '1' : '0');
    }
    assert_int_equal(count, 10);
    assert_contains(BMOD("calibrate", test_path("m.bmod"), "--set", "n=9", "--save", test_path("m.bmod")).err,
                    "m.bmod");
    assert_string_equal(test_read(test_path("m.bmod")), one_mean);
}

/* A subject's mean of two rows has the variance 1 + 1 / 2, and the arms stay balanced. */
TEST(power_adds_groups_with_all_their_rows) {
    const char *rows = test_file("d.csv", "id,x\na,0\na,0\nb,1\nb,1\nc,0\nc,0\nd,1\nd,1\n");
    const json_t *curve = BMOD_JSON("calibrate",
                                    test_file("m.bmod", "y ~ normal(m + b * x + u[id], 1); u[id] ~ normal(0, "
                                                        "1); m ~ normal(0, 100); b ~ normal(0, 100);"),
                                    rows, "--seed", "1", "--simulations", "20", "--true", "m=0,b=1",
                                    "--hypothesis", "b", "--sizes", "id=2,10");
    assert_within(number_at(curve, "0/hypotheses/0/sd"), sqrt(1.5 * 2), 0.05);
    assert_within(number_at(curve, "1/hypotheses/0/sd"), sqrt(1.5 * 2 / 5), 0.03);
}

TEST(power_resizes_the_arrays_of_the_block_form) {
    const json_t *curve = BMOD_JSON(
        "calibrate",
        test_file("m.stan", "data { int N; matrix[N, 2] X; vector[N] y; } parameters { vector[2] b; }"
                            "model { b ~ normal(0, 100); y ~ normal(X * b, 1); }"),
        test_file("d.json", "{\"N\": 2, \"X\": [[1, 0], [0, 2]], \"y\": [0, 0]}"), "--seed", "1",
        "--simulations", "20", "--hypothesis", "b", "--sizes", "8");
    assert_within(number_at(curve, "0/hypotheses/0/sd"), 0.5, 0.02);
    assert_within(number_at(curve, "0/hypotheses/1/sd"), 0.25, 0.01);
}

/* The pilot leaves m normal(1, 1 / 2), so a new y is normal(1, sqrt(1 / 4 + 1 / 3)). */
TEST(assurance_draws_the_effect_from_a_pilot) {
    const char *pilot =
        FIT("run", test_file("p.bmod", "y ~ normal(m, 0.5); m ~ normal(0, 100);"), "--set", "y=1");
    const json_t *result = POWER(one_mean, "--set", "n=3", "--pilot", pilot, "--hypothesis", "m > 0");
    assert_within(number_at(result, "hypotheses/0/assurance"),
                  gsl_cdf_gaussian_Q(0.5 * gsl_cdf_ugaussian_Pinv(0.95) / 0.75 - 1, sqrt(7.0 / 12)), 0.1);
}

/* Of 10 trials, 7 or more give k a probability above 0.6. */
TEST(power_of_an_exact_fit_weighs_its_states) {
    const json_t *result = POWER("y ~ binomial(10, k ? 0.7 : 0.5); k ~ bernoulli(0.5);", "--true", "k=1",
                                 "--hypothesis", "k == 1", "--level", "0.6");
    assert_within(number_at(result, "hypotheses/0/power"), gsl_cdf_binomial_Q(6, 0.7, 10), 0.1);
}

TEST(power_refuses_a_wrong_hypothesis_or_size) {
    const char *model = test_file("m.bmod", one_mean);
    assert_contains(BMOD("calibrate", model, "--set", "n=3", "--hypothesis", "mm > 0").err, "'mm'");
    assert_contains(BMOD("calibrate", model, "--set", "n=3", "--hypothesis", "m", "--sizes", "k=3").err,
                    "'k' is neither");
    assert_contains(BMOD("calibrate", model, "--set", "n=3", "--hypothesis", "m", "--sizes", "30").err,
                    "as in n=20,40");
    assert_contains(BMOD("calibrate", model, "--set", "n=3", "--hypothesis", "m", "--sizes", "n=2.5").err,
                    "whole number");
}
