/* present/report/departure.h: whether the real data stand out among the simulated sets, in the numbers that
 * one figure shows of each. */
#ifndef BMOD_PRESENT_REPORT_DEPARTURE_H
#define BMOD_PRESENT_REPORT_DEPARTURE_H

#include "runtime/diagnostics/shape.h"
#include "support/arena.h"

typedef struct {
    int count, n_sets;
    double *observed;
    double *simulated; /* `count` for each set, one set after another */
    double grain;      /* the step between the values that a feature can take, or 0 */
    bool is_ordered;   /* neighbours are near on an axis, so a smooth pattern means something */
} Features;

/* All zero. */
Features features_new(Arena *arena, int count, int n_sets, double grain, bool is_ordered);

typedef struct {
    bool is_misfit;
    int worst; /* the feature that is furthest out */
    bool is_worst_high;
} Departure;

/* Takes the features together, so that having many does not raise the rate of false alarms. Those that are
 * not finite in every set are passed over. */
Departure departure_of(Features features);

/* What a statistic may be without surprise, given its simulated values: the range without one in 200 at each
 * end, and the margin that is added to that where the values are too few to tell. */
typedef struct {
    double low, high, margin;
    bool is_trimmed;
} UsualRange;
UsualRange usual_range(BmodSorted simulated);

#endif
