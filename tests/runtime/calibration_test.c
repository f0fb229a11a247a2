/* Simulation-based calibration of the sampler's maps and moves, each on a model that calls for it. */
#include "tests/course/course.h"

static void assert_calibrated(const char *source, int n_rows, const char *variables) {
    const char *rows = "y,x\n";
    for (int i = 0; i < n_rows; i++) rows = arena_printf(test_arena(), "%s1,%d\n", rows, i % 7 - 3);
    const TestRun run =
        BMOD("calibrate", test_file("m.stan", source), test_file("rows.csv", rows), "--variables", variables,
             "--simulations", "100", "--warmup", "150", "--draws", "200", "--seed", "1", "--json");
    const json_t *result = printed_json(run), *row = NULL;
    size_t index = 0;
    assert_true(json_array_size(json_object_get(result, "variables")) > 0);
    json_array_foreach(json_object_get(result, "variables"), index, row)
        assert_true(number_at(row, "p_value") > 0.001);
}

TEST(calibration_of_a_whitened_trend) {
    assert_calibrated("data { int N; vector[N] y; } parameters { vector[N] z; real<lower=0> s; }"
                      "model { z ~ std_normal(); s ~ lognormal(0, 0.5);"
                      "  y ~ student_t(8, cumulative_sum(cumulative_sum(s * z)), 1); }",
                      100, "s,z[1],z[15]");
}

TEST(calibration_of_a_horseshoe) {
    assert_calibrated("data { int N; vector[N] y; }"
                      "transformed data { matrix[N, 6] X;"
                      "  for (n in 1:N) for (k in 1:6) X[n, k] = sin(n) + 0.3 * sin(n * k * k); }"
                      "parameters { vector[6] z; vector<lower=0>[6] own; }"
                      "transformed parameters { vector[6] b = 0.1 * own .* z; }"
                      "model { z ~ std_normal(); own ~ cauchy(0, 1); y ~ normal(X * b, 0.3); }",
                      20, "b[1],own[2]");
}

TEST(calibration_of_jumps_between_modes) {
    assert_calibrated("data { int N; vector[N] y, x; } parameters { real a, b; }"
                      "model { a ~ normal(0.5, 1); b ~ normal(0, 1); y ~ normal(a * a + b * x, 0.2); }",
                      7, "a,b");
}

TEST(calibration_of_heavy_tails) {
    assert_calibrated("data { int N; vector[N] y; } parameters { real m; real<lower=0> s; }"
                      "model { m ~ cauchy(0, 1); s ~ cauchy(0, 1); y ~ cauchy(m, 30 * s); }",
                      2, "m,s");
}

TEST(calibration_of_whitened_correlated_effects) {
    assert_calibrated(
        "data { int N; vector[N] y, x; }"
        "parameters { matrix[2, 12] z; vector<lower=0>[2] s; real<lower=-1, upper=1> r; real m; }"
        "transformed parameters { matrix[2, 12] u = [[s[1], 0], s[2] * [r, sqrt(1 - r * r)]] * z; }"
        "model { to_vector(z) ~ std_normal(); s ~ lognormal(0, 0.5); r ~ uniform(-1, 1); m ~ normal(0, 3);"
        "  for (n in 1:N) y[n] ~ normal(m + u[1, n % 12 + 1] + u[2, n % 12 + 1] * x[n], 0.1); }",
        48, "s,r,u[1,1]");
}

TEST(calibration_of_whitened_crossed_factors) {
    assert_calibrated(
        "data { int N; vector[N] y; } parameters { vector[11] a; vector[9] b; real<lower=0> s, t; real m; }"
        "model { a ~ std_normal(); b ~ std_normal(); s ~ lognormal(0, 0.5); t ~ lognormal(0, 0.5); m ~ "
        "normal(0, 3);"
        "  for (n in 1:N) y[n] ~ normal(m + s * a[n % 11 + 1] + t * b[n % 9 + 1], 0.1); }",
        60, "s,t,m,a[1]");
}

TEST(calibration_of_a_recentred_hierarchy_that_is_written_non_centred) {
    assert_calibrated(
        "data { int N; vector[N] y; } parameters { vector[N] z; real m; real<lower=0> s; }"
        "model { z ~ std_normal(); m ~ normal(0, 2); s ~ lognormal(0, 0.5); y ~ normal(m + s * z, 0.1); }",
        6, "m,s,z[1]");
}

TEST(calibration_of_skewed_scales) {
    assert_calibrated("data { int N; vector[N] y; } parameters { real<lower=0> a, b; }"
                      "model { a ~ gamma(0.5, 1); b ~ gamma(0.7, 1); y ~ normal(a + b, 1); }",
                      3, "a,b");
}

/* No map removes a funnel whose values are bounded. */
TEST(calibration_of_halved_steps) {
    assert_calibrated("data { int N; vector[N] y; } parameters { real v; vector<lower=0>[N] w; }"
                      "model { v ~ normal(0, 2); w ~ gamma(exp(v) + 1, exp(v) + 1); y ~ normal(w, 1); }",
                      3, "v,w[1]");
}

/* Chains keep to one labelling, so only what does not depend on it can be calibrated. */
TEST(calibration_under_one_labelling) {
    assert_calibrated("data { int N; vector[N] y, x; } parameters { real a, b, c; }"
                      "transformed parameters { real least = fmin(a, b), product = a * b; }"
                      "model { a ~ normal(0, 2); b ~ normal(0, 2); c ~ std_normal();"
                      "  y ~ normal(c + (a + b) * x + a * b * square(x), 0.5); }",
                      7, "least,product,c");
}
