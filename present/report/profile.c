#include "present/report/profile.h"

#include "runtime/diagnostics/sort.h"
#include "runtime/random.h"

#include <math.h>

Runs runs_of(Arena *arena, const Replicas *replicas, int least_length) {
    int64_t n_rows = replicas->n_rows;
    if (!replicas->expected || !replicas->observed) return (Runs){0};
    BmodSorter sorter = bmod_sorter_new(arena, n_rows);
    bmod_sort(&sorter, replicas->expected);
    Runs runs = {.order = sorter.order};
    int64_t size = (int64_t)fmax(least_length, ceil((double)n_rows / MOST_RUNS));
    for (int64_t end = 0; end < n_rows; runs.starts[++runs.count] = end) {
        end = n_rows - end < size + size / 2 ? n_rows : end + size;
        while (end < n_rows && sorter.sorted[end] == sorter.sorted[end - 1]) end++;
    }
    return runs;
}

/* The rows in one draw's order. */
typedef struct {
    const Replicas *replicas;
    const Runs *runs;
    int64_t *shuffled; /* so that ties are not split by the order of the file, which may be the outcome's */
    double *means;     /* of the shuffled rows */
    BmodSorter sorter;
    double *parabola; /* in the means, with no slope and a sum of 0 and of squares 1; or all 0 */
    bool is_reversed;
} Ordering;

static Ordering ordering_new(Arena *arena, const Replicas *replicas, const Runs *runs) {
    const int64_t n_rows = replicas->n_rows;
    Ordering ordering = {replicas,
                         runs,
                         .shuffled = ARENA_ARRAY(arena, int64_t, n_rows),
                         .means = bmod_array_in(arena, n_rows),
                         .sorter = bmod_sorter_new(arena, n_rows),
                         .parabola = bmod_array_in(arena, n_rows)};
    BmodRandom random = bmod_random_new(1, 1, BMOD_STREAM_MODEL);
    for (int64_t i = 0; i < n_rows; i++) {
        const uint64_t other = bmod_random_bits(&random) % (uint64_t)(i + 1);
        ordering.shuffled[i] = ordering.shuffled[other];
        ordering.shuffled[other] = i;
    }
    return ordering;
}

static void set_parabola(Ordering *ordering, double centre) {
    const int64_t count = ordering->sorter.count;
    double second = 0, third = 0, squares = 0;
    for (int64_t i = 0; i < count; i++) {
        const double x = ordering->means[i] - centre;
        second += x * x / (double)count, third += x * x * x / (double)count;
    }
    for (int64_t i = 0; i < count; i++) {
        const double x = ordering->means[i] - centre;
        ordering->parabola[i] = x * x - second - x * third / second;
        squares += ordering->parabola[i] * ordering->parabola[i];
    }
    /* Through two distinct means a line passes too, and only rounding is left. */
    const bool is_curved = squares > 1e-12 * second * second;
    for (int64_t i = 0; i < count; i++)
        ordering->parabola[i] = is_curved ? ordering->parabola[i] / sqrt(squares) : 0;
}

/* Where the sign of a slope is in doubt, some draws would run backwards, and cancel what the others show. */
static void order_as_in(Ordering *ordering, int set) {
    const Replicas *replicas = ordering->replicas;
    double centre = 0, agreement = 0;
    for (int64_t i = 0; i < replicas->n_rows; i++) {
        ordering->means[i] = expected_in(replicas, set, ordering->shuffled[i]);
        centre += ordering->means[i] / (double)replicas->n_rows;
    }
    for (int64_t i = 0; i < replicas->n_rows; i++)
        agreement += (ordering->means[i] - centre) * replicas->expected[ordering->shuffled[i]];
    bmod_sort(&ordering->sorter, ordering->means);
    ordering->is_reversed = agreement < 0;
    set_parabola(ordering, centre);
}

/* Each a mean over the rows of one run. */
typedef struct {
    double expected, value, residual, absolute, square;
} Moments;

static Moments moments_of(const Ordering *ordering, int run, const double *values) {
    const int64_t first = ordering->runs->starts[run], end = ordering->runs->starts[run + 1];
    Moments sum = {0};
    for (int64_t i = first; i < end; i++) {
        const uint32_t at =
            ordering->sorter.order[ordering->is_reversed ? ordering->sorter.count - 1 - i : i];
        const double value = values[ordering->shuffled[at]], residual = value - ordering->means[at];
        sum.expected += ordering->means[at], sum.value += value, sum.residual += residual;
        sum.absolute += fabs(residual), sum.square += residual * residual;
    }
    const double n = (double)(end - first);
    return (Moments){sum.expected / n, sum.value / n, sum.residual / n, sum.absolute / n, sum.square / n};
}

static double bow_of(const Ordering *ordering, const double *values) {
    double product = 0, squares = 0;
    for (int64_t i = 0; i < ordering->sorter.count; i++) {
        const double residual = values[ordering->shuffled[i]] - ordering->means[i];
        product += residual * ordering->parabola[i], squares += residual * residual;
    }
    return product / sqrt(squares);
}

/* A simulated set gets a place of its own, and the real one a share of the average. */
static void add_to(Features features, int set, bool is_observed, int feature, double value) {
    if (is_observed)
        features.observed[feature] += value / features.n_sets;
    else
        features.simulated[set * features.count + feature] = value;
}

static void add_set(Profile *profile, const Ordering *ordering, int set, bool is_observed) {
    const Replicas *replicas = ordering->replicas;
    const int count = ordering->runs->count;
    const double *values = is_observed ? observed_in(replicas, set) : replica(replicas, set);
    double spreads[MOST_RUNS], size = 0;
    for (int r = 0; r < count; r++) {
        const Moments run = moments_of(ordering, r, values);
        if (is_observed) profile->expected[r] += run.expected / replicas->n_sets;
        add_to(profile->means, set, is_observed, r, run.value);
        add_to(profile->leans, set, is_observed, r, run.square > 0 ? run.residual / sqrt(run.square) : 0);
        spreads[r] = run.absolute > 0 ? log(run.absolute) : 0;
        size += spreads[r] / count;
    }
    for (int r = 0; r < count; r++) add_to(profile->spreads, set, is_observed, r, spreads[r] - size);
    add_to(profile->size, set, is_observed, 0, size);
    add_to(profile->bow, set, is_observed, 0, bow_of(ordering, values));
}

Profile profile_of(Arena *arena, const Replicas *replicas, const Runs *runs) {
    const int n_sets = replicas->n_sets;
    const bool is_whole = replicas->outcome->is_int && !replicas->trials;
    const double grain = is_whole ? runs->count / (double)replicas->n_rows : 0;
    Profile profile = {.means = features_new(arena, runs->count, n_sets, grain, true),
                       .leans = features_new(arena, runs->count, n_sets, 0, true),
                       .spreads = features_new(arena, runs->count, n_sets, 0, true),
                       .size = features_new(arena, 1, n_sets, 0, false),
                       .bow = features_new(arena, 1, n_sets, 0, false)};
    Arena *scratch = arena_new();
    Ordering ordering = ordering_new(scratch, replicas, runs);
    for (int set = 0; set < n_sets; set++) {
        order_as_in(&ordering, set);
        add_set(&profile, &ordering, set, true);
        add_set(&profile, &ordering, set, false);
    }
    arena_free(scratch);
    /* An average over draws could fall just short of a value that nearly all simulated sets take. */
    for (int r = 0; r < runs->count && is_whole; r++) {
        const double length = (double)(runs->starts[r + 1] - runs->starts[r]);
        profile.means.observed[r] = round(profile.means.observed[r] * length) / length;
    }
    return profile;
}
