/* The count of ranks up to r is binomial. The statistic is the least of all those binomials' tail
 * probabilities, and its distribution is found exactly, by following the counts that have stayed in the band.
 */
#include "analysis/calibration/uniformity.h"

#include "runtime/memory.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

/* Of at most that count among n, or of at least that count. */
static double tail(int64_t count, int64_t n, int rank, bool is_upper) {
    const double share = (rank + 1.0) / N_RANKS;
    return gsl_cdf_binomial_P((unsigned)(is_upper ? n - count : count), is_upper ? 1 - share : share,
                              (unsigned)n);
}

/* The band of counts whose tail probabilities are both above the level. */
static RankBand band_at(int64_t n, double level) {
    RankBand band;
    band.least[N_RANKS - 1] = band.most[N_RANKS - 1] = n;
    for (int r = 0; r < N_RANKS - 1; r++) {
        int64_t low = r ? band.least[r - 1] : 0, high = n;
        while (low < high) {
            const int64_t middle = (low + high) / 2;
            if (tail(middle, n, r, false) > level)
                high = middle;
            else
                low = middle + 1;
        }
        band.least[r] = low;
        band.most[N_RANKS - 2 - r] = n - low;
    }
    return band;
}

/* The counts of the ranks are independent Poisson variables, given that they sum to n. */
static double chance_of_leaving(const RankBand *band, int64_t n) {
    const double rate = (double)n / N_RANKS;
    const int64_t longest_step = (int64_t)fmin((double)n, rate + 12 * sqrt(rate) + 25);
    double *steps = bmod_array_new(longest_step + 1), *inside = bmod_array_new(n + 1);
    for (int64_t k = 0; k <= longest_step; k++) steps[k] = gsl_ran_poisson_pdf((unsigned)k, rate);
    inside[0] = 1;
    for (int r = 0; r < N_RANKS; r++) {
        const int64_t least = r ? band->least[r - 1] : 0, most = r ? band->most[r - 1] : 0;
        for (int64_t count = band->most[r]; count >= band->least[r]; count--) {
            double sum = 0;
            for (int64_t from = count < most ? count : most; from >= least && count - from <= longest_step;
                 from--)
                sum += inside[from] * steps[count - from];
            inside[count] = sum;
        }
    }
    const double staying = inside[n] / gsl_ran_poisson_pdf((unsigned)n, (double)n);
    free(steps);
    free(inside);
    return 1 - staying;
}

double uniformity_p_value(const int64_t counts[N_RANKS]) {
    int64_t n = 0, so_far = 0;
    for (int r = 0; r < N_RANKS; r++) n += counts[r];
    double level = 1;
    for (int r = 0; r < N_RANKS - 1; r++) {
        so_far += counts[r];
        level = fmin(level, tail(so_far, n, r, so_far * N_RANKS > (r + 1) * n));
    }
    /* Rounding hides smaller chances, and the sum over all the tails bounds them. */
    if (level < 1e-10) return 2 * (N_RANKS - 1) * level;
    const RankBand band = band_at(n, level * (1 + 1e-9));
    return fmin(1, chance_of_leaving(&band, n));
}

RankBand uniformity_band(int64_t n, double chance) {
    double safe = chance / (2 * N_RANKS), unsafe = chance;
    while (unsafe > 1.02 * safe) {
        const double level = sqrt(safe * unsafe);
        const RankBand band = band_at(n, level);
        *(chance_of_leaving(&band, n) <= chance ? &safe : &unsafe) = level;
    }
    return band_at(n, safe);
}
