#include "tests/library/identities.h"

TEST(containers_reduce_and_sort) {
    static const char functions[] =
        "real spread(vector v) { return (v' * v - square(sum(v)) / size(v)) / (size(v) - 1); }\n";
    static const Identity identities[] = {
        {"sum(v)", "rep_row_vector(1, n) * v", 0},
        {"sum(B)", "rep_row_vector(1, n) * (B * rep_vector(1, m))", 0},
        {"prod(u)", "exp(sum(v - w))", 0},
        {"[min(v), max(v)]", "sort_asc(v)[{1, n}]'", 1},
        {"[mean(B), variance(v), sd(v)]", "[sum(B) / (n * m), spread(v), sqrt(spread(v))]", 2},
        {"sd([a]) + sqrt(a - a)", "0", 0},
        {"[norm1(v), norm2(v), dot_self(v')]", "[sum(abs(v)), sqrt(v' * v), v' * v]", 0},
        {"[dot_product(v, w'), squared_distance(v, w), distance(v', w)]",
         "[v' * w, dot_self(v - w), norm2(v - w)]", 0},
        {"log_sum_exp(1000 + v)", "1000 + log(sum(exp(v)))", 1},
        {"log_sum_exp({a, negative_infinity(), s})", "log(exp(a) + exp(s))", 0},
        {"exp(log_sum_exp(v + negative_infinity()))", "0", 0},
        {"log_sum_exp(B)", "log(sum(exp(B)))", 1},
        {"softmax(v - 1000)", "exp(v) / sum(exp(v))", 0},
        {"log_softmax(v)", "v - log(sum(exp(v)))", 0},
        {"log_mix(softmax(w), v)", "log(softmax(w)' * exp(v))", 1},
        {"log_mix(softmax(w), vs)", "sum(log(softmax(w)' * exp(B)))", 1},
        {"log_mix([0, 1], [5000, a])", "a", 0},
        {"cumulative_sum(v)", "times(ceil(abs(L) / 100), to_matrix(v))[:, 1]", 0},
        {"sort_desc({a, 5, s, -2})", "{5, a, s, -2}", 0},
        {"sort_desc(v')", "reverse(sort_asc(v))'", 0},
        {"{sort_indices_asc({3, 1, 3, 2}), sort_indices_desc([a, 5, s, -2])}", "{{2, 4, 1, 3}, {2, 1, 3, 4}}",
         0},
        {"rank([3, 1, 3, 2], 3)", "2", 0},
        {"quantile([5, s, -2, a], {0, 0.5, 0.9, 1})", "{-2, (a + s) / 2, 0.3 * a + 3.5, 5}", 0},
        {"append_row(head(v, 1), append_row(segment(v, 2, n - 2), tail(v, 1)))", "v", 2},
    };
    test_identities(functions, identities, COUNT_OF(identities));
}

TEST(containers_are_built_and_sliced) {
    static const Identity identities[] = {
        {"{dims(vs), dims({v'}), dims({B})}", "{{m, n, 1}, {1, 1, n}, {1, n, m}}", 0},
        {"to_matrix({v', w'})", "append_col(v, w)'", 0},
        {"divide(a, u)", "a * inv(u)", 0},
        {"to_matrix(vs)", "B'", 0},
        {"to_matrix(to_array_2d(B))", "B", 0},
        {"to_matrix(to_vector(B), n, m)", "B", 0},
        {"to_matrix(B, m, n, 0)", "B'", 0},
        {"to_matrix({1, 2, 3, 4, 5, 6}, 2, 3, 1)", "[[1, 3, 5], [2, 4, 6]]", 0},
        {"rep_matrix(v, m) + rep_matrix(x', n)", "v * ones_row_vector(m) + ones_vector(n) * x'", 0},
        {"append_col(append_row(B, x'), append_row(v, a))[{1, n + 1}, {m, m + 1}]",
         "[[B[1, m], v[1]], [x[m], a]]", 1},
        {"block(B, 2, 1, 1, 2)", "[[B[2, 1], B[2, 2]]]", 2},
        {"[sub_col(B, 1, 2, 2)', sub_row(B, 2, 1, 2)]", "[[B[1, 2], B[2, 2]], [B[2, 1], B[2, 2]]]", 2},
        {"col(B, m)' * v + row(B, n) * x", "B[:, m]' * v + B[n] * x", 1},
        {"add_diag(A, v) + add_diag(A, a)", "2 * A + diag_matrix(v) + a * identity_matrix(n)", 0},
        {"trace(A)", "sum(A .* I)", 0},
        {"symmetrize_from_lower_tri(L + M' - diag_matrix(diagonal(M)))", "L + L' - L .* I", 0},
        {"[one_hot_row_vector(3, 2), zeros_row_vector(3), uniform_simplex(3)']",
         "[[0, 1, 0], [0, 0, 0], [1, 1, 1] / 3]", 0},
        {"{one_hot_array(2, 1), zeros_array(2), ones_array(2)}", "{{1, 0}, {0, 0}, {1, 1}}", 0},
        {"append_array(linspaced_array(3, 1, 2), linspaced_array(1, 1, 2))", "{1, 1.5, 2, 2}", 0},
        {"{linspaced_int_array(5, 1, 9), linspaced_int_array(5, 2, 3)}", "{{1, 3, 5, 7, 9}, {2, 2, 2, 3, 3}}",
         0},
        {"elt_divide(subtract(add(v, a), minus(w)), multiply(2, u))", "(v + a + w) ./ (2 * u)", 0},
        {"transpose(divide(elt_multiply(B, plus(C)), s))", "(B .* C)' / s", 0},
        {"csr_extract_u([[0, 1], [0, 0], [2, 3]])", "{1, 2, 2, 4}", 0},
        {"csr_to_dense_matrix(n, n, csr_extract_w(L), csr_extract_v(L), csr_extract_u(L))", "L", 0},
        {"csr_matrix_times_vector(n, n, csr_extract_w(L), csr_extract_v(L), csr_extract_u(L), v)", "L * v",
         0},
    };
    test_identities("", identities, COUNT_OF(identities));
}

TEST(containers_multiply) {
    static const Identity identities[] = {
        {"A * B", "times(A, B)", 0},
        {"B * C'", "times(B, C')", 0},
        {"rep_matrix(1, m, n) * B * identity_matrix(m)", "times(rep_matrix(1, m, n), B)", 0},
        {"B * x", "times(B, to_matrix(x))[:, 1]", 0},
        {"v' * B", "times(to_matrix(v'), B)[1]", 0},
        {"crossprod(B)", "times(B', B)", 0},
        {"tcrossprod(B)", "times(B, B')", 0},
        {"multiply_lower_tri_self_transpose(L + M' - M .* I)", "S", 0},
        {"diag_post_multiply(diag_pre_multiply(v, B), x')", "(v * x') .* B", 0},
        {"columns_dot_product(B, C) + columns_dot_self(B)", "diagonal(times(B', B + C))'", 0},
        {"rows_dot_product(B, C) + rows_dot_self(v)", "diagonal(times(B, C')) + v .* v", 0},
        {"quad_form(A, B) + quad_form_sym(S, B)", "times(B', times(A + S, B))", 0},
        {"quad_form(A, v) + quad_form_sym(S, v) + trace_quad_form(A, v)", "v' * (2 * A + S) * v", 0},
        {"quad_form_diag(A, v)", "(v * v') .* A", 0},
        {"[trace_quad_form(A, B), trace_dot(B', C)]", "[trace(B' * A * B), trace(B' * C)]", 0},
        {"trace_gen_quad_form(B' * C, A, B)", "trace(B' * C * B' * A * B)", 0},
        {"matrix_power(A, 5) + matrix_power(A, 0)", "A * A * A * A * A + I", 0},
    };
    test_identities("", identities, COUNT_OF(identities));
}

TEST(containers_give_covariances) {
    static const char functions[] =
        "matrix gaps(array[] vector x, array[] vector y) {\n"
        "  matrix[size(x), size(y)] d;\n"
        "  for (i in 1:size(x)) for (j in 1:size(y)) d[i, j] = norm2(x[i] - y[j]);\n"
        "  return d;\n"
        "}\n";
    static const Identity identities[] = {
        {"gp_exp_quad_cov(vs, s, a)", "s^2 * exp(-0.5 * square(gaps(vs, vs) / a))", 0},
        {"gp_exp_quad_cov(to_array_1d(v), to_array_1d(x), s, a)",
         "s^2 * exp(-0.5 * square((rep_matrix(v, m) - rep_matrix(x', n)) / a))", 0},
        {"gp_exponential_cov(vs, ws, s, a)", "s^2 * exp(-gaps(vs, ws) / a)", 0},
        {"gp_exponential_cov(vs, s, rep_array(a, n))", "s^2 * exp(-gaps(vs, vs) / a)", 0},
        {"gp_exp_quad_cov({[1, 2]'}, {[a, s]'}, 2, {s, 3})",
         "[[4 * exp(-0.5 * ((1 - a)^2 / s^2 + (2 - s)^2 / 9))]]", 0},
        {"gp_matern32_cov(vs, s, sqrt(3))", "s^2 * (1 + gaps(vs, vs)) .* exp(-gaps(vs, vs))", 0},
        {"gp_matern52_cov(vs, s, sqrt(5))",
         "s^2 * (1 + gaps(vs, vs) + square(gaps(vs, vs)) / 3) .* exp(-gaps(vs, vs))", 0},
        {"gp_periodic_cov(vs, s, a, 3)", "s^2 * exp((cos(2 * pi() * gaps(vs, vs) / 3) - 1) / a^2)", 0},
        {"gp_dot_prod_cov(vs, ws, s)", "s^2 + times(B', C)", 0},
        {"gp_dot_prod_cov(to_array_1d(v), s)", "s^2 + v * v'", 0},
    };
    test_identities(functions, identities, COUNT_OF(identities));
}

TEST(containers_refuse_invalid_arguments) {
    static const Refusal refusals[] = {
        {"B * A", "cannot multiply 2 columns by 3 rows"},
        {"dot_product(v, x)", "the sizes 3 and 2 differ"},
        {"columns_dot_product(A, B)", "the sizes 3 and 2 differ"},
        {"sort_asc({a, not_a_number()})", "number 2 is not a number"},
        {"quantile(v, 1.5)", "p must be a probability"},
        {"one_hot_vector(n, 4)", "not between 1 and 3"},
        {"csr_matrix_times_vector(1, 3, [a]', {4}, {1, 2}, v)", "4"},
        {"gp_exp_quad_cov(vs, s, -1)", "length_scale must be positive"},
        {"cholesky_decompose(A)", "must be symmetric"},
        {"cholesky_decompose(-S)", "not positive definite"},
        {"cholesky_decompose(rep_matrix(1, 12, 12))", "not positive definite"},
        {"inverse(B)", "must be square"},
        {"A \\ x", "cannot multiply 3 columns by 2 rows"},
        {"singular_values(B / 0)", "all finite"},
        {"matrix_exp(A / 0)", "all finite"},
    };
    test_refusals(refusals, COUNT_OF(refusals));
}
