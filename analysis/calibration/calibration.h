/* analysis/calibration/calibration.h: what trials show of each quantity. */
#ifndef BMOD_ANALYSIS_CALIBRATION_CALIBRATION_H
#define BMOD_ANALYSIS_CALIBRATION_CALIBRATION_H

#include "analysis/calibration/trials.h"
#include "analysis/calibration/uniformity.h"

enum { N_COVERAGES = 3 };
extern const double coverage_masses[N_COVERAGES];

/* The chance that a right model and sampler fail the test of any of their quantities. */
#define FALSE_ALARM_RATE 0.01

typedef struct {
    const BmodColumn *column;
    int quantity;     /* its position in the trials */
    int64_t n_trials; /* in which it was finite */
    double truth;     /* NaN if it differs between trials */
    /* Over the trials: the mean of the posterior means and of the posterior sds; the former's errors. */
    double mean, sd, bias, bias_error, rmse;
    double coverage[N_COVERAGES]; /* of the central intervals */

    /* Where all parameters were drawn from the prior, and so the ranks should be uniform (Talts, Betancourt,
     * Simpson, Vehtari and Gelman 2018). */
    int64_t rank_counts[N_RANKS];
    double p_value;    /* of this quantity alone */
    const char *fault; /* in words, or NULL if it passes */
} Calibration;

/* One for each quantity, but for constants among several trials. The p-value and the fault are
 * filled in only if `tests_ranks`. */
Calibration *calibrations_of(Arena *arena, const Trials *trials, bool tests_ranks, int *count);

#endif
