/* A new row's outcomes are predicted given the others that it has. These models have no parameter but those
 * of their rows, so the right values follow from Bayes' rule for one row. */
#include "tests/course/course.h"

#include <math.h>
#include <string.h>

#define GIVEN(name) ("tests/faults/given/" name)

static const char *fit_of(const char *model, const char *n_draws) {
    return FIT("run", model, GIVEN("d.csv"), "--chains", "1", "--warmup", "20", "--draws", n_draws);
}

static double statistic(const json_t *rows, const char *outcome, int row, const char *key) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *it = json_array_get(rows, i);
        if (!strcmp(json_string_value(json_object_get(it, "outcome")), outcome) &&
            number_at(it, "row") == row)
            return number_at(it, key);
    }
    return NAN;
}

/* Given x, the true value has the mean x / 1.04 and the variance 0.04 / 1.04. Given y, its precision is 17.
 */
TEST(given_measurement_tells_of_the_true_value) {
    const char *fit = fit_of(GIVEN("measured.bmod"), "2000");
    const char *rows = test_file("new.csv", "x,y,w\n2,NA,0\nNA,NA,0\nNA,3,0\n2,3,0\n");
    const json_t *means = BMOD_JSON("predict", fit, rows, "--mean"), *drawn = BMOD_JSON("predict", fit, rows);
    const double y[] = {1 + 4 / 1.04, 1, 1, 1 + 4 / 1.04}, x[] = {0, 0, 16.0 / 17, 16.0 / 17};
    for (int i = 0; i < COUNT_OF(y); i++) {
        const double sd = sqrt(0.25 + 4 * (y[i] == 1 ? 1 : 0.04 / 1.04));
        assert_within(statistic(means, "y", i + 1, "mean"), y[i], 1e-6);
        assert_within(statistic(means, "x", i + 1, "mean"), x[i], 1e-6);
        assert_within(statistic(drawn, "y", i + 1, "mean"), y[i], 0.08 * sd);
        assert_within(statistic(drawn, "y", i + 1, "sd"), sd, 0.06 * sd);
    }
}

TEST(given_measurement_may_be_set_or_varied) {
    const char *fit = fit_of(GIVEN("measured.bmod"), "10");
    const json_t *along = BMOD_JSON("predict", fit, "--along", "x", "--set", "w=0");
    assert_int_equal(json_array_size(along), 50);
    assert_within(number_at(along, "49/mean"), 1 + 3 / 1.04, 1e-6);
    assert_within(number_at(BMOD_JSON("predict", fit, "--along", "w", "--set", "x=2"), "1/mean"),
                  2 + 4 / 1.04, 1e-6);
    assert_within(statistic(BMOD_JSON("predict", fit, "--set", "x=2", "--mean"), "y", 2, "mean"),
                  2 + 4 / 1.04, 1e-6);
    assert_within(
        statistic(BMOD_JSON("predict", fit, "--set", "x=2", "--set", "w=0", "--mean"), "y", 1, "mean"),
        1 + 4 / 1.04, 1e-6);
}

static double mean_given(const char *model, const char *setting, const char *outcome) {
    return statistic(BMOD_JSON("predict", fit_of(model, "10"), "--set", setting, "--mean"), outcome, 1,
                     "mean");
}

static double chance_of_class(double x, double variance) {
    return 1 / (1 + 0.7 / 0.3 * exp((2 - 2 * x) / variance));
}

TEST(given_outcome_tells_of_a_class) {
    assert_close(mean_given(GIVEN("classes.bmod"), "x=1.5", "y"), 1 + 4 * chance_of_class(1.5, 1), 1e-12);
    assert_close(mean_given(GIVEN("class-of-true-value.bmod"), "x=1.5", "y"),
                 1 + 4 * chance_of_class(1.5, 1.01), 1e-6);
    const json_t *drawn = BMOD_JSON("predict", fit_of(GIVEN("classes.bmod"), "4000"), "--set", "x=1.5");
    assert_within(statistic(drawn, "y", 1, "mean"), 1 + 4 * chance_of_class(1.5, 1), 0.15);
}

TEST(given_outcome_tells_of_parameters_of_any_shape) {
    assert_close(mean_given(GIVEN("precise.bmod"), "x=3", "y"), 1 + 2 * (3 - 203e-8), 1e-6);
    assert_close(mean_given(GIVEN("frailty.bmod"), "w=40", "y"), 5 * 42.0 / 5, 1e-5);
    assert_close(mean_given(GIVEN("transformed.bmod"), "x=4", "y"), log(4) / 1.25, 1e-6);
    assert_close(mean_given(GIVEN("overdispersed.bmod"), "x=2", "y"),
                 exp(2 / 1.2525 + (0.2525 / 1.2525 + 0.09) / 2), 2e-3);
    /* By R's integrate. */
    assert_close(mean_given(GIVEN("heavy-tails.bmod"), "x=1.5", "w"), 0.9460069, 1e-3);
}

TEST(given_mediator_is_used_and_a_missing_one_is_simulated) {
    const char *fit = FIT("run", GIVEN("mediator.bmod"), GIVEN("d.csv"));
    const json_t *rows = BMOD_JSON("predict", fit, test_file("new.csv", "x,w\n5,1\nNA,1\n"));
    assert_within(statistic(rows, "y", 1, "mean"), 11, 0.01);
    assert_within(statistic(rows, "y", 2, "mean"), 3, 0.1);
    assert_within(statistic(rows, "y", 2, "sd"), 2, 0.1);
    assert_within(statistic(BMOD_JSON("predict", fit, "--set", "x=5"), "y", 1, "mean"), 10, 0.01);
    assert_within(statistic(BMOD_JSON("predict", fit, "--set", "x=5", "--set", "w=3"), "y", 1, "mean"), 13,
                  0.01);
    assert_within(statistic(BMOD_JSON("predict", fit), "y", 1, "sd"), 2, 0.1);
    assert_contains(BMOD("predict", fit, "--set", "w=3", "--mean").err, "Give it a value");
}

TEST(given_mediator_fills_a_gap_and_may_be_centred) {
    const char *gaps = FIT("run", GIVEN("mediator.bmod"), test_file("d.csv", "x,y,w\n5,NA,1\n1,2,0\n"));
    assert_within(statistic(BMOD_JSON("predict", gaps, "--missing"), "y", 1, "mean"), 11, 0.01);
    const char *centred = FIT("run", GIVEN("centred-mediator.bmod"), GIVEN("d.csv"));
    assert_within(
        statistic(BMOD_JSON("predict", centred, test_file("new.csv", "x,w\n5,1\n")), "y", 1, "mean"), 8,
        0.01);
}

TEST(given_mediator_is_used_in_the_block_form) {
    const char *fit = FIT("run",
                          test_file("m.stan", "data { int N; vector[N] x, y, w; }\n"
                                              "model { x ~ normal(w, 1); y ~ normal(2 * x + w, 0.1); }"),
                          GIVEN("d.csv"));
    assert_within(
        statistic(BMOD_JSON("predict", fit, test_file("new.csv", "x,w\n5,1\nNA,1\n")), "y", 1, "mean"), 11,
        0.01);
}

TEST(given_count_rules_out_smaller_abundances) {
    const char *model =
        test_file("m.bmod", "w ~ binomial(n[row], 0.5); y ~ poisson(n[row]); n[row] ~ discrete_range(1, 3);");
    assert_close(mean_given(model, "w=2", "y"), (2 * 0.25 + 3 * 0.375) / 0.625, 1e-12);
}
