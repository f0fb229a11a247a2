#include "tests/library/identities.h"

TEST(multivariate_normals_have_their_densities) {
    static const char functions[] =
        "real gauss(vector d, matrix S) { return -0.5 * (d' * (S \\ d) + log_determinant(2 * pi() * S)); }\n"
        "real gauss_each(matrix D, matrix S) {\n"
        "  real total = 0;\n"
        "  for (j in 1:cols(D)) total += gauss(D[:, j], S);\n"
        "  return total;\n"
        "}\n"
        "real student(vector d, real nu, matrix S) {\n"
        "  real half = 0.5 * (nu + size(d));\n"
        "  return lgamma(half) - lgamma(nu / 2) - 0.5 * log_determinant(nu * pi() * S)\n"
        "      - half * log1p(d' * (S \\ d) / nu);\n"
        "}\n"
        "matrix two_steps(matrix F, matrix G, matrix V, matrix W, matrix C0) {\n"
        "  matrix[rows(G), rows(G)] P = G * C0 * G' + W;\n"
        "  return append_row(append_col(F' * P * F + V, F' * P * G' * F),\n"
        "                    append_col(F' * G * P * F, F' * (G * P * G' + W) * F + V));\n"
        "}\n";
    static const Identity identities[] = {
        {"multi_normal_lpdf(v | w, S)", "gauss(v - w, S)", 0},
        {"multi_normal_lpdf(vs | w', S)", "gauss_each(B - rep_matrix(w, m), S)", 0},
        {"multi_normal_cholesky_lpdf(v' | ws, L)", "gauss_each(rep_matrix(v, m) - C, S)", 0},
        {"multi_normal_prec_lpdf(vs | ws, S)", "gauss_each(B - C, inverse(S))", 0},
        {"multi_student_t_lpdf(v | s, w, S)", "student(v - w, s, S)", 0},
        {"multi_student_t_cholesky_lpdf({v, u} | s, w, L)", "student(v - w, s, S) + student(u - w, s, S)", 0},
        {"multi_student_t_lpdf(v | 1e15, w, S)", "gauss(v - w, S)", 0},
        {"multi_gp_lpdf([v', w'] | S, [a, s]')", "gauss(v, S / a) + gauss(w, S / s)", 0},
        {"gaussian_dlm_obs_lpdf(append_col(x, 2 * x) | B, A, exp(x), S, v, T)",
         "gauss(append_row(x - B' * A * v, 2 * x - B' * A * A * v), two_steps(B, A, diag_matrix(exp(x)), S, "
         "T))",
         0},
    };
    test_identities(functions, identities, COUNT_OF(identities));
}

TEST(multivariate_matrices_have_their_densities) {
    static const char functions[] =
        "real textbook_wishart(matrix W, real nu, matrix S) {\n"
        "  return 0.5 * ((nu - rows(W) - 1) * log_determinant(W) - trace(S \\ W) - nu * log_determinant(2 * "
        "S))\n"
        "      - lmgamma(rows(W), nu / 2);\n"
        "}\n"
        "real squaring(matrix L) {\n"
        "  real total = 0;\n"
        "  for (k in 1:rows(L)) total += log(2) + (rows(L) - k + 1) * log(L[k, k]);\n"
        "  return total;\n"
        "}\n"
        "matrix unit_rows(matrix L) { return diag_pre_multiply(inv_sqrt(rows_dot_self(L)), L); }\n";
    static const Identity identities[] = {
        {"wishart_lpdf([[a]] | 3 * s, [[s]])", "gamma_lpdf(a | 1.5 * s, 0.5 / s)", 0},
        {"wishart_lpdf(S | n + s, T)", "textbook_wishart(S, n + s, T)", 0},
        {"inv_wishart_lpdf(S | n + s, T)",
         "textbook_wishart(inverse(S), n + s, inverse(T)) - (n + 1) * log_determinant(S)", 0},
        {"wishart_cholesky_lpdf(L | n + s, M)", "textbook_wishart(S, n + s, T) + squaring(L)", 0},
        {"inv_wishart_cholesky_lpdf(L | n + s, M)", "inv_wishart_lpdf(S | n + s, T) + squaring(L)", 0},
        {"lkj_corr_lpdf([[1, a], [a, 1]] | 1)", "log(0.5)", 0},
        {"lkj_corr_lpdf([[1, a], [a, 1]] | s)", "beta_lpdf((a + 1) / 2 | s, s) - log(2)", 0},
        {"lkj_corr_lpdf(identity_matrix(3) | 1)", "-log(pi()^2 / 2)", 0},
        {"lkj_corr_lpdf(identity_matrix(4) | 1)", "-log(32 * pi()^2 / 27)", 0},
        {"lkj_corr_cholesky_lpdf(unit_rows(L) | s)",
         "lkj_corr_lpdf(tcrossprod(unit_rows(L)) | s) + squaring(unit_rows(L)) - sum(log(2 * "
         "diagonal(unit_rows(L))))",
         0},
        {"lkj_cov_lpdf(S | v, u, s)",
         "lkj_corr_lpdf(tcrossprod(unit_rows(L)) | s) + lognormal_lpdf(sqrt(diagonal(S)) | v, u)", 0},
    };
    test_identities(functions, identities, COUNT_OF(identities));
}

TEST(multivariate_categories_have_their_densities) {
    static const char functions[] =
        "matrix paths(real a, real s) {\n"
        "  return ([s * exp(a), (1 - s) * exp(1)]' * exp([s, -a])) .* [[a, 1 - a], [0.3, 0.7]];\n"
        "}\n";
    static const Identity identities[] = {
        {"categorical_lpmf(n | softmax(v)) + categorical_logit_lpmf(1 | w)",
         "log(softmax(v)[n] * softmax(w)[1])", 1},
        {"categorical_lpmf({1, 3, 1} | [a, 0, 1 - a]')", "2 * log(a) + log(1 - a)", 0},
        {"categorical_logit_lpmf({1, n, 1} | v)", "sum(log(softmax(v))[{1, n, 1}])", 1},
        {"ordered_logistic_lpmf({1, 2, 3} | [a, s, -a]', [-s, a]')",
         "log(inv_logit(-s - a) * (inv_logit(a - s) - inv_logit(-2 * s)) * inv_logit(-2 * a))", 0},
        {"ordered_logistic_lpmf({1, 2, 3} | [a, s, -a]', rep_array([-s, a]', 3))",
         "ordered_logistic_lpmf({1, 2, 3} | [a, s, -a]', [-s, a]')", 0},
        {"ordered_logistic_lpmf(2 | 900, [-s, a]')", "log(exp(a) - exp(-s)) - 900", 0},
        {"ordered_probit_lpmf({1, 2, 3} | [a, s, -a]', [-s, a]')",
         "log(Phi(-s - a) * (Phi(a - s) - Phi(-2 * s)) * Phi(-2 * a))", 0},
        {"ordered_probit_lpmf(2 | -50, [-s, a]')", "std_normal_lcdf(s - 50)", 0},
        {"multinomial_lpmf({3, 0, 4} | [a, 0, 1 - a]')", "binomial_lpmf(3 | 7, a)", 0},
        {"multinomial_logit_lpmf({3, 1, 2} | [a, s, 0]')",
         "log(60) + 3 * a + s - 6 * log(exp(a) + exp(s) + 1)", 0},
        {"dirichlet_lpdf([a, 1 - a] | [s, 3])", "beta_lpdf(a | s, 3)", 0},
        {"dirichlet_lpdf({softmax(v), softmax(w)} | u)",
         "2 * (lgamma(sum(u)) - sum(lgamma(u))) + (u - 1)' * (log_softmax(v) + log_softmax(w))", 1},
        {"dirichlet_multinomial_lpmf({3, 4} | [a, s]')", "log(35) + lbeta(3 + a, 4 + s) - lbeta(a, s)", 0},
        {"hmm_marginal([[a, s], [1, -a]], [[a, 1 - a], [0.3, 0.7]], [s, 1 - s]')", "log(sum(paths(a, s)))",
         0},
        {"hmm_hidden_state_prob([[a, s], [1, -a]], [[a, 1 - a], [0.3, 0.7]], [s, 1 - s]')",
         "append_col(paths(a, s) * [1, 1]', paths(a, s)' * [1, 1]') / sum(paths(a, s))", 0},
        {"hmm_marginal([[a - 2000, s - 900], [0, 0]], [[1, 0], [0, 1]], [1, 0]')", "a + s - 2900", 0},
        {"hmm_marginal(B - 900, I, softmax(v))", "log_sum_exp(log_softmax(v) + B * ones_vector(m)) - 900 * m",
         1},
    };
    test_identities(functions, identities, COUNT_OF(identities));
}

TEST(multivariate_regressions_have_their_densities) {
    static const char functions[] = "array[] int counts(int n) {\n"
                                    "  array[n] int y;\n"
                                    "  for (i in 1:n) y[i] = 1 + i % 3;\n"
                                    "  return y;\n"
                                    "}\n";
    static const Identity identities[] = {
        {"normal_id_glm_lpdf(v | B, a, x, u)", "normal_lpdf(v | a + B * x, u)", 0},
        {"normal_id_glm_lpdf(v | x', w, x, s)", "normal_lpdf(v | w + x' * x, s)", 0},
        {"bernoulli_logit_glm_lpmf(1 | B, v, x)", "sum(log(inv_logit(v + B * x)))", 0},
        {"binomial_logit_glm_lpmf(counts(n) | 5, B, a, x)",
         "binomial_lpmf(counts(n) | 5, inv_logit(a + B * x))", 0},
        {"poisson_log_glm_lpmf(counts(n) | B, v, x)", "poisson_lpmf(counts(n) | exp(v + B * x))", 0},
        {"neg_binomial_2_log_glm_lpmf(counts(n) | B, a, x, s)",
         "neg_binomial_2_lpmf(counts(n) | exp(a + B * x), s)", 0},
        {"ordered_logistic_glm_lpmf(counts(n) | B, x, [-s, a]')",
         "ordered_logistic_lpmf(counts(n) | B * x, [-s, a]')", 0},
        {"ordered_logistic_glm_lpmf(1 | x', x, [a]')", "log_inv_logit(a - x' * x)", 0},
        {"categorical_logit_glm_lpmf({2, 1} | [v', w'], x, B)",
         "log_softmax(x + B' * v)[2] + log_softmax(x + B' * w)[1]", 2},
        {"categorical_logit_glm_lpmf({2, 1} | v', x, B)", "sum(log_softmax(x + B' * v)[1:2])", 2},
    };
    test_identities(functions, identities, COUNT_OF(identities));
}

TEST(multivariate_distributions_refuse_invalid_arguments) {
    static const Refusal refusals[] = {
        {"categorical_lpmf(4 | softmax(v))", "the category 4 is not between 1 and 3"},
        {"categorical_logit_lpmf({1, 0} | v)", "the category 0 is not between 1 and 3"},
        {"categorical_rng(u)", "theta must be a simplex"},
        {"categorical_logit_rng(v + negative_infinity())", "must be finite"},
        {"ordered_logistic_lpmf({1} | [a]', [1, 0]')", "c must be finite_and_ordered"},
        {"ordered_probit_lpmf(4 | a, [0, 1]')", "the category 4"},
        {"multinomial_lpmf({1, -1, 0} | softmax(v))", "y must be a count"},
        {"dirichlet_lpdf(softmax(v) | -u)", "alpha must be positive"},
        {"dirichlet_multinomial_lpmf({1, 2} | u)", "the sizes 2 and 3 differ"},
        {"multi_normal_lpdf(v | x, S)", "the sizes 3 and 2 differ"},
        {"multi_normal_lpdf(vs | {v}, S)", "the sizes 2 and 1 differ"},
        {"multi_normal_rng(v, -S)", "not positive definite"},
        {"multi_normal_cholesky_lpdf(v | w, S)", "L must be a cholesky"},
        {"multi_student_t_lpdf(v | 0, w, S)", "nu must be positive"},
        {"wishart_lpdf(S | 2, T)", "must be above 2"},
        {"inv_wishart_rng(1, T)", "must be above 2"},
        {"lkj_corr_lpdf(S | 1)", "y must be a corr"},
        {"lkj_corr_cholesky_rng(2, 0)", "eta must be positive"},
        {"hmm_marginal(B, A, softmax(v))", "Gamma must be a row"},
    };
    test_refusals(refusals, COUNT_OF(refusals));
}
