#include "parser/bugs.h"

#include <stdbool.h>
#include <string.h>

static const struct {
    const char *name, *arguments, *translation;
    bool has_precision;
} distributions[] = {
    {"dnorm", "mu, tau", "normal(mu, 1 / sqrt(tau))", true},
    {"dlnorm", "mu, tau", "lognormal(mu, 1 / sqrt(tau))", true},
    {"dt", "mu, tau, k", "student_t(k, mu, 1 / sqrt(tau))", true},
    {"dlogis", "mu, tau", "logistic(mu, 1 / tau)", true},
    {"ddexp", "mu, tau", "double_exponential(mu, 1 / tau)", true},
    {"dmnorm", "mu, Omega", "multi_normal_prec(mu, Omega)", false},
    {"dwish", "R, k", "wishart(k, inverse(R))", false},
    {"dbin", "p, n", "binomial(n, p)", false},
    {"dnegbin", "p, r", "neg_binomial(r, p / (1 - p))", false},
    {"dweib", "v, lambda", "weibull(v, lambda^(-1 / v))", false},
    {"dpar", "alpha, c", "pareto(c, alpha)", false},
    {"dmulti", "p, n", "multinomial(p)", false},
    {"dbern", "p", "bernoulli(p)", false},
    {"dbeta", "a, b", "beta(a, b)", false},
    {"dcat", "p", "categorical(p)", false},
    {"dchisqr", "k", "chi_square(k)", false},
    {"ddirch", "alpha", "dirichlet(alpha)", false},
    {"ddirich", "alpha", "dirichlet(alpha)", false},
    {"dexp", "rate", "exponential(rate)", false},
    {"dgamma", "shape, rate", "gamma(shape, rate)", false},
    {"dpois", "lambda", "poisson(lambda)", false},
    {"dunif", "a, b", "uniform(a, b)", false},
};

const char *bugs_advice(Arena *arena, const char *name) {
    for (int i = 0; i < COUNT_OF(distributions); i++)
        if (!strcmp(name, distributions[i].name))
            return arena_printf(arena, "for %s(%s) of BUGS and JAGS, write %s%s", name,
                                distributions[i].arguments, distributions[i].translation,
                                distributions[i].has_precision
                                    ? ". It takes a scale, as R's functions do, and not a precision"
                                    : "");
    return NULL;
}
