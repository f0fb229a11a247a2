#include "tests/library/identities.h"

#include <math.h>
#include <string.h>

static const double point[] = {0.7, -0.4, 0.3};

static const char program[] =
    "functions {\n"
    "  matrix noise(vector p, int n, int m, int seed) {\n"
    "    matrix[n, m] x;\n"
    "    for (j in 1:m) for (i in 1:n) {\n"
    "      real angle = 1.3 * i * i + 2.9 * j + 0.77 * seed * (i + 1) * (j + 2);\n"
    "      x[i, j] = p[1] * sin(angle) + p[2] * sin(2.3 * angle) + p[3] * sin(3.7 * angle);\n"
    "    }\n"
    "    return x;\n"
    "  }\n"
    "  matrix times(matrix A, matrix B) {\n"
    "    matrix[rows(A), cols(B)] C = rep_matrix(0, rows(A), cols(B));\n"
    "    for (j in 1:cols(B)) for (k in 1:cols(A)) for (i in 1:rows(A)) C[i, j] += A[i, k] * B[k, j];\n"
    "    return C;\n"
    "  }\n"
    "  matrix triangle(matrix A) {\n"
    "    matrix[rows(A), rows(A)] L = A / rows(A);\n"
    "    for (j in 1:rows(A)) { L[j, j] += 1 + 0.1 * j; for (i in 1:(j - 1)) L[i, j] = 0; }\n"
    "    return L;\n"
    "  }\n"
    "  real probe(array[] real x, array[] int sizes) {\n"
    "    real total = 0;\n"
    "    for (i in 1:size(x)) total += x[i] * (0.25 + cos(1.7 * i));\n"
    "    for (i in 1:size(sizes)) total += sizes[i] * sin(i);\n"
    "    return total;\n"
    "  }\n"
    "  %s\n"
    "}\n"
    "data { int n; int m; int chosen; }\n"
    "parameters { vector[3] p; }\n"
    "transformed parameters {\n"
    "  real a = p[1] - p[2] * p[3];\n"
    "  real s = exp(p[2] - p[3] * p[1]);\n"
    "  matrix[n, n] I = diag_matrix(rep_vector(1, n));\n"
    "  matrix[n, 3 * n + 4 * m + 2] all = noise(p, n, 3 * n + 4 * m + 2, 1);\n"
    "  matrix[n, n] A = all[:, 1:n] / sqrt(n) + 2 * I;\n"
    "  matrix[n, n] L = triangle(all[:, (n + 1):(2 * n)]);\n"
    "  matrix[n, n] M = triangle(all[:, (2 * n + 1):(3 * n)]);\n"
    "  matrix[n, n] S = times(L, L');\n"
    "  matrix[n, n] T = times(M, M');\n"
    "  matrix[n, m] B = all[:, (3 * n + 1):(3 * n + m)];\n"
    "  matrix[n, m] C = all[:, (3 * n + m + 1):(3 * n + 2 * m)];\n"
    "  vector[n] v = all[:, cols(all)];\n"
    "  vector[n] w = all[:, cols(all) - 1];\n"
    "  vector[n] u = exp(v - w);\n"
    "  vector[m] x = noise(p, m, 1, 2)[:, 1];\n"
    "  array[m] vector[n] vs;\n"
    "  array[m] vector[n] ws;\n"
    "  for (j in 1:m) { vs[j] = B[:, j]; ws[j] = C[:, j]; }\n"
    "}\n"
    "model {\n%s}\n"
    "generated quantities {\n  real expected = 0;\n%s}\n";

static const char *add_case(const char *cases, int number, const char *total, const char *expr) {
    return arena_printf(test_arena(), "%s  if (chosen == %d) %s += probe(to_array_1d({%s}), dims(%s));\n",
                        cases, number, total, expr, expr);
}

static TestModel *choose(const BmodModel *compiled, int n, int m, int chosen) {
    TestModel *model = test_instantiate(
        compiled, arena_printf(test_arena(), "{\"n\": %d, \"m\": %d, \"chosen\": %d}", n, m, chosen));
    if (!model->instance) fail_msg("%s", model->error.text);
    return model;
}

static void check_identity(const BmodModel *compiled, int n, int m, int chosen, const Identity *identity) {
    TestModel *model = choose(compiled, n, m, chosen);
    if (test_generate(model, point) != BMOD_OK || test_evaluate(model, point) != BMOD_OK)
        fail_msg("%s, with n = %d and m = %d: %s", identity->tested, n, m, model->error.text);
    double expected = *test_drawn(model, "expected");
    if (!(fabs(model->log_density - expected) <= 1e-10 * fmax(1, fabs(expected))))
        fail_msg("%s, with n = %d and m = %d, gives %.17g but not %.17g", identity->tested, n, m,
                 model->log_density, expected);
    test_gradient_by_differences(model, point, 1e-7);
}

void test_identities(const char *functions, const Identity *identities, int count) {
    static const int sizes[][2] = {{0, 0}, {0, 2}, {2, 0}, {1, 1}, {3, 2}, {2, 5}, {27, 10}};
    const char *tested = "", *expected = "";
    for (int i = 0; i < count; i++) {
        tested = add_case(tested, i, "target", identities[i].tested);
        expected = add_case(expected, i, "expected", identities[i].expected);
    }
    const BmodModel *compiled =
        test_compile(arena_printf(test_arena(), program, functions, tested, expected), (TestOptions){0});
    for (int i = 0; i < count; i++)
        for (int k = 0; k < COUNT_OF(sizes); k++)
            if (sizes[k][0] >= identities[i].least_size && sizes[k][1] >= identities[i].least_size)
                check_identity(compiled, sizes[k][0], sizes[k][1], i, &identities[i]);
}

void test_refusals(const Refusal *refusals, int count) {
    const char *cases = "";
    for (int i = 0; i < count; i++) cases = add_case(cases, i, "expected", refusals[i].tested);
    const BmodModel *compiled =
        test_compile(arena_printf(test_arena(), program, "", "", cases), (TestOptions){0});
    for (int i = 0; i < count; i++) {
        TestModel *model = choose(compiled, 3, 2, i);
        if (test_generate(model, point) == BMOD_OK) fail_msg("%s is accepted", refusals[i].tested);
        assert_contains(model->error.text, refusals[i].complaint);
    }
}
