/* abi/prior.h: how a model tells the sampler of its hierarchical priors.
 *
 * Such a prior gives the unconstrained values of one parameter a location, and a scale that depends on other
 * parameters. An auxiliary function (runtime/kernel.h) computes them from the unconstrained point. Its result
 * is three rows with a column for each value, and it leaves alone the columns that the prior does not cover.
 * It makes no checks, so it may run only once the density has succeeded somewhere. */
#ifndef BMOD_ABI_PRIOR_H
#define BMOD_ABI_PRIOR_H

#include "abi/model.h"

typedef enum {
    BMOD_NORMAL,
    BMOD_STUDENT_T,
    BMOD_LOGISTIC,
    BMOD_LAPLACE,
    BMOD_GUMBEL,
    BMOD_STANDARDISED, /* the value is standard normal, and is used only as location + scale * value */
} BmodFamily;

/* The last is for Student's t alone. */
enum { BMOD_PRIOR_LOCATION, BMOD_PRIOR_SCALE, BMOD_PRIOR_FREEDOM, BMOD_PRIOR_ROWS };

/* A row's length is rounded up to a multiple of 2 to this power. */
enum { BMOD_PRIOR_ROW_BITS = 3 };

typedef struct {
    int64_t variable;  /* in the order of declaration */
    int64_t auxiliary; /* the function's number */
    BmodFamily family;
} BmodPrior;

/* Called by `prepare`. A prior depends neither on its own parameter nor on that of a later one. */
void bmod_rt_declare_prior(BmodContext *context, int64_t variable, int64_t auxiliary, int64_t family);

#endif
