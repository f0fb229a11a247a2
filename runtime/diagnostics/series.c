#include "runtime/diagnostics/series.h"

#include "runtime/memory.h"
#include "runtime/simd.h"

#include <gsl/gsl_fft_halfcomplex.h>
#include <gsl/gsl_fft_real.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

/* The sum for the ESS mostly ends within ten lags, and a Fourier transform costs as much as hundreds. */
enum { MOST_DIRECT_LAGS = 512, LEAST_LENGTH_FOR_ESS = 6 };

BmodSeries bmod_series_new(Arena *arena, int64_t n_chains, int64_t length) {
    BmodSeries series = {.n_chains = n_chains, .length = length, .fft_length = 1};
    series.stride = bmod_whole_lanes(length) + 2 * BMOD_LANES;
    series.centred = bmod_array_in(arena, n_chains * series.stride);
    series.means = bmod_array_in(arena, n_chains);
    if (length <= MOST_DIRECT_LAGS) return series;
    while (series.fft_length < 2 * length) series.fft_length *= 2;
    series.transform = bmod_array_in(arena, series.fft_length);
    series.power = bmod_array_in(arena, series.fft_length);
    return series;
}

BMOD_VECTORISED void bmod_series_load(BmodSeries *series, const double *values) {
    int64_t n = series->length, m = series->n_chains;
    double squares = 0, spread = 0;
    for (int64_t c = 0; c < m; c++) {
        const double *chain = values + c * n;
        double *centred = series->centred + c * series->stride;
        /* About the first value, so that a constant chain has exactly no variance. */
        double mean = series->means[c] = chain[0] + bmod_sum_about(chain, n, chain[0]) / (double)n;
        for (int64_t i = 0; i < n; i += BMOD_LANES) LANES(centred, i) = LANES(chain, i) - mean;
        LANES(centred, n) = (BmodLanes){0};
        squares += bmod_dot(centred, centred, n);
    }
    double grand_mean = series->means[0] + bmod_sum_about(series->means, m, series->means[0]) / (double)m;
    for (int64_t c = 0; c < m; c++)
        spread += (series->means[c] - grand_mean) * (series->means[c] - grand_mean);
    series->within = squares / (double)(m * (n - 1));
    series->between = m > 1 ? spread / (double)(m - 1) : 0;
}

double bmod_series_rhat(const BmodSeries *series) {
    double n = (double)series->length;
    return sqrt((n * series->between / series->within + n - 1) / n);
}

/* The sums over all chains of x[i] x[i + lag] and of x[i] x[i + lag + 1]. */
BMOD_VECTORISED static void sum_products(const BmodSeries *series, int64_t lag, double sums[2]) {
    BmodLanes first = {0}, second = {0};
    for (int64_t c = 0; c < series->n_chains; c++) {
        const double *x = series->centred + c * series->stride;
        BmodLanes chain_first = {0}, chain_second = {0};
        for (int64_t i = 0; i + lag < series->length; i += BMOD_LANES) {
            chain_first += LANES(x, i) * LANES(x, i + lag);
            chain_second += LANES(x, i) * LANES(x, i + lag + 1);
        }
        first += chain_first;
        second += chain_second;
    }
    sums[0] = bmod_lanes_sum(&first);
    sums[1] = bmod_lanes_sum(&second);
}

/* Leaves those sums for every lag in `power`, by the Wiener-Khinchin theorem. */
static void sum_all_products(BmodSeries *series) {
    size_t size = (size_t)series->fft_length;
    double *z = series->transform;
    memset(series->power, 0, size * sizeof *z);
    for (int64_t c = 0; c < series->n_chains; c++) {
        memset(z, 0, size * sizeof *z);
        memcpy(z, series->centred + c * series->stride, (size_t)series->length * sizeof *z);
        gsl_fft_real_radix2_transform(z, 1, size);
        for (size_t k = 0; k < size; k++) series->power[k <= size / 2 ? k : size - k] += z[k] * z[k];
    }
    gsl_fft_halfcomplex_radix2_inverse(series->power, 1, size);
}

double bmod_series_ess(BmodSeries *series) {
    double n = (double)series->length, count = n * (double)series->n_chains;
    double variance = series->within * (n - 1) / n + series->between;
    if (series->length < LEAST_LENGTH_FOR_ESS || !(variance > 0 && isfinite(variance))) return NAN;

    /* Geyer's initial monotone sequence: pairs of autocorrelations, while positive, never rising. */
    double tau = -1, least_pair = INFINITY;
    for (int64_t lag = 0;; lag += 2) {
        double sums[2];
        if (lag == MOST_DIRECT_LAGS) sum_all_products(series);
        if (lag < MOST_DIRECT_LAGS)
            sum_products(series, lag, sums);
        else
            memcpy(sums, series->power + lag, sizeof sums);
        double even = lag ? 1 - (series->within - sums[0] / count) / variance : 1;
        double pair = even + 1 - (series->within - sums[1] / count) / variance;
        if (pair <= 0 || lag >= series->length - 5) {
            if (even > 0 || pair >= 0) tau += even;
            return count / fmax(tau, 1 / log10(count));
        }
        least_pair = fmin(least_pair, pair);
        tau += 2 * least_pair;
    }
}
