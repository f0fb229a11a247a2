/* formula/family.h: families and links, and the outcomes that suit them. A family is one entry in the table
 * of family.c. */
#ifndef BMOD_FORMULA_FAMILY_H
#define BMOD_FORMULA_FAMILY_H

#include "formula/design.h"

typedef struct Response Response;
typedef struct Scales Scales; /* see scales.h */

typedef struct {
    const char *name;
    /* Its function of the mean, and the text on either side of the argument. NULL for the identity. */
    double (*apply)(double mean);
    const char *opening, *closing;
    double (*invert)(double eta);
    const char *inverse; /* the text before the argument and a ')' */
    bool saturates;      /* a moderate linear predictor makes a probability exactly 0 or 1 */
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
    OUTCOME_NAME,     /* a category with no order */
} OutcomeKind;

/* One beside the mean, such as sigma. */
typedef struct {
    const char *name, *bounds;
    const char *prior; /* or NULL, where the next chooses one from the data */
    const char *(*choose_prior)(Arena *arena, const Scales *scales);
    /* If it has a formula: its link, and the centre of its intercept's prior, which is 0 if this is NULL. */
    const Link *link;
    double (*typical_link)(const Scales *scales);
    const char *spread; /* as in Scales */
    bool is_noise;      /* the sd of the outcome about its mean */
} FamilyParameter;

typedef struct {
    const Link *link;
    /* With $eta for the linear predictor, and likewise $trials, $cuts, $dec, $baseline and the family's
     * parameters. */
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
    bool has_zeros, has_ones;   /* beside the numbers of its kind of outcome */
    const char *cutpoints;      /* their name */
    const char *choice;         /* the distribution of dec(), if it takes that */
    bool has_baseline;          /* a hazard made of splines */
    /* For a linear predictor that is not the link of a mean: sets the centre and the spread. Else NULL. */
    void (*set_scales)(const Sample *sample, const Value *outcome, Scales *scales);
} Family;

BmodWords family_names(Arena *arena);
BmodWords link_names(Arena *arena);
/* NULL if there is none of that name. */
const Family *family_named(const char *name);
const Link *link_named(const char *name);
const FamilyParameter *family_parameter(const Family *family, const char *name);
/* Reads poisson, "poisson" or poisson(link = "log"). The link is NULL unless it is stated. */
bool family_of_node(const Sample *sample, const Node *node, const Family **family, const Link **link);

/* With a NULL link, the family's default. NULL, with a message, if the family does not take that link. */
const Likelihood *likelihood_of(Arena *arena, const Family *family, const Link *link, BmodError *error);

struct Response {
    const Family *family;
    const Likelihood *likelihood;
    const Value *outcome, *trials;
    const Factor *categories;
    bool lists_categories; /* the outcome is the column itself, and the model must list its levels */
    const char *coding;    /* what its numbers stand for, or NULL */
};

/* response.c */
bool family_is_discrete(const Family *family);
/* Fails if the outcome does not suit the family. That and the link may be NULL, for the defaults. */
bool response_of(const Sample *sample, const Family *family, const Link *link, References references,
                 Response *response);

#endif
