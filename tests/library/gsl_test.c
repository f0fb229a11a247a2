/* The common densities against GSL's, at seeded arguments. */
#include "tests/support/model.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>

/* x is real, a, b and y are positive, p is a probability, and k <= 12 and z <= 1 are counts. */
#define DENSITIES(X) \
    X("normal_lpdf(x | a, b)", gsl_ran_gaussian_pdf(x - a, b)) \
    X("student_t_lpdf(x | y, a, b)", gsl_ran_tdist_pdf((x - a) / b, y) / b) \
    X("cauchy_lpdf(x | a, b)", gsl_ran_cauchy_pdf(x - a, b)) \
    X("logistic_lpdf(x | a, b)", gsl_ran_logistic_pdf(x - a, b)) \
    X("double_exponential_lpdf(x | a, b)", gsl_ran_laplace_pdf(x - a, b)) \
    X("lognormal_lpdf(y | x, b)", gsl_ran_lognormal_pdf(y, x, b)) \
    X("exponential_lpdf(y | b)", gsl_ran_exponential_pdf(y, 1 / b)) \
    X("gamma_lpdf(y | a, b)", gsl_ran_gamma_pdf(y, a, 1 / b)) \
    X("inv_gamma_lpdf(y | a, b)", gsl_ran_gamma_pdf(1 / y, a, 1 / b) / (y * y)) \
    X("chi_square_lpdf(y | a)", gsl_ran_chisq_pdf(y, a)) \
    X("weibull_lpdf(y | a, b)", gsl_ran_weibull_pdf(y, b, a)) \
    X("beta_lpdf(p | a, b)", gsl_ran_beta_pdf(p, a, b)) \
    X("uniform_lpdf(p | -a, 1 + b)", gsl_ran_flat_pdf(p, -a, 1 + b)) \
    X("bernoulli_lpmf(z | p)", gsl_ran_bernoulli_pdf(z, p)) \
    X("bernoulli_logit_lpmf(z | x)", gsl_ran_bernoulli_pdf(z, 1 / (1 + exp(-x)))) \
    X("binomial_lpmf(k | 12, p)", gsl_ran_binomial_pdf(k, p, 12)) \
    X("binomial_logit_lpmf(k | 12, x)", gsl_ran_binomial_pdf(k, 1 / (1 + exp(-x)), 12)) \
    X("poisson_lpmf(k | a)", gsl_ran_poisson_pdf(k, a)) \
    X("poisson_log_lpmf(k | x)", gsl_ran_poisson_pdf(k, exp(x))) \
    X("neg_binomial_2_lpmf(k | a, b)", gsl_ran_negative_binomial_pdf(k, b / (a + b), b)) \
    X("neg_binomial_2_log_lpmf(k | x, b)", gsl_ran_negative_binomial_pdf(k, b / (exp(x) + b), b))

#define AS_ITEM(call, density) ", " call
#define AS_LOG(call, density) log(density),

TEST(common_densities_are_those_of_gsl) {
    TestModel *model = TEST_MODEL("parameters { real x, a, b, y, p, count; }\n"
                                  "generated quantities { int k = to_int(count), z = k % 2;\n"
                                  "  row_vector[22] logs = [0" DENSITIES(AS_ITEM) "]; }",
                                  .data = NULL);
    unsigned short state[3] = {2, 7, 1};
    for (int trial = 0; trial < 200; trial++) {
        double x = 6 * erand48(state) - 3, a = 0.3 + 3 * erand48(state), b = 0.5 + 4 * erand48(state);
        double y = 0.2 + 2 * erand48(state), p = 0.01 + 0.98 * erand48(state);
        unsigned k = (unsigned)trial % 13, z = k % 2;
        const double expected[] = {0, DENSITIES(AS_LOG)};
        assert_int_equal(test_generate(model, (double[]){x, a, b, y, p, k}), BMOD_OK);
        for (int i = 1; i < COUNT_OF(expected); i++)
            assert_close(test_drawn(model, "logs")[i], expected[i], 1e-11);
    }
}
