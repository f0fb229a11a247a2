/* Censoring, weights, distributions that are made from others, and outcomes that are text. */
#include "tests/short/density.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdio.h>

static double log_normal(double y, double mean) { return log(gsl_ran_ugaussian_pdf(y - mean)); }
static double below(double y, double mean) { return gsl_cdf_ugaussian_P(y - mean); }

static const char censored_rows[] =
    "y,code,top,w\n0.5,0,NA,2\n1,1,NA,0.5\n-1,-1,NA,1\n0,2,1.5,3\nNA,NA,NA,NA\n";
#define CENSORINGS "right_censored(code == 1) left_censored(code == -1) interval_censored(code == 2, top)"

TEST(censored_rows_count_as_probabilities_and_weights_as_powers) {
    const double a = 0.3;
    const Density got =
        logp_at("parameter a; y ~ normal(a, 1) " CENSORINGS " weighted(w);", censored_rows, "0.3\n");
    assert_close(got.values[0],
                 2 * log_normal(0.5, a) + 0.5 * log(1 - below(1, a)) + log(below(-1, a)) +
                     3 * log(below(1.5, a) - below(0, a)),
                 1e-12);
}

TEST(censoring_stays_within_a_truncation) {
    const double a = 0.3, low = below(-2, a), high = below(3, a);
    const Density got =
        logp_at("parameter a; y ~ normal(a, 1) T[-2, 3] " CENSORINGS ";", censored_rows, "0.3\n");
    assert_close(got.values[0],
                 log_normal(0.5, a) + log(high - below(1, a)) + log(below(-1, a) - low) +
                     log(below(1.5, a) - below(0, a)) - 4 * log(high - low),
                 1e-12);
}

TEST(censored_counts_lie_above_their_limit) {
    const char *table = "y\n2\n5\n";
    const double exact = log(gsl_ran_poisson_pdf(2, M_E));
    assert_close(logp_at("parameter a; y ~ poisson_log(a) right_censored(y == 5);", table, "1\n").values[0],
                 exact + log(gsl_cdf_poisson_Q(5, M_E)), 1e-12);
    assert_close(
        logp_at("parameter a; y ~ poisson_log(a) right_censored(y == 5, 4);", table, "1\n").values[0],
        exact + log(gsl_cdf_poisson_Q(4, M_E)), 1e-12);
}

TEST(whole_weights_are_repeated_rows_also_under_a_discrete_parameter) {
    const char *model =
        "parameter a; k ~ bernoulli(0.3); y ~ normal(a + k, 1) right_censored(c) weighted(w);";
    assert_same_density(logp_at(model, "y,c,w\n1,0,2\n2,1,1\n9,0,0\n", "0.4\n"),
                        logp_at(model, "y,c,w\n1,0,1\n1,0,1\n2,1,1\n", "0.4\n"));
}

TEST(misused_clauses_name_their_row) {
    const char *model =
        "a ~ normal(0, 1); y ~ normal(a, 1) right_censored(c) interval_censored(i, top) weighted(w);";
    assert_run_fails(model, "y,c,i,top,w\n1,0,0,NA,1\n2,7,0,NA,1\n",
                     "row 3: a censoring's condition must be 0 or 1");
    assert_run_fails(model, "y,c,i,top,w\n1,0,0,NA,1\n2,0,1,1,1\n",
                     "row 3: a censored interval must end above");
    assert_run_fails(model, "y,c,i,top,w\n1,0,0,NA,-1\n2,0,0,NA,1\n", "row 2: a weight must be 0 or more");
    assert_run_fails("a ~ normal(0, 1) weighted(2); y ~ normal(a, 1);", "y\n1\n",
                     "only data can be censored");
    assert_run_fails("a ~ normal(0, 1); y ~ normal(a, 1) weights(w);", "y\n1\n", "but not by 'weights'");
}

TEST(inflated_and_hurdle_distributions_have_their_densities) {
    const double rate = exp(0.2), zero = exp(-rate), three = gsl_ran_poisson_pdf(3, rate);
    assert_close(
        logp_at("parameter a; y ~ zero_inflated(poisson_log(a), 0.3);", "y\n0\n3\n", "0.2\n").values[0],
        log(0.3 + 0.7 * zero) + log(0.7 * three), 1e-12);
    assert_close(logp_at("parameter a; y ~ hurdle(poisson_log(a), 0.3);", "y\n0\n3\n", "0.2\n").values[0],
                 log(0.3) + log(0.7 * three / (1 - zero)), 1e-12);
    assert_close(logp_at("parameter a; y ~ hurdle(lognormal(a, 1), 0.3);", "y\n0\n3\n", "0.2\n").values[0],
                 log(0.3) + log(0.7 * gsl_ran_lognormal_pdf(3, 0.2, 1)), 1e-12);
    assert_close(
        logp_at("parameter a; y ~ zero_one_inflated(beta(exp(a), 2), 0.3, 0.2);", "y\n0\n1\n0.4\n", "0.2\n")
            .values[0],
        log(0.3 * 0.8) + log(0.3 * 0.2) + log(0.7 * gsl_ran_beta_pdf(0.4, rate, 2)), 1e-12);
    assert_close(logp_at("parameter a; y ~ shifted(lognormal(a, 1), 0.5);", "y\n3\n", "0.2\n").values[0],
                 log(gsl_ran_lognormal_pdf(2.5, 0.2, 1)), 1e-12);
    assert_run_fails("parameter a; y ~ shifted(normal(a, 1), 1);", "y\n1\n", "starts at 0");
}

TEST(text_outcomes_count_as_their_categories) {
    const char *nominal = "parameter a; y ~ categorical_logit([0, a, 2 * a]');";
    assert_same_density(logp_at(nominal, "y\nlow\nhigh\nmid\nmid\n", "0.4\n"),
                        logp_at(nominal, "y\n2\n1\n3\n3\n", "0.4\n"));
    const char *ordinal = "parameter a; y ~ ordered_logistic(a, [-1, 0, 2]');";
    const char *listed =
        arena_printf(test_arena(), "%s levels(y) = {\"none\", \"low\", \"mid\", \"high\"};", ordinal);
    assert_same_density(logp_at(listed, "y\nlow\nhigh\nmid\nmid\n", "0.4\n"),
                        logp_at(ordinal, "y\n2\n4\n3\n3\n", "0.4\n"));
    assert_run_fails(ordinal, "y\nlow\nhigh\n", "nothing tells the order");
    assert_run_fails(listed, "y\nlow\nhuge\n", "row 3, column 'y': 'huge' is none of the categories");
}

static TestRun compared(const char *first, const char *second) {
    const char *table = "y,c,w\n1,0,1\n3,1,2\n2,0,1\n4,0,1\n", *prior = "a ~ normal(1, 1);",
               *other = test_path("other");
    assert_int_equal(rename(fit_to_table(arena_printf(test_arena(), "%s %s", first, prior), table), other),
                     0);
    const TestRun run =
        BMOD("compare", other, fit_to_table(arena_printf(test_arena(), "%s %s", second, prior), table));
    TEST_RUN("rm", "-r", other);
    return run;
}

TEST(fits_are_compared_only_if_they_censor_and_weight_alike) {
    assert_contains(compared("y ~ poisson_log(a) right_censored(c);", "y ~ poisson_log(a);").err,
                    "Censor the same rows");
    assert_contains(compared("y ~ normal(a, 1);", "y ~ normal(a, 1) weighted(w);").err,
                    "row 2 has the weight");
    const TestRun run = compared("log(y) ~ normal(a, 1) right_censored(c) weighted(w);",
                                 "y ~ lognormal(a, 1) right_censored(c) weighted(w);");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "0.500");
}

TEST(censored_and_weighted_models_are_calibrated) {
    const TestRun run =
        BMOD("calibrate",
             test_file("m.bmod", "a ~ normal(0, 1); y ~ normal(a, 1) " CENSORINGS " weighted(w * 4);"),
             test_file("d.csv", censored_rows), "--seed", "1", "--simulations", "300", "--draws", "100");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, " ok\n");
}
