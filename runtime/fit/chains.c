/* The chains of a run, from their starting points or checkpoints to the fit, and to any files. */
#include "runtime/fit/checkpoints.h"
#include "runtime/fit/comments.h"
#include "runtime/fit/directory.h"
#include "runtime/fit/run.h"
#include "runtime/owned.h"
#include "runtime/sampler/centring.h"
#include "runtime/sampler/driver.h"
#include "runtime/sampler/whitening/whitening.h"
#include "support/clock.h"
#include "support/parallel.h"

#include <stdlib.h>

/* What a crash may cost, against the time that saving takes. */
static const double seconds_between_checkpoints = 5;

/* Where one chain's draws go. */
typedef struct {
    const BmodRun *run;
    Arena *arena;                /* for this thread; it lasts as long as the fit */
    BmodChainDraws *home, draws; /* a copy, since neighbours in the list share a cache line */
    BmodChainFile *file;         /* or NULL */
    bool may_be_saved;           /* so it needs comments and checkpoints */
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
    if (!store->run->plan.is_resumed) return true;
    job->is_restored = bmod_checkpoints_restore(&store->checkpoints, job->chain, store->draws.count);
    store->outcome->checkpoint_fault = store->checkpoints.fault;
    store->outcome->warmed_up_again = !job->is_restored && store->draws.count;
    if (job->is_restored)
        job->chain->n_iterations = job->settings.n_warmup + store->checkpoints.n_draws;
    else
        bmod_job_renew_chain(job);
    return true;
}

void bmod_chain_file_begin(Arena *arena, BmodChainFile *file, const BmodDraws *draws,
                           const BmodChainDraws *chain, const BmodChainOutcome *outcome) {
    BmodWords names = {0};
    for (int c = 0; c < draws->columns.count; c++) LIST_PUSH(arena, names, draws->columns.items[c].name);
    bmod_chain_file_open(file);
    bmod_chain_file_add_text(file, outcome->settings_comments);
    bmod_chain_file_add_header(file, &names);
    bmod_chain_file_add_text(file, outcome->tuning_comments);
    double *row = bmod_array_in(arena, names.count);
    for (int64_t d = 0; d < chain->count; d++) {
        bmod_draws_copy_row(draws, chain, d, row);
        bmod_chain_file_add_row(file, row);
    }
}

/* The comments above earlier draws count them, so those are written again, to a file that then takes over. */
static void begin_file(Store *store, const BmodChain *chain) {
    Arena *arena = chain->walker->arena;
    const BmodFit *fit = store->run->fit;
    if (store->draws.count)
        store->file->place.spare = bmod_chain_path(arena, fit->home, chain->id, BMOD_CHAIN_SPARE);
    bmod_chain_file_begin(arena, store->file, fit->draws, &store->draws, store->outcome);
    if (store->draws.count) bmod_chain_file_take_over(store->file);
}

/* If not, closing the files tells why. */
static bool can_write(const Store *store) {
    return !(store->file && store->file->failure) && !store->checkpoints.failure;
}

static bool warmed_up(BmodChainJob *job) {
    Store *store = job->context;
    BmodWalker *walker = job->chain->walker;
    store->outcome->was_tuned = true;
    store->maker = bmod_row_maker(walker->arena, &store->run->columns, walker->evaluator);
    if (!store->may_be_saved) return true;
    if (!job->is_restored) {
        store->checkpoints.warmup_seconds = lap(store);
        bmod_checkpoints_begin(&store->checkpoints, job->chain);
    }
    store->outcome->settings_comments = bmod_settings_comments(store->arena, job->chain, &bmod_plain_form);
    store->outcome->tuning_comments = bmod_tuning_comments(store->arena, job->chain, &bmod_plain_form);
    if (store->file) begin_file(store, job->chain);
    return can_write(store);
}

/* Draws that came after the last checkpoint are made again, but the first making is the one that is kept. */
static bool take(BmodChainJob *job, const BmodTransition *transition) {
    Store *store = job->context;
    BmodCheckpoints *checkpoints = &store->checkpoints;
    if (!bmod_make_row(&store->maker, transition, job->chain->position, &job->error)) return false;
    if (++checkpoints->n_draws > store->draws.count) {
        bmod_draws_append(store->run->fit->draws, &store->draws, store->maker.row);
        if (store->file) bmod_chain_file_add_row(store->file, store->maker.row);
    }
    if (!store->may_be_saved) return true;
    if (bmod_rough_seconds() - store->last_lap >= seconds_between_checkpoints ||
        checkpoints->n_draws == job->settings.n_draws) {
        checkpoints->sampling_seconds += lap(store);
        bmod_checkpoints_add(checkpoints, job->chain);
    }
    return can_write(store);
}

static bool close_files(Store *store, BmodError *error) {
    BmodCheckpoints *checkpoints = &store->checkpoints;
    BmodChainOutcome *outcome = store->outcome;
    outcome->timing_comments = bmod_timing_lines(store->arena, "# ", checkpoints->warmup_seconds,
                                                 checkpoints->sampling_seconds + lap(store));
    const bool has_checkpoints = bmod_checkpoints_close(checkpoints, error);
    outcome->checkpoints = (Bytes){arena_defer(store->arena, free, checkpoints->bytes), checkpoints->n_bytes};
    if (!store->file) return has_checkpoints;
    bmod_chain_file_add_text(store->file, outcome->timing_comments);
    return bmod_chain_file_close(store->file, error) && has_checkpoints;
}

static bool end(BmodChainJob *job) {
    Store *store = job->context;
    const BmodWalker *walker = job->chain->walker;
    const BmodTuning *tuning = &job->chain->tuning;
    BmodChainOutcome *outcome = store->outcome;
    *store->home = store->draws;
    outcome->n_gradients = walker->n_gradients;
    outcome->n_warmup = job->settings.n_warmup + job->chain->n_extra;
    outcome->thin = job->chain->thin;
    outcome->step = tuning->step;
    outcome->metric = bmod_metric_name(&tuning->metric);
    outcome->rank = tuning->metric.rank;
    outcome->n_recentred = bmod_centring_count(walker->maps[BMOD_CENTRING]);
    outcome->n_whitened = bmod_whitening_count(walker->maps[BMOD_WHITENING]);
    outcome->findings = bmod_findings_of(store->arena, job->atlas, job->chain);
    if (outcome->was_tuned) {
        outcome->unsolved = walker->evaluator->unsolved;
        outcome->rejections = store->maker.rejections;
        outcome->could_not_write = store->may_be_saved && !close_files(store, &job->error);
    }
    outcome->failed = job->failed || outcome->could_not_write;
    outcome->error = job->error;
    return !outcome->failed;
}

static BmodChainJob job_for(const BmodRun *run, int c) {
    static const BmodSink sink = {begin, warmed_up, take, .end = end};
    const BmodFit *fit = run->fit;
    BmodChainDraws *draws = &fit->draws->chains.items[c];
    Arena *arena = bmod_own_arena(fit->arena, arena_new());
    Store *store = ARENA_NEW(arena, Store);
    *store = (Store){run,
                     arena,
                     draws,
                     *draws,
                     run->files ? run->files[c] : NULL,
                     run->files || fit->data_text,
                     .outcome = &fit->outcomes[c]};
    if (run->files) store->checkpoints.path = bmod_chain_path(arena, fit->home, draws->id, BMOD_CHAIN_STATE);
    return (BmodChainJob){run->instance, run->plan.sampler, draws->id, run->start, &sink, .context = store};
}

const BmodRun *bmod_run_chains(const BmodRun *runs, int count, BmodProgress *progress, BmodError *error) {
    LIST(BmodChainJob) jobs = {0};
    int64_t n_transitions = 0;
    for (const BmodRun *run = runs; run < runs + count; run++) {
        if (run->fit->draws->is_exact) continue;
        if (!bmod_run_add_chains(run, error)) return run;
        for (int c = 0; c < run->plan.n_chains; c++) LIST_PUSH(runs->fit->arena, jobs, job_for(run, c));
        n_transitions += run->plan.n_chains * bmod_planned_work(&run->plan.sampler);
    }
    if (!jobs.count) return NULL;
    /* Up to two chains share a core, so that they end together and a run cut short has as much of each. */
    const int n_threads = runs->plan.n_threads ? (int)runs->plan.n_threads : 2 * bmod_core_count();
    bmod_progress_start(progress, n_transitions);
    const BmodChainJob *failed = bmod_drive(
        jobs.items, jobs.count,
        &(BmodDrive){n_threads, &progress->stop, runs->is_muted, bmod_progress_of_chains, progress});
    const bool is_complete = !failed && !progress->is_cancelled;
    for (const BmodRun *run = runs; run < runs + count; run++)
        if (!run->fit->draws->is_exact) bmod_run_record(run, is_complete);
    if (is_complete) return NULL;
    if (failed) {
        *error = failed->error;
        return ((const Store *)failed->context)->run;
    }
    bmod_fail(error, "interrupted");
    return runs;
}
