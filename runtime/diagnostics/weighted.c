/* The estimates of an exact fit, whose rows are states with known probabilities. */
#include "runtime/diagnostics/estimates.h"
#include "runtime/memory.h"

#include <math.h>

BmodSorted bmod_weighted_table(BmodSorter *sorter, const double *values, const double *weights,
                               double *masses) {
    double *kept = masses;
    for (int64_t i = 0; i < sorter->count; i++) {
        if (weights[i] > 0 && isnan(values[i])) return (BmodSorted){0};
        kept[i] = weights[i] > 0 ? values[i] : 0;
    }
    bmod_sort(sorter, kept);
    int64_t count = 0;
    for (int64_t i = 0; i < sorter->count; i++) {
        double weight = weights[sorter->order[i]], value = sorter->sorted[i];
        if (!(weight > 0)) continue;
        if (!count || value != sorter->sorted[count - 1]) sorter->sorted[count] = value, masses[count++] = 0;
        masses[count - 1] += weight;
    }
    return (BmodSorted){sorter->sorted, masses, count};
}

/* About the mode, so that a tiny variance is not lost beside the mean's rounding. */
static void set_moments(BmodSorted table, double *of) {
    const double unit = bmod_unit_of(table);
    double origin = isfinite(of[BMOD_MODE]) ? of[BMOD_MODE] / unit : 0, shift = 0, variance = 0;
    for (int64_t i = 0; i < table.count; i++) shift += table.masses[i] * (table.values[i] / unit - origin);
    for (int64_t i = 0; i < table.count; i++) {
        double deviation = table.values[i] / unit - origin - shift;
        variance += table.masses[i] * deviation * deviation;
    }
    of[BMOD_MEAN] = unit * (origin + shift);
    of[BMOD_SD] = unit * sqrt(variance);
    of[BMOD_MCSE_MEAN] = of[BMOD_MCSE_SD] = 0;
}

void bmod_compute_exact_estimates(BmodSummary *summary) {
    const BmodDraws *draws = summary->draws;
    const BmodChainDraws *states = &draws->chains.items[0];
    Arena *arena = arena_new();
    BmodSorter sorter = bmod_sorter_new(arena, states->count);
    double *values = bmod_array_in(arena, states->count), *masses = bmod_array_in(arena, states->count);
    for (int e = 0; e < summary->estimates.count; e++) {
        BmodEstimate *estimate = &summary->estimates.items[e];
        for (int64_t i = 0; i < states->count; i++)
            values[i] = *bmod_draw_at(states, i, estimate->column - draws->columns.items);
        BmodSorted table = bmod_weighted_table(&sorter, values, draws->weights, masses);
        if (!table.count) continue;
        bmod_describe_sorted(summary, table, estimate);
        set_moments(table, estimate->of);
    }
    arena_free(arena);
}
