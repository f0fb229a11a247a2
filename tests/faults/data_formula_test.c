/* A formula takes formatted numbers for numbers, and makes levels of them only when asked. */
#include "tests/course/course.h"
#include "tests/faults/shell.h"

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
