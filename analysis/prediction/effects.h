/* analysis/prediction/effects.h: conditional effects. Results belong to the study. */
#ifndef BMOD_ANALYSIS_PREDICTION_EFFECTS_H
#define BMOD_ANALYSIS_PREDICTION_EFFECTS_H

#include "analysis/study/question.h"

/* An outcome's expected value along one predictor. Other numeric predictors are held at their means, and
 * factors at their first level. A factor that has a hierarchical prior stands for a typical group. */
typedef struct {
    const char *outcome, *predictor;
    const char *held; /* those values, in words; may be empty */
    int64_t count;
    const double *grid;                 /* NULL for a factor */
    const char *const *levels;          /* NULL for a number */
    const double *mean, *lower, *upper; /* NaN at a point that the data do not identify */
    const char *unidentified;           /* a sentence on those points, or NULL */
} Effect;

/* The columns along which a short-form model has effects; none for the block form. */
BmodWords study_predictors(Study *study);
/* 0 for a number. */
int64_t study_count_levels(Study *study, const char *predictor);
/* One for each outcome that uses the predictor, with central intervals of that mass. The --set values of
 * `settings` say where else to hold the others. NULL on failure. */
const Effect *study_effects(Study *study, const char *predictor, NewData settings, double mass, int *count,
                            BmodError *error);

#endif
