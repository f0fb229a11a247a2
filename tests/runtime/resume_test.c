/* --resume on compiled models, and what a fit must hold for it. */
#include "tests/runtime/fits.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SETTINGS "--seed", "5", "--chains", "2", "--first-chain", "3"

/* It has what warm-up learns: a hierarchy, correlation and skew; and both kinds of random number. */
static const char model[] =
    "#include \"shift.stan\"\n"
    "data { int J; vector[J] y; }\n"
    "transformed data { real noise = normal_rng(0, 1); }\n"
    "parameters { real mu; real<lower=0> tau; vector[J] theta; vector[2] b; }\n"
    "model {\n"
    "  mu ~ normal(0, 5); tau ~ normal(0, 3); theta ~ normal(mu, tau); y ~ normal(theta + noise, 4);\n"
    "  b[1] ~ normal(0, 1); b[2] ~ normal(shifted(b[1]), 0.05);\n"
    "}\n"
    "generated quantities { real again = normal_rng(mu, tau); }\n";

static void write_inputs(void) {
    test_file("shift.stan", "functions { real shifted(real x) { return x + 1; } }\n");
    test_file("m.stan", model);
    test_file("y.csv", "y\n3\n-1\n0.5\n7\n2\n");
}

#define FIT(name, ...) \
    BMOD("run", test_path("m.stan"), test_path("y.csv"), "-o", test_path(name), SETTINGS, __VA_ARGS__)
#define RESUME(...) BMOD("run", "--resume", test_path("fit"), __VA_ARGS__)

static void assert_same_fit(void) {
    assert_string_equal(rows_of("fit/chain-3.csv"), rows_of("whole/chain-3.csv"));
    assert_string_equal(rows_of("fit/chain-4.csv"), rows_of("whole/chain-4.csv"));
    assert_string_equal(test_read(test_path("fit/fit.json")), test_read(test_path("whole/fit.json")));
}

TEST(resume_extends_a_fit_from_the_fit_alone) {
    write_inputs();
    FIT("whole", "--draws", "90");
    FIT("fit", "--draws", "20");
    assert_contains(test_read(test_path("fit/fit.json")), "\"recentred\": 5");
    assert_int_equal(
        remove(test_path("shift.stan")) | remove(test_path("m.stan")) | remove(test_path("y.csv")), 0);
    assert_int_equal(RESUME("--draws", "50").status, 0);
    TestRun run = RESUME("--draws", "90", "--threads", "1");
    assert_null(strstr(run.err, "warmed up again"));
    assert_same_fit();
    assert_contains(test_read(test_path("fit/chain-3.csv")), "# num_samples = 90\n");
    assert_contains(RESUME(NULL).err, "already complete");
}

TEST(resume_warms_up_again_only_without_a_usable_checkpoint) {
    write_inputs();
    const char *init = test_file("init.json", "{\"mu\": 0.1234567890123456789, \"b\": [1, 2]}");
    FIT("whole", "--draws", "40", "--init", init, "--metric", "diag", "--target-accept", "0.9");
    FIT("fit", "--draws", "20", "--init", init, "--metric", "diag", "--target-accept", "0.9");
    assert_int_equal(remove(init) | truncate(test_path("fit/chain-3.state"), 100), 0);
    TestRun run = RESUME("--draws", "40");
    assert_contains(run.err, "chain 3 had no usable checkpoint");
    assert_null(strstr(run.err, "chain 4 had"));
    assert_same_fit();
}

TEST(resume_refuses_what_would_mix_or_lose_draws) {
    write_inputs();
    FIT("fit", "--draws", "20");
    const char *rows = test_read(test_path("fit/chain-3.csv")),
               *manifest = test_read(test_path("fit/fit.json"));
    assert_contains(RESUME("--draws", "10").err, "already has 20 draws");
    assert_contains(RESUME("--chains", "4").err, "--chains cannot be given with --resume");
    assert_int_equal(RESUME(test_path("y.csv")).status, 2);
    assert_contains(BMOD("run", "--resume", test_path("")).err, "is not a fit");
    const char *other = build_from(
        "data { vector[5] y; } parameters { real mu; } model { y ~ normal(mu, 1); }", "other", NULL);
    assert_int_equal(TEST_RUN(other, "--resume", test_path("fit"), "--draws", "30").status, 1);
    test_file("fit/data.json", "{\"y\": [3, -1, 0.5, 7, 9]}");
    assert_contains(RESUME("--draws", "30").err, "fit/data.json has been changed");
    assert_string_equal(test_read(test_path("fit/chain-3.csv")), rows);
    assert_string_equal(test_read(test_path("fit/fit.json")), manifest);
}

TEST(a_built_sampler_resumes_its_own_fit_and_that_of_run) {
    write_inputs();
    const char *sampler = build_from(model, "sampler", NULL);
    TEST_RUN(sampler, test_path("y.csv"), "-o", test_path("whole"), SETTINGS, "--draws", "40");
    TEST_RUN(sampler, test_path("y.csv"), "-o", test_path("fit"), SETTINGS, "--draws", "20");
    assert_int_equal(TEST_RUN(sampler, "--resume", test_path("fit"), "--draws", "40").status, 0);
    assert_same_fit();
    TestRun run = RESUME("--draws", "60");
    assert_null(strstr(run.err, "warmed up again"));
    assert_int_equal(count_rows("fit/chain-4.csv"), 60);
}

TEST(resume_keeps_labels_saved_values_and_the_prior) {
    const char *text = test_file("m.bmod", "a[g] ~ normal(0, 1);\nmu = 2 * a[g];\ny ~ normal(mu, 1);\n");
    const char *data = test_file("d.csv", "g,y\nwest,50\neast,\neast,60\n");
    BMOD("run", text, data, "--prior", "-o", test_path("whole"), SETTINGS, "--draws", "40");
    BMOD("run", text, data, "--prior", "-o", test_path("fit"), SETTINGS, "--draws", "20");
    assert_contains(RESUME("--draws", "40").out, "a[east]");
    assert_same_fit();
    BMOD("run", text, data, "--save", "mu", "-o", test_path("whole"), "--force", SETTINGS, "--draws", "40");
    BMOD("run", text, data, "--save", "mu", "-o", test_path("fit"), "--force", SETTINGS, "--draws", "20");
    assert_contains(RESUME("--draws", "40").out, "mu[");
    assert_same_fit();
}

TEST(stored_fits_of_each_version_can_be_resumed) {
    for (int version = 1; version <= 3; version++) {
        const char *name = arena_printf(test_arena(), "version-%d", version);
        const char *chain = arena_printf(test_arena(), "%s/chain-2.csv", name);
        TEST_RUN("cp", "-r", arena_printf(test_arena(), "tests/runtime/stored/%s", name), test_path(name));
        const int count = count_rows(chain);
        const double last = cell_of(chain, count - 1, "a.1");
        assert_int_equal(BMOD("run", "--resume", test_path(name), "--draws", "30").status, 0);
        assert_int_equal(count_rows(chain), 30);
        assert_true(cell_of(chain, count - 1, "a.1") == last);
    }
}
