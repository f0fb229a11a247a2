/* Faults in tails and gradients that have been reported against other systems, each with the others of its
 * kind. The variate is data here, as it is in a real model. */
#include "tests/library/table.h"

#include <math.h>

typedef struct {
    const char *statement; /* of the data y[n] and k[n], which are equal, and the parameter t */
    double y, t, value, slope;
} Fault;

static const Fault faults[] = {
    /* Normal tails beyond the range of erfc, and their ends */
    {"target += normal_lcdf(y[n] | t, 1)", -40, 0, -804.6084420137539, -40.02496884720726},
    {"target += normal_lccdf(y[n] | t, 1)", 9, 0, -43.62814911333212, 9.108523105002869},
    {"target += lognormal_lccdf(exp(y[n]) | t, 1)", 40, 0, -804.6084420137539, 40.02496884720726},
    {"target += normal_lcdf(y[n] + positive_infinity() | t, exp(t))", 0, 1, 0, 0},
    {"target += student_t_lccdf(y[n] - positive_infinity() | t, t, t)", 0, 3, 0, 0},
    {"target += gamma_lcdf(y[n] + positive_infinity() | t, t)", 0, 3, 0, 0},
    {"target += weibull_lccdf(y[n] | t, t)", 0, 3, 0, 0},
    /* Saturated logits */
    {"k[n] ~ bernoulli_logit(t)", 1, 25, -1.3887943864867583e-11, 1.3887943864771144e-11},
    {"k[n] ~ bernoulli_logit(t)", 0, -25, -1.3887943864867583e-11, -1.3887943864771144e-11},
    {"k[n] ~ binomial_logit(1, t)", 1, 25, -1.3887943864867583e-11, 1.3887943864771144e-11},
    {"k[n] ~ bernoulli_logit_glm([[1]], 0, [t]')", 1, 25, -1.3887943864867583e-11, 1.3887943864771144e-11},
    /* Limits of a large shape */
    {"k[n] ~ neg_binomial_2_log(t, 6e16)", 39, 4, -5.229910293787697, -15.598150033144226},
    {"k[n] ~ neg_binomial_2(t, 99999.99999)", 181, 13, -312.0506578791517, 12.921397141448535},
    {"k[n] ~ neg_binomial_2(t, 100000.00001)", 181, 13, -312.0506578791517, 12.921397141448535},
    {"y[n] ~ student_t(1e18, t, 1)", 2, 0, -2.9189385332046727, 2},
    {"y[n] ~ student_t(1e18 + t * t, t, 1)", 2, 0, -2.9189385332046727, 2},
    {"target += 1e4 * log1p(t * y[n])", 1, 9e-5, 0.899959502429836, 9999.100080992711},
    /* Powers of zero */
    {"target += pow(t, y[n])", 2, 0, 0, 0},
    {"target += pow(t, y[n])", 1, 0, 0, 1},
    {"target += pow(t, y[n])", 0, 0, 1, 0},
    {"target += pow(y[n], t)", 0, 1.5, 0, 0},
    {"target += (t + y[n])^2 + (t + y[n])^1 + (t + y[n])^0", 0, 0, 1, 1},
    {"real unused = pow(t + y[n], 0.5); target += t", 0, 0, 0, 1},
    {"target += y[n] > 0 ? pow(t + y[n], 0.5) : t", 0, 0, 0, 1},
    {"real root = pow(t + y[n], 0.5); target += y[n] > 0 ? root : t", 0, 0, 0, 1},
    /* Parameters and variates on the edge of their range */
    {"k[n] ~ bernoulli(t)", 1, 1, 0, 1},
    {"k[n] ~ bernoulli(t)", 0, 0, 0, -1},
    {"k[n] ~ binomial(3, t)", 3, 1, 0, 3},
    {"k[n] ~ binomial(3, t)", 0, 0, 0, -3},
    {"k[n] ~ poisson(t)", 0, 0, 0, -1},
    {"target += poisson_lcdf(k[n] | t)", 0, 0, 0, -1},
    {"target += binomial_lcdf(k[n] | 3, t)", 0, 0, 0, -3},
    {"y[n] ~ gamma(1, t)", 0, 1, 0, 1},
    {"y[n] ~ weibull(1, t)", 0, 1, 0, -1},
    {"target += log_mix(t, y[n], 0)", 1, 0, 0, 1.718281828459045},
    /* Truncation */
    {"k[n] ~ poisson(t) T[1, ]", 1, 2, -1.1614393615711955, -0.6565176427496656},
    {"k[n] ~ poisson(t) T[1, 2]", 1, 2, -0.6931471805599453, -0.25},
    {"y[n] ~ normal(t, 1) T[, 1]", 0.5, 0, -0.8711847541812229, 0.7875999709391783},
    {"y[n] ~ normal(t, 1) T[40, 41]", 40.5, 0, -16.435496519450883, 0.4750311527927363},
};

static const char *repeated(double value) {
    const char *text = TEXT("%g", value);
    for (int i = 1; i < N_SLOTS; i++) text = TEXT("%s, %g", text, value);
    return text;
}

/* As one term, as a loop with a shared parameter, and as a loop with a parameter in each row. */
static const char *source_of(const Fault *fault) {
    return TEXT("data { int N; vector[N] y; array[N] int k; }\n"
                "parameters { real form; real single; real shared; vector[N] each; }\n"
                "model {\n"
                "  if (form == 0) { int n = 1; real t = single; %s; }\n"
                "  if (form == 1) for (n in 1:N) { real t = shared; %s; }\n"
                "  if (form == 2) for (n in 1:N) { real t = each[n]; %s; }\n"
                "}",
                fault->statement, fault->statement, fault->statement);
}

static bool is_near(double got, double want) {
    return fabs(got - want) <= (want == 0 ? 1e-14 : 1e-10 * fabs(want));
}

static int check_fault(const Fault *fault, const char *disabled) {
    const char *data =
        TEXT("{\"N\": %d, \"y\": [%s], \"k\": [%s]}", N_SLOTS, repeated(fault->y), repeated(trunc(fault->y)));
    TestModel *model = TEST_MODEL(source_of(fault), .data = data, .disabled = disabled);
    double point[3 + N_SLOTS];
    for (int i = 1; i < COUNT_OF(point); i++) point[i] = fault->t;
    for (int form = 0; form < 3; form++) {
        point[0] = form;
        if (test_evaluate(model, point) != BMOD_OK) fail_msg("%s: %s", fault->statement, model->error.text);
        double n_terms = form ? N_SLOTS : 1, value = model->log_density / n_terms, slope = 0;
        for (int i = 0; i < model->dimension; i++) slope += model->gradient[i] / n_terms;
        if (is_near(value, fault->value) && is_near(slope, fault->slope)) continue;
        print_error("%s at y = %g, t = %g is %.17g with slope %.17g (form %d, %s disabled)\n",
                    fault->statement, fault->y, fault->t, value, slope, form,
                    disabled ? disabled : "nothing");
        return 1;
    }
    return 0;
}

TEST(univariate_tails_and_edges) {
    int n_faults = 0;
    for (int i = 0; i < COUNT_OF(faults); i++)
        n_faults += check_fault(faults + i, NULL) + check_fault(faults + i, "all");
    assert_int_equal(n_faults, 0);
}

/* The tables hold only functions of scalars. 3F2(1, 1, 1; 2, 2; z) = Li_2(z) / z, and 0F0 is the exponential.
 */
TEST(univariate_hypergeometric_series) {
    TestModel *model = TEST_MODEL(
        "parameters { vector[3] a; vector[2] b; real z; }\n"
        "model { target += hypergeometric_3F2(a, b, z) + hypergeometric_pFq(a[1:0], b[1:0], z); }");
    test_gradient_by_differences(model, (double[]){1, 1, 1, 2, 2, 0.5}, 1e-7);
    assert_close(model->log_density, M_PI * M_PI / 6 - M_LN2 * M_LN2 + exp(0.5), 1e-14);
}

TEST(univariate_small_logs_survive_a_sum_that_is_scaled_later) {
    TestModel *model =
        TEST_MODEL("data { int N; } parameters { vector[N] x; } model { target += log(sum(log1p(x))); }",
                   .data = TEXT("{\"N\": %d}", N_SLOTS));
    double point[N_SLOTS];
    for (int i = 0; i < N_SLOTS; i++) point[i] = 1e-18;
    assert_int_equal(test_evaluate(model, point), BMOD_OK);
    assert_close(model->log_density, log(N_SLOTS * 1e-18), 1e-14);
}
