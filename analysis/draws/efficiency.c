#include "analysis/draws/efficiency.h"

#include "analysis/draws/derived.h"
#include "runtime/memory.h"

#include <math.h>
#include <string.h>

Chains chains_of(const BmodDraws *draws) {
    const int64_t total = count_draws(draws);
    bool are_equal = true;
    for (int c = 0; c < draws->chains.count; c++)
        are_equal = are_equal && draws->chains.items[c].count == draws->chains.items[0].count;
    return total && are_equal ? (Chains){draws->chains.count, total / draws->chains.count}
                              : (Chains){1, total};
}

Efficiency efficiency_new(Arena *arena, Chains chains) {
    return (Efficiency){chains, bmod_series_new(arena, 2 * chains.n_chains, chains.length / 2),
                        chains.length % 2 ? bmod_array_in(arena, chains.n_chains * chains.length) : NULL};
}

double relative_efficiency(Efficiency *efficiency, const double *series) {
    const Chains chains = efficiency->chains;
    const int64_t half = chains.length / 2;
    if (half < 2) return 1;
    for (int64_t h = 0; efficiency->even && h < 2 * chains.n_chains; h++)
        memcpy(efficiency->even + h * half, series + h / 2 * chains.length + h % 2 * (half + 1),
               (size_t)half * sizeof *series);
    bmod_series_load(&efficiency->halves, efficiency->even ? efficiency->even : series);
    const double ess = bmod_series_ess(&efficiency->halves);
    return isnan(ess) ? 1 : ess / (double)(chains.n_chains * chains.length);
}
