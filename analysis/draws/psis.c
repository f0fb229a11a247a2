#include "analysis/draws/psis.h"

#include "analysis/draws/arrays.h"
#include "runtime/memory.h"
#include "runtime/simd.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { LEAST_TAIL = 5, LEAST_GRID = 30, FACTORS_A_LOG = 128 };

Psis psis_new(Arena *arena, int64_t count) {
    const int64_t longest_tail = count / 5 + 1;
    Psis psis = {.count = count,
                 .weights = bmod_array_in(arena, count),
                 .sorter = bmod_sorter_new(arena, count),
                 .candidates = bmod_array_in(arena, count),
                 .excesses = bmod_array_in(arena, longest_tail),
                 .log_ranks = bmod_array_in(arena, longest_tail),
                 .positions = ARENA_ARRAY(arena, int64_t, count)};
    for (int64_t j = 0; j < longest_tail; j++) psis.log_ranks[j] = log((double)j + 0.5);
    return psis;
}

double psis_threshold(int64_t n_draws) { return fmax(0, fmin(1 - 1 / log10((double)n_draws), 0.7)); }

/* Sorts at least the `wanted` largest weights, and few others. The weights are dealt into twice that many
 * groups; the median of the groups' maxima is reached by `wanted` of them, and by about 1.4 times as many
 * weights. */
static void sort_largest(Psis *psis, int64_t wanted) {
    const int64_t n_groups = bmod_whole_lanes(2 * wanted);
    const double *weights = psis->weights;
    double bound = 0;
    if (n_groups <= psis->count) {
        array_fold_greatest(psis->candidates, n_groups, weights, psis->count);
        bound = gsl_stats_select(psis->candidates, 1, (size_t)n_groups, (size_t)(n_groups - wanted));
    }
    int64_t *restrict positions = psis->positions, n_found = 0;
    for (int64_t i = 0, count = psis->count; i < count; i++) {
        positions[n_found] = i;
        n_found += weights[i] >= bound;
    }
    for (int64_t i = 0; i < n_found; i++) psis->candidates[i] = weights[positions[i]];
    psis->sorter.count = n_found;
    bmod_sort(&psis->sorter, psis->candidates);
}

/* The mean of log(1 - theta x), from products; term by term where those leave the range of doubles or are so
 * near 1 that their logs lose digits. Zeros follow the last x. */
BMOD_VECTORISED static double shape_given(double theta, const double *x, int64_t n) {
    double sum = 0;
    for (int64_t first = 0; first < n; first += FACTORS_A_LOG) {
        BmodLanes products = (BmodLanes){0} + 1;
        for (int64_t i = first; i < n && i < first + FACTORS_A_LOG; i += BMOD_LANES)
            products *= 1 - theta * LANES(x, i);
        double product = 1;
        for (int lane = 0; lane < BMOD_LANES; lane++) product *= products[lane];
        sum += isnormal(product) ? log(product) : NAN;
    }
    if (fabs(sum) > 0.01) return sum / (double)n;
    sum = 0;
    for (int64_t i = 0; i < n; i++) sum += log1p(-theta * x[i]);
    return sum / (double)n;
}

typedef struct {
    double shape, scale;
} Pareto;

/* Zhang and Stephens (2009): the posterior mean of theta = -shape / scale over a grid of its prior's
 * quantiles, under the profile likelihood. The excesses are sorted. */
static Pareto fit_pareto(const double *x, int64_t n) {
    const int n_grid = LEAST_GRID + (int)sqrt((double)n);
    const double quartile = x[(n + 2) / 4 - 1];
    if (!(quartile > 0 && x[0] < x[n - 1])) return (Pareto){NAN, NAN};
    double highest = -INFINITY, total = 0, weighted = 0;
    for (int j = 0; j < n_grid; j++) {
        const double theta = 1 / x[n - 1] + (1 - sqrt(n_grid / (j + 0.5))) / (3 * quartile);
        const double shape = shape_given(theta, x, n),
                     profile = (double)n * (log(-theta / shape) - shape - 1);
        if (profile > highest) {
            const double fall = exp(highest - profile);
            total = total * fall + 1;
            weighted = weighted * fall + theta;
            highest = profile;
        } else if (profile > highest - 40) {
            const double weight = exp(profile - highest);
            total += weight;
            weighted += weight * theta;
        }
    }
    const double theta = weighted / total, shape = shape_given(theta, x, n);
    /* The shape, though not the scale, is then drawn towards 0.5 as by ten more observations. */
    return (Pareto){((double)n * shape + 5) / ((double)n + 10), -shape / theta};
}

/* The quantile that the share (j + 1/2) / n of the distribution exceeds, for each j. */
static void fill_quantiles(const Psis *psis, Pareto pareto, double *out) {
    const int64_t n = psis->tail_length;
    const double log_n = log((double)n), k = pareto.shape;
    if (fabs(k) > 0.01 && fabs(k) < 10) {
        array_exp(out, psis->log_ranks, n, -k, log_n);
        for (int64_t j = 0; j < n; j++) out[j] = (out[j] - 1) * (pareto.scale / k);
        return;
    }
    for (int64_t j = 0; j < n; j++) {
        const double depth = log_n - psis->log_ranks[j];
        out[j] = pareto.scale * (k == 0 ? depth : expm1(k * depth) / k);
    }
}

double psis_smooth(Psis *psis, const double *log_values, double power, double relative_efficiency) {
    const double count = (double)psis->count;
    psis->origin = (power > 0 ? array_greatest : array_least)(log_values, psis->count);
    array_exp(psis->weights, log_values, psis->count, power, psis->origin);
    const int64_t n = psis->tail_length =
        (int64_t)ceil(fmin(count / 5, 3 * sqrt(count / relative_efficiency)));
    psis->gain = count;
    if (n < LEAST_TAIL) return NAN;

    sort_largest(psis, n + 1);
    const int64_t last = psis->sorter.count - 1;
    const double *tail = psis->sorter.sorted + last + 1 - n, cutoff = tail[-1];
    if (cutoff < 1e-300) return INFINITY;
    for (int64_t j = 0; j < n; j++) psis->excesses[j] = tail[j] - cutoff;
    LANES(psis->excesses, n) = (BmodLanes){0};
    const Pareto pareto = fit_pareto(psis->excesses, n);
    if (!isfinite(pareto.shape)) return NAN;

    fill_quantiles(psis, pareto, psis->excesses);
    for (int64_t j = 0; j < n; j++) {
        double *weight = &psis->weights[psis->positions[psis->sorter.order[last - j]]];
        const double smoothed = cutoff + psis->excesses[j], capped = smoothed < 1 ? smoothed : 1;
        psis->gain += capped / *weight - 1;
        *weight = capped;
    }
    return pareto.shape;
}
