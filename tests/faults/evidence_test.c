/* Evidences and Savage-Dickey ratios whose right values are known. */
#include "tests/course/course.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

#define INPUT(name) ("tests/faults/evidence/" name)

static const char *fit_with(const char *model, const char *setting) {
    return FIT("run", arena_printf(test_arena(), INPUT("%s"), model), "--set", setting);
}

static void assert_evidence(const char *fit, double want, double n_errors, double largest_error) {
    const json_t *result = BMOD_JSON("evidence", fit);
    assert_within(number_at(result, "0/error"), 0, largest_error);
    assert_within(number_at(result, "0/log_evidence"), want, n_errors * number_at(result, "0/error"));
}

TEST(evidence_follows_a_curved_tail_that_the_fit_neglects) {
    const char *fit = test_path("fit");
    assert_int_equal(BMOD("run", INPUT("curve.stan"), "--set", "y=0", "--seed", "7", "-o", fit).status, 0);
    assert_evidence(fit, -log(2 * M_PI) / 2, 3, 0.1);
}

TEST(evidence_states_an_honest_error_on_ridges_funnels_and_heavy_tails) {
    static const char *const models[] = {"banana.stan", "sharp.stan",  "product.stan",
                                         "funnel.stan", "cauchy.stan", "heavy_pair.stan"};
    for (int m = 0; m < COUNT_OF(models); m++)
        assert_evidence(fit_with(models[m], "y=0"), -log(2 * M_PI) / 2, 3.5, 0.1);
}

TEST(evidence_renormalises_a_prior_that_rejection_cuts) {
    double integral = 0;
    for (int step = 0; step < 8000; step++) {
        const double s = (step + 0.5) / 1000;
        integral += gsl_ran_ugaussian_pdf(s - 0.5) * gsl_ran_gaussian_pdf(2, s) / 1000;
    }
    static const char *const models[] = {"declared.stan", "undeclared.stan", "rejected.stan",
                                         "derived_bound.stan", "sum_of_two.bmod"};
    for (int m = 0; m < COUNT_OF(models); m++)
        assert_evidence(fit_with(models[m], "y=2"), log(integral / gsl_cdf_ugaussian_P(0.5)), 4, 0.01);
}

TEST(evidence_takes_neither_overflow_nor_impossible_data_for_a_cut) {
    /* The likelihood of a log rate integrates to 1 / y, and the prior is flat across it. */
    assert_evidence(fit_with("vague.bmod", "y=2"), log(gsl_ran_gaussian_pdf(0, 1000) / 2), 4, 0.01);
    assert_evidence(fit_with("shifted.bmod", "y=2"), log(gsl_cdf_lognormal_P(2, 0, 1) / 4), 4, 0.1);
    assert_evidence(fit_with("impossible.stan", "y=2"), -2 - M_LN2, 4, 0.1);
}

static void assert_one_exact_evidence(const char *fit, double want) {
    assert_close(number_at(BMOD_JSON("summary", fit), "log_evidence"), want, 1e-12);
    assert_close(number_at(BMOD_JSON("evidence", fit), "0/log_evidence"), want, 1e-12);
}

TEST(evidence_of_an_exact_fit_has_its_jacobian_in_every_command) {
    static const double y[] = {2.5, 0.7, 6.1, 3};
    double grid = 0, classes = 0;
    for (int m = 0; m <= 2; m++) {
        double product = 1.0 / 3;
        for (int i = 0; i < COUNT_OF(y); i++) product *= gsl_ran_lognormal_pdf(y[i], m, 1);
        grid += product;
    }
    for (int i = 0; i < COUNT_OF(y); i++)
        classes += log(0.7 * gsl_ran_lognormal_pdf(y[i], 0, 1) + 0.3 * gsl_ran_lognormal_pdf(y[i], 1, 1));
    const char *fit = test_path("grid"), *shown = arena_printf(test_arena(), "%.5f", log(grid));
    assert_contains(BMOD("run", INPUT("grid.bmod"), INPUT("positive.csv"), "-o", fit).out,
                    arena_printf(test_arena(), "(log %.10g)", log(grid)));
    assert_one_exact_evidence(fit, log(grid));
    assert_close(number_at(BMOD_JSON("sensitivity", fit, "--vary", "s=1"), "0/log_evidence"), log(grid),
                 1e-12);
    assert_int_equal(BMOD("report", fit, "-o", test_path("page.html")).status, 0);
    assert_contains(test_read(test_path("page.html")), shown);
    assert_one_exact_evidence(FIT("run", INPUT("classes.bmod"), INPUT("positive.csv")), classes);
    assert_one_exact_evidence(fit_with("fixed.bmod", "y=2"), log(gsl_ran_lognormal_pdf(2, 0, 1)));
    assert_one_exact_evidence(fit_with("fixed.stan", "y=2"), log(gsl_ran_lognormal_pdf(2, 0, 1)));
}

TEST(evidence_that_an_older_fit_stored_without_its_jacobian_is_named_so) {
    const json_t *summary = BMOD_JSON("summary", INPUT("version-2"));
    assert_null(json_object_get(summary, "log_evidence"));
    assert_close(number_at(summary, "log_evidence_without_jacobian"), log(gsl_ran_ugaussian_pdf(M_LN2)),
                 1e-12);
    assert_close(number_at(BMOD_JSON("evidence", INPUT("version-2")), "0/log_evidence"),
                 log(gsl_ran_lognormal_pdf(2, 0, 1)), 1e-12);
}

static void assert_factor(const char *fit, const char *hypothesis, double want, double tolerance) {
    assert_within(number_at(BMOD_JSON("hypothesis", fit, hypothesis), "0/bayes_factor") / want, 1, tolerance);
}

TEST(savage_dickey_is_right_beyond_the_draws_and_at_bounds) {
    const char *fit = fit_with("mean.bmod", "y=4.2");
    const double marginal = gsl_ran_gaussian_pdf(4.2, M_SQRT2);
    assert_factor(fit, "d == 0", gsl_ran_ugaussian_pdf(4.2) / marginal, 0.04);
    assert_factor(fit, "d == -2", gsl_ran_ugaussian_pdf(6.2) / marginal, 0.04);
    assert_factor(fit_with("half.bmod", "y=4.2"), "d == 0",
                  gsl_ran_ugaussian_pdf(4.2) / (2 * marginal * gsl_cdf_gaussian_P(4.2, M_SQRT2)), 0.04);
    assert_factor(fit_with("chance.bmod", "y=16"), "p == 0.3", 21 * gsl_ran_binomial_pdf(16, 0.3, 20), 0.04);
    assert_factor(fit_with("rate.bmod", "y=1"), "r == 6", 4 * gsl_ran_poisson_pdf(1, 6), 0.04);
    assert_factor(fit_with("heavy.bmod", "y=3"), "d == -10",
                  gsl_ran_cauchy_pdf(13, 1) / gsl_ran_cauchy_pdf(3, 2), 0.06);
}

static double factor_by_evidence(const char *null, const char *full) {
    return number_at(BMOD_JSON("evidence", null, full), "0/bayes_factor");
}

TEST(savage_dickey_agrees_with_the_evidence_where_the_scale_is_unknown) {
    const char *full = FIT("run", INPUT("spread.bmod"), INPUT("far.csv"));
    assert_factor(full, "d == 0",
                  factor_by_evidence(FIT("run", INPUT("spread_null.bmod"), INPUT("far.csv")), full), 0.15);
    assert_contains(BMOD("hypothesis", full, "d == -8").err, "too few draws");
}

TEST(savage_dickey_renormalises_a_prior_that_rejection_cuts) {
    const char *counts = "tests/faults/scales/cnt.csv", *full = FIT("run", INPUT("linear_rate.bmod"), counts);
    assert_factor(full, "b == 0", factor_by_evidence(FIT("run", INPUT("constant_rate.bmod"), counts), full),
                  0.06);
    assert_contains(BMOD("hypothesis", FIT("run", INPUT("flat_cut.bmod"), counts), "b == 0").err,
                    "is cut off there");
}
