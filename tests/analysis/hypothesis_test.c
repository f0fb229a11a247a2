#include "runtime/random.h"
#include "tests/course/course.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdio.h>

static const char *fit_of(const char *model, const char *csv) {
    return csv ? FIT("run", test_file("m.bmod", model), test_file("d.csv", csv))
               : FIT("run", test_file("m.bmod", model));
}

static void assert_refused(const char *fit, const char *expression, const char *message) {
    TestRun run = BMOD("hypothesis", fit, expression);
    assert_contains(run.err, message);
    assert_int_equal(run.status, 1);
    assert_string_equal(run.out, "");
}

static const char *name_at(const json_t *answers, size_t answer, size_t element) {
    const json_t *elements = json_object_get(json_array_get(answers, answer), "elements");
    return json_string_value(json_object_get(json_array_get(elements, element), "variable"));
}

static const char stan_csv[] =
    "lp__,k,m.1.1,m.2.1,m.1.2,m.2.2,m.1.3,m.2.3\n"
    "-1,1,1,2,3,4,5,6\n-2,2,10,20,30,40,50,60\n-3,3,1,2,3,4,5,6\n-6,1,0,0,0,0,0,0\n";

TEST(hypothesis_computes_on_bare_draws) {
    const json_t *answers =
        BMOD_JSON("hypothesis", test_file("s.csv", stan_csv), "m[2, 1]", "m[1][3]", "sum(m[2])", "m * m'",
                  "k == 1", "to_int(k) / 2", "1 < k <= 3", "(1 < k) <= 3", "`lp__`", "m[1]");
    assert_close(number_at(answers, "0/mean"), 24.0 / 4, 1e-14);
    assert_close(number_at(answers, "1/mean"), 60.0 / 4, 1e-14);
    assert_close(number_at(answers, "2/mean"), 144.0 / 4, 1e-14);
    assert_close(number_at(answers, "3/elements/1/mean"), 102 * 44.0 / 4, 1e-14);
    assert_close(number_at(answers, "4/probability"), 0.5, 0);
    assert_close(number_at(answers, "5/mean"), 7.0 / 8, 1e-14);
    assert_close(number_at(answers, "6/probability"), 0.5, 0);
    assert_close(number_at(answers, "7/probability"), 1, 0);
    assert_close(number_at(answers, "8/mean"), -3, 1e-14);
    assert_close(number_at(answers, "9/elements/2/mean"), 60.0 / 4, 1e-14);
    const char *table = test_file("t.csv", "chain,draw,\"r[x,2]\",\"r[y,2]\",b.c\n1,1,1,5,7\n1,2,3,9,7\n");
    assert_close(number_at(BMOD_JSON("hypothesis", table, "r[y, 2] - r[x, 2] + `b.c`"), "0/mean"), 12, 0);
    assert_refused(table, "sum(r)", "lack some elements");
}

TEST(hypothesis_finds_elements_by_level_or_position) {
    const char *fit = fit_of(
        "y ~ normal(b[g] + c[n], 0.01); b[g] ~ normal(0, 10); c[n] ~ normal(0, 0.001); d[n] = c[n] + n;",
        "g,n,y\na b,2,1\npos,3,2\nb,4,3\n");
    const json_t *answers = BMOD_JSON("hypothesis", fit, "b[\"a b\"]", "b[pos]", "b[b]", "b[3]", "d[2]",
                                      "exp(b) > 10", "reverse(b)", "sum(b[{pos, b}])", "b + c");
    static const double means[] = {1, 2, 3, 2, 2};
    for (int i = 0; i < COUNT_OF(means); i++)
        assert_close(number_at(answers, arena_printf(test_arena(), "%d/mean", i)), means[i], 0.01);
    assert_string_equal(name_at(answers, 5, 1), "(exp(b) > 10)[b]");
    assert_close(number_at(answers, "5/elements/1/probability"), 1, 0);
    assert_string_equal(name_at(answers, 6, 0), "reverse(b)[1]");
    assert_close(number_at(answers, "7/mean"), 5, 0.01);
    assert_string_equal(name_at(answers, 8, 0), "(b + c)[1]");
    assert_refused(fit, "d[1]", "no level '1'; its levels are 2, 3, 4");
    assert_refused(fit, "b[poss]", "did you mean 'pos'?");
    assert_refused(fit, "y > 0", "'y' is data");
}

TEST(hypothesis_knows_a_block_model_s_types_and_functions) {
    const char *fit =
        fit_of("functions { real twice(real x) { return 2 * x; } }\n"
               "parameters { real mu; } model { mu ~ normal(1, 2); target += normal_lpdf(0.5 | mu, 1); }\n"
               "generated quantities { array[2] vector[3] u = {[1, 2, 3]', [4, 5, 6]'};\n"
               "  row_vector[3] r = [1, 0, 1]; int k = 2; }",
               NULL);
    const json_t *answers = BMOD_JSON("hypothesis", fit, "r * u[k]", "twice(u[2, 2])", "u", "k / 4");
    assert_close(number_at(answers, "0/mean"), 10, 0);
    assert_close(number_at(answers, "1/mean"), 10, 0);
    assert_string_equal(name_at(answers, 2, 1), "u[2,1]");
    assert_close(number_at(answers, "2/elements/1/mean"), 4, 0);
    assert_close(number_at(answers, "3/mean"), 0.5, 0);
}

/* Four chains of a standard normal AR(1) process. */
static const char *correlated_draws(double correlation) {
    BmodRandom random = bmod_random_new(4, 0, BMOD_STREAM_MODEL);
    FILE *file = fopen(test_path("ar.csv"), "w");
    assert_non_null(file);
    fputs("chain,draw,x\n", file);
    double x = 0, noise = 0;
    for (int i = 0; i < 8000; i++) {
        bmod_random_normals(&random, &noise, 1);
        x = correlation * x + sqrt(1 - correlation * correlation) * noise;
        fprintf(file, "%d,%d,%.17g\n", i / 2000 + 1, i % 2000 + 1, x);
    }
    fclose(file);
    return test_path("ar.csv");
}

TEST(hypothesis_errors_allow_for_autocorrelation) {
    /* The signs of two normals with correlation r have the correlation 2 asin(r) / pi. */
    double tau = 1;
    for (int lag = 1; lag < 200; lag++) tau += 4 * asin(pow(0.8, lag)) / M_PI;
    const json_t *answers = BMOD_JSON("hypothesis", correlated_draws(0.8), "x > 0", "x > 10", "x < 3.3");
    assert_close(number_at(answers, "0/mcse") / sqrt(0.25 * tau / 8000), 1, 0.15);
    double probability = number_at(answers, "0/probability");
    assert_close(number_at(answers, "0/evidence_ratio"), probability / (1 - probability), 1e-12);
    assert_in_range(1 / number_at(answers, "1/evidence_ratio_at_most"), 8000.0 / 9 / 3 / 1.5,
                    8000 / tau / 3 * 1.5);
    assert_true(json_is_null(json_object_get(json_array_get(answers, 2), "evidence_ratio")));
    assert_true(number_at(answers, "2/evidence_ratio_at_least") < 1 / gsl_cdf_ugaussian_Q(3.3));
}

TEST(hypothesis_is_exact_on_an_exact_fit) {
    const char *fit =
        fit_of("p ~ discrete([0, 0.1, 0.3, 0.7], [1, 3, 5, 1]); y ~ binomial(n, p);", "y,n\n75,315\n");
    double weights[] = {3 * gsl_ran_binomial_pdf(75, 0.1, 315), 5 * gsl_ran_binomial_pdf(75, 0.3, 315),
                        gsl_ran_binomial_pdf(75, 0.7, 315)};
    const json_t *answers =
        BMOD_JSON("hypothesis", fit, "p == 0.1", "p < 0.5", "p * log(p)", "--rope", "-0.3,-0.24");
    assert_close(number_at(answers, "0/probability") / (weights[0] / (weights[0] + weights[1])), 1, 1e-10);
    assert_close(number_at(answers, "0/mcse"), 0, 0);
    assert_close(number_at(answers, "1/evidence_ratio") / ((weights[0] + weights[1]) / weights[2]), 1, 1e-10);
    assert_close(number_at(answers, "2/probability") / (weights[2] / (weights[0] + weights[1])), 1, 1e-10);
    assert_refused(fit, "3 * p == 0.3", "rounding");
    assert_refused(fit, "normal_rng(p, 1) > 0", "exact fit");
}

static void assert_bayes_factor(const char *model, const char *expression, double right) {
    const json_t *answers = BMOD_JSON("hypothesis", fit_of(model, "y\n0.5\n"), expression);
    assert_within(number_at(answers, "0/bayes_factor"), right,
                  3.5 * number_at(answers, "0/bayes_factor_mcse"));
    assert_true(number_at(answers, "0/bayes_factor_mcse") < 0.12 * right);
}

TEST(hypothesis_savage_dickey_copes_with_bounds_and_corners) {
    const double null = gsl_ran_ugaussian_pdf(0.5), normal = gsl_ran_gaussian_pdf(0.5, M_SQRT2);
    assert_bayes_factor("d ~ normal(0, 1); y ~ normal(d, 1);", "0 != d", normal / null);
    assert_bayes_factor(
        "data { real y; } parameters { real d; } model { d ~ std_normal(); y ~ normal(d, 1); }", "d == 0",
        null / normal);
    assert_bayes_factor("d ~ normal(0, 1) T[0, ]; y ~ normal(d, 1);", "d == 0",
                        null / (2 * normal * gsl_cdf_ugaussian_P(0.5 / M_SQRT2)));
    double laplace =
        exp(0.5) / 2 * (exp(-0.5) * gsl_cdf_ugaussian_P(-0.5) + exp(0.5) * gsl_cdf_ugaussian_P(-1.5));
    assert_bayes_factor("d ~ double_exponential(0, 1); y ~ normal(d, 1);", "d == 0", null / laplace);
}

/* Each posterior falls to zero at a bound beside the point. So many draws leave no room for a bias of 10%. */
TEST(hypothesis_savage_dickey_is_unbiased_beside_a_bound) {
    const char *fit = FIT("run",
                          test_file("m.bmod", "p ~ beta(1, 1); q ~ beta(1, 1); r ~ exponential(1);\n"
                                              "2 ~ binomial(9, p); 11 ~ binomial(14, q); y ~ gamma(0.5, r);"),
                          test_file("d.csv", "y\n1\n"), "--draws", "10000");
    const json_t *answers = BMOD_JSON("hypothesis", fit, "p == 0.05", "q == 0.95", "r == 0.05");
    const double right[] = {gsl_ran_beta_pdf(0.05, 3, 8), gsl_ran_beta_pdf(0.95, 12, 4),
                            gsl_ran_gamma_pdf(0.05, 1.5, 0.5) / exp(-0.05)};
    for (int i = 0; i < COUNT_OF(right); i++) {
        const json_t *answer = json_array_get(answers, (size_t)i);
        assert_within(number_at(answer, "bayes_factor"), right[i],
                      2.5 * number_at(answer, "bayes_factor_mcse"));
        assert_within(number_at(answer, "bayes_factor"), right[i], 0.08 * right[i]);
    }
    assert_refused(fit, "r == 0", "likelihood goes to zero at 0");
}

TEST(hypothesis_refuses_what_it_cannot_stand_behind) {
    const char *fit = fit_of("parameter flat; p ~ beta(1, 1); s ~ exponential(1); a ~ normal(0, s);\n"
                             "y ~ normal(a + flat, 1); k ~ binomial(10, p); twice = 2 * p;",
                             "y,k\n1,1\n");
    static const char *const cases[][2] = {
        {"flat == 0", "improper"},
        {"a == 0", "no Savage-Dickey ratio for a"},
        {"twice == 0.2", "no Savage-Dickey ratio for twice"},
        {"p == 2", "prior density at 2 is zero"},
        {"p == 0", "likelihood goes to zero at 0"},
        {"p == s", "continuous"},
        {"p == 0.1 && s > 0", "continuous"},
        {"log(a) > 0", "not a number"},
        {"sqrt(a)", "not a number"},
        {"p > ", "expression:1:5: error: expected a value, but found the end"},
        {"p > 0 && twise < 1",
         "expression:1:10: error: the draws have no variable 'twise'; did you mean 'twice'?"},
        {"p = 0", "a comparison is written '=='"},
        {"1 + p[1]", "expression:1:5: error"},
        {"p; s = 1", "one expression"}};
    for (int c = 0; c < COUNT_OF(cases); c++) assert_refused(fit, cases[c][0], cases[c][1]);
    assert_int_equal(BMOD("hypothesis", fit, "a > 0 && log(a) > 0").status, 0);
    assert_int_equal(BMOD("hypothesis", fit, "p > 0.1", "--rope", "0,1").status, 2);
    assert_int_equal(BMOD("hypothesis", fit, "p", "--rope", "1,0").status, 2);
    assert_refused(arena_printf(test_arena(), "%s/chain-1.csv", fit), "p == 0.1", "needs the prior");
}

TEST(hypothesis_passes_on_the_warnings_of_its_variables) {
    const char *draws = "tests/runtime/diagnostics/non_mixing.csv";
    TestRun run = BMOD("hypothesis", draws, "drift > 0", "--strict");
    assert_contains(run.err, "R-hat is above 1.01 for drift (1.351).");
    assert_int_equal(run.status, 1);
}

TEST(hypothesis_plots_each_kind_of_answer) {
    const char *fit = fit_of("d ~ normal(0, 1); e ~ normal(0, 1); y ~ normal(d + e, 1);", "y\n0.5\n"),
               *path = test_path("h.svg");
    assert_int_equal(
        BMOD("hypothesis", fit, "d", "d == 0", "0 < d < 1", "d > e", "--rope", "-0.1,0.2", "--plot", path)
            .status,
        0);
    static const char *const parts[] = {"Inside the ROPE, -0.1 to 0.2", "Prior", "1: probability 0.",
                                        "d - e"};
    for (int i = 0; i < COUNT_OF(parts); i++) assert_contains(test_read(path), parts[i]);
    assert_contains(BMOD("hypothesis", fit, "d > 0 && e > 0", "--plot", path).err, "about one quantity");
}
