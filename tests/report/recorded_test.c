/* The report on outcomes that are censored or weighted, and its other sections that depend on the kind of
 * model. */
#include "analysis/prediction/kaplan_meier.h"
#include "runtime/random.h"
#include "tests/course/course.h"
#include "tests/report/pages.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

#define PRIORS "a ~ normal(0, 2); b ~ normal(0, 2);"

static const char *fit_of(const char *model, const char *rows) {
    return FIT("run", test_file("m.bmod", model), test_file("d.csv", rows), "--chains", "2", "--draws",
               "500");
}

static const Page *page_for(const char *model, const char *rows) {
    return page_of(fit_of(model, rows), NULL);
}

static void assert_agrees(const Page *page) {
    assert_contains(words_of(page, "Verdict"), "agree with the real data");
}

static void assert_misfits(const Page *page) {
    assert_contains(words_of(page, "Verdict"), "misses features of the data");
}

static double normal(BmodRandom *random) { return gsl_cdf_ugaussian_Pinv(bmod_random_uniform(random)); }

/* Lognormal times, of which about half are cut short by a limit that goes with x. */
static const char *lifetimes(void) {
    BmodRandom random = bmod_random_new(1, 1, BMOD_STREAM_MODEL);
    const char *rows = "time,dead,x\n";
    for (int i = 0; i < 300; i++) {
        const double x = normal(&random), time = exp(x + 0.5 * normal(&random)),
                     limit = exp(0.5 * x + 0.3 * normal(&random));
        rows = arena_printf(test_arena(), "%s%.4f,%d,%.3f\n", rows, fmin(time, limit), time <= limit, x);
    }
    return rows;
}

TEST(report_completes_censored_values_and_still_finds_a_wrong_model) {
    const Page *page = page_for(
        "time ~ lognormal(a + b * x, s) right_censored(dead == 0); s ~ exponential(1);" PRIORS, lifetimes());
    assert_agrees(page);
    assert_contains(words_of(page, "Predictive check"), "kaplan-meier-time");
    const Layer *curve = layer_of(page, "survival-time-survival-by-x", 0, NULL);
    assert_close(curve->y[0], 1, 0);
    assert_true(curve->y[curve->count - 1] < 0.01);
    assert_misfits(
        page_for("time ~ exponential(exp(a + b * x)) right_censored(dead == 0);" PRIORS, lifetimes()));
}

TEST(report_completes_counts_that_are_censored_on_the_left_or_in_an_interval) {
    BmodRandom random = bmod_random_new(2, 1, BMOD_STREAM_MODEL);
    const char *rows = "k,kind,top,x\n";
    for (int i = 0; i < 200; i++) {
        const double x = normal(&random), u = bmod_random_uniform(&random);
        unsigned k = 0;
        while (gsl_cdf_poisson_P(k, exp(1.5 + 0.4 * x)) < u) k++;
        const int kind = k <= 2 ? 1 : k > 4 && k <= 8 ? 2 : 0;
        rows = arena_printf(test_arena(), "%s%u,%d,8,%.3f\n", rows, kind ? 2 * (unsigned)kind : k, kind, x);
    }
    assert_agrees(page_for(
        "k ~ poisson_log(a + b * x) left_censored(kind == 1) interval_censored(kind == 2, top);" PRIORS,
        rows));
}

/* A table of 1,000 observations at each x, with the shares of a logistic curve that may be bent. */
static const char *table_of_counts(double bend) {
    const char *rows = "y,x,n\n";
    for (int x = -3; x <= 3; x++) {
        const double n = round(1000 / (1 + exp(1.5 - 0.5 * x - bend * x * x)));
        rows = arena_printf(test_arena(), "%s1,%d,%.0f\n0,%d,%.0f\n", rows, x, n, x, 1000 - n);
    }
    return rows;
}

TEST(report_counts_each_observation_of_a_table) {
    static const char model[] = "y ~ bernoulli_logit(a + b * x) weighted(n);" PRIORS;
    const Page *page = page_for(model, table_of_counts(0));
    assert_agrees(page);
    const Layer *bars = layer_of(page, "check-y", 0, "Observed");
    assert_close(bars->y[0] + bars->y[1], 7000, 0);
    assert_contains(words_of(page_for(model, table_of_counts(0.1)), "Verdict"), "calibration of y is poor");
}

TEST(report_weighs_a_sample_that_favours_high_values) {
    BmodRandom random = bmod_random_new(3, 1, BMOD_STREAM_MODEL);
    const char *rows = "y,x,w\n";
    for (int i = 0; i < 600; i++) {
        const double x = normal(&random), noise = normal(&random), chance = noise > 0 ? 1 : 0.25;
        if (bmod_random_uniform(&random) < chance)
            rows = arena_printf(test_arena(), "%s%.3f,%.3f,%g\n", rows, x + noise, x, 0.625 / chance);
    }
    assert_agrees(page_for("y ~ normal(a + b * x, s) weighted(w); s ~ exponential(1);" PRIORS, rows));
}

TEST(kaplan_meier_keeps_a_row_at_risk_at_its_own_limit) {
    double shares[4];
    kaplan_meier((double[]){3, 1, 2, 2, 4}, (bool[]){false, false, true, false, true}, 5,
                 (double[]){0, 1, 2.5, 9}, 4, shares);
    const double want[] = {1, 0.8, 0.8 * 0.75, 0.8 * 0.75 * 0.5};
    for (int i = 0; i < 4; i++) assert_close(shares[i], want[i], 1e-15);
}

TEST(report_draws_interactions_and_categories_and_leaves_out_what_is_hidden) {
    const char *rows = "y,x,g,u\n";
    for (int i = 0; i < 30; i++)
        rows = arena_printf(test_arena(), "%s%s,%d,%c,%d\n", rows,
                            (const char *[]){"low", "mid", "high"}[i * i % 7 % 3], i % 5, 'p' + i % 2, i % 7);
    const Page *page =
        page_for("levels(y) = {\"low\", \"mid\", \"high\"};"
                 "y ~ ordered_logistic(a * (x - mean(x)) * (g == \"q\") + b * u + z, [-1, 1]');"
                 "z ~ normal(0, 1); hide(z);" PRIORS,
                 rows);
    assert_int_equal(figure_of(page, "effect-y-by-x-and-g")->panels.count, 2);
    assert_null(strstr(words_of(page, "Conditional effects"), "-and-u"));
    assert_int_equal(layer_of(page, "effect-y-by-u", 0, "high")->mark, MARK_LINE);
    assert_string_equal(figure_of(page, "check-y")->panels.items[0]->x.categories[1], "mid");
    assert_null(strstr(words_of(page, "Posterior"), "density-z"));
    assert_contains(words_of(page, "Estimates"), "The model hides z");
}

TEST(report_forecasts_a_series_with_a_widening_interval) {
    const char *rows = "t,y\n2001,0\n2002,1\n2003,8\n";
    const Page *page = page_for("y ~ normal(r * y[t - 1], 1); r ~ normal(0.5, 1e-6);", rows);
    const Layer *band = layer_of(page, "forecast-y", 0, "95% interval");
    assert_close(band->x[0], 2004, 0);
    assert_within(band->high[0], 4 + 1.96, 0.3);
    assert_within(band->high[2], 1 + 1.96 * sqrt(1.3125), 0.3);
    assert_int_equal(layer_of(page, "forecast-y", 0, "Observed")->count, 3);
    assert_contains(words_of(page_for("y ~ normal(a * row + b * t / 2000, 3);" PRIORS, rows), "Forecast"),
                    "the future values of t");
}

TEST(report_has_the_table_of_an_exact_fit) {
    const Page *page = page_for("k ~ bernoulli(0.5); y ~ bernoulli(0.25 + 0.5 * k);", "y\n1\n");
    const BmodTable *table = NULL;
    LIST_EACH (section, page->sections) {
        LIST_EACH (item, (*section)->items) {
            if (item->table && !strcmp((*section)->title, "Posterior")) table = item->table;
        }
    }
    assert_true(table && table->rows.count == 2 && !strcmp(table->rows.items[1].cells.items[2], "0.75"));
}

TEST(report_gives_the_size_of_a_lead_as_compare_does) {
    const char *first =
        fit_of("time ~ lognormal(a + b * x, 0.5) right_censored(dead == 0);" PRIORS, lifetimes());
    const char *second = fit_of("time ~ lognormal(a + b, 1) right_censored(dead == 0);" PRIORS, lifetimes());
    const json_t *compared = BMOD_JSON("compare", first, second);
    assert_contains(words_of(page_of(first, second), "Comparison"),
                    arena_printf(test_arena(), "The lead in elpd is %.1f ± %.1f",
                                 -number_at(compared, "1/elpd_diff"), number_at(compared, "1/se_elpd_diff")));
}

TEST(report_takes_a_survey_s_whole_weights_for_no_table) {
    BmodRandom random = bmod_random_new(4, 1, BMOD_STREAM_MODEL);
    const char *rows = "y,x,w\n";
    for (int i = 0; i < 200; i++) {
        const double x = normal(&random);
        rows = arena_printf(test_arena(), "%s%d,%.3f,%d\n", rows,
                            bmod_random_uniform(&random) < 1 / (1 + exp(-x)), x, 5 + i % 7);
    }
    assert_agrees(page_for("y ~ bernoulli_logit(a + b * x) weighted(w);" PRIORS, rows));
}
