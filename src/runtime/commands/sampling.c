#include "runtime/commands/sampling.h"

#include "runtime/commands/progress.h"
#include "runtime/fit/chain_file.h"
#include "runtime/parallel.h"

#include <signal.h>
#include <string.h>

static const double seconds_between_flushes = 0.5, seconds_between_reports = 0.05;

/* Signals belong to the process, and so do these. */
static atomic_bool stop, interrupted;

typedef struct {
    const BmodSampling *sampling;
    BmodChainOutcome *outcomes;
    BmodProgress progress;
} Shared;

/* One chain's run. */
typedef struct {
    Shared *shared;
    BmodChain *chain;
    BmodChainDraws draws;
    BmodChainOutcome *outcome;
    int64_t n_unreported;
    double last_report;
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

static bool warm_up(Job *job) {
    BmodTransition transition;
    for (int64_t i = 0; i < job->chain->settings.n_warmup && !stop; i++) {
        if (!bmod_chain_advance(job->chain, &transition, &job->outcome->error)) return false;
        tick(job, "Warming up");
    }
    return true;
}

/* A rejection leaves NaNs in the row, as it would in Stan; a fault ends the run. */
static bool fill_row(Job *job, const BmodTransition *transition, double *values, double *row) {
    const BmodSampling *sampling = job->shared->sampling;
    BmodError error;
    BmodStatus status = bmod_generate(job->chain->evaluator, bmod_chain_position(job->chain), values, &error);
    if (status == BMOD_FAULT || (status == BMOD_REJECT && !job->outcome->n_rejected++))
        job->outcome->error = error;
    row = bmod_fill_sampler_columns(row, transition, sampling->instance->dimension);
    for (int v = 0; v < sampling->saved.count; v++) {
        const BmodVariable *variable = sampling->saved.items[v];
        row = mempcpy(row, values + variable->offset, (size_t)variable->count * sizeof *row);
    }
    return status != BMOD_FAULT;
}

static bool draw(Job *job, BmodChainFile *file) {
    const BmodSampling *sampling = job->shared->sampling;
    double *values = bmod_array_in(file->arena, sampling->instance->n_values);
    double *row = bmod_array_in(file->arena, sampling->draws->columns.count), last_flush = bmod_seconds();
    while (job->draws.count < job->draws.capacity && !file->failure) {
        BmodTransition transition;
        if (!bmod_chain_advance(job->chain, &transition, &job->outcome->error)) return false;
        if (stop) break; /* which may have cut this trajectory short */
        if (!fill_row(job, &transition, values, row)) return false;
        bmod_draws_append(sampling->draws, &job->draws, row);
        bmod_chain_file_add_row(file, row);
        double now = tick(job, "Sampling");
        if (now - last_flush < seconds_between_flushes) continue;
        bmod_chain_file_flush(file);
        last_flush = now;
    }
    return true;
}

static bool run_chain(Job *job) {
    const BmodSampling *sampling = job->shared->sampling;
    double started = job->last_report = bmod_seconds();
    if (!bmod_chain_start(job->chain, &sampling->start, &job->outcome->error) || !warm_up(job)) return false;
    if (stop) return true;
    double warmed_up = bmod_seconds();
    BmodChainFile file = bmod_chain_file_open(sampling->directory, job->chain, sampling->draws);
    bool drew = draw(job, &file);
    bmod_progress_add(&job->shared->progress, job->n_unreported, "Sampling");
    return bmod_chain_file_close(&file, warmed_up - started, bmod_seconds() - warmed_up,
                                 &job->outcome->error) &&
           drew;
}

static void chain_job(void *argument, int64_t index, int worker) {
    (void)worker;
    Shared *shared = argument;
    const BmodSampling *sampling = shared->sampling;
    if (stop) return;
    /* A copy, since neighbours in the list share a cache line. */
    Job job = {
        .shared = shared, .draws = sampling->draws->chains.items[index], .outcome = &shared->outcomes[index]};
    BmodChain *chain = job.chain =
        bmod_chain_new(sampling->instance, &sampling->settings, job.draws.id, &stop);
    job.outcome->failed = !run_chain(&job);
    if (job.outcome->failed) stop = true;
    sampling->draws->chains.items[index] = job.draws;
    job.outcome->n_gradients = chain->nuts.n_gradients;
    job.outcome->step = chain->step;
    job.outcome->metric = bmod_metric_name(&chain->metric);
    job.outcome->rank = chain->metric.rank;
    job.outcome->n_recentred = bmod_centring_count(chain->centring);
    bmod_chain_free(chain);
}

static void on_signal(int number) {
    (void)number;
    stop = interrupted = true;
}

/* Up to two chains share a core, so that they end together and a run cut short has as much of each. */
static int thread_count(const BmodRunOptions *options) {
    return options->n_threads ? (int)options->n_threads : 2 * bmod_core_count();
}

bool bmod_sample(const BmodSampling *sampling, BmodChainOutcome *outcomes) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_RESETHAND};
    struct sigaction before[COUNT_OF(signals)];
    stop = interrupted = false;
    for (int i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], NULL, &before[i]);
        if (before[i].sa_handler != SIG_IGN) sigaction(signals[i], &action, NULL); /* nohup still holds */
    }

    Shared shared = {.sampling = sampling, .outcomes = outcomes};
    int64_t n_chains = sampling->draws->chains.count;
    bmod_progress_start(&shared.progress,
                        n_chains * (sampling->settings.n_warmup + sampling->settings.n_draws),
                        sampling->options->quiet);
    bmod_run_jobs(n_chains, thread_count(sampling->options), chain_job, &shared);
    bmod_progress_finish(&shared.progress);

    for (int i = 0; i < COUNT_OF(signals); i++) sigaction(signals[i], &before[i], NULL);
    return !interrupted;
}
