#include "tests/course/course.h"

#include "runtime/random.h"

#include <math.h>
#include <sched.h>

static const char *fit_of(const char *model, const char *data) {
    return FIT("run", test_file("model.bmod", model), test_file("data.json", data));
}

/* The stated error must be below `largest_error`, and must account for the true one. */
static void assert_evidence(const char *fit, double want, double largest_error) {
    const json_t *result = BMOD_JSON("evidence", fit);
    assert_within(number_at(result, "0/error"), 0, largest_error);
    assert_within(number_at(result, "0/log_evidence"), want, 4 * number_at(result, "0/error") + 1e-7);
}

static void assert_refused(TestRun run, const char *reason) {
    assert_int_equal(run.status, 1);
    assert_string_equal(run.out, "");
    assert_contains(run.err, reason);
}

TEST(evidence_keeps_the_constants_of_the_likelihood) {
    assert_evidence(
        fit_of("parameters { real<lower=0, upper=1> p; } model { p ~ beta(1, 1); 2 ~ binomial(10, p); }",
               "{}"),
        -2.3978953, 0.002);
}

TEST(evidence_renormalises_a_half_prior) {
    assert_evidence(
        fit_of("parameters { real<lower=0> m; } model { m ~ normal(0, 1); 0 ~ normal(m, 1); }", "{}"),
        -1.2655121, 0.005);
    assert_evidence(fit_of("parameter real<lower=0> m; m ~ normal(0, 1); y ~ normal(m, 1);", "{\"y\": 0}"),
                    -1.2655121, 0.005);
}

/* A likelihood that is constant leaves the integral of the priors, which is 1. */
static void assert_normalised(const char *parameters, const char *priors, double largest_error) {
    const char *model =
        arena_printf(test_arena(), "data { real y; } parameters { %s } model { %s y ~ normal(0, 1); }",
                     parameters, priors);
    assert_evidence(fit_of(model, "{\"y\": 0}"), -log(2 * M_PI) / 2, largest_error);
}

TEST(evidence_has_the_constant_of_the_lkj_prior) {
    assert_normalised("corr_matrix[2] R;", "R ~ lkj_corr(1);", 0.005);
    assert_normalised("cholesky_factor_corr[4] L;", "L ~ lkj_corr_cholesky(2);", 0.01);
}

TEST(evidence_integrates_skewed_and_heavy_tailed_posteriors) {
    assert_normalised("vector<lower=0>[40] x;", "x ~ gamma(0.5, 1);", 0.03);
    assert_normalised("vector[10] x;", "x ~ student_t(2, 0, 1);", 0.02);
    assert_normalised("simplex[5] w;", "w ~ dirichlet([0.5, 1, 2, 3, 9]');", 0.01);
}

/* With y ~ normal(a, 1) and a ~ normal(0, tau), each y is normal(0, sqrt(1 + tau^2)), and tau is summed by
 * the midpoint rule. */
static double hierarchical_evidence(const double *y, int n) {
    double squares = 0, sum = 0;
    for (int i = 0; i < n; i++) squares += y[i] * y[i];
    for (int step = 0; step < 10000; step++) {
        const double tau = (step + 0.5) / 1000, variance = 1 + tau * tau;
        sum += sqrt(2 / M_PI) * exp(-tau * tau / 2 - n * log(variance) / 2 - squares / (2 * variance) + n) /
               1000;
    }
    return log(sum) - n - n * log(2 * M_PI) / 2;
}

TEST(evidence_sees_through_the_funnel_of_a_hierarchical_prior) {
    enum { N = 200 };
    double y[N];
    BmodRandom random = bmod_random_new(1, 1, BMOD_STREAM_MODEL);
    bmod_random_normals(&random, y, N);
    const char *data = "{\"y\": [";
    for (int i = 0; i < N; i++)
        data = arena_printf(test_arena(), "%s%.17g%s", data, y[i] *= 1.1, i + 1 < N ? "," : "]}");
    assert_evidence(fit_of("y ~ normal(a[row], 1); a[row] ~ normal(0, tau); tau ~ normal(0, 1);", data),
                    hierarchical_evidence(y, N), 0.02);
    assert_evidence(
        fit_of("y ~ normal(tau * z[row], 1); z[row] ~ normal(0, 1); tau ~ normal(0, 1) T[0, ];", data),
        hierarchical_evidence(y, N), 0.02);
}

TEST(evidence_is_exact_without_continuous_parameters) {
    const char *data = "{\"y\": 2}";
    const json_t *result =
        BMOD_JSON("evidence", fit_of("p ~ discrete([0, 0.25, 0.5], [1, 1, 2]); y ~ binomial(3, p);", data),
                  fit_of("y ~ binomial(3, 0.5);", data),
                  fit_of("data { int y; } model { y ~ binomial(3, 0.25); }", data), "--prior-odds", "1,1,2");
    const double evidences[] = {9.0 / 64 / 4 + 3.0 / 8 / 2, 3.0 / 8, 9.0 / 64};
    for (size_t f = 0; f < 3; f++) {
        assert_true(json_is_true(json_object_get(json_array_get(result, f), "exact")));
        assert_close(number_at(json_array_get(result, f), "log_evidence"), log(evidences[f]), 1e-12);
    }
    assert_close(number_at(result, "1/bayes_factor"), evidences[1] / evidences[2], 1e-12);
    assert_close(number_at(result, "0/probability"),
                 evidences[0] / (evidences[0] + evidences[1] + 2 * evidences[2]), 1e-12);
}

TEST(evidence_sums_out_a_discrete_parameter) {
    assert_evidence(fit_of("k ~ bernoulli(0.3); m ~ normal(0, 1); y ~ normal(m + 2 * k, 1);", "{\"y\": 0}"),
                    log((0.7 + 0.3 * exp(-1)) / sqrt(4 * M_PI)), 0.005);
}

TEST(evidence_is_of_the_outcome_as_it_stands_in_the_data) {
    const double want = -log(3) - pow(log(3), 2) / 4 - log(4 * M_PI) / 2;
    assert_evidence(fit_of("log(y) ~ normal(m, 1); m ~ normal(0, 1);", "{\"y\": 3}"), want, 0.001);
    assert_evidence(fit_of("log(y) ~ normal(m, sqrt(2)); m ~ discrete([0]);", "{\"y\": 3}"), want, 0);
}

TEST(evidence_refuses_what_it_cannot_stand_behind) {
    const char *proper = "y ~ normal(m, 1); m ~ normal(0, 1);", *fit = fit_of(proper, "{\"y\": 1}");
    assert_refused(BMOD("evidence", fit, fit_of(proper, "{\"y\": 2}")), "cannot compare");
    assert_refused(BMOD("evidence", fit_of("y ~ normal(m, 1); parameter m;", "{\"y\": 1}")), "'m'");
    const char *model = test_file("proper.bmod", proper);
    assert_refused(BMOD("evidence", FIT("run", model, "--set", "y=1", "--prior")), "--prior");
    assert_refused(BMOD("evidence", FIT("run", model, "--set", "y=1", "--draws", "20")), "draws");
    const char *two_modes =
        test_file("modes.bmod", "parameter real m; y ~ normal(m * m, 0.1); m ~ normal(0, 3);");
    const char *in_one = test_file("init.json", "{\"m\": 2}");
    assert_refused(BMOD("evidence", FIT("run", two_modes, "--set", "y=4", "--init", in_one)), "a mode");
    assert_int_equal(BMOD("evidence", fit, "--prior-odds", "1,2").status, 2);
}

static void restore_cores(void *cores) { sched_setaffinity(0, sizeof(cpu_set_t), cores); }

TEST(evidence_is_the_same_on_one_core) {
    const char *fit = fit_of("y ~ normal(a[row], 1); a[row] ~ normal(0, tau); tau ~ normal(0, 1);",
                             "{\"y\": [1, -2, 0.5]}");
    const char *on_all = BMOD("evidence", fit, "--json").out;
    cpu_set_t *cores = ARENA_NEW(test_arena(), cpu_set_t), one;
    sched_getaffinity(0, sizeof *cores, cores);
    test_defer(restore_cores, cores);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    assert_contains(on_all, "log_evidence");
    assert_string_equal(BMOD("evidence", fit, "--json").out, on_all);
}
