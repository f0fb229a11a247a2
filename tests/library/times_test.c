/* The distributions of survival and response times that formulas use. */
#include "tests/course/course.h"

#include <math.h>

#define HAZARD "[0.1, 0.3, 0.05, 0.2, 0.15, 0.2]', [0.5, 2, 3, 7]'"

/* The model has one parameter, a, with one value. */
static const char *fit_at(double a, const char *statements) {
    static int n_fits;
    Arena *arena = test_arena();
    const char *fit = test_path(arena_printf(arena, "fit-%d", ++n_fits));
    BMOD_JSON("run", test_file("m.bmod", arena_printf(arena, "a ~ discrete([%g]); %s", a, statements)),
              "--set=y=0.9", "--seed=1", "-o", fit);
    return fit;
}

static double value_at(double a, const char *expression) {
    const char *fit = fit_at(a, arena_printf(test_arena(), "y ~ normal(a, 1); value = %s;", expression));
    return statistic_of(BMOD_JSON("summary", fit), "value", "mean");
}

TEST(spline_hazard_follows_its_splines) {
    /* The time, the hazard and its area: from mSpline and iSpline of R's splines2, and then past the knots.
     */
    static const double cases[][3] = {{0.7, 0.3278050620498, 0.06022770039594},
                                      {2, 0.1154272189349, 0.4022082840237},
                                      {2.9, 0.07413031952663, 0.4724469147929},
                                      {6.5, 0.1736117233728, 0.9068874768861},
                                      {7, 1 / 6.5, 1},
                                      {20, 1 / 6.5, 3}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const double area = exp(0.3) * cases[i][2];
        const char *arguments = arena_printf(test_arena(), "(%g | a, " HAZARD ")", cases[i][0]);
        assert_close(value_at(0.3, arena_printf(test_arena(), "spline_hazard_lpdf%s", arguments)),
                     0.3 + log(cases[i][1]) - area, 1e-8);
        assert_close(value_at(0.3, arena_printf(test_arena(), "spline_hazard_lccdf%s", arguments)), -area,
                     1e-8);
    }
}

TEST(wiener_is_its_choice_times_its_time) {
    assert_within(value_at(0.7,
                           "wiener_lpdf(0.9 | 1.5, 0.2, 0.4, a) - log_inv_logit(wiener_log_odds(1.5, 0.4, a))"
                           " - wiener_time_lpdf(0.9 | 1, 1.5, 0.2, 0.4, a)"),
                  0, 1e-12);
}

/* The generators and the moments are found by different routes. An exact fit gives 20,000 draws. */
TEST(times_are_drawn_about_their_means) {
    static const struct {
        double a;
        const char *distribution;
    } cases[] = {{-1, "spline_hazard(a, " HAZARD ")"},     {1, "spline_hazard(a, " HAZARD ")"},
                 {6, "spline_hazard(a, " HAZARD ")"},      {0, "wiener_time(1, 1.5, 0.2, 0.3, a)"},
                 {-2, "wiener_time(1, 1.5, 0.2, 0.3, a)"}, {0.7, "wiener_time(0, 2, 0.1, 0.4, a)"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *fit = fit_at(cases[i].a, arena_printf(test_arena(), "y ~ %s;", cases[i].distribution));
        const json_t *drawn = BMOD_JSON("predict", fit);
        assert_within(number_at(drawn, "0/mean"), number_at(BMOD_JSON("predict", fit, "--mean"), "0/mean"),
                      4 * number_at(drawn, "0/sd") / sqrt(20000));
    }
}
