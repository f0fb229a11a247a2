/* Each family and link recovers the values that its data were simulated from, by GSL's generators. */
#include "tests/formula/formulas.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_multifit.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { N_ROWS = 800, N_TRIALS = 7 };
static const double intercept = -0.6, slope = 0.4, contrast = -0.5, cutpoints[] = {-0.5, 0.6, 1.5};
static const double zero_chance = 0.2, one_chance = 0.7;

typedef struct {
    const char *family, *link;
    const char *parameter; /* beside the coefficients, or NULL */
    double value;
} Case;

static double inverse_link(const char *link, double eta) {
    if (!strcmp(link, "log")) return exp(eta);
    if (!strcmp(link, "logit")) return 1 / (1 + exp(-eta));
    if (!strcmp(link, "probit")) return gsl_cdf_ugaussian_P(eta);
    return !strcmp(link, "cloglog") ? 1 - exp(-exp(eta)) : eta;
}

/* The rest of the name if it starts so, else NULL. */
static const char *after(const char *start, const char *name) {
    return strncmp(name, start, strlen(start)) ? NULL : name + strlen(start);
}

/* With the sd 0.5. */
static double skewed_noise(gsl_rng *generator, double alpha) {
    const double delta = alpha / hypot(1, alpha), shift = delta * sqrt(2 / M_PI);
    const double z =
        delta * fabs(gsl_ran_ugaussian(generator)) + gsl_ran_gaussian(generator, sqrt(1 - delta * delta));
    return 0.5 * (z - shift) / sqrt(1 - shift * shift);
}

static double simulate(gsl_rng *generator, Case it, double eta);

static double simulate_with_zeros(gsl_rng *generator, Case it, double eta) {
    const char *hurdled = after("hurdle_", it.family), *with_ones = after("zero_one_inflated_", it.family);
    if (gsl_ran_bernoulli(generator, zero_chance))
        return with_ones ? gsl_ran_bernoulli(generator, one_chance) : 0;
    it.family = hurdled ? hurdled : with_ones ? with_ones : after("zero_inflated_", it.family);
    double y = simulate(generator, it, eta);
    while (hurdled && y == 0) y = simulate(generator, it, eta);
    return y;
}

static double simulate(gsl_rng *generator, Case it, double eta) {
    const double mean = inverse_link(it.link, eta);
    if (after("zero_", it.family) || after("hurdle_", it.family))
        return simulate_with_zeros(generator, it, eta);
    if (!strcmp(it.family, "exponential")) return gsl_ran_exponential(generator, mean);
    if (!strcmp(it.family, "weibull"))
        return gsl_ran_weibull(generator, mean / tgamma(1 + 1 / it.value), it.value);
    if (!strcmp(it.family, "cox")) return sqrt(gsl_ran_exponential(generator, 1 / mean));
    if (!strcmp(it.family, "skew_normal")) return mean + skewed_noise(generator, it.value);
    if (!strcmp(it.family, "exgaussian"))
        return mean - it.value + gsl_ran_gaussian(generator, 0.3) + gsl_ran_exponential(generator, it.value);
    if (!strcmp(it.family, "shifted_lognormal")) return it.value + gsl_ran_lognormal(generator, mean, 0.5);
    if (!strcmp(it.family, "beta_binomial"))
        return gsl_ran_binomial(generator, gsl_ran_beta(generator, mean * it.value, (1 - mean) * it.value),
                                N_TRIALS);
    if (!strcmp(it.family, "gaussian")) return mean + gsl_ran_gaussian(generator, it.value);
    if (!strcmp(it.family, "student")) return mean + 0.3 * gsl_ran_tdist(generator, it.value);
    if (!strcmp(it.family, "lognormal")) return gsl_ran_lognormal(generator, mean, it.value);
    if (!strcmp(it.family, "gamma")) return gsl_ran_gamma(generator, it.value, mean / it.value);
    if (!strcmp(it.family, "beta")) return gsl_ran_beta(generator, mean * it.value, (1 - mean) * it.value);
    if (!strcmp(it.family, "bernoulli")) return gsl_ran_bernoulli(generator, mean);
    if (!strcmp(it.family, "binomial")) return gsl_ran_binomial(generator, mean, N_TRIALS);
    if (!strcmp(it.family, "poisson")) return gsl_ran_poisson(generator, mean);
    if (!strcmp(it.family, "negbinomial"))
        return gsl_ran_negative_binomial(generator, it.value / (it.value + mean), it.value);
    const double chance = gsl_rng_uniform(generator);
    int category = 1;
    for (int k = 0; k < COUNT_OF(cutpoints); k++)
        category += chance > inverse_link(it.link, cutpoints[k] - (eta - intercept));
    return category;
}

static void check_family(gsl_rng *generator, Case it) {
    FILE *file = new_table("y,x,g,n,exposure");
    for (int i = 0; i < N_ROWS; i++) {
        const double x = gsl_ran_flat(generator, -1, 3), exposure = gsl_ran_flat(generator, 1, 2);
        const double eta = intercept + slope * x + contrast * (i % 2) + log(exposure);
        fprintf(file, "%.17g,%.17g,%c,%d,%.17g\n", simulate(generator, it, eta), x, 'a' + i % 2, N_TRIALS,
                exposure);
    }
    fclose(file);
    const char *formula =
        arena_printf(test_arena(), "y%s ~ x + g + offset(log(exposure))",
                     after("binomial", it.family) || strstr(it.family, "_binomial") ? " | trials(n)" : "");
    const FormulaRun fitted = FIT_FORMULA(formula, test_path("data.csv"), "--family", it.family, "--link",
                                          it.link, "--chains=2", "--draws=400");
    assert_recovered(fitted, "b_x", slope, 0.08);
    assert_recovered(fitted, "b_gb", contrast, 0.17);
    if (it.parameter) assert_recovered(fitted, it.parameter, it.value, 0.3 * it.value);
    if (after("zero_inflated", it.family)) assert_recovered(fitted, "zi", zero_chance, 0.09);
    if (after("hurdle", it.family)) assert_recovered(fitted, "hu", zero_chance, 0.02);
    if (after("zero_one", it.family)) assert_recovered(fitted, "coi", one_chance, 0.05);
    const char *cuts = !strcmp(it.family, "ordinal")      ? "cutpoints"
                       : !strcmp(it.family, "cumulative") ? "b_Intercept"
                                                          : NULL;
    for (int k = 0; cuts && k < COUNT_OF(cutpoints); k++)
        assert_recovered(fitted, arena_printf(test_arena(), "%s[%d]", cuts, k + 1), cutpoints[k], 0.15);
    /* That of a hazard depends on the span of the times. */
    if (!cuts && strcmp(it.family, "cox")) assert_recovered(fitted, "b_Intercept", intercept, 0.15);
}

static void check_families(const Case *cases, int count) {
    gsl_rng *generator = new_generator();
    for (int i = 0; i < count; i++) {
        gsl_rng_set(generator, 1 + (unsigned long)i);
        check_family(generator, cases[i]);
    }
}

TEST(formula_families_recover_their_coefficients) {
    static const Case cases[] = {
        {"gaussian", "identity", "sigma", 0.7},
        {"gaussian", "log", "sigma", 0.4},
        {"student", "identity", "nu", 3},
        {"student", "log", "nu", 3},
        {"lognormal", "identity", "sigma", 0.7},
        {"gamma", "log", "shape", 200},
        {"beta", "logit", "phi", 60},
        {"beta", "probit", "phi", 60},
        {"beta", "cloglog", "phi", 60},
        {"bernoulli", "logit", NULL, 0},
        {"bernoulli", "probit", NULL, 0},
        {"bernoulli", "cloglog", NULL, 0},
        {"binomial", "logit", NULL, 0},
        {"binomial", "probit", NULL, 0},
        {"binomial", "cloglog", NULL, 0},
        {"poisson", "log", NULL, 0},
        {"negbinomial", "log", "shape", 0.6},
        {"ordinal", "logit", NULL, 0},
        {"ordinal", "probit", NULL, 0},
    };
    check_families(cases, COUNT_OF(cases));
}

TEST(formula_families_of_times_recover_their_coefficients) {
    static const Case cases[] = {
        {"exponential", "log", NULL, 0},
        {"weibull", "log", "shape", 0.7},
        {"cox", "log", NULL, 0},
        {"skew_normal", "identity", "alpha", 4},
        {"exgaussian", "identity", "beta", 0.8},
        {"shifted_lognormal", "identity", "ndt", 300},
        {"beta_binomial", "logit", "phi", 5},
        {"cumulative", "logit", NULL, 0},
    };
    check_families(cases, COUNT_OF(cases));
}

TEST(formula_families_with_zeros_recover_their_coefficients) {
    static const Case cases[] = {
        {"zero_inflated_poisson", "log", NULL, 0},    {"zero_inflated_negbinomial", "log", NULL, 2},
        {"zero_inflated_binomial", "logit", NULL, 0}, {"zero_inflated_beta_binomial", "logit", "phi", 8},
        {"zero_inflated_beta", "logit", "phi", 60},   {"zero_one_inflated_beta", "probit", "phi", 60},
        {"hurdle_poisson", "log", NULL, 0},           {"hurdle_negbinomial", "log", NULL, 4},
        {"hurdle_gamma", "log", "shape", 3},          {"hurdle_lognormal", "identity", "sigma", 0.7},
    };
    check_families(cases, COUNT_OF(cases));
}

/* Effects with sds 2, 1 and 0.5, of which the first two correlate by 0.6 and the last two by -0.4. */
static const char *varying_slopes(void) {
    gsl_rng *generator = new_generator();
    FILE *file = new_table("y,x,z,g,year");
    for (int g = 0; g < 100; g++) {
        const double z[] = {gsl_ran_ugaussian(generator), gsl_ran_ugaussian(generator),
                            gsl_ran_ugaussian(generator)};
        const double a = 2 * z[0], b = 0.6 * z[0] + 0.8 * z[1], c = 0.5 * (-0.5 * z[1] + sqrt(0.75) * z[2]);
        for (int i = 0; i < 12; i++) {
            const double x = i % 4, w = gsl_ran_ugaussian(generator);
            fprintf(file, "%g,%g,%g,%d,%g\n", 5 + a + (1 + b) * x + c * w + gsl_ran_gaussian(generator, 0.5),
                    x, w, g, 2000 + x);
        }
    }
    fclose(file);
    return test_path("data.csv");
}

TEST(formula_recovers_correlated_effects) {
    const char *data = varying_slopes();
    const FormulaRun three = FIT_FORMULA("y ~ x + (1 + x + z | g)", data, "--chains=1");
    assert_recovered(three, "sd_g__Intercept", 2, 0.2);
    assert_recovered(three, "sd_g__x", 1, 0.1);
    assert_recovered(three, "sd_g__z", 0.5, 0.05);
    assert_recovered(three, "cor_g__Intercept__x", 0.6, 0.1);
    assert_recovered(three, "cor_g__Intercept__z", 0, 0.12);
    assert_recovered(three, "cor_g__x__z", -0.4, 0.1);
    const FormulaRun two =
        FIT_FORMULA("y ~ x + (x | g) + (0 + z | g)", data, "--chains=1", "--prior-for", "cor=lkj(2)");
    assert_recovered(two, "sd_g__Intercept", 2, 0.2);
    assert_recovered(two, "cor_g__Intercept__x", 0.6, 0.1);
    assert_within(MEAN(two, "r_g__Intercept[7]"), MEAN(three, "r_g__Intercept[7]"), 0.15);
    const FormulaRun apart = FIT_FORMULA("y ~ x + (x + z || g)", data, "--chains=1");
    assert_recovered(apart, "sd_g__x", 1, 0.1);
    assert_null(strstr(test_read(apart.model), "cor_"));
}

TEST(formula_slopes_vary_as_much_far_from_zero) {
    assert_recovered(FIT_FORMULA("y ~ year + (year | g) + (0 + z | g)", varying_slopes(), "--chains=1"),
                     "sd_g__year", 1, 0.1);
}

TEST(formula_nests_groups_whether_or_not_their_names_repeat) {
    gsl_rng *generator = new_generator();
    FILE *file = new_table("y,school,class,id");
    for (int school = 0; school < 40; school++) {
        const double a = gsl_ran_gaussian(generator, 2);
        for (int class = 0; class < 4; class ++) {
            const double b = gsl_ran_gaussian(generator, 1);
            for (int i = 0; i < 5; i++)
                fprintf(file, "%g,%d,%d,%d\n", a + b + gsl_ran_gaussian(generator, 0.5), school, class,
                        4 * school + class);
        }
    }
    fclose(file);
    const FormulaRun repeated = FIT_FORMULA("y ~ (1 | school/class)", test_path("data.csv"), "--chains=1");
    const FormulaRun distinct = FIT_FORMULA("y ~ (1 | school/id)", test_path("data.csv"), "--chains=1");
    assert_recovered(repeated, "sd_school__Intercept", 2, 0.35);
    assert_recovered(repeated, "sd_school_class__Intercept", 1, 0.1);
    assert_recovered(distinct, "sd_school_id__Intercept", 1, 0.1);
    assert_within(MEAN(repeated, "r_school_class__Intercept[2,1]"),
                  MEAN(distinct, "r_school_id__Intercept[9]"), 0.15);
}

/* A 0/1 column and its product with a score near 100 are strongly collinear. With flat priors the posterior
 * means are the least squares estimates. */
TEST(formula_interaction_agrees_with_least_squares) {
    static const char *const names[] = {"b_Intercept", "b_iq", "b_school", "b_iq_school"};
    enum { N = 434, P = COUNT_OF(names) };
    gsl_rng *generator = new_generator();
    double design[N][P], scores[N], estimates[P], covariance[P * P], squares = 0;
    FILE *file = new_table("score,iq,school");
    for (int i = 0; i < N; i++) {
        const double iq = 100 + gsl_ran_gaussian(generator, 15), school = gsl_ran_bernoulli(generator, 0.8);
        memcpy(design[i], (double[]){1, iq, school, iq * school}, sizeof design[i]);
        scores[i] = -10 + iq + 50 * school - 0.5 * iq * school + gsl_ran_gaussian(generator, 18);
        fprintf(file, "%.17g,%.17g,%g\n", scores[i], iq, school);
    }
    fclose(file);
    gsl_matrix_view x = gsl_matrix_view_array(design[0], N, P), v = gsl_matrix_view_array(covariance, P, P);
    gsl_vector_view y = gsl_vector_view_array(scores, N), b = gsl_vector_view_array(estimates, P);
    gsl_multifit_linear_workspace *work = gsl_multifit_linear_alloc(N, P);
    gsl_multifit_linear(&x.matrix, &y.vector, &b.vector, &v.matrix, &squares, work);
    gsl_multifit_linear_free(work);
    const FormulaRun fitted = FIT_FORMULA("score ~ iq * school", test_path("data.csv"), "--prior-for=b=flat",
                                          "--prior-for=Intercept=flat");
    for (int k = 0; k < P; k++)
        assert_within(MEAN(fitted, names[k]), estimates[k], 4 * sqrt(covariance[k * (P + 1)] / 1000));
}

TEST(formula_logistic_regression_predicts_new_rows_without_centring_again) {
    gsl_rng *generator = new_generator();
    FILE *file = new_table("ill,stress");
    for (int i = 0; i < 379; i++) {
        const double stress = 63 + gsl_ran_gaussian(generator, 15);
        fprintf(file, "%u,%g\n", gsl_ran_bernoulli(generator, inverse_link("logit", -4.3 + 0.036 * stress)),
                stress);
    }
    fclose(file);
    const FormulaRun fitted = FIT_FORMULA("ill ~ scale(stress)", test_path("data.csv"), "--family=bernoulli",
                                          "--prior-for=Intercept=student_t(3, 0, 2.5)", "--prior-for=b=flat");
    assert_recovered(fitted, "b_scale_stress", 0.036 * 15, 0.2);
    const json_t *both =
        BMOD_JSON("predict", fitted.fit, test_file("both.csv", "stress\n50\n100\n"), "--mean");
    const json_t *one = BMOD_JSON("predict", fitted.fit, test_file("one.csv", "stress\n100\n"), "--mean");
    assert_within(number_at(both, "1/mean"), inverse_link("logit", -4.3 + 3.6),
                  3.5 * number_at(both, "1/sd"));
    assert_close(number_at(one, "0/mean"), number_at(both, "1/mean"), 1e-12);
}
