#include "runtime/commands/sampling.h"

#include "runtime/commands/progress.h"
#include "runtime/commands/watch.h"
#include "runtime/fit/checkpoints.h"
#include "runtime/fit/comments.h"
#include "runtime/fit/directory.h"
#include "runtime/team.h"

static const double seconds_between_checkpoints = 5, seconds_between_reports = 0.05;

typedef struct {
    const BmodSampling *sampling;
    BmodChainOutcome *outcomes;
    BmodProgress progress;
} Shared;

/* One chain's run. */
typedef struct {
    Arena *arena;
    Shared *shared;
    const BmodSampling *sampling;
    BmodChain *chain;
    BmodChainDraws draws;
    BmodChainFile *file;
    BmodCheckpoints checkpoints;
    BmodChainOutcome *outcome;
    int64_t n_unreported;
    double last_report, last_lap;
} Job;

/* Counts an iteration, and returns the time. */
static double tick(Job *job, const char *phase) {
    double now = bmod_rough_seconds();
    job->n_unreported++;
    if (now - job->last_report < seconds_between_reports) return now;
    bmod_progress_add(&job->shared->progress, job->n_unreported, phase);
    job->n_unreported = 0;
    job->last_report = now;
    return now;
}

/* The seconds since the last. */
static double lap(Job *job) {
    const double before = job->last_lap;
    job->last_lap = bmod_seconds();
    return job->last_lap - before;
}

static BmodChain *new_chain(const Job *job) {
    return bmod_chain_new(job->sampling->instance, &job->sampling->settings, job->draws.id, &bmod_stop);
}

static bool warm_up(Job *job) {
    BmodTransition transition;
    job->outcome->warmed_up_again = job->draws.count;
    if (!bmod_chain_start(job->chain, &job->sampling->start, &job->outcome->error)) return false;
    for (int64_t i = 0; i < job->chain->settings.n_warmup && !bmod_stop; i++) {
        if (!bmod_chain_advance(job->chain, &transition, &job->outcome->error)) return false;
        tick(job, "Warming up");
    }
    if (bmod_stop) return true;
    job->checkpoints.warmup_seconds = lap(job);
    bmod_checkpoints_begin(&job->checkpoints, job->chain);
    return job->outcome->was_tuned = true;
}

static bool restore_or_warm_up(Job *job) {
    const bool is_restored = bmod_checkpoints_restore(&job->checkpoints, job->chain, job->draws.count);
    job->outcome->checkpoint_fault = job->checkpoints.fault;
    if (!is_restored) {
        bmod_chain_free(job->chain);
        job->chain = new_chain(job);
        return warm_up(job);
    }
    job->n_unreported = job->chain->settings.n_warmup + job->checkpoints.n_draws;
    return job->outcome->was_tuned = true;
}

/* The comments above earlier draws count them, so those are written again, to a file that then takes over. */
static void begin_file(Job *job, double *row) {
    const BmodChainForm form = bmod_plain_form(job->chain);
    if (job->draws.count)
        job->file->place.spare =
            bmod_chain_path(job->arena, job->sampling->directory, job->draws.id, BMOD_CHAIN_SPARE);
    bmod_chain_file_open(job->file);
    bmod_chain_file_add_text(job->file, bmod_settings_comments(job->arena, job->chain, &form));
    bmod_chain_file_add_header(job->file, &job->sampling->columns.names);
    bmod_chain_file_add_text(job->file, bmod_tuning_comments(job->arena, job->chain, &form));
    for (int64_t d = 0; d < job->draws.count; d++) {
        bmod_draws_copy_row(job->sampling->draws, &job->draws, d, row);
        bmod_chain_file_add_row(job->file, row);
    }
    if (job->draws.count) bmod_chain_file_take_over(job->file);
}

static void add_checkpoint(Job *job) {
    job->checkpoints.sampling_seconds += lap(job);
    bmod_checkpoints_add(&job->checkpoints, job->chain);
}

/* Draws that came after the last checkpoint are made again, but the first making is the one that is kept. */
static bool draw(Job *job, BmodRowMaker *maker) {
    BmodError *error = &job->outcome->error;
    while (job->checkpoints.n_draws < job->draws.capacity && !job->file->failure &&
           !job->checkpoints.failure) {
        BmodTransition transition;
        if (!bmod_chain_advance(job->chain, &transition, error)) return false;
        if (bmod_stop) break; /* which may have cut this trajectory short */
        if (!bmod_make_row(maker, &transition, bmod_chain_position(job->chain), error)) return false;
        if (++job->checkpoints.n_draws > job->draws.count) {
            bmod_draws_append(job->sampling->draws, &job->draws, maker->row);
            bmod_chain_file_add_row(job->file, maker->row);
        }
        if (tick(job, "Sampling") - job->last_lap >= seconds_between_checkpoints ||
            job->checkpoints.n_draws == job->draws.capacity)
            add_checkpoint(job);
    }
    return true;
}

static bool run_chain(Job *job) {
    BmodChainOutcome *outcome = job->outcome;
    job->last_report = job->last_lap = bmod_seconds();
    if (!(job->sampling->options->resume ? restore_or_warm_up(job) : warm_up(job))) return false;
    if (!outcome->was_tuned) return true;
    BmodRowMaker maker = bmod_row_maker(job->arena, &job->sampling->columns, job->chain->evaluator);
    begin_file(job, maker.row);
    job->chain->evaluator->unsolved = (BmodUnsolved){0};
    const bool drew = draw(job, &maker);
    outcome->unsolved = job->chain->evaluator->unsolved;
    outcome->rejections = maker.rejections;
    bmod_progress_add(&job->shared->progress, job->n_unreported, "Sampling");
    bmod_chain_file_add_text(job->file, bmod_timing_lines(job->arena, "# ", job->checkpoints.warmup_seconds,
                                                          job->checkpoints.sampling_seconds + lap(job)));
    const bool has_checkpoints = bmod_checkpoints_close(&job->checkpoints, &outcome->error);
    outcome->could_not_write = !bmod_chain_file_close(job->file, &outcome->error) || !has_checkpoints;
    return drew && !outcome->could_not_write;
}

static void chain_job(void *argument, int64_t index, int worker) {
    (void)worker;
    Shared *shared = argument;
    const BmodSampling *sampling = shared->sampling;
    if (bmod_stop) return;
    /* The draws are a copy, since neighbours in the list share a cache line. */
    Job job = {.arena = arena_new(),
               .shared = shared,
               .sampling = sampling,
               .draws = sampling->draws->chains.items[index],
               .file = sampling->files[index],
               .outcome = &shared->outcomes[index]};
    job.checkpoints.path = bmod_chain_path(job.arena, sampling->directory, job.draws.id, BMOD_CHAIN_STATE);
    job.chain = new_chain(&job);
    bmod_team_join();
    job.outcome->failed = !run_chain(&job);
    bmod_team_leave();
    if (job.outcome->failed) bmod_stop = true;
    sampling->draws->chains.items[index] = job.draws;
    job.outcome->n_gradients = job.chain->nuts.n_gradients;
    job.outcome->step = job.chain->step;
    job.outcome->metric = bmod_metric_name(&job.chain->metric);
    job.outcome->rank = job.chain->metric.rank;
    job.outcome->n_recentred = bmod_centring_count(job.chain->centring);
    bmod_chain_free(job.chain);
    arena_free(job.arena);
}

/* Up to two chains share a core, so that they end together and a run cut short has as much of each. */
static int thread_count(const BmodRunOptions *options) {
    return options->n_threads ? (int)options->n_threads : 2 * bmod_core_count();
}

void bmod_run_chains(int64_t n_chains, int n_threads, BmodJob *run, void *shared) {
    const int n_cores = bmod_core_count();
    bmod_team_open(n_threads < n_cores ? n_threads : n_cores);
    bmod_run_jobs(n_chains, n_threads, run, shared);
    bmod_team_close();
}

void bmod_sample(const BmodSampling *sampling, BmodChainOutcome *outcomes) {
    Shared shared = {.sampling = sampling, .outcomes = outcomes};
    int64_t n_chains = sampling->draws->chains.count;
    bmod_progress_start(&shared.progress,
                        n_chains * (sampling->settings.n_warmup + sampling->settings.n_draws),
                        sampling->options->quiet);
    bmod_run_chains(n_chains, thread_count(sampling->options), chain_job, &shared);
    bmod_progress_finish(&shared.progress);
}
