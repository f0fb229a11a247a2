/* Bases, smooths, series, imputation and related groups, on the examples' data. The estimates that they are
 * held to come from R, by the calls in the comments. */
#include "tests/formula/formulas.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#define BRIEFLY "--chains=2", "--draws=500"

/* Within half a posterior sd. */
static void assert_near(const json_t *summary, const char *variable, double estimate) {
    assert_within(statistic_of(summary, variable, "mean"), estimate,
                  0.5 * statistic_of(summary, variable, "sd"));
}

static const json_t *example(const char *name) {
    Arena *arena = test_arena();
    return BMOD_JSON("run", arena_printf(arena, "models/%s.bmod", name),
                     arena_printf(arena, "models/%s.csv", name), BRIEFLY, "--seed=1", "-o", test_path(name));
}

/* survreg(Surv(days, died) ~ age + sex), and coxph of the same */
TEST(formula_agrees_with_survival_regressions) {
    const char *formula = "days | cens(died == 0) ~ age + sex", *data = "models/survival.csv";
    const json_t *weibull = FIT_FORMULA(formula, data, "--family=weibull", BRIEFLY).summary;
    assert_near(weibull, "b_sexmale", -0.3821);
    assert_near(weibull, "shape", 1.326);
    assert_near(example("survival"), "b_female", 0.3821);
    assert_near(FIT_FORMULA(formula, data, "--family=cox", BRIEFLY).summary, "b_sexmale", 0.5132);
}

/* rma(log_rr ~ latitude, sei = se) */
TEST(formula_agrees_with_a_meta_analysis) {
    const json_t *fitted =
        FIT_FORMULA("log_rr | se(se) ~ latitude + (1 | trial)", "models/meta_analysis.csv", BRIEFLY).summary;
    assert_near(fitted, "b_latitude", -0.0291);
    assert_near(fitted, "sd_trial__Intercept", 0.276);
    assert_near(example("meta_analysis"), "b", -0.0291);
}

/* The curve at 10, 20 and 30 ms, within `tolerance` of its posterior sds. */
static void assert_curve(const char *fit, const double *curve, double tolerance) {
    const json_t *rows = BMOD_JSON("predict", fit, test_file("times.csv", "times\n10\n20\n30\n"), "--mean");
    for (size_t i = 0; i < 3; i++)
        assert_within(number_at(json_array_get(rows, i), "mean"), curve[i],
                      tolerance * number_at(json_array_get(rows, i), "sd"));
}

/* lm, or mgcv's gam by REML, with the same formula; for gp(), with s(times, k = 20) */
TEST(formula_agrees_with_bases_and_smooths) {
    static const struct {
        const char *formula;
        double curve[3], tolerance;
    } cases[] = {
        {"accel ~ poly(times, 5)", {-0.4899, -71.4, -15.95}, 0.25},
        {"accel ~ bs(times, df = 8, degree = 2)", {-2.712, -116.9, 30.43}, 0.25},
        {"accel ~ ns(times, 7)", {0.7607, -125.2, 15.87}, 0.25},
        {"accel ~ s(times)", {2.045, -115.7, 29.35}, 0.5},
        {"accel ~ s(times, k = 12, bs = 'cr')", {2.521, -114.3, 31.14}, 0.5},
        {"accel ~ gp(times, k = 25)", {-0.5728, -112.7, 29.37}, 1},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_curve(FIT_FORMULA(cases[i].formula, "models/smooth.csv", BRIEFLY).fit, cases[i].curve,
                     cases[i].tolerance);
    assert_near(example("smooth"), "a", -25.55); /* the mean of accel */
}

TEST(formula_fits_surfaces_and_a_curve_for_each_level) {
    gsl_rng *generator = new_generator();
    FILE *file = new_table("surface,curves,x,z,f");
    for (int i = 0; i < 300; i++) {
        const double x = gsl_ran_flat(generator, -2, 2), z = gsl_ran_flat(generator, -2, 2),
                     noise = gsl_ran_gaussian(generator, 0.2);
        fprintf(file, "%g,%g,%g,%g,%c\n", sin(x) * cos(z) + x * z + noise,
                (i % 2 ? sin(2 * x) : x * x) + noise, x, z, 'a' + i % 2);
    }
    fclose(file);
    static const char *const formulas[] = {"surface ~ s(x, z)", "surface ~ t2(x, z)",
                                           "surface ~ x:z + gp(x, z, k = 6, c = 2)",
                                           "curves ~ f + s(x, by = f)"};
    for (int i = 0; i < COUNT_OF(formulas); i++)
        assert_recovered(FIT_FORMULA(formulas[i], test_path("data.csv"), "--chains=1", "--draws=400"),
                         "sigma", 0.2, 0.012);
}

/* arima(level, c(2, 0, 0), xreg = year) */
TEST(formula_forecasts_a_series) {
    const FormulaRun fitted = FIT_FORMULA("level ~ year + ar(year, p = 2)", "models/forecast.csv", BRIEFLY);
    assert_near(fitted.summary, "ar[1]", 1.005);
    assert_near(fitted.summary, "ar[2]", -0.291);
    assert_near(example("forecast"), "b", -0.0216);
    const json_t *later = BMOD_JSON("predict", fitted.fit, test_file("later.csv", "year\n1973\n1974\n"));
    assert_within(number_at(later, "0/mean"), 579.4, 0.15);
    assert_within(number_at(later, "1/sd"), 0.9579, 0.15);
}

/* The predictor is missing where the outcome is high, so the complete rows alone give too low a slope. */
TEST(formula_imputes_a_predictor) {
    gsl_rng *generator = new_generator();
    FILE *file = new_table("y,x");
    for (int i = 0; i < 400; i++) {
        const double x = gsl_ran_ugaussian(generator), y = 2 * x + gsl_ran_gaussian(generator, 2);
        fprintf(file, "%g,%g\n", y, y > 1 ? NAN : x);
    }
    fclose(file);
    const FormulaRun fitted =
        FIT_FORMULA("bf(y ~ mi(x)) + bf(x | mi() ~ 1) + set_rescor(FALSE)", test_path("data.csv"), BRIEFLY);
    assert_recovered(fitted, "bsp_y_mix", 2, 0.13);
    assert_recovered(fitted, "b_x_Intercept", 0, 0.09);
    /* lm(log(ozone) ~ sun + wind + temp) */
    assert_near(example("imputation"), "b_sun", 0.00252);
}

enum { N_PLACES = 60 };

/* Of places in a line: 0.8 to the power of their distance, or else whether they are neighbours. */
static const char *matrix_file(const char *name, bool is_adjacency) {
    FILE *file = fopen(test_path(name), "w");
    assert_non_null(file);
    for (int i = -1; i < N_PLACES; i++) {
        fprintf(file, i < 0 ? "\"\"" : "p%d", i);
        for (int j = 0; j < N_PLACES; j++)
            fprintf(file, i < 0 ? ",p%g" : ",%.12g",
                    i < 0          ? j
                    : is_adjacency ? abs(i - j) == 1
                                   : pow(0.8, abs(i - j)));
        fputc('\n', file);
    }
    fclose(file);
    return test_path(name);
}

TEST(formula_relates_groups_by_a_matrix) {
    gsl_rng *generator = new_generator();
    FILE *file = new_table("lasting,walking,place");
    double lasting = 0, walking = 0;
    for (int p = 0; p < N_PLACES; p++) {
        lasting = 0.8 * lasting + gsl_ran_gaussian(generator, 0.6 * 3);
        walking += gsl_ran_gaussian(generator, 2);
        for (int i = 0; i < 3; i++)
            fprintf(file, "%g,%g,p%d\n", lasting + gsl_ran_gaussian(generator, 0.5),
                    walking + gsl_ran_gaussian(generator, 0.5), p);
    }
    fclose(file);
    const char *data = test_path("data.csv"), *neighbours = matrix_file("M.csv", true);
    assert_recovered(
        FIT_FORMULA("lasting ~ (1 | gr(place, cov = A))", data, matrix_file("A.csv", false), BRIEFLY),
        "sd_place__Intercept", 3, 0.4);
    assert_recovered(FIT_FORMULA("walking ~ car(M, place, type = 'icar')", data, neighbours, BRIEFLY),
                     "sdcar", 2, 0.25);
    assert_true(MEAN(FIT_FORMULA("walking ~ car(M, gr = place)", data, neighbours, BRIEFLY), "car") > 0.9);
}
