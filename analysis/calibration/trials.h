/* analysis/calibration/trials.h: fits to data that were simulated from known parameters, and where those lie
 * in each posterior. */
#ifndef BMOD_ANALYSIS_CALIBRATION_TRIALS_H
#define BMOD_ANALYSIS_CALIBRATION_TRIALS_H

#include "analysis/calibration/claims.h"
#include "analysis/calibration/placement.h"
#include "analysis/study/study.h"
#include "runtime/fit/run.h"

typedef struct {
    BmodPlan refit; /* its threads are shared among the trials */
    int64_t n_trials;
    const BmodWords *names; /* of the quantities; with none, the usual ones */
    /* As analysis/calibration/truths.h reads them. Parameters that they leave open are drawn from their
     * priors. */
    const BmodWords *truths;
    BmodProgress *progress;
    Standard standard;
    const BmodFit
        *pilot; /* whose draws give the parameters that `truths` leave open, where they can; or NULL */
} TrialPlan;

typedef struct {
    int64_t number; /* from 0, with failures counted */
    char *failure;  /* or NULL */
    bool is_divergent, is_slow;
} TrialOutcome;

typedef struct {
    LIST(BmodColumn) quantities; /* with no truths given, lp__ is the last */
    int64_t n_trials;            /* that succeeded */
    Placement *placements;       /* trial by trial */
    TrialOutcome *outcomes;
    Claims claims;
    Verdict *verdicts; /* on each claim, trial by trial */
    int64_t n_failed;
    BmodWords warnings;
} Trials;

static inline const Placement *placement_of(const Trials *trials, int64_t trial, int quantity) {
    return &trials->placements[trial * trials->quantities.count + quantity];
}

static inline const Verdict *verdict_of(const Trials *trials, int64_t trial, int claim) {
    return &trials->verdicts[trial * trials->claims.count + claim];
}

/* Results live as long as the study, and depend on its seed but not on the number of threads. */
bool run_trials(Study *study, const TrialPlan *plan, Trials *trials, BmodError *error);

/* One trial, on the study's own data, of the variables that `truths` gives. Derived ones may be among them.
 */
bool place_truths(Study *study, const TrialPlan *plan, Trials *trials, BmodError *error);

#endif
