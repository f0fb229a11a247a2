#include "tests/course/course.h"

#include "analysis/draws/arrays.h"
#include "analysis/draws/derived.h"
#include "analysis/draws/efficiency.h"
#include "analysis/draws/psis.h"
#include "analysis/loo/stacking.h"
#include "runtime/fit/read.h"
#include "runtime/memory.h"
#include "runtime/random.h"

#include <stdlib.h>
#include <string.h>

#define STORED(name) "tests/analysis/loo/" name

/* The numbers of the row that starts with `key`. */
static const double *stored_row(const char *path, const char *key) {
    char *at = strstr(test_read(path), arena_printf(test_arena(), "\n%s,", key));
    assert_non_null(at);
    double *numbers = ARENA_ARRAY(test_arena(), double, 16);
    at += strlen(key) + 1;
    for (int i = 0; *at == ','; i++) numbers[i] = strtod(at + 1, &at);
    return numbers;
}

enum { R_EFF, TAIL_LENGTH, ELPD_LOO, P_LOO, PARETO_K, ELPD_WAIC, P_WAIC };

TEST(compare_matches_r_on_fixed_draws) {
    const char *draws = STORED("log_lik.csv");
    const TestRun run = BMOD("compare", draws, "--pointwise", "--json");
    const json_t *fit = json_array_get(printed_json(run), 0);
    static const char *const totals[] = {"elpd_loo", "p_loo", "looic", "elpd_waic", "p_waic", "waic"};
    for (int t = 0; t < COUNT_OF(totals); t++) {
        const double *want =
            stored_row(STORED("loo_expected.csv"), arena_printf(test_arena(), "estimated,%s", totals[t]));
        assert_close(number_at(fit, totals[t]) / want[0], 1, 1e-9);
        assert_close(number_at(fit, arena_printf(test_arena(), "se_%s", totals[t])) / want[1], 1, 1e-9);
    }
    static const char *const pointwise[] = {
        [ELPD_LOO] = "elpd_loo", "p_loo", "pareto_k", "elpd_waic", "p_waic"};
    for (int i = 0; i < 21; i++) {
        const double *want =
            stored_row(STORED("loo_pointwise.csv"), arena_printf(test_arena(), "estimated,%d", i + 1));
        for (int v = ELPD_LOO; v <= P_WAIC; v++)
            assert_close(number_at(fit, arena_printf(test_arena(), "pointwise/%d/%s", i, pointwise[v])) /
                             want[v],
                         1, 1e-9);
    }
    assert_contains(run.err, "above 0.67 at 1 of 21 points: log_lik.21 (0.79)");
}

static void release_draws(void *draws) { bmod_draws_free(draws); }

TEST(compare_smoothing_matches_r_for_independent_draws) {
    const char *path = STORED("log_lik.csv");
    BmodError error;
    BmodDraws *draws = bmod_read_draws(&(BmodWords){&path, 1}, &error);
    test_defer(release_draws, draws);
    Psis psis = psis_new(test_arena(), 1000);
    double *series = bmod_array_in(test_arena(), 1000);
    for (int i = 1; i <= 21; i++) {
        const double *want = stored_row(STORED("loo_pointwise.csv"), arena_printf(test_arena(), "one,%d", i));
        read_column(draws, bmod_draws_find(draws, arena_printf(test_arena(), "log_lik.%d", i)), series);
        assert_close(psis_smooth(&psis, series, -1, 1) / want[PARETO_K], 1, 1e-9);
        assert_close(psis.origin + log(psis.gain / array_sum(psis.weights, 1000)), want[ELPD_LOO], 1e-9);
        assert_int_equal(psis.tail_length, want[TAIL_LENGTH]);
    }
}

TEST(compare_finds_the_shape_of_a_pareto_tail) {
    enum { N = 200000 };
    Psis psis = psis_new(test_arena(), N);
    double *logs = bmod_array_in(test_arena(), N);
    BmodRandom random = bmod_random_new(1, 1, BMOD_STREAM_MODEL);
    static const double shapes[] = {0.2, 0.7, 1.5, 12};
    for (int s = 0; s < COUNT_OF(shapes); s++) {
        for (int i = 0; i < N; i++) logs[i] = -shapes[s] * log(bmod_random_uniform(&random));
        assert_within(psis_smooth(&psis, logs, 1, 1), shapes[s], 0.2 * (1 + shapes[s]));
    }
}

TEST(compare_exponentials_match_the_c_library) {
    enum { N = 4001 };
    double *in = bmod_array_in(test_arena(), N), *out = bmod_array_in(test_arena(), N);
    for (int i = 0; i < N; i++) in[i] = 0.35 * i - 700.01;
    in[0] = -INFINITY, in[1] = -1e300, in[2] = -750;
    array_exp(out, in, N, 1, 0);
    for (int i = 0; i < N; i++) assert_close(i < 3 ? 1 + out[i] : out[i] / exp(in[i]), 1, 5e-16);
}

static const char *draws_file(const char *name, int n_chains, int length, const double *values) {
    FILE *out = fopen(test_path(name), "w");
    fputs("chain,draw,log_lik.1\n", out);
    for (int i = 0; i < n_chains * length; i++)
        fprintf(out, "%d,%d,%.17g\n", i / length + 1, i % length + 1, values[i]);
    fclose(out);
    return test_path(name);
}

TEST(compare_keeps_the_efficiency_of_short_chains_positive) {
    BmodRandom random = bmod_random_new(1, 1, BMOD_STREAM_MODEL);
    double *series = bmod_array_in(test_arena(), 80);
    for (int trial = 0; trial < 2000; trial++) {
        const Chains chains = {1 + trial % 4, 20 - trial % 19};
        Efficiency efficiency = efficiency_new(test_arena(), chains);
        bmod_random_normals(&random, series, 80);
        for (int i = 1; i < 80 && trial % 3 == 0; i++) series[i] = 0.01 * series[i] - series[i - 1];
        const double share = relative_efficiency(&efficiency, series);
        assert_true(share > 0 && isfinite(share));
    }
    const TestRun run = BMOD("compare", draws_file("short.csv", 1, 20, series), "--json");
    assert_true(isfinite(number_at(printed_json(run), "0/elpd_loo")));
    assert_contains(run.err, "Pareto k is undefined");
}

TEST(compare_leaves_k_undefined_for_tied_draws) {
    static const double odd_ones[] = {1e-4, 1e4};
    for (int i = 0; i < COUNT_OF(odd_ones); i++) {
        const double values[1000] = {[500] = log(odd_ones[i])};
        const TestRun run = BMOD("compare", draws_file("ties.csv", 1, 1000, values), "--json");
        assert_true(json_is_null(json_object_get(json_array_get(printed_json(run), 0), "max_pareto_k")));
        assert_close(number_at(printed_json(run), "0/elpd_loo"), -log((999 + 1 / odd_ones[i]) / 1000), 1e-12);
        assert_contains(run.err, "Pareto k is undefined at 1 of 1 points");
    }
    const TestRun run = BMOD("compare", draws_file("infinite.csv", 1, 3, (double[]){-1, -INFINITY, -2}));
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "log_lik.1 is not a finite number");
}

/* At the optimum, the mean over points of density / mixture is 1 for a model with weight, and at most 1 else.
 */
TEST(compare_stacking_shares_the_weight_of_one_model_in_two_spellings) {
    const double one[] = {-1, -2, -3}, same[] = {-1 + 1e-7, -2 + 1e-7, -3 + 1e-7}, worse[] = {-4, -5, -6};
    double weights[3];
    stacking_weights((const double *[]){one, worse, same}, 3, 3, weights);
    assert_close(weights[0], 0.5, 1e-6);
    assert_close(weights[2], 0.5, 1e-6);
}

TEST(compare_stacking_weights_are_optimal) {
    enum { N = 60, MOST_MODELS = 6 };
    BmodRandom random = bmod_random_new(2, 1, BMOD_STREAM_MODEL);
    for (int trial = 0; trial < 200; trial++) {
        const int n_models = 2 + trial % (MOST_MODELS - 1);
        double logs[MOST_MODELS][N], weights[MOST_MODELS], slopes[MOST_MODELS] = {0};
        const double *rows[MOST_MODELS];
        for (int k = 0; k < n_models; k++) {
            bmod_random_normals(&random, logs[k], N);
            for (int i = 0; i < N; i++) logs[k][i] *= pow(10, trial % 6 - 3);
            rows[k] = k == 2 ? logs[0] : logs[k];
        }
        stacking_weights(rows, n_models, N, weights);
        for (int i = 0; i < N; i++) {
            double mixture = 0;
            for (int k = 0; k < n_models; k++) mixture += weights[k] * exp(rows[k][i]);
            for (int k = 0; k < n_models; k++) slopes[k] += exp(rows[k][i]) / mixture / N;
        }
        for (int k = 0; k < n_models; k++)
            assert_true(slopes[k] < 1 + 1e-7 && weights[k] * (1 - slopes[k]) < 1e-8);
        if (n_models > 2) assert_within(weights[2], weights[0], 1e-4);
    }
}

TEST(compare_counts_the_normaliser_of_a_truncated_outcome) {
    const char *rows = "y\n";
    for (int y = 0; y <= 100; y++) rows = arena_printf(test_arena(), "%s%d\n", rows, y);
    const char *fit =
        FIT("run", test_file("m.bmod", "y ~ normal(50, 130) T[0, 100];"), test_file("d.csv", rows));
    assert_within(number_at(BMOD_JSON("compare", fit), "0/elpd_loo"), -465.196, 0.001);
}

/* Without its one success, the rest of the data allow p = 0, which the posterior rules out. */
TEST(compare_is_exact_for_a_table_of_states) {
    const char *fit =
        FIT("run", test_file("m.bmod", "p ~ discrete([0, 0.5, 1], [1, 2, 1]); y ~ bernoulli(p);"),
            test_file("d.csv", "y\n0\n1\n0\n"));
    const json_t *points =
        json_object_get(json_array_get(BMOD_JSON("compare", fit, "--pointwise"), 0), "pointwise");
    assert_close(number_at(points, "0/elpd_loo"), log(0.5), 1e-12);
    assert_close(number_at(points, "1/elpd_loo"), log(0.5 * 0.125 / (0.25 + 0.5 * 0.25)), 1e-12);
}

TEST(compare_takes_only_posteriors_of_the_same_data) {
    const char *data = test_file("d.csv", "y\n1.5\n2\n0.7\n3\n1.1\n");
    const char *of_logs = test_file("a.bmod", "log(y) ~ normal(mu, 1); mu ~ normal(0, 1);");
    const char *direct = test_file("b.bmod", "y ~ lognormal(mu, 1); mu ~ normal(0, 1);");
    const char *fit = FIT("run", of_logs, data);
    const json_t *both = BMOD_JSON("compare", fit, FIT("run", direct, data));
    assert_within(number_at(both, "0/elpd_loo"), number_at(both, "1/elpd_loo"), 0.05);

    TestRun run = BMOD("compare", fit, FIT("run", direct, test_file("e.csv", "y\n1.5\n2\n0.8\n3\n1.1\n")));
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "cannot compare");
    run = BMOD("compare", FIT("run", direct, data, "--prior"));
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "--prior");
}

TEST(compare_reads_the_chains_of_stan_csv_files) {
    const char *model = test_file(
        "m.stan", "data { int N; vector[N] y; } parameters { real mu; } model { y ~ normal(mu, 1); }\n"
                  "generated quantities { vector[N] log_lik;\n"
                  "  for (n in 1:N) log_lik[n] = normal_lpdf(y[n] | mu, 1); }");
    const char *fit = FIT("run", model, test_file("d.csv", "y\n1.5\n2\n0.7\n3\n1.1\n"));
    const json_t *both = BMOD_JSON("compare", fit, arena_printf(test_arena(), "%s/chain-*.csv", fit));
    assert_close(number_at(both, "0/elpd_loo"), number_at(both, "1/elpd_loo"), 1e-10);
    assert_within(number_at(both, "0/weight"), 0.5, 0.01);
}
