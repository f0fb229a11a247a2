/* analysis/loo/mending.h: scores that weighing a fit's draws cannot give. docs/comparing.md has the methods
 * and the bound on the work, which never depends on a clock or on the number of cores. */
#ifndef BMOD_ANALYSIS_LOO_MENDING_H
#define BMOD_ANALYSIS_LOO_MENDING_H

#include "analysis/loo/loo.h"
#include "support/progress.h"

enum { USUAL_REFITS = -1 };

typedef struct {
    int64_t most_refits;    /* of each fit, or USUAL_REFITS for as many as the bound allows */
    BmodProgress *progress; /* may be NULL */
} Mending;

/* Mends the unreliable points as far as it can, and renews the totals and warnings. It fails only if it is
 * cancelled. */
bool loo_mend(Loo *loo, Mending mending, BmodError *error);

/* Scores anew the points that the split predicts, and drops the others. */
bool loo_cross_validate(Loo *loo, const Split *split, Mending mending, BmodError *error);

#endif
