#include "tests/course/course.h"

#include "analysis/calibration/uniformity.h"
#include "runtime/random.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static const json_t *variable_at(const json_t *result, size_t index) {
    return json_array_get(json_object_get(result, "variables"), index);
}

static const char *rows(void) {
    return test_file("d.csv", "g,x,y\na,-1,0\na,0,0\nb,1,0\nb,2,0\nc,-2,0\nc,0,0\n");
}

TEST(calibrate_test_of_uniformity_has_its_stated_level) {
    enum { N_TRIALS = 20000, N_WITH_P_VALUES = 300, N = 60 };
    const RankBand band = uniformity_band(N, 0.1);
    BmodRandom random = bmod_random_new(1, 1, BMOD_STREAM_MODEL);
    int n_leaving = 0;
    for (int trial = 0; trial < N_TRIALS; trial++) {
        int64_t counts[N_RANKS] = {0}, so_far = 0;
        for (int i = 0; i < N; i++) counts[bmod_random_bits(&random) % N_RANKS]++;
        bool leaves = false;
        for (int r = 0; r < N_RANKS; r++) {
            so_far += counts[r];
            leaves = leaves || so_far < band.least[r] || so_far > band.most[r];
        }
        n_leaving += leaves;
        if (trial >= N_WITH_P_VALUES) continue;
        const double p = uniformity_p_value(counts);
        assert_true(leaves ? p <= 0.1 : p > 0.095);
    }
    assert_within((double)n_leaving / N_TRIALS, 0.1, 0.01);
}

TEST(calibrate_passes_right_models) {
    static const char *const models[] = {"y ~ normal(a[g] + b * x, s); a[g] ~ normal(0, tau); tau ~ "
                                         "normal(0, 1); b ~ normal(0, 1); s ~ lognormal(0, 0.5);",
                                         "k ~ discrete([1, 2, 4], [3, 1, 1]); y ~ poisson(k);",
                                         "k ~ bernoulli(0.3); m ~ normal(0, 1); y ~ normal(m + k * x, 1);",
                                         "data { int N; vector[N] y; } parameters { real<lower=0> s; } model "
                                         "{ s ~ normal(1, 1); y ~ normal(0, s); }"};
    for (int m = 0; m < COUNT_OF(models); m++) {
        const json_t *result = BMOD_JSON("calibrate", test_file("m.bmod", models[m]), rows(), "--seed", "1",
                                         "--simulations", "100");
        assert_string_equal(text_at(result, "verdict"), "passes");
        assert_int_equal(number_at(result, "simulations"), 100);
    }
}

/* A density that is written by hand, and the generator that it is meant to match. */
static const char *with_density(const char *density) {
    return test_file("m.bmod",
                     arena_printf(test_arena(),
                                  "functions {\n"
                                  "  real waiting_lpdf(real y, real rate) { return %s; }\n"
                                  "  real waiting_rng(real rate) { return exponential_rng(rate); }\n"
                                  "}\n"
                                  "rate ~ gamma(4, 2); y ~ waiting(rate);",
                                  density));
}

TEST(calibrate_detects_a_wrong_density) {
    assert_int_equal(
        BMOD("calibrate", with_density("log(rate) - rate * y"), rows(), "--seed", "1", "--strict").status, 0);
    const char *without_constant = with_density("-rate * y");
    const json_t *result = BMOD_JSON("calibrate", without_constant, rows(), "--seed", "1");
    assert_string_equal(text_at(result, "verdict"), "fails");
    assert_string_equal(text_at(variable_at(result, 0), "fault"), "too low");
    assert_int_equal(BMOD("calibrate", without_constant, rows(), "--seed", "1", "--strict").status, 1);
    result = BMOD_JSON("calibrate", with_density("4 * (log(rate) - rate * y)"), rows(), "--seed", "1");
    assert_string_equal(text_at(variable_at(result, 0), "fault"), "too narrow");
}

TEST(calibrate_refits_a_single_count) {
    const char *model = test_file(
        "m.stan", "data { int k; } parameters { real<lower=0, upper=1> p; } model { k ~ binomial(20, p); }");
    assert_string_equal(text_at(BMOD_JSON("calibrate", model, "--set", "k=3", "--seed", "1"), "verdict"),
                        "passes");
}

TEST(calibrate_detects_a_sampler_that_misses_a_mode) {
    const char *model = test_file("m.bmod", "y ~ normal(m * m, 0.01); m ~ normal(1, 1);");
    assert_string_equal(text_at(BMOD_JSON("calibrate", model, rows(), "--seed", "1", "--warmup", "0",
                                          "--simulations", "60", "--max-depth", "5", "--draws", "200"),
                                "verdict"),
                        "fails");
}

/* The two modes' weights range from equal to very unequal. */
TEST(calibrate_passes_chains_that_jump_between_modes) {
    const char *model = test_file("m.bmod", "y ~ normal(m * m, 0.01); m ~ normal(1, 1);");
    assert_string_equal(
        text_at(BMOD_JSON("calibrate", model, rows(), "--seed", "1", "--draws", "200"), "verdict"), "passes");
}

/* The posterior mean is 6/7 of the sample mean, so it is biased by -1/7 of the truth. */
TEST(calibrate_measures_bias_and_coverage) {
    const char *model = test_file("m.bmod", "y ~ normal(m, 1); m ~ normal(0, 1); twice = 2 * m;"),
               *path = test_path("f.svg");
    const json_t *result = BMOD_JSON("calibrate", model, rows(), "--true", "m=3.5", "--seed", "1",
                                     "--simulations", "400", "--plot", path);
    const double spread = sqrt(6) / 7, reach = 1.96 / sqrt(7);
    assert_within(number_at(result, "variables/0/bias"), -0.5, 4 * spread / 20);
    assert_within(number_at(result, "variables/0/bias_error"), spread / 20, 0.003);
    assert_within(number_at(result, "variables/0/coverage_95"), erfc((0.5 - reach) / spread / M_SQRT2) / 2,
                  0.09);
    assert_close(number_at(result, "variables/1/true"), 7, 1e-12);
    assert_contains(test_read(path), "True value");
}

TEST(calibrate_draws_the_parameters_that_are_not_given) {
    const char *model =
        test_file("m.bmod", "y ~ normal(a[g], 0.01); a[g] ~ normal(m, 0.1); m ~ normal(0, 100);");
    const json_t *result = BMOD_JSON("calibrate", model, rows(), "--true", test_file("t.json", "{\"m\": 50}"),
                                     "--seed", "1", "--simulations", "40", "--variables", "a[b]");
    assert_true(json_is_null(json_object_get(variable_at(result, 0), "true")));
    assert_within(number_at(result, "variables/0/mean"), 50, 0.1);
    result = BMOD_JSON("calibrate", model, rows(), "--true", "a=[1, 2, 3],m=2", "--simulations", "10",
                       "--seed", "1", "--variables", "a");
    assert_within(number_at(result, "variables/2/mean"), 3, 0.05);
    assert_contains(BMOD("calibrate", model, rows(), "--true", "a[b]=1").err, "all the elements");
    assert_contains(BMOD("calibrate", model, rows(), "--true", test_file("t.json", "{\"m\": NaN}")).err,
                    "m is missing");
    assert_contains(BMOD("calibrate", model, rows(), "--true", "mm=1").err, "no variable 'mm'");
}

TEST(calibrate_needs_true_values_for_a_flat_prior) {
    const char *model = test_file("m.bmod", "y ~ normal(m, s); parameter m; s ~ exponential(1);");
    const TestRun run = BMOD("calibrate", model, rows());
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "--true");
    assert_int_equal(
        BMOD("calibrate", model, rows(), "--true", "m=1,s=1", "--simulations", "10", "--seed", "1").status,
        0);
    assert_int_equal(
        BMOD("calibrate", model, rows(), "--true", "m=1,s=-1", "--simulations", "10", "--seed", "1").status,
        1);
}

TEST(calibrate_depends_on_the_seed_and_not_on_the_threads) {
    const char *model = test_file("m.bmod", "y ~ normal(m, 1); m ~ normal(0, 1);"),
               *path = test_path("f.svg");
    const char *first =
        BMOD("calibrate", model, rows(), "--seed", "5", "--simulations", "30", "--threads", "1", "--json")
            .out;
    assert_string_equal(BMOD("calibrate", model, rows(), "--seed", "5", "--simulations", "30", "--threads",
                             "3", "--json", "--plot", path)
                            .out,
                        first);
    assert_contains(test_read(path), "Within chance");
    const TestRun reseeded = BMOD("calibrate", model, rows(), "--seed", "6", "--simulations", "30", "--json");
    assert_int_equal(reseeded.status, 0);
    /* What comes before the variables repeats the seed, and so would differ anyway. */
    assert_contains(reseeded.out, "\"variables\"");
    assert_string_not_equal(strstr(reseeded.out, "\"variables\""), strstr(first, "\"variables\""));
}

TEST(calibrate_checks_a_design_that_has_no_outcome_yet) {
    const char *model = test_file("m.bmod", "k ~ binomial(n, p); p ~ discrete([0.2, 0.5, 0.9]);");
    const TestRun without = BMOD("calibrate", model, "--set", "n=20", "--seed", "1");
    assert_int_equal(without.status, 0);
    assert_string_equal(without.out,
                        BMOD("calibrate", model, "--set", "n=20", "--set", "k=7", "--seed", "1").out);
    model = test_file("m.bmod", "y ~ normal(m, s); m ~ normal(mean(y), 1);");
    assert_contains(BMOD("calibrate", model, "--set", "s=1").err, "'y'");
}

TEST(calibrate_refuses_a_bound_that_follows_the_outcome) {
    const char *model =
        test_file("m.stan", "data { int N; vector[N] y; } parameters { real<lower=0, upper=min(y)> t; }"
                            "model { y ~ normal(t, 1); t ~ normal(0, 1); }");
    assert_contains(BMOD("calibrate", model, test_file("d.csv", "y\n1\n2\n")).err,
                    "a prior depends on the outcome");
}

TEST(calibrate_takes_a_fit_for_its_model_and_data) {
    const char *model = test_file("m.bmod", "y ~ normal(a[g] + x, 1); a[g] ~ normal(0, 1);");
    const TestRun of_fit = BMOD("calibrate", FIT("run", model, rows()), "--simulations=20", "--seed=1");
    assert_contains(of_fit.out, "a[c]");
    assert_string_equal(of_fit.out, BMOD("calibrate", model, rows(), "--simulations=20", "--seed=1").out);
}
