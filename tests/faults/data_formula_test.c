/* A formula takes formatted numbers for numbers, and makes levels of them only when asked. */
#include "tests/course/course.h"
#include "tests/faults/shell.h"

#include <string.h>
#include <unistd.h>

#define INPUT(name) ("tests/faults/data/" name)

static double slope_of(const char *data) {
    const char *model = test_path("m.bmod");
    const char *fit = FIT("formula", "y ~ x", data, "--model", model);
    unlink(model);
    return statistic_of(BMOD_JSON("summary", fit), "b_x", "mean");
}

TEST(formula_reads_formatted_numbers_as_the_plain_ones) {
    const double slope = slope_of(INPUT("plain.csv"));
    assert_close(slope_of(INPUT("dollar.csv")) / slope, 1, 1e-12);
    assert_close(slope_of(INPUT("thou.csv")) / slope, 1, 1e-12);
    assert_within(slope_of(INPUT("pct.csv")) / slope / 1e5, 1, 0.02); /* 30% stands where 30000 did */
}

TEST(formula_makes_levels_of_dates_only_when_asked) {
    assert_refused(BMOD("formula", "y ~ x", INPUT("date.csv"), "--print", "--model", test_path("a.bmod")),
                   "is a date, not a number");
    assert_contains(succeeded(BMOD("formula", "y ~ factor(x)", INPUT("date.csv"), "--print", "--model",
                                   test_path("b.bmod"))),
                    "x == \"2024-03-06\"");
    succeeded(BMOD("formula", "y ~ (1 | x)", INPUT("date.csv"), "--print", "--model", test_path("c.bmod")));
}

/* The model, or the error, for a column x of eight cells in which # stands for a digit. */
static TestRun with_cells(const char *pattern) {
    const char *table = "y\tx\n";
    for (int i = 0; i < 8; i++) {
        char *cell = arena_printf(test_arena(), "%s", pattern);
        *strchr(cell, '#') = (char)('1' + i);
        table = arena_printf(test_arena(), "%s%d\t%s\n", table, i % 3, cell);
    }
    unlink(test_path("m.bmod"));
    return BMOD("formula", "y ~ x", test_file("cells.tsv", table), "--print", "--model", test_path("m.bmod"));
}

TEST(formula_makes_no_levels_of_quantities_in_parts) {
    static const char *const quantities[] = {"\"5'#\"\"\"", "5 ft # in",  "# 1/2",   "#½",
                                             "1h 2#m",      "2m 1#s",     "45°1#'N", "7 lb # oz",
                                             "1#.5 ± 0.4",  "#.25 (0.31)"};
    for (int i = 0; i < COUNT_OF(quantities); i++)
        assert_refused(with_cells(quantities[i]), "is not one number");
    static const char *const labels[] = {"1/#", "#B", "1#-29", "# (2)", "plot #"};
    for (int i = 0; i < COUNT_OF(labels); i++) assert_contains(succeeded(with_cells(labels[i])), "x == \"");
}

TEST(formula_leaves_standard_input_to_a_loop_that_reads_it) {
    test_file("d.csv", "y,a,b\n1,2,5\n2,1,3\n4,4,4\n3,7,1\n");
    test_file("terms", "a\nb\n");
    assert_string_equal(succeeded(shell("for i in 1 2; do read x; echo $x; "
                                        "bmod formula \"y ~ $x\" d.csv --print > /dev/null; done < terms")),
                        "a\nb\n");
}

TEST(formula_blames_the_number_among_words) {
    const char *data = test_file("d.csv", "y,g\n1,a\n2,b\n4,-99\n3,a\n5,b\n"), *model = test_path("m.bmod");
    assert_refused(BMOD("formula", "y ~ g", data, "--print", "--model", model),
                   "row 4, column 'g': -99 is a number among words");
    assert_contains(
        succeeded(BMOD("formula", "y ~ g", data, "--na=-99", "--drop-missing", "--print", "--model", model)),
        "g == \"b\"");
}
