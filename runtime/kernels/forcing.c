#include "runtime/kernels/forcing.h"

#include <float.h>
#include <gsl/gsl_sort.h>
#include <math.h>

/* The grid has up to 2.5 times as many points. */
enum { LEAST_POINTS = 600 };

/* Points lie this share of the grid's spacing after the time that they stand for, so that they are inside a
 * pulse that starts then, whether it is written with > or >=. */
static const double delay = 1e-7;

/* 1, 2 or 5 times a power of ten, since pulses tend to start at round times. */
static double round_spacing(double span) {
    const double most = span / LEAST_POINTS, power = pow(10, floor(log10(most)));
    return power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
}

/* A grid, and each time that is among the function's arguments. */
static Times times_to_try(Arena *arena, const Callback *f, double from, double until) {
    const double spacing = round_spacing(until - from);
    const double after = fmax(delay * spacing, 4 * DBL_EPSILON * fmax(fabs(from), fabs(until)));
    double hints[MOST_HINTS];
    const int n_hints = callback_gather_hints(f, hints);
    Times times = {0};
    LIST_PUSH(arena, times, from);
    LIST_PUSH(arena, times, from + after);
    for (int i = 0; i < (until - from) / spacing - 1; i++)
        LIST_PUSH(arena, times, (floor(from / spacing) + i + 1) * spacing + after);
    for (int i = 0; i < n_hints; i++)
        if (hints[i] > from && hints[i] < until) LIST_PUSH(arena, times, hints[i] + after);
    gsl_sort(times.items, 1, (size_t)times.count);
    LIST_PUSH(arena, times, until);
    return times;
}

/* One of the function's values, as the scan goes on. */
typedef struct {
    double value, since; /* the time at which it took that value */
    int trend;           /* the sign of that change */
} Course;

Times forcing_find_pulses(Arena *arena, Callback *f, double from, double until) {
    static const double least_change = 1e-12; /* relative; less may be rounding */
    const int64_t n = f->n_values;
    const Times times = times_to_try(arena, f, from, until);
    double *values = ARENA_ARRAY(arena, double, n), *state = f->in + f->call->own[1].start;
    Course *courses = ARENA_ARRAY(arena, Course, n);
    /* A state of 0 would hide a pulse in the rate that multiplies it. */
    for (int64_t i = 0; i < n; i++) state[i] += state[i] == 0 ? 1 / (double)(2 + i) : 0;
    Times pulses = {0};
    for (int k = 0; k < times.count; k++) {
        f->in[f->call->own[0].start] = times.items[k];
        const bool is_defined = callback_evaluate(f, values);
        callback_forgive(f);
        for (int64_t i = 0; is_defined && i < n; i++) {
            Course *course = &courses[i];
            if (!(fabs(values[i] - course->value) > least_change * fabs(values[i]))) continue;
            const int trend = k == 0 ? 0 : values[i] > course->value ? 1 : -1;
            if (trend * course->trend < 0) LIST_PUSH(arena, pulses, course->since);
            *course = (Course){values[i], times.items[k], trend};
        }
    }
    gsl_sort(pulses.items, 1, (size_t)pulses.count);
    return pulses;
}
