/* analysis/calibration/findings.h: whether a model recovers the values that it simulates from. */
#ifndef BMOD_ANALYSIS_CALIBRATION_FINDINGS_H
#define BMOD_ANALYSIS_CALIBRATION_FINDINGS_H

#include "analysis/calibration/calibration.h"

enum { USUAL_SIMULATIONS = 200, FEWEST_SIMULATIONS = 10, MOST_SIMULATIONS = 1000000 };

typedef enum { CHECK_RANKS, CHECK_RECOVERY, CHECK_PLACEMENT } Check;

typedef struct {
    Arena *arena;
    Check check;
    uint64_t seed;
    Trials trials;
    const Calibration *calibrations;
    int count, n_faults;
    bool is_inconclusive; /* so many simulations failed that the rest no longer stand for the prior */
    bool is_assurance;    /* the effects differ from one simulation to the next */
    Standard standard;
} Findings;

/* With `is_observed`, the truths are placed in the posterior of the study's own data. Otherwise those are
 * read to have their outcomes simulated. A plan with no chains gets the usual number. */
bool study_calibrate(Study *study, TrialPlan plan, bool is_observed, Findings *findings, BmodError *error);

/* Of the simulations, for one claim. */
typedef struct {
    double share, low, high; /* in which it was upheld, with Wilson's 95% interval */
    double probability, sd;  /* the means of the verdicts' */
} Power;

Power power_of(const Trials *trials, int claim);

#endif
