/* The limits of docs/limits.md, each passed by bmod with little memory, time and stack to spare. */
#include "tests/support/model.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED
#define ULIMIT "ulimit -t 100" /* a sanitizer maps terabytes */
#else
#define ULIMIT "ulimit -t 20 && ulimit -v 2000000 && ulimit -s 2048"
#endif

#define MODEL "parameters { real a; } model { "

/* In a pattern, %1$d counts from 1, and %2$d is one less. */
typedef struct {
    const char *start, *pattern, *middle, *closer, *end;
    int count;
    const char *expected;
} Stress;

static const char *text_of(const Stress *it) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    fputs(it->start, out);
    for (int i = 1; i <= it->count; i++) fprintf(out, it->pattern, i, i - 1);
    fputs(it->middle, out);
    for (int i = 1; i <= it->count; i++) fputs(it->closer, out);
    fputs(it->end, out);
    fclose(out);
    test_defer(free, text);
    return text;
}

static const char under_limits[] = ULIMIT " && exec \"$@\"";
#define LIMITED(...) TEST_RUN("sh", "-c", under_limits, "sh", test_bmod(), __VA_ARGS__)

static void assert_refused(const char *model, const char *expected) {
    const TestRun run = LIMITED("run", model, "-o", test_path("fit"), "--chains", "1");
    assert_contains(run.err, expected);
    assert_int_equal(run.status, 1);
}

TEST(limits_on_the_text_refuse_quickly) {
    static const Stress cases[] = {
        {MODEL "target += ", "(", "a", ")", "; }", 100000, "more than 1000 levels deep"},
        {MODEL "target += a", "+a", "", "", "; }", 100000, "more than 1000 levels deep"},
        {MODEL, "if (a) ", "", "", "; }", 100000, "more than 1000 levels deep"},
        {MODEL, "target += a;", "", "", "}", 200000, "over 500000 names, numbers and signs"},
        {MODEL, "array[", "", "", "}", 20000, "error"},
        {MODEL "reject(", "a,", "a", "", "); }", 100000, "at most 1000 arguments"},
        {"functions {", "void f%1$d() { }", "", "", "}", 5001, "at most 5000 functions"},
        {MODEL "while (1) {", "if (a > %1$d) break;", "", "", "} }", 1001, "more than 1000 returns, breaks"},
        {"functions { real f(array[] real x, int i, int j) { return 1; } }" MODEL "target += ",
         "reduce_sum(f, {", "a", "}, 1)", "; }", 40, "nest at most 3 deep"},
        {"data { array[", "1,", "1", "", "] real x; }", 8, "at most 8 dimensions"},
        {"y ~ normal(d60, 1); d0 = x;", "d%1$d = d%2$d + d%2$d;", "", "", "", 60, "is too large"},
        {"y ~ normal(d300, 1); d0 = x;", "d%1$d = d%2$d;", "", "", "", 300, "200"},
        {"", "#include empty.stan\n", "", "", "", 1001, "the model would be too large"},
    };
    test_file("empty.stan", "");
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(test_file("m.bmod", text_of(&cases[i])), cases[i].expected);
    assert_int_equal(truncate(test_path("m.bmod"), 1L << 32), 0);
    assert_refused(test_path("m.bmod"), "is over 64 MiB");
}

TEST(limits_on_arrays_and_recursion_refuse_quickly) {
    static const char *const cases[][2] = {
        {"parameters { matrix[20000, 20000] a; }", "m.bmod:1:14: in 'matrix[20000, 20000] a': a draw"},
        {"generated quantities { vector[60000000] a, b; }", "a draw would have 120000000 values"},
        {MODEL "vector[2000000000 + 2000000000] v; }", "4000000000 overflows an int"},
        {MODEL "array[2000000000, 2000000000, 2] real v; }", "elements are too many"},
        {MODEL "print(to_array_1d(rep_array(a, 2097152, 2097152, 4194304))); }", "elements are too many"},
        {MODEL "matrix[2000000000, 2000000000] m; print(m); }", "elements are too many"},
        {"functions { real f(real x) { return x + f(x); } }" MODEL "target += f(a); }", "2000 calls deep"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) assert_refused(test_file("m.bmod", cases[i][0]), cases[i][1]);
}

#ifndef IS_SANITIZED
TEST(limits_on_memory_give_a_message) {
    assert_refused(test_file("m.bmod", MODEL "print(sort_asc(rep_vector(a, 1000000000))[1]); }"),
                   "not enough memory");
}
#endif

TEST(limits_hold_for_a_huge_code_in_a_small_table) {
    const char *model =
        test_file("m.stan", "data { int N, J; array[N] int<lower=1, upper=J> g; vector[J] u; }");
    const TestRun run = LIMITED("check", model, test_file("d.csv", "g,u\n1,5\n2147483647,6\n"));
    assert_contains(run.err, "needs a value where 'g' is 2, but there is no such row");
}

#define FUNCTIONS "functions { real f0(real x) { return x; }"

TEST(limits_leave_deep_models_compiling) {
    static const Stress cases[] = {
        {MODEL "target += ", "sin(", "a", ")", "; }", 990, NULL},
        {MODEL, "if (a > %1$d) ", "", "", "target += a; }", 990, NULL},
        {FUNCTIONS, "real f%1$d(real x) { return f%2$d(x) * f%2$d(x + 1); }", "}", "",
         MODEL "target += f60(a); }", 60, NULL},
        {FUNCTIONS, "real f%1$d(real x) { return f%2$d(x); }", "}", "", MODEL "target += f4999(a); }", 4999,
         NULL},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(LIMITED("build", test_file("m.bmod", text_of(&cases[i])), "--emit", "grad").status,
                         0);
}

/* f10(a) is the sum over j of choose(10, j) (a + j)^2, and adds as much to the target itself. */
TEST(limits_on_inlining_change_no_result) {
    const Stress doubling = {"functions { real f0_lp(real x) { target += x * x; return x * x; }",
                             "real f%1$d_lp(real x) { return f%2$d_lp(x) + f%2$d_lp(x + 1); }",
                             "}",
                             "",
                             MODEL "target += f10_lp(a); }",
                             10,
                             NULL};
    TestModel *model = test_model(text_of(&doubling), (TestOptions){0});
    assert_int_equal(test_evaluate(model, (double[]){0.5}), BMOD_OK);
    assert_close(model->log_density, 2 * 1024 * (5.5 * 5.5 + 2.5), 1e-13);
    assert_close(model->gradient[0], 2 * 1024 * 2 * 5.5, 1e-13);
}
