/* Lags, forecasts and imputed cells. The priors are so narrow that predictions have closed forms. */
#include "tests/short/density.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char autoregression[] = "y ~ normal(r * y[t - 1], 1); r ~ normal(0.5, 1e-6);";

TEST(a_lag_is_the_column_of_earlier_values_in_any_order_of_rows) {
    const Density want =
        logp_at("parameter r; y ~ normal(r * before, 1);", "y,before\n2,1\n4,2\n6,5\n", "0.3\n");
    const char *sorted = "g,t,y\na,1,1\na,2,2\na,3,4\nb,7,5\nb,8,6\n",
               *shuffled = "g,t,y\nb,8,6\na,3,4\na,1,1\nb,7,5\na,2,2\n";
    assert_same_density(logp_at("parameter r; y ~ normal(r * y[g, t - 1], 1);", shuffled, "0.3\n"), want);
    assert_same_density(logp_at("parameter r; y ~ normal(r * y[g, row - 1], 1);", sorted, "0.3\n"), want);
}

TEST(a_lag_of_a_derived_value_has_its_start_and_skips_a_missing_outcome) {
    assert_same_density(
        logp_at("parameter b; y ~ normal(b * x + 0.5 * e[row - 1], 1); e = y - b * x; before(e) = 3;",
                "x,y\n1,2\n2,5\n3,NA\n4,1\n5,7\n", "0.3\n"),
        logp_at("parameter b; y ~ normal(b * x + 0.5 * (y0 - b * x0), 1);",
                "x,y,x0,y0\n1,2,0,3\n2,5,1,2\n5,7,4,1\n", "0.3\n"));
}

TEST(a_latent_series_has_a_level_for_each_time) {
    const char *table = "t,y\n2003,1\n2000,2\n2001,0\n", *point = "0.3,-0.2,0.9,0.5\n";
    assert_same_density(
        logp_at("y ~ normal(level[t], 1); level[t] ~ normal(level[t - 1], 2); before(level) = 5;", table,
                point),
        logp_at("data { vector[3] y; } parameters { vector[4] level; }"
                "model { y ~ normal(level[{4, 1, 2}], 1); level ~ normal(append_row(5, level[1:3]), 2); }",
                table, point));
    assert_same_density(
        logp_at("y ~ normal(level[t], 1); level[t] = level[t - 1] + z[t]; z[t] ~ normal(0, 2); before(level) "
                "= 5;",
                table, point),
        logp_at("data { vector[3] y; } parameters { vector[4] z; }"
                "model { y ~ normal(5 + cumulative_sum(z)[{4, 1, 2}], 1); z ~ normal(0, 2); }",
                table, point));
}

TEST(a_forecast_goes_on_from_the_fitted_rows_and_widens) {
    const Predicted got =
        predictions_for(fit_to_table(autoregression, "t,y\n1,0\n3,8\n2,1\n"), "t\n6\n4\n5\n", false);
    const double means[] = {1, 4, 2}, variances[] = {1 + 0.25 + 0.0625, 1, 1.25};
    assert_int_equal(got.count, 3);
    for (int i = 0; i < 3; i++) {
        assert_close(got.means[i] - means[i], 0, 0.07);
        assert_close(got.sds[i], sqrt(variances[i]), 0.04);
    }
}

TEST(fitted_rows_are_predicted_one_step_ahead) {
    const Predicted got =
        predictions_for(fit_to_table(autoregression, "t,y\n1,2\n2,8\n3,NA\n4,NA\n"), NULL, true);
    assert_int_equal(got.count, 3);
    assert_close(got.means[0], 1, 1e-4);
    assert_close(got.means[1], 4, 1e-4);
    assert_close(got.means[2], 2, 0.02);
    assert_close(got.sds[2], 0.5, 0.02);
}

TEST(a_latent_series_is_forecast_through_the_times_between) {
    const char *fit =
        fit_to_table("y ~ normal(level[t], 0.001); level[t] ~ normal(level[t - 1], 1); before(level) = 0;",
                     "t,y\n1,1\n2,3\n");
    const Predicted got = predictions_for(fit, "t\n3\n11\n", true);
    assert_close(got.means[0], 3, 0.03);
    assert_close(got.sds[0], 1, 0.04);
    assert_close(got.sds[1], 3, 0.04);
    assert_contains(BMOD("predict", fit, "--set", "t=0").err, "only predicted forwards");
}

TEST(a_gap_or_a_tie_in_time_names_its_row) {
    assert_run_fails(autoregression, "t,y\n1,0\n2,1\n4,2\n", "row 4: t is 4, but no row has 3");
    assert_run_fails(autoregression, "t,y\n1,0\n2,1\n2,2\n", "row 4: t is 2, as in row 3");
    assert_run_fails(autoregression, "t,y\n1,0\n1.5,1\n", "row 3, column 't': 1.5 is no whole number");
    assert_run_fails("y ~ normal(a[t], 1); a[t] ~ normal(a[t - 1], 1);", "t,y\n1,0\n", "before(a) = 0;");
    assert_run_fails("y ~ normal(e, 1); e = y[row - 1] - e[row - 1];", "y\n1\n", "recurrence over rows");
}

TEST(missing_cells_of_a_modelled_predictor_are_parameters) {
    const char *point = "0.3,-0.2,0.9\n";
    assert_same_density(
        logp_at("parameter b; data x; x ~ lognormal(w, 1); y ~ normal(b * x, 1);",
                "x,w,y\nNA,1,2\n2,0,1\nNA,-1,0\n", point),
        logp_at("data { vector[3] w, y; } parameters { real b; vector<lower=0>[2] gaps; }"
                "model { vector[3] x = [gaps[1], 2, gaps[2]]'; x ~ lognormal(w, 1); y ~ normal(b * x, 1); }",
                "w,y\n1,2\n0,1\n-1,0\n", point));
}

/* Given y = 4, x is normal with the mean 2 and the variance 1 / 2. */
TEST(a_missing_predictor_is_predicted_as_it_was_imputed) {
    const Predicted got = predictions_for(
        fit_to_table("data x; x ~ normal(0, 1); y ~ normal(x, 1);", "x,y\n1,0\nNA,4\n"), NULL, false);
    assert_close(got.means[1], 2, 0.03);
    assert_close(got.sds[1], sqrt(0.5), 0.04);
    assert_close(got.means[3], 2, 0.04);
    assert_run_fails("data x; x ~ poisson(2); y ~ normal(b * x, 1); b ~ normal(0, 1);", "x,y\n1,0\nNA,4\n",
                     "the value is missing");
}

TEST(listed_outcomes_are_predicted_each_with_its_margin) {
    const char *fit = fit_to_table(
        "[y, z]' ~ multi_normal([a, 2 * a]', [[1, 1], [1, 4]]); a ~ normal(3, 1e-6);", "y,z\n1,2\n");
    const Predicted got = predictions_for(fit, NULL, false);
    assert_close(got.means[0], 3, 0.02);
    assert_close(got.means[1], 6, 0.02);
    assert_close(got.sds[1], 2, 0.04);
    /* The residuals (-2, -4) have the quadratic form 16 / 3, and the determinant is 3: -log(2 pi) - log(3) /
     * 2 - 8 / 3. */
    assert_contains(BMOD("compare", fit).out, "-5.1");
}

TEST(autocorrelated_errors_leave_an_effect_whole) {
    static const double effects[] = {3, 5, 10};
    static const char *const starts[] = {"before(e) = 0;", ""};
    for (int i = 0; i < COUNT_OF(starts); i++) {
        const char *model = arena_printf(
            test_arena(),
            "y ~ normal(mu + 0.9 * e[t - 1], 1); e = y - mu; mu = b * x + 5 * t; b ~ normal(3, 1e-7); %s",
            starts[i]);
        const char *fit = fit_to_table(model, "t,x,y\n1,0.5,7\n2,1,12\n3,2.5,23\n4,0,19\n");
        const char *const asked[][2] = {{"x", "--all"}, {"t", "--all"}, {"t", "--values=1,3"}};
        for (int k = 0; k < COUNT_OF(asked); k++) {
            const TestRun run = BMOD("effects", fit, asked[k][0], asked[k][1], "--json");
            assert_int_equal(run.status, 0);
            assert_close(strtod(strstr(run.out, "\"mean\":") + strlen("\"mean\":"), NULL), effects[k], 1e-5);
        }
    }
}
