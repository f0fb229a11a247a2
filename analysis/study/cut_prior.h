/* analysis/study/cut_prior.h: a prior that reaches where the model is not defined, as at a negative scale.
 * The sampler rejects such values, which cuts the prior off as a declared bound would, but without
 * renormalising it. */
#ifndef BMOD_ANALYSIS_STUDY_CUT_PRIOR_H
#define BMOD_ANALYSIS_STUDY_CUT_PRIOR_H

#include "analysis/study/study.h"

typedef struct {
    double log_share, error; /* of the prior that is left, and its standard error; both 0 if none is cut */
    const char *cause;       /* one of the rejections, or NULL */
} Uncut;

/* For a model whose priors can all be drawn from. Fails where too little is left to measure. */
bool study_uncut_prior(Study *study, Uncut *uncut, BmodError *error);

/* How many times as much is left where the parameter in that column has that value. Fails where the prior is
 * cut and some of it is improper. */
bool study_uncut_ratio(Study *study, int column, double value, Uncut *ratio, BmodError *error);

#endif
