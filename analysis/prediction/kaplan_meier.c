#include "analysis/prediction/kaplan_meier.h"

#include "runtime/diagnostics/sort.h"

#include <math.h>

/* A row that is censored at a time was still at risk then. */
void kaplan_meier(const double *values, const bool *is_limit, int64_t count, const double *times, int n_times,
                  double *shares) {
    Arena *scratch = arena_new();
    double *defined = ARENA_ARRAY(scratch, double, count);
    for (int64_t i = 0; i < count; i++) defined[i] = isnan(values[i]) ? INFINITY : values[i];
    BmodSorter sorter = bmod_sorter_new(scratch, count);
    bmod_sort(&sorter, defined);
    double share = 1;
    int64_t next = 0;
    for (int t = 0; t < n_times; t++) {
        while (next < count && sorter.sorted[next] <= times[t]) {
            const int64_t first = next;
            double n_ended = 0;
            for (; next < count && sorter.sorted[next] == sorter.sorted[first]; next++)
                n_ended += !is_limit || !is_limit[sorter.order[next]];
            share *= 1 - n_ended / (double)(count - first);
        }
        shares[t] = share;
    }
    arena_free(scratch);
}
