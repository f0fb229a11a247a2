#include "analysis/calibration/calibration.h"

#include "support/parallel.h"

#include <math.h>

const double coverage_masses[N_COVERAGES] = {0.5, 0.8, 0.95};

typedef struct {
    const Trials *trials;
    bool tests_ranks;
    Calibration *calibrations;
    int count;
} Tally;

static void add_trial(Calibration *sums, const Placement *placement) {
    if (!sums->n_trials++) sums->truth = placement->truth;
    if (!(fabs(placement->truth - sums->truth) <= 1e-12 * fabs(sums->truth))) sums->truth = NAN;
    sums->mean += placement->mean;
    sums->sd += placement->sd;
    sums->bias += placement->mean - placement->truth;
    sums->rmse += pow(placement->mean - placement->truth, 2);
    for (int m = 0; m < N_COVERAGES; m++)
        sums->coverage[m] += placement_is_inside(placement, coverage_masses[m]);
    sums->rank_counts[placement->rank]++;
}

/* By the ranks' first two orthonormal (Legendre) components. A large shift curves them too, so the slope
 * counts double. */
static const char *name_fault(const int64_t counts[N_RANKS]) {
    double slope = 0, curve = 0;
    for (int r = 0; r < N_RANKS; r++) {
        const double u = 2 * (r + 0.5) / N_RANKS - 1;
        slope += (double)counts[r] * sqrt(3) * u;
        curve += (double)counts[r] * sqrt(5) * (3 * u * u - 1) / 2;
    }
    if (2 * fabs(slope) > fabs(curve)) return slope > 0 ? "too low" : "too high";
    return curve > 0 ? "too narrow" : "too wide";
}

static void tally_quantity(void *shared, int64_t index, int worker) {
    (void)worker;
    const Tally *tally = shared;
    const Trials *trials = tally->trials;
    Calibration *of = &tally->calibrations[index];
    const int q = of->quantity;
    *of = (Calibration){&trials->quantities.items[q], q, .truth = NAN, .p_value = NAN};
    for (int64_t t = 0; t < trials->n_trials; t++)
        if (!isnan(placement_of(trials, t, q)->truth)) add_trial(of, placement_of(trials, t, q));
    const double n = (double)of->n_trials;
    of->mean /= n;
    of->sd /= n;
    of->bias /= n;
    of->rmse = sqrt(of->rmse / n);
    of->bias_error = sqrt(fabs(of->rmse * of->rmse - of->bias * of->bias) / (n - 1));
    for (int m = 0; m < N_COVERAGES; m++) of->coverage[m] /= n;
    if (!tally->tests_ranks || !of->n_trials) return;
    of->p_value = uniformity_p_value(of->rank_counts);
    if (of->p_value * tally->count < FALSE_ALARM_RATE) of->fault = name_fault(of->rank_counts);
}

static bool is_ever_uncertain(const Trials *trials, int quantity) {
    for (int64_t t = 0; t < trials->n_trials; t++)
        if (placement_of(trials, t, quantity)->sd != 0) return true;
    return false;
}

Calibration *calibrations_of(Arena *arena, const Trials *trials, bool tests_ranks, int *count) {
    Tally tally = {trials, tests_ranks, ARENA_ARRAY(arena, Calibration, trials->quantities.count), 0};
    for (int pass = 0; pass < 2 && !tally.count; pass++)
        for (int q = 0; q < trials->quantities.count; q++)
            if (pass || trials->n_trials == 1 || is_ever_uncertain(trials, q))
                tally.calibrations[tally.count++].quantity = q;
    *count = tally.count;
    bmod_run_jobs(tally.count, bmod_core_count(), tally_quantity, &tally);
    return tally.calibrations;
}
