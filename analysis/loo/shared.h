/* analysis/loo/shared.h: the points on which series with different lags are compared. */
#ifndef BMOD_ANALYSIS_LOO_SHARED_H
#define BMOD_ANALYSIS_LOO_SHARED_H

#include "analysis/loo/loo.h"

/* If the fits differ only in the rows that their lags leave out, marks in each the points that all have. */
void loos_mark_shared(Loo *const *loos, int count);

/* Whether its model takes values from earlier rows or times. */
bool loo_has_lags(const Loo *loo);

#endif
