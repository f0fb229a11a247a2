/* The real data are taken as one more set. Every set gets the same measures of strangeness, so if the model
 * is right the real one is as likely as any to come first, whatever the features' distribution. */
#include "present/report/departure.h"

#include "analysis/draws/density.h"
#include "runtime/diagnostics/sort.h"
#include "runtime/memory.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum {
    ONE_IN = 200,
    ENOUGH_SETS = 2 * ONE_IN,
    MOST_WAVES = 3, /* a slope, a bow and an S */
};

/* Beyond this score, a value is outside the 90% intervals that the figures draw. */
static const double outside_score = 1.645;
/* Values that are equal on paper differ by less than this share. */
static const double rounding = 1e-9;

Features features_new(Arena *arena, int count, int n_sets, double grain, bool is_ordered) {
    return (Features){
        count, n_sets,    bmod_array_in(arena, count), bmod_array_in(arena, (int64_t)count * n_sets),
        grain, is_ordered};
}

UsualRange usual_range(BmodSorted simulated) {
    const int64_t n_beyond = simulated.count / ONE_IN;
    const double low = simulated.values[n_beyond], high = simulated.values[simulated.count - 1 - n_beyond];
    return (UsualRange){low, high, simulated.count < ENOUGH_SETS ? (high - low) / 2 : 0, n_beyond};
}

/* The real data are set number n_sets. */
static double *set_of(Features features, int set) {
    return set < features.n_sets ? features.simulated + (int64_t)set * features.count : features.observed;
}

/* The normal score of each value's rank. A rank cannot say how far out the least and the greatest lie, so
 * their scores grow with the gap to the next, at the rate at which scores grow on the way there. */
static void score_values(BmodSorter *sorter, const double *values, double grain, double *scores) {
    const int64_t count = sorter->count;
    bmod_sort(sorter, values);
    const double *sorted = sorter->sorted;
    for (int64_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && sorted[end] - sorted[first] <= rounding * fabs(sorted[first])) end++;
        const double score = gsl_cdf_ugaussian_Pinv((double)(first + end) / 2 / (double)count);
        for (int64_t i = first; i < end; i++) scores[sorter->order[i]] = score;
    }
    const double next_score = gsl_cdf_ugaussian_Qinv(1.5 / (double)count);
    const int64_t ends[2][2] = {{0, 1}, {count - 1, count - 2}};
    for (int side = 0; side < 2; side++) {
        const double last = sorted[ends[side][0]], next = sorted[ends[side][1]];
        const double rate = fabs(next - sorted[count / 2]) / next_score + grain;
        if (fabs(last - next) > rounding * fabs(next) && rate > 0)
            scores[sorter->order[ends[side][0]]] += (last - next) / rate;
    }
}

static Features scores_of(Arena *arena, Features features) {
    const int n_all = features.n_sets + 1;
    const Features scored = features_new(arena, features.count, features.n_sets, 0, features.is_ordered);
    BmodSorter sorter = bmod_sorter_new(arena, n_all);
    double *values = bmod_array_in(arena, n_all), *scores = bmod_array_in(arena, n_all);
    for (int f = 0; f < features.count; f++) {
        bool is_finite = true;
        for (int set = 0; set < n_all; set++) {
            values[set] = set_of(features, set)[f];
            is_finite = is_finite && isfinite(values[set]);
        }
        if (!is_finite) continue;
        score_values(&sorter, values, features.grain, scores);
        for (int set = 0; set < n_all; set++) set_of(scored, set)[f] = scores[set];
    }
    return scored;
}

/* How much of each of the slowest cosines is in the scores. A gentle bend adds up here, though no one score
 * is far out. */
static Features waves_of(Arena *arena, Features scores) {
    const int count = scores.count - 1 < MOST_WAVES ? scores.count - 1 : MOST_WAVES;
    const Features waves = features_new(arena, count, scores.n_sets, 0, false);
    for (int w = 0; w < count; w++)
        for (int f = 0; f < scores.count; f++) {
            const double weight = cos(M_PI * (w + 1) * (f + 0.5) / scores.count);
            for (int set = 0; set <= scores.n_sets; set++)
                set_of(waves, set)[w] += weight * set_of(scores, set)[f];
        }
    return waves;
}

typedef double Strangeness(const double *scores, int count);

static double sum_of_squares(const double *scores, int count) {
    double sum = 0;
    for (int f = 0; f < count; f++) sum += scores[f] * scores[f];
    return sum;
}

static double number_outside(const double *scores, int count) {
    int n_outside = 0;
    for (int f = 0; f < count; f++) n_outside += fabs(scores[f]) > outside_score;
    return n_outside;
}

static int furthest(const double *scores, int count) {
    int worst = 0;
    for (int f = 1; f < count; f++)
        if (fabs(scores[f]) > fabs(scores[worst])) worst = f;
    return worst;
}

static double furthest_score(const double *scores, int count) {
    return fabs(scores[furthest(scores, count)]);
}

static bool stands_out(Arena *arena, Features scores, Strangeness *strangeness) {
    double *simulated = bmod_array_in(arena, scores.n_sets);
    for (int set = 0; set < scores.n_sets; set++)
        simulated[set] = strangeness(set_of(scores, set), scores.count);
    const UsualRange usual = usual_range(sorted_draws(arena, simulated, scores.n_sets));
    return strangeness(scores.observed, scores.count) > usual.high + usual.margin;
}

Departure departure_of(Features features) {
    Arena *arena = arena_new();
    const Features scores = scores_of(arena, features);
    Departure departure = {.worst = furthest(scores.observed, scores.count)};
    departure.is_worst_high = scores.observed[departure.worst] > 0;
    departure.is_misfit = stands_out(arena, scores, sum_of_squares) ||
                          stands_out(arena, scores, number_outside) ||
                          stands_out(arena, scores, furthest_score) ||
                          (scores.is_ordered && scores.count > 1 &&
                           stands_out(arena, scores_of(arena, waves_of(arena, scores)), furthest_score));
    arena_free(arena);
    return departure;
}
