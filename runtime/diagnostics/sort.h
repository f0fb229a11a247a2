/* runtime/diagnostics/sort.h: ordering the draws of one variable, which is most of a summary's work. */
#ifndef BMOD_RUNTIME_DIAGNOSTICS_SORT_H
#define BMOD_RUNTIME_DIAGNOSTICS_SORT_H

#include "support/arena.h"

#include <stdint.h>

typedef struct {
    int64_t count;
    double *sorted;
    uint32_t *order; /* sorted[i] is values[order[i]] */
    uint64_t *keys, *spare_keys;
} BmodSorter;

BmodSorter bmod_sorter_new(Arena *arena, int64_t count);

/* No value may be NaN. */
void bmod_sort(BmodSorter *sorter, const double *values);

#endif
