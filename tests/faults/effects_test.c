/* Expected values: of a typical group, and with each row's own parameters summed out. Most models here derive
 * the right value themselves, so it can be compared in the same draws. */
#include "tests/course/course.h"

#include <math.h>

static const char groups[] = "tests/faults/groups/", latents[] = "tests/faults/latent-mean/";
static const char grouped_rows[] = "tests/faults/groups/d.csv", sleepstudy[] = COURSE("sleepstudy.csv");

static const char *short_fit(const char *folder, const char *model) {
    return FIT("run", arena_printf(test_arena(), "%s%s.bmod", folder, model), grouped_rows, "--chains", "1",
               "--warmup", "100", "--draws", "50");
}

static void assert_point_is(const json_t *effect, size_t point, const char *fit, const char *derived,
                            double tolerance) {
    const json_t *summary = BMOD_JSON("summary", fit), *row = json_array_get(effect, point);
    assert_close(number_at(row, "mean"), statistic_of(summary, derived, "mean"), tolerance);
    assert_close(number_at(row, "lower"), statistic_of(summary, derived, "q2.5"), tolerance);
    assert_close(number_at(row, "upper"), statistic_of(summary, derived, "q97.5"), tolerance);
}

static void assert_ends_at(const json_t *effect, const char *fit, const char *derived, double tolerance) {
    assert_point_is(effect, json_array_size(effect) - 1, fit, derived, tolerance);
}

static void assert_effects(const char *folder, const char *const *models, double tolerance) {
    for (; *models; models++) {
        const char *fit = short_fit(folder, *models);
        print_message("%s\n", *models);
        assert_ends_at(BMOD_JSON("predict", fit, "--along", "x"), fit, "want", tolerance);
    }
}
#define ASSERT_EFFECTS(folder, tolerance, ...) \
    assert_effects(folder, (const char *const[]){__VA_ARGS__, NULL}, tolerance)

static const double ROUNDING = 1e-12, QUADRATURE = 1e-4;

TEST(effect_of_days_is_that_of_the_population_of_subjects) {
    const char *fit =
        FIT("formula", "reaction ~ days + (days | subject)", sleepstudy, "--model", test_path("m.bmod"));
    const TestRun effect = BMOD("predict", fit, "--along", "days", "--json");
    assert_within(number_at(printed_json(effect), "49/lower"), 312, 5);
    assert_within(number_at(printed_json(effect), "49/upper"), 376, 5);
    assert_contains(effect.err, "subject = a typical group");
    assert_close(number_at(BMOD_JSON("predict", fit, "--along", "days", "--set", "subject=308"), "49/upper"),
                 number_at(BMOD_JSON("predict", fit, "--mean"), "9/upper"), ROUNDING);
}

TEST(effect_is_of_the_population_for_each_kind_of_group_term) {
    static const char *const formulas[] = {"y ~ x + (1 | s/g)", "y ~ x + (1 | g) + (1 | cond)",
                                           "y ~ x + (x + cond | g)", "y ~ x + (x || g)",
                                           "y ~ x + (1 | g:cond)"};
    for (int i = 0; i < COUNT_OF(formulas); i++) {
        const char *fit =
            FIT("formula", formulas[i], grouped_rows, "--chains", "1", "--warmup", "100", "--draws", "50",
                "--model", test_path(arena_printf(test_arena(), "%d.bmod", i)));
        assert_point_is(BMOD_JSON("predict", fit, "--along", "x"), 0, fit, "b_Intercept", ROUNDING);
    }
}

TEST(effect_is_of_a_typical_group_however_the_hierarchy_is_spelt) {
    ASSERT_EFFECTS(groups, ROUNDING, "centred", "non-centred", "cholesky", "by-hand", "multi-normal",
                   "sum-to-zero", "within-subject");
}

TEST(effect_is_of_a_typical_group_where_groups_are_positions_in_a_container) {
    ASSERT_EFFECTS(groups, ROUNDING, "vector", "vector-scores");
}

TEST(effect_for_a_new_group_has_the_spread_between_groups) {
    const char *fit =
        FIT("run", test_file("m.bmod", "y ~ normal(a[g] + x, 1); a[g] ~ normal(m, 3); m ~ normal(0, 0.01);"),
            grouped_rows);
    const json_t *effect = BMOD_JSON("predict", fit, "--along", "x", "--set", "g=other", "--new-levels");
    assert_within(number_at(effect, "0/upper"), 1.96 * 3, 0.5);
}

TEST(effect_is_of_a_typical_group_under_any_link_or_prior) {
    ASSERT_EFFECTS(groups, ROUNDING, "log-link", "lognormal", "frailty", "truncated", "heavy-tails");
}

TEST(effect_takes_no_fixed_prior_for_a_population) {
    ASSERT_EFFECTS(groups, ROUNDING, "fixed-prior", "prior-in-sigmas", "fixed-slopes");
}

TEST(effect_keeps_a_chosen_group_within_the_one_that_it_lies_in) {
    static const char *const models[] = {"nested", "nested-sums", "nested-scores"};
    for (int i = 0; i < COUNT_OF(models); i++) {
        const char *fit = short_fit(groups, models[i]);
        assert_ends_at(BMOD_JSON("predict", fit, "--along", "x"), fit, "want", ROUNDING);
        assert_ends_at(BMOD_JSON("predict", fit, "--along", "x", "--set", "g=g05"), fit, "want_g05",
                       ROUNDING);
        assert_point_is(BMOD_JSON("predict", fit, "--along", "s"), 1, fit, "want_s2", ROUNDING);
    }
}

TEST(effect_holds_sets_and_varies_a_predictor_of_the_groups) {
    const char *fit = short_fit(groups, "group-predictor");
    assert_ends_at(BMOD_JSON("predict", fit, "--along", "x"), fit, "want", ROUNDING);
    assert_ends_at(BMOD_JSON("predict", fit, "--along", "u"), fit, "want_u", ROUNDING);
    assert_ends_at(BMOD_JSON("predict", fit, "--along", "x", "--set", "u=2"), fit, "want_set", ROUNDING);
    assert_contains(BMOD("predict", fit, "--along", "u", "--set", "g=g05").err, "only for a typical group");
}

TEST(effect_sums_out_the_class_of_a_group) {
    const char *fit = short_fit(groups, "discrete-groups");
    assert_ends_at(BMOD_JSON("predict", fit, "--along", "x"), fit, "want", ROUNDING);
    assert_ends_at(BMOD_JSON("predict", fit, "--along", "u"), fit, "want_u", ROUNDING);
}

TEST(effect_sums_out_whether_a_ship_is_at_risk) {
    const json_t *effect = BMOD_JSON(
        "predict", FIT("run", "tests/faults/latent-mean/zip.bmod", "tests/faults/latent-mean/ships2.csv"),
        "--along", "type");
    assert_within(number_at(effect, "1/lower"), 7.0, 0.25);
    assert_within(number_at(effect, "1/upper"), 9.6, 0.25);
}

TEST(effect_sums_out_discrete_parameters_of_rows) {
    ASSERT_EFFECTS(latents, ROUNDING, "mixture", "abundance", "listed");
}

TEST(effect_integrates_out_normal_parameters_of_rows) {
    ASSERT_EFFECTS(latents, QUADRATURE, "overdispersed", "two-scores", "both-kinds", "vector", "in-groups");
}

TEST(effect_integrates_out_other_parameters_of_rows) {
    ASSERT_EFFECTS(latents, QUADRATURE, "gamma-rate", "beta-chance", "heavy-tails", "inefficiency");
}

TEST(mean_of_a_new_row_sums_out_its_parameters) {
    const char *fit = short_fit(latents, "both-kinds");
    assert_ends_at(BMOD_JSON("predict", fit, test_file("new.csv", "x\n1\n5\n"), "--mean"), fit, "want",
                   QUADRATURE);
    assert_ends_at(BMOD_JSON("predict", fit, "--set", "x=5", "--mean"), fit, "want", QUADRATURE);
}

TEST(effect_varies_a_mediator) {
    const char *fit = FIT(
        "run", test_file("m.bmod", "data u; u ~ normal(x, 1); y ~ normal(b * u + x, 1); b ~ discrete([2]);"),
        test_file("d.csv", "y,u,x\n1,0,1\n9,3,3\n"));
    assert_close(number_at(BMOD_JSON("predict", fit, "--along", "u"), "1/mean"), 2 * 3 + 2, ROUNDING);
}

TEST(effect_of_an_ordinal_outcome_has_the_numbers_of_its_predictions) {
    static const int codes[][3] = {{0, 1, 2}, {-1, 0, 1}, {2, 3, 4}, {0, 1, 5}};
    for (int i = 0; i < COUNT_OF(codes); i++) {
        const char *rows = "y,x\n";
        for (int row = 0; row < 12; row++)
            rows = arena_printf(test_arena(), "%s%d,%d\n", rows, codes[i][(row + row % 3) / 5], row);
        const char *fit = FIT("formula", "y ~ x", test_file("d.csv", rows), "--family", "ordinal", "--model",
                              test_path(arena_printf(test_arena(), "%d.bmod", i)));
        const json_t *effect = BMOD_JSON("predict", fit, "--along", "x", "--mean"),
                     *drawn = BMOD_JSON("predict", fit);
        assert_within(number_at(effect, "0/mean"), number_at(drawn, "0/mean"), 0.04);
        assert_string_equal(json_string_value(json_object_get(json_array_get(effect, 0), "outcome")), "y");
    }
}

/* The zeros of a row that is not at risk are noise, which a draw of its class would explain away. */
TEST(r_squared_sums_out_the_classes_of_rows) {
    const char *fit =
        FIT("run",
            test_file("m.bmod", "y ~ poisson(on * b * x); on[row] ~ bernoulli(0.5); b ~ gamma(1e10, 1e9);"),
            test_file("d.csv", "y,x\n0,1\n21,2\n0,3\n"));
    /* The means are 5 x, whose variance is 25, and the variances 5 x + 25 x^2. */
    assert_close(statistic_of(BMOD_JSON("summary", fit, "--r-squared"), "R2", "mean"),
                 25 / (25 + 10 + 25 * 14.0 / 3), 1e-4);
}

TEST(prediction_gives_no_number_where_the_model_says_a_row_is_not_estimable) {
    const char *fit =
        FIT("run", test_file("m.bmod", "y ~ poisson(b * x); b ~ discrete([2]); estimable = (x != 2);"),
            test_file("d.csv", "y,x\n2,1\nNA,2\n6,3\n"));
    const TestRun rows = BMOD("predict", fit, "--mean", "--csv");
    assert_contains(rows.out, "y,2,NA,NA,NA,NA,NA,NA\ny,3,6,6,");
    assert_contains(rows.err, "the data do not identify a prediction for row 2");
    assert_contains(BMOD("predict", fit, "--draws").out, ",NA,");
    const TestRun missing = BMOD("predict", fit, "--missing");
    assert_int_equal(missing.status, 1);
    assert_contains(missing.err, "the data do not identify");
}

TEST(effect_holds_or_varies_the_number_of_the_row) {
    const char *fit = FIT("run", test_file("m.bmod", "y ~ normal(b * row + x, 1); b ~ discrete([10]);"),
                          test_file("d.csv", "y,x\n11,1\n23,3\n32,2\n"));
    assert_close(number_at(BMOD_JSON("predict", fit, "--along", "x"), "49/mean"), 10 * 2 + 3, ROUNDING);
    assert_close(number_at(BMOD_JSON("predict", fit, "--along", "row"), "2/mean"), 10 * 3 + 2, ROUNDING);
}

TEST(effect_takes_numbers_that_are_only_matched_for_a_factor) {
    const char *fit = short_fit(groups, "matched");
    const json_t *effect = BMOD_JSON("predict", fit, "--along", "x");
    assert_int_equal(json_array_size(effect), 6);
    assert_point_is(effect, 2, fit, "want_two", ROUNDING);
    assert_ends_at(BMOD_JSON("predict", fit, "--along", "u"), fit, "want_top", ROUNDING);
}

TEST(effect_along_one_factor_of_pooled_cells_averages_over_the_other) {
    const char *fit = short_fit(groups, "cells");
    assert_point_is(BMOD_JSON("predict", fit, "--along", "s"), 0, fit, "want", ROUNDING);
}

TEST(effect_of_a_chosen_group_is_under_its_own_treatment) {
    const char *fit = short_fit(groups, "treatments");
    assert_ends_at(BMOD_JSON("predict", fit, "--along", "x", "--set", "g=g04"), fit, "want", ROUNDING);
}
