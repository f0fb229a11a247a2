/* Several formulas in one, and terms with parameters of their own, recover what their data were simulated
 * from. */
#include "tests/formula/formulas.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

#define DATA test_path("data.csv"), "--chains=2", "--draws=400"

TEST(formula_predicts_sigma_and_correlates_effects_across_formulas) {
    gsl_rng *generator = new_generator();
    FILE *file = new_table("y,x,g");
    for (int g = 0; g < 80; g++) {
        const double level = gsl_ran_ugaussian(generator),
                     noise = 0.5 * (0.8 * level + gsl_ran_gaussian(generator, 0.6));
        for (int i = 0; i < 16; i++)
            fprintf(file, "%g,%d,%d\n",
                    3000 * level + gsl_ran_gaussian(generator, exp(7 + 0.4 * (i % 4) + noise)), i % 4, g);
    }
    fclose(file);
    const FormulaRun fitted = FIT_FORMULA("bf(y ~ (1 | p | g), sigma ~ x + (1 | p | g))", DATA);
    assert_recovered(fitted, "b_sigma_x", 0.4, 0.03);
    assert_recovered(fitted, "b_sigma_Intercept", 7, 0.1);
    assert_recovered(fitted, "sd_g__Intercept", 3000, 350);
    assert_recovered(fitted, "sd_g__sigma_Intercept", 0.5, 0.07);
    assert_recovered(fitted, "cor_g__Intercept__sigma_Intercept", 0.8, 0.08);
}

TEST(formula_fits_a_curve_in_any_units) {
    static const double units[][2] = {{1, 1}, {1e5, 1e-4}, {-1e-3, 1e4}};
    for (int u = 0; u < COUNT_OF(units); u++) {
        const double y = units[u][0], x = units[u][1];
        gsl_rng *generator = new_generator();
        FILE *file = new_table("y,x,f");
        for (int i = 0; i < 100; i++)
            fprintf(file, "%g,%g,%c\n", y * ((5 + i % 2) * exp(-0.03 * i) + gsl_ran_gaussian(generator, 0.2)),
                    x * i, 'a' + i % 2);
        fclose(file);
        const FormulaRun fitted = FIT_FORMULA("bf(y ~ a * exp(-b * x), a ~ f, b ~ 1, nl = TRUE)", DATA);
        assert_recovered(fitted, "b_a_Intercept", 5 * y, 0.12 * fabs(y));
        assert_recovered(fitted, "b_a_fb", y, 0.15 * fabs(y));
        assert_recovered(fitted, "b_b_Intercept", 0.03 / x, 0.001 / x);
    }
}

/* m depends on x, and y and k on both. A quarter of `gaps` is missing where y is high. */
static void write_outcomes(void) {
    gsl_rng *generator = new_generator();
    FILE *file = new_table("x,m,y,k,gaps,rough,error");
    for (int i = 0; i < 400; i++) {
        const double x = gsl_ran_ugaussian(generator), m = x + gsl_ran_ugaussian(generator);
        const double y = 2 * m - x + gsl_ran_gaussian(generator, 2);
        fprintf(file, "%g,%g,%g,%u,%g,%g,0.7\n", x, m, y, gsl_ran_poisson(generator, exp(1 + 0.3 * m)),
                y > 2 ? NAN : m, m + gsl_ran_gaussian(generator, 0.7));
    }
    fclose(file);
}

TEST(formula_takes_several_outcomes) {
    write_outcomes();
    const FormulaRun joint = FIT_FORMULA("mvbind(m, y) ~ x", DATA);
    assert_recovered(joint, "b_y_x", 1, 0.16);
    assert_recovered(joint, "sigma_y", sqrt(8), 0.12);
    assert_recovered(joint, "rescor__m__y", 2 / sqrt(8), 0.03);
    const FormulaRun apart =
        FIT_FORMULA("bf(m ~ x) + bf(k ~ m) + poisson() + bf(y ~ m + x, family = 'student')", DATA);
    assert_contains(PRINT_FORMULA("bf(m ~ x) + bf(y ~ m)", DATA).run.err,
                    "residuals are independent, since 'm' is also a predictor");
    assert_recovered(apart, "b_m_x", 1, 0.06);
    assert_recovered(apart, "b_k_m", 0.3, 0.03);
    assert_recovered(apart, "b_y_m", 2, 0.12);
    assert_true(MEAN(apart, "nu_y") > 5);
}

/* Taken as exact, `rough` has the slope 3 / 2.49, which is 1.2. */
TEST(formula_allows_for_error_in_a_predictor) {
    write_outcomes();
    const FormulaRun fitted = FIT_FORMULA("y ~ me(rough, error)", DATA);
    assert_recovered(fitted, "bsp_merougherror", 1.5, 0.12);
    assert_recovered(fitted, "sdme_merough", sqrt(2), 0.08);
}

TEST(formula_compares_each_category_with_the_first) {
    gsl_rng *generator = new_generator();
    FILE *file = new_table("y,x");
    for (int i = 0; i < 900; i++) {
        const double x = gsl_ran_ugaussian(generator), bus = exp(0.5 + x), car = exp(-0.7 * x);
        const double u = gsl_ran_flat(generator, 0, 1 + bus + car);
        fprintf(file, "%s,%g\n", u < bus ? "bus" : u < bus + car ? "car" : "walk", x);
    }
    fclose(file);
    const FormulaRun fitted = FIT_FORMULA("y ~ x", DATA, "--family=categorical", "--reference=y=walk");
    assert_recovered(fitted, "b_mubus_Intercept", 0.5, 0.11);
    assert_recovered(fitted, "b_mubus_x", 1, 0.12);
    assert_recovered(fitted, "b_mucar_x", -0.7, 0.13);
}

/* Small steps of the diffusion, which overshoot the barriers by about 0.58 sqrt(step). */
TEST(formula_fits_a_diffusion) {
    const double step = 1e-4, inset = 0.58 * sqrt(step);
    gsl_rng *generator = new_generator();
    FILE *file = new_table("rt,choice,x");
    for (int i = 0; i < 500; i++) {
        double at = 0.4 * 1.5, time = 0.3;
        for (; at > inset && at < 1.5 - inset; time += step)
            at += (-0.5 + 2 * (i % 2)) * step + gsl_ran_gaussian_ziggurat(generator, sqrt(step));
        fprintf(file, "%g,%s,%d\n", time, at > 1 ? "upper" : "lower", i % 2);
    }
    fclose(file);
    const FormulaRun fitted = FIT_FORMULA("rt | dec(choice) ~ x", DATA, "--family=wiener");
    assert_recovered(fitted, "b_x", 2, 0.17);
    assert_recovered(fitted, "bs", 1.5, 0.05);
    assert_recovered(fitted, "bias", 0.4, 0.03);
    assert_recovered(fitted, "ndt", 0.3, 0.01);
}

TEST(formula_finds_monotonic_steps_and_sum_contrasts) {
    static const char *const grades[] = {"low", "mid", "high", "top"};
    static const double rises[] = {0, 0.6, 0.6, 3}, departures[] = {1, -3, 2};
    gsl_rng *generator = new_generator();
    FILE *file = new_table("y,k,grade,f");
    for (int i = 0; i < 240; i++)
        fprintf(file, "%g,%d,%s,%c\n",
                10 + rises[i % 4] + departures[i % 3] + gsl_ran_gaussian(generator, 0.3), i % 4 - 2,
                grades[i % 4], 'a' + i % 3);
    fclose(file);
    const FormulaRun fitted = FIT_FORMULA("y ~ mo(k) + C(f, sum)", DATA);
    assert_recovered(fitted, "bsp_mok", 1, 0.03);
    assert_recovered(fitted, "simo_mok1[3]", 0.8, 0.03);
    assert_recovered(fitted, "b_f2", -3, 0.04);
    assert_recovered(fitted, "b_Intercept", 10, 0.05);
    const FormulaRun text =
        FIT_FORMULA("y ~ mo(ordered(grade, levels = c('low', 'mid', 'high', 'top'))) + f", DATA);
    assert_recovered(text, "simo_mograde1[1]", 0.2, 0.03);
}

TEST(formula_weighs_several_memberships) {
    gsl_rng *generator = new_generator();
    double effects[30];
    for (int g = 0; g < COUNT_OF(effects); g++) effects[g] = gsl_ran_gaussian(generator, 2);
    FILE *file = new_table("y,a,b,wa,wb");
    for (int i = 0; i < 400; i++) {
        const int a = i % 29, b = (int)gsl_rng_uniform_int(generator, 30), weight = 1 + i % 3;
        fprintf(file, "%g,%d,%d,%d,2\n",
                (weight * effects[a] + 2 * effects[b]) / (weight + 2) + gsl_ran_gaussian(generator, 0.1), a,
                b, weight);
    }
    fclose(file);
    const FormulaRun fitted = FIT_FORMULA("y ~ 0 + (1 | mm(a, b, weights = cbind(wa, wb)))", DATA);
    assert_recovered(fitted, "sigma", 0.1, 0.01);
    assert_recovered(fitted, "r_mmab__Intercept[29]", effects[29], 0.12);
}

TEST(formula_horseshoe_shrinks_noise_but_not_signal) {
    enum { N_COLUMNS = 12 };
    gsl_rng *generator = new_generator();
    FILE *file = new_table("a,b,c,d,e,f,g,h,i,j,k,l,y");
    for (int i = 0; i < 60; i++) {
        double x = 0;
        for (int c = 0; c < N_COLUMNS; c++) fprintf(file, "%g,", x = gsl_ran_ugaussian(generator));
        fprintf(file, "%g\n", 2 * x + gsl_ran_ugaussian(generator));
    }
    fclose(file);
    const FormulaRun shrunk = FIT_FORMULA("y ~ .", DATA, "--prior-for=b_*=horseshoe(1, par_ratio = 0.1)"),
                     plain = FIT_FORMULA("y ~ .", DATA);
    assert_recovered(shrunk, "b_l", 2, 0.16);
    double shrunk_size = 0, plain_size = 0;
    for (int c = 0; c < N_COLUMNS - 1; c++) {
        const char *name = arena_printf(test_arena(), "b_%c", 'a' + c);
        shrunk_size += fabs(MEAN(shrunk, name));
        plain_size += fabs(MEAN(plain, name));
    }
    assert_true(shrunk_size < 0.4 * plain_size);
}
