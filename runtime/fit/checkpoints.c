#include "runtime/fit/checkpoints.h"

#include "support/output_file.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

static const int64_t end_marker = 0x746e696f706b6863;       /* "chkpoint" */
static const int64_t checksums_marker = 0x6d75736b63656863; /* "checksum" */
static const char damaged[] = "is damaged";

/* `witness` is the current point in the model's own coordinates, by which to know the posterior again. */
static void exchange(BmodCheckpoints *checkpoints, BmodChain *chain, BmodPoint *witness) {
    BmodStateStream *stream = &checkpoints->stream;
    bmod_exchange_words(stream, &checkpoints->n_draws, 1);
    bmod_exchange_words(stream, &checkpoints->warmup_seconds, 1);
    bmod_exchange_words(stream, &checkpoints->sampling_seconds, 1);
    bmod_exchange_progress(stream, chain);
    bmod_exchange_words(stream, &witness->log_density, 1);
    bmod_exchange_words(stream, witness->position, chain->walker->dimension);
    bmod_exchange_marker(stream, checkpoints->has_checksums ? stream->checksum : end_marker);
}

static void read_tuning(BmodCheckpoints *checkpoints, BmodChain *chain) {
    BmodStateStream *stream = &checkpoints->stream;
    bmod_exchange_marker(stream, checksums_marker);
    checkpoints->has_checksums = !stream->failed;
    if (!checkpoints->has_checksums) stream->failed = fseeko(stream->file, 0, SEEK_SET);
    bmod_exchange_tuning(stream, chain);
}

/* Leaves the file at that checkpoint's end. */
static bool read_latest(BmodCheckpoints *checkpoints, BmodChain *chain, int64_t n_draws, BmodPoint *witness) {
    BmodStateStream *stream = &checkpoints->stream;
    read_tuning(checkpoints, chain);
    off_t latest = -1, start = 0;
    uint32_t checksum_before_latest = 0;
    while (!stream->failed) {
        const uint32_t checksum = stream->checksum;
        start = ftello(stream->file);
        exchange(checkpoints, chain, witness);
        if (stream->failed || checkpoints->n_draws < 0 || checkpoints->n_draws > n_draws) break;
        latest = start;
        checksum_before_latest = checksum;
    }
    if (stream->failed && ftello(stream->file) != start) checkpoints->fault = damaged;
    stream->failed = latest < 0 || fseeko(stream->file, latest, SEEK_SET);
    stream->checksum = checksum_before_latest;
    exchange(checkpoints, chain, witness);
    return !stream->failed;
}

/* Another build or processor rounds differently. */
static bool is_about(double log_density, double expected) {
    return fabs(log_density - expected) <= 1e-3 + 1e-9 * fabs(expected);
}

static bool gives_saved_density(BmodChain *chain, BmodPoint *witness) {
    BmodWalker *walker = chain->walker;
    double *log_density = bmod_array_in(chain->walker->arena, 1);
    if (bmod_log_density(chain->walker->evaluator, witness->position, witness->gradient, log_density) !=
            BMOD_OK ||
        !is_about(*log_density, witness->log_density))
        return false;
    bmod_copy_point(witness, &walker->current, chain->walker->dimension);
    const bool agrees = bmod_evaluate(walker, witness) == BMOD_OK &&
                        is_about(witness->log_density, walker->current.log_density);
    walker->n_gradients--;
    return agrees;
}

bool bmod_checkpoints_restore(BmodCheckpoints *checkpoints, BmodChain *chain, int64_t n_draws) {
    FILE *file = fopen(checkpoints->path, "r+e");
    if (!file && errno != ENOENT) checkpoints->fault = "cannot be opened";
    if (!file) return false;
    checkpoints->stream = (BmodStateStream){file, .is_reading = true};
    BmodPoint witness = bmod_point_in(chain->walker->arena, chain->walker->dimension);
    chain->walker->evaluator->muted = true;
    const bool is_restored =
        read_latest(checkpoints, chain, n_draws, &witness) && gives_saved_density(chain, &witness);
    chain->walker->evaluator->muted = false;
    if (!is_restored) {
        fclose(file);
        *checkpoints = (BmodCheckpoints){.path = checkpoints->path, .fault = damaged};
        return false;
    }
    checkpoints->stream.is_reading = false;
    const off_t end = ftello(file);
    if (fflush(file) || ftruncate(fileno(file), end) || fseeko(file, end, SEEK_SET))
        checkpoints->failure = errno;
    return true;
}

void bmod_checkpoints_begin(BmodCheckpoints *checkpoints, BmodChain *chain) {
    checkpoints->stream = (BmodStateStream){
        .file = checkpoints->path ? fopen(checkpoints->path, "we")
                                  : open_memstream(&checkpoints->bytes, &checkpoints->n_bytes)};
    checkpoints->has_checksums = true;
    if (checkpoints->stream.file) {
        bmod_exchange_marker(&checkpoints->stream, checksums_marker);
        bmod_exchange_tuning(&checkpoints->stream, chain);
    }
    if (!checkpoints->stream.file || checkpoints->stream.failed) checkpoints->failure = errno;
    bmod_checkpoints_add(checkpoints, chain);
}

void bmod_checkpoints_add(BmodCheckpoints *checkpoints, BmodChain *chain) {
    if (checkpoints->failure) return;
    BmodPoint witness = chain->walker->current;
    witness.position = (double *)bmod_model_position(chain->walker, witness.position, &witness.log_density);
    exchange(checkpoints, chain, &witness);
    if (checkpoints->stream.failed || fflush(checkpoints->stream.file)) checkpoints->failure = errno;
}

bool bmod_checkpoints_close(BmodCheckpoints *checkpoints, BmodError *error) {
    if (checkpoints->stream.file && fclose(checkpoints->stream.file) && !checkpoints->failure)
        checkpoints->failure = errno;
    return !checkpoints->failure || file_cannot_write(checkpoints->path ? checkpoints->path : "a checkpoint",
                                                      checkpoints->failure, error);
}
