/* Pathfinder, Laplace and variational approximations, on posteriors whose answers are known. */
#include "runtime/fit/formats.h"
#include "runtime/owned.h"
#include "tests/faults/shell.h"
#include "tests/runtime/fits.h"

#include <math.h>
#include <stdlib.h>

/* Means of 1000 and -3, sds of 100 and 0.01, and a correlation of 0.9. The rest are standard. */
static const char correlated[] =
    "data { int n; } parameters { real a; real b; vector[n] z; }\n"
    "model { a ~ normal(1000, 100); b ~ normal(-3 + 0.9 * 0.01 * (a - 1000) / 100, 0.01 * sqrt(0.19));\n"
    "        z ~ std_normal(); }\n";

static const char funnel[] = "parameters { real v; vector[9] x; }\n"
                             "model { v ~ normal(0, 3); x ~ normal(0, exp(v / 2)); }\n";

typedef struct {
    double mean, sd;
} Spread;

static Spread spread_of(const char *file, const char *name) {
    BmodDraws *draws = bmod_own_draws(test_arena(), bmod_draws_new());
    BmodError error;
    assert_true(bmod_read_stan_rows(draws, test_path(file), &error));
    const BmodChainDraws *rows = draws->chains.items;
    const int column = bmod_draws_find(draws, name);
    const double count = (double)rows->count;
    double mean = 0, variance = 0;
    for (int64_t d = 0; d < rows->count; d++) mean += *bmod_draw_at(rows, d, column) / count;
    for (int64_t d = 0; d < rows->count; d++)
        variance += pow(*bmod_draw_at(rows, d, column) - mean, 2) / count;
    return (Spread){mean, sqrt(variance)};
}

/* Four Monte Carlo errors of 1,000 draws. */
static void assert_spread(const char *file, const char *name, double mean, double sd) {
    const Spread got = spread_of(file, name);
    assert_close((got.mean - mean) / sd, 0, 0.13);
    assert_close(got.sd / sd, 1, 0.1);
}

static double pareto_k_of(const char *file) {
    return strtod(strstr(test_read(test_path(file)), "# pareto_k = ") + strlen("# pareto_k = "), NULL);
}

TEST(approximations_recover_a_badly_scaled_normal) {
    test_file("m.stan", correlated);
    const char *const methods[] = {"pathfinder", "laplace"};
    /* Pathfinder keeps a whole covariance for two parameters, and one of low rank for fourteen. */
    for (int n = 0; n <= 12; n += 12)
        for (int m = 0; m < COUNT_OF(methods); m++) {
            succeeded(shell("bmod run m.stan --set n=%d --method %s --seed 1 --strict -o fit --force", n,
                            methods[m]));
            assert_spread("fit/chain-1.csv", "a", 1000, 100);
            assert_spread("fit/chain-1.csv", "b", -3, 0.01);
        }
    assert_contains(succeeded(shell("bmod summary fit")), "It matches the posterior");
}

/* Independent coordinates take the conditional sds, which are sqrt(1 - 0.81) of the marginal ones. */
TEST(approximations_by_variational_inference_reach_the_known_optima) {
    build_from(correlated, "sampler", NULL);
    test_file("d.json", "{\"n\": 12}");
    assert_string_equal(shell("./sampler variational fullrank data file=d.json random seed=1").err, "");
    assert_spread("output.csv", "a", 1000, 100);
    assert_spread("output.csv", "b", -3, 0.01);
    succeeded(shell("./sampler variational data file=d.json random seed=1"));
    assert_close(spread_of("output.csv", "a").sd / (100 * sqrt(0.19)), 1, 0.1);
    assert_close(spread_of("output.csv", "a").mean / 100, 10, 0.013);
    assert_true(pareto_k_of("output.csv") > 0.5);

    /* For x = log(gamma(2, 1)), the bound 2 m - exp(m + v / 2) + log(v) / 2 peaks at v = 1/2, m = log(2) -
     * 1/4. */
    build_from("parameters { real x; } model { target += 2 * x - exp(x); }", "skewed", NULL);
    succeeded(shell("./skewed variational random seed=1"));
    assert_spread("output.csv", "x", log(2) - 0.25, sqrt(0.5));
}

/* beta(3, 9) has a mean of 1/4, where its Laplace approximation has 0.27. */
TEST(approximations_are_corrected_by_their_weights) {
    test_file("m.stan", "parameters { real<lower=0, upper=1> p; } model { p ~ beta(3, 9); }");
    assert_contains(succeeded(shell("bmod run m.stan --method laplace --draws 10000 --seed 1 -o fit")),
                    "resampled by their weights from 40000");
    assert_close(spread_of("fit/chain-1.csv", "p").mean, 0.25, 0.005);
}

/* However many paths end in each mode, the weights give it its mass. */
TEST(approximations_by_several_paths_weigh_their_modes) {
    test_file("m.stan",
              "parameters { real x; } transformed parameters { real is_high = x > 0; }\n"
              "model { target += log_mix(0.2, normal_lpdf(x | 1, 0.1), normal_lpdf(x | -1, 0.1)); }");
    succeeded(shell("bmod run m.stan --method pathfinder --chains 12 --seed 1 -o fit"));
    assert_close(spread_of("fit/chain-1.csv", "is_high").mean, 0.2, 0.05);
    assert_contains(shell("bmod run m.stan --method laplace --seed 1").err, "another high region");
}

TEST(approximations_that_are_poor_say_so) {
    test_file("m.stan", funnel);
    assert_refused(shell("bmod run m.stan --method pathfinder --seed 1 -o fit --strict"),
                   "The approximation is poor");
    assert_contains(shell("bmod summary fit").err, "The approximation is poor");
    assert_true(pareto_k_of("fit/chain-1.csv") > 0.7);
    test_file("flat.stan", "parameters { real a; real b; } model { a + b ~ std_normal(); }");
    assert_refused(shell("bmod run flat.stan --method laplace --seed 1"), "no Laplace approximation");
}

TEST(approximate_fits_say_so_in_every_command) {
    const char *run = "bmod run $IN/line.bmod $IN/line.csv --seed 1";
    succeeded(
        shell("%s --method pathfinder --threads 1 -o fit && %s --method pathfinder --threads 3 -o same &&"
              "cmp fit/chain-1.csv same/chain-1.csv && %s --draws 100 -o sampled",
              run, run, run));
    const char *summary = succeeded(shell("bmod summary fit"));
    assert_contains(summary, "These draws are approximate");
    assert_null(strstr(summary, "rhat"));
    assert_contains(succeeded(shell("bmod summary fit --json")), "\"approximation\"");
    assert_contains(shell("bmod compare fit sampled").err, "approximation, so its results may differ");
    assert_refused(shell("bmod evidence fit"), "its draws are approximate");
    assert_refused(shell("bmod run --resume fit"), "it is approximate");
    assert_refused(shell("bmod summary sampled fit"), "one is approximate");
    assert_int_equal(shell("%s --method laplace --warmup 10", run).status, 2);
}
