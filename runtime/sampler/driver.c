#include "runtime/sampler/driver.h"

#include "runtime/sampler/modes/tour.h"
#include "runtime/sampler/scouting.h"
#include "runtime/team.h"
#include "support/clock.h"
#include "support/parallel.h"

/* Twice as often as a progress bar is drawn, and seldom enough that chains do not queue for it. */
static const double seconds_between_reports = 0.05;

typedef struct {
    BmodChainJob *jobs;
    const BmodDrive *drive;
    BmodTeam *team;
    BmodScouting *scouting;
} Shared;

typedef struct {
    BmodChainJob *job;
    const BmodDrive *drive;
    BmodWork reported;
    double last_report;
} Run;

static bool is_stopped(const BmodDrive *drive) { return drive->stop && *drive->stop; }

static void report(Run *run, double least_seconds) {
    const BmodChain *chain = run->job->chain;
    if (!run->drive->progress) return;
    const double now = bmod_rough_seconds();
    if (now - run->last_report < least_seconds) return;
    const BmodWork work = bmod_chain_work(chain);
    run->drive->progress(run->drive->context, work.done - run->reported.done,
                         work.total - run->reported.total, chain->n_iterations <= chain->settings.n_warmup);
    run->reported = work;
    run->last_report = now;
}

static bool iterate_until(Run *run, int64_t n_iterations, bool is_taken) {
    BmodChainJob *job = run->job;
    while (job->chain->n_iterations < n_iterations) {
        BmodTransition transition;
        if (!bmod_chain_advance(job->chain, &transition, &job->error)) return false;
        if (is_stopped(run->drive)) break; /* which may have cut this trajectory short */
        if (is_taken && job->sink->take && !job->sink->take(job, &transition)) return false;
        report(run, seconds_between_reports);
    }
    return true;
}

static bool start_chain(BmodChainJob *job) {
    return job->atlas ? bmod_chain_start_in_atlas(job->chain, job->atlas, &job->error)
                      : bmod_chain_start(job->chain, &job->start, &job->error);
}

static bool run_chain(Run *run, bool can_start) {
    BmodChainJob *job = run->job;
    const BmodSink *sink = job->sink;
    if (sink->begin && !sink->begin(job)) return false;
    if (!job->is_restored && !(can_start && start_chain(job))) return false;
    if (!iterate_until(run, job->settings.n_warmup, sink->takes_warmup)) return false;
    if (is_stopped(run->drive) && !job->is_restored) return true;
    job->chain->walker->evaluator->unsolved = (BmodUnsolved){0}; /* warm-up strays where draws never go */
    if (sink->warmed_up && !sink->warmed_up(job)) return false;
    return iterate_until(run, job->settings.n_warmup + job->settings.n_draws, true);
}

static void make_chain(BmodChainJob *job, const atomic_bool *stop, bool is_muted) {
    job->chain = bmod_chain_new(job->instance, &job->settings, job->id, stop);
    job->chain->walker->evaluator->muted = is_muted;
    if (job->atlas) bmod_chain_follow(job->chain, job->atlas);
}

void bmod_job_renew_chain(BmodChainJob *job) {
    BmodChain *spoilt = job->chain;
    make_chain(job, spoilt->walker->stop, spoilt->walker->evaluator->muted);
    bmod_chain_free(spoilt);
}

static void run_job(void *argument, int64_t index, int worker) {
    (void)worker;
    const Shared *shared = argument;
    const BmodDrive *drive = shared->drive;
    BmodChainJob *job = &shared->jobs[index];
    if (is_stopped(drive)) return;
    const bool can_start = bmod_scout_for(shared->scouting, job);
    if (is_stopped(drive)) return;
    Run run = {job, drive, {.total = bmod_planned_work(&job->settings)}, bmod_rough_seconds()};
    make_chain(job, drive->stop, drive->is_muted);
    bmod_team_join(shared->team);
    job->failed = !run_chain(&run, can_start);
    bmod_team_leave();
    report(&run, 0);
    if (job->sink->end && !job->sink->end(job)) job->failed = true;
    if (job->failed && drive->stop) *drive->stop = true;
    bmod_chain_free(job->chain);
    job->chain = NULL;
    job->atlas = NULL;
}

BmodChainJob *bmod_drive(BmodChainJob *jobs, int64_t n_jobs, const BmodDrive *drive) {
    const int n_cores = bmod_core_count();
    const int n_at_once = drive->n_threads < n_cores ? drive->n_threads : n_cores;
    Shared shared = {jobs, drive, bmod_team_new(n_at_once),
                     bmod_scouting_new(jobs, n_jobs, n_at_once, drive->stop)};
    bmod_run_jobs(n_jobs, drive->n_threads, run_job, &shared);
    bmod_scouting_free(shared.scouting);
    bmod_team_free(shared.team);
    for (BmodChainJob *job = jobs; job < jobs + n_jobs; job++)
        if (job->failed) return job;
    return NULL;
}
