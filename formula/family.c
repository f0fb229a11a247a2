#include "formula/family.h"

/* A family's first link is its default. */
static const Likelihood likelihoods[] = {
    {FAMILY_GAUSSIAN, LINK_IDENTITY, "normal($eta, $sigma)"},
    {FAMILY_GAUSSIAN, LINK_LOG, "normal(exp($eta), $sigma)"},
    {FAMILY_STUDENT, LINK_IDENTITY, "student_t($nu, $eta, $sigma)"},
    {FAMILY_STUDENT, LINK_LOG, "student_t($nu, exp($eta), $sigma)"},
    {FAMILY_LOGNORMAL, LINK_IDENTITY, "lognormal($eta, $sigma)"},
    {FAMILY_GAMMA, LINK_LOG, "gamma($shape, $shape / exp($eta))"},
    {FAMILY_BETA, LINK_LOGIT, "beta_proportion(inv_logit($eta), $phi)"},
    {FAMILY_BETA, LINK_PROBIT, "beta_proportion(Phi($eta), $phi)"},
    {FAMILY_BETA, LINK_CLOGLOG, "beta_proportion(inv_cloglog($eta), $phi)"},
    {FAMILY_BERNOULLI, LINK_LOGIT, "bernoulli_logit($eta)"},
    {FAMILY_BERNOULLI, LINK_PROBIT, "bernoulli(Phi($eta))"},
    {FAMILY_BERNOULLI, LINK_CLOGLOG, "bernoulli(inv_cloglog($eta))"},
    {FAMILY_BINOMIAL, LINK_LOGIT, "binomial_logit($trials, $eta)"},
    {FAMILY_BINOMIAL, LINK_PROBIT, "binomial($trials, Phi($eta))"},
    {FAMILY_BINOMIAL, LINK_CLOGLOG, "binomial($trials, inv_cloglog($eta))"},
    {FAMILY_POISSON, LINK_LOG, "poisson_log($eta)"},
    {FAMILY_NEGBINOMIAL, LINK_LOG, "neg_binomial_2_log($eta, $shape)"},
    {FAMILY_ORDINAL, LINK_LOGIT, "ordered_logistic($eta, $cuts)"},
    {FAMILY_ORDINAL, LINK_PROBIT, "ordered_probit($eta, $cuts)"},
};

static const char *choice_at(Arena *arena, const char *choices, int position) {
    for (int i = 0; i < position; i++) choices += strcspn(choices, "|") + 1;
    return arena_strndup(arena, choices, strcspn(choices, "|"));
}

const char *family_name(Arena *arena, Family family) { return choice_at(arena, FAMILY_NAMES, family); }

const char *link_name(Arena *arena, Link link) { return choice_at(arena, LINK_NAMES, link); }

const Likelihood *likelihood_of(Arena *arena, Family family, Link link, BmodError *error) {
    BmodWords links = {0};
    for (const Likelihood *it = likelihoods; it < likelihoods + COUNT_OF(likelihoods); it++) {
        if (it->family != family) continue;
        if (link == LINK_DEFAULT || it->link == link) return it;
        LIST_PUSH(arena, links, link_name(arena, it->link));
    }
    bmod_fail(error, "the family %s takes --link %s, not %s", family_name(arena, family),
              bmod_join(arena, &links, " or "), link_name(arena, link));
    return NULL;
}
