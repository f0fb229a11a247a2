/* CmdStan's `sample`: each chain goes straight to a file of its own, and nothing is kept. */
#include "runtime/cmdstan/call.h"
#include "runtime/commands/progress.h"
#include "runtime/commands/sampling.h"
#include "runtime/commands/watch.h"
#include "runtime/fit/comments.h"
#include "runtime/team.h"
#include "runtime/terminal.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    const StanArguments *arguments;
    const BmodChainForm *form;
    BmodChain *chain;
    BmodStart start;
    BmodRowMaker maker;
    BmodChainFile *file;
    bool failed;
    BmodError error;
} Job;

static void report_progress(const Job *job, int64_t iteration) {
    const int64_t n_warmup = job->form->n_warmup, total = n_warmup + job->arguments->num_samples;
    const int64_t refresh = job->arguments->refresh;
    if (!refresh || (iteration % refresh && iteration != 1 && iteration != total)) return;
    flockfile(stdout);
    if (job->arguments->num_chains > 1) printf("Chain [%" PRId64 "] ", job->chain->id);
    printf("Iteration: %" PRId64 " / %" PRId64 " [%3d%%]  (%s)\n", iteration, total,
           (int)(100 * iteration / total), iteration > n_warmup ? "Sampling" : "Warmup");
    fflush(stdout);
    funlockfile(stdout);
}

static bool iterate(Job *job, int64_t n_before, int64_t count, bool is_saved) {
    BmodChain *chain = job->chain;
    for (int64_t i = 0; i < count && !job->file->failure; i++) {
        BmodTransition transition = {.log_density = chain->nuts.current.log_density};
        if (!job->form->is_fixed && !bmod_chain_advance(chain, &transition, &job->error)) return false;
        if (bmod_stop) break;
        report_progress(job, n_before + i + 1);
        if (!is_saved || i % job->form->thin) continue;
        const double *position =
            job->form->is_fixed ? chain->nuts.current.position : bmod_chain_position(chain);
        if (!bmod_make_row(&job->maker, &transition, position, &job->error)) return false;
        bmod_chain_file_add_row(job->file, job->maker.row);
    }
    return true;
}

static bool start(Job *job) {
    BmodChain *chain = job->chain;
    if (job->form->is_fixed || !job->arguments->engaged) {
        chain->step = job->arguments->stepsize > 0 ? job->arguments->stepsize : 1;
        return bmod_start_point(&chain->nuts, &job->start, &chain->nuts.current, &job->error);
    }
    if (!bmod_chain_start(chain, &job->start, &job->error)) return false;
    if (job->arguments->stepsize > 0) chain->step = job->arguments->stepsize;
    return true;
}

static bool run_chain(Job *job) {
    Arena *arena = job->chain->arena;
    const BmodChainForm *form = job->form;
    bmod_chain_file_add_text(job->file, bmod_settings_comments(arena, job->chain, form));
    bmod_chain_file_add_header(job->file, &job->maker.columns->names);
    const double started = bmod_seconds();
    if (!start(job) || !iterate(job, 0, form->n_warmup, form->saves_warmup)) return false;
    if (bmod_stop) return true;
    const double warmed_up = bmod_seconds();
    job->chain->evaluator->unsolved = (BmodUnsolved){0};
    bmod_chain_file_add_text(job->file, bmod_tuning_comments(arena, job->chain, form));
    if (!iterate(job, form->n_warmup, job->arguments->num_samples, true)) return false;
    const double warmup_seconds = warmed_up - started, sampling_seconds = bmod_seconds() - warmed_up;
    bmod_chain_file_add_text(job->file, bmod_timing_lines(arena, "# ", warmup_seconds, sampling_seconds));
    /* cmdstanr waits for these. */
    if (!bmod_stop) fputs(bmod_timing_lines(arena, "", warmup_seconds, sampling_seconds), stdout);
    return true;
}

static void chain_job(void *jobs, int64_t index, int worker) {
    (void)worker;
    Job *job = (Job *)jobs + index;
    if (bmod_stop) return;
    bmod_chain_file_open(job->file);
    bmod_team_join();
    const bool ran = run_chain(job);
    bmod_team_leave();
    job->failed = !bmod_chain_file_close(job->file, &job->error) || !ran;
    if (job->failed) bmod_stop = true;
}

static bool read_metric(const char *path, BmodMetric *metric, BmodError *error) {
    BmodData *file = bmod_data_load(NULL, &(BmodDataRequest){.paths = &path, .n_paths = 1}, error);
    bool ok = file && bmod_data_reals(file, "inv_metric", 1, &metric->dimension, metric->scale, error);
    bmod_data_free(file);
    for (int64_t i = 0; ok && i < metric->dimension; i++) {
        metric->scale[i] = sqrt(metric->scale[i]);
        ok = isnormal(metric->scale[i]) ||
             bmod_fail(error, "%s: inv_metric must be positive and finite", path);
    }
    return ok;
}

static bool plan_job(const StanCall *call, const BmodColumns *columns, int64_t index, Job *job,
                     BmodError *error) {
    const StanArguments *it = &call->arguments;
    const BmodSamplerSettings settings = {.n_draws = it->num_samples,
                                          .n_warmup = it->engaged ? job->form->n_warmup : 0,
                                          .max_depth = it->max_depth,
                                          .target_accept = it->delta,
                                          .metric = it->metric == STAN_DIAG_E    ? BMOD_METRIC_DIAG
                                                    : it->metric == STAN_DENSE_E ? BMOD_METRIC_DENSE
                                                                                 : BMOD_METRIC_AUTO};
    job->chain = bmod_chain_new(call->instance, &settings, it->id + index, &bmod_stop);
    job->maker = bmod_row_maker(job->chain->arena, columns, job->chain->evaluator);
    job->file = bmod_stan_output(call, bmod_stan_output_name(call, index), columns->names.count, error);
    return job->file &&
           bmod_start_parse(call->arena, call->instance, bmod_stan_input_name(call, it->init, index),
                            &job->start, error) &&
           (!it->metric_file ||
            read_metric(bmod_stan_input_name(call, it->metric_file, index), &job->chain->metric, error));
}

static bool check_tuning(const StanArguments *it, BmodError *error) {
    const char *refusal = NULL;
    if (it->metric_file && (it->engaged || it->metric > STAN_DIAG_E))
        refusal = "'metric_file' unless the metric is diag_e and adaptation is off";
    if (it->engaged && it->metric == STAN_UNIT_E) refusal = "'metric=unit_e' unless adaptation is off";
    if (it->engaged && !it->num_warmup) refusal = "'adapt engaged=1' with no warm-up";
    if (it->engaged && it->stepsize > 1) refusal = "a 'stepsize' above 1 unless adaptation is off";
    return !refusal || bmod_fail(error, "this sampler cannot honour %s", refusal);
}

static void last_words(const void *context) {
    const BmodWatch *watch = context;
    BmodError ignored;
    bmod_stan_settle_outputs(watch->files, watch->n_files, false, &ignored);
    fputs("Error: interrupted\n", stderr);
}

static bool run_jobs(const StanCall *call, Job *jobs, BmodError *error) {
    const int64_t n_chains = call->arguments.num_chains, n_threads = call->arguments.num_threads;
    BmodChainFile **files = ARENA_ARRAY(call->arena, BmodChainFile *, n_chains);
    for (int64_t c = 0; c < n_chains; c++) files[c] = jobs[c].file;
    const BmodWatch watch = {files, n_chains, last_words, &watch};
    bmod_watch_begin(&watch);
    bmod_run_chains(n_chains, n_threads > 0 ? (int)n_threads : bmod_core_count(), chain_job, jobs);
    bmod_watch_end();
    if (!bmod_stan_settle_outputs(files, n_chains, !bmod_stop, error)) return false;
    for (const Job *job = jobs; job < jobs + n_chains; job++) {
        if (job->failed) return bmod_fail(error, "%s", job->error.text);
        if (job->maker.rejections.count)
            bmod_print_warning(bmod_rejections_warning(call->arena, &job->maker.rejections));
        if (job->chain->evaluator->unsolved.count)
            bmod_print_warning(bmod_unsolved_warning(call->arena, job->chain->evaluator->unsolved));
    }
    return !bmod_was_interrupted() || bmod_fail(error, "interrupted");
}

bool bmod_stan_sample(const StanCall *call, BmodError *error) {
    static const char *const metrics[] = {"diag_e", "dense_e", "unit_e"};
    const StanArguments *it = &call->arguments;
    const bool is_fixed = it->is_fixed_param || !call->instance->dimension;
    if (!is_fixed && !check_tuning(it, error)) return false;
    /* cmdstanpy looks for the last three words. */
    if (is_fixed && !it->is_fixed_param)
        puts("The model has no continuous parameter: running fixed_param sampler");
    const BmodChainForm form = {.n_warmup = is_fixed ? 0 : it->num_warmup,
                                .thin = it->thin,
                                .saves_warmup = it->save_warmup,
                                .is_fixed = is_fixed,
                                .metric = metrics[it->metric == STAN_ANY_METRIC ? STAN_DIAG_E : it->metric]};
    const BmodColumns columns =
        bmod_stan_columns(call, is_fixed ? BMOD_WITH_ACCEPTANCE : BMOD_WITH_TRAJECTORY);
    Job *jobs = ARENA_ARRAY(call->arena, Job, it->num_chains);
    bool ok = true;
    for (int64_t c = 0; ok && c < it->num_chains; c++) {
        jobs[c] = (Job){.arguments = it, .form = &form};
        ok = plan_job(call, &columns, c, &jobs[c], error);
    }
    ok = ok && run_jobs(call, jobs, error);
    for (int64_t c = 0; c < it->num_chains && jobs[c].chain; c++) bmod_chain_free(jobs[c].chain);
    return ok;
}
