/* analysis/loo/points.h: the pointwise values of a Loo, from each point's log likelihood in every draw. */
#ifndef BMOD_ANALYSIS_LOO_POINTS_H
#define BMOD_ANALYSIS_LOO_POINTS_H

#include "analysis/loo/loo.h"

/* Each fills in the Loo's arrays. A point whose log likelihood cannot be used gets a NaN elpd_loo. */
bool loo_sampled_points(Loo *loo, const BmodDraws *draws, BmodError *error);
void loo_column_points(Loo *loo, const BmodDraws *draws, const int *columns);
bool loo_exact_points(Loo *loo, Study *study, BmodError *error);

typedef struct {
    const int64_t *points;
    int64_t count;
    const double *series; /* of each in turn, over draws that are spaced evenly through the fit's */
    int64_t n_draws, stride;
} PointSeries;

/* Sets those for which the log likelihoods of an integrator give a reliable score. Says whether there are
 * any.
 */
bool loo_integrated_points(const Loo *loo, PointSeries integrated);

#endif
