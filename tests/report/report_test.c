#include "runtime/random.h"
#include "tests/report/pages.h"
#include "tests/support/test.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static const char *fit_with(const char *name, const char *model, const char *data, const char *option) {
    const char *path = test_path(name);
    TestRun run =
        BMOD("run", test_file("m.bmod", model), test_file("d.csv", data), "-o", path, "--seed", "1", option);
    if (run.status) fail_msg("%s", run.err);
    return path;
}

static const char *fit_of(const char *model, const char *data) { return fit_with("fit", model, data, NULL); }

TEST(report_draws_the_prior_under_the_posterior) {
    const Page *page = page_of(fit_of("theta ~ beta(2, 3); y ~ binomial(n, theta);", "y,n\n3,10\n"), NULL);
    const Layer *prior = layer_of(page, "density-theta", 0, "Prior");
    for (int64_t i = 0; i < prior->count; i++)
        assert_close(prior->y[i], 12 * prior->x[i] * pow(1 - prior->x[i], 2), 1e-6);
    const Layer *shaded = layer_of(page, "density-theta", 0, "95% interval");
    assert_close(shaded->x[0], 0.1276, 0.02); /* of beta(5, 10) */
    assert_close(shaded->x[shaded->count - 1], 0.5810, 0.02);
    assert_contains(words_of(page, "Verdict"), "The sampling went well:");
}

TEST(report_of_an_exact_fit_sums_out_the_other_parameters) {
    const Page *page = page_of(fit_of("p ~ discrete([0.2, 0.6], [3, 1]); q ~ discrete([0.5, 1.0]);"
                                      "y ~ binomial(n, p * q);",
                                      "y,n\n1,1\n"),
                               NULL);
    const double want[3][2] = {{0.75, 0.25}, {1 / 3.0, 1}, {0.5, 0.5}};
    for (int panel = 0; panel < 3; panel++)
        for (int i = 0; i < 2; i++)
            assert_close(layer_of(page, "stems-p", panel, NULL)->y[i], want[panel][i], 1e-12);
    assert_contains(words_of(page, "Verdict"), "exact");
    assert_string_equal(words_of(page, "Chains"), "");
}

static const char *zero_inflated_counts(void) {
    const char *data = "y\n";
    for (int i = 0; i < 60; i++) data = arena_printf(test_arena(), "%s%d\n", data, i % 2 ? 0 : 8 + i % 5);
    return data;
}

TEST(report_finds_a_misfit_and_prefers_the_better_fit) {
    const char *poisson =
        fit_with("poisson", "m ~ gamma(2, 0.2); y ~ poisson(m);", zero_inflated_counts(), NULL);
    const char *wide = fit_with("wide", "m ~ gamma(2, 0.2); f ~ exponential(1); y ~ neg_binomial_2(m, f);",
                                zero_inflated_counts(), NULL);
    const Page *page = page_of(poisson, wide);
    assert_contains(words_of(page, "Verdict"), "misses features of the data");
    assert_contains(words_of(page, "Verdict"), "The number of zeros of y is 30, but");
    assert_close(layer_of(page, "poisson-check-y", 0, "Observed")->y[0], 30, 0);
    assert_close(layer_of(page, "poisson-check-y", 0, "Simulated: median and 90%")->y[5], 60 * 0.175, 0.1);
    assert_contains(words_of(page, "Comparison"), "wide predicts best");
    assert_contains(words_of(page, "Comparison"), "comparison-m\n");
}

/* Three rows in four are near 0 and the rest near 3. */
TEST(report_finds_skew_that_the_model_lacks) {
    const char *data = "y\n";
    for (int i = 0; i < 200; i++) data = arena_printf(test_arena(), "%s%g\n", data, (i % 4 ? 0 : 3) + sin(i));
    const Page *page = page_of(fit_of("y ~ normal(m, s); m ~ normal(0, 9); s ~ exponential(1);", data), NULL);
    assert_contains(words_of(page, "Verdict"), "The skewness of y is 0.78");
}

TEST(report_checks_a_binary_outcome_without_its_missing_rows) {
    const Page *page =
        page_of(fit_of(test_read("models/logistic.bmod"), test_read("models/logistic.csv")), NULL);
    const Layer *bars = layer_of(page, "check-recovered", 0, "Observed");
    const Layer *simulated = layer_of(page, "check-recovered", 0, "Simulated: median and 90%");
    assert_int_equal(bars->count, 2);
    assert_close(simulated->y[0] + simulated->y[1], bars->y[0] + bars->y[1], 1e-9);
    assert_contains(words_of(page, "Predictive check"), "calibration-recovered");
    assert_contains(words_of(page, "Conditional effects"), "effect-recovered-by-dose");
    assert_contains(words_of(page, "Verdict"), "agree with the real data");
}

TEST(report_says_why_a_section_is_missing) {
    const char *data = "y\n1\n2\n4\n3\n";
    const Page *page = page_of(fit_with("mixed",
                                        "data { int N; vector[N] y; } parameters { real m; }\n"
                                        "model { vector[N] e = y - m;\ne ~ normal(0, 1); }",
                                        data, NULL),
                               NULL);
    assert_contains(words_of(page, "Predictive check"), "Not shown: ");
    assert_contains(words_of(page, "Leave-one-out"), "line 3");
    assert_contains(words_of(page, "Verdict"), "could not be checked");
    assert_contains(words_of(page, "Chains"), "chains-m");

    page = page_of(fit_with("flat", "parameter m; y ~ normal(m, 1);", data, NULL), NULL);
    assert_contains(words_of(page, "Posterior"), "No prior is drawn for m: ");
    assert_contains(words_of(page, "Predictive check"), "rows-y");

    page = page_of(fit_with("prior", "m ~ normal(0, 3); y ~ normal(m, 1);", data, "--prior"), NULL);
    assert_contains(words_of(page, "Leave-one-out"), "a fit of the prior");
    assert_contains(words_of(page, "Prior predictive check"), "rows-y");

    const char *html = test_path("bare.html");
    assert_int_equal(
        BMOD("report", test_path("flat/chain-1.csv"), test_path("flat/chain-2.csv"), "-o", html).status, 0);
    assert_contains(test_read(html), "bare draws");
    assert_contains(test_read(html), "2,000 draws in 2 chains");
}

/* Independent draws of a[1] to a[n]. The chains disagree on a[77], and every 50th draw is divergent. */
static const char *wide_draws(int n_columns) {
    FILE *file = fopen(test_path("draws.csv"), "w");
    BmodRandom random = bmod_random_new(1, 1, BMOD_STREAM_MODEL);
    fputs("chain,draw,divergent__", file);
    for (int j = 1; j <= n_columns; j++) fprintf(file, ",a[%d]", j);
    for (int i = 0; i < 400; i++) {
        fprintf(file, "\n%d,%d,%d", i / 200 + 1, i % 200 + 1, i % 50 == 0);
        for (int j = 1; j <= n_columns; j++)
            fprintf(file, ",%d", (int)(bmod_random_bits(&random) % 10000) + (j == 77 && i >= 200) * 20000);
    }
    fputc('\n', file);
    assert_int_equal(fclose(file), 0);
    return test_path("draws.csv");
}

TEST(report_of_5000_parameters_is_small_and_shows_the_worst_first) {
    const Page *page = page_of(wide_draws(5000), NULL);
    assert_contains(words_of(page, "Verdict"), "Do not rely");
    assert_contains(words_of(page, "Chains"), "line.\nchains-a-77\n");
    assert_contains(words_of(page, "Chains"), "of 5,000 quantities");
    const Layer *divergent = layer_of(page, "chains-a-77", 0, "Divergent");
    assert_int_equal(divergent->count, 8);
    assert_close(divergent->x[1], 51, 0);
    const Layer *ranks = layer_of(page, "chains-a-77", 1, NULL);
    for (int bin = 0; bin < 20; bin++) assert_int_equal(ranks->high[bin] != ranks->low[bin], bin < 10);
    BmodError error;
    assert_true(page_save(page, test_path("page.html"), &error));
    assert_in_range(strlen(test_read(test_path("page.html"))), 100000, 3000000);
}

TEST(report_saves_figures_and_replaces_only_its_own_files) {
    const char *draws = wide_draws(3), *page = test_path("page.html"), *folder = test_path("figures");
    for (int twice = 0; twice < 2; twice++)
        assert_int_equal(BMOD("report", draws, "-o", page, "--figures", folder).status, 0);
    const char *figure = test_read(test_path("figures/levels-a.svg"));
    assert_contains(test_read(page), strstr(figure, "<svg"));

    const char *before = test_read(draws);
    TestRun run = BMOD("report", draws, "-o", draws);
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "never replaced");
    assert_string_equal(test_read(draws), before);

    const char *edited = test_file("figures/levels-a.svg", "<svg>edited</svg>");
    assert_int_equal(BMOD("report", draws, "-o", page, "--figures", folder).status, 1);
    assert_string_equal(test_read(edited), "<svg>edited</svg>");
    assert_contains(BMOD("report", draws, "-o", "/dev/full").err, "No space left");
    assert_int_equal(BMOD("report", test_path("nothing"), "-o", test_path("new.html")).status, 1);
    assert_int_equal(access(test_path("new.html"), F_OK), -1);
}

TEST(report_draws_the_variables_asked_for) {
    const char *draws = wide_draws(40), *page = test_path("page.html");
    TestRun run = BMOD("report", draws, "-o", page, "--variables", "a[31],a[7]", "--json");
    assert_contains(run.out, "\"density-a-7\",\n        \"density-a-31\"\n");
    assert_contains(run.out, "\"passed\": false");
    assert_contains(BMOD("report", draws, "-o", page, "--variables", "b").err, "no variable 'b'");
}

TEST(report_keeps_the_positions_of_a_series_with_constant_elements) {
    const char *model = "parameters { real m; } model { m ~ normal(0, 1); }\n"
                        "generated quantities { vector[40] v; for (i in 1:40) v[i] = i > 3 ? m + i : 0; }";
    const Layer *medians = layer_of(page_of(fit_of(model, "y\n1\n"), NULL), "levels-v", 0, "Median");
    assert_int_equal(medians->count, 37);
    for (int i = 0; i < 37; i++) assert_close(medians->y[i] - medians->x[i], 0, 0.15);
}

TEST(report_draws_the_priors_of_a_hierarchy) {
    const char *model = "y ~ normal(a[g], 1); a[g] ~ normal(0, tau); tau ~ exponential(2);";
    const Page *page = page_of(fit_of(model, "y,g\n1,a\n2,b\n-1,c\n"), NULL);
    const Layer *prior = layer_of(page, "density-tau", 0, "Prior");
    for (int64_t i = 0; i < prior->count; i++) assert_close(prior->y[i], 2 * exp(-2 * prior->x[i]), 1e-9);
    assert_contains(words_of(page, "Posterior"), "No prior is drawn for a[a], a[b], a[c].");
}
