/* Values are spread over 2^20 equal bins between their extremes and radix-sorted by bin, in two passes. Few
 * share a bin; those that do are sorted by insertion or, if many, in the same way again. */
#include "runtime/diagnostics/sort.h"

#include "runtime/memory.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

enum { DIGIT_BITS = 10, N_DIGIT_VALUES = 1 << DIGIT_BITS, N_BINS = 1 << 2 * DIGIT_BITS, FEW = 48 };

BmodSorter bmod_sorter_new(Arena *arena, int64_t count) {
    return (BmodSorter){count, bmod_array_in(arena, count), ARENA_ARRAY(arena, uint32_t, count),
                        ARENA_ARRAY(arena, uint64_t, count), ARENA_ARRAY(arena, uint64_t, count)};
}

/* A key is a bin above an index. */
static uint32_t bin_of(uint64_t key) { return (uint32_t)(key >> 32); }

static void insertion_sort(BmodSorter *sorter, int64_t begin, int64_t end) {
    for (int64_t i = begin + 1; i < end; i++) {
        double value = sorter->sorted[i];
        uint32_t index = sorter->order[i];
        int64_t j = i;
        for (; j > begin && sorter->sorted[j - 1] > value; j--) {
            sorter->sorted[j] = sorter->sorted[j - 1];
            sorter->order[j] = sorter->order[j - 1];
        }
        sorter->sorted[j] = value;
        sorter->order[j] = index;
    }
}

static void sort_keys(uint64_t *keys, uint64_t *spare, int64_t count) {
    uint32_t low[N_DIGIT_VALUES] = {0}, high[N_DIGIT_VALUES] = {0};
    for (int64_t i = 0; i < count; i++) {
        low[bin_of(keys[i]) % N_DIGIT_VALUES]++;
        high[bin_of(keys[i]) / N_DIGIT_VALUES]++;
    }
    for (uint32_t digit = 0, n_low = 0, n_high = 0; digit < N_DIGIT_VALUES; digit++) {
        uint32_t with_low = low[digit], with_high = high[digit];
        low[digit] = n_low;
        high[digit] = n_high;
        n_low += with_low;
        n_high += with_high;
    }
    for (int64_t i = 0; i < count; i++) spare[low[bin_of(keys[i]) % N_DIGIT_VALUES]++] = keys[i];
    for (int64_t i = 0; i < count; i++) keys[high[bin_of(spare[i]) / N_DIGIT_VALUES]++] = spare[i];
}

/* False if the values are all equal. The extremes always land in different bins, so recursion ends. */
static bool make_keys(BmodSorter *sorter, int64_t begin, int64_t end) {
    const double *values = sorter->sorted;
    double least = values[begin], most = least;
    for (int64_t i = begin; i < end; i++) {
        least = values[i] < least ? values[i] : least;
        most = values[i] > most ? values[i] : most;
    }
    if (least == most) return false;
    double scale = (N_BINS - 1) / (most - least);
    if (scale > 0 && scale <= DBL_MAX) {
        for (int64_t i = begin; i < end; i++)
            sorter->keys[i] = (uint64_t)(int64_t)((values[i] - least) * scale) << 32 | sorter->order[i];
        return true;
    }
    /* The range is infinite or too small to divide by. Splitting it in two still makes progress. */
    double middle = isinf(least) ? least : isinf(most) ? DBL_MAX : least / 2 + most / 2;
    if (middle < least || middle >= most) middle = least;
    for (int64_t i = begin; i < end; i++)
        sorter->keys[i] = (uint64_t)(values[i] > middle) << 32 | sorter->order[i];
    return true;
}

static void sort_range(BmodSorter *sorter, const double *values, int64_t begin, int64_t end) {
    if (end - begin <= FEW) {
        insertion_sort(sorter, begin, end);
        return;
    }
    if (!make_keys(sorter, begin, end)) return;
    uint64_t *keys = sorter->keys;
    sort_keys(keys + begin, sorter->spare_keys, end - begin);
    for (int64_t i = begin; i < end; i++) {
        sorter->order[i] = (uint32_t)keys[i];
        sorter->sorted[i] = values[(uint32_t)keys[i]];
    }
    for (int64_t i = begin + 1; i < end; i++) {
        if (sorter->sorted[i - 1] <= sorter->sorted[i]) continue;
        int64_t first = i - 1;
        while (first > begin && bin_of(keys[first - 1]) == bin_of(keys[i])) first--;
        while (i + 1 < end && bin_of(keys[i + 1]) == bin_of(keys[i])) i++;
        sort_range(sorter, values, first, i + 1);
    }
}

void bmod_sort(BmodSorter *sorter, const double *values) {
    for (int64_t i = 0; i < sorter->count; i++) {
        sorter->order[i] = (uint32_t)i;
        sorter->sorted[i] = values[i];
    }
    sort_range(sorter, values, 0, sorter->count);
}
