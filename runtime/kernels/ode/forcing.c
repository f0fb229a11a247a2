/* Scans f(t, y, theta) in time, at a fixed state near the initial one.
 *
 * The control of errors sees a pulse only if a step ends within it, so there is a stop in each peak and
 * trough of any of the function's values. It sees a jump, but understates its error and needs dozens of tries
 * to pass it, so each is found by bisection, and the solver stops just before it and goes on from just after.
 */
#include "runtime/instance.h"
#include "runtime/kernels/ode/methods.h"

#include <gsl/gsl_sort.h>
#include <stdlib.h>

/* The grid has up to 2.5 times as many points. They are first looked at in blocks. */
enum { LEAST_POINTS = 600, MOST_POINTS = 3 * LEAST_POINTS + MOST_HINTS, BLOCK = 16 };

/* Points lie this share of the grid's spacing after the time that they stand for, so that they are inside a
 * pulse that starts then, whether it is written with > or >=. */
static const double delay = 1e-7;

/* Relative. A smaller change may be rounding. */
static const double least_change = 1e-12;

/* A change may be a jump if it is this many times as steep as one beside it. */
static const double abruptness = 4;

typedef struct {
    Ode *ode;
    double *times; /* after their count */
    int64_t n_times;
    double lag;        /* of each point */
    double resolution; /* times that are closer may differ only by rounding */
    double *state, *slope;
    bool has_stop[MOST_POINTS]; /* by point: at it, or at a jump just before it */
    bool has_jump[MOST_POINTS];
    Stop *stops;
    int64_t n_stops;
} Scan;

/* 1, 2 or 5 times a power of ten, since pulses tend to start at round times. */
static double round_spacing(double span) {
    const double most = span / LEAST_POINTS, power = pow(10, floor(log10(most)));
    return power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
}

/* The times among the function's arguments, in order, and then `until`. */
static void gather_hints(const Scan *scan, double until, double *hints) {
    const Ode *ode = scan->ode;
    const int n_values = solver_gather_hints(ode->call, ode->in, hints);
    size_t count = 0;
    for (int i = 0; i < n_values; i++)
        if (hints[i] > ode->t && hints[i] + scan->lag < until) hints[count++] = hints[i] + scan->lag;
    gsl_sort(hints, 1, count);
    hints[count] = until;
}

/* A grid, merged with the hints. */
BMOD_INLINE void choose_times(Scan *scan) {
    const double from = scan->ode->t, until = scan->ode->times[scan->ode->n_times - 1];
    scan->resolution = 4 * DBL_EPSILON * fmax(fabs(from), fabs(until));
    const double spacing = fmax(round_spacing(until - from), 4 * scan->resolution);
    const double lag = scan->lag = fmax(delay * spacing, scan->resolution);
    double hints[MOST_HINTS + 1], *next = scan->times, multiple = floor(from / spacing) + 1;
    gather_hints(scan, until, hints);
    *next++ = from;
    if (from + lag < until) *next++ = from + lag;
    for (const double *hint = hints; next[-1] < until; hint++) {
        /* A point of the grid that a hint all but repeats is left out. */
        multiple = fmax(multiple, floor((next[-1] + scan->resolution - lag) / spacing) + 1);
        const int64_t count = (int64_t)ceil((*hint - scan->resolution - lag) / spacing - multiple);
        for (int64_t i = 0; i < count; i += BMOD_LANES)
            LANES(next, i) = (multiple + (double)i + (BmodLanes){0, 1, 2, 3, 4, 5, 6, 7}) * spacing + lag;
        next += count > 0 ? count : 0;
        if (*hint > next[-1]) *next++ = *hint;
    }
    scan->n_times = next - scan->times;
    scan->times[-1] = (double)scan->n_times;
}

/* Leaves the function's values in `slope`, unless it is not defined then. */
static bool probe(Scan *scan, double t) {
    const bool is_defined =
        scan->ode->f.status == BMOD_OK && ode_evaluate_values(scan->ode, t, scan->state, scan->slope);
    callback_forgive(&scan->ode->f);
    return is_defined;
}

/* For each of the function's values, what it is at each time; NaN where it is not defined. */
static void tabulate(Scan *scan, double *values) {
    Ode *ode = scan->ode;
    const SolverCall *call = ode->call;
    double *arguments = ode->sensitivities.arguments;
    memset(scan->state, 0, (size_t)(ode->n * DUAL) * sizeof(double));
    for (int64_t i = 0; i < ode->n; i++) {
        /* A state of 0 would hide a pulse in the rate that multiplies it. */
        scan->state[i * DUAL] = ode->z[i * DUAL] == 0 ? 1 / (double)(2 + i) : ode->z[i * DUAL];
        arguments[call->own[OWN_STATE].start - call->start + i] = scan->state[i * DUAL];
    }
    BmodEvaluator *evaluator = bmod_evaluator_of(ode->f.context);
    BmodEntry *all_at_once = evaluator->instance->model->auxiliaries[call->number + 1];
    if (ode->compiled && all_at_once(ode->f.context, scan->times - 1, values, arguments) == BMOD_OK) return;
    evaluator->message_length = ode->f.message_length;
    for (int64_t k = 0; k < scan->n_times; k++) {
        const bool is_defined = probe(scan, scan->times[k]);
        for (int64_t i = 0; i < ode->n; i++)
            values[i * scan->n_times + k] = is_defined ? scan->slope[i * DUAL] : NAN;
    }
}

/* Narrows the interval before point k for as long as it keeps most of its change. The jump is most often at
 * the very time that the point stands for, so both sides of that are tried first. */
static void seek_jump(Scan *scan, int64_t element, const double *values, int64_t k) {
    double ends[] = {scan->times[k - 1], scan->times[k]}, at_ends[] = {values[k - 1], values[k]};
    const double least_jump = fabs(at_ends[1] - at_ends[0]) / 2, likely = ends[1] - scan->lag;
    const double guesses[] = {likely - scan->resolution, likely + scan->resolution};
    for (int n_tried = 0; ends[1] - ends[0] > 3 * scan->resolution; n_tried++) {
        const double t = n_tried < COUNT_OF(guesses) ? guesses[n_tried] : ends[0] + (ends[1] - ends[0]) / 2;
        if (!(t > ends[0] && t < ends[1])) continue;
        if (!probe(scan, t)) return;
        const double value = scan->slope[element * DUAL];
        const int side = fabs(value - at_ends[0]) > fabs(value - at_ends[1]);
        ends[side] = t;
        at_ends[side] = value;
        if (!(fabs(at_ends[1] - at_ends[0]) > least_jump)) return;
    }
    scan->has_jump[k] = scan->has_stop[k] = true;
    scan->stops[scan->n_stops++] = (Stop){ends[0], ends[1]};
}

static double steepness(const Scan *scan, const double *values, int64_t k) {
    if (k < 1 || k >= scan->n_times) return INFINITY;
    return fabs(values[k] - values[k - 1]) / (scan->times[k] - scan->times[k - 1]);
}

/* One of the function's values, as the scan goes on. */
typedef struct {
    int64_t element;
    const double *values;
    int trend;     /* the sign of the latest change */
    int64_t since; /* the point that it came to */
} Course;

static void follow(Scan *scan, Course *course, int64_t k) {
    const double *values = course->values, change = values[k] - values[k - 1];
    if (!(fabs(change) > least_change * fabs(values[k]))) return;
    const double span = scan->times[scan->n_times - 1] - scan->times[0];
    const double gentle = steepness(scan, values, k) / abruptness;
    if (!scan->has_jump[k] && fabs(change) * span > scan->ode->absolute_tolerances[course->element * DUAL] &&
        (steepness(scan, values, k - 1) < gentle || steepness(scan, values, k + 1) < gentle))
        seek_jump(scan, course->element, values, k);
    const int trend = change > 0 ? 1 : -1;
    if (trend == -course->trend && !scan->has_stop[course->since]) {
        scan->has_stop[course->since] = true;
        scan->stops[scan->n_stops++] = (Stop){scan->times[course->since], scan->times[course->since]};
    }
    course->trend = trend;
    course->since = k;
}

/* If the block from point k neither turns nor bends, passes over it and returns true. */
BMOD_INLINE bool pass_quiet_block(Course *course, int64_t k) {
    const double *values = course->values + k, trend = course->trend;
    int64_t has_event = 0, has_moved = 0;
    for (int i = 0; i < BLOCK; i++) {
        const double before = values[i - 1] - values[i - 2], after = values[i + 1] - values[i];
        const double change = values[i] - values[i - 1], size = fabs(change);
        const int64_t moves = size > least_change * fabs(values[i]);
        const int64_t is_steady =
            (size < 2 * trend * before) & (size < 2 * trend * after) & (trend * change > 0);
        has_event |= moves & ~is_steady;
        has_moved |= moves;
    }
    if (has_moved && !has_event) course->since = k + BLOCK - 1;
    return !has_event;
}

static int by_time(const void *first, const void *second) {
    const double x = ((const Stop *)first)->time, y = ((const Stop *)second)->time;
    return (x > y) - (x < y);
}

BMOD_VECTORISED Stop *forcing_find_stops(Ode *ode, int64_t *count) {
    double head_and_times[1 + MOST_POINTS + BMOD_PADDING];
    Scan scan = {.ode = ode, .times = head_and_times + 1, .state = ode->work, .slope = ode->work + ode->size};
    choose_times(&scan);
    memset(scan.times + scan.n_times, 0, BMOD_PADDING * sizeof(double));
    scan.stops = bmod_resize(NULL, 2 * scan.n_times, sizeof(Stop));
    double *values = bmod_resize(NULL, ode->n * scan.n_times + BMOD_PADDING, sizeof(double));
    tabulate(&scan, values);
    for (int64_t i = 0; i < ode->n; i++) {
        Course course = {.element = i, .values = values + i * scan.n_times};
        follow(&scan, &course, 1);
        for (int64_t k = 2; k < scan.n_times; k += BLOCK) {
            if (k + BLOCK < scan.n_times && pass_quiet_block(&course, k)) continue;
            for (int64_t j = k; j < k + BLOCK && j < scan.n_times; j++) follow(&scan, &course, j);
        }
    }
    free(values);
    qsort(scan.stops, (size_t)scan.n_stops, sizeof(Stop), by_time);
    *count = scan.n_stops;
    return scan.stops;
}
