#include "runtime/kernels/survey.h"

#include <fenv.h>
#include <math.h>

/* How near an end the points go, and the inverse of how far towards infinity: its square is a double too. */
static const double nearest = 1e-140;

/* Steps in t. Beyond `core` the points are within 1e-7 of an end, or 1e7 away, and features are broad. */
static const double core = 3, core_step = 1.0 / 16, tail_step = 0.25;
/* A normal density underflows 38 sds out, so steps of 7% of x see one whose sd is a thousandth of its mean.
 */
static const double relative_step = 0.07, least_step = 0.5, dense_until = 1e6;

/* A sample this many times as high as a neighbour may be on the flank of a far higher peak. */
static const double spike_ratio = 100;

/* How many more points are tried when all were 0, by whether any underflowed, as the tail of a peak would. */
enum { SHORT_SEARCH = 1 << 15, LONG_SEARCH = 1 << 18, SEARCH_AFTER_SIGHTING = 4 };

Stretch stretch_between(double lower, double upper) {
    Stretch stretch = {.start = isinf(lower) ? upper : lower, .end = isinf(lower) ? lower : upper};
    const double width = upper - lower;
    stretch.reach[1] = isinf(width) ? stretch_parameter(&stretch, 1 / nearest)
                                    : asinh((log(fmax(width, 1)) - log(nearest)) / M_PI);
    stretch.reach[0] = -stretch.reach[1];
    return stretch;
}

Abscissa stretch_point(const Stretch *stretch, double t, double *slope) {
    const double growth = exp(t), sine = (growth - 1 / growth) / 2, cosine = (growth + 1 / growth) / 2;
    if (isinf(stretch->end)) {
        const double distance = exp(M_PI_2 * sine);
        *slope = M_PI_2 * cosine * distance;
        return (Abscissa){stretch->start, copysign(distance, stretch->end)};
    }
    /* The odds alone may underflow where the stretch is vast. */
    const double root = exp(-M_PI_2 * fabs(sine)), odds = root * root;
    const double distance = (stretch->end - stretch->start) * root * root / (1 + odds);
    *slope = M_PI * cosine * distance / (1 + odds);
    return t < 0 ? (Abscissa){stretch->start, distance} : (Abscissa){stretch->end, -distance};
}

double stretch_parameter(const Stretch *stretch, double distance) {
    if (isinf(stretch->end)) return asinh(log(distance) / M_PI_2);
    return asinh((log(distance) - log(stretch->end - stretch->start - distance)) / M_PI);
}

double integrand_at(const Integrand *integrand, int64_t function, double x, double *values) {
    return integrand->evaluate(integrand->context, (Abscissa){x, 0}, function + 1, values) ? values[function]
                                                                                           : NAN;
}

void integrand_find_jump(const Integrand *integrand, int64_t function, double before, double after,
                         double ends[2], double *values) {
    for (;;) {
        const double middle = ends[0] + (ends[1] - ends[0]) / 2;
        if (middle == ends[0] || middle == ends[1]) return;
        const double value = integrand_at(integrand, function, middle, values);
        const bool is_past_jump = fabs(value - after) < fabs(value - before);
        ends[is_past_jump ? 1 : 0] = middle;
    }
}

/* Halves the longer side each time. */
double survey_climb(const Integrand *integrand, int64_t function, const double points[3], double flatness,
                    double *values) {
    double x[3], height[3];
    for (int i = 0; i < 3; i++) {
        x[i] = points[i];
        height[i] = fabs(integrand_at(integrand, function, x[i], values));
    }
    while (!isnan(height[1]) && fmin(height[0], height[2]) < flatness * height[1]) {
        const int side = fabs(x[0] - x[1]) > fabs(x[2] - x[1]) ? 0 : 2;
        const double next = x[1] + (x[side] - x[1]) / 2;
        if (next == x[1] || next == x[side]) break;
        const double next_height = fabs(integrand_at(integrand, function, next, values));
        const int replaced = next_height <= height[1] ? side : 1;
        if (replaced == 1) {
            x[2 - side] = x[1];
            height[2 - side] = height[1];
        }
        x[replaced] = next;
        height[replaced] = next_height;
    }
    return x[1];
}

static Sample sample_at(const Integrand *integrand, const Stretch *stretch, double t) {
    Sample sample = {.t = t};
    const Abscissa at = stretch_point(stretch, t, &sample.slope);
    sample.x = at.anchor + at.offset;
    if (!integrand->evaluate(integrand->context, at, 1, &sample.value)) sample.value = NAN;
    return sample;
}

/* Moves the last sample to its place in the order. */
static void add_sample(Arena *arena, Stretch *stretch, Sample sample) {
    LIST_PUSH(arena, stretch->samples, sample);
    Sample *place = stretch->samples.items + stretch->samples.count - 1;
    for (; place > stretch->samples.items && place[-1].t > sample.t; place--) *place = place[-1];
    *place = sample;
}

/* A place where the function is not finite says nothing of the mass beside it, so that is left out. */
static void add_place(Arena *arena, const Integrand *integrand, Stretch *stretch, double x) {
    const double distance = stretch->end > stretch->start ? x - stretch->start : stretch->start - x;
    if (!(distance > 0 && distance < fabs(stretch->end - stretch->start))) return;
    const double t = stretch_parameter(stretch, distance);
    if (!(t > stretch->reach[0] && t < stretch->reach[1])) return;
    const Sample sample = sample_at(integrand, stretch, t);
    if (!isnan(sample.value)) add_sample(arena, stretch, sample);
}

/* The slope changes fast, so the step is judged by where it lands too. */
static double step_after(const Stretch *stretch, const Sample *sample) {
    const double spacing = fmax(least_step, relative_step * fabs(sample->x));
    double step = fabs(sample->t) > core ? tail_step : core_step;
    if (fabs(sample->x) < dense_until) step = fmin(step, spacing / sample->slope);
    for (;; step /= 2) {
        const Abscissa at = stretch_point(stretch, sample->t + step, &(double){0});
        const double x = at.anchor + at.offset;
        if (fmin(fabs(x), fabs(sample->x)) >= dense_until || fabs(x - sample->x) <= 2 * spacing) return step;
    }
}

/* Returns whether any value is not 0. */
static bool scan(Arena *arena, const Integrand *integrand, Stretch *stretch) {
    for (double t = stretch->reach[0];;) {
        const Sample sample = sample_at(integrand, stretch, t);
        add_sample(arena, stretch, sample);
        if (t == stretch->reach[1]) break;
        t = fmin(t + step_after(stretch, &sample), stretch->reach[1]);
    }
    for (int i = 0; i < integrand->n_hints; i++) add_place(arena, integrand, stretch, integrand->hints[i]);
    for (int i = 0; i < stretch->samples.count; i++)
        if (fabs(stretch->samples.items[i].value) > 0) return true;
    return false;
}

/* Multiples of the golden ratio fill a range evenly at every count. They go in turn to a likely range and to
 * a wide one, which towards infinity are of the logarithm of the distance. A sighting does not end the search
 * at once, since there may be more peaks. */
static bool search(Arena *arena, const Integrand *integrand, Stretch *stretches, int count, int n_points) {
    static const double golden = 0.6180339887498949, log_ranges[2][2] = {{-3, 15}, {-45, 45}};
    bool has_mass = false;
    for (int i = 1; i <= n_points; i++) {
        Stretch *stretch = &stretches[i % count];
        const int turn = i / count, round = turn / 2;
        const double share = fmod((round + 0.5) * golden, 1), *logs = log_ranges[turn % 2];
        /* Far out, a peak of ordinary width is a smaller share of its distance, so more points go there. */
        const double spread = turn % 2 ? share : cbrt(share);
        const double t = isinf(stretch->end) ? asinh((logs[0] + spread * (logs[1] - logs[0])) / M_PI_2)
                                             : (2 * share - 1) * (turn % 2 ? core : core / 3);
        const Sample sample = sample_at(integrand, stretch, t);
        if (!(fabs(sample.value) > 0)) continue;
        add_sample(arena, stretch, sample);
        if (SEARCH_AFTER_SIGHTING * i < n_points) n_points = SEARCH_AFTER_SIGHTING * i;
        has_mass = true;
    }
    return has_mass;
}

static void add_peaks(Arena *arena, const Integrand *integrand, Stretch *stretch) {
    LIST(double) tops = {0};
    for (int i = 1; i + 1 < stretch->samples.count; i++) {
        const Sample *at = &stretch->samples.items[i];
        const double height = fabs(at->value), before = fabs(at[-1].value), after = fabs(at[1].value);
        if (height > before && height >= after && height > spike_ratio * fmin(before, after))
            LIST_PUSH(arena, tops,
                      survey_climb(integrand, 0, (double[]){at[-1].x, at->x, at[1].x}, 0.5, &(double){0}));
    }
    for (int i = 0; i < tops.count; i++) add_place(arena, integrand, stretch, tops.items[i]);
}

bool survey_stretches(Arena *arena, const Integrand *integrand, Stretch *stretches, int count) {
    bool has_mass = false, underflows = false;
    for (int i = 0; i < count; i++) has_mass |= scan(arena, integrand, &stretches[i]);
    if (!has_mass && integrand->may_hide_mass) {
        feclearexcept(FE_UNDERFLOW);
        for (int i = 0; i < count; i++) sample_at(integrand, &stretches[i], core_step);
        underflows = fetestexcept(FE_UNDERFLOW);
        has_mass = search(arena, integrand, stretches, count, underflows ? LONG_SEARCH : SHORT_SEARCH);
    }
    for (int i = 0; i < count; i++) add_peaks(arena, integrand, &stretches[i]);
    return has_mass || !underflows;
}
