/* analysis/prediction/r_squared.h: how much of an outcome's variance a fit explains. Results belong to the
 * study. */
#ifndef BMOD_ANALYSIS_PREDICTION_R_SQUARED_H
#define BMOD_ANALYSIS_PREDICTION_R_SQUARED_H

#include "analysis/study/study.h"

/* Bayesian R-squared in each draw: V / (V + W), with V the variance over rows of the expected values. */
typedef struct {
    const char *outcome;
    const double *by_model;     /* W is the mean over rows of the outcome's variance; NULL if it has none */
    const double *by_residuals; /* W is the variance of the draw's residuals */
} RSquared;

/* One for each outcome that has a mean and three rows or more, none of them censored. NULL on failure. */
const RSquared *study_r_squared(Study *study, int *count, BmodError *error);

#endif
