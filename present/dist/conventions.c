#include "present/dist/report.h"

#include <string.h>

static const char *const conventions[][2] = {
    {"normal", "sigma is the standard deviation, not the variance or the precision."},
    {"student_t", "sigma is a scale, not the standard deviation."},
    {"cauchy", "sigma is half the interquartile range."},
    {"logistic", "sigma is a scale, not the standard deviation."},
    {"double_exponential", "sigma is a scale, not a rate or the standard deviation."},
    {"skew_normal", "xi and omega are a location and a scale, not the mean and the standard deviation."},
    {"exp_mod_normal", "lambda is the rate of the exponential part, not its mean."},
    {"gumbel", "This is the distribution of a maximum, with the long tail on the right."},
    {"lognormal", "mu and sigma are the mean and the standard deviation of the logarithm."},
    {"exponential", "beta is a rate: the mean is 1 / beta."},
    {"gamma", "alpha is the shape and beta a rate, not a scale."},
    {"inv_gamma", "alpha is the shape and beta a scale: 1 / X is gamma with the rate beta."},
    {"scaled_inv_chi_square", "s is a scale, not its square."},
    {"weibull", "alpha is the shape and sigma a scale, not a rate."},
    {"loglogistic", "alpha is the scale and beta the shape."},
    {"beta",
     "The density is proportional to x^(alpha - 1) (1 - x)^(beta - 1). As a prior it is worth alpha - 1\n"
     "successes and beta - 1 failures on top of a flat one; books that start from beta(0, 0) say alpha and "
     "beta."},
    {"beta_proportion", "mu is the mean, and kappa the sum of the two shapes."},
    {"von_mises",
     "All figures are those of an ordinary number on the turn centred on mu, not circular ones."},
    {"wiener", "This is the time to the upper boundary, given that it is reached first."},
    {"neg_binomial",
     "X counts failures before alpha successes; beta is the odds of success, not its probability."},
    {"neg_binomial_2", "mu is the mean, and the variance is mu + mu^2 / phi."},
    {"neg_binomial_2_log", "eta is the log of the mean mu, and the variance is mu + mu^2 / phi."},
    {"beta_neg_binomial", "X counts failures before r successes."},
    {"hypergeometric", "X counts the successes in n draws from a successes and b failures."},
    {"categorical", "Categories count from 1."},
    {"categorical_logit", "Categories count from 1."},
    {"ordered_logistic", "Categories count from 1, and a larger eta favours the higher ones."},
    {"ordered_probit", "Categories count from 1, and a larger eta favours the higher ones."},
};

const char *convention_of(const char *distribution) {
    for (int i = 0; i < COUNT_OF(conventions); i++)
        if (strcmp(conventions[i][0], distribution) == 0) return conventions[i][1];
    return NULL;
}
