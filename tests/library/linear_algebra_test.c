#include "tests/library/identities.h"

TEST(linear_algebra_solves) {
    static const char functions[] = "matrix eliminate(matrix A, matrix B) {\n"
                                    "  matrix[rows(A), cols(A) + cols(B)] W = append_col(A, B);\n"
                                    "  for (k in 1:rows(A)) {\n"
                                    "    W[k] = W[k] / W[k, k];\n"
                                    "    for (i in 1:rows(A)) if (i != k) W[i] = W[i] - W[i, k] * W[k];\n"
                                    "  }\n"
                                    "  return W[:, (cols(A) + 1):];\n"
                                    "}\n";
    static const Identity identities[] = {
        {"cholesky_decompose(S)", "L", 0},
        {"A \\ B", "eliminate(A, B)", 0},
        {"A \\ v", "eliminate(A, to_matrix(v))[:, 1]", 0},
        {"B' / A", "eliminate(A', B)'", 0},
        {"v' / A", "eliminate(A', to_matrix(v))[:, 1]'", 0},
        {"mdivide_left_tri_low(L + M' - M .* I, B)", "eliminate(L, B)", 0},
        {"mdivide_left_tri_low(L, v)", "L \\ v", 0},
        {"mdivide_right_tri_low(B', L)", "B' / L", 0},
        {"mdivide_right_tri_low(v', L)", "v' / L", 0},
        {"mdivide_left_spd(S, B)", "S \\ B", 0},
        {"mdivide_right_spd(v', S)", "v' / S", 0},
        {"inverse(A)", "eliminate(A, I)", 0},
        {"inverse([[0, a], [s, 3]])", "[[3, -a], [-s, 0]] / (-a * s)", 0},
        {"[[0, 0, a], [1e-20, s, 1], [2, 1, a]] \\ [3 * a, 2 * s + 3, 4 + 3 * a]'", "[1, 2, 3]'", 0},
        {"inverse_spd(S) + chol2inv(M)", "inverse(S) + inverse(T)", 0},
        {"determinant([[a, 3], [4, s]])", "a * s - 12", 0},
        {"determinant(L * M') / prod(diagonal(L))", "prod(diagonal(M))", 0},
        {"log_determinant(-S) + log_determinant_spd(T)", "2 * sum(log(diagonal(L) .* diagonal(M)))", 0},
    };
    test_identities(functions, identities, COUNT_OF(identities));
}

TEST(linear_algebra_decomposes) {
    static const char functions[] =
        "matrix compose(matrix U, vector d, matrix V) { return diag_post_multiply(U, d) * V'; }\n"
        "matrix series(matrix A) {\n"
        "  matrix[rows(A), rows(A)] total = identity_matrix(rows(A));\n"
        "  for (k in 1:40) total = identity_matrix(rows(A)) + A * total / (41 - k);\n"
        "  return total;\n"
        "}\n";
    static const Identity identities[] = {
        {"eigenvalues_sym([[a, s], [s, a]])", "[a - s, a + s]'", 0},
        {"eigenvalues_sym(a * I)", "rep_vector(a, n)", 0},
        {"compose(eigenvectors_sym(S), inv(eigenvalues_sym(S)), eigenvectors_sym(S))", "inverse(S)", 0},
        {"singular_values(L)", "reverse(sqrt(eigenvalues_sym(S)))", 0},
        {"compose(svd_U(B), singular_values(B) .^ 3, svd_V(B))", "B * B' * B", 0},
        {"generalized_inverse(A)", "inverse(A)", 0},
        {"generalized_inverse(B)", "n > m ? (B' * B) \\ B' : B' / (B * B')", 0},
        {"generalized_inverse(v * x')", "x * v' / (dot_self(v) * dot_self(x))", 0},
        {"qr_thin_R(append_row(A, B'))", "cholesky_decompose(A' * A + B * B')'", 0},
        {"qr_thin_Q(B) * qr_thin_R(B)", "B", 0},
        {"qr_Q(B) * qr_R(B)", "B", 0},
        {"crossprod(qr_Q(B))", "I", 0},
        {"qr_Q([[3 * a], [4 * s]])", "[[3 * a, -4 * s], [4 * s, 3 * a]] / hypot(3 * a, 4 * s)", 0},
        {"matrix_exp([[0, 9 * a], [-9 * a, 0]])", "[[cos(9 * a), sin(9 * a)], [-sin(9 * a), cos(9 * a)]]", 0},
        {"matrix_exp(A)", "series(A)", 0},
        {"matrix_exp_multiply(A / 9, B) + scale_matrix_exp_multiply(a, A, B)",
         "(series(A / 9) + series(a * A)) * B", 0},
    };
    test_identities(functions, identities, COUNT_OF(identities));
}

/* The factor of exp(a) K is exp(a / 2) times that of K, so the derivative is half the value. */
TEST(linear_algebra_differentiates_the_factor_of_a_nearly_singular_matrix) {
    TestModel *model =
        TEST_MODEL("transformed data { vector[100] x = linspaced_vector(100, -5, 5);"
                   "  matrix[100, 100] K = add_diag(gp_exp_quad_cov(to_array_1d(x), 1, 1), 1e-9); }"
                   "parameters { real a; }"
                   "model { target += cholesky_decompose(exp(a) * K) * cos(square(7 * x)); }",
                   .data = NULL);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(test_evaluate(model, (double[]){0.3 * i}), BMOD_OK);
        assert_close(model->gradient[0], model->log_density / 2, 1e-5);
    }
}
