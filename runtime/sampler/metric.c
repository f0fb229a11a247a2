#include "runtime/sampler/metric.h"

#include "runtime/memory.h"

#include <stdlib.h>
#include <string.h>

BmodMetric bmod_metric_new(int64_t dimension) {
    BmodMetric metric = {
        .dimension = dimension, .stride = bmod_whole_lanes(dimension), .scale = bmod_array_new(dimension)};
    for (int64_t i = 0; i < dimension; i++) metric.scale[i] = 1;
    return metric;
}

static void forget_directions(BmodMetric *metric) {
    free(metric->directions);
    free(metric->stretches);
    free(metric->dense);
    metric->directions = metric->stretches = metric->dense = NULL;
}

void bmod_metric_free(BmodMetric *metric) {
    forget_directions(metric);
    free(metric->scale);
}

BMOD_VECTORISED static void multiply_out(BmodMetric *metric) {
    for (int64_t i = 0; i < metric->dimension; i++) {
        double *row = metric->dense + i * metric->stride;
        row[i] = 1;
        for (int k = 0; k < metric->rank; k++) {
            const double *u = metric->directions + k * metric->stride;
            bmod_add_multiple(row, (metric->stretches[k] - 1) * u[i], u, metric->dimension);
        }
    }
}

/* A direction takes two passes, and in few dimensions as much again for its sum across lanes. A matrix too
 * large for the nearest cache takes twice as long a row. */
static bool is_dense_quicker(const BmodMetric *metric) {
    enum { MOST_DIMENSIONS_IN_CACHE = 64 };
    const int64_t n = metric->dimension;
    return n <= MOST_DIMENSIONS_IN_CACHE ? 3 * (metric->rank + 3) >= n : 5 * metric->rank >= 4 * n;
}

void bmod_metric_set_directions(BmodMetric *metric, int rank, const double *directions,
                                const double *stretches) {
    forget_directions(metric);
    metric->rank = rank;
    if (!rank) return;
    const int n_rows = rank + BMOD_DIRECTIONS_AT_ONCE - 1;
    metric->directions = memcpy(bmod_array_new(n_rows * metric->stride), directions,
                                (size_t)(rank * metric->stride) * sizeof *directions);
    metric->stretches = memcpy(bmod_array_new(n_rows), stretches, (size_t)rank * sizeof *stretches);
    if (!is_dense_quicker(metric)) return;
    metric->dense = bmod_array_new(metric->stride * metric->stride);
    multiply_out(metric);
}

double bmod_metric_variance(const BmodMetric *metric, int64_t i) {
    double factor = 1;
    for (int k = 0; k < metric->rank; k++) {
        double u = metric->directions[k * metric->stride + i];
        factor += (metric->stretches[k] * metric->stretches[k] - 1) * u * u;
    }
    return metric->scale[i] * metric->scale[i] * factor;
}

const char *bmod_metric_name(const BmodMetric *metric) {
    return !metric->rank ? "diag" : metric->rank < metric->dimension ? "low-rank" : "dense";
}

void bmod_metric_exchange(BmodMetric *metric, BmodStateStream *stream) {
    bmod_exchange_marker(stream, metric->stride);
    bmod_exchange_words(stream, metric->scale, metric->dimension);
    const int64_t rank = bmod_exchange_integer(stream, metric->rank, 0, metric->dimension);
    const bool is_reading = stream->is_reading;
    double *directions = is_reading ? bmod_array_new(rank * metric->stride) : metric->directions;
    double *stretches = is_reading ? bmod_array_new(rank) : metric->stretches;
    bmod_exchange_words(stream, directions, rank * metric->stride);
    bmod_exchange_words(stream, stretches, rank);
    if (!is_reading) return;
    bmod_metric_set_directions(metric, (int)rank, directions, stretches);
    free(directions);
    free(stretches);
}
