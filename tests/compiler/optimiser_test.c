/* Each rewrite at the sizes and values where it could go wrong, against the unoptimised program. */
#include "tests/compiler/random_program.h"
#include "tests/support/model.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_DIMENSION = 64 };

static const char *const TABLE =
    "data { int N; int J; vector[N] x; vector[N] y; array[N] int g; array[N] int h; array[N] int z; "
    "matrix[N, 3] X; }\n"
    "parameters { real mu; real<lower=0> s; vector[J] a; vector<lower=0>[J] b; vector[3] c; }\n";

/* x takes `n_values` values, and y lies near `centre`. Groups are very unequal. */
static const char *table_data(int n_rows, int n_values, double centre) {
    unsigned short state[3] = {5, 6, 7};
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    fprintf(out, "{\"N\": %d, \"J\": 9", n_rows);
    for (const char *name = "xyghzX"; *name; name++) {
        fprintf(out, ", \"%c\": [", *name);
        for (int i = 0; i < n_rows; i++) {
            double u = erand48(state), v = floor(u * n_values) / n_values;
            fputs(i ? "," : "", out);
            if (*name == 'X')
                fprintf(out, "[1, %g, %g]", v, v * v - (i % 2));
            else if (*name == 'x' || *name == 'y')
                fprintf(out, "%.17g", *name == 'x' ? v : centre + u);
            else
                fprintf(out, "%d", *name == 'z' ? u < 0.3 : 1 + (int)(8 * u * u * u));
        }
        fputc(']', out);
    }
    fputc('}', out);
    fclose(out);
    test_defer(free, text);
    return text;
}

static void assert_agree(TestModel *got, TestModel *want, const double *point, double tolerance) {
    assert_int_equal(test_evaluate(want, point), BMOD_OK);
    assert_int_equal(test_evaluate(got, point), BMOD_OK);
    assert_close(got->log_density, want->log_density, tolerance);
    for (int i = 0; i < want->dimension; i++) assert_close(got->gradient[i], want->gradient[i], tolerance);
}

static void assert_likelihoods_hold(const char *const *likelihoods, int count) {
    static const int shapes[][2] = {{0, 2}, {1, 2}, {700, 2}, {701, 100000}};
    double point[MAX_DIMENSION];
    for (int i = 0; i < MAX_DIMENSION; i++) point[i] = sin(i + 1);
    for (int k = 0; k < count; k++) {
        const char *source = arena_printf(test_arena(), "%smodel { %s }", TABLE, likelihoods[k]);
        const BmodModel *plain = test_compile(source, (TestOptions){.disabled = "all"}),
                        *optimised = test_compile(source, (TestOptions){0}),
                        *fine = test_compile(source, (TestOptions){.is_fine_grained = true});
        for (int i = 0; i < COUNT_OF(shapes); i++) {
            const char *data = table_data(shapes[i][0], shapes[i][1], 0);
            TestModel *want = test_instantiate(plain, data);
            assert_agree(test_instantiate(optimised, data), want, point, 1e-10);
            assert_agree(test_instantiate(fine, data), want, point, 1e-10);
            if (i + 1 == COUNT_OF(shapes))
                assert_agree(TEST_MODEL(source, .data = data, .knows_sizes = true), want, point, 1e-10);
        }
    }
}

TEST(collapsed_normal_likelihoods_are_unchanged) {
    static const char *const likelihoods[] = {
        "y ~ normal(mu + X * c, s);",
        "y ~ normal(a[g] + b[g] .* x + x .* (X * c), b[h]);",
        "for (n in 1:N) if (z[n]) y[n] ~ normal(mu * x[n], 1 + x[n]); else x[n] ~ normal(a[g[n]], s);",
        ("for (n in 1:N) { real m = mu; for (k in 1:3) m -= c[k] * X[n, k]; y[n] ~ normal(m, s); x[n] ~ "
         "normal(2 * m, 1); }"),
        "exp(y) ~ lognormal(a[g] + mu * x .* x, s); y ~ normal(mu * exp(c[1] * x), s);",
    };
    assert_likelihoods_hold(likelihoods, COUNT_OF(likelihoods));
}

TEST(merged_and_grouped_rows_are_unchanged) {
    static const char *const likelihoods[] = {
        "z ~ bernoulli_logit(a[g] + b[h] + X * c);",
        "h ~ poisson_log(a[g] + b[g] .* x); y ~ student_t(1 + s, a[g], b[g]);",
        "for (n in 1:N) for (k in 1:h[n]) if (z[n] || k > 2) target += log1p_exp(mu * X[n, 2] + a[g[n]]);",
        "for (n in 1:N) X[n] ~ multi_normal(c * x[n], diag_matrix(exp(c)) + s);",
        "for (n in 1:N) { vector[J] p = softmax(a); target += log(p[g[n]]) + sum(b[1:h[n]]) * x[n]; }",
        "for (n in 1:N) { real m = a[g[n]] + x[n]; if (m > 0) target += log(m) * s; }",
    };
    assert_likelihoods_hold(likelihoods, COUNT_OF(likelihoods));
}

TEST(recurrences_are_unchanged) {
    static const char *const likelihoods[] = {
        "vector[N] u = x * mu; for (n in 2:N) u[n] += tanh(s) * (u[n - 1] - c[1]); y ~ normal(u, s);",
        "vector[N] u = x; for (n in 2:N) { u[n - 1] *= tanh(c[1]); u[n] = tanh(u[n - 1] + mu * u[n]); } "
        "target += sum(u);",
        "array[N + 1, 2] real p; p[1] = {mu, s}; for (n in 1:N) for (k in 1:2) p[n + 1, k] = "
        "log_sum_exp(p[n, 1] + c[k], p[n, 2]) - 2 * y[n]; target += p[N + 1, 1];",
        "for (j in 1:3) { vector[N + 3] u = rep_vector(mu, N + 3); for (n in 1:N) u[n + j] = 0.5 * u[n + j - "
        "1] + c[j] * x[n]; target += dot_self(u); }",
    };
    assert_likelihoods_hold(likelihoods, COUNT_OF(likelihoods));
}

TEST(rows_split_by_arm_and_by_term_are_unchanged) {
    static const char *const likelihoods[] = {
        "h ~ neg_binomial_2_log(X * c + a[g], s);",
        "if (J > 1) for (n in 1:N) h[n] ~ ordered_logistic(mu * x[n] + a[g[n]], cumulative_sum(b));",
        "vector[N] eta = X * c + a[g]; for (n in 1:N) { target += -0.1 * square(eta[n]); if (z[n]) target += "
        "weibull_lpdf(y[n] | s, exp(eta[n])); else if (h[n] == 1) target += weibull_lccdf(y[n] | s, "
        "exp(eta[n])); else target += weibull_lcdf(y[n] | s, exp(eta[n])); target += mu * eta[n]; }",
        "for (n in 1:N) { real counted = poisson_log_lpmf(h[n] - 1 | X[n] * c); target += h[n] == 1 ? "
        "log_sum_exp(mu * x[n], counted) : counted; }",
    };
    assert_likelihoods_hold(likelihoods, COUNT_OF(likelihoods));
}

TEST(loops_taken_in_strips_are_unchanged) {
    static const char *const likelihoods[] = {
        "y ~ beta_proportion(inv_logit(X * c), exp(mu + x));",
        "for (n in 1:N) { vector[J] p = exp(a * y[n]); real total = 0; for (j in 1:J) total = "
        "log1p_exp(tanh(total) + p[j]); target += log(total + p[g[n]]); }",
        "for (n in 1:N) { real m = tanh(mu + y[n]); if (m > 0.8) m = lgamma(exp(m)) * log1p(m); else target "
        "+= log(1 + exp(sin(m))); target += m * m; }",
        "matrix[N, 3] W = X; for (n in 1:N) for (k in 1:3) W[n, k] += log1p_exp(tanh(W[n, k] * c[k])); "
        "target += dot_self(W * c);",
        "for (n in 1:N) 1 + z[n] ~ categorical_logit(c * y[n] + (X[n] * rep_matrix(c, 3))' .* b[1:3]);",
    };
    assert_likelihoods_hold(likelihoods, COUNT_OF(likelihoods));
}

TEST(linear_and_distributed_recurrences_are_unchanged) {
    static const char *const likelihoods[] = {
        "real level = mu; for (n in 1:N) { y[n] ~ student_t(3, level, s); if (z[n]) level += inv_logit(c[1]) "
        "* (y[n] - level); } target += level;",
        "vector[N] v = rep_vector(s, N); for (n in 2:N) v[n] = sqrt(b[1] + square(y[n - 1] - mu) + "
        "inv_logit(c[1]) * square(v[n - 1])); y ~ normal(mu, v);",
        "real p = mu, q = s; for (n in 1:N) { p = 0.5 * q + exp(c[1] * x[n]); q = tanh(p - q); target += "
        "log1p_exp(p * y[n]); }",
        "y ~ normal(0.01 * cumulative_sum(a[g] .* x), s);",
    };
    assert_likelihoods_hold(likelihoods, COUNT_OF(likelihoods));
}

static TestModel *evaluated_at_two(const char *body) {
    const char *source =
        arena_printf(test_arena(), "data { int N; } parameters { real s; } model { %s }", body);
    TestModel *model = TEST_MODEL(source, .data = "{\"N\": 50}");
    assert_int_equal(test_evaluate(model, (double[]){2}), BMOD_OK);
    return model;
}

TEST(scans_survive_extreme_slopes) {
    /* The product of four slopes overflows, and must not meet the zeros. */
    TestModel *model =
        evaluated_at_two("real v = 0; for (n in 1:N) v = 1e100 * s * v + (n == N) * s; target += v;");
    assert_close(model->log_density, 2, 0);

    /* The slopes are infinite where nothing depends on them. */
    model = evaluated_at_two(
        "vector[N] v = rep_vector(s, N); for (n in 2:N) v[n] = sqrt(v[n - 1] * (n < 9)); target += v[5];");
    assert_close(model->log_density, pow(2, 1.0 / 16), 1e-14);
    assert_close(model->gradient[0], pow(2, 1.0 / 16) / 32, 1e-14);
    model = evaluated_at_two("vector[N] v = rep_vector(s, N); for (n in 2:N) v[n] = n < 9 ? v[n - 1] / 2 : "
                             "log(v[n - 1] * 0); target += v[5];");
    assert_close(model->log_density, 2.0 / 16, 1e-14);
    assert_close(model->gradient[0], 1.0 / 16, 1e-14);
}

TEST(scales_with_a_log_link_are_still_checked) {
    TestModel *model = TEST_MODEL(
        "data { int N; } parameters { vector[N] x; } model { 0 ~ normal(0, exp(x)); }", .data = "{\"N\": 3}");
    const double refused[] = {-746, 710, NAN, -INFINITY};
    for (int k = 0; k < COUNT_OF(refused); k++)
        assert_int_equal(test_evaluate(model, (double[]){0, refused[k], 0}), BMOD_REJECT);
    assert_int_equal(test_evaluate(model, (double[]){-700, 709, 0}), BMOD_OK);
    assert_close(model->log_density, -9 - 1.5 * log(2 * M_PI), 1e-12);
}

/* Raw cross-products would lose every digit here. */
TEST(collapsing_keeps_precision_far_from_zero) {
    const char *source = arena_printf(
        test_arena(), "%smodel { y ~ normal(1e6 + mu + c[1] * (x + 2000) - 2000 * c[1], s); }", TABLE);
    const char *data = table_data(5000, 100000, 1e6);
    const double point[MAX_DIMENSION] = {0.5, -1};
    assert_agree(TEST_MODEL(source, .data = data), TEST_MODEL(source, .data = data, .disabled = "all"), point,
                 1e-6);
}

TEST(sums_of_logs_survive_extreme_factors) {
    const char *source = "data { int N; } parameters { vector[N] x; } model { target += 3 * sum(log(x)); }";
    TestModel *model = TEST_MODEL(source, .data = "{\"N\": 60}");
    const double factors[] = {1e-320, 1e-200, 1e-5, 1, 1e200, 1.7e308}, specials[] = {0, -1, INFINITY, NAN};
    double point[60];
    for (int k = 0; k < COUNT_OF(factors); k++) {
        double expected = 0;
        for (int i = 0; i < 60; i++)
            expected += 3 * log(point[i] = factors[i % 3 ? k : i % COUNT_OF(factors)]);
        assert_int_equal(test_evaluate(model, point), BMOD_OK);
        assert_close(model->log_density, expected, 1e-13);
    }
    for (int k = 0; k < COUNT_OF(specials); k++) {
        point[3] = point[11] = specials[k];
        assert_int_equal(test_evaluate(model, point), BMOD_OK);
        const double expected = log(specials[k]);
        assert_true(isnan(expected) ? isnan(model->log_density) : model->log_density == expected);
    }
}

TEST(sums_of_log1p_keep_small_arguments) {
    TestModel *model = TEST_MODEL("data { int N; } parameters { real k; vector[N] x; } model { target += k * "
                                  "sum(log1p(x)); for (v in -x) target += k * log1m(v); }",
                                  .data = "{\"N\": 60}");
    const double scales[] = {1e-18, -1e-18, 1e-3, -0.99, 1e200};
    for (int k = 0; k < COUNT_OF(scales); k++) {
        double point[61] = {1 / fmin(1, fabs(scales[k]))}, expected = 0;
        for (int i = 1; i <= 60; i++) expected += 2 * point[0] * log1p(point[i] = scales[k] * i / 60);
        assert_int_equal(test_evaluate(model, point), BMOD_OK);
        assert_close(model->log_density, expected, 1e-13);
    }
}

TEST(untaken_branches_and_unread_elements_leak_no_nan) {
    const char *source = "data { int N; int none; } parameters { real s; vector[N] x; } model {\n"
                         "  vector[N] roots = sqrt(x);\n"
                         "  for (n in 1:N) if (x[n] > 0) target += roots[n] + log(x[n]);\n"
                         "  for (n in 1:N) if (s > 0) target += sqrt(s) * x[n];\n"
                         "  for (n in 1:none) target += log(s) + x[n] / (s + 1);\n"
                         "  target += s > 0 ? log(s) : s;\n"
                         "}";
    const char *disabled[] = {NULL, "all"};
    for (int k = 0; k < COUNT_OF(disabled); k++) {
        TestModel *model = TEST_MODEL(source, .data = "{\"N\": 11, \"none\": 0}", .disabled = disabled[k]);
        const double point[] = {-1, 4, -1, 0, 4, -2, 4, 4, 0, -3, -1, 4};
        assert_int_equal(test_evaluate(model, point), BMOD_OK);
        assert_close(model->log_density, 5 * (2 + log(4)) - 1, 1e-14);
        for (int i = 0; i < COUNT_OF(point); i++)
            assert_close(model->gradient[i], i == 0 ? 1 : (point[i] > 0 ? 0.5 : 0), 1e-14);
    }
}

TEST(guarded_indices_are_not_read_early) {
    const char *source =
        "data { int N; int far; } parameters { vector[N] x; } model {\n"
        "  for (n in 1:N) { if (far <= N) target += exp(x[far]); if (n > 1) target += x[n - 1] * x[n]; }\n"
        "  for (n in 1:N) for (k in 1:(N - far)) target += x[far] * x[k];\n"
        "  for (n in 1:N) if (x[n] > 100) target += x[n + far];\n"
        "}";
    TestModel *model = TEST_MODEL(source, .data = "{\"N\": 3, \"far\": 1000000000}");
    assert_int_equal(test_evaluate(model, (double[]){1, 2, 3}), BMOD_OK);
    assert_close(model->log_density, 8, 0);
    assert_int_equal(test_evaluate(model, (double[]){1, 200, 3}), BMOD_FAULT);
    assert_contains(model->error.text, "n = 2: index 1000000002 of 'x' is outside 1 to 3");
}

TEST(recursive_generators_draw_anew_in_each_iteration) {
    TestModel *model =
        TEST_MODEL("functions { real spread_rng(int depth) {\n"
                   "  if (depth == 0) return normal_rng(0, 1);\n"
                   "  vector[depth + 9] x; for (i in 1:size(x)) x[i] = spread_rng(0); return sd(x); } }\n"
                   "generated quantities { real spread = spread_rng(400); }",
                   .data = NULL);
    assert_int_equal(test_generate(model, NULL), BMOD_OK);
    assert_close(*test_drawn(model, "spread"), 1, 0.2);
}

TEST(counted_while_loops_leave_their_counter_right) {
    TestModel *model =
        TEST_MODEL("functions { real part(array[] real x, int first, int last) { return x[1]; } }\n"
                   "generated quantities { int k = 3, j = 7, total = 0; real none = reduce_sum(part, "
                   "rep_array(1.0, 0), 1);\n"
                   "  while (k <= 5) { total += k; k += 1; } while (j < 2) { total += 100; j += 1; }\n"
                   "  while (j < k + 3) { total += j; j = j + 1; } }",
                   .data = NULL);
    assert_int_equal(test_generate(model, NULL), BMOD_OK);
    const double expected[] = {6, 9, 27, 0};
    for (int i = 0; i < COUNT_OF(expected); i++) assert_close(model->draw[i], expected[i], 0);
}

TEST(each_optimisation_can_be_left_out) {
    static const char *const names[] = {"simplify",    "unroll",    "split",       "contract",   "terms",
                                        "hoist",       "stage",     "fuse",        "tabulate",   "rows",
                                        "recurrences", "vectorise", "reciprocals", "distribute", "strips"};
    double point[MAX_DIMENSION];
    for (int i = 0; i < MAX_DIMENSION; i++) point[i] = sin(i + 1);
    for (unsigned i = 0; i < 2 * COUNT_OF(names); i++) {
        const char *source = random_program(test_arena(), 700 + i), *data = random_data(test_arena(), i);
        assert_agree(TEST_MODEL(source, .data = data, .disabled = names[i / 2]),
                     TEST_MODEL(source, .data = data, .disabled = "all"), point, 1e-9);
    }
}
