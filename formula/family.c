#include "formula/family.h"

#include "formula/calls.h"
#include "formula/scales.h"

#include <gsl/gsl_cdf.h>
#include <strings.h>

static double cloglog(double p) { return log(-log1p(-p)); }
static double inverse_cloglog(double eta) { return -expm1(-exp(eta)); }

const Link link_identity = {.name = "identity"};
const Link link_log = {"log", log, "log(", ")", exp, .inverse = "exp("};
static const Link link_logit = {"logit", log_odds, "logit(", ")", inverse_log_odds, .inverse = "inv_logit("};
static const Link link_probit = {"probit", gsl_cdf_ugaussian_Pinv, "inv_Phi(",
                                 ")",      gsl_cdf_ugaussian_P,    .saturates = true};
static const Link link_cloglog = {"cloglog", cloglog,         "log(-log1m(",
                                  "))",      inverse_cloglog, .saturates = true};
static const Link link_logm1 = {"logm1", .inverse = "1 + exp("};

/* Those that a family's mean may have. */
static const Link *const links[] = {&link_identity, &link_log, &link_logit, &link_probit, &link_cloglog};

/* The mean of its default prior is about 20. */
static double typical_log_nu(const Scales *scales) {
    (void)scales;
    return 3;
}

#define POSITIVE "<lower=0>", .link = &link_log
/* For one that the times themselves place within a power of ten. */
#define NARROW .spread = "0.4"
#define CHANCE "<lower=0, upper=1>", "beta(1, 1)", .link = &link_logit

static const FamilyParameter sigma = {"sigma", POSITIVE, .choose_prior = scales_noise_prior,
                                      .typical_link = scales_log_noise, .is_noise = true};
static const FamilyParameter nu = {"nu", "<lower=1>", "gamma(2, 0.1) T[1, ]", .link = &link_logm1,
                                   .typical_link = typical_log_nu};
static const FamilyParameter shape = {"shape", POSITIVE, .choose_prior = scales_shape_prior,
                                      .typical_link = scales_log_shape};
static const FamilyParameter count_shape = {"shape", POSITIVE, .choose_prior = scales_count_shape_prior,
                                            .typical_link = scales_log_count_shape};
static const FamilyParameter weibull_shape = {"shape", POSITIVE, .choose_prior = scales_weibull_shape_prior,
                                              .typical_link = scales_log_weibull_shape, NARROW};
static const FamilyParameter phi = {"phi", POSITIVE, .choose_prior = scales_precision_prior,
                                    .typical_link = scales_log_precision};
static const FamilyParameter trials_phi = {"phi", POSITIVE, .choose_prior = scales_count_shape_prior,
                                           .typical_link = scales_log_count_shape};
static const FamilyParameter alpha = {"alpha", NULL, "normal(0, 4)", .link = &link_identity};
static const FamilyParameter beta = {"beta", POSITIVE, .choose_prior = scales_noise_prior,
                                     .typical_link = scales_log_noise};
static const FamilyParameter ndt = {"ndt", POSITIVE, .choose_prior = scales_delay_prior,
                                    .typical_link = scales_log_delay, NARROW};
static const FamilyParameter bs = {"bs", POSITIVE, .choose_prior = scales_separation_prior,
                                   .typical_link = scales_log_separation, NARROW};
static const FamilyParameter bias = {"bias", CHANCE}, zi = {"zi", CHANCE}, hu = {"hu", CHANCE},
                             zoi = {"zoi", CHANCE}, coi = {"coi", CHANCE};

/* A distribution of a chance under each of its links. */
#define OF_CHANCE(before, after) \
    { \
        {&link_logit, before "inv_logit($eta)" after}, {&link_probit, before "Phi($eta)" after}, { \
            &link_cloglog, before "inv_cloglog($eta)" after \
        } \
    }

#define GAMMA "gamma($shape, $shape / exp($eta))"
#define BETA_BINOMIAL "beta_binomial($trials, inv_logit($eta) * $phi, inv_logit(-$eta) * $phi)"
#define ORDERED \
    { \
        {&link_logit, "ordered_logistic($eta, $cuts)"}, { &link_probit, "ordered_probit($eta, $cuts)" } \
    }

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
    {"gamma", OUTCOME_POSITIVE, .likelihoods = {{&link_log, GAMMA}}, .parameters = {&shape}},
    {"beta", OUTCOME_FRACTION, .likelihoods = OF_CHANCE("beta_proportion(", ", $phi)"), .parameters = {&phi}},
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
    {"beta_binomial", OUTCOME_SUCCESSES, .likelihoods = {{&link_logit, BETA_BINOMIAL}},
     .parameters = {&trials_phi}},
    {"ordinal", OUTCOME_CATEGORY, .likelihoods = ORDERED, .cutpoints = "cutpoints"},
    {"cumulative", OUTCOME_CATEGORY, .likelihoods = ORDERED, .cutpoints = "b_Intercept"},
    {"categorical", OUTCOME_NAME, .likelihoods = {{&link_logit, "categorical_logit([0, $eta]')"}},
     .set_scales = scales_about_zero},

    {"exponential", OUTCOME_POSITIVE, .likelihoods = {{&link_log, "exponential(exp(-$eta))"}}},
    {"weibull", OUTCOME_POSITIVE,
     .likelihoods = {{&link_log, "weibull($shape, exp($eta - lgamma(1 + 1 / $shape)))"}},
     .parameters = {&weibull_shape}},
    {"cox", OUTCOME_POSITIVE, .likelihoods = {{&link_log, "spline_hazard($eta, $baseline)"}},
     .has_baseline = true, .set_scales = scales_of_hazard},

    /* The library's location and scale, from the mean and the sd. */
    {"skew_normal", OUTCOME_REAL,
     .likelihoods = {{&link_identity,
                      "skew_normal(\n    $eta - $sigma * $alpha / sqrt(pi() / 2 * (1 + $alpha^2) - $alpha^2),"
                      "\n    $sigma / sqrt(1 - 2 / pi() * $alpha^2 / (1 + $alpha^2)),\n    $alpha)"}},
     .parameters = {&sigma, &alpha}},
    {"exgaussian", OUTCOME_REAL,
     .likelihoods = {{&link_identity, "exp_mod_normal($eta - $beta, $sigma, 1 / $beta)"}},
     .parameters = {&sigma, &beta}},
    {"shifted_lognormal", OUTCOME_POSITIVE,
     .likelihoods = {{&link_identity, "shifted(lognormal($eta, $sigma), $ndt)"}},
     .parameters = {&sigma, &ndt}, .set_scales = scales_of_shifted_log},
    {"wiener", OUTCOME_POSITIVE,
     .likelihoods = {{&link_identity, "wiener_time($dec, $bs, $ndt, $bias, $eta)"}},
     .parameters = {&bs, &ndt, &bias}, .choice = "bernoulli_logit(wiener_log_odds($bs, $bias, $eta))",
     .set_scales = scales_of_drift},

    {"zero_inflated_poisson", OUTCOME_COUNT,
     .likelihoods = {{&link_log, "zero_inflated(poisson_log($eta), $zi)"}}, .parameters = {&zi}},
    {"zero_inflated_negbinomial", OUTCOME_COUNT,
     .likelihoods = {{&link_log, "zero_inflated(neg_binomial_2_log($eta, $shape), $zi)"}},
     .parameters = {&count_shape, &zi}},
    {"zero_inflated_binomial", OUTCOME_SUCCESSES,
     .likelihoods = {{&link_logit, "zero_inflated(binomial_logit($trials, $eta), $zi)"}},
     .parameters = {&zi}},
    {"zero_inflated_beta_binomial", OUTCOME_SUCCESSES,
     .likelihoods = {{&link_logit, "zero_inflated(" BETA_BINOMIAL ", $zi)"}},
     .parameters = {&trials_phi, &zi}},
    {"zero_inflated_beta", OUTCOME_FRACTION,
     .likelihoods = OF_CHANCE("zero_inflated(beta_proportion(", ", $phi), $zi)"), .parameters = {&phi, &zi},
     .has_zeros = true},
    {"zero_one_inflated_beta", OUTCOME_FRACTION,
     .likelihoods = OF_CHANCE("zero_one_inflated(beta_proportion(", ", $phi), $zoi, $coi)"),
     .parameters = {&phi, &zoi, &coi}, .has_zeros = true, .has_ones = true},
    {"hurdle_poisson", OUTCOME_COUNT, .likelihoods = {{&link_log, "hurdle(poisson_log($eta), $hu)"}},
     .parameters = {&hu}},
    {"hurdle_negbinomial", OUTCOME_COUNT,
     .likelihoods = {{&link_log, "hurdle(neg_binomial_2_log($eta, $shape), $hu)"}},
     .parameters = {&count_shape, &hu}},
    {"hurdle_gamma", OUTCOME_POSITIVE, .likelihoods = {{&link_log, "hurdle(" GAMMA ", $hu)"}},
     .parameters = {&shape, &hu}, .has_zeros = true},
    {"hurdle_lognormal", OUTCOME_POSITIVE,
     .likelihoods = {{&link_identity, "hurdle(lognormal($eta, $sigma), $hu)"}}, .parameters = {&sigma, &hu},
     .is_of_logarithm = true, .has_zeros = true},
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

/* R spells two of them Gamma and Beta. */
const Family *family_named(const char *name) {
    for (int i = 0; i < COUNT_OF(families); i++)
        if (name && !strcasecmp(families[i].name, name)) return &families[i];
    return NULL;
}

const Link *link_named(const char *name) {
    for (int i = 0; i < COUNT_OF(links); i++)
        if (bmod_same_word(links[i]->name, name)) return links[i];
    return NULL;
}

const FamilyParameter *family_parameter(const Family *family, const char *name) {
    for (int i = 0; i < MOST_FAMILY_PARAMETERS && family->parameters[i]; i++)
        if (!strcmp(family->parameters[i]->name, name)) return family->parameters[i];
    return NULL;
}

bool family_of_node(const Sample *sample, const Node *node, const Family **family, const Link **link) {
    Arena *arena = sample->arena;
    const BmodWords names = family_names(arena);
    *family = family_named(node->text);
    if (!*family)
        return bmod_fail(sample->error, "%s is no family. The families are %s",
                         text_shown(arena, node->label), bmod_join(arena, &names, ", "));
    FormulaCall call;
    if (!call_match(arena, sample->error, node, "link?", &call)) return false;
    const Node *stated = call_argument(&call, "link");
    *link = stated ? link_named(stated->text) : NULL;
    return !stated || *link || call_fail(&call, "there is no such link");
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
