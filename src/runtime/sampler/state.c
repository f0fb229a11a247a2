#include "runtime/sampler/state.h"

#include "support/file_view.h"

#include <stdlib.h>

/* Raise it whenever these words or their meaning change. A chain that was saved under another warms up again.
 */
enum { LAYOUT = 1 };

void bmod_exchange_words(BmodStateStream *stream, void *words, int64_t count) {
    if (stream->failed || !count) return;
    const size_t n_done = stream->is_reading ? fread(words, sizeof(int64_t), (size_t)count, stream->file)
                                             : fwrite(words, sizeof(int64_t), (size_t)count, stream->file);
    stream->failed = n_done != (size_t)count;
    stream->checksum = checksum_add(stream->checksum, words, n_done * sizeof(int64_t));
}

/* Returns the value that the file has, or `low` if that is out of range. */
static int64_t exchange_integer(BmodStateStream *stream, int64_t value, int64_t low, int64_t high) {
    bmod_exchange_words(stream, &value, 1);
    if (value >= low && value <= high) return value;
    stream->failed = true;
    return low;
}

void bmod_exchange_marker(BmodStateStream *stream, int64_t marker) {
    exchange_integer(stream, marker, marker, marker);
}

static void exchange_metric(BmodStateStream *stream, BmodMetric *metric) {
    bmod_exchange_marker(stream, metric->stride);
    bmod_exchange_words(stream, metric->scale, metric->dimension);
    const int64_t rank = exchange_integer(stream, metric->rank, 0, metric->dimension);
    double *directions = stream->is_reading ? bmod_array_new(rank * metric->stride) : metric->directions;
    double *stretches = stream->is_reading ? bmod_array_new(rank) : metric->stretches;
    bmod_exchange_words(stream, directions, rank * metric->stride);
    bmod_exchange_words(stream, stretches, rank);
    if (!stream->is_reading) return;
    bmod_metric_set_directions(metric, (int)rank, directions, stretches);
    free(directions);
    free(stretches);
}

static void exchange_bends(BmodStateStream *stream, BmodBends *bends) {
    bends->count = exchange_integer(stream, bends->count, 0, bends->dimension);
    for (BmodBend *bend = bends->items; bend < bends->items + bends->count; bend++) {
        bend->coordinate = exchange_integer(stream, bend->coordinate, 0, bends->dimension - 1);
        bmod_exchange_words(stream, &bend->centre, 1);
        bmod_exchange_words(stream, &bend->width, 1);
    }
}

static void exchange_centring(BmodStateStream *stream, BmodChain *chain) {
    if (!exchange_integer(stream, chain->nuts.centring != NULL, 0, 1)) return;
    if (stream->is_reading)
        chain->nuts.centring = chain->centring = bmod_centring_new(chain->arena, chain->evaluator);
    const int n_levels = chain->centring ? chain->centring->n_levels : 0;
    bmod_exchange_marker(stream, n_levels);
    for (int k = 0; k < n_levels; k++) {
        BmodLevel *level = &chain->centring->levels[k];
        bmod_exchange_marker(stream, level->start);
        level->is_mapped = exchange_integer(stream, level->is_mapped, 0, 1);
        double *const arrays[] = {level->weight, level->precision, level->pull, level->drift};
        for (int i = 0; i < COUNT_OF(arrays); i++) bmod_exchange_words(stream, arrays[i], level->count);
    }
}

void bmod_exchange_tuning(BmodStateStream *stream, BmodChain *chain) {
    BmodNuts *nuts = &chain->nuts;
    const int64_t markers[] = {LAYOUT, chain->id, (int64_t)chain->evaluator->instance->seed,
                               chain->metric.dimension};
    for (int i = 0; i < COUNT_OF(markers); i++) bmod_exchange_marker(stream, markers[i]);
    bmod_exchange_words(stream, &chain->step, 1);
    bmod_exchange_words(stream, &nuts->curvature, 1);
    nuts->least_depth = (int)exchange_integer(stream, nuts->least_depth, 0, BMOD_DEPTH_LIMIT);
    exchange_metric(stream, &chain->metric);
    exchange_bends(stream, &nuts->bends);
    exchange_centring(stream, chain);
}

void bmod_exchange_progress(BmodStateStream *stream, BmodChain *chain) {
    BmodNuts *nuts = &chain->nuts;
    bmod_exchange_words(stream, nuts->random.state, COUNT_OF(nuts->random.state));
    bmod_exchange_words(stream, chain->evaluator->random.state, COUNT_OF(nuts->random.state));
    nuts->n_gradients = exchange_integer(stream, nuts->n_gradients, 0, INT64_MAX >> 16);
    bmod_exchange_words(stream, &nuts->current.log_density, 1);
    bmod_exchange_words(stream, nuts->current.position, chain->metric.dimension);
    bmod_exchange_words(stream, nuts->current.gradient, chain->metric.dimension);
}
