/* analysis/study/forecast.h: where new rows stand in the series that the number `row` counts. */
#ifndef BMOD_ANALYSIS_STUDY_FORECAST_H
#define BMOD_ANALYSIS_STUDY_FORECAST_H

#include "runtime/data/data.h"

/* They follow the fitted rows, unless they start with those very rows. Fails where they repeat the fitted
 * rows in some other way, since either guess could shift the series. */
bool forecast_place_rows(BmodData *data, BmodError *error);

#endif
