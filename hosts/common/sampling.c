#include "hosts/common/sampling.h"

#include "hosts/common/watch.h"
#include "runtime/fit/checkpoints.h"
#include "runtime/fit/comments.h"
#include "runtime/fit/directory.h"
#include "runtime/parallel.h"
#include "runtime/sampler/centring.h"
#include "runtime/sampler/driver.h"
#include "support/clock.h"
#include "support/progress.h"

/* What a crash may cost, against the time that saving takes. */
static const double seconds_between_checkpoints = 5;

/* Where one chain's draws go. */
typedef struct {
    const BmodSampling *sampling;
    BmodChainDraws *home, draws; /* a copy, since neighbours in the list share a cache line */
    BmodChainFile *file;
    BmodCheckpoints checkpoints;
    BmodRowMaker maker;
    BmodChainOutcome *outcome;
    double last_lap;
} Store;

/* The seconds since the last. */
static double lap(Store *store) {
    const double before = store->last_lap;
    store->last_lap = bmod_seconds();
    return store->last_lap - before;
}

static bool begin(BmodChainJob *job) {
    Store *store = job->context;
    store->last_lap = bmod_seconds();
    if (!store->sampling->options->resume) return true;
    job->is_restored = bmod_checkpoints_restore(&store->checkpoints, job->chain, store->draws.count);
    store->outcome->checkpoint_fault = store->checkpoints.fault;
    store->outcome->warmed_up_again = !job->is_restored && store->draws.count;
    if (job->is_restored)
        job->chain->n_iterations = job->settings.n_warmup + store->checkpoints.n_draws;
    else
        bmod_job_renew_chain(job);
    return true;
}

/* The comments above earlier draws count them, so those are written again, to a file that then takes over. */
static void begin_file(Store *store, const BmodChain *chain) {
    Arena *arena = chain->walker->arena;
    const BmodSampling *sampling = store->sampling;
    if (store->draws.count)
        store->file->place.spare = bmod_chain_path(arena, sampling->directory, chain->id, BMOD_CHAIN_SPARE);
    bmod_chain_file_open(store->file);
    bmod_chain_file_add_text(store->file, bmod_settings_comments(arena, chain, &bmod_plain_form));
    bmod_chain_file_add_header(store->file, &sampling->columns.names);
    bmod_chain_file_add_text(store->file, bmod_tuning_comments(arena, chain, &bmod_plain_form));
    for (int64_t d = 0; d < store->draws.count; d++) {
        bmod_draws_copy_row(sampling->draws, &store->draws, d, store->maker.row);
        bmod_chain_file_add_row(store->file, store->maker.row);
    }
    if (store->draws.count) bmod_chain_file_take_over(store->file);
}

/* If not, closing the files tells why. */
static bool can_write(const Store *store) { return !store->file->failure && !store->checkpoints.failure; }

static bool warmed_up(BmodChainJob *job) {
    Store *store = job->context;
    BmodWalker *walker = job->chain->walker;
    if (!job->is_restored) {
        store->checkpoints.warmup_seconds = lap(store);
        bmod_checkpoints_begin(&store->checkpoints, job->chain);
    }
    store->outcome->was_tuned = true;
    store->maker = bmod_row_maker(walker->arena, &store->sampling->columns, walker->evaluator);
    begin_file(store, job->chain);
    return can_write(store);
}

/* Draws that came after the last checkpoint are made again, but the first making is the one that is kept. */
static bool take(BmodChainJob *job, const BmodTransition *transition) {
    Store *store = job->context;
    BmodCheckpoints *checkpoints = &store->checkpoints;
    if (!bmod_make_row(&store->maker, transition, job->chain->position, &job->error)) return false;
    if (++checkpoints->n_draws > store->draws.count) {
        bmod_draws_append(store->sampling->draws, &store->draws, store->maker.row);
        bmod_chain_file_add_row(store->file, store->maker.row);
    }
    if (bmod_rough_seconds() - store->last_lap >= seconds_between_checkpoints ||
        checkpoints->n_draws == job->settings.n_draws) {
        checkpoints->sampling_seconds += lap(store);
        bmod_checkpoints_add(checkpoints, job->chain);
    }
    return can_write(store);
}

static bool close_files(Store *store, Arena *arena, BmodError *error) {
    BmodCheckpoints *checkpoints = &store->checkpoints;
    bmod_chain_file_add_text(store->file, bmod_timing_lines(arena, "# ", checkpoints->warmup_seconds,
                                                            checkpoints->sampling_seconds + lap(store)));
    const bool has_checkpoints = bmod_checkpoints_close(checkpoints, error);
    return bmod_chain_file_close(store->file, error) && has_checkpoints;
}

static bool end(BmodChainJob *job) {
    Store *store = job->context;
    const BmodWalker *walker = job->chain->walker;
    const BmodTuning *tuning = &job->chain->tuning;
    BmodChainOutcome *outcome = store->outcome;
    *store->home = store->draws;
    outcome->n_gradients = walker->n_gradients;
    outcome->step = tuning->step;
    outcome->metric = bmod_metric_name(&tuning->metric);
    outcome->rank = tuning->metric.rank;
    outcome->n_recentred = bmod_centring_count(walker->maps[BMOD_CENTRING]);
    if (outcome->was_tuned) {
        outcome->unsolved = walker->evaluator->unsolved;
        outcome->rejections = store->maker.rejections;
        outcome->could_not_write = !close_files(store, walker->arena, &job->error);
    }
    outcome->failed = job->failed || outcome->could_not_write;
    outcome->error = job->error;
    return !outcome->failed;
}

/* Up to two chains share a core, so that they end together and a run cut short has as much of each. */
static int thread_count(const BmodRunOptions *options) {
    return options->n_threads ? (int)options->n_threads : 2 * bmod_core_count();
}

void bmod_sample(const BmodSampling *sampling, BmodChainOutcome *outcomes) {
    static const BmodSink sink = {begin, warmed_up, take, .end = end};
    const int n_chains = sampling->draws->chains.count;
    Arena *arena = arena_new();
    BmodChainJob *jobs = ARENA_ARRAY(arena, BmodChainJob, n_chains);
    for (int c = 0; c < n_chains; c++) {
        BmodChainDraws *draws = &sampling->draws->chains.items[c];
        Store *store = ARENA_NEW(arena, Store);
        *store = (Store){sampling, draws, *draws, sampling->files[c], .outcome = &outcomes[c]};
        store->checkpoints.path = bmod_chain_path(arena, sampling->directory, draws->id, BMOD_CHAIN_STATE);
        jobs[c] = (BmodChainJob){sampling->instance, sampling->settings, draws->id, sampling->start, &sink,
                                 .context = store};
    }
    BmodProgress progress;
    bmod_progress_start(&progress, n_chains * (sampling->settings.n_warmup + sampling->settings.n_draws),
                        sampling->options->quiet);
    bmod_drive(jobs, n_chains,
               &(BmodDrive){thread_count(sampling->options), &bmod_stop, .progress = bmod_progress_of_chains,
                            .context = &progress});
    bmod_progress_finish(&progress);
    arena_free(arena);
}
