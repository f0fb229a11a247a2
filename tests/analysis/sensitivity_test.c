#include "tests/course/course.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static const char normal_mean[] =
    "y ~ normal(mu, s); mu ~ normal(0, w); w = (1 + 1) * (0.5); // the prior's scale\n";

static const char *normal_fit(const char *y, const char *s) {
    return FIT("run", test_file("m.bmod", normal_mean), "--set", y, "--set", s, "--draws", "5000");
}

static const char *diagnosis_of(const json_t *result) {
    return json_string_value(
        json_object_get(json_array_get(json_object_get(result, "variables"), 0), "diagnosis"));
}

/* The cumulative Jensen-Shannon distance between normals, by its definition, over the range of 20,000 draws.
 */
static double distance_between(double mean, double sd, double other_mean, double other_sd) {
    double divergence = 0, bound = 0;
    for (int i = -400; i <= 400; i++) {
        const double x = mean + sd * i / 100;
        const double p = gsl_cdf_gaussian_P(x - mean, sd), q = gsl_cdf_gaussian_P(x - other_mean, other_sd);
        divergence += p * log2(2 * p / (p + q)) + q * log2(2 * q / (p + q));
        bound += p + q;
    }
    return sqrt(divergence / bound);
}

/* With the prior to the power a and the likelihood to b, the precision is a + b and the mean y b / (a + b).
 */
TEST(sensitivity_matches_a_conjugate_posterior) {
    const json_t *result = BMOD_JSON("sensitivity", normal_fit("y=2", "s=1"));
    assert_int_equal(json_array_size(json_object_get(result, "variables")), 1);
    for (int p = 1; p <= 3; p++) {
        const double power = number_at(result, arena_printf(test_arena(), "powers/%d", p));
        assert_within(number_at(result, arena_printf(test_arena(), "variables/0/prior/mean/%d", p)),
                      2 / (1 + power), 0.04);
        assert_within(number_at(result, arena_printf(test_arena(), "variables/0/likelihood/mean/%d", p)),
                      2 * power / (1 + power), 0.04);
        assert_within(number_at(result, arena_printf(test_arena(), "variables/0/prior/sd/%d", p)),
                      1 / sqrt(1 + power), 0.04);
    }
    const double want = fmax(distance_between(1, sqrt(0.5), 2 / 2.01, 1 / sqrt(2.01)),
                             distance_between(-1, sqrt(0.5), -2 / 2.01, 1 / sqrt(2.01))) /
                        log2(1.01);
    assert_within(number_at(result, "variables/0/prior/distance"), want, 0.1 * want);
    assert_string_equal(diagnosis_of(result), "possible conflict");
}

TEST(sensitivity_tells_a_weak_prior_from_a_dominant_one) {
    assert_string_equal(diagnosis_of(BMOD_JSON("sensitivity", normal_fit("y=0.5", "s=0.05"))), "");
    assert_string_equal(diagnosis_of(BMOD_JSON("sensitivity", normal_fit("y=0.5", "s=20"))),
                        "prior dominates");
}

TEST(sensitivity_leaves_hierarchical_priors_alone) {
    const char *data = test_file("d.json", "{\"y\": [-3, 1, 0.5, 2, -1, 4, -2, 0]}");
    static const char *const models[] = {
        "y ~ normal(a[row], 1); a[row] ~ normal(0, tau); tau ~ uniform(0, 50);",
        "y ~ normal(tau * z[row], 1); z[row] ~ normal(0, 1); tau ~ uniform(0, 50);"};
    for (int m = 0; m < COUNT_OF(models); m++) {
        const json_t *result =
            BMOD_JSON("sensitivity", FIT("run", test_file("m.bmod", models[m]), data), "--variables", "tau");
        assert_true(json_is_true(json_object_get(result, "holds_hierarchical_priors")));
        assert_within(number_at(result, "variables/0/prior/distance"), 0, 1e-9);
    }
}

/* m is well determined and independent of the others, whose priors make the weights noisy. */
TEST(sensitivity_does_not_take_noise_for_a_finding) {
    const char *model =
        test_file("m.stan", "data { real y; } parameters { real m; vector[400] others; }\n"
                            "model { m ~ normal(0, 100); others ~ normal(0, 1); y ~ normal(m, 1); }");
    const json_t *result =
        BMOD_JSON("sensitivity", FIT("run", model, "--set", "y=0", "--draws", "200"), "--variables", "m");
    assert_string_equal(diagnosis_of(result), "unknown");
}

TEST(sensitivity_is_exact_for_a_table_of_states) {
    const char *fit =
        FIT("run", test_file("m.bmod", "p ~ discrete([0, 0.25, 0.5], [1, 4, 1]); y ~ bernoulli(p);"), "--set",
            "y=1");
    const json_t *result = BMOD_JSON("sensitivity", fit);
    assert_close(number_at(result, "variables/0/prior/mean/0"),
                 (2 * 0.25 * 0.25 + 0.5 * 0.5) / (2 * 0.25 + 0.5), 1e-12);
    assert_close(number_at(result, "variables/0/likelihood/mean/4"),
                 (4 * pow(0.25, 3) + pow(0.5, 3)) / (4 * 0.0625 + 0.25), 1e-12);
}

static void assert_refit(const json_t *refit, double y, double s, double w) {
    const double variance = s * s + w * w;
    assert_within(statistic_of(refit, "mu", "mean"), y * w * w / variance, 0.05);
    assert_within(number_at(refit, "log_evidence"), -y * y / (2 * variance) - log(2 * M_PI * variance) / 2,
                  0.002);
}

TEST(sensitivity_varies_a_constant_or_a_datum) {
    const char *fit = normal_fit("y=2", "s=1");
    assert_refit(json_array_get(BMOD_JSON("sensitivity", fit, "--vary", "w=1,3e0"), 1), 2, 1, 3);
    assert_refit(json_array_get(BMOD_JSON("sensitivity", fit, "--vary", "s=1,0.5"), 1), 2, 0.5, 1);
    const json_t *of_other_data = json_array_get(BMOD_JSON("sensitivity", fit, "--vary", "y=2,-1"), 1);
    assert_refit(of_other_data, -1, 1, 1);
    assert_true(json_is_null(json_object_get(of_other_data, "bayes_factor")));

    const char *blocks = test_file(
        "m.stan", "data { real y; } transformed data { real w = (1), s; s <- 2; } parameters { real mu; }\n"
                  "model { mu ~ normal(0, w); y ~ normal(mu, s); }");
    assert_refit(
        json_array_get(BMOD_JSON("sensitivity", FIT("run", blocks, "--set", "y=2"), "--vary", "w=0.5"), 0), 2,
        2, 0.5);

    assert_refit(
        json_array_get(BMOD_JSON("sensitivity", FIT("run", blocks, "--set", "y=2"), "--vary", "s=3"), 0), 2,
        3, 1);

    assert_contains(BMOD("sensitivity", FIT("run", blocks, "--set", "y=2", "--prior"), "--vary", "w=2").err,
                    "--prior");
    assert_contains(BMOD("sensitivity", fit, "--vary", "mu=1").err, "cannot vary 'mu'");
    assert_contains(BMOD("sensitivity", fit, "--vary", "w=1,-1").err, "with w=-1");
    assert_int_equal(BMOD("sensitivity", fit, "--vary", "w=1;").status, 2);
}

TEST(sensitivity_varies_an_exact_fit) {
    const char *fit =
        FIT("run", test_file("m.bmod", "k ~ bernoulli(q); q = 0.5; y ~ bernoulli(k ? 0.9 : 0.2);"), "--set",
            "y=1");
    const json_t *refit = json_array_get(BMOD_JSON("sensitivity", fit, "--vary", "q=0.5,0.1"), 1);
    assert_close(statistic_of(refit, "k", "mean"), 0.09 / 0.27, 1e-12);
    assert_close(number_at(refit, "bayes_factor"), 0.27 / 0.55, 1e-12);
}

TEST(sensitivity_draws_its_results) {
    const char *fit = normal_fit("y=2", "s=1"), *path = test_path("figure.svg");
    assert_contains(BMOD("sensitivity", fit, "--plot", path).out, "possible conflict");
    assert_contains(test_read(path), "Prior scaled");
    assert_contains(BMOD("sensitivity", fit, "--vary", "w=1,2", "--plot", path).out, "bayes_factor");
    assert_contains(test_read(path), "w=2");
    assert_int_equal(BMOD("sensitivity", fit, "--plot", test_path("m.bmod")).status, 1);
    assert_string_equal(test_read(test_path("m.bmod")), normal_mean);
}
