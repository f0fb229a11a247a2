#include "analysis/calibration/findings.h"

#include <math.h>

/* As a share of the simulations. */
static const double most_failures = 0.05;

bool study_calibrate(Study *study, TrialPlan plan, bool is_observed, Findings *findings, BmodError *error) {
    const Check check = is_observed                        ? CHECK_PLACEMENT
                        : plan.truths->count || plan.pilot ? CHECK_RECOVERY
                                                           : CHECK_RANKS;
    *findings = (Findings){study->arena, check, .seed = study->seed,
                           .is_assurance = !plan.truths->count || plan.pilot, .standard = plan.standard};
    if (!plan.refit.n_chains) plan.refit.n_chains = is_observed ? BMOD_DEFAULT_CHAINS : 1;
    Trials *trials = &findings->trials;
    if (!(is_observed ? place_truths : run_trials)(study, &plan, trials, error)) return false;
    findings->calibrations = calibrations_of(study->arena, trials, check == CHECK_RANKS, &findings->count);
    for (int q = 0; q < findings->count; q++) findings->n_faults += findings->calibrations[q].fault != NULL;
    findings->is_inconclusive =
        (double)trials->n_failed > most_failures * (double)(trials->n_failed + trials->n_trials);
    return true;
}

Power power_of(const Trials *trials, int claim) {
    const double n = (double)trials->n_trials, z = 1.959963984540054;
    double n_upheld = 0, probabilities = 0, sds = 0;
    for (int64_t t = 0; t < trials->n_trials; t++) {
        const Verdict *verdict = verdict_of(trials, t, claim);
        n_upheld += verdict->is_upheld;
        probabilities += verdict->probability;
        sds += verdict->sd;
    }
    const double centre = (n_upheld + z * z / 2) / (n + z * z);
    const double reach = z * sqrt(n_upheld * (n - n_upheld) / n + z * z / 4) / (n + z * z);
    return (Power){n_upheld / n, fmax(0, centre - reach), fmin(1, centre + reach), probabilities / n,
                   sds / n};
}
