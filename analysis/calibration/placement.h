/* analysis/calibration/placement.h: where a true value lies in a marginal posterior. */
#ifndef BMOD_ANALYSIS_CALIBRATION_PLACEMENT_H
#define BMOD_ANALYSIS_CALIBRATION_PLACEMENT_H

#include "runtime/random.h"

#include <stdbool.h>

typedef struct {
    double truth; /* NaN if it, or a draw, is not finite */
    double mean, sd;
    double below, at_most; /* posterior probabilities */
    int rank;              /* among N_RANKS - 1 well-spaced draws, with ties broken at random */
} Placement;

/* `values` is a padded array of at least that many draws or, with `weights`, the states of an exact fit. */
Placement place_truth(double truth, const double *values, const double *weights, int64_t count,
                      BmodRandom *random);

/* Whether the central interval of that mass holds the true value. */
bool placement_is_inside(const Placement *placement, double mass);

#endif
