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
