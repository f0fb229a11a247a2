/* The programs that are derived from a model's terms, against closed forms. */
#include "analysis/draws/derived.h"
#include "analysis/prediction/r_squared.h"
#include "tests/analysis/asking.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

TEST(questions_see_one_likelihood_however_it_is_written) {
    static const char *const models[] = {
        "y ~ normal(b * x, sigma); b ~ normal(0, 2); sigma ~ normal(0, 1);",
        XY_DATA B_AND_SIGMA "model { b ~ normal(0, 2); sigma ~ normal(0, 1); y ~ normal(b * x, sigma); }",
        XY_DATA B_AND_SIGMA "model { for (n in 1:N) { real m = b * x[n]; y[n] ~ normal(m, sigma); }"
                            "target += normal_lpdf(b | 0, 2) + normal_lpdf(sigma | 0, 1) + log(2); }",
        XY_DATA B_AND_SIGMA
        "transformed parameters { real lprior = 0; lprior += normal_lpdf(b | 0, 2);"
        "lprior += normal_lpdf(sigma | 0, 1) - normal_lccdf(0 | 0, 1); }"
        "model { target += normal_id_glm_lpdf(y | to_matrix(x), 0, [b]', sigma); target += lprior; }",
        XY_DATA B_AND_SIGMA "model { y[2:] ~ normal(b * x[2:], sigma); y[1] ~ normal(b, sigma);"
                            "b ~ normal(0, 2); sigma ~ normal(0, 1) T[0, ]; }"};
    const double ys[] = {1.5, 2.25, 4}, normalisers[] = {0, M_LN2, 0, 0, 0};
    for (int m = 0; m < COUNT_OF(models); m++) {
        Study *study = fitted(models[m], xy);
        const double *points = AT(study, ASK_POINTWISE, 3, 1.2, 0.5),
                     *means = AT(study, ASK_MEANS, 3, 1.2, 0.5);
        Asker *totals = asker_of(study, ASK_TOTALS, 3);
        const double prior_at_zero = answer(totals, (double[]){0, 0.5}, 0)[0];
        const double *total = answer(totals, (double[]){1.2, 0.5}, 0);
        for (int i = 0; i < 3; i++) {
            assert_close(points[i], log_normal(ys[i], 1.2 * (i + 1), 0.5), 1e-13);
            assert_close(means[i], 1.2 * (i + 1), 1e-14);
        }
        assert_close(total[1], points[0] + points[1] + points[2], 1e-13);
        assert_close(total[0] - prior_at_zero, -0.18, 1e-13);
        double normaliser = NAN;
        BmodError error;
        assert_true(study_log_normaliser(study, &normaliser, &error));
        assert_close(normaliser, normalisers[m], 1e-13);
    }
}

TEST(questions_add_the_jacobian_of_a_transformed_outcome) {
    Study *direct = fitted("y ~ lognormal(b * x, 1); b ~ normal(0, 1);", xy);
    const double *want = AT(direct, ASK_POINTWISE, 3, 0.3);
    static const char *const models[] = {
        "log(y) ~ normal(b * x, 1); b ~ normal(0, 1);",
        "2 * log10(y) - 1 ~ normal(2 * b * x / log(10) - 1, 2 / log(10)); b ~ normal(0, 1);",
        XY_DATA "parameters { real b; } model { log(y) ~ normal(b * x, 1); b ~ normal(0, 1); }",
        XY_DATA
        "parameters { real b; } model { log(y) ~ normal(b * x, 1); target += -log(y); b ~ normal(0, 1); }",
        XY_DATA "parameters { real b; } model { log(y) ~ normal(b * x, 1); b ~ normal(0, 1); }"
                "generated quantities { vector[N] log_lik; for (n in 1:N) log_lik[n] = normal_lpdf(log(y[n]) "
                "| b * x[n], 1); }"};
    for (int m = 0; m < COUNT_OF(models); m++) {
        Study *study = fitted(models[m], xy);
        const double *points = AT(study, ASK_POINTWISE, 3, 0.3);
        for (int i = 0; i < 3; i++) assert_close(points[i], want[i], 1e-12);
        BmodError error;
        double normaliser = NAN;
        assert_true(study_same_data(study, direct, &error) &&
                    study_log_normaliser(study, &normaliser, &error));
        if (m != 1) assert_close(normaliser, m == 3 ? 0 : -log(1.5 * 2.25 * 4), 1e-13);
        Asker *outcomes = asker_of(study, ASK_OUTCOMES, 3);
        double sum = 0;
        for (uint64_t s = 0; s < 2500; s++) sum += log(answer(outcomes, (double[]){0.3}, s)[2]);
        assert_within(sum / 2500, 0.9, 0.08);
    }
}

TEST(questions_sum_a_rows_outcomes_and_skip_the_missing) {
    Study *study =
        fitted("y ~ normal(m, 1); z ~ normal(m, 2); m ~ normal(0, 1);", "y,z\n1,2\nNA,3\nNA,NA\n4,NA\n");
    const double *points = AT(study, ASK_POINTWISE, 3, 0.5);
    assert_close(points[0], log_normal(1, 0.5, 1) + log_normal(2, 0.5, 2), 1e-13);
    assert_close(points[1], log_normal(3, 0.5, 2), 1e-13);
    assert_close(points[2], log_normal(4, 0.5, 1), 1e-13);
    assert_close(AT(study, ASK_MEANS, 8, 0.5)[2], 0.5, 0);
}

TEST(questions_sum_out_a_rows_class) {
    static const char *const models[] = {
        "y ~ normal(k ? m : 0, 1); k[row] ~ bernoulli(0.25); m ~ normal(0, 1);", XY_DATA
        "parameters { real m; } model { m ~ normal(0, 1); for (n in 1:N) { vector[2] parts;"
        "parts[1] = log(0.25) + normal_lpdf(y[n] | m, 1); parts[2] = log(0.75) + normal_lpdf(y[n] | 0, 1);"
        "target += log_sum_exp(parts); } }"};
    for (int m = 0; m < COUNT_OF(models); m++)
        assert_close(AT(fitted(models[m], xy), ASK_POINTWISE, 3, 3, 0, 0, 0)[2],
                     log(0.25 * exp(log_normal(4, 3, 1)) + 0.75 * exp(log_normal(4, 0, 1))), 1e-13);
    Study *two =
        fitted("y ~ normal(k ? m : 0, 1); z ~ normal(k, 1); k[row] ~ bernoulli(0.25); m ~ normal(0, 1);",
               "y,z\n1,2\nNA,3\nNA,NA\n4,NA\n");
    const double *points = AT(two, ASK_POINTWISE, 3, 3, 0, 0, 0, 0);
    assert_close(points[1], log(0.25 * exp(log_normal(3, 1, 1)) + 0.75 * exp(log_normal(3, 0, 1))), 1e-13);
    assert_close(points[2], log(0.25 * exp(log_normal(4, 3, 1)) + 0.75 * exp(log_normal(4, 0, 1))), 1e-13);
}

TEST(questions_use_a_programs_own_log_lik) {
    Study *study =
        fitted(XY_DATA "parameters { real b; } model { vector[N] e = y - b * x; e ~ normal(0, 1); }"
                       "generated quantities { vector[N] log_lik;"
                       "for (n in 1:N) log_lik[n] = normal_lpdf(y[n] | b * x[n], 1); }",
               xy);
    assert_close(AT(study, ASK_POINTWISE, 3, 1)[2], log_normal(4, 3, 1), 1e-13);
    assert_contains(refusal(study, ASK_OUTCOMES),
                    "`e ~ normal(0, 1)`: bmod cannot tell whether this is prior or likelihood");
}

TEST(questions_keep_the_elements_of_arrays_and_matrices_in_place) {
    Study *study = fitted("data { array[2, 3] real y; } parameters { array[2] matrix[2, 3] m; }"
                          "model { for (k in 1:2) to_vector(m[k]) ~ normal(10 * k, 0.001);"
                          "for (i in 1:2) y[i] ~ normal(m[2, i], 1); }",
                          "{\"y\": [[1, 2, 3], [4, 5, 6]]}");
    const double *means = AT(study, ASK_MEANS, 6, 0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6);
    const double *drawn = answer(asker_of(study, ASK_PRIOR_DRAW, 12), NULL, 0);
    for (int i = 0; i < 6; i++) assert_close(means[i], i + 1, 0);
    for (int i = 0; i < 12; i++) assert_within(drawn[i], i % 2 ? 20 : 10, 0.01);
}

TEST(questions_draw_priors_in_order_and_within_bounds) {
    Study *study =
        fitted("data { real y; } parameters { real x; real<lower=0> s; real<lower=8> far; ordered[2] c;"
               "real<lower=2, upper=3> flat; vector[3] walk; } transformed parameters { real twice = 2 * s; }"
               "model { y ~ normal(x, 1); x ~ normal(twice, 0.001); s ~ normal(0, 1); far ~ normal(0, 1);"
               "c ~ normal(0, 1); walk[1] ~ normal(0, 1); walk[2:] ~ normal(walk[:2], 1); }",
               "{\"y\": 1}");
    Asker *asker = asker_of(study, ASK_PRIOR_DRAW, 9);
    enum { N = 4000 };
    double means[9] = {0};
    for (uint64_t s = 0; s < N; s++) {
        const double *drawn = answer(asker, NULL, s);
        assert_within(drawn[0], 2 * drawn[1], 0.01);
        for (int i = 0; i < 9; i++) means[i] += (i == 8 ? drawn[i] * drawn[i] : drawn[i]) / N;
    }
    assert_within(means[1], sqrt(2 / M_PI), 0.04);
    assert_within(means[2], gsl_ran_ugaussian_pdf(8) / gsl_cdf_ugaussian_Q(8), 0.008);
    assert_within(means[4], 1 / sqrt(M_PI), 0.055);
    assert_within(means[5], 2.5, 0.02);
    assert_within(means[8], 3, 0.27);
    double normaliser = NAN;
    BmodError error;
    assert_true(study_log_normaliser(study, &normaliser, &error));
    assert_close(normaliser, 2 * M_LN2 - log(gsl_cdf_ugaussian_Q(8)), 1e-12);
}

TEST(questions_draw_a_count_that_is_truncated_far_out) {
    Asker *asker =
        asker_of(fitted("y ~ poisson(rate) T[3, ]; rate ~ exponential(1);", "y\n3\n"), ASK_OUTCOMES, 1);
    double share_of_threes = 0;
    for (uint64_t s = 0; s < 4000; s++)
        share_of_threes += (answer(asker, (double[]){0.3}, s)[0] == 3) / 4000.0;
    assert_within(share_of_threes, gsl_ran_poisson_pdf(3, 0.3) / gsl_cdf_poisson_Q(2, 0.3), 0.017);
}

TEST(questions_simulate_an_outcome_from_the_one_before_it) {
    static const char *const models[] = {
        "data x; y ~ normal(2 * x, 0.001); x ~ normal(m, 1); m ~ normal(0, 1);",
        "data { int N; vector[N] x; vector[N] y; } parameters { real m; }"
        "model { y ~ normal(2 * x, 0.001); x ~ normal(m, 1); m ~ normal(0, 1); }",
        XY_DATA "parameters { real m; } model { for (n in 1:N) { x[n] ~ normal(m, 1); y[n] ~ normal(2 * "
                "x[n], 0.001); } }"};
    for (int m = 0; m < COUNT_OF(models); m++) {
        Study *study = fitted(models[m], xy);
        BmodError error;
        int count = 0;
        const Outcome *outcomes = question_outcomes(question_new(study, ASK_OUTCOMES, NULL, &error), &count);
        const double *drawn = AT(study, ASK_OUTCOMES, 6, 50);
        const int x = outcomes[1].name[0] == 'x';
        assert_within(drawn[outcomes[x].offset + 1], 50, 5);
        assert_within(drawn[outcomes[!x].offset + 1], 2 * drawn[outcomes[x].offset + 1], 0.01);
    }
}

TEST(questions_refuse_what_they_cannot_answer) {
    static const struct {
        QuestionKind kind;
        const char *model, *reason;
    } cases[] = {
        {ASK_OUTCOMES, "b ~ normal(0, 1); y[2:] ~ normal(b * y[:2], sigma);", "feeds its own predictors"},
        {ASK_OUTCOMES, "y ~ normal(b, sigma); y ~ normal(0, 9);", "more than one distribution"},
        {ASK_OUTCOMES, "target += normal_lccdf(y | b, sigma);", "not one distribution"},
        {ASK_MEANS, "if (y[1] > 0) y[1] ~ normal(b, sigma);", "cut off"},
        {ASK_MEANS, "y ~ cauchy(b, sigma);", "no mean for 'cauchy'"},
        {ASK_POINTWISE, "y ~ multi_normal(b * x, sigma * identity_matrix(N));", "does not split"},
        {ASK_POINTWISE, "y[1:2] ~ multi_normal(b * x[1:2], sigma * identity_matrix(2));", "does not split"},
        {ASK_TOTALS, "y ~ normal(b, sigma); target += -N * normal_lccdf(x[1] | b, sigma);", "cannot tell"},
        {ASK_POINTWISE, "y ~ normal(b, sigma); target += 5 * normal_lccdf(N | b, sigma);", "does not split"},
        {ASK_POINTWISE, "target += normal_lpdf(y[1] | b, 1) + normal_lpdf(y[2] | b, 1);", "does not split"},
        {ASK_POINTWISE, "for (n in 1:N) if (y[n] < 2) target += log(0.1); else y[n] ~ normal(b, 1);",
         "does not split"},
        {ASK_POINTWISE, "for (n in 1:N) target += x[n] * normal_lpdf(log(y[n]) | b, 1);", "what Jacobian"},
        {ASK_POINTWISE,
         "for (n in 1:N) target += x[n] > 2 ? normal_lccdf(log(y[n]) | b, 1) : normal_lpdf(log(y[n]) | b, "
         "1);",
         "what Jacobian"},
        {ASK_POINTWISE,
         "for (n in 1:N) target += log_mix(0.5, lognormal_lpdf(y[n] | b, 1), normal_lpdf(log(y[n]) | 0, 1) - "
         "log(y[n]));",
         "what Jacobian"},
        {ASK_OUTCOMES, "y[1] ~ normal(b, 1); y[2:] - y[:2] ~ normal(b, 1);", "other values of the same data"},
        {ASK_OUTCOMES, "for (n in 1:N) { y[n] ~ normal(x[n], 1); x[n] ~ normal(b, 1); }",
         "before it is simulated"},
        {ASK_OUTCOMES, "for (n in 1:N) { x[n] ~ normal(b, 1); y[n] ~ normal(mean(x), 1); }",
         "before it is simulated"},
        {ASK_PRIOR_DRAW, "b ~ normal(0, 1); sigma ~ normal(0, 1); if (b > 5) target += -9;",
         "depends on the parameters"},
        {ASK_TOTALS, "target += -N * log(sigma) - dot_self(y - b) / square(sigma);",
         "not written as a distribution"},
        {ASK_PRIOR_DRAW, "y ~ normal(b, sigma); sigma ~ exponential(1);", "'b' has a flat prior"},
        {ASK_PRIOR_DRAW, "b ~ normal(sigma, 1); sigma ~ lognormal(b, 1);", "no order in which to draw"},
        {ASK_PRIOR_DRAW, "b ~ normal(0, 1); sigma ~ normal(b, 1);", "its total depends on parameters"},
        {ASK_PRIOR_DRAW, "b ~ normal(0, 1); log(sigma) ~ normal(0, 1);", "on a function of parameters"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *model = arena_printf(test_arena(), XY_DATA B_AND_SIGMA "\nmodel { %s }", cases[i].model);
        const char *text = refusal(fitted(model, xy), cases[i].kind);
        assert_contains(text, cases[i].reason);
        assert_contains(text, " of the model, `");
    }
}

TEST(questions_give_a_marginal_prior_only_where_it_is_independent) {
    Study *study = fitted(
        XY_DATA
        "parameters { real<lower=0> b; real flat; real m; real a; }"
        "model { y ~ normal(flat + a + b * x, 1); b ~ normal(0, 2); a ~ normal(m, 1); m ~ normal(0, 1); }",
        xy);
    BmodError error;
    double lower = NAN, upper = NAN;
    MarginalPrior *prior =
        study_marginal_prior(study, bmod_draws_find(study->draws, "b"), &lower, &upper, &error);
    assert_true(prior && lower == 0 && upper == INFINITY);
    assert_close(marginal_prior_log_density(prior, 1), log_normal(1, 0, 2) + M_LN2, 1e-13);
    assert_close(marginal_prior_log_density(prior, -1), -INFINITY, 0);
    static const char *const others[][2] = {
        {"flat", "improper"}, {"m", "ties the prior"}, {"a", "ties the prior"}};
    for (int i = 0; i < COUNT_OF(others); i++) {
        assert_null(
            study_marginal_prior(study, bmod_draws_find(study->draws, others[i][0]), &lower, &upper, &error));
        assert_contains(error.text, others[i][1]);
    }
}

static void keep_last(void *context, int64_t index, double *series,
                      int worker) { // NOLINT(readability-non-const-parameter)
    (void)worker;
    ((double *)context)[index] = series[999];
}

TEST(questions_give_the_same_series_a_block_at_a_time) {
    enum { N_ROWS = 9000 };
    char *data = arena_alloc(test_arena(), N_ROWS, 32), *end = data + sprintf(data, "x,y\n");
    for (int i = 0; i < N_ROWS; i++) end += sprintf(end, "%d,%d\n", i % 7, i % 11);
    static const char *const models[] = {
        "y ~ normal(b * x, 3); b ~ normal(0, 1);",
        XY_DATA "parameters { real b; } model { y ~ normal(b * x, 3); }",
        XY_DATA
        "parameters { real b; } model { vector[N] m; for (n in 1:N) m[n] = b * x[n]; y ~ normal(m, 3); }",
        XY_DATA "parameters { real b; } model { vector[N] m; for (n in 1:N) m[n] = b * x[n]; y ~ normal(m - "
                "mean(m), 3); }",
        XY_DATA "parameters { real b; } model { vector[N] m; for (n in 1:N) m[n] = b * x[n]; for (n in 1:N) "
                "y[n] ~ normal(m[N + 1 - n], 3); }",
        XY_DATA "parameters { real b; } transformed parameters { vector[N] m; for (n in 1:N) m[n] = b * "
                "x[n]; } model { y ~ normal(m, 3); }"
                "generated quantities { vector[N] log_lik; for (n in 1:N) log_lik[n] = normal_lpdf(y[n] | "
                "m[n], 3); }",
        XY_DATA "parameters { real b; } model { real m = 0; for (n in 1:N) "
                "{ m = 0.5 * m + b * x[n]; y[n] ~ normal(m, 3); } }"};
    for (int m = 0; m < COUNT_OF(models); m++) {
        BmodError error;
        Study *study = study_open(test_arena(),
                                  FIT("run", test_file("m.bmod", models[m]), test_file("d.csv", data),
                                      "--chains", "1", "--save", "b"),
                                  &error);
        double *last = ARENA_ARRAY(test_arena(), double, N_ROWS),
               b = column_values(test_arena(), study->draws, bmod_draws_find(study->draws, "b"))[999];
        assert_true(
            question_each_series(question_new(study, ASK_POINTWISE, NULL, &error), keep_last, last, &error));
        const double *whole = AT(study, ASK_POINTWISE, N_ROWS, b);
        for (int i = 0; i < N_ROWS; i++) assert_close(last[i], whole[i], 1e-14);
    }
}
