/* A density is compared with a probability by the probability of its rounding interval. */
#include "tests/course/course.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#define INPUT(name) "tests/faults/scales/" name

static const char *fit_on(const char *model, const char *data) {
    return FIT("run", arena_printf(test_arena(), INPUT("%s"), model),
               arena_printf(test_arena(), INPUT("%s"), data));
}

static const char *formula_fit(const char *formula, const char *data, const char *family) {
    return FIT("formula", formula, data, "--family", family, "--model", test_path(family));
}

static void assert_refused(const char *command, const char *one, const char *other, const char *reason) {
    const TestRun run = BMOD(command, one, other);
    assert_int_equal(run.status, 1);
    assert_contains(run.err, reason);
}

TEST(scales_rank_a_logistic_model_above_a_linear_one) {
    const char *linear = formula_fit("y ~ x", INPUT("bin.csv"), "gaussian"),
               *logistic = formula_fit("y ~ x", INPUT("bin.csv"), "bernoulli");
    const json_t *scores = BMOD_JSON("compare", linear, logistic);
    assert_within(number_at(scores, "0/elpd_loo"), -41.7, 0.3);
    assert_within(number_at(scores, "1/elpd_loo"), -35.7, 0.2);
    assert_true(number_at(scores, "1/weight") > 0.9);
    const TestRun run = BMOD("evidence", linear, logistic);
    assert_contains(run.out, arena_printf(test_arena(), "times as likely under %s", logistic));
    assert_contains(run.out, "probability of rounding");
    assert_int_equal(BMOD("report", linear, logistic, "-o", test_path("page.html")).status, 0);
    assert_contains(test_read(test_path("page.html")), "probability of rounding");
}

TEST(scales_round_through_the_transform_of_an_outcome) {
    const json_t *scores = BMOD_JSON("compare", formula_fit("log1p(y) ~ x", INPUT("cnt.csv"), "gaussian"),
                                     formula_fit("y ~ x", INPUT("cnt.csv"), "poisson"));
    assert_within(number_at(scores, "0/elpd_loo"), -189.0, 0.2);
    assert_within(number_at(scores, "1/rank"), 1, 0);
}

/* The values are from R: pnorm over each interval, averaged with weights of 1 / dnorm. */
static void assert_scores(const char *const *models, int count, double want) {
    const char *counts = fit_on("poisson.bmod", "cnt.csv");
    for (int m = 0; m < count; m++)
        assert_within(number_at(BMOD_JSON("compare", fit_on(models[m], "cnt.csv"), counts), "0/elpd_loo"),
                      want, 0.3);
}

TEST(scales_give_one_score_to_each_transform_of_a_normal) {
    static const char *const models[] = {"normal.bmod", "negated.bmod", "standardised.bmod",
                                         "standardised.stan"};
    assert_scores(models, COUNT_OF(models), -198.6);
}

TEST(scales_give_one_score_to_each_spelling_of_a_normal) {
    static const char *const models[] = {"glm.stan", "log_lik.stan", "mixture.stan", "own_cdf.bmod",
                                         "wrapped.bmod"};
    assert_scores(models, COUNT_OF(models), -198.6);
}

TEST(scales_round_vectors_sums_over_classes_and_roots_at_zero) {
    static const char *const models[] = {"vectorised.stan", "twins.bmod", "sqrt.bmod"};
    assert_scores(models, COUNT_OF(models), -189.0);
}

TEST(scales_round_all_densities_where_a_transform_makes_one_infinite) {
    const char *root = fit_on("sqrt.bmod", "cnt.csv"), *normal = fit_on("normal.bmod", "cnt.csv");
    const json_t *scores = BMOD_JSON("compare", root, normal);
    assert_within(number_at(scores, "0/elpd_loo"), -189.0, 0.3);
    assert_true(json_is_true(json_object_get(json_array_get(scores, 1), "rounded")));
    assert_contains(BMOD("evidence", root, normal).out, "no finite density at row 2");
    assert_refused("compare", fit_on("sqrt.bmod", "amounts.csv"), fit_on("normal.bmod", "amounts.csv"),
                   "Shift the outcome");
}

TEST(scales_round_a_truncated_density_and_a_hurdle) {
    assert_scores(&(const char *){"truncated.bmod"}, 1, -187.6);
    assert_scores(&(const char *){"hurdle.bmod"}, 1, -190.2);
}

static double log_between(double low, double high, double mean, double sd) {
    return log(gsl_cdf_gaussian_P(high - mean, sd) - gsl_cdf_gaussian_P(low - mean, sd));
}

TEST(scales_give_the_end_categories_their_tails) {
    double want = log_between(-1e3, 0.5, 2, 1.5) + log_between(3.5, 1e3, 2, 1.5);
    for (int y = 1; y <= 3; y++) want += log_between(y - 0.5, y + 0.5, 2, 1.5);
    const char *normal = fit_on("fixed_normal.bmod", "trials.csv"),
               *rivals[] = {fit_on("fixed_binomial.bmod", "trials.csv"),
                            fit_on("fixed_ordinal.bmod", "trials.csv")};
    for (int r = 0; r < COUNT_OF(rivals); r++) {
        assert_close(number_at(BMOD_JSON("evidence", normal, rivals[r]), "0/log_evidence"), want, 1e-10);
        assert_close(number_at(BMOD_JSON("compare", normal, rivals[r]), "0/elpd_loo"), want, 1e-10);
    }
    assert_refused("compare", fit_on("proportion.bmod", "trials.csv"), rivals[0],
                   "an outcome in its own right");
}

TEST(scales_round_only_the_outcome_that_meets_a_mass) {
    const double want = log_between(-1e3, 0.5, 1, 1) + log_between(0.5, 1.5, 1, 1) +
                        log_between(1.5, 2.5, 1, 1) - (1.25 * 1.25 + 0.5 * 0.5 + 0.75 * 0.75) / 2 -
                        1.5 * log(2 * M_PI);
    const json_t *result =
        BMOD_JSON("evidence", fit_on("two_normals.bmod", "two.csv"), fit_on("two_counts.bmod", "two.csv"));
    assert_close(number_at(result, "0/log_evidence"), want, 1e-10);
}

TEST(scales_refuse_a_density_that_cannot_be_rounded) {
    const char *counts = fit_on("poisson.bmod", "cnt.csv");
    assert_refused("compare", fit_on("no_cdf.bmod", "cnt.csv"), counts, "Define bell_lcdf");
    assert_refused("evidence", fit_on("own_jacobian.stan", "cnt.csv"), counts, "holds a formula of y");
    assert_refused("compare", fit_on("formula_log_lik.stan", "cnt.csv"), counts, "holds a formula of y");
}

TEST(scales_refuse_a_mass_or_a_tail_where_the_rival_has_a_density) {
    const char *hurdle = fit_on("hurdle.bmod", "amounts.csv"), *normal = fit_on("normal.bmod", "amounts.csv");
    assert_refused("compare", hurdle, normal, "gives row 1 a density and the second a probability");
    assert_refused("evidence", hurdle, normal, "gives row 1 a density and the second a probability");
    assert_int_equal(BMOD("compare", hurdle, hurdle).status, 0);
    assert_refused("compare", fit_on("censored.stan", "cnt.csv"), fit_on("normal.bmod", "cnt.csv"),
                   "Censor the same rows");
}
