/* Exact fits as files and as output, and fits in pieces. */
#include "tests/course/course.h"

#include <math.h>
#include <string.h>

#define STORED "tests/runtime/stored/version-2-exact"

static const char *two_coins(void) {
    return test_file("coins.bmod",
                     "p ~ discrete([0.5, 0.9], [3, 1]); heads ~ binomial(2, p); odds = p / (1 - p);");
}

/* These files never change. */
TEST(exact_stored_fit_opens_whole) {
    const json_t *summary = BMOD_JSON("summary", STORED);
    assert_close(number_at(summary, "log_evidence"), log(0.39), 1e-14);
    assert_close(number_at(summary, "states/1/prior"), 0.25, 1e-15);
    assert_close(number_at(summary, "states/1/likelihood"), 0.81, 1e-15);
    assert_close(number_at(summary, "states/1/posterior"), 0.2025 / 0.39, 1e-15);
    assert_close(number_at(summary, "states/1/values/odds"), 9, 1e-15);
    assert_close(number_at(summary, "states/2/posterior"), 0, 0);
}

TEST(exact_run_summary_and_built_sampler_print_one_table) {
    const TestRun run = BMOD("run", two_coins(), "--set", "heads=2", "-o", test_path("a"));
    assert_contains(run.out, "p    odds  prior  likelihood  posterior\n"
                             "0.5     1   0.75        0.25  0.4807692\n"
                             "0.9     9   0.25        0.81  0.5192308\n");
    assert_contains(run.out, "The evidence is exactly 0.39 ");
    assert_string_equal(BMOD("summary", test_path("a")).out, run.out);
    assert_int_equal(BMOD("build", two_coins(), "-o", test_path("coins")).status, 0);
    assert_string_equal(TEST_RUN(test_path("coins"), "--set", "heads=2", "-o", test_path("b")).out, run.out);
}

TEST(exact_evidence_of_a_model_with_no_parameter) {
    const char *fit = FIT("run", test_file("m.bmod", "heads ~ binomial(4, 0.5);"), "--set", "heads=2");
    assert_close(number_at(BMOD_JSON("summary", fit), "log_evidence"), log(0.375), 1e-14);
}

TEST(exact_table_leaves_out_states_beyond_the_support) {
    const char *model =
        test_file("m.bmod", "a ~ discrete_range(1, 3); b ~ discrete_range(a, 3); y ~ normal(b, 1);");
    const json_t *summary = BMOD_JSON("summary", FIT("run", model, "--set", "y=2"));
    assert_int_equal(json_array_size(json_object_get(summary, "states")), 6);
    assert_close(number_at(summary, "states/3/prior"), 1.0 / 6, 1e-15);
}

TEST(exact_evidence_outlasts_a_table_that_is_too_large) {
    const char *data = "positive\n";
    for (int i = 0; i < 30; i++) data = arena_printf(test_arena(), "%s1\n", data);
    const char *model =
        test_file("m.bmod", "ill[row] ~ bernoulli(0.2); positive ~ bernoulli(ill ? 0.95 : 0.03);");
    const json_t *summary =
        BMOD_JSON("summary", FIT("run", model, test_file("d.csv", data), "--save", "ill_prob"));
    assert_null(json_object_get(summary, "states"));
    assert_close(number_at(summary, "log_evidence"), 30 * log(0.214), 1e-13);
    assert_close(statistic_of(summary, "ill_prob[30]", "mean"), 0.19 / 0.214, 1e-12);
}

TEST(exact_table_that_is_cut_short_or_pooled_is_refused) {
    const char *fit = test_path("fit");
    assert_int_equal(BMOD("run", two_coins(), "--set", "heads=2", "-o", fit).status, 0);
    assert_contains(BMOD("summary", fit, "tests/runtime/stored/version-1/chain-1.csv").err,
                    "cannot be pooled");
    const char *table = test_read(test_path("fit/table.csv"));
    test_file("fit/table.csv", arena_strndup(test_arena(), table, strlen(table) - 3));
    const TestRun run = BMOD("summary", fit);
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "a row for each of 2 states");
    test_file("fit/table.csv", "posterior__,log_prior__,log_likelihood__,p\nnan,0,0,0.5\n0.8,0,0,1\n");
    assert_contains(BMOD("summary", fit).err, "add up to nan");
    test_file("fit/table.csv", "posterior__,log_prior__,log_likelihood__,odds\n0.2,0,0,1\n0.8,0,0,9\n");
    assert_contains(BMOD("summary", fit).err, "table.csv lacks a column of 'p'");
}

TEST(pieces_of_a_run_read_as_one_fit) {
    const char *model = test_file("m.bmod", "p ~ beta(1, 1); heads ~ binomial(2, p);");
    const char *first_chains[] = {"1", "3"};
    for (int i = 0; i < COUNT_OF(first_chains); i++)
        assert_int_equal(BMOD("run", model, "--set", "heads=2", "--seed", "1", "--chains", "2",
                              "--first-chain", first_chains[i], "-o",
                              test_path(arena_printf(test_arena(), "pieces/%d", i)))
                             .status,
                         0);
    assert_string_equal(BMOD("summary", test_path("pieces"), "--csv").out,
                        BMOD("summary", FIT("run", model, "--set", "heads=2"), "--csv").out);
}
