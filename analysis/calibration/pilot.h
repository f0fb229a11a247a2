/* analysis/calibration/pilot.h: true values from the posterior of an earlier study. */
#ifndef BMOD_ANALYSIS_CALIBRATION_PILOT_H
#define BMOD_ANALYSIS_CALIBRATION_PILOT_H

#include "analysis/study/study.h"

typedef struct Pilot Pilot;

/* `layout` has the columns of a fit of the study. A parameter is taken from the pilot if that has all its
 * elements by name, unless it is among `fixed`, which may be NULL, or belongs to rows or pooled levels: a new
 * study has new ones. It lives as long as the study. NULL if none is taken. */
Pilot *pilot_new(Study *study, const BmodFit *fit, const BmodDraws *layout, const double *fixed,
                 BmodError *error);

/* Whether no parameter is left to its prior. */
bool pilot_is_whole(const Pilot *pilot);
/* At a random draw, and NaN where they are left to their priors. The caller frees them. */
double *pilot_parameters(const Pilot *pilot, int64_t trial);

#endif
