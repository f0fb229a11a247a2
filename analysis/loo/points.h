/* analysis/loo/points.h: the pointwise values of a Loo, from each point's log likelihood in every draw. */
#ifndef BMOD_ANALYSIS_LOO_POINTS_H
#define BMOD_ANALYSIS_LOO_POINTS_H

#include "analysis/loo/loo.h"

/* Each fills in the Loo's arrays. A point whose log likelihood cannot be used gets a NaN elpd_loo. */
bool loo_sampled_points(Loo *loo, const BmodDraws *draws, BmodError *error);
void loo_column_points(Loo *loo, const BmodDraws *draws, const int *columns);
bool loo_exact_points(Loo *loo, Study *study, BmodError *error);

#endif
