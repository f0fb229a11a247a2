/* formula/family.h: families and links, and the outcomes that suit them. */
#ifndef BMOD_FORMULA_FAMILY_H
#define BMOD_FORMULA_FAMILY_H

#include "formula/factors.h"

#define FAMILY_NAMES "gaussian|student|lognormal|gamma|beta|bernoulli|binomial|poisson|negbinomial|ordinal"
#define LINK_NAMES "identity|log|logit|probit|cloglog"

typedef enum {
    FAMILY_DEFAULT = -1,
    FAMILY_GAUSSIAN,
    FAMILY_STUDENT,
    FAMILY_LOGNORMAL,
    FAMILY_GAMMA,
    FAMILY_BETA,
    FAMILY_BERNOULLI,
    FAMILY_BINOMIAL,
    FAMILY_POISSON,
    FAMILY_NEGBINOMIAL,
    FAMILY_ORDINAL,
} Family;

static inline bool family_is_discrete(Family family) { return family >= FAMILY_BERNOULLI; }
/* Whether its outcome has a unit. */
static inline bool family_is_measured(Family family) { return family <= FAMILY_GAMMA; }

typedef enum { LINK_DEFAULT = -1, LINK_IDENTITY, LINK_LOG, LINK_LOGIT, LINK_PROBIT, LINK_CLOGLOG } Link;

typedef struct {
    Family family;
    Link link;
    /* With $eta for the linear predictor, and likewise $trials, $cuts, $sigma, $nu, $shape and $phi. */
    const char *distribution;
} Likelihood;

const char *family_name(Arena *arena, Family family);
const char *link_name(Arena *arena, Link link);
/* NULL, with a message, if the family does not take that link. */
const Likelihood *likelihood_of(Arena *arena, Family family, Link link, BmodError *error);

typedef struct {
    const Likelihood *likelihood;
    const Value *outcome, *trials;
    int n_categories;   /* of an ordinal outcome */
    const char *coding; /* what its numbers stand for, or NULL */
} Response;

/* response.c. Fails if the outcome does not suit the family. */
bool response_of(const Sample *sample, Family family, Link link, Response *response);

#endif
