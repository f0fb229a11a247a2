/* The course's regressions through `formula`, and the two mixed models also as written by hand. */
#include "tests/formula/formulas.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STATISTICS = 6 };

static const char depression[] = COURSE("depression.csv");
static const char gambling[] = COURSE("gambling.csv");
static const char meditation[] = COURSE("meditation.csv");
static const char meditation_exact_moments[] = COURSE("meditation_exact_moments.csv");
static const char reinforcement[] = COURSE("reinforcement.csv");

typedef struct {
    double values[MOST_STATISTICS], tolerances[MOST_STATISTICS];
} Right;

typedef const char *const Names[];
static Names central_95 = {"mean", "sd", "q2.5", "q50", "q97.5", NULL};
static Names central_80 = {"mean", "sd", "q10", "q50", "q90", NULL};
static Names both_intervals = {"mean", "sd", "q2.5", "q10", "q90", "q97.5", NULL};

static void check_table(const char *fit, Names variables, Names statistics, const Right *rows) {
    const json_t *summary = BMOD_JSON("summary", fit, "--quantiles=0.025,0.1,0.5,0.9,0.975");
    for (int v = 0; variables[v]; v++)
        for (int s = 0; statistics[s]; s++)
            test_within(
                statistic_of(summary, variables[v], statistics[s]), rows[v].values[s], rows[v].tolerances[s],
                arena_printf(test_arena(), "%s of %s", statistics[s], variables[v]), __FILE__, __LINE__);
}

static double probability(const char *fit, const char *statement) {
    return number_at(BMOD_JSON("hypothesis", fit, statement), "0/probability");
}

TEST(course_formula_two_groups) {
    static const Right rstanarm[] = {
        {{8.205, 1.377, 6.487, 8.203, 9.924}, {0.18, 0.14, 0.31, 0.21, 0.31}},
        {{3.191, 1.947, 0.759, 3.193, 5.619}, {0.25, 0.2, 0.44, 0.3, 0.44}},
        {{3.8417, 0.7689, 2.9771, 3.7287, 4.8441}, {0.098, 0.099, 0.11, 0.12, 0.24}},
    };
    static const Right brms[] = {
        {{8.022, 1.292, 5.445, 8.028, 10.565}, {0.17, 0.13, 0.5, 0.2, 0.49}},
        {{3.225, 1.895, -0.534, 3.225, 6.984}, {0.24, 0.19, 0.74, 0.29, 0.74}},
        {{3.7236, 0.7083, 2.6331, 3.6245, 5.3853}, {0.09, 0.089, 0.14, 0.11, 0.42}},
    };
    static Names names = {"b_Intercept", "b_sexmale", "sigma", NULL};
    const char *fit = FIT_FORMULA("score ~ sex", gambling).fit;
    check_table(fit, names, central_80, rstanarm);
    assert_within(probability(fit, "b_sexmale > 0"), 0.95042, 0.028);
    assert_within(probability(fit, "b_sexmale > 2 && b_sexmale < 4"), 0.40852, 0.063);
    assert_within(probability(fit, "sigma > 4"), 0.35806, 0.061);
    fit = FIT_FORMULA("score ~ sex", gambling, "--prior-for", "Intercept=student_t(3, 8.6, 2.5)",
                      "--prior-for", "b=flat", "--prior-for", "sigma=student_t(3, 0, 2.5)")
              .fit;
    check_table(fit, names, central_95, brms);
    assert_within(probability(fit, "b_sexmale > 0"), 0.95615, 0.026);
}

TEST(course_formula_practical_equivalence) {
    static const Right sampled[] = {
        {{80.739, 2.407, 75.992, 80.745, 85.451}, {0.31, 0.22, 0.85, 0.38, 0.83}},
        {{-2.342, 3.001, -8.207, -2.351, 3.576}, {0.38, 0.28, 1.1, 0.48, 1.1}},
        {{14.533, 1.364, 12.159, 14.430, 17.496}, {0.18, 0.14, 0.34, 0.22, 0.62}},
    };
    static const Right exact_moments[] = {
        {{80.012, 2.155, 75.754, 80.020, 84.224}, {0.28, 0.2, 0.76, 0.34, 0.74}},
        {{-3.624, 2.760, -9.006, -3.637, 1.832}, {0.35, 0.26, 0.94, 0.44, 0.97}},
        {{12.782, 1.202, 10.690, 12.691, 15.395}, {0.16, 0.12, 0.3, 0.19, 0.55}},
    };
    static Names names = {"b_Intercept", "b_grouptreatment", "sigma", NULL};
    const char *fit = FIT_FORMULA("stress ~ group", meditation, "--prior-for", "group=normal(0, 5)").fit;
    check_table(fit, names, central_95, sampled);
    assert_within(probability(fit, "b_grouptreatment < -5"), 0.18714, 0.05);
    assert_within(probability(fit, "b_grouptreatment > 0"), 0.21634, 0.053);
    const json_t *evidence = BMOD_JSON("evidence", fit, FIT_FORMULA("stress ~ 1", meditation).fit);
    assert_within(exp(number_at(evidence, "0/log_evidence") - number_at(evidence, "1/log_evidence")), 0.81856,
                  0.041);
    fit = FIT_FORMULA("stress ~ group", meditation_exact_moments, "--prior-for", "b=normal(0, 5)").fit;
    check_table(fit, names, central_95, exact_moments);
    assert_within(probability(fit, "b_grouptreatment < -5"), 0.30932, 0.059);
}

TEST(course_formula_three_groups) {
    static const Right as_run[] = {
        {{5.9685, 0.3955, 5.1939, 5.9674, 6.7495}, {0.051, 0.037, 0.14, 0.062, 0.14}},
        {{1.0051, 0.5573, -0.0952, 1.0066, 2.0966}, {0.071, 0.052, 0.2, 0.088, 0.2}},
        {{3.2643, 0.5576, 2.1615, 3.2665, 4.3545}, {0.071, 0.052, 0.2, 0.088, 0.2}},
        {{1.7938, 0.1710, 1.4969, 1.7807, 2.1660}, {0.022, 0.017, 0.043, 0.027, 0.078}},
    };
    static const Right as_announced[] = {
        {{5.8598, 0.3921, 5.0870, 5.8604, 6.6290}, {0.05, 0.036, 0.14, 0.062, 0.14}},
        {{1.1554, 0.5545, 0.0676, 1.1545, 2.2481}, {0.071, 0.051, 0.2, 0.087, 0.2}},
        {{3.4678, 0.5545, 2.3805, 3.4667, 4.5612}, {0.071, 0.051, 0.2, 0.087, 0.2}},
        {{1.7929, 0.1708, 1.4964, 1.7798, 2.1645}, {0.022, 0.017, 0.043, 0.027, 0.078}},
    };
    static Names names = {"b_Intercept", "b_conditionnegative", "b_conditionpositive", "sigma", NULL};
    const char *fit = FIT_FORMULA("score ~ condition", reinforcement, "--prior-for", "Intercept=normal(6, 3)",
                                  "--prior-for", "b=normal(0, 3)")
                          .fit;
    check_table(fit, names, central_95, as_run);
    assert_within(probability(fit, "b_conditionpositive - b_conditionnegative > 1"), 0.986373, 0.015);
    const json_t *explained = BMOD_JSON("summary", fit, "--r-squared");
    assert_within(statistic_of(explained, "R2", "mean"), 0.378, 0.012);
    assert_within(statistic_of(explained, "R2_residual", "mean"), 0.381, 0.0098);
    const json_t *loo = BMOD_JSON("compare", fit, FIT_FORMULA("score ~ 1", reinforcement).fit);
    assert_within(number_at(loo, "0/elpd_loo"), -121.881, 0.43);
    assert_within(number_at(loo, "1/elpd_loo"), -135.225, 0.24);
    fit = FIT_FORMULA("score ~ condition", reinforcement, "--prior-for", "b_Intercept=normal(6, 3)",
                      "--prior-for", "conditionnegative=normal(2, 3)", "--prior-for",
                      "conditionpositive=normal(5, 3)")
              .fit;
    check_table(fit, names, central_95, as_announced);
}

static const char *fit_depression(const char *b, const char *age, const char *sigma, const char *option) {
    return FIT_FORMULA("depression ~ group + age + anxiety", depression, "--prior-for",
                       "Intercept=student_t(3, 0.3, 2.5)", "--prior-for", b, "--prior-for", age,
                       "--prior-for", sigma, option)
        .fit;
}

TEST(course_formula_recovery) {
    static const Right priors_2[] = {
        {{0.0069, 0.1837, -0.3514, -0.2270, 0.2419, 0.3706}, {0.024, 0.017, 0.063, 0.04, 0.041, 0.065}},
        {{0.5462, 0.2415, 0.0677, 0.2368, 0.8537, 1.0160}, {0.031, 0.022, 0.086, 0.054, 0.052, 0.082}},
        {{0.01446, 0.04704, -0.07779, -0.04583, 0.07473, 0.10660},
         {0.006, 0.0043, 0.016, 0.011, 0.011, 0.016}},
        {{0.6526, 0.1343, 0.3867, 0.4808, 0.8234, 0.9144}, {0.017, 0.013, 0.048, 0.03, 0.029, 0.046}},
        {{1.1415, 0.1009, 0.9647, 1.0183, 1.2739, 1.3595}, {0.013, 0.0099, 0.026, 0.018, 0.026, 0.045}},
    };
    static const Right priors_3[] = {
        {{0.1397, 0.1695, -0.1893, -0.0758, 0.3570, 0.4763}, {0.022, 0.016, 0.057, 0.037, 0.038, 0.061}},
        {{0.3080, 0.1886, -0.0652, 0.0658, 0.5486, 0.6743}, {0.024, 0.017, 0.066, 0.042, 0.041, 0.063}},
        {{0.01695, 0.04713, -0.07549, -0.04346, 0.07734, 0.10928},
         {0.006, 0.0043, 0.016, 0.011, 0.011, 0.016}},
        {{0.5249, 0.1252, 0.2746, 0.3640, 0.6838, 0.7662}, {0.016, 0.012, 0.046, 0.029, 0.027, 0.042}},
        {{1.1642, 0.1048, 0.9807, 1.0362, 1.3018, 1.3910}, {0.014, 0.011, 0.027, 0.019, 0.027, 0.047}},
    };
    static Names names = {"b_Intercept", "b_groupg2", "b_age", "b_anxiety", "sigma", NULL};
    check_table(fit_depression("b=normal(0, 0.5)", "age=normal(0, 0.05)", "sigma=normal(0, 2)", NULL), names,
                both_intervals, priors_2);
    check_table(fit_depression("b=normal(0, 0.25)", "age=normal(0, 0.05)", "sigma=normal(0, 2)", NULL), names,
                both_intervals, priors_3);
}

TEST(course_formula_sleepstudy) {
    static const Right brms[] = {
        {{251.24, 7.39, 236.55, 251.25, 265.85}, {0.94, 0.74, 3, 1.2, 2.9}},
        {{10.43, 1.71, 7.03, 10.43, 13.81}, {0.22, 0.18, 0.68, 0.27, 0.68}},
        {{25.92, 1.56, 23.08, 25.84, 29.19}, {0.2, 0.15, 0.44, 0.25, 0.66}},
        {{26.86, 6.85, 15.53, 26.13, 42.39}, {0.87, 0.79, 1.7, 1.1, 3.8}},
        {{6.57, 1.52, 4.16, 6.38, 10.10}, {0.2, 0.19, 0.32, 0.23, 0.89}},
        {{0.087, 0.300, -0.478, 0.083, 0.672}, {0.038, 0.025, 0.08, 0.052, 0.09}},
    };
    static const Right rstanarm[] = {
        {{251.41, 6.74, 238.06, 251.41, 264.75}, {0.86, 0.67, 2.7, 1.1, 2.6}},
        {{10.45, 1.76, 6.95, 10.46, 13.95}, {0.23, 0.18, 0.7, 0.28, 0.71}},
        {{25.97, 1.57, 23.12, 25.89, 29.29}, {0.2, 0.15, 0.45, 0.26, 0.67}},
        {{23.41, 6.08, 12.89, 22.90, 36.85}, {0.77, 0.67, 1.7, 0.93, 3.2}},
        {{6.76, 1.55, 4.29, 6.56, 10.36}, {0.2, 0.19, 0.32, 0.24, 0.9}},
        {{0.120, 0.299, -0.443, 0.116, 0.707}, {0.038, 0.025, 0.081, 0.051, 0.096}},
    };
    static Names names = {"b_Intercept",
                          "b_days",
                          "sigma",
                          "sd_subject__Intercept",
                          "sd_subject__days",
                          "cor_subject__Intercept__days",
                          NULL};
    const char *formula = "reaction ~ days + (1 + days | subject)", *data = COURSE("sleepstudy.csv");
    check_table(FIT_FORMULA(formula, data, "--prior-for", "Intercept=student_t(3, 288.7, 59.3)",
                            "--prior-for", "b=flat", "--prior-for", "sigma=student_t(3, 0, 59.3)",
                            "--prior-for", "sd=student_t(3, 0, 59.3)", "--prior-for", "cor=lkj(1)")
                    .fit,
                names, central_95, brms);
    const FormulaRun decov = FIT_FORMULA(formula, data, "--prior-for", "sd=decov");
    check_table(decov.fit, names, central_95, rstanarm);
    assert_within(MEAN(decov, "r_subject__Intercept[308]"), 2.2, 4 * 13.5 / sqrt(1000));
    assert_within(MEAN(decov, "r_subject__days[308]"), 9.27, 4 * 2.87 / sqrt(1000));
    check_table(FIT("run", COURSE("sleepstudy.bmod"), data),
                (Names){"beta0", "beta", "sigma", "tau0", "tau1", "rho", NULL}, central_95, brms);
}

TEST(course_formula_cbpp) {
    static const Right brms[] = {
        {{-1.400, 0.261, -1.932, -1.395, -0.901}, {0.033, 0.026, 0.11, 0.041, 0.095}},
        {{-0.997, 0.310, -1.621, -0.991, -0.403}, {0.04, 0.029, 0.12, 0.05, 0.11}},
        {{-1.138, 0.331, -1.808, -1.131, -0.510}, {0.042, 0.031, 0.13, 0.054, 0.11}},
        {{-1.616, 0.438, -2.530, -1.598, -0.810}, {0.056, 0.042, 0.18, 0.07, 0.13}},
        {{0.757, 0.225, 0.396, 0.730, 1.276}, {0.029, 0.028, 0.051, 0.034, 0.14}},
    };
    static const Right rstanarm[] = {
        {{-1.399, 0.252, -1.913, -1.393, -0.918}, {0.032, 0.025, 0.11, 0.039, 0.09}},
        {{-0.997, 0.309, -1.619, -0.991, -0.405}, {0.04, 0.029, 0.12, 0.05, 0.11}},
        {{-1.137, 0.330, -1.804, -1.130, -0.511}, {0.042, 0.03, 0.13, 0.053, 0.11}},
        {{-1.611, 0.436, -2.518, -1.593, -0.809}, {0.056, 0.041, 0.18, 0.07, 0.13}},
        {{0.719, 0.210, 0.375, 0.695, 1.196}, {0.027, 0.025, 0.05, 0.032, 0.12}},
    };
    static Names names = {"b_Intercept", "b_period2", "b_period3", "b_period4", "sd_herd__Intercept", NULL};
    const char *formula = "incidence | trials(size) ~ factor(period) + (1 | herd)",
               *data = COURSE("cbpp.csv");
    check_table(FIT_FORMULA(formula, data, "--family", "binomial", "--prior-for",
                            "Intercept=student_t(3, 0, 2.5)", "--prior-for", "b=flat", "--prior-for",
                            "sd=student_t(3, 0, 2.5)")
                    .fit,
                names, central_95, brms);
    check_table(FIT_FORMULA(formula, data).fit, names, central_95, rstanarm);
    check_table(FIT("run", COURSE("cbpp.bmod"), data),
                (Names){"beta0", "beta2", "beta3", "beta4", "tau", NULL}, central_95, rstanarm);
}

/* Every simulated outcome of every row, sorted. */
static const double *pooled_predictions(const char *fit, size_t count) {
    const TestRun run = BMOD("predict", fit, "--draws");
    assert_int_equal(run.status, 0);
    double *values = ARENA_ARRAY(test_arena(), double, count);
    char *rest = arena_printf(test_arena(), "%s", strchr(run.out, '\n') + 1);
    size_t n = 0;
    for (char *line = NULL; *(line = strsep(&rest, "\n"));)
        for (int column = 0; line && n < count; column++) {
            const double value = strtod(strsep(&line, ","), NULL);
            if (column >= 2) values[n++] = value;
        }
    assert_int_equal(n, count);
    gsl_sort(values, 1, count);
    return values;
}

TEST(course_formula_prior_predictive) {
    enum { COUNT = 70 * 4000 };
    static const double masses[] = {0.025, 0.25, 0.75, 0.975};
    static const struct {
        const char *b, *age, *sigma;
        Right right; /* those quantiles, then P(|y| > 10) */
    } cases[] = {
        {"b=normal(0, 1)",
         "age=normal(0, 1)",
         "sigma=student_t(3, 0, 2.5)",
         {{-11.45, -2.599, 3.199, 12.05, 0.07456}, {3.7, 0.81, 0.81, 3.7, 0.034}}},
        {"b=normal(0, 0.5)",
         "age=normal(0, 0.05)",
         "sigma=normal(0, 2)",
         {{-8.723, -2.053, 2.653, 9.323, 0.03749}, {2.6, 0.65, 0.65, 2.6, 0.025}}},
        {"b=normal(0, 0.25)",
         "age=normal(0, 0.05)",
         "sigma=normal(0, 2)",
         {{-8.68, -2.024, 2.624, 9.28, 0.03704}, {2.6, 0.65, 0.65, 2.6, 0.024}}},
    };
    for (int c = 0; c < COUNT_OF(cases); c++) {
        const Right *right = &cases[c].right;
        const double *values =
            pooled_predictions(fit_depression(cases[c].b, cases[c].age, cases[c].sigma, "--prior"), COUNT);
        for (int q = 0; q < COUNT_OF(masses); q++)
            assert_within(gsl_stats_quantile_from_sorted_data(values, 1, COUNT, masses[q]), right->values[q],
                          right->tolerances[q]);
        int n_far = 0;
        for (int i = 0; i < COUNT; i++) n_far += fabs(values[i]) > 10;
        assert_within((double)n_far / COUNT, right->values[4], right->tolerances[4]);
    }
}
