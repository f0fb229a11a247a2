#include "analysis/calibration/findings.h"

/* As a share of the simulations. */
static const double most_failures = 0.05;

bool study_calibrate(Study *study, TrialPlan plan, bool is_observed, Findings *findings, BmodError *error) {
    const Check check = is_observed ? CHECK_PLACEMENT : plan.truths->count ? CHECK_RECOVERY : CHECK_RANKS;
    *findings = (Findings){study->arena, check, .seed = study->seed};
    if (!plan.refit.n_chains) plan.refit.n_chains = is_observed ? BMOD_DEFAULT_CHAINS : 1;
    Trials *trials = &findings->trials;
    if (!(is_observed ? place_truths : run_trials)(study, &plan, trials, error)) return false;
    findings->calibrations = calibrations_of(study->arena, trials, check == CHECK_RANKS, &findings->count);
    for (int q = 0; q < findings->count; q++) findings->n_faults += findings->calibrations[q].fault != NULL;
    findings->is_inconclusive =
        (double)trials->n_failed > most_failures * (double)(trials->n_failed + trials->n_trials);
    return true;
}
