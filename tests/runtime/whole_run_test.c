/* What a whole run says of models that are wrong, and --prior. */
#include "tests/runtime/fits.h"
#include "tests/runtime/models.h"

static TestRun fit_text(const char *text, const char *json) {
    return BMOD("run", test_file("m.stan", text), test_file("d.json", json), "-o", test_path("fit"),
                "--force", "--seed", "1", "--chains", "2", "--draws", "200");
}

TEST(a_run_of_an_improper_posterior_ends_and_names_the_parameter) {
    TestRun run = fit_text("parameters { real mu; real adrift; } model { mu ~ normal(0, 1); }", "{}");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "infinity for adrift: the posterior is probably improper");
}

TEST(a_run_of_an_unidentified_posterior_ends_and_names_the_parameters) {
    TestRun run = fit_text(
        "data { real y; } parameters { real left; real right; } model { y ~ normal(left + right, 1); }",
        "{\"y\": 1}");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "warning: ");
    assert_contains(run.err, "left");
    assert_contains(run.err, "right");
}

TEST(a_run_with_an_index_out_of_range_names_its_line) {
    const char *const models[] = {"data { array[4] int g; } parameters { vector[2] a; }\nmodel { a ~ "
                                  "normal(0, 1);\n 1 ~ normal(a[g], 1); }",
                                  "data { array[4] int g; } parameters { vector[2] a; }\nmodel { a ~ "
                                  "normal(0, 1);\n target += a[a[1] > 2.2 ? g[4] : 1] / 9; }",
                                  "data { array[4] int g; } parameters { vector[2] a; }\nmodel { a ~ "
                                  "normal(0, 1); }\ngenerated quantities { real b = a[g[4]]; }"};
    for (int i = 0; i < COUNT_OF(models); i++) {
        TestRun run = fit_text(models[i], "{\"g\": [1, 2, 1, 3000000]}");
        assert_int_equal(run.status, 1);
        assert_contains(run.err, "m.stan:3");
        assert_contains(run.err, "is outside 1 to 2");
    }
}

TEST(a_run_of_long_data_gives_the_same_draws_on_any_threads) {
    const char *model = test_file(
        "m.stan", "transformed data { int N = 60000; vector[N] x; for (n in 1:N) x[n] = normal_rng(0, 1); }\n"
                  "parameters { real b; }\n"
                  "model { for (n in 1:N) target += -log1p_exp(sin(b * x[n])) / 100; b ~ normal(0, 1); }\n");
    for (int i = 0; i < 2; i++)
        BMOD("run", model, "-o", test_path(i ? "two" : "one"), "--threads", i ? "2" : "1", "--seed", "1",
             "--chains", "1", "--warmup", "0", "--max-depth", "3", "--draws", "10");
    assert_int_equal(count_rows("one/chain-1.csv"), 10);
    assert_string_equal(rows_of("one/chain-1.csv"), rows_of("two/chain-1.csv"));
}

static void assert_is_prior(TestRun run) {
    assert_contains(run.out, "This is the prior");
    assert_contains(test_read(test_path("fit/fit.json")), "\"prior\": true");
    const BmodSummary *summary = summary_of(test_path("fit"));
    const double *mu = statistics_of(summary, "mu");
    assert_close(mu[BMOD_MEAN], 0, 4 * mu[BMOD_MCSE_MEAN]);
    forget_summary(summary);
}

TEST(run_and_build_leave_out_the_likelihood_for_the_prior) {
    const char *const models[] = {"data { int N; vector[N] y; } parameters { real mu; } model { mu ~ "
                                  "normal(0, 1); y ~ normal(mu, 1); }",
                                  "mu ~ normal(0, 1); y ~ normal(mu, 1);"};
    const char *data = test_file("y.csv", "y\n50\n60\n");
#define OPTIONS data, "-o", test_path("fit"), "--force", "--seed", "1"
    for (int i = 0; i < COUNT_OF(models); i++) {
        assert_is_prior(BMOD("run", test_file("m.bmod", models[i]), OPTIONS, "--prior"));
        assert_is_prior(TEST_RUN(build_from(models[i], "prior", "--prior"), OPTIONS));
    }
    assert_contains(TEST_RUN(build_from(models[0], "whole", NULL), OPTIONS, "--prior").err,
                    "`bmod build --prior`");
    assert_is_prior(TEST_RUN(build_from(models[1], "whole", NULL), OPTIONS, "--prior"));
}
