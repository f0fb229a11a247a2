/* analysis/prediction/effects.h: what one predictor does to the expected outcome, on average over some rows.
 * Results belong to the study. */
#ifndef BMOD_ANALYSIS_PREDICTION_EFFECTS_H
#define BMOD_ANALYSIS_PREDICTION_EFFECTS_H

#include "analysis/prediction/table.h"

typedef struct {
    /* The rows, and what is averaged over them. Its `values` are those of the column to compare. */
    PredictRequest average;
    const char *column;
    bool pairs; /* of all values, in place of each against the first */
    bool ratio, odds_ratio;
    const double *rope; /* its two ends, or NULL */
} EffectRequest;

/* What is wrong with a request whatever the fit, in the command's words; else NULL. */
const char *effect_request_fault(const EffectRequest *request);

/* The slope of a number, or the contrasts of a factor, with their statistics. The prediction has its caveat
 * and notes even if this fails. */
bool prediction_of_effect(Prediction *prediction, Study *study, const EffectRequest *request,
                          BmodError *error);

#endif
