#include "runtime/sampler/modes/frame.h"

#include "runtime/sampler/fisher.h"
#include "runtime/sampler/line.h"

#include <math.h>
#include <string.h>

/* The degrees of freedom of a frame's t distribution, beyond its dimension. With fewer than that, it would
 * hardly tell a narrow mode from a wide one round it. */
static const double spare_freedom = 4;

/* A chain that its keeper holds back repeats its draws. With fewer new ones than this, they show no shape. */
static const double least_share_of_new_draws = 0.2;

/* The fit may cost this many steps for each draw. It is made once, and every jump depends on it. */
static const double steps_a_draw = 300;

static void release(void *frame) { bmod_metric_free(&((BmodFrame *)frame)->metric); }

BmodFrame *bmod_frame_new(Arena *arena, BmodWalker *walker, int64_t dimension) {
    BmodFrame *frame = ARENA_NEW(arena, BmodFrame);
    *frame = (BmodFrame){walker, bmod_metric_new(dimension), bmod_array_in(arena, dimension), 0};
    return arena_defer(arena, release, frame);
}

static void measure_volume(BmodFrame *frame) {
    const BmodMetric *metric = &frame->metric;
    frame->log_volume = 0;
    for (int64_t i = 0; i < metric->dimension; i++) frame->log_volume += log(metric->scale[i]);
    for (int k = 0; k < metric->rank; k++) frame->log_volume += log(metric->stretches[k]);
}

BmodFrame *bmod_frame_along_axes(Arena *arena, int64_t dimension, const double *centre, const double *scale) {
    BmodFrame *frame = bmod_frame_new(arena, NULL, dimension);
    memcpy(frame->centre, centre, (size_t)dimension * sizeof *centre);
    memcpy(frame->metric.scale, scale, (size_t)dimension * sizeof *scale);
    measure_volume(frame);
    return frame;
}

double bmod_frame_spread(const BmodFrame *frame, int64_t i) {
    return sqrt(bmod_metric_variance(&frame->metric, i));
}

/* From the walker's coordinates to y, in place. */
static void standardise(const BmodFrame *frame, double *position) {
    const BmodMetric *metric = &frame->metric;
    const int64_t n = metric->dimension;
    for (int64_t i = 0; i < n; i++) position[i] = (position[i] - frame->centre[i]) / metric->scale[i];
    for (int k = 0; k < metric->rank; k++) {
        const double *u = metric->directions + k * metric->stride;
        bmod_add_multiple(position, (1 / metric->stretches[k] - 1) * bmod_dot(u, position, n), u, n);
    }
}

double bmod_frame_whiten(const BmodFrame *frame, const double *position, BmodPoint *white) {
    double inverse_jacobian = 0;
    memcpy(white->position, position, (size_t)frame->metric.dimension * sizeof *position);
    if (frame->walker) {
        bmod_enter_position(frame->walker, white);
        bmod_model_position(frame->walker, white->position, &inverse_jacobian);
    }
    standardise(frame, white->position);
    return frame->log_volume - inverse_jacobian;
}

void bmod_frame_colour(const BmodFrame *frame, const double *white, double *position) {
    bmod_metric_mix(&frame->metric, white, position);
    for (int64_t i = 0; i < frame->metric.dimension; i++)
        position[i] = frame->centre[i] + frame->metric.scale[i] * position[i];
}

double bmod_frame_log_density(const BmodFrame *frame, const double *position, BmodPoint *white) {
    const int64_t n = frame->metric.dimension;
    const double log_jacobian = bmod_frame_whiten(frame, position, white),
                 freedom = spare_freedom + (double)n;
    const double square = bmod_dot(white->position, white->position, n);
    if (isfinite(square + log_jacobian))
        return -(freedom + (double)n) / 2 * log1p(square / freedom) - log_jacobian;
    memset(white->position, 0,
           (size_t)frame->metric.stride * sizeof(double)); /* NaNs spread to the padding */
    return -INFINITY;
}

/* The mean of the draws plus their covariance times their mean gradient, which for a normal mode has no
 * error however few they are. */
static void fit_centre(Arena *arena, BmodFrame *frame, const BmodPoint *points, int count) {
    const BmodMetric *metric = &frame->metric;
    const int64_t n = metric->dimension;
    double *force = bmod_array_in(arena, n), *white = bmod_array_in(arena, n),
           *moved = bmod_array_in(arena, n);
    for (int j = 0; j < count; j++) {
        bmod_add_multiple(frame->centre, 1.0 / count, points[j].position, n);
        bmod_add_multiple(force, 1.0 / count, points[j].gradient, n);
    }
    for (int64_t i = 0; i < n; i++) force[i] *= metric->scale[i];
    bmod_metric_mix(metric, force, white);
    bmod_frame_colour(frame, white, moved);
    memcpy(frame->centre, moved, (size_t)n * sizeof *moved);
}

static void fit_shape(Arena *arena, BmodFrame *frame, const BmodInstance *instance, const BmodPoint *points,
                      int count) {
    double **positions = ARENA_ARRAY(arena, double *, count),
           **gradients = ARENA_ARRAY(arena, double *, count);
    for (int j = 0; j < count; j++) {
        positions[j] = points[j].position;
        gradients[j] = points[j].gradient;
    }
    const BmodWindow window = {.count = count,
                               .positions = positions,
                               .gradients = gradients,
                               .scratch = bmod_array_in(arena, 2 * frame->metric.stride * count),
                               .cost_of_step = bmod_cost_of_step(instance),
                               .cost_of_draws = steps_a_draw * count * bmod_cost_of_step(instance)};
    bmod_fit_metric(&frame->metric, &window, BMOD_METRIC_LOW_RANK);
    measure_volume(frame);
}

/* The mean log ratio of the density to the frame's normal, which is the same at all draws if the two have one
 * shape. Its spread shows how far they differ, and so how wrong the mean may be. So does a mean of |y|^2 / 2
 * that is not the normal's n / 2, all of which goes into the ratio. Overwrites the points. */
static BmodMass weigh(const BmodFrame *frame, const BmodPoint *points, int count) {
    const int64_t n = frame->metric.dimension;
    BmodLine ratios = {0};
    for (const BmodPoint *point = points; point < points + count; point++) {
        standardise(frame, point->position);
        const double half_square = bmod_dot(point->position, point->position, n) / 2;
        bmod_line_add(&ratios, 1, half_square, point->log_density + half_square);
    }
    return (BmodMass){ratios.y + frame->log_volume + (double)n * log(2 * M_PI) / 2,
                      hypot(sqrt(ratios.yy / count), ratios.x - (double)n / 2)};
}

static bool has_stalled(const BmodPoint *points, int count) {
    int n_new = 0;
    for (int j = 1; j < count; j++) n_new += points[j].log_density != points[j - 1].log_density;
    return n_new < least_share_of_new_draws * count;
}

BmodMass bmod_frame_fit(BmodFrame *frame, BmodWalker *walker, const BmodRows *draws) {
    Arena *arena = arena_new();
    BmodPoint *points = ARENA_ARRAY(arena, BmodPoint, draws->count);
    int count = 0;
    for (int j = 0; j < draws->count; j++) {
        points[count] = bmod_point_in(arena, walker->dimension);
        count += bmod_evaluate_at(walker, bmod_row(draws, j), &points[count]) == BMOD_OK;
    }
    BmodMass mass = {NAN, NAN};
    if (count) {
        fit_shape(arena, frame, walker->evaluator->instance, points, count);
        fit_centre(arena, frame, points, count);
        if (!has_stalled(points, count)) mass = weigh(frame, points, count);
    }
    arena_free(arena);
    return mass;
}

void bmod_frame_exchange(BmodFrame *frame, BmodStateStream *stream) {
    bmod_metric_exchange(&frame->metric, stream);
    bmod_exchange_words(stream, frame->centre, frame->metric.dimension);
    measure_volume(frame);
}
