/* analysis/calibration/designs.h: a study's design at another sample size. */
#ifndef BMOD_ANALYSIS_CALIBRATION_DESIGNS_H
#define BMOD_ANALYSIS_CALIBRATION_DESIGNS_H

#include "analysis/study/study.h"

enum { LARGEST_DESIGN = 10000000 };

/* `unit` is NULL for the rows of the outcome's table; a column, for its groups with all their rows; or a
 * single value of the data, which is set to the size. Rows and groups are repeated as often as they fit, and
 * the rest are spread evenly over the predictors' values. The result lives in the study's arena. NULL on
 * failure. */
Study *study_resized(const Study *study, const char *unit, int64_t size, BmodError *error);

#endif
