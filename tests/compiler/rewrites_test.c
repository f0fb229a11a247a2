/* Passes that change how values are held, on the data and points where that could show. The unoptimised
 * program is the oracle. */
#include "tests/support/model.h"

#include <math.h>

typedef struct {
    const BmodModel *plain, *optimised;
} Pair;

static Pair compile_both(const char *source, TestOptions options) {
    return (Pair){test_compile(source, (TestOptions){.disabled = "all"}), test_compile(source, options)};
}

/* Returns whether there is a density at the point. */
static bool agree_at(Pair pair, const char *data, const double *point) {
    TestModel *want = test_instantiate(pair.plain, data), *got = test_instantiate(pair.optimised, data);
    if (!want->instance || !got->instance) fail_msg("%s%s", want->error.text, got->error.text);
    const BmodStatus status = test_evaluate(want, point);
    assert_int_equal(test_evaluate(got, point), status);
    assert_int_equal(!isnan(got->log_density), !isnan(want->log_density));
    if (status != BMOD_OK || isnan(want->log_density)) return false;
    assert_close(got->log_density, want->log_density, 1e-11);
    for (int i = 0; i < want->dimension; i++)
        if (isfinite(want->gradient[i])) assert_close(got->gradient[i], want->gradient[i], 1e-7);
    return true;
}

/* A chain that can only move on. Its first state falls far behind, and in the end is the only one that fits.
 */
TEST(scaled_recurrences_keep_states_that_fall_far_behind) {
    static const char source[] = "data { int K; int T; real far; } parameters { real mu; real odds; }"
                                 "model { matrix[K, K] move = rep_matrix(negative_infinity(), K, K);"
                                 "  for (k in 1:K) { move[k, k] = log_inv_logit(odds); if (k < K) move[k, k "
                                 "+ 1] = log1m_inv_logit(odds); }"
                                 "  vector[K] f = log(one_hot_vector(K, 1));"
                                 "  for (t in 1:T) { vector[K] g;"
                                 "    for (k in 1:K) g[k] = log_sum_exp(f + move[:, k]) - square((3 * t < T "
                                 "? far : 0) - far * (k > 1) - mu);"
                                 "    f = g; }"
                                 "  target += log_sum_exp(f); }";
    const char *data[] = {"{\"K\": 3, \"T\": 3000, \"far\": 40}", "{\"K\": 2, \"T\": 3000, \"far\": 0.5}",
                          "{\"K\": 9, \"T\": 5, \"far\": 3}"};
    const Pair unsized = compile_both(source, (TestOptions){0});
    for (int i = 0; i < COUNT_OF(data); i++) assert_true(agree_at(unsized, data[i], (double[]){0.3, 1}));
    const Pair sized = {unsized.plain,
                        test_compile(source, (TestOptions){.data = data[0], .knows_sizes = true})};
    assert_true(agree_at(sized, data[0], (double[]){0.3, 1}));
}

TEST(scaled_recurrences_keep_the_meaning_of_infinities_and_nan) {
    const Pair pair = compile_both("data { int N; vector[N] x; } parameters { real b; }"
                                   "model { real s = negative_infinity();"
                                   "  for (n in 1:N) s = log_sum_exp(s, x[n] + b); target += is_nan(s) ? 7 : "
                                   "is_inf(s) ? (s > 0 ? 8 : 9) : s; }",
                                   (TestOptions){0});
    const char *values[] = {"1, 2, 3",
                            "\"-Inf\", \"-Inf\", \"-Inf\"",
                            "\"-Inf\", 5, \"-Inf\"",
                            "1, \"Inf\", 3",
                            "\"Inf\", \"Inf\", 3",
                            "\"NaN\", 900, 1",
                            "-1e18, -1e19, -1e250",
                            "1e5, -1e5, 1e5"};
    for (int i = 0; i < COUNT_OF(values); i++)
        assert_true(agree_at(pair, arena_printf(test_arena(), "{\"N\": 3, \"x\": [%s]}", values[i]),
                             (double[]){0.25}));
}

TEST(a_root_that_is_nan_stays_so_in_a_recurrence) {
    const Pair pair =
        compile_both("data { int N; vector[N] x; } parameters { real b; }"
                     "model { real s = 1; for (n in 1:N) s = sqrt(x[n] + b * square(s)); target += s; }",
                     (TestOptions){0});
    assert_true(agree_at(pair, "{\"N\": 3, \"x\": [1, 2, 9]}", (double[]){0.5}));
    assert_false(agree_at(pair, "{\"N\": 3, \"x\": [1, -2, 9]}", (double[]){0.5}));
}

/* Dense, triangular, banded out of order, centred indicators, repeated rows, all zero, and with an infinity.
 */
TEST(data_products_agree_whatever_the_structure) {
    enum { N_KINDS = 7, MOST_COLUMNS = 150 };
    static const char source[] =
        "data { int N; int K; int kind; real scale; }"
        "transformed data { matrix[N, K] X; array[N] int group;"
        "  for (n in 1:N) for (k in 1:K) {"
        "    real x = sin(n * n + 1.7 * k * n); int at = (n * 37) % K + 1; group[n] = n % 3 + 1;"
        "    X[n, k] = {x, x * (k <= n), x * (abs(k - at) < 2), (k == at) - 0.1 + (k == 1) * x, cos(k * (n % "
        "5)), 0,"
        "               n == 2 && k == 2 ? positive_infinity() : x * (k == at)}[kind]; } }"
        "parameters { vector[K] b; }"
        "model { vector[K] w = b; w[1] += scale; vector[N] eta = X * w;"
        "  for (n in 1:N) target += is_nan(eta[n]) ? -n : is_inf(eta[n]) ? n : sin(eta[n] + n);"
        "  for (n in 1:N) target += -log1p_exp(X[n, 1] * b[group[n]] + (kind < 7 ? X[n] * b : 0)); }";
    static const int sizes[][2] = {{300, 30}, {70, 70}, {21, MOST_COLUMNS}, {0, 30}};
    const Pair pair = compile_both(source, (TestOptions){0});
    double point[MOST_COLUMNS];
    for (int k = 0; k < MOST_COLUMNS; k++) point[k] = 0.3 * cos(k * k);
    for (int s = 0; s < COUNT_OF(sizes); s++)
        for (int kind = 1; kind <= N_KINDS; kind++)
            for (int is_infinite = 0; is_infinite < 2; is_infinite++) {
                const char *data =
                    arena_printf(test_arena(), "{\"N\": %d, \"K\": %d, \"kind\": %d, \"scale\": %s}",
                                 sizes[s][0], sizes[s][1], kind, is_infinite ? "\"Inf\"" : "1");
                assert_true(agree_at(pair, data, point));
            }
}

/* The first three fill every slice alike. Each of the others only seems to. */
TEST(repeats_are_shared_only_where_all_slices_are_the_same) {
    static const char *const fillings[] = {
        "for (i in 1:N) for (t in 1:3) p[i, t] = b * t;",
        "for (t in 1:3) for (i in 1:N) p[i, t] = t > 1 ? sin(p[i, t - 1]) : b;",
        "for (i in 1:N) { p[i] = rep_array(b, 3); for (k in 1:5) p[i, 2] *= 1 + b; }",
        "for (i in 1:N) for (t in 1:3) p[i, t] = b * at[i];",
        "for (i in 1:(N - 1)) for (t in 1:3) p[i, t] = b;",
        "for (i in 1:N) for (t in 1:at[i]) p[i, t] = b;",
        "for (i in 1:N) for (t in 1:3) p[i, t] = i > 1 ? b * p[1, t] : b;",
        "for (i in 1:N) for (t in 1:3) p[i, t] = b; if (N) p[1, 2] = 5;",
        "real s = b; for (i in 1:N) { s *= b; for (t in 1:3) p[i, t] = s; }",
        "for (i in 1:N) { for (t in 1:3) p[i, t] = b; target += sin(p[i, 1]); }"};
    for (int i = 0; i < COUNT_OF(fillings); i++) {
        const Pair pair = compile_both(
            arena_printf(
                test_arena(),
                "data { int N; array[N] int at; } parameters { real b; } model { array[N, 3] real p; %s"
                "  for (i in 1:N) target += is_nan(p[i, at[i]]) ? -i : sin(i + p[i, at[i]]);"
                "  for (i in 1:N) target += is_nan(p[i, 3]); }",
                fillings[i]),
            (TestOptions){0});
        assert_true(agree_at(pair, "{\"N\": 4, \"at\": [2, 1, 3, 2]}", (double[]){0.3}));
        assert_true(agree_at(pair, "{\"N\": 0, \"at\": []}", (double[]){0.3}));
    }
}
