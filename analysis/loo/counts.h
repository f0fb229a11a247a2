/* analysis/loo/counts.h: points with weights. A whole weight is so many observations, each left out singly.
 */
#ifndef BMOD_ANALYSIS_LOO_COUNTS_H
#define BMOD_ANALYSIS_LOO_COUNTS_H

#include "analysis/loo/loo.h"

/* Sets `has_weights`, and `counts` where the points' log likelihoods are so many times an observation's. */
void loo_find_counts(Loo *loo);

static inline double loo_count(const Loo *loo, int64_t point) {
    return loo->counts ? loo->counts[loo->places[point]] : 1;
}

/* Whether a point that stands for several observations is left out with all of them, unasked. */
static inline bool loo_lumps_weights(const Loo *loo) {
    return loo->has_weights && !loo->counts && !(loo->split && (loo->split->groups || loo->split->is_future));
}

int64_t loo_count_observations(const Loo *loo);
/* From a total for each point, a value for each observation. */
const double *loo_by_observation(const Loo *loo, const double *values);

#endif
