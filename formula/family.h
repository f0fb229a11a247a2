/* formula/family.h: families and links, and the outcomes that suit them. A family is one entry in the table
 * of family.c. */
#ifndef BMOD_FORMULA_FAMILY_H
#define BMOD_FORMULA_FAMILY_H

#include "formula/factors.h"

typedef struct Response Response;
typedef struct Scales Scales; /* see scales.h */

typedef struct {
    const char *name;
    /* Its function of the mean, and the text on either side of the argument. NULL for the identity. */
    double (*apply)(double mean);
    const char *opening, *closing;
    bool saturates; /* a moderate linear predictor makes a probability exactly 0 or 1 */
} Link;

extern const Link link_identity, link_log;

typedef enum {
    OUTCOME_REAL,
    OUTCOME_POSITIVE,
    OUTCOME_FRACTION,
    OUTCOME_BINARY,
    OUTCOME_SUCCESSES, /* among trials */
    OUTCOME_COUNT,
    OUTCOME_CATEGORY, /* ordered */
} OutcomeKind;

/* One that is not linked to the predictors, such as sigma. */
typedef struct {
    const char *name, *bounds;
    const char *prior; /* or NULL, where the next chooses one from the data */
    const char *(*choose_prior)(const Sample *sample, const Response *response, const Scales *scales);
    bool is_noise; /* the sd of the outcome about its mean */
} FamilyParameter;

typedef struct {
    const Link *link;
    /* With $eta for the linear predictor, and likewise $trials, $cuts and the family's parameters. */
    const char *distribution;
} Likelihood;

enum { MOST_LINKS = 4, MOST_FAMILY_PARAMETERS = 4 };

typedef struct {
    const char *name;
    OutcomeKind outcome;
    Likelihood likelihoods[MOST_LINKS]; /* the first is the default */
    const FamilyParameter *parameters[MOST_FAMILY_PARAMETERS];
    bool is_of_logarithm;       /* the linear predictor is the mean of the outcome's log */
    const char *without_trials; /* the family that this name means where the formula has none */
} Family;

BmodWords family_names(Arena *arena);
BmodWords link_names(Arena *arena);
/* NULL if there is none of that name. */
const Family *family_named(const char *name);
const Link *link_named(const char *name);

/* With a NULL link, the family's default. NULL, with a message, if the family does not take that link. */
const Likelihood *likelihood_of(Arena *arena, const Family *family, const Link *link, BmodError *error);

struct Response {
    const Family *family;
    const Likelihood *likelihood;
    const Value *outcome, *trials;
    int n_categories;   /* of an ordinal outcome */
    const char *coding; /* what its numbers stand for, or NULL */
};

/* response.c */
bool family_is_discrete(const Family *family);
/* Fails if the outcome does not suit the family. That and the link may be NULL, for the defaults. */
bool response_of(const Sample *sample, const Family *family, const Link *link, Response *response);

#endif
