/* runtime/sampler/metric.h: the linear map x = origin + S B y, under which the posterior of y is as near a
 * standard normal as warm-up could make it. In Stan's terms the inverse mass matrix is S B B S.
 *
 * S is diagonal. B = I + sum of (stretch[k] - 1) u[k] u[k]', over `rank` orthonormal directions u[k]. */
#ifndef BMOD_RUNTIME_SAMPLER_METRIC_H
#define BMOD_RUNTIME_SAMPLER_METRIC_H

#include "runtime/sampler/stream.h"
#include "runtime/simd.h"

#include <stdbool.h>

/* Directions are applied so many at a time, and rows of zeros fill out the last batch. */
enum { BMOD_DIRECTIONS_AT_ONCE = 4 };

/* Vectors have zeros after `dimension`, up to `stride`, which is also the distance between rows. */
typedef struct {
    int64_t dimension, stride;
    double *scale;
    int rank;
    double *directions, *stretches;
    double *dense; /* B itself, where multiplying by that is quicker; or NULL */
} BmodMetric;

/* The identity. */
BmodMetric bmod_metric_new(int64_t dimension);
void bmod_metric_free(BmodMetric *metric);

/* Copies `rank` rows and their stretches. */
void bmod_metric_set_directions(BmodMetric *metric, int rank, const double *directions,
                                const double *stretches);

/* A diagonal element of the inverse mass matrix. */
double bmod_metric_variance(const BmodMetric *metric, int64_t i);
/* As --metric spells it. */
const char *bmod_metric_name(const BmodMetric *metric);

/* Saves or restores it. */
void bmod_metric_exchange(BmodMetric *metric, BmodStateStream *stream);

/* Adds to `out` what one batch of directions changes in `in`. The second pass finds them in the nearest
 * cache. */
BMOD_INLINE void bmod_metric_stretch(const BmodMetric *metric, int first, const double *in, double *out) {
    const int64_t stride = metric->stride;
    const double *t = metric->directions + first * stride, *u = t + stride, *v = u + stride, *w = v + stride;
    BmodLanes on_t = {0}, on_u = {0}, on_v = {0}, on_w = {0};
    for (int64_t i = 0; i < stride; i += BMOD_LANES) {
        on_t += LANES(t, i) * LANES(in, i);
        on_u += LANES(u, i) * LANES(in, i);
        on_v += LANES(v, i) * LANES(in, i);
        on_w += LANES(w, i) * LANES(in, i);
    }
    const double *stretches = metric->stretches + first;
    const double a = (stretches[0] - 1) * bmod_lanes_sum(&on_t),
                 b = (stretches[1] - 1) * bmod_lanes_sum(&on_u),
                 c = (stretches[2] - 1) * bmod_lanes_sum(&on_v),
                 d = (stretches[3] - 1) * bmod_lanes_sum(&on_w);
    for (int64_t i = 0; i < stride; i += BMOD_LANES)
        LANES(out, i) += (a * LANES(t, i) + b * LANES(u, i)) + (c * LANES(v, i) + d * LANES(w, i));
}

/* out = B in */
BMOD_INLINE void bmod_metric_mix(const BmodMetric *metric, const double *in, double *out) {
    const int64_t n = metric->dimension, stride = metric->stride;
    if (!metric->dense) {
        for (int64_t i = 0; i < n; i += BMOD_LANES) LANES(out, i) = LANES(in, i);
        for (int k = 0; k < metric->rank; k += BMOD_DIRECTIONS_AT_ONCE)
            bmod_metric_stretch(metric, k, in, out);
        return;
    }
    for (int64_t i = 0; i < n; i += BMOD_LANES) {
        BmodLanes a = {0}, b = {0}, c = {0}, d = {0};
        const double *rows = metric->dense + i;
        for (int64_t j = 0; j < n; j += 4, rows += 4 * stride) {
            a += in[j] * LANES(rows, 0);
            b += in[j + 1] * LANES(rows, stride);
            c += in[j + 2] * LANES(rows, 2 * stride);
            d += in[j + 3] * LANES(rows, 3 * stride);
        }
        LANES(out, i) = (a + b) + (c + d);
    }
}

#endif
