/* Matérn processes on a line. Dense algebra is the oracle. */
#include "tests/support/model.h"

#include <math.h>

enum { MOST_POINTS = 12, N_HYPERPARAMETERS = 3 };

static const char *program(const char *kernel, const char *statements) {
    return arena_printf(
        test_arena(),
        "functions {"
        "  matrix cov(array[] real x, real s, real r) { return gp_%s_cov(x, s, r); }"
        "  vector field(array[] vector x, real s, vector r, vector z) { matrix[size(x), size(x)] K;"
        "    if (rows(r) == 1) { K = gp_%s_cov(x, s, r[1]); } else { K = gp_exp_quad_cov(x, s, r[2]); }"
        "    for (n in 1:size(x)) K[n, n] += 1e-3;"
        "    return cholesky_decompose(K) * z; } }"
        "data { int N; array[N] real x; }"
        "transformed data { vector[N] y = sin(linspaced_vector(N, 1, 20)); matrix[N, N] I = "
        "identity_matrix(N);"
        "  array[N] vector[1] site; for (n in 1:N) site[n] = [x[n]]'; }"
        "parameters { real<lower=0> s, r; real d; vector[N] z; }"
        "transformed parameters { vector[N] f = z; real term = 0; { %s } }"
        "model { target += term + dot_product(y, sin(f)); }",
        kernel, kernel, statements);
}

static void compare(const BmodModel *dense, const BmodModel *linear, const char *data, double d) {
    double point[N_HYPERPARAMETERS + MOST_POINTS] = {0.2, 0.4, d};
    for (int i = N_HYPERPARAMETERS; i < COUNT_OF(point); i++) point[i] = cos(i * i);
    TestModel *want = test_instantiate(dense, data), *got = test_instantiate(linear, data);
    const BmodStatus status = test_evaluate(want, point);
    assert_true(status == BMOD_OK || d < 0);
    assert_int_equal(test_evaluate(got, point), status);
    if (status != BMOD_OK) return;
    assert_close(got->log_density, want->log_density, 1e-10);
    for (int i = 0; i < want->dimension; i++) assert_close(got->gradient[i], want->gradient[i], 1e-8);
    assert_int_equal(test_generate(want, point), BMOD_OK);
    assert_int_equal(test_generate(got, point), BMOD_OK);
    for (int i = 0; i < want->dimension - N_HYPERPARAMETERS; i++)
        assert_close(test_drawn(got, "f")[i], test_drawn(want, "f")[i], 1e-10);
}

/* Rising, falling, out of order with a tie, far apart, and too few. A negative d spoils most matrices. */
static void compare_on_all_points(const char *kernel, const char *statements) {
    static const char *const data[] = {"{\"N\": 7, \"x\": [-1, 0, 0.01, 0.5, 0.5, 2, 6]}",
                                       "{\"N\": 6, \"x\": [4, 3.5, 2, 2, 0.1, 0]}",
                                       "{\"N\": 12, \"x\": [3, 1, 4, 1, 5, 9, 2, 6, 5.5, 3.1, 8, -2]}",
                                       "{\"N\": 3, \"x\": [0, 1e4, 1e9]}",
                                       "{\"N\": 1, \"x\": [2]}",
                                       "{\"N\": 0, \"x\": []}"};
    const char *source = program(kernel, statements);
    const BmodModel *dense = test_compile(source, (TestOptions){.disabled = "markov"});
    const BmodModel *linear = test_compile(source, (TestOptions){0});
    for (int i = 0; i < COUNT_OF(data); i++) {
        compare(dense, linear, data[i], 0.3);
        compare(dense, linear, data[i], -0.9);
    }
    compare(dense, test_compile(source, (TestOptions){.data = data[0], .knows_sizes = true}), data[0], 0.3);
}

/* A dense matrix of so many points would not be factored while a test waits. */
static void assert_is_linear(const char *kernel, const char *statements) {
    enum { MANY = 20000 };
    const char *source =
        arena_printf(test_arena(),
                     "transformed data { int N = %d; array[N] real x = linspaced_array(N, 0, N); vector[N] y "
                     "= sin(to_vector(x)); }"
                     "parameters { real<lower=0> s; } model { matrix[N, N] K = gp_%s_cov(x, s, s); %s }",
                     MANY, kernel, statements);
    test_gradient_by_differences(TEST_MODEL(source, 0), (double[]){0.3}, 1e-5);
}

TEST(markov_marginal_processes) {
    compare_on_all_points("exponential", "term = multi_normal_lpdf(y | z, cov(x, s, r) + d * I);");
    compare_on_all_points("matern32",
                          "matrix[N, N] K = cov(x, s, r); for (n in 1:N) K[n, n] += d * n;"
                          "term = multi_normal_cholesky_lpdf({y, z} | y / 2, cholesky_decompose(K));");
    compare_on_all_points("matern52", "matrix[N, N] K = diag_matrix(d * exp(z)) + square(s) * cov(x, 1, r);"
                                      "term = multi_student_t_lpdf(y | 4, z, K) + log_determinant_spd(K);");
}

TEST(markov_latent_processes) {
    compare_on_all_points("matern32",
                          "f = cholesky_decompose(cov(x, s, r) + d * I) * append_col(y, z) * [1, 2]';");
    compare_on_all_points("exponential", "f = cholesky_decompose(add_diag(cov(x, s, r), d)) * z;");
    compare_on_all_points("matern32", "f = field(site, s, [r]', z);");
    compare_on_all_points("matern52",
                          "matrix[N, N] K, L; K = cov(x, s, r); K = K + I * d; L = cholesky_decompose(K);"
                          "for (j in 1:2) f = L * f; term = multi_normal_cholesky_lpdf(y | z, L);");
}

TEST(markov_copies_keep_their_own_diagonals) {
    compare_on_all_points("matern32",
                          "matrix[N, N] A = add_diag(cov(x, s, r), d), B = A, L = cholesky_decompose(A);"
                          "for (n in 1:N) if (n % 2) A[n, n] = 2 * B[n, n];"
                          "term = multi_normal_lpdf(y | z, A) - multi_normal_lpdf(z | y, B); f = L * z;");
}

TEST(markov_gives_way_to_other_uses) {
    static const char *const changes[] = {
        "if (N > 1) { K[1, 2] += 0.1; K[2, 1] += 0.1; }", "if (N > 6) K = add_diag(cov(x, r, s), 1);",
        "for (j in 1:2) K = K + I;", "K += 0.5; f = K * z;", "f = cholesky_decompose(K)' * z;"};
    for (int i = 0; i < COUNT_OF(changes); i++)
        compare_on_all_points("matern32", arena_printf(test_arena(),
                                                       "matrix[N, N] K = add_diag(cov(x, s, r), d); %s"
                                                       "term = multi_normal_lpdf(y | z, K);",
                                                       changes[i]));
}

TEST(markov_processes_of_many_points) {
    assert_is_linear("matern52", "y ~ multi_normal(0 * y, K + diag_matrix(rep_vector(s, N)));");
    assert_is_linear("matern32", "for (n in 1:N) K[n, n] += 1e-9; y ~ normal(cholesky_decompose(K) * y, 1);");
}
