/* Conditions, arithmetic and headers in a formula mean what their writer meant. */
#include "tests/formula/formulas.h"

#include <unistd.h>

#define BRIEFLY "--chains=1", "--warmup=20", "--draws=20"

static const char conditions[] = "tests/faults/formula/conditions.csv";

TEST(formula_reads_a_chained_comparison_as_both) {
    assert_within(MEAN(FIT_FORMULA("y ~ I(0 < x < 1)", conditions), "b_0_lt_x_lt_1TRUE"), 0.34, 0.04);
}

/* The values are R's. It refuses the chains, which have the values of their halves joined by &. */
TEST(formula_arithmetic_is_that_of_r) {
    enum { N_ROWS = 4 };
    const char *data = test_file("data.csv", "y,x,k,g\n0.1,-1.5,1,a\n0.7,0.5,2,b\n0.2,2,3,c\n0.9,3,-7,a\n");
    static const struct {
        const char *expression;
        double values[N_ROWS];
    } cases[] = {
        {"-x^2", {-2.25, -0.25, -4, -9}},
        {"2^-k", {0.5, 0.25, 0.125, 128}},
        {"k**2^2 / 2L", {0.5, 8, 40.5, 1200.5}},
        {"(k > 1) / 2 + 1 / 4", {0.25, 0.75, 0.75, 0.25}},
        {"k %/% 2", {0, 1, 1, -4}},
        {"2 * -k %% 3", {4, 2, 0, 2}},
        {"!k == 2", {1, 0, 1, 1}},
        {"!g %in% c('a', 'c') | x > 2", {0, 1, 0, 1}},
        {"k %in% c(-7, 2:3)", {0, 1, 1, 1}},
        {"k == 1 || k == 2 && x > 1", {1, 0, 0, 0}},
        {"3 > x >= 0.5", {0, 1, 1, 0}},
        {"-2 < x < k <= 2", {1, 1, 0, 0}},
        {"(0 < x) < 1", {1, 0, 0, 0}},
    };
    for (int c = 0; c < COUNT_OF(cases); c++) {
        const FormulaRun fitted =
            FIT_FORMULA(arena_printf(test_arena(), "y ~ 0 + offset(%s)", cases[c].expression), data,
                        "--save=mu", BRIEFLY);
        for (int i = 0; i < N_ROWS; i++)
            test_close(MEAN(fitted, arena_printf(test_arena(), "mu[%d]", i + 1)), cases[c].values[i], 1e-12,
                       cases[c].expression, __FILE__, __LINE__);
    }
}

TEST(formula_gives_the_spelling_of_a_slipped_condition) {
    static const char *const cases[][2] = {
        {"y ~ I(k == 1 || 2)", "Write k %in% c(1, 2)"},
        {"y ~ I(k == 1 | 2 | 3)", "Write k %in% c(1, 2)"},
        {"y ~ I(g == 'a' | 'b')", "Write g %in% c(\"a\", \"b\")"},
        {"y ~ I(k != 1 & 2)", "Write !(k %in% c(1, 2))"},
        {"y ~ I(x > 0 & 1)", "Write x > 0 & x < 1"},
        {"y ~ ifelse(x > 0 & k == 1 | 2, 1, 0)", "Write k %in% c(1, 2)"},
        {"y ~ I(k == (1 | 2))", "k %in% c(1, 2)"},
        {"y ~ I(k == c(1, 2))", "write k %in% c(1, 2)"},
        {"y ~ I(k != 1:2)", "write !(k %in% 1:2)"},
        {"y ~ I(k == sex == 1)", "Write k == sex & sex == 1, or (k == sex) == 1"},
        {"y ~ I(0 < x > 1)", "Write 0 < x & x > 1"},
        {"y ~ I(k %in% sex)", "use =="},
        {"y ~ (k == 1 | 2)", "goes in I()"},
        {"y ~ w + x > 0", "as in a + I(b > 3)"},
        {"y ~ x > 0 + w", "as in a + I(b > 3)"},
        {"y ~ x + !k + w", "as in a + I(b > 3)"},
        {"y ~ x - mean(x)", "as in I(x - mean(x))"},
        {"(k == 1 | 2) ~ x", "Write k %in% c(1, 2)"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const FormulaRun refused = PRINT_FORMULA(cases[i][0], conditions);
        assert_int_equal(refused.run.status, 1);
        assert_contains(refused.run.err, cases[i][1]);
    }
}

/* Taking x from the outcome takes 1 from its slope. */
TEST(formula_regresses_a_change_on_its_baseline) {
    const double whole = MEAN(FIT_FORMULA("y ~ x", conditions, "--prior-for=b=flat"), "b_x");
    assert_within(MEAN(FIT_FORMULA("I(y - x) ~ x", conditions, "--prior-for=b=flat"), "b_x"), whole - 1,
                  0.02);
}

static const char *table_headed(const char *header) {
    return test_file(
        "data.csv",
        arena_printf(test_arena(), "%s\n1.2,3,ow\n0.7,1,a\n2.9,4,ow\n1.1,2,a\n3.5,6,ow\n2.2,5,a\n", header));
}

static double first_prediction(FormulaRun fitted, const char *data) {
    return number_at(BMOD_JSON("predict", fitted.fit, data, "--mean"), "0/mean");
}

TEST(formula_dot_takes_any_header) {
    static const char *const cases[][2] = {
        {"y ~ .", "y,\"Weight\n(kg)\",\"diet\r\ngroup\""},
        {"`Total\\nscore` ~ .", "\"Total\nscore\",x,g"},
        {"total_score ~ .", "Total score,x,g"},
        {"y ~ .", "y,`*/\\,\"\"\"\001//\""},
        {"y ~ .", "y,.,TRUE"},
        {"y ~ .", "y,estimable,r"},
        {"citta\u0300 ~ .", "citt\u00e0,for,real"},
    };
    const char *plain = table_headed("y,x,g");
    const double want = first_prediction(FIT_FORMULA("y ~ .", plain, BRIEFLY), plain);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *data = table_headed(cases[i][1]);
        assert_close(first_prediction(FIT_FORMULA(cases[i][0], data, BRIEFLY), data), want, 1e-12);
    }
    const FormulaRun refused = PRINT_FORMULA("y ~ .", table_headed("y,\"a\nb\",a b"));
    assert_contains(refused.run.err, "differ only in a line break");
    assert_int_equal(access(refused.model, F_OK), -1);
}

static const char *table_with(const char *low, const char *middle, const char *high) {
    return test_file("data.csv",
                     arena_printf(test_arena(), "y,x\n1.2,%s\n2.1,%s\n3.3,%s\n0.8,%s\n1.7,%s\n2.9,%s\n", low,
                                  middle, high, low, middle, high));
}

TEST(formula_takes_formatted_numbers_as_numbers) {
    const double want = MEAN(FIT_FORMULA("y ~ x", table_with("1000", "2000", "3000"), BRIEFLY), "b_x");
    assert_close(MEAN(FIT_FORMULA("y ~ .", table_with("$1000", "$2000", "$3000"), BRIEFLY), "b_x") / want, 1,
                 1e-12);
    assert_close(
        MEAN(FIT_FORMULA("y ~ x", table_with("\"1,000.00\"", "\"2,000.00\"", "\"3,000.00\""), BRIEFLY),
             "b_x") /
            want,
        1, 1e-12);
    const char *dates = table_with("2024-03-01", "2024-03-02", "2024-03-03");
    const FormulaRun refused = PRINT_FORMULA("y ~ x", dates);
    assert_int_equal(refused.run.status, 1);
    assert_contains(refused.run.err, "factor(x)");
    assert_contains(PRINT_FORMULA("y ~ factor(x)", dates).run.out, "b_x2024_03_02");
}

TEST(formula_leaves_out_declared_missing_codes) {
    const char *data = table_with("-99", "20", "30");
    assert_within(
        MEAN(FIT_FORMULA("y ~ x", data, "--na=x=-99", "--drop-missing", "--prior-for=sigma=0.1"), "b_x"),
        0.12, 0.002);
}

TEST(formula_dot_leaves_out_an_outcome_that_is_bound) {
    const char *data = table_headed("score,x,g");
    assert_close(MEAN(FIT_FORMULA("y ~ .", data, "--bind=y=score", BRIEFLY), "b_x"),
                 MEAN(FIT_FORMULA("score ~ .", data, BRIEFLY), "b_x"), 1e-12);
}

TEST(formula_leaves_no_part_of_a_model_that_cannot_be_written) {
    const char *model = test_path("wide.bmod");
    const TestRun run = TEST_RUN(
        "sh", "-c", "ulimit -f 1; exec \"$0\" formula 'y ~ g * factor(k) * x' \"$1\" --print --model \"$2\"",
        test_bmod(), conditions, model);
    assert_int_equal(run.status, 1);
    assert_int_equal(access(model, F_OK), -1);
}
