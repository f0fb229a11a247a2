/* CmdStan's `sample`: each chain goes straight to a file of its own, and nothing is kept. */
#include "hosts/cmdstan/call.h"
#include "hosts/common/watch.h"
#include "runtime/fit/comments.h"
#include "runtime/sampler/driver.h"
#include "runtime/sampler/modes/findings.h"
#include "support/clock.h"
#include "support/parallel.h"
#include "support/terminal.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Where one chain's draws go. */
typedef struct {
    const StanArguments *arguments;
    const BmodChainForm *form;
    const BmodColumns *columns;
    const char *init;
    double *scales; /* of the metric, or NULL */
    BmodRowMaker maker;
    BmodChainFile *file;
    json_t *metric; /* if it is to be saved */
    BmodUnsolved unsolved;
    double started, warmed_up;
} Output;

static void report_progress(const StanArguments *arguments, const BmodChain *chain) {
    const int64_t n_warmup = chain->settings.n_warmup, total = n_warmup + chain->settings.n_draws;
    const int64_t refresh = arguments->refresh, iteration = chain->n_iterations;
    if (!refresh || (iteration % refresh && iteration != 1 && iteration != total)) return;
    flockfile(stdout);
    if (arguments->num_chains > 1) printf("Chain [%" PRId64 "] ", chain->id);
    printf("Iteration: %" PRId64 " / %" PRId64 " [%3d%%]  (%s)\n", iteration, total,
           (int)(100 * iteration / total), iteration > n_warmup ? "Sampling" : "Warmup");
    fflush(stdout);
    funlockfile(stdout);
}

static bool begin(BmodChainJob *job) {
    Output *output = job->context;
    const BmodWalker *walker = job->chain->walker;
    if (output->scales)
        memcpy(job->chain->tuning.metric.scale, output->scales, (size_t)walker->dimension * sizeof(double));
    output->maker = bmod_row_maker(walker->arena, output->columns, walker->evaluator);
    bmod_chain_file_open(output->file);
    bmod_chain_file_add_text(output->file, bmod_settings_comments(walker->arena, job->chain, output->form));
    /* cmdstanr finds the initial values by this. */
    bmod_chain_file_add_text(output->file, bmod_stan_comment(walker->arena, "init", output->init));
    bmod_chain_file_add_header(output->file, &output->columns->names);
    output->started = bmod_seconds();
    return !output->file->failure;
}

static json_t *metric_json(const BmodChain *chain, const char *type) {
    const BmodMetric *metric = &chain->tuning.metric;
    const int64_t n = metric->dimension;
    const bool is_dense = !strcmp(type, "dense_e");
    double *row = bmod_array_in(chain->walker->arena, n), *mixed = bmod_array_in(chain->walker->arena, n);
    json_t *rows = json_array();
    for (int64_t i = 0; i < n; i++) {
        json_t *entry = is_dense ? json_array() : bmod_json_number(bmod_metric_variance(metric, i));
        json_array_append_new(rows, entry);
        if (!is_dense) continue;
        for (int64_t j = 0; j < n; j++) row[j] = i == j ? metric->scale[i] : 0;
        bmod_metric_mix(metric, row, mixed);
        bmod_metric_mix(metric, mixed, row);
        for (int64_t j = 0; j < n; j++)
            json_array_append_new(entry, bmod_json_number(row[j] * metric->scale[j]));
    }
    /* Readers want a positive step even of a chain that takes none. */
    return json_pack("{sf ss so}", "stepsize", chain->tuning.step > 0 ? chain->tuning.step : 1, "metric_type",
                     type, "inv_metric", rows);
}

static bool warmed_up(BmodChainJob *job) {
    Output *output = job->context;
    output->warmed_up = bmod_seconds();
    bmod_chain_file_add_text(output->file,
                             bmod_tuning_comments(job->chain->walker->arena, job->chain, output->form));
    if (output->arguments->save_metric) output->metric = metric_json(job->chain, output->form->metric);
    return true;
}

static bool take(BmodChainJob *job, const BmodTransition *transition) {
    Output *output = job->context;
    const BmodChain *chain = job->chain;
    report_progress(output->arguments, chain);
    const bool is_warmup = chain->n_iterations <= job->settings.n_warmup;
    const int64_t n_before = chain->n_iterations - 1 - (is_warmup ? 0 : job->settings.n_warmup);
    if ((is_warmup && !output->form->saves_warmup) || n_before % output->form->thin) return true;
    if (!bmod_make_row(&output->maker, transition, chain->position, &job->error)) return false;
    bmod_chain_file_add_row(output->file, output->maker.row);
    return !output->file->failure;
}

/* Clients run each chain in a process of its own, so each speaks for itself. */
static void tell_of_modes(Arena *arena, const BmodChainJob *job) {
    if (job->failed || bmod_progress.stop) return;
    const BmodFindings findings = bmod_findings_of(arena, job->atlas, job->chain);
    const char *note = bmod_modes_note(arena, &findings), *warning = bmod_modes_warning(arena, &findings);
    if (note) puts(note);
    if (warning) bmod_print_warning(warning);
}

static bool end(BmodChainJob *job) {
    Output *output = job->context;
    Arena *arena = job->chain->walker->arena;
    output->unsolved = job->chain->walker->evaluator->unsolved;
    tell_of_modes(arena, job);
    if (!job->failed && output->warmed_up > 0) {
        const double warmup = output->warmed_up - output->started,
                     sampling = bmod_seconds() - output->warmed_up;
        bmod_chain_file_add_text(output->file, bmod_timing_lines(arena, "# ", warmup, sampling));
        /* cmdstanr waits for these. */
        if (!bmod_progress.stop) fputs(bmod_timing_lines(arena, "", warmup, sampling), stdout);
    }
    return bmod_chain_file_close(output->file, &job->error);
}

static bool read_scales(const char *path, int64_t dimension, double *scales, BmodError *error) {
    BmodData *file = bmod_data_of_file(path, error);
    bool ok = file && bmod_data_reals(file, "inv_metric", 1, &dimension, scales, error);
    bmod_data_free(file);
    for (int64_t i = 0; ok && i < dimension; i++) {
        scales[i] = sqrt(scales[i]);
        ok = isnormal(scales[i]) || bmod_fail(error, "%s: inv_metric must be positive and finite", path);
    }
    return ok;
}

/* Warm-up's search for a first step starts at 1, which is also CmdStan's default. */
static double first_step(double stepsize) { return stepsize < 1 ? stepsize : 0; }

static BmodSamplerSettings settings_from(const StanArguments *it, bool is_fixed) {
    BmodSamplerSettings settings = {.n_draws = it->num_samples,
                                    .n_warmup = is_fixed ? 0 : it->num_warmup,
                                    .max_depth = it->max_depth,
                                    .target_accept = it->delta,
                                    .step = it->engaged ? first_step(it->stepsize) : it->stepsize,
                                    .is_untuned = !it->engaged,
                                    .is_fixed = is_fixed};
    if (it->metric == STAN_DIAG_E) settings.metric = BMOD_METRIC_DIAG;
    if (it->metric == STAN_DENSE_E) settings.metric = BMOD_METRIC_DENSE;
    return settings;
}

static bool open_files(const StanCall *call, int64_t index, BmodChainJob *job, BmodError *error) {
    const StanArguments *it = &call->arguments;
    Output *output = job->context;
    output->file =
        bmod_stan_output(call, bmod_stan_output_name(call, index), output->columns->names.count, error);
    if (!output->file || !bmod_stan_start(call, index, &job->start, error)) return false;
    if (!it->metric_file || it->engaged || job->settings.is_fixed) return true;
    output->scales = bmod_array_in(call->arena, call->instance->dimension);
    return read_scales(bmod_stan_input_name(call, it->metric_file, index), call->instance->dimension,
                       output->scales, error);
}

static bool is_unit_ignored(const StanArguments *it) { return it->engaged && it->metric == STAN_UNIT_E; }

static bool check_tuning(const StanArguments *it, BmodError *error) {
    if (it->engaged && !it->num_warmup)
        return bmod_fail(error, "this sampler cannot honour 'adapt engaged=1' with no warm-up");
    if (it->metric_file && !it->engaged && it->metric > STAN_DIAG_E)
        return bmod_fail(error, "this sampler cannot honour 'metric_file' unless the metric is diag_e");
    if (it->metric_file && it->engaged)
        bmod_stan_note("'metric_file' has no effect, since warm-up learns its own.");
    if (is_unit_ignored(it)) bmod_stan_note("'metric=unit_e' has no effect, since warm-up learns a metric.");
    return true;
}

static void last_words(const void *context) {
    const BmodWatch *watch = context;
    BmodError ignored;
    bmod_stan_settle_outputs(watch->files, watch->n_files, false, &ignored);
    fputs("Error: interrupted\n", stderr);
}

static bool run_jobs(const StanCall *call, BmodChainJob *jobs, const Output *outputs, BmodError *error) {
    const int64_t n_chains = call->arguments.num_chains, n_threads = call->arguments.num_threads;
    BmodChainFile **files = ARENA_ARRAY(call->arena, BmodChainFile *, n_chains);
    for (int64_t c = 0; c < n_chains; c++) files[c] = outputs[c].file;
    const BmodWatch watch = {files, n_chains, last_words, &watch};
    bmod_watch_begin(&watch);
    bmod_drive(jobs, n_chains,
               &(BmodDrive){n_threads > 0 ? (int)n_threads : bmod_core_count(), .stop = &bmod_progress.stop});
    bmod_watch_end();
    if (!bmod_stan_settle_outputs(files, n_chains, !bmod_progress.stop, error)) return false;
    for (int64_t c = 0; c < n_chains; c++) {
        if (jobs[c].failed) return bmod_fail(error, "%s", jobs[c].error.text);
        if (outputs[c].maker.rejections.count)
            bmod_print_warning(bmod_rejections_warning(call->arena, &outputs[c].maker.rejections));
        if (outputs[c].unsolved.count)
            bmod_print_warning(bmod_unsolved_warning(call->arena, outputs[c].unsolved));
    }
    return !bmod_progress.is_cancelled || bmod_fail(error, "interrupted");
}

bool bmod_stan_sample(const StanCall *call, BmodError *error) {
    static const BmodSink sink = {begin, warmed_up, take, end, .takes_warmup = true};
    static const char *const metrics[] = {"diag_e", "dense_e", "unit_e"};
    const StanArguments *it = &call->arguments;
    const bool is_fixed = it->is_fixed_param || !call->instance->dimension;
    if (!is_fixed && !check_tuning(it, error)) return false;
    /* cmdstanpy looks for the last three words. */
    if (is_fixed && !it->is_fixed_param)
        puts("The model has no continuous parameter: running fixed_param sampler");
    const BmodChainForm form = {
        .thin = it->thin,
        .saves_warmup = it->save_warmup,
        .metric = metrics[it->metric == STAN_ANY_METRIC || is_unit_ignored(it) ? STAN_DIAG_E : it->metric]};
    const BmodColumns columns =
        bmod_stan_columns(call, is_fixed ? BMOD_WITH_ACCEPTANCE : BMOD_WITH_TRAJECTORY);
    BmodChainJob *jobs = ARENA_ARRAY(call->arena, BmodChainJob, it->num_chains);
    Output *outputs = ARENA_ARRAY(call->arena, Output, it->num_chains);
    for (int64_t c = 0; c < it->num_chains; c++) {
        outputs[c] = (Output){it, &form, &columns, .init = bmod_stan_input_name(call, it->init, c)};
        jobs[c] = (BmodChainJob){call->instance, settings_from(it, is_fixed), it->id + c, .sink = &sink,
                                 .context = &outputs[c]};
        if (!open_files(call, c, &jobs[c], error)) return false;
    }
    bool ok = run_jobs(call, jobs, outputs, error);
    for (const Output *output = outputs; output < outputs + it->num_chains; output++) {
        ok = ok && (!output->metric || bmod_stan_save_metric(call, output - outputs, output->metric, error));
        json_decref(output->metric);
    }
    return ok;
}
