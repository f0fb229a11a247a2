#include "analysis/hypothesis/chance.h"

#include "runtime/memory.h"
#include "runtime/simd.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

/* With fewer effective draws on one side, the odds would be uncertain by a third or more. */
enum { HANDFUL = 10 };

Meter meter_new(Arena *arena, const BmodSummary *summary) {
    if (summary->draws->is_exact) return (Meter){.summary = summary};
    int64_t n_halves = 2 * summary->n_compared_chains, half = summary->n_compared_draws / 2;
    return (Meter){summary, bmod_series_new(arena, n_halves, half), bmod_array_in(arena, n_halves * half)};
}

double meter_ess(Meter *meter, const double *values) {
    const BmodDraws *draws = meter->summary->draws;
    const int64_t length = meter->summary->n_compared_draws, half = meter->series.length;
    if (half < 2) return NAN;
    double *out = meter->halves;
    for (int c = 0; c < draws->chains.count; values += draws->chains.items[c++].count)
        for (int part = 0; part < 2 && draws->chains.items[c].count >= length; part++, out += half)
            memcpy(out, values + part * (length - half), (size_t)half * sizeof *out);
    bmod_series_load(&meter->series, meter->halves);
    return bmod_series_ess(&meter->series);
}

static Chance exact_chance(const double *weights, const double *indicator, int64_t count) {
    double sums[2] = {0};
    for (int64_t i = 0; i < count; i++) sums[indicator[i] != 0] += weights[i];
    return (Chance){sums[1] / (sums[0] + sums[1]), sums[0] / (sums[0] + sums[1]), 0, NAN, NAN};
}

Chance chance_of(Meter *meter, const double *indicator, double ess_of_inputs) {
    const int64_t count = meter->summary->total.n_draws;
    if (meter->summary->draws->is_exact)
        return exact_chance(meter->summary->draws->weights, indicator, count);
    double n = (double)count, n_true = bmod_sum_about(indicator, count, 0);
    Chance chance = {n_true / n, (n - n_true) / n,
                     .ess = n_true > 0 && n_true < n ? meter_ess(meter, indicator) : NAN,
                     .rare_at_most = NAN};
    chance.mcse = sqrt(chance.probability * chance.complement / chance.ess);
    double rare = fmin(chance.probability, chance.complement), effective = fmin(n, chance.ess);
    if (rare * effective >= HANDFUL) return chance;
    /* Clopper and Pearson's limit, for the effective number of draws. */
    effective = fmin(effective, ess_of_inputs);
    chance.rare_at_most = gsl_cdf_beta_Pinv(0.95, rare * effective + 1, (1 - rare) * effective);
    if (isnan(chance.rare_at_most)) /* GSL gives up on a very large second shape, where beta is gamma */
        chance.rare_at_most = gsl_cdf_gamma_Pinv(0.95, rare * effective + 1, 1 / effective);
    return chance;
}
