#include "runtime/fit/checkpoints.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static const int64_t end_marker = 0x746e696f706b6863; /* "chkpoint" */

/* `witness` is the current point in the model's own coordinates, by which to know the posterior again. */
static void exchange(BmodCheckpoints *checkpoints, BmodChain *chain, BmodPoint *witness) {
    BmodStateStream *stream = &checkpoints->stream;
    bmod_exchange_words(stream, &checkpoints->n_draws, 1);
    bmod_exchange_words(stream, &checkpoints->warmup_seconds, 1);
    bmod_exchange_words(stream, &checkpoints->sampling_seconds, 1);
    bmod_exchange_progress(stream, chain);
    bmod_exchange_words(stream, &witness->log_density, 1);
    bmod_exchange_words(stream, witness->position, chain->metric.dimension);
    bmod_exchange_marker(stream, end_marker);
}

/* Leaves the file at that checkpoint's end. */
static bool read_latest(BmodCheckpoints *checkpoints, BmodChain *chain, int64_t n_draws, BmodPoint *witness) {
    BmodStateStream *stream = &checkpoints->stream;
    bmod_exchange_tuning(stream, chain);
    off_t latest = -1;
    while (!stream->failed) {
        const off_t start = ftello(stream->file);
        exchange(checkpoints, chain, witness);
        if (stream->failed || checkpoints->n_draws < 0 || checkpoints->n_draws > n_draws) break;
        latest = start;
    }
    stream->failed = latest < 0 || fseeko(stream->file, latest, SEEK_SET);
    exchange(checkpoints, chain, witness);
    return !stream->failed;
}

/* Another build or processor rounds differently. */
static bool is_about(double log_density, double expected) {
    return fabs(log_density - expected) <= 1e-3 + 1e-9 * fabs(expected);
}

static BmodRestoration verify(BmodChain *chain, BmodPoint *witness) {
    BmodNuts *nuts = &chain->nuts;
    double *log_density = bmod_array_in(chain->arena, 1);
    if (bmod_log_density(chain->evaluator, witness->position, witness->gradient, log_density) != BMOD_OK ||
        !is_about(*log_density, witness->log_density))
        return BMOD_OTHER_POSTERIOR;
    bmod_copy_point(witness, &nuts->current, chain->metric.dimension);
    const bool agrees =
        bmod_evaluate(nuts, witness) == BMOD_OK && is_about(witness->log_density, nuts->current.log_density);
    nuts->n_gradients--;
    return agrees ? BMOD_RESTORED : BMOD_NOT_SAVED;
}

BmodRestoration bmod_checkpoints_restore(BmodCheckpoints *checkpoints, BmodChain *chain, int64_t n_draws) {
    FILE *file = fopen(checkpoints->path, "r+e");
    if (!file) return BMOD_NOT_SAVED;
    checkpoints->stream = (BmodStateStream){file, .is_reading = true};
    BmodPoint witness = bmod_point_in(chain->arena, chain->metric.dimension);
    chain->evaluator->muted = true;
    const BmodRestoration result =
        read_latest(checkpoints, chain, n_draws, &witness) ? verify(chain, &witness) : BMOD_NOT_SAVED;
    chain->evaluator->muted = false;
    if (result != BMOD_RESTORED) {
        fclose(file);
        *checkpoints = (BmodCheckpoints){.path = checkpoints->path};
        return result;
    }
    checkpoints->stream.is_reading = false;
    const off_t end = ftello(file);
    if (fflush(file) || ftruncate(fileno(file), end) || fseeko(file, end, SEEK_SET))
        checkpoints->failure = errno;
    return result;
}

void bmod_checkpoints_begin(BmodCheckpoints *checkpoints, BmodChain *chain) {
    checkpoints->stream = (BmodStateStream){.file = fopen(checkpoints->path, "we")};
    if (checkpoints->stream.file) bmod_exchange_tuning(&checkpoints->stream, chain);
    if (!checkpoints->stream.file || checkpoints->stream.failed) checkpoints->failure = errno;
    bmod_checkpoints_add(checkpoints, chain);
}

void bmod_checkpoints_add(BmodCheckpoints *checkpoints, BmodChain *chain) {
    if (checkpoints->failure) return;
    BmodPoint witness = chain->nuts.current;
    witness.position = (double *)bmod_model_position(&chain->nuts, witness.position, &witness.log_density);
    exchange(checkpoints, chain, &witness);
    if (checkpoints->stream.failed || fflush(checkpoints->stream.file)) checkpoints->failure = errno;
}

bool bmod_checkpoints_close(BmodCheckpoints *checkpoints, BmodError *error) {
    if (checkpoints->stream.file && fclose(checkpoints->stream.file) && !checkpoints->failure)
        checkpoints->failure = errno;
    return !checkpoints->failure ||
           bmod_fail(error, "cannot write %s: %s", checkpoints->path, strerror(checkpoints->failure));
}
