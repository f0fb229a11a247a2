/* analysis/predictive.h: summaries of a fit's expected values. Results belong to the study. */
#ifndef BMOD_ANALYSIS_PREDICTIVE_H
#define BMOD_ANALYSIS_PREDICTIVE_H

#include "analysis/study.h"

/* Bayesian R-squared in each draw: V / (V + W), with V the variance over rows of the expected values. */
typedef struct {
    const char *outcome;
    const double *by_model;     /* W is the mean over rows of the outcome's variance; NULL if it has none */
    const double *by_residuals; /* W is the variance of the draw's residuals */
} RSquared;

/* One for each outcome that has a mean and three rows or more. NULL on failure. */
const RSquared *study_r_squared(Study *study, int *count, BmodError *error);

/* An outcome's expected value along one predictor. Other numeric predictors are held at their means, and
 * factors at their first level. It is averaged over the levels of a factor that has a hierarchical prior. */
typedef struct {
    const char *outcome, *predictor;
    const char *held; /* those values, in words; may be empty */
    int64_t count;
    const double *grid;        /* NULL for a factor */
    const char *const *levels; /* NULL for a number */
    const double *mean, *lower, *upper;
} Effect;

/* The columns along which a short-form model has effects; none for the block form. */
BmodWords study_predictors(Study *study);
/* 0 for a number. */
int64_t study_count_levels(Study *study, const char *predictor);
/* One for each outcome that uses the predictor, with central intervals of that mass. NULL on failure. */
const Effect *study_effects(Study *study, const char *predictor, double mass, int *count, BmodError *error);

/* The same, with other predictors held where the --set values of `data` put them. */
const Effect *study_effects_at(Study *study, const char *predictor, const BmodDataOptions *data, double mass,
                               int *count, BmodError *error);

#endif
