/* Loops, functions, the target, and older syntax. */
#include "tests/language/forms.h"

TEST(language_loops) {
    static const Form forms[] = {
        {"real s = a; while (s < 10) s *= b; target += s;", "a * b ^ 4"},
        {"real s = 1; for (i in 1:9) { if (i == two) continue; if (i > 3) break; s *= x[i]; } target += s;",
         "a * c"},
        {"int i = 0; while (1) { i += 1; for (j in 1:3) { if (j > i) break; if (x[j] == 2) continue;"
         " target += x[i] * x[j]; } if (i == 3) break; }",
         "a * (a + b + c) + c * c"},
        {"real s = 0; for (e in [[a, b], [c, 0]]) s = 10 * s + e; target += s;",
         "1000 * a + 100 * c + 10 * b"},
        {"for (v in {x, x[k]}) for (i in k[:two]) target += v[i] ^ 2;", "3 * c * c + a * a"},
        {"for (i in -1:1) { real s = 0; s += i * x[i + 2]; target += s; } for (i in two:1) target += b;",
         "c - a"},
        {"int n = 1; for (i in 1:n) { if (n < 3) n += 1; target += x[i]; }", "a + b + c"},
        {"int n = 3; for (i in 1:n) { n -= 1; target += x[i]; }", "a + b"},
        {"if (a > b) target += sqrt(a - b); else if (c > b) target += c * c; else target += 1;", "c * c"},
    };
    test_forms("", forms, COUNT_OF(forms));
}

TEST(language_functions) {
    static const Form forms[] = {
        {"target += kind(1) * a + kind(1.0) * b + kind(x) * c + kind(x') + kind({1}) * 10;",
         "a + 2 * b + 3 * c + 54"},
        {"target += half(3) * a + half(half(b));", "1.5 * a + b / 4"},
        {"target += first_above(x, 1.5) * first_above(x, 5) + first_above(2 * x, 0);", "2 * a - b"},
        {"target += power(b, 5) + is_even(two + 4) * a + power(a, 1900);", "b ^ 5 + a + a ^ 1900"},
        {"target += digits(backwards(x .* x));", "100 * c * c + 10 * b * b + a * a"},
    };
    test_forms(
        "real kind(int v) { return 1; } real kind(real v) { return 2; } real kind(vector v) { return 3; }"
        "real kind(row_vector v) { return 4; } real kind(array[] real v) { return 5; }"
        "real half(real v) { return v / 2; }"
        "real first_above(vector v, real t) { for (e in v) if (e > t) return e; return -1; }"
        "real power(real v, int n) { return n ? v * power(v, n - 1) : 1; }"
        "int is_even(int n) { return n == 0 || is_odd(n - 1); }"
        "int is_odd(int n) { return n != 0 && is_even(n - 1); }"
        "vector backwards(vector v) {"
        "  if (rows(v) == 0) return v; return append_row(backwards(v[2:]), v[1]); }",
        forms, COUNT_OF(forms));
}

TEST(language_densities_and_the_target) {
    static const Form forms[] = {
        {"a ~ decay(b); target += decay_lupdf(c | b); two ~ tries(a / 4);",
         "2 * log(b) - b * (a + c) + 2 * log1m(a / 4) + log(a / 4)"},
        {"target += 3 * charged_lp(b); vector[3] v = x * charged_lp(c); real unused = charged_lp(a);",
         "5 * b - c - a"},
        {"each_lp(x, 3); target += zero && charged_lp(a) > 0;", "a * a + b * b + c * c"},
        {"target += a * b; target += c * target(); doubled_lp();", "2 * a * b * (1 + c)"},
        {"target += {x, x}; target += x * x'; target += k;", "2 * (a + b + c) + (a + b + c) ^ 2 + 7"},
        {"target += reduce_sum(part_lupmf, k, 1, x) + reduce_sum_static(part_lpmf, k[:zero], 2, x);",
         "3 * log(a * c) + log(b) - a - b - c - log(36)"},
    };
    test_forms("real decay_lpdf(real t, real rate) { return exponential_lupdf(t | rate); }"
               "real tries_lpmf(int n, real p) { return n * log1m(p) + log(p); }"
               "real charged_lp(real v) { target += -v; return 2 * v; }"
               "void each_lp(vector v, int n) { if (n == 0) return; target += v[n] ^ 2; each_lp(v, n - 1); }"
               "void doubled_lp() { target += target(); }"
               "real part_lpmf(array[] int n, int from, int to, vector rate) {"
               "  return poisson_lupmf(n | rate[from:to]); }",
               forms, COUNT_OF(forms));
}

TEST(language_removed_syntax) {
    static const Form forms[] = {
        {"real m[2, 2]; m[1] <- pair(a); m[2, 1] <- b; # as in 2015\n"
         " increment_log_prob(m[1, 2] * m[2, 1]); increment_log_prob(get_lp() + (a<-1));",
         "4 * a * b"},
        {"a ~ decay(b); target += exponential_log(a, c) + exponential_ccdf_log(b, c) + multiply_log(a, b);",
         "log(b * c) - a * (b + c) - b * c + a * log(b)"},
    };
    test_forms("real[] pair(real v) { return {v, 2 * v}; }"
               "real decay_log(real t, real rate) { return log(rate) - rate * t; }",
               forms, COUNT_OF(forms));
}
