/* The optimised `generate` against the program as written: values, random numbers, and failures. */
#include "tests/support/model.h"

#include <math.h>

static const char SOURCE[] =
    "transformed data { int N = 43; vector[N] x = linspaced_vector(N, -1, 1); array[N] int y;\n"
    "  for (n in 1:N) y[n] = n % 5; }\n"
    "parameters { real a; real s; }\n"
    "transformed parameters { vector[N] mu = exp(a * x); }\n"
    "generated quantities { vector[N] terms; array[N] int z; array[N] real u; array[N] real v; vector[N] w;\n"
    "  for (n in 1:N) terms[n] = poisson_lpmf(y[n] | mu[n]) + normal_lpdf(x[n] | a, s - x[n]);\n"
    "  for (n in 1:N) z[n] = x[n] > 0.2 ? bernoulli_logit_rng(log1p(mu[n])) : -1;\n"
    "  for (n in 1:N) { u[n] = normal_rng(tanh(mu[n]), 1); v[n] = exponential_rng(mu[n]); }\n"
    "  for (n in 1:N) w[n] = lognormal_rng(log(mu[n]), 2); }\n";

static void assert_same_draw(TestOptions options, const double *point, BmodStatus status) {
    TestModel *want = test_model(SOURCE, (TestOptions){.disabled = "all"}),
              *got = test_model(SOURCE, options);
    assert_int_equal(test_generate(want, point), status);
    assert_int_equal(test_generate(got, point), status);
    if (status != BMOD_OK) assert_string_equal(got->error.text, want->error.text);
    for (int64_t i = 0; i < want->instance->n_values; i++) {
        if (isnan(want->draw[i]))
            assert_true(isnan(got->draw[i]));
        else
            assert_close(got->draw[i], want->draw[i], 1e-12);
    }
}

TEST(vectorised_generate_draws_the_same_numbers) {
    assert_same_draw((TestOptions){0}, (double[]){0.7, 1.5}, BMOD_OK);
    assert_same_draw((TestOptions){.uses_c = true}, (double[]){0.7, 1.5}, BMOD_OK);
}

TEST(vectorised_generate_names_the_same_failure) {
    assert_same_draw((TestOptions){0}, (double[]){0.7, 0.5}, BMOD_REJECT);
    assert_same_draw((TestOptions){.uses_c = true}, (double[]){0.7, 0.5}, BMOD_REJECT);
}
