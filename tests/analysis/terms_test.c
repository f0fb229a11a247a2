/* However a program is written, its terms add up to what the sampler sees. */
#include "parser/source.h"
#include "tests/analysis/asking.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

/* The mean of row n is b * x[n]. */
static const char *const likelihoods[] = {
    "y ~ normal(b * x, sigma);",
    "y[i] ~ normal(b * x[i], sigma);",
    "for (n in 2:N) y[n - 1] ~ normal(b * x[n - 1], sigma);",
    "for (n in 1:N) { if (x[n] == 2) continue; y[n] ~ normal(b * x[n], sigma); }",
    "for (n in 1:N) { if (x[n] > 3) break; y[n] ~ cauchy(b * x[n], sigma); }",
    "{ int n = 1; while (n <= N) { y[n] ~ normal(b * x[n], sigma) T[0, ]; n += 2; } }",
    "{ real m; for (n in 1:N) { m = b * x[i[n]]; target += normal_lpdf(y[i[n]] | m, sigma); } }",
    "{ real sum = 0; for (n in 1:N) sum += normal_lpdf(y[n] | b * x[n], sigma); target += sum; }",
    "for (n in 1:N) { real t = 0; t += normal_lpdf(y[n] | b, 1); if (x[n] == 3) continue; target += t; }",
    "for (n in 1:N) if (x[n] > 2) target += normal_lccdf(y[n] | b, sigma); else y[n] ~ normal(b, sigma);",
    "for (n in 1:N) if (b > 0) y[n] ~ normal(b, sigma); else y[n] ~ cauchy(b, sigma);",
    "for (n in 1:N) target += log_mix(0.3, normal_lpdf(y[n] | b, 1), normal_lpdf(y[n] | 0, sigma));",
    "for (n in 1:N) target += normal_lpdf(y[n] | b, sigma) - normal_lccdf(low | b, sigma);",
    "for (n in 1:N) target += x[n] * normal_lpdf(y[n] | b, sigma);",
    "x[2:3] ~ gamma(2, sigma);",
    "none ~ normal(b, sigma); y[N] ~ normal(b, 1);"};

static const char *const priors[] = {
    "b ~ normal(0, 2); sigma ~ exponential(1);",
    "target += normal_lpdf(b | 0, sigma) + normal_lpdf(sigma | 0, 1) + log(2);",
    "sigma ~ normal(0, 1) T[0, ]; target += -0.5 * square(b);",
    "target += normal_lpdf(b | 0, sigma) - normal_lccdf(low | 0, sigma) + gamma_lpdf(sigma | 2, 2);",
    "{ real lp = 0; lp += normal_lpdf(b | 1, 1); lp += cauchy_lpdf(sigma | 0, 1); target += lp; }"};

static Study *study_of_terms(const char *terms) {
    const char *model = arena_printf(
        test_arena(),
        "data { int N; vector[N] x; vector[N] y; array[N] int i; vector[0] none; real low; }" B_AND_SIGMA
        "model { %s }",
        terms);
    const char *data = test_file("d.json", "{\"N\": 4, \"x\": [1, 2, 3, 4], \"y\": [1.5, 2.25, 4, 0.5],"
                                           "\"i\": [3, 1, 3, 2], \"none\": [], \"low\": -1}");
    BmodError error;
    Study *study = study_of_model(test_arena(), source_read(test_arena(), test_file("m.stan", model), &error),
                                  (BmodDataRequest){.paths = &data, .n_paths = 1}, 1, &error);
    if (!study) fail_msg("%s", error.text);
    return study;
}

static void free_evaluator(void *evaluator) { bmod_evaluator_free(evaluator); }

static double target_at(Study *study, double b, double sigma) {
    BmodError error;
    BmodEvaluator *evaluator = bmod_evaluator_new(study_instance(study, &error), 1);
    test_defer(free_evaluator, evaluator);
    double point[2 + BMOD_PADDING] = {b, log(sigma)}, gradient[2 + BMOD_PADDING], target[1 + BMOD_PADDING];
    assert_int_equal(bmod_log_density(evaluator, point, gradient, target), BMOD_OK);
    return target[0] - log(sigma);
}

TEST(terms_add_up_in_random_programs) {
    BmodRandom random = bmod_random_new(7, 1, BMOD_STREAM_MODEL);
    for (int m = 0; m < COUNT_OF(likelihoods); m++) {
        const char *likelihood =
            arena_printf(test_arena(), "%s %s", likelihoods[m],
                         likelihoods[(int)(bmod_random_uniform(&random) * COUNT_OF(likelihoods))]);
        Study *alone = study_of_terms(likelihood);
        Study *study =
            study_of_terms(arena_printf(test_arena(), "%s %s", likelihood, priors[m % COUNT_OF(priors)]));
        BmodError error;
        const Question *pointwise = question_new(study, ASK_POINTWISE, NULL, &error);
        if (!pointwise) fail_msg("%s", error.text);
        const int64_t n_points = question_size(pointwise);
        Asker *points = asker_of(study, ASK_POINTWISE, n_points), *totals = asker_of(study, ASK_TOTALS, 3);
        double constant = NAN;
        for (int k = 0; k < 4; k++) {
            const double at[] = {4 * bmod_random_uniform(&random) - 2, 0.5 + bmod_random_uniform(&random)};
            const double *total = answer(totals, at, 0), *point = answer(points, at, 0);
            double sum = 0;
            for (int64_t i = 0; i < n_points; i++) sum += point[i];
            assert_close(sum, total[1], 1e-12);
            assert_close(total[1], target_at(alone, at[0], at[1]), 1e-12);
            const double rest = target_at(study, at[0], at[1]) - total[0] - total[1];
            if (!k) constant = rest;
            assert_within(rest, constant, 1e-10);
        }
    }
}

TEST(terms_of_a_permuted_outcome_keep_their_rows) {
    const double *points = AT(study_of_terms("y[i] ~ normal(b * x[i], sigma);"), ASK_POINTWISE, 3, 1, 2);
    assert_close(points[0], log_normal(1.5, 1, 2), 1e-13);
    assert_close(points[2], 2 * log_normal(4, 3, 2), 1e-13);
}

TEST(terms_of_tail_probability_have_no_jacobian) {
    Study *study = study_of_terms("for (n in 1:N) target += x[n] * normal_lccdf(log(y[n]) | b, sigma);");
    assert_close(AT(study, ASK_POINTWISE, 4, 1, 2)[2], 3 * log(gsl_cdf_gaussian_Q(log(4) - 1, 2)), 1e-13);
}

TEST(terms_without_known_outcomes_still_need_the_same_data) {
    const char *model = XY_DATA "parameters { real b; } model { for (value in y) value ~ normal(b, 1); }";
    BmodError error;
    Study *one = fitted(model, xy);
    assert_true(study_same_data(one, fitted(model, xy), &error));
    assert_false(study_same_data(one, fitted(model, "x,y\n1,9\n2,9\n3,9\n"), &error));
}

TEST(terms_of_a_bounded_discrete_prior_are_renormalised) {
    const char *fit = FIT("run",
                          test_file("m.bmod", "y ~ normal(k[row], 3); k[row] ~ poisson_log(x);"
                                              "parameter int<lower=1, upper=3> k[row];"),
                          test_file("d.csv", "y,x\n1,0\n2,1\n"));
    double want = 0;
    for (int row = 0; row < 2; row++) {
        double mass = 0, joint = 0;
        for (int k = 1; k <= 3; k++) {
            mass += exp(row * k - lgamma(k + 1));
            joint += exp(row * k - lgamma(k + 1) + log_normal(row + 1, k, 3));
        }
        want += log(joint / mass);
    }
    assert_close(number_at(BMOD_JSON("summary", fit), "log_evidence"), want, 1e-12);
    const json_t *predicted = BMOD_JSON("predict", fit, test_file("new.csv", "x\n0\n"), "--mean");
    assert_within(number_at(predicted, "0/mean"), 1.5, 0.02);
}

TEST(check_leaves_out_the_compilers_own_variables) {
    const TestRun run = BMOD("check", "models/occupancy.bmod", "models/occupancy.csv");
    assert_contains(run.out, "present_prob[60]");
    assert_null(strstr(run.out, "sum_present"));
}
