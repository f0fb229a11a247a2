#include "runtime/sampler/mixing.h"

#include "runtime/diagnostics/ranks.h"
#include "runtime/diagnostics/sort.h"
#include "runtime/simd.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of a longer variable, evenly spaced elements stand for the rest. */
enum { MOST_WATCHED_ELEMENTS = 2048 };

/* R-hat looks at a quantity's rank, and at that of its distance from the middle, which follows the tails. */
enum { BULK, FOLDED, N_VIEWS };

/* An autocorrelation time that leaves a threefold margin on 400 effective draws in 4000, since a short
 * stretch understates it. */
static const double comfortable_time = 2.3;

struct BmodStretch {
    const BmodInstance *instance;
    int length;
    double *values; /* the series of each watched coordinate in turn */
    BmodSorter sorter;
    const double *scores;
    double *views[N_VIEWS], *sums[N_VIEWS]; /* of one element, and over a variable's elements */
};

static int64_t count_watched(const BmodVariable *variable) {
    return variable->n_free < MOST_WATCHED_ELEMENTS ? variable->n_free : MOST_WATCHED_ELEMENTS;
}

BmodStretch *bmod_stretch_new(Arena *arena, const BmodInstance *instance, int length) {
    int64_t n_watched = 0;
    for (int v = 0; v < instance->variables.count; v++)
        n_watched += count_watched(&instance->variables.items[v]);
    BmodStretch *stretch = ARENA_NEW(arena, BmodStretch);
    *stretch = (BmodStretch){instance, length, bmod_array_in(arena, n_watched * length),
                             bmod_sorter_new(arena, length), .scores = bmod_rank_scores(arena, length)};
    for (int view = 0; view < N_VIEWS; view++) {
        stretch->views[view] = bmod_array_in(arena, length);
        stretch->sums[view] = bmod_array_in(arena, length);
    }
    return stretch;
}

void bmod_stretch_record(BmodStretch *stretch, int index, const double *position) {
    double *value = stretch->values + index;
    for (int v = 0; v < stretch->instance->variables.count; v++) {
        const BmodVariable *variable = &stretch->instance->variables.items[v];
        const int64_t count = count_watched(variable);
        for (int64_t i = 0; i < count; i++, value += stretch->length)
            *value = position[variable->free_offset + i * variable->n_free / count];
    }
}

/* Ties share their mean rank. */
static void load_views(BmodStretch *stretch, const double *series) {
    const int n = stretch->length;
    const BmodSorter *sorter = &stretch->sorter;
    bmod_sort(&stretch->sorter, series);
    for (int first = 0, last = 0; first < n; first = ++last) {
        while (last + 1 < n && sorter->sorted[last + 1] == sorter->sorted[first]) last++;
        const ptrdiff_t from_middle = abs(first + last - (n - 1));
        for (int i = first; i <= last; i++) {
            stretch->views[BULK][sorter->order[i]] = stretch->scores[first + last];
            stretch->views[FOLDED][sorter->order[i]] = stretch->scores[2 * from_middle];
        }
    }
}

/* That of the second-order autoregression with the series' first two autocorrelations: the product of
 * (1 + p) / (1 - p) over its partial ones. The second shows a slow part that a quick one hides at lag 1. Sums
 * over further lags would be too noisy to take the worst of thousands. It is NaN for a constant. */
static double autocorrelation_time(const double *series, int n) {
    const double mean = bmod_sum_about(series, n, 0) / n;
    double products[3] = {0}, previous = 0, earlier = 0;
    for (int i = 0; i < n; i++) {
        const double x = series[i] - mean;
        products[0] += x * x;
        products[1] += x * previous;
        products[2] += x * earlier;
        earlier = previous;
        previous = x;
    }
    const double first = products[1] / products[0];
    const double second = (products[2] / products[0] - first * first) / (1 - first * first);
    return (1 + first) / (1 - first) * (1 + second) / (1 - second);
}

/* With eight half chains of 500 and an autocorrelation time t, R-hat passes 1.01 when a chi-squared variable
 * with 7 degrees of freedom passes 77 / t. Among m of those, one passes 18.5 + 2.4 log m in one run of a
 * hundred. A quarter is kept in hand. */
static double wanted_time(int64_t n_elements) {
    return fmin(comfortable_time, 0.75 * 77 / (18.5 + 2.4 * log((double)n_elements)));
}

/* Every k-th value of an autoregression has the time coth(k / s), for a constant s. */
static double spacing_for(double time, double wanted) {
    return time > 1 ? atanh(1 / wanted) / atanh(1 / time) : 0;
}

/* `series` has the variable's watched elements. Their sum is judged too: it shows a slow direction in which
 * each takes a small part, and so may a derived value. */
static double spacing_for_variable(BmodStretch *stretch, const BmodVariable *variable, const double *series) {
    const int n = stretch->length;
    const int64_t count = count_watched(variable);
    double longest = 0;
    for (int view = 0; view < N_VIEWS; view++) memset(stretch->sums[view], 0, (size_t)n * sizeof(double));
    for (int64_t i = 0; i < count; i++) {
        load_views(stretch, series + i * n);
        for (int view = 0; view < N_VIEWS; view++) {
            longest = fmax(longest, autocorrelation_time(stretch->views[view], n));
            bmod_add_multiple(stretch->sums[view], 1, stretch->views[view], n);
        }
    }
    /* The log of each estimate has a variance of 8 / n, and the greatest of m is about sqrt(2 log m) standard
     * deviations too high. */
    const double by_chance = exp(sqrt(8.0 / n * 2 * log((double)count)));
    double spacing = spacing_for(longest / by_chance, wanted_time(variable->n_free));
    for (int view = 0; view < N_VIEWS; view++)
        spacing = fmax(spacing, spacing_for(autocorrelation_time(stretch->sums[view], n), comfortable_time));
    return spacing;
}

double bmod_stretch_needed_spacing(BmodStretch *stretch) {
    const double *series = stretch->values;
    double spacing = 0;
    for (int v = 0; v < stretch->instance->variables.count; v++) {
        const BmodVariable *variable = &stretch->instance->variables.items[v];
        if (variable->n_free) spacing = fmax(spacing, spacing_for_variable(stretch, variable, series));
        series += count_watched(variable) * stretch->length;
    }
    return spacing;
}
