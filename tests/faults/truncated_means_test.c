/* Expected values of truncated outcomes. The right values are R's integrals and sums of its own densities. */
#include "tests/course/course.h"

static const char *fit_of(const char *distribution) {
    return FIT("run",
               test_file("m.bmod", arena_printf(test_arena(), "y ~ %s; b ~ discrete([1]);", distribution)),
               test_file("d.csv", "y,x\n3,1\n3,1\n3,2\n"));
}

TEST(truncated_outcomes_have_a_mean_and_an_r_squared) {
    static const struct {
        const char *distribution;
        double first_mean, r_squared;
    } cases[] = {
        {"normal(b * x, 2) T[0, ]", 2.01832087, 0.04615989},
        {"normal(-10 * b * x, 1) T[2, 4]", 2.08221418, 0.0815038},
        {"student_t(3, b * x, 2) T[0, ]", 2.50952716, 0.01310785},
        {"cauchy(b * x, 0.1) T[-5, 10]", 1.013019, 0.4098871},
        {"lognormal(b * x, 1.5) T[2, ]", 13.7740343, 0.02697414},
        {"gamma(0.5 * b * x, 0.2) T[, 4]", 1.07231947, 0.1075812},
        {"double_exponential(b * x, 1) T[, 3]", 0.78226335, 0.1320982},
        {"exponential(20 * b * x) T[2.5, ]", 2.55, 0.1},
        {"poisson(b * x) T[1, ]", 1.58197671, 0.1550907},
        {"poisson_log(-6 * b * x) T[3, ]", 3.00061992, 0.0003078343},
        {"neg_binomial_2(30 * b * x, 0.3) T[2, ]", 44.3229482, 0.05820311},
        {"poisson(4 * b * x) T[, 5]", 3.2037325, 0.1703988},
        {"binomial(10, 0.2 * b * x) T[1, ]", 2.2405805, 0.3974587},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        print_message("%s\n", cases[i].distribution);
        const char *fit = fit_of(cases[i].distribution);
        assert_close(number_at(BMOD_JSON("predict", fit, "--mean"), "0/mean"), cases[i].first_mean, 1e-6);
        assert_close(statistic_of(BMOD_JSON("summary", fit, "--r-squared"), "R2", "mean"), cases[i].r_squared,
                     1e-5);
    }
}

TEST(truncated_outcomes_have_effects_with_a_bound_for_each_row) {
    const char *fit = fit_of("exponential(b) T[x, ]");
    assert_close(number_at(BMOD_JSON("predict", fit, "--along", "x"), "1/mean"), 2 + 1, 1e-6);
}

TEST(truncated_outcomes_have_no_mean_where_a_heavy_tail_is_left) {
    assert_contains(BMOD("predict", fit_of("student_t(b, x, 1) T[0, ]"), "--mean").err, "no finite mean");
    assert_contains(BMOD("predict", fit_of("cauchy(b, x) T[0, ]"), "--mean").err, "no mean for 'cauchy'");
}
