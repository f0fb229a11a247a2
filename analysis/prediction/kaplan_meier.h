/* analysis/prediction/kaplan_meier.h: the share that lasts beyond each time, from values of which some are
 * only lower limits (Kaplan and Meier 1958). */
#ifndef BMOD_ANALYSIS_PREDICTION_KAPLAN_MEIER_H
#define BMOD_ANALYSIS_PREDICTION_KAPLAN_MEIER_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* At each of some rising times. `is_limit` may be NULL. A value that is NaN lasts for ever. */
void kaplan_meier(const double *values, const bool *is_limit, int64_t count, const double *times, int n_times,
                  double *shares);

#endif
