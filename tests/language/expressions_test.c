/* Integer arithmetic, indexing, assignment and truncation. */
#include "tests/language/forms.h"

TEST(language_int_arithmetic_is_the_same_folded_or_not) {
    static const Form forms[] = {
        {"target += a * pow(4, 1 / 2) + pow(b, 1 / two) + c ^ (1 / 2);", "a + 2"},
        {"target += a * (-7 / 2) + b * (-7 % 2) + c * (7 %/% -2);", "-3 * a - b - 3 * c"},
        {"target += a * (-7 / two) + b * (-7 % two) + c * (7 % -two);", "-3 * a - b + c"},
        {"target += a * two ^ -1 + -b ^ 2 + c * 2 ^ 3 ^ 2;", "0.5 * a - b * b + 512 * c"},
        {"int n = 7; n /= two; n *= 3; n -= 1; target += n * a + 1. * n / 16 * b;", "8 * a + 0.5 * b"},
        {"target += (zero != 0 && 1 / zero > 0) + (zero ? x[4] : b) + (two > 1 || k[zero]);", "b + 1"},
        {"for (i in 1:zero) target += a * (5 % zero) + x[two + 2]; target += c;", "c"},
    };
    test_forms("", forms, COUNT_OF(forms));
}

TEST(language_assignment_reads_before_it_writes) {
    static const Form forms[] = {
        {"vector[3] v = x; v[2:3] = v[1:2]; target += digits(v);", "110 * a + b"},
        {"vector[3] v = x; v[{1, 1}] = [b, c]'; target += digits(v);", "101 * c + 10 * b"},
        {"vector[3] v = x; v[k] += x; target += digits(v);", "100 * (a + b) + 10 * b + 2 * c"},
        {"vector[3] v = x; v = v[k]; v = reverse(v .* x); target += digits(v);",
         "100 * c * c + 10 * a * b + a * c"},
        {"vector[3] v = x; v /= v[2]; v -= mean(v); v .*= v; target += v[3];",
         "((2 * c - a - b) / 3 / b) ^ 2"},
        {"vector[3] v = x; v = cumulative_sum(v); v = same(v[k]); target += digits(v);",
         "101 * (a + b + c) + 10 * a"},
        {"vector[3] v = x; vector[3] w = same(v); real s = v[1]; v[1] = 0; target += digits(w) + s;",
         "101 * a + 10 * b + c"},
        {"matrix[2, 2] m = [[a, b], [c, 0]]; m = m'; m *= m; target += digits(to_vector(m));",
         "1000 * (a * a + b * c) + 100 * a * b + 10 * a * c + b * c"},
        {"matrix[2, 2] m = [[a, b], [c, 0]]; m[2] = m[:, 1]'; m[:, {2, 1}] = m;"
         " target += digits(to_vector(m));",
         "1000 * b + 100 * c + 11 * a"},
        {"array[3] int p = {2, 3, 1}; p[p] = p; p = p[k]; target += digits(x[p]);", "101 * c + 10 * a"},
        {"array[3] int p = {2, 3, 1}; p[p[1]] += 1; p[2:] = p[:2]; target += a * digits(to_vector(p));",
         "224 * a"},
    };
    test_forms("vector same(vector v) { return v; }", forms, COUNT_OF(forms));
}

TEST(language_indices_compose) {
    static const Form forms[] = {
        {"array[2, 2] real m = {{a, b}, {c, 4}}; target += digits(to_vector(append_array(m[:][2], m[:, "
         "2])));",
         "1000 * c + 404 + 10 * b"},
        {"array[2] vector[3] m = {x, 2 * x}; m[:, two] = {c, a}; m[2][2:] = m[1, :2];"
         " target += digits(m[2]);",
         "210 * a + c"},
        {"matrix[3, 3] m = x * x'; target += digits(m[k, 2:][:, 1]) + m[k[2:], k][1, 1];",
         "b * (101 * c + 10 * a) + a * c"},
        {"array[2] matrix[2, 3] m = rep_array(rep_matrix(x', 2), 2); m[2, :, k[:2]] = [[0, b], [b, 0]];"
         " target += digits(m[2, 1]') + sum(m[:, 2, 3]);",
         "111 * b + c"},
    };
    test_forms("", forms, COUNT_OF(forms));
}

TEST(language_empty_containers) {
    static const Form forms[] = {
        {"array[zero] real e; target += a + sum(e) + prod(e) + sum(x[3:1]) + size(x[3:zero]);", "a + 1"},
        {"vector[3] v = x; v[3:two] = x[4:]; x[two:zero] ~ normal(y[3:1], 1); target += digits(v);",
         "100 * a + 10 * b + c"},
        {"matrix[3, zero] m; target += sum(m * x[1:zero] + x) + rows(m') + dot_self(x[k[2:1]]);",
         "a + b + c"},
        {"target += append_row(segment(x, 2, zero), tail(x, 1)); for (e in head(x, zero)) target += e;", "c"},
    };
    test_forms("", forms, COUNT_OF(forms));
}

TEST(language_truncation) {
    static const Form forms[] = {
        {"1 ~ poisson(2) T[1, ];", "-1.1614393615711956"},
        {"0.5 ~ normal(0, 1) T[, 1];", "-0.8711847541812229"},
        {"two ~ poisson(c) T[1, 3];", "log(c ^ 2 / 2) - log(c + c ^ 2 / 2 + c ^ 3 / 6)"},
        {"k ~ poisson(b) T[, 3];", "log(b ^ 7 / 36) - 3 * log(1 + b + b ^ 2 / 2 + b ^ 3 / 6)"},
        {"zero ~ binomial(3, b / 4) T[zero, two];", "3 * log1m(b / 4) - log1m((b / 4) ^ 3)"},
        {"b ~ exponential(c) T[a, c];", "log(c) - c * b - log(exp(-c * a) - exp(-c * c))"},
        {"x ~ exponential(b) T[0.5, ];", "3 * log(b) - b * (a + b + c - 1.5)"},
        {"c ~ exponential(x) T[0.5, ];", "log(a * b * c) - (a + b + c) * (c - 0.5)"},
        {"x[:zero] ~ exponential(b) T[0.5, ]; c ~ decay(b) T[a, ];", "log(b) - b * (c - a)"},
        {"41 ~ normal(a - 1, 1) T[40, 1e6];", "normal_lpdf(42 | a, 1) - normal_lcdf(a | 41, 1)"},
    };
    test_forms("real decay_lpdf(real t, real rate) { return log(rate) - rate * t; }"
               "real decay_lccdf(real t, real rate) { return -rate * t; }",
               forms, COUNT_OF(forms));
}
