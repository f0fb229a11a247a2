/* analysis/loo/refits.h: points scored by fits that have not seen them. */
#ifndef BMOD_ANALYSIS_LOO_REFITS_H
#define BMOD_ANALYSIS_LOO_REFITS_H

#include "analysis/loo/loo.h"
#include "analysis/study/refit.h"

typedef struct {
    const Refitter *refitter;
    const Question *points; /* the refitter's */
    const Split *split;
    const int64_t *parts; /* to score, in order */
    int64_t n_parts;
    int64_t n_spare; /* further refits, for points that the first one for their part cannot reach */
    BmodProgress *progress;
} RefitPlan;

/* On all cores, whose number does not change the result. It fails if any refit does, but sets the points of
 * the others even then. */
bool loo_refit(Loo *loo, const RefitPlan *plan, BmodError *error);

/* For the parts of any split, from the states of an exact fit. */
bool loo_exact_parts(Loo *loo, Study *study, const Split *split, BmodError *error);

#endif
