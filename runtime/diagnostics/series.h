/* runtime/diagnostics/series.h: R-hat and effective sample size of one quantity over chains of equal length,
 * as defined by Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021). Splitting and ranking come before.
 */
#ifndef BMOD_RUNTIME_DIAGNOSTICS_SERIES_H
#define BMOD_RUNTIME_DIAGNOSTICS_SERIES_H

#include "support/arena.h"

#include <stdint.h>

typedef struct {
    int64_t n_chains, length, stride;
    double *centred; /* each chain less its mean, then zeros */
    double *means;
    double within;  /* the mean of the chains' variances */
    double between; /* the variance of their means */
    int64_t fft_length;
    double *transform, *power;
} BmodSeries;

BmodSeries bmod_series_new(Arena *arena, int64_t n_chains, int64_t length);

/* `values` is a padded array that holds one chain after another. */
void bmod_series_load(BmodSeries *series, const double *values);

/* Both are NaN for a series that is constant, not finite or too short. */
double bmod_series_rhat(const BmodSeries *series);
double bmod_series_ess(BmodSeries *series);

#endif
