#include "formula/family.h"

#include "formula/scales.h"

#include <gsl/gsl_cdf.h>

static double logit(double p) { return log(p) - log1p(-p); }
static double cloglog(double p) { return log(-log1p(-p)); }

const Link link_identity = {.name = "identity"};
const Link link_log = {"log", log, "log(", ")", .saturates = false};
static const Link link_logit = {"logit", logit, "logit(", ")", .saturates = false};
static const Link link_probit = {"probit", gsl_cdf_ugaussian_Pinv, "inv_Phi(", ")", .saturates = true};
static const Link link_cloglog = {"cloglog", cloglog, "log(-log1m(", "))", .saturates = true};

static const Link *const links[] = {&link_identity, &link_log, &link_logit, &link_probit, &link_cloglog};

static const FamilyParameter sigma = {"sigma", "<lower=0>", .choose_prior = scales_noise_prior,
                                      .is_noise = true};
static const FamilyParameter nu = {"nu", "<lower=1>", .prior = "gamma(2, 0.1) T[1, ]"};
static const FamilyParameter shape = {"shape", "<lower=0>", .choose_prior = scales_shape_prior};
static const FamilyParameter count_shape = {"shape", "<lower=0>", .choose_prior = scales_count_shape_prior};
static const FamilyParameter phi = {"phi", "<lower=0>", .choose_prior = scales_precision_prior};

/* --help lists them in this order, which has no other meaning. */
static const Family families[] = {
    {"gaussian", OUTCOME_REAL,
     .likelihoods = {{&link_identity, "normal($eta, $sigma)"}, {&link_log, "normal(exp($eta), $sigma)"}},
     .parameters = {&sigma}},
    {"student", OUTCOME_REAL,
     .likelihoods = {{&link_identity, "student_t($nu, $eta, $sigma)"},
                     {&link_log, "student_t($nu, exp($eta), $sigma)"}},
     .parameters = {&sigma, &nu}},
    {"lognormal", OUTCOME_POSITIVE, .likelihoods = {{&link_identity, "lognormal($eta, $sigma)"}},
     .parameters = {&sigma}, .is_of_logarithm = true},
    {"gamma", OUTCOME_POSITIVE, .likelihoods = {{&link_log, "gamma($shape, $shape / exp($eta))"}},
     .parameters = {&shape}},
    {"beta", OUTCOME_FRACTION,
     .likelihoods = {{&link_logit, "beta_proportion(inv_logit($eta), $phi)"},
                     {&link_probit, "beta_proportion(Phi($eta), $phi)"},
                     {&link_cloglog, "beta_proportion(inv_cloglog($eta), $phi)"}},
     .parameters = {&phi}},
    {"bernoulli", OUTCOME_BINARY,
     .likelihoods = {{&link_logit, "bernoulli_logit($eta)"},
                     {&link_probit, "bernoulli(Phi($eta))"},
                     {&link_cloglog, "bernoulli(inv_cloglog($eta))"}}},
    {"binomial", OUTCOME_SUCCESSES,
     .likelihoods = {{&link_logit, "binomial_logit($trials, $eta)"},
                     {&link_probit, "binomial($trials, Phi($eta))"},
                     {&link_cloglog, "binomial($trials, inv_cloglog($eta))"}},
     .without_trials = "bernoulli"}, /* as in R's glm */
    {"poisson", OUTCOME_COUNT, .likelihoods = {{&link_log, "poisson_log($eta)"}}},
    {"negbinomial", OUTCOME_COUNT, .likelihoods = {{&link_log, "neg_binomial_2_log($eta, $shape)"}},
     .parameters = {&count_shape}},
    {"ordinal", OUTCOME_CATEGORY,
     .likelihoods = {{&link_logit, "ordered_logistic($eta, $cuts)"},
                     {&link_probit, "ordered_probit($eta, $cuts)"}}},
};

BmodWords family_names(Arena *arena) {
    BmodWords names = {0};
    for (int i = 0; i < COUNT_OF(families); i++) LIST_PUSH(arena, names, families[i].name);
    return names;
}

BmodWords link_names(Arena *arena) {
    BmodWords names = {0};
    for (int i = 0; i < COUNT_OF(links); i++) LIST_PUSH(arena, names, links[i]->name);
    return names;
}

const Family *family_named(const char *name) {
    for (int i = 0; i < COUNT_OF(families); i++)
        if (bmod_same_word(families[i].name, name)) return &families[i];
    return NULL;
}

const Link *link_named(const char *name) {
    for (int i = 0; i < COUNT_OF(links); i++)
        if (bmod_same_word(links[i]->name, name)) return links[i];
    return NULL;
}

const Likelihood *likelihood_of(Arena *arena, const Family *family, const Link *link, BmodError *error) {
    BmodWords taken = {0};
    for (const Likelihood *it = family->likelihoods; it < family->likelihoods + MOST_LINKS && it->link;
         it++) {
        if (!link || it->link == link) return it;
        LIST_PUSH(arena, taken, it->link->name);
    }
    bmod_fail(error, "the family %s takes --link %s, not %s", family->name, bmod_join(arena, &taken, " or "),
              link->name);
    return NULL;
}
