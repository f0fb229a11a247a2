/* What goes wrong at run time is told by statement, variable and element. */
#include "tests/language/forms.h"

TEST(language_indices_out_of_range) {
    static const Form forms[] = {
        {"for (n in 1:3) target += x[k[n] + 1];",
         "in 'target += x[k[n] + 1]', n = 1: index 4 of 'x' is outside 1 to 3"},
        {"vector[two] v = x[:2]; y[2:] ~ normal(v[k[2:]], 1);",
         "element 2: index 3 of 'v' is outside 1 to 2"},
        {"vector[3] v = x; v[zero] = a;", "in 'v[zero] = a': index 0 of 'v' is outside 1 to 3"},
        {"vector[two] v; v[k] = x;", "index 3 of 'v' is outside 1 to 2"},
        {"target += x[two:4];", "index 4 of 'x' is outside 1 to 3"},
        {"real unused = y[billion];", "index 1000000000 of 'y' is outside 1 to 3"},
        {"matrix[2, 3] m = [x', x']; target += m[3, 1];", "index 3 of 'm' is outside 1 to 2"},
        {"int unset; target += x[unset];", "'unset' is used here, but was never set"},
        {"target += x[:two][k];", "index 3 of 'x' is outside 1 to 2"},
        {"target += segment(x, two, 3);", "in 'target += segment(x, two, 3)'"},
    };
    test_failures("", BMOD_FAULT, forms, COUNT_OF(forms));
}

TEST(language_sizes_that_differ) {
    static const Form forms[] = {
        {"vector[two] v = x;", "the variable and its value differ in size: 2 and 3"},
        {"vector[3] v; v[:two] = x;", "in 'v[:two] = x': the two sides differ in size: 2 and 3"},
        {"target += x + y[:two];", "the operands differ in size: 3 and 2"},
        {"y ~ normal(x[:two], 1);", "in 'y ~ normal(x[:two], 1)': the arguments differ in size: 3 and 2"},
        {"target += rep_matrix(a, 3, two) * x;", "in 'target += rep_matrix(a, 3, two) * x'"},
        {"target += dot_product(x, y[:two]);", "the sizes 3 and 2 differ"},
        {"vector[zero - 1] v;", "the size -1 is negative"},
    };
    test_failures("", BMOD_FAULT, forms, COUNT_OF(forms));
}

TEST(language_int_faults_and_endless_recursion) {
    static const Form forms[] = {
        {"target += a * (5 % 0);", "in 'target += a * (5 % 0)': the int 5 is divided by zero"},
        {"for (n in 1:3) target += a * (5 %/% (k[n] - 1));", "n = 2: the int 5 is divided by zero"},
        {"target += a * (1000000000 * 100000);", "100000000000000 overflows an int"},
        {"target += a * (billion * 100000);", "100000000000000 overflows an int"},
        {"int n = 0; for (i in 1:3) n += billion; target += a * n;", "i = 3: 3000000000 overflows an int"},
        {"int n = (-2147483647 - 1) %/% (1 - two); target += a * n;", "2147483648 overflows an int"},
        {"target += a * sum({billion, billion, billion});", "3000000000 overflows an int"},
        {"target += cumulative_sum({-billion, -billion, -billion, billion});",
         "-3000000000 overflows an int"},
        {"target += endless(a);", "2000"},
        {"if (a > 0) fatal_error(\"a is \", a);", "a is 1"},
    };
    test_failures("real endless(real v) { return v + endless(v); }", BMOD_FAULT, forms, COUNT_OF(forms));
}

TEST(language_rejections) {
    static const Form forms[] = {
        {"y ~ normal(0, 2.5 - x);", "in 'y ~ normal(0, 2.5 - x)', element 3: "},
        {"for (n in 1:3) k[n] ~ poisson(1.5 - x[n]);", "in 'k[n] ~ poisson(1.5 - x[n])', n = 2: "},
        {"real unused = normal_lpdf(a | 0, -b);", "-2"},
        {"for (n in 1:3) if (x[n] > 1) reject(\"{x} is \", x, \", 100%s\");", "n = 2"},
        {"target += checked(b - c);", "{v} is -1, in [1,2]"},
    };
    test_failures("real checked(real v) { if (v < 0) reject(\"{v} is \", v, \", in \", {1, 2}); return v; }",
                  BMOD_REJECT, forms, COUNT_OF(forms));
}
