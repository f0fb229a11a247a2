/* Cross-validation against closed forms. Most models here are linear and normal with known scales, so their
 * outcomes are jointly normal, and each score is a conditional density of that distribution. */
#include "tests/course/course.h"

#include "analysis/loo/mending.h"

#include <gsl/gsl_linalg.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { N = 12 };
static const double y[N] = {1.2, -0.4, 2.5, 31, 0.3, -17, 4.4, 3.1, -6, 8, 2.2, 0.9};

static int group_of(int row) { return row / 3; }

static const char *rows_file(void) {
    const char *text = "y,g,t\n";
    for (int i = 0; i < N; i++)
        text = arena_printf(test_arena(), "%s%g,%c,%d\n", text, y[i], 'a' + group_of(i), 2001 + i);
    return test_file("d.csv", text);
}

/* Of what the rows share, what those of a group share, each row's own, and the steps of a random walk. */
typedef struct {
    double common, group, own, step;
} Spreads;

static double covariance(Spreads sd, int i, int j) {
    return sd.common * sd.common + (group_of(i) == group_of(j)) * sd.group * sd.group +
           (i == j) * sd.own * sd.own + (fmin(i, j) + 1) * sd.step * sd.step;
}

/* The point comes last, so the factor's last row has its conditional spread. */
static double log_density_given(Spreads sd, int point, const bool is_known[N]) {
    int rows[N], n = 0;
    for (int i = 0; i < N; i++)
        if (is_known[i] && i != point) rows[n++] = i;
    rows[n++] = point;
    double factor[N * N], scores[N];
    for (int i = 0; i < n * n; i++) factor[i] = covariance(sd, rows[i / n], rows[i % n]);
    gsl_matrix_view view = gsl_matrix_view_array(factor, (size_t)n, (size_t)n);
    gsl_linalg_cholesky_decomp1(&view.matrix);
    double log_density = 0;
    for (int i = 0; i < n; i++) {
        scores[i] = y[rows[i]];
        for (int j = 0; j < i; j++) scores[i] -= factor[i * n + j] * scores[j];
        scores[i] /= factor[i * n + i];
        log_density = -0.5 * scores[i] * scores[i] - log(factor[i * n + i] * sqrt(2 * M_PI));
    }
    return log_density;
}

static double at_point(const json_t *fits, int point, const char *key) {
    return number_at(fits, arena_printf(test_arena(), "0/pointwise/%d/%s", point, key));
}

typedef enum { ONE_ROW, ITS_FOLD, THE_FUTURE } Omission;

static const json_t *check_points(TestRun run, Spreads sd, Omission omission, double tolerance) {
    const json_t *fits = printed_json(run);
    assert_string_equal(run.err, "");
    const int first = N - (int)number_at(fits, "0/points");
    for (int point = first; point < N; point++) {
        bool is_known[N];
        for (int i = 0; i < N; i++)
            is_known[i] = omission == ITS_FOLD ? at_point(fits, i, "fold") != at_point(fits, point, "fold")
                                               : omission == ONE_ROW || i < point;
        assert_within(at_point(fits, point - first, "elpd"), log_density_given(sd, point, is_known),
                      tolerance);
    }
    return fits;
}

static const char *fit_of(const char *model) { return FIT("run", test_file("m.bmod", model), rows_file()); }
#define COMPARE(...) BMOD("compare", __VA_ARGS__, "--pointwise", "--json")

static const char own_parameters[] =
    "y ~ normal(m + u[row], 0.01); u[row] ~ normal(0, 10); m ~ normal(0, 2);";

TEST(cross_validation_integrates_out_each_rows_parameter) {
    const char *fit = fit_of(own_parameters);
    const json_t *fits = check_points(COMPARE(fit), (Spreads){2, .own = hypot(10, 0.01)}, ONE_ROW, 0.05);
    assert_int_equal(number_at(fits, "0/methods/integrated"), N);
    assert_contains(BMOD("compare", fit).out, "12 points by integrating out u.");
    assert_contains(BMOD("compare", fit, "--no-mending").err, "Pareto k is above");
}

#define BLOCKS(parameters, model) \
    "data { int N; vector[N] y; } parameters { real m; " parameters " } model { m ~ normal(0, 2); " model " }"
#define LOG_LIK(term) "generated quantities { vector[N] log_lik; for (n in 1:N) log_lik[n] = " term "; }"

TEST(cross_validation_integrates_in_the_block_form_however_it_indexes) {
    static const char *const models[] = {
        BLOCKS("vector[N] u;", "u ~ normal(0, 10); y ~ normal(m + reverse(u), 0.1);"),
        BLOCKS("array[1] vector[N] z;",
               "target += std_normal_lpdf(z[1]); target += normal_lpdf(y | m + 10 * z[1], 0.1);"),
        BLOCKS("vector[N] u;", "u ~ normal(m, 10); y ~ normal(u, 0.1);")
            LOG_LIK("normal_lpdf(y[n] | u[n], 0.1)")};
    for (int i = 0; i < COUNT_OF(models); i++) {
        const json_t *fits =
            check_points(COMPARE(fit_of(models[i])), (Spreads){2, .own = hypot(10, 0.1)}, ONE_ROW, 0.05);
        assert_int_equal(number_at(fits, "0/methods/integrated"), N);
    }
}

TEST(cross_validation_integrates_out_a_level_given_its_other_rows) {
    const char *fit = fit_of("y ~ normal(m + a[g], 2); a[g] ~ normal(0, 10); m ~ normal(0, 0.1);");
    const json_t *fits = printed_json(COMPARE(fit, "--refits", "0"));
    assert_true(number_at(fits, "0/methods/integrated") >= 3);
    bool all[N];
    memset(all, true, sizeof all);
    for (int row = 3; row < 6; row += 2)
        assert_within(at_point(fits, row, "elpd"), log_density_given((Spreads){0.1, 10, 2, 0}, row, all),
                      0.01);
}

/* Row 4 moves the mean by nine of its standard deviations. */
TEST(cross_validation_refits_for_an_outlier) {
    static const char *const models[] = {
        "y ~ normal(m, 1); m ~ normal(0, 2);", BLOCKS("", "y ~ normal(m, 1);"),
        BLOCKS("", "target += normal_lpdf(y | m, 1) + normal_lpdf(m | 0, 1e9);"),
        BLOCKS("", "y ~ multi_normal(rep_vector(m, N), identity_matrix(N));")
            LOG_LIK("normal_lpdf(y[n] | m, 1)")};
    for (int i = 0; i < COUNT_OF(models); i++) {
        const json_t *fits = check_points(COMPARE(fit_of(models[i])), (Spreads){2, .own = 1}, ONE_ROW, 0.45);
        assert_true(number_at(fits, "0/elpd_loo") < -700);
    }
}

TEST(cross_validation_names_the_points_beyond_its_bound_and_ranks_nothing) {
    const char *outliers = fit_of("y ~ student_t(1e4, m, 1); m ~ normal(0, 2);");
    const TestRun run = BMOD("compare", outliers, fit_of(own_parameters), "--refits", "0", "--strict");
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "row 4 (");
    assert_contains(run.err, "Give --refits");
    assert_contains(run.out, "cannot be ranked");
}

TEST(cross_validation_by_folds_matches_the_closed_form) {
    const char *fit = fit_of("y ~ normal(m, 10); m ~ normal(0, 5);");
    const json_t *fits = check_points(COMPARE(fit, "--folds", "3"), (Spreads){5, .own = 10}, ITS_FOLD, 0.1);
    int sizes[3] = {0};
    for (int i = 0; i < N; i++) sizes[(int)at_point(fits, i, "fold") - 1]++;
    assert_memory_equal(sizes, ((int[]){4, 4, 4}), sizeof sizes);
    assert_string_equal(
        COMPARE(fit, "--folds", "3").out,
        TEST_RUN("taskset", "1", test_bmod(), "compare", fit, "--folds", "3", "--pointwise", "--json").out);
}

/* No draw from the prior of u comes near enough, so each row takes stepping stones. */
TEST(cross_validation_by_folds_reaches_a_sharp_likelihood) {
    check_points(COMPARE(fit_of(own_parameters), "--folds", "2"), (Spreads){2, .own = 10}, ITS_FOLD, 0.45);
}

TEST(cross_validation_leaves_out_whole_groups) {
    const char *fit = fit_of("y ~ normal(m + a[g], 8); a[g] ~ normal(0, 6); m ~ normal(0, 2);");
    const json_t *fits = check_points(COMPARE(fit, "--leave-out", "g"), (Spreads){2, 6, 8, 0}, ITS_FOLD, 0.3);
    double squares = 0;
    for (int i = 0; i < N; i += 3) {
        assert_int_equal(at_point(fits, i + 2, "fold"), group_of(i) + 1);
        const double sum =
            at_point(fits, i, "elpd") + at_point(fits, i + 1, "elpd") + at_point(fits, i + 2, "elpd");
        squares += pow(sum - number_at(fits, "0/elpd") / 4, 2);
    }
    assert_close(number_at(fits, "0/se_elpd"), sqrt(4 * squares / 3), 1e-10);

    const char *pooled = fit_of("y ~ normal(m, 10); m ~ normal(0, 5);");
    const Spreads sd = {5, .own = 10};
    assert_contains(BMOD("compare", pooled, "--leave-out", "g").err,
                    "give the file that has this one with --data");
    check_points(COMPARE(pooled, fit, "--leave-out", "g", "--folds", "2"), sd, ITS_FOLD, 0.15);
    check_points(COMPARE(pooled, "--leave-out", "g", "--data", rows_file()), sd, ITS_FOLD, 0.15);
}

TEST(cross_validation_leaves_out_the_future) {
    const char *walk =
        fit_of(BLOCKS("vector[N] steps;", "steps ~ normal(0, 5); y ~ normal(m + cumulative_sum(steps), 9);"));
    const json_t *fits =
        check_points(COMPARE(walk, "--future", "row"), (Spreads){2, .own = 9, .step = 5}, THE_FUTURE, 0.1);
    assert_int_equal(number_at(fits, "0/points"), N / 2);

    const char *level = fit_of("y ~ normal(m, 10); m ~ normal(0, 5);");
    fits = check_points(COMPARE(level, "--future", "t", "--after", "1", "--data", rows_file()),
                        (Spreads){5, .own = 10}, THE_FUTURE, 0.15);
    assert_true(number_at(fits, "0/methods/weighted") > 0);
}

TEST(cross_validation_of_an_exact_fit_is_exact) {
    const char *fit =
        FIT("run", test_file("m.bmod", "p ~ discrete([0, 0.5, 1], [1, 2, 1]); y ~ bernoulli(p);"),
            test_file("d.csv", "y\n0\n1\n0\n"));
    const json_t *fits = printed_json(COMPARE(fit, "--future", "row"));
    assert_close(at_point(fits, 0, "elpd"), log(0.25), 1e-12);
    assert_close(at_point(fits, 1, "elpd"), log(0.5), 1e-12);
    assert_close(number_at(BMOD_JSON("compare", fit, "--folds", "3"), "0/elpd"),
                 number_at(BMOD_JSON("compare", fit), "0/elpd_loo"), 1e-12);
}

/* A new site is occupied with the chance 1/2. After a sighting it is so for sure, and after a miss with 1/3.
 */
TEST(cross_validation_sums_out_the_class_of_a_level_given_the_rows_that_are_kept) {
    const char *fit = FIT("run",
                          test_file("m.bmod", "seen ~ bernoulli(present[site] * p); "
                                              "present[site] ~ bernoulli(0.5); p ~ beta(1e8, 1e8);"),
                          test_file("d.csv", "site,seen\na,1\nb,0\na,0\nb,0\n"));
    assert_within(number_at(BMOD_JSON("compare", fit, "--leave-out", "site"), "0/elpd"),
                  log(0.25) + 3 * log(0.75), 1e-3);
    assert_within(number_at(BMOD_JSON("compare", fit, "--future", "row"), "0/elpd"), log(0.5) + log(5.0 / 6),
                  1e-3);
}

/* By Laplace's rule of succession, since all rows are then in one class. */
TEST(cross_validation_refits_a_model_with_a_discrete_parameter_for_all_rows) {
    const char *fit =
        FIT("run", test_file("m.bmod", "y ~ bernoulli(k ? p : 1 - p); k ~ bernoulli(0.3); p ~ beta(1, 1);"),
            test_file("d.csv", "y\n1\n1\n1\n0\n"));
    assert_within(number_at(BMOD_JSON("compare", fit, "--future", "row"), "0/elpd"), log(0.75) + log(0.2),
                  0.12);
}

TEST(cross_validation_refuses_splits_that_cannot_be_made) {
    const char *fit = fit_of("y ~ normal(a[g], 10); a[g] ~ normal(0, 5);");
    assert_contains(BMOD("compare", fit, "--leave-out", "g", "--folds", "5").err, "only 4 levels of g");
    assert_contains(BMOD("compare", fit, "--future", "g").err, "times must be numbers");
    assert_contains(BMOD("compare", fit, "--future", "row", "--after", "12").err, "nothing to predict");
    assert_contains(BMOD("compare", fit, "--leave-out", "h", "--data", test_file("e.csv", "h\n1\n2\n")).err,
                    "no value for row 3");
    assert_contains(BMOD("compare", "tests/analysis/loo/log_lik.csv", "--folds", "2").err,
                    "holds only draws");
    assert_int_equal(BMOD("compare", fit, "--future", "row", "--folds", "2").status, 2);
}

/* With a known coefficient nothing is learnt, so each score is the density of the row's innovation. */
TEST(cross_validation_scores_series_on_the_rows_that_all_their_lags_leave) {
    const char *first = fit_of("y ~ normal(r * y[t - 1], 10); r ~ normal(0.5, 1e-9);");
    const char *second = fit_of("y ~ normal(r * y[t - 2], 10); r ~ normal(0.5, 1e-9);");
    const char *none = fit_of("y ~ normal(r, 10); r ~ normal(0, 1e-9);");
    const TestRun runs[] = {COMPARE(first, second, none), COMPARE(first, second, none, "--folds", "2"),
                            COMPARE(first, second, none, "--future", "t", "--after", "3")};
    for (int r = 0; r < COUNT_OF(runs); r++) {
        for (int f = 0; f < 3; f++) {
            double want = 0;
            for (int i = r < 2 ? 2 : 5; i < N; i++)
                want += log(gsl_ran_gaussian_pdf(y[i] - (f < 2 ? 0.5 * y[i - 1 - f] : 0), 10));
            assert_within(number_at(printed_json(runs[r]), arena_printf(test_arena(), "%d/elpd", f)), want,
                          1e-6);
        }
    }
    assert_contains(BMOD("compare", first, second).out, "--future");
}

TEST(cross_validation_forecasts_a_latent_series) {
    const char *fit =
        fit_of("y ~ normal(level[t], 9); level[t] ~ normal(level[t - 1], 5); before(level) = 0;");
    check_points(COMPARE(fit, "--future", "t"), (Spreads){.own = 9, .step = 5}, THE_FUTURE, 0.1);
}

/* Where x is missing, y has its spread too. The values of x teach its mean, those of rows left out included:
 * that is normal(2, 1 / 2). */
TEST(cross_validation_scores_the_outcome_given_a_modelled_predictor) {
    const char *rows = test_file("d.csv", "x,y\n1,1.1\nNA,4\n3,2.8\n0,0\n4,4.1\n");
    const char *fit =
        FIT("run", test_file("m.bmod", "data x; x ~ normal(m, 1); m ~ normal(0, 1000); y ~ normal(x, 0.1);"),
            rows);
    const char *without = FIT("run", test_file("m.bmod", "y ~ normal(m, 2); m ~ normal(0, 10);"), rows);
    const TestRun runs[] = {COMPARE(fit, without), COMPARE(fit, without, "--folds", "2")};
    for (int r = 0; r < COUNT_OF(runs); r++) {
        assert_within(at_point(printed_json(runs[r]), 0, "elpd"), log(gsl_ran_gaussian_pdf(0.1, 0.1)), 1e-9);
        assert_within(at_point(printed_json(runs[r]), 1, "elpd"), log(gsl_ran_gaussian_pdf(2, sqrt(1.26))),
                      0.3);
    }
}

/* A weight of 2 makes a normal's sd smaller by sqrt(2), but for a constant. */
TEST(cross_validation_keeps_weights_and_censoring_in_its_refits) {
    const char *fit = fit_of("y ~ normal(m, 10) weighted(2); m ~ normal(0, 5);");
    const json_t *fits = printed_json(COMPARE(fit, "--folds", "12"));
    bool all[N];
    memset(all, true, sizeof all);
    assert_within(at_point(fits, 3, "elpd") + log(10 * sqrt(4 * M_PI)),
                  log_density_given((Spreads){5, .own = 10 / sqrt(2)}, 3, all), 0.15);

    /* Being above 0 makes m skew normal, and a second such value then has the chance 2 / 3. */
    fit = FIT("run", test_file("m.bmod", "y ~ normal(m, 1) right_censored(c); m ~ normal(0, 1);"),
              test_file("d.csv", "y,c\n0,1\n0,1\n"));
    assert_within(number_at(BMOD_JSON("compare", fit, "--folds", "2"), "0/elpd"), 2 * log(2.0 / 3), 0.05);
}

/* With this prior and n values up to m, theta is pareto(m, n + 1), and a larger y has the density
 * (n + 1) m^(n + 1) / ((n + 2) y^(n + 2)). The weights alone would give the largest about 1 / y. */
TEST(cross_validation_refits_for_the_point_that_bounds_a_parameter) {
    const char *fit = FIT("run", test_file("m.bmod", "y ~ uniform(0, theta); theta ~ pareto(0.1, 1);"),
                          test_file("d.csv", "y\n1\n3\n2\n4\n2.5\n"));
    const TestRun run = COMPARE(fit);
    assert_string_equal(run.err, "");
    assert_within(at_point(printed_json(run), 3, "elpd"), log(5 * pow(3, 5) / (6 * pow(4, 6))), 0.25);
    assert_int_equal(number_at(printed_json(run), "0/methods/refitted"), 1);
}

/* Without its row the parameter has only a flat prior, so the row has no score. */
TEST(cross_validation_trusts_no_refit_that_is_improper) {
    const char *fit = fit_of(BLOCKS("real last;", "y[1:11] ~ normal(m, 20); y[12] ~ normal(last, 1);"));
    const TestRun run = BMOD("compare", fit);
    assert_contains(run.err, "at 1 of 12 points: row 12");
    assert_contains(run.err, "a flat prior");
}

/* A joint prior cannot be integrated row by row, and some rows' k is low by chance. */
TEST(cross_validation_also_refits_the_likes_of_many_unreliable_points) {
    const char *fit =
        fit_of(BLOCKS("vector[N] u;", "u ~ multi_normal(zeros_vector(N), 100 * identity_matrix(N));"
                                      "y ~ normal(m + u, 4);"));
    const json_t *fits = check_points(COMPARE(fit), (Spreads){2, .own = hypot(10, 4)}, ONE_ROW, 0.25);
    assert_int_equal(number_at(fits, "0/methods/weighted"), 0);
}

/* About one fit of this model in twenty-five has such figures, with an elpd_loo that is too high by 3.7. */
TEST(cross_validation_mends_a_lone_parameter_whose_k_is_low_by_chance) {
    BmodError error;
    Study *study = study_open(
        test_arena(),
        FIT("run", test_file("m.bmod", "y ~ normal(u, 0.1); u ~ normal(0, 10);"), "--set", "y=3"), &error);
    Loo *loo = study_loo(study, &error);
    loo_set_point(loo, 0, 0.4, BY_WEIGHTS, true);
    loo->pareto_k[0] = 0.64;
    loo->p_loo[0] = 0.6;
    loo_conclude(loo);
    assert_true(loo_mend(loo, (Mending){USUAL_REFITS, NULL}, &error));
    assert_within(loo->total_elpd_loo.estimate, log(gsl_ran_gaussian_pdf(3, 10)), 0.3);
}
