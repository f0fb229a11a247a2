/* analysis/calibration/curve.h: findings at each of several sample sizes. */
#ifndef BMOD_ANALYSIS_CALIBRATION_CURVE_H
#define BMOD_ANALYSIS_CALIBRATION_CURVE_H

#include "analysis/calibration/findings.h"

typedef struct {
    const char *unit;  /* as study_resized takes it */
    BmodNumbers sizes; /* none for the study's own data */

    int count;
    Findings *findings; /* for each size */
    BmodWords warnings;
} Curve;

/* The caller sets the first two fields. */
bool study_curve(Study *study, TrialPlan plan, bool is_observed, Curve *curve, BmodError *error);

static inline const char *curve_unit(const Curve *curve) { return curve->unit ? curve->unit : "rows"; }

#endif
