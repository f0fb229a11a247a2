/* formula/priors.h: --prior-for NAME=PRIOR, and which parameters each one reaches. */
#ifndef BMOD_FORMULA_PRIORS_H
#define BMOD_FORMULA_PRIORS_H

#include "formula/syntax.h"
#include "support/error.h"
#include "support/words.h"

typedef enum {
    PRIOR_DISTRIBUTION,
    PRIOR_FLAT,
    PRIOR_FIXED,
    PRIOR_LKJ,
    PRIOR_DECOV,
    PRIOR_HORSESHOE
} PriorKind;

typedef struct {
    const char *target;
    PriorKind kind;
    const char *text; /* the distribution, the fixed value, or the shape of LKJ */
    const Node *call; /* of a horseshoe */
    /* A parameter that it reached by what the model calls it, and one by what the formula does. */
    const char *by_model, *by_formula;
} ChosenPrior;

/* All that a parameter answers to. Any but the name may be NULL. */
typedef struct {
    const char *name;  /* b_x_gb */
    const char *label; /* x:gb */
    const char *term;  /* x:g */
    const char *batch; /* sd_subject */
    const char *class; /* b */
} PriorTarget;

typedef struct {
    Arena *arena;
    LIST(ChosenPrior) chosen;
    BmodWords names; /* of the parameters so far */
} Priors;

bool priors_add(Priors *priors, const char *option, BmodError *error);
/* The most particular one that reaches the parameter, or NULL. */
const ChosenPrior *priors_find(Priors *priors, PriorTarget target);
bool priors_name(const Priors *priors, const char *name);
/* Once every parameter was looked up: fails if a prior reached none, or has two meanings. */
bool priors_check(const Priors *priors, BmodError *error);

#endif
