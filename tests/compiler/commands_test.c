/* The compiler as a user calls it. */
#include "tests/support/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const MODEL = "models/proportion.bmod", *const DATA = "models/proportion.csv";

static double statistic(const char *json, const char *name) {
    const char *key = arena_printf(test_arena(), "\"%s\":", name), *at = strstr(json, key);
    assert_non_null(at);
    return at ? strtod(at + strlen(key), NULL) : NAN;
}

/* Beta(76, 241). */
static void assert_is_the_posterior(TestRun run) {
    assert_int_equal(run.status, 0);
    assert_close(statistic(run.out, "mean"), 76.0 / 317, 4 * statistic(run.out, "mcse_mean"));
    assert_close(statistic(run.out, "q2.5"), 0.1944, 0.003);
    assert_close(statistic(run.out, "q97.5"), 0.2882, 0.003);
}

TEST(run_and_built_samplers_give_the_conjugate_posterior) {
    const char *sampler = test_path("a sampler; $(false)"), *fit = test_path("fit");
    assert_is_the_posterior(BMOD("run", MODEL, DATA, "-o", fit, "--seed", "1", "--draws", "5000", "--json"));
    for (int uses_c = 0; uses_c < 2; uses_c++) {
        assert_int_equal(BMOD("build", MODEL, "-o", sampler, uses_c ? "--backend=c" : NULL).status, 0);
        assert_is_the_posterior(
            TEST_RUN(sampler, DATA, "-o", fit, "--force", "--seed", "1", "--draws", "5000", "--json"));
    }
}

#ifdef __x86_64__
TEST(a_sampler_names_what_an_older_processor_lacks) {
    const char *sampler = test_path("sampler");
    for (int uses_c = 0; uses_c < 2; uses_c++) {
        assert_int_equal(
            BMOD("build", MODEL, "-o", sampler, "--cpu", "x86-64-v3", uses_c ? "--backend=c" : NULL).status,
            0);
        TestRun run =
            TEST_RUN("env", "GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2", sampler, DATA, "-o", test_path("fit"));
        assert_int_equal(run.status, 1);
        assert_contains(run.err, "this one lacks:");
        assert_contains(run.err, " AVX2");
    }
}
#endif

TEST(each_stage_can_be_shown) {
    assert_contains(BMOD("build", MODEL, "--emit", "ast").out, "y ~ binomial(n, theta);");
    assert_contains(BMOD("build", MODEL, "--emit", "blocks").out, "parameters {");
    assert_contains(BMOD("build", MODEL, "--emit", "ir").out, "target %");
    assert_contains(BMOD("build", MODEL, "--emit", "ir", "--after", "place").out, "restore");
    assert_null(strstr(BMOD("build", MODEL, "--emit", "grad").out, "  target %"));
    assert_contains(BMOD("build", MODEL, "--emit", "c").out, "Int log_density(");
#ifdef BMOD_WITH_LLVM
    assert_contains(BMOD("build", MODEL, "--emit", "llvm").out, "@bmod_model_log_density(");
#endif
}

TEST(users_text_stays_text_in_generated_code) {
    const char *text = "*/ ?\?/ %s {} \\n \xc3\xa9";
    const char *source = arena_printf(
        test_arena(), "// \"%s\\\nparameters { real out; real Int; } model { reject(\"%s\", out + Int); }",
        text, text);
    const char *model = test_file("a \"b\" {}.stan", source), *points = test_file("points.csv", "1,2\n");
    for (int uses_c = 0; uses_c < 2; uses_c++) {
        TestRun run = BMOD("logp", model, "--at", points, uses_c ? "--backend=c" : NULL);
        assert_int_equal(run.status, 1);
        assert_contains(run.err, "a \"b\" {}.stan:2:");
        assert_contains(run.err, arena_printf(test_arena(), ": %s3", text));
    }
}

TEST(a_failed_build_loses_nothing) {
    const char *model = test_file("model.bmod", "y ~ normal(0);\n"),
               *sampler = test_file("sampler", "earlier");
    TestRun run = BMOD("build", model, "-o", sampler);
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "model.bmod:1:1: error");
    assert_int_equal(TEST_RUN("env", "CC=false", test_bmod(), "build", MODEL, "-o", sampler).status, 1);
    assert_int_equal(BMOD("build", model, "--emit", "c", "-o", sampler).status, 1);
    assert_string_equal(test_read(sampler), "earlier");
    assert_int_equal(BMOD("build", model, "-o", model).status, 2);
    assert_string_equal(test_read(model), "y ~ normal(0);\n");
}

TEST(data_in_the_place_of_the_model_are_named_as_such) {
    assert_contains(BMOD("run", "models/proportion.csv", "models/proportion.bmod").err,
                    "The model comes first");
}

TEST(wrong_usage_is_status_2) {
    assert_int_equal(TEST_RUN(test_bmod()).status, 2);
    assert_int_equal(BMOD("sample", MODEL).status, 2);
    assert_int_equal(BMOD("build", MODEL).status, 2);
    assert_int_equal(BMOD("run", MODEL, DATA, "--cpu", "abacus").status, 2);
    assert_contains(BMOD("run", MODEL, DATA, "--disable", "rows,magic").err,
                    "'magic' is not an optimisation");
    assert_int_equal(BMOD("run", test_path("absent.bmod")).status, 1);
    assert_contains(BMOD("build", "--help").out, "Example");
}

TEST(a_rejected_generated_quantity_keeps_the_rest_of_the_draw) {
    const char *model = test_file(
        "model.stan", "parameters { real x; } transformed parameters { real twice = 2 * x; }\n"
                      "model { x ~ normal(0, 1); } generated quantities { real y = normal_rng(0, x); }");
    TestRun run = BMOD("run", model, "-o", test_path("fit"), "--seed", "1", "--json", "--save", "twice");
    assert_int_equal(run.status, 0);
    assert_close(statistic(run.out, "sd"), 1, 0.1);
    assert_close(statistic(strstr(run.out, "\"twice\""), "sd"), 2, 0.2);
}

TEST(a_built_sampler_has_the_kernels_that_it_needs) {
    const char *model =
        test_file("model.stan", "parameters { real<lower=0> s; } model { target += -lgamma(s + 1);\n"
                                "  target += -0.01 * log_determinant(diag_matrix(rep_vector(1 + s, 40))); }");
    const char *sampler = test_path("sampler");
    assert_int_equal(BMOD("build", model, "-o", sampler).status, 0);
    assert_contains(TEST_RUN(sampler, "-o", test_path("fit"), "--draws", "20", "--warmup", "20").out,
                    "80 draws");
}

TEST(values_by_row_are_computed_where_they_are_needed) {
    const char *model =
        test_file("model.bmod", "y ~ normal(m, 1); m ~ normal(0, 1); gap = y - m + m; total = sum(gap);");
    const char *data = test_file("data.csv", "y\n2\n5\n"), *fit = test_path("fit");
    TestRun run = BMOD("run", model, data, "-o", fit, "--json");
    assert_null(strstr(run.out, "gap"));
    assert_close(statistic(strstr(run.out, "\"total\""), "mean"), 7, 1e-12);
    run = BMOD("run", model, data, "-o", fit, "--json", "--force", "--save", "gap");
    assert_close(statistic(strstr(run.out, "\"gap[2]\""), "mean"), 5, 1e-12);
}

TEST(the_block_form_and_its_data_stand_for_the_short_form) {
    const char *model = "models/varying_slopes.bmod", *data = "models/varying_slopes.csv";
    const char *blocks = test_file("blocks.stan", BMOD("build", model, "--emit", "blocks").out);
    const char *json = BMOD("check", model, data, "--stan-data").out;
    assert_contains(json, "\"N\": ");
    TestRun original = BMOD("check", model, data, "--json"),
            copy = BMOD("check", blocks, test_file("data.json", json), "--json");
    assert_int_equal(copy.status, 0);
    assert_close(statistic(copy.out, "dimension"), statistic(original.out, "dimension"), 0);
}

static const char *first_draws(const char *sampler, const char *data) {
    const TestRun run =
        TEST_RUN(sampler, test_file("data.json", data), "-o", test_path("fit"), "--force", "--seed", "1",
                 "--chains", "1", "--warmup", "0", "--draws", "1", "--init", "0", "--json");
    assert_int_equal(run.status, 0);
    return run.out;
}

/* Whichever version serves the data, it must see their own sizes. */
TEST(built_versions_serve_only_the_sizes_that_they_assume) {
    const char *model =
        test_file("model.stan", "data { int K; int N; } parameters { cholesky_factor_corr[K] L; }"
                                "model { L ~ lkj_corr_cholesky(2); }"
                                "generated quantities { real seen = 1000 * N + K; }");
    const char *example = test_file("example.json", "{\"K\": 5, \"N\": 70}"), *sampler = test_path("sampler");
    static const int sizes[][2] = {{2, 70}, {3, 70}, {5, 70}, {5, 71}, {6, 70}};
    for (int build = 0; build < 2; build++) {
        assert_int_equal(BMOD("build", model, "-o", sampler, build ? example : NULL, "--backend=c").status,
                         0);
        for (int i = 0; i < COUNT_OF(sizes); i++) {
            const char *out = first_draws(
                sampler, arena_printf(test_arena(), "{\"K\": %d, \"N\": %d}", sizes[i][0], sizes[i][1]));
            assert_close(statistic(strstr(out, "\"seen\""), "mean"), 1000 * sizes[i][1] + sizes[i][0], 0);
        }
    }
}
