/* Effects and averages. Each model derives the right value itself, so the two can be compared in the same
 * draws. */
#include "tests/course/course.h"
#include "tests/faults/shell.h"

#include <math.h>
#include <string.h>

static const char rows[] = "tests/faults/groups/d.csv";
static const double ROUNDING = 1e-11, DIFFERENCES = 1e-7, QUADRATURE = 1e-5;

typedef struct {
    const char *path;
    const json_t *summary;
} Fitted;

static Fitted fitted_to(const char *data, const char *model) {
    const char *path =
        FIT("run", test_file("m.bmod", model), data, "--chains", "1", "--warmup", "100", "--draws", "50");
    return (Fitted){path, BMOD_JSON("summary", path, "--all")};
}

static Fitted fitted(const char *model) { return fitted_to(rows, model); }

static void assert_row_is(const json_t *results, size_t index, Fitted fit, const char *derived,
                          double tolerance) {
    const json_t *row = json_array_get(results, index);
    print_message("%s\n", derived);
    assert_close(number_at(row, "mean"), statistic_of(fit.summary, derived, "mean"), tolerance);
    assert_close(number_at(row, "lower"), statistic_of(fit.summary, derived, "q2.5"), tolerance);
    assert_close(number_at(row, "upper"), statistic_of(fit.summary, derived, "q97.5"), tolerance);
}

static const char *text_at(const json_t *results, size_t index, const char *key) {
    return json_string_value(json_object_get(json_array_get(results, index), key));
}

#define EFFECTS(fit, ...) BMOD_JSON("effects", (fit).path, __VA_ARGS__)
#define PREDICT(fit, ...) BMOD_JSON("predict", (fit).path, __VA_ARGS__)
#define PRIORS "a ~ normal(0, 1); b ~ normal(0, 1); c ~ normal(0, 1);"

TEST(effects_of_a_number_are_its_average_slope) {
    const Fitted fit = fitted(
        "(y > 11) ~ bernoulli_logit(eta); eta = a + b * (x - mean(x)) + c * x^2 * u / 10;" PRIORS
        "p = inv_logit(eta); link = b + c * x * u / 5; slope = p * (1 - p) * link;"
        "want = mean(slope); want_link = mean(link); weighted = sum(id * slope) / sum(id);"
        "ratio = exp(want / mean(p)); odds = exp(want / (mean(p) * (1 - mean(p))));"
        "second = sum(slope * (cond == \"b\")) / sum(cond == \"b\");"
        "q = inv_logit(a + b * (2 - mean(x)) + c * 0.4 * u); at_2 = mean(q * (1 - q) * (b + c * 0.4 * u));");
    assert_row_is(EFFECTS(fit, "x"), 0, fit, "want", ROUNDING);
    assert_null(strstr(BMOD("effects", fit.path, "x").err, "central difference"));
    assert_row_is(EFFECTS(fit, "x", rows), 0, fit, "want", ROUNDING);
    assert_row_is(EFFECTS(fit, "x", "--link"), 0, fit, "want_link", ROUNDING);
    assert_row_is(EFFECTS(fit, "x", "--weights", "id"), 0, fit, "weighted", ROUNDING);
    assert_row_is(EFFECTS(fit, "x", "--ratio"), 0, fit, "ratio", ROUNDING);
    assert_row_is(EFFECTS(fit, "x", "--odds-ratio"), 0, fit, "odds", ROUNDING);
    assert_row_is(EFFECTS(fit, "x", "--by", "cond"), 1, fit, "second", ROUNDING);
    assert_row_is(EFFECTS(fit, "x", "--set", "x=2"), 0, fit, "at_2", ROUNDING);
}

TEST(effects_through_a_matrix_factorisation_come_from_differences) {
    const Fitted fit = fitted(
        "y ~ normal(a + b * cholesky_decompose(diag_matrix(rep_vector(1 + x, 12)))[1, 1] + c, 3);" PRIORS
        "want = mean(b * 0.5 / sqrt(1 + x));");
    assert_row_is(EFFECTS(fit, "x"), 0, fit, "want", DIFFERENCES);
    assert_contains(BMOD("effects", fit.path, "x").err, "central difference");
}

TEST(effects_of_a_factor_are_contrasts_of_averages) {
    const Fitted fit =
        fitted("k ~ poisson(exp(m[s] + b * x)); m[s] ~ normal(0, 2); b ~ normal(0, 1);"
               "first = mean(exp(m[\"s1\"] + b * x)); second = mean(exp(m[\"s2\"] + b * x));"
               "third = mean(exp(m[\"s3\"] + b * x)); want = second - first; last = third - second;"
               "reversed = first - third; ratio = exp(m[\"s2\"] - m[\"s1\"]); step = exp(3 * b);");
    const json_t *contrasts = EFFECTS(fit, "s");
    assert_string_equal(text_at(contrasts, 0, "contrast"), "s2 - s1");
    assert_row_is(contrasts, 0, fit, "want", ROUNDING);
    assert_row_is(EFFECTS(fit, "s", "--values", "s1,s2,s3", "--pairs"), 2, fit, "last", ROUNDING);
    assert_row_is(EFFECTS(fit, "s", "--values", "s3,s1"), 0, fit, "reversed", ROUNDING);
    assert_row_is(EFFECTS(fit, "s", "--ratio"), 0, fit, "ratio", ROUNDING);
    assert_row_is(EFFECTS(fit, "s", "--ratio", "--link"), 0, fit, "ratio", ROUNDING);
    assert_row_is(EFFECTS(fit, "x", "--values", "1,4", "--ratio"), 0, fit, "step", ROUNDING);
    assert_row_is(PREDICT(fit, "--average", "--along", "s"), 2, fit, "third", ROUNDING);

    const char *draws = test_file("draws.csv", succeeded(BMOD("effects", fit.path, "s", "--draws")));
    const json_t *rope = EFFECTS(fit, "s", "--rope", "-0.3,0.3");
    assert_close(number_at(rope, "0/in_rope"),
                 number_at(BMOD_JSON("hypothesis", draws, "abs(effect[1]) <= 0.3"), "0/probability"),
                 ROUNDING);
    assert_close(number_at(rope, "0/p_positive"),
                 number_at(BMOD_JSON("hypothesis", fit.path, "want > 0"), "0/probability"), ROUNDING);
    assert_contains(succeeded(BMOD("effects", fit.path, "s", "--csv", "--plot", test_path("e.svg"))),
                    "outcome,contrast,mean,sd,lower,");
    assert_contains(test_read(test_path("e.svg")), "s2 - s1");
}

#define OWN_PARAMETERS \
    "k ~ poisson_log(a + b * x + c * row / 50 + 0.3 * z[row]); z[row] ~ normal(0, 1);" PRIORS

TEST(effects_keep_a_fitted_row_s_own_parameters_and_integrate_a_new_one_s) {
    Fitted fit = fitted(OWN_PARAMETERS "m = exp(a + b * x + c * row / 50 + 0.3 * z[row]);"
                                       "want = b * mean(m); in_time = expm1(c / 50) * mean(m);");
    assert_row_is(EFFECTS(fit, "x"), 0, fit, "want", ROUNDING);
    assert_row_is(EFFECTS(fit, "row"), 0, fit, "in_time", ROUNDING);
    fit = fitted(OWN_PARAMETERS "new = b * mean(exp(a + b * x + c * row / 50 + 0.045));");
    assert_row_is(EFFECTS(fit, "x", rows), 0, fit, "new", QUADRATURE);
}

TEST(effects_follow_lags_and_imputed_values) {
    const char *data = test_file("d.csv", "y,x\n1,0\n2,1\n4,2\n");
    Fitted fit = fitted_to(data, "y ~ poisson_log(a + b * x + c * y[row - 1]);" PRIORS
                                 "want = b * (exp(a + b + c) + exp(a + 2 * b + 2 * c)) / 2;");
    assert_row_is(EFFECTS(fit, "x"), 0, fit, "want", DIFFERENCES);
    assert_refused(BMOD("effects", fit.path, "x", test_file("next.csv", "x\n5\n6\n")),
                   "a forecast of counts");
    fit = fitted_to(test_file("d.csv", "y,x\n1,0\n2,NA\n4,2\n"),
                    "data x; x ~ normal(c, 1); y ~ poisson_log(a + b * x);" PRIORS
                    "step = exp(a + b) - exp(a);");
    assert_row_is(EFFECTS(fit, "x", "--values", "0,1"), 0, fit, "step", ROUNDING);
    assert_row_is(EFFECTS(fit, "x", "--link"), 0, fit, "b", ROUNDING);
}

TEST(averages_are_for_fitted_groups_a_typical_one_or_the_population) {
    const Fitted fit = fitted(
        "k ~ poisson_log(a + b * x + r[g] + t * z[s] + w[g, cond]); a ~ normal(0, 1); b ~ normal(0, 1);"
        "r[g] ~ normal(0, tau); z[s] ~ normal(0, 1); w[g, cond] ~ normal(0, tau);"
        "tau ~ lognormal(-1.5, 0.2); t ~ lognormal(-1.5, 0.2);"
        "own = mean(exp(a + b * x + r[g] + t * z[s] + w[g, cond])); typical = mean(exp(a + b * x));"
        "population = typical * exp(tau^2 + t^2 / 2); slope = b * population;"
        "at_0 = exp(a + tau^2 + t^2 / 2); own_at_0 = mean(exp(a + r[g] + t * z[s] + w[g, cond]));");
    assert_row_is(PREDICT(fit, "--average"), 0, fit, "own", ROUNDING);
    assert_row_is(PREDICT(fit, "--average", "--groups", "typical"), 0, fit, "typical", ROUNDING);
    assert_row_is(PREDICT(fit, "--average", "--groups", "population"), 0, fit, "population", QUADRATURE);
    assert_row_is(EFFECTS(fit, "x", "--groups", "population"), 0, fit, "slope", QUADRATURE);
    assert_row_is(PREDICT(fit, "--along", "x", "--groups", "population"), 0, fit, "at_0", QUADRATURE);
    assert_row_is(PREDICT(fit, "--along", "x", "--groups", "fitted"), 0, fit, "own_at_0", ROUNDING);
}

TEST(effects_of_a_group_s_predictor_need_new_groups) {
    const Fitted fit = fitted(
        "k ~ poisson_log(m[g] + b * x); m[g] ~ normal(a + c * u, tau); tau ~ lognormal(-1, 0.2);" PRIORS
        "want = c * mean(exp(a + c * u + b * x)); population = want * exp(tau^2 / 2);");
    assert_refused(BMOD("effects", fit.path, "u"), "--groups");
    assert_row_is(EFFECTS(fit, "u", "--groups", "typical"), 0, fit, "want", ROUNDING);
    assert_row_is(EFFECTS(fit, "u", "--groups", "population"), 0, fit, "population", QUADRATURE);
}

TEST(averages_refuse_a_population_whose_levels_meet_in_a_row) {
    const Fitted fit =
        fitted_to(test_file("d.csv", "won,home,away,x\n1,a,b,0\n0,b,c,1\n1,c,a,2\n1,a,c,3\n"),
                  "won ~ bernoulli_logit(b * x + skill[home] - skill[away]); skill[home] ~ normal(0, tau);"
                  "b ~ normal(0, 1); tau ~ lognormal(0, 0.2);");
    assert_refused(BMOD("predict", fit.path, "--average", "--groups", "population"),
                   "'skill' enters each row");
}

TEST(averages_post_stratify_over_a_file_of_cells) {
    const Fitted fit =
        fitted("(y > 11) ~ bernoulli_logit(m[s] + b * x); m[s] ~ normal(0, 2); b ~ normal(0, 1);"
               "north = (10 * inv_logit(m[\"s1\"]) + 30 * inv_logit(m[\"s2\"] + 2 * b)) / 40;"
               "south = inv_logit(m[\"s1\"] + b); all = (40 * north + 60 * south) / 100;");
    const char *cells = test_file(
        "cells.csv",
        "region,s,x,People\nsouth,s1,1,60\nnorth,s1,0,4\nnorth,s2,2,30\nnorth,s1,0,6\nwest,s3,0,0\n");
    const json_t *regions = PREDICT(fit, cells, "--average", "--by", "region", "--weights", "people");
    assert_int_equal(json_array_size(regions), 2);
    assert_row_is(regions, 0, fit, "north", ROUNDING);
    assert_row_is(regions, 1, fit, "south", ROUNDING);
    assert_row_is(PREDICT(fit, cells, "--average", "--weights", "people"), 0, fit, "all", ROUNDING);
    const char *gapped = test_file("gapped.csv", "x\nNA\n1\n");
    assert_row_is(PREDICT(fit, gapped, "--average", "--along", "s", "--drop-missing"), 0, fit, "south",
                  ROUNDING);
    assert_refused(BMOD("predict", fit.path, gapped, "--average", "--drop-missing"),
                   "gapped.csv has no column 's'");
    assert_refused(BMOD("predict", fit.path, "--average", "--by", "region"), "give the data file too");
    assert_refused(BMOD("predict", fit.path, test_file("w.csv", "s,x,n\ns1,0,1\ns1,1,-2\n"), "--average",
                        "--weights", "n"),
                   "row 3");
    assert_refused(BMOD("predict", fit.path, test_file("l.csv", "s,x\ns1,0\ns1,0\ns9,1\n"), "--average"),
                   "row 4");
}

TEST(averages_over_fitted_rows_count_the_weights_of_the_likelihood) {
    const Fitted fit = fitted("k ~ poisson_log(a + b * x + c * u) weighted(id);" PRIORS
                              "want = sum(id * exp(a + b * x + c * u)) / sum(id);");
    assert_row_is(PREDICT(fit, "--average"), 0, fit, "want", ROUNDING);
}

TEST(averages_over_a_file_count_the_weights_of_the_likelihood) {
    const char *data = test_file("d.csv", "k,x,w\n1,0,4\n3,1,1\n2,0,2\n5,2,NA\n4,2,3\n");
    const Fitted fit = fitted_to(data, "k ~ poisson_log(a + b * x + c) weighted(w^2);" PRIORS
                                       "want = exp(a + c) * (20 + exp(b) + 9 * exp(2 * b)) / 30;");
    assert_row_is(PREDICT(fit, "--average"), 0, fit, "want", ROUNDING);
    assert_row_is(PREDICT(fit, data, "--average"), 0, fit, "want", ROUNDING);
    assert_close(number_at(EFFECTS(fit, "x", data), "0/mean"), number_at(EFFECTS(fit, "x"), "0/mean"),
                 ROUNDING);
    assert_close(number_at(EFFECTS(fit, "x", test_file("w.csv", "w\n2\n3\n"), "--values", "0,1"), "0/mean"),
                 number_at(EFFECTS(fit, "x", "--values", "0,1"), "0/mean"), ROUNDING);
    assert_contains(BMOD("predict", fit.path, test_file("new.csv", "x\n1\n"), "--average").err,
                    "counted equally");
}

TEST(ratios_of_a_logged_outcome_are_on_its_own_scale) {
    const Fitted fit = fitted("log10(y) ~ normal(a + b * x + c, 1);" PRIORS "unit = 10^b; two = 100^b;");
    assert_row_is(EFFECTS(fit, "x", "--ratio"), 0, fit, "unit", ROUNDING);
    assert_row_is(EFFECTS(fit, "x", "--ratio", "--link"), 0, fit, "unit", ROUNDING);
    const json_t *contrast = EFFECTS(fit, "x", "--ratio", "--values", "1,3");
    assert_row_is(contrast, 0, fit, "two", ROUNDING);
    assert_string_equal(text_at(contrast, 0, "outcome"), "y");
}

TEST(odds_ratios_of_a_logit_are_on_its_own_scale) {
    const Fitted fit = fitted("logit(y / 100) ~ normal(a + b * x + c, 1);" PRIORS "unit = exp(b);");
    assert_row_is(EFFECTS(fit, "x", "--odds-ratio"), 0, fit, "unit", ROUNDING);
    const TestRun refused = BMOD("effects", fit.path, "x", "--ratio");
    assert_int_equal(refused.status, 1);
    assert_contains(refused.err, "Leave out --ratio");
}

TEST(effects_say_what_their_ratio_and_interval_are_of) {
    const Fitted fit = fitted("k ~ hurdle(poisson_log(a + b * x + c + r[g]), 0.3); r[g] ~ normal(0, tau);"
                              "tau ~ exponential(1);" PRIORS);
    const TestRun run = BMOD("effects", fit.path, "x", "--link", "--ratio");
    assert_contains(run.err, "count part alone");
    assert_contains(run.err, "--groups typical");
}

TEST(predictions_along_years_tell_their_points_apart) {
    const Fitted fit = fitted_to(test_file("d.csv", "y,year\n1,1937\n2,1950.5\n3,1960\n"),
                                 "y ~ normal(a + b * (year - 1950) + c, 1);" PRIORS);
    assert_contains(BMOD("predict", fit.path, "--along", "year").out, "1937.5");
}

TEST(predictions_along_two_predictors_cross_them) {
    const Fitted fit = fitted(
        "y ~ normal(m[cond] + b[cond] * x + c * u, 2); m[cond] ~ normal(10, 5); b[cond] ~ normal(0, 1);"
        "c ~ normal(0, 1); want = m[\"b\"] + b[\"b\"] * max(x) + c * mean(u);");
    const json_t *points = PREDICT(fit, "--along", "x,cond");
    assert_int_equal(json_array_size(points), 100);
    assert_row_is(points, 99, fit, "want", ROUNDING);
    assert_int_equal(json_array_size(PREDICT(fit, "--along", "cond,u")), 6);
}

TEST(categories_each_get_their_probability) {
    const char *data = test_file("d.csv", "y,x\nlow,0\nlow,1\nmid,1\nhigh,2\nmid,3\nhigh,4\nlow,2\nhigh,3\n");
    const Fitted ordinal =
        fitted_to(data, "levels(y) = {\"low\", \"mid\", \"high\"}; y ~ ordered_logistic(b * x, [a, a + d]');"
                        "a ~ normal(0, 2); b ~ normal(0, 1); d ~ exponential(1);"
                        "mid = inv_logit(b * x - a) - inv_logit(b * x - a - d); want = mean(mid);"
                        "at_0 = inv_logit(-a) - inv_logit(-a - d); high = inv_logit(b * x - a - d);"
                        "slope = b * mean(high * (1 - high));");
    const json_t *shares = PREDICT(ordinal, "--average");
    assert_int_equal(json_array_size(shares), 3);
    assert_string_equal(text_at(shares, 1, "category"), "mid");
    assert_row_is(shares, 1, ordinal, "want", ROUNDING);
    assert_row_is(PREDICT(ordinal, "--along", "x"), 1, ordinal, "at_0", ROUNDING);
    assert_row_is(PREDICT(ordinal, "--probabilities"), 1, ordinal, "at_0", ROUNDING);
    assert_row_is(EFFECTS(ordinal, "x"), 2, ordinal, "slope", ROUNDING);
    assert_row_is(EFFECTS(ordinal, "x", "--link"), 0, ordinal, "b", ROUNDING);
    assert_contains(succeeded(BMOD("predict", ordinal.path)), " high ");

    const Fitted nominal = fitted_to(data, "y ~ categorical_logit([0, a + b * x, c]');" PRIORS
                                           "want = exp(a) / (1 + exp(a) + exp(c));");
    const json_t *by_row = PREDICT(nominal, "--mean");
    assert_string_equal(text_at(by_row, 1, "category"), "low");
    assert_row_is(by_row, 1, nominal, "want", ROUNDING);
}

TEST(categories_keep_the_data_s_own_numbers_and_trials_give_a_chance) {
    const Fitted fit =
        fitted_to(test_file("d.csv", "y,k,n,x\n0,1,4,0\n1,2,9,1\n2,5,6,2\n0,3,3,1\n"),
                  "(y + 1) ~ ordered_probit(b * x, [-1, 1]'); k ~ binomial_logit(n, a + c * x);" PRIORS
                  "lowest = mean(Phi(-1 - b * x)); chance = mean(inv_logit(a + c * x));");
    const json_t *shares = PREDICT(fit, "--average", "--probabilities");
    assert_close(number_at(shares, "0/category"), 0, 0);
    assert_row_is(shares, 0, fit, "lowest", ROUNDING);
    assert_row_is(shares, 3, fit, "chance", ROUNDING);
}

static const char lives[] = "time,dead,x\n2,1,0\n5,0,1\n3,1,2\n8,0,1\n1,1,0\n6,1,3\n";

TEST(survival_is_that_of_the_uncensored_outcome_on_the_data_s_scale) {
    const char *data = test_file("d.csv", lives);
    const Fitted weibull =
        fitted_to(data, "time ~ weibull(exp(c), exp(a + b * x)) T[0.5, ] right_censored(dead == 0);" PRIORS
                        "want = mean(exp((0.5^exp(c) - 4^exp(c)) / exp(a + b * x)^exp(c)));");
    assert_row_is(PREDICT(weibull, "--average", "--times", "0.2,4"), 1, weibull, "want", ROUNDING);
    assert_close(number_at(PREDICT(weibull, "--average", "--survival"), "0/mean"), 1, 0);
    assert_row_is(EFFECTS(weibull, "x", "--link"), 0, weibull, "b", ROUNDING);
    const Fitted logged =
        fitted_to(data, "log(time) ~ normal(a + b * x + c, 1) right_censored(dead == 0);" PRIORS
                        "want = Phi(a + c - log(4));");
    assert_row_is(PREDICT(logged, "--times", "4"), 0, logged, "want", ROUNDING);
    const Fitted inverse =
        fitted_to(data, "inv(time) ~ lognormal(a + b * x + c, 1);" PRIORS "want = Phi(-log(4) - a - c);");
    assert_row_is(PREDICT(inverse, "--times", "4"), 0, inverse, "want", ROUNDING);
}

TEST(a_censored_row_s_limit_is_not_shown_as_its_value) {
    const Fitted fit = fitted_to(test_file("d.csv", lives),
                                 "log(time) ~ normal(a + b * x + c, 1) right_censored(dead == 0);" PRIORS);
    const TestRun table = BMOD("predict", fit.path);
    assert_contains(succeeded(table), " > 5 ");
    assert_contains(table.err, "only a limit");
    const json_t *all = PREDICT(fit, "--all");
    assert_string_equal(text_at(all, 0, "censored"), "none");
    assert_string_equal(text_at(all, 1, "censored"), "right");
    assert_close(number_at(all, "1/observed"), 5, ROUNDING);
    const json_t *unsure = PREDICT(fit, test_file("new.csv", "time,x\n3,1\n"));
    assert_true(json_is_null(json_object_get(json_array_get(unsure, 0), "observed")));
}

TEST(new_rows_that_have_outcomes_get_a_log_score) {
    const Fitted fit =
        fitted_to(test_file("d.csv", lives),
                  "log(time) ~ normal(a + b * x + c, 1) right_censored(dead == 0) weighted(1 + dead);" PRIORS
                  "exact = exp(lognormal_lpdf(3 | a + b + c, 1)); beyond = Phi(a + c - log(7));");
    const TestRun run =
        BMOD("predict", fit.path, test_file("new.csv", "time,dead,x\n3,1,1\nNA,NA,1\n7,0,0\n"), "--json");
    const json_t *scored = printed_json(run);
    const double exact = log(statistic_of(fit.summary, "exact", "mean")),
                 beyond = log(statistic_of(fit.summary, "beyond", "mean"));
    assert_close(number_at(scored, "0/log_score"), exact, ROUNDING);
    assert_true(json_is_null(json_object_get(json_array_get(scored, 1), "log_score")));
    assert_close(number_at(scored, "2/log_score"), beyond, ROUNDING);
    assert_contains(run.err, arena_printf(test_arena(), "is %.2f in all", 2 * exact + beyond));
}

TEST(effects_name_what_they_cannot_do) {
    const Fitted fit = fitted("y ~ normal(a + b * (x > 2), exp(c * u)); estimable = (x < 9);" PRIORS);
    assert_refused(BMOD("effects", fit.path, "nothing"), "is not a predictor");
    assert_refused(BMOD("effects", fit.path, "y"), "is an outcome");
    assert_refused(BMOD("effects", fit.path, "x"), "--values");
    assert_refused(BMOD("effects", fit.path, "u"), "no outcome has an expected value that changes with u");
    assert_refused(BMOD("effects", fit.path, "x", "--values", "1,3", "--odds-ratio"), "no odds ratio");
    assert_refused(BMOD("effects", fit.path, "x", "--values", "1,12"), "do not identify");
    assert_int_equal(BMOD("predict", fit.path, "--by", "x").status, 2);
}
