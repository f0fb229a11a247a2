/* `run`: samples, saves the fit and prints its summary. */
#include "runtime/commands/load.h"
#include "runtime/commands/sampling.h"
#include "runtime/commands/summary.h"
#include "runtime/fit/chain_file.h"
#include "runtime/fit/directory.h"
#include "runtime/fit/manifest.h"
#include "runtime/parallel.h"
#include "runtime/terminal.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    BmodSampling sampling;
    BmodFitDirectory directory;
    json_t *manifest;
    BmodChainOutcome *outcomes;
} Run;

static void add_columns(BmodDraws *draws, const BmodVariable *variable) {
    for (int64_t i = 0; i < variable->count; i++) {
        const char *name = variable->name;
        int64_t rest = i;
        for (int d = 0; d < variable->rank; rest /= variable->sizes[d++])
            name = arena_printf(draws->arena, "%s.%" PRId64, name, rest % variable->sizes[d] + 1);
        bmod_draws_add_column(draws, name, true);
    }
}

static bool choose_variables(Run *run, BmodError *error) {
    BmodSampling *sampling = &run->sampling;
    const BmodInstance *instance = sampling->instance;
    const BmodWords *names = &sampling->options->save;
    if (!bmod_check_saved(instance, names, error)) return false;
    bmod_add_sampler_columns(sampling->draws, instance->dimension);
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        if (!bmod_is_saved(variable, names)) continue;
        LIST_PUSH(run->arena, sampling->saved, variable);
        add_columns(sampling->draws, variable);
        bmod_manifest_add_variable(run->manifest, instance, variable);
    }
    bmod_draws_describe(sampling->draws, json_object_get(run->manifest, "variables"));
    return true;
}

static void record_options(Run *run) {
    static const char *const metrics[] = {"auto", "diag", "low-rank", "dense"};
    const BmodRunOptions *options = run->sampling.options;
    const BmodSamplerSettings *settings = &run->sampling.settings;
    json_object_set_new(
        run->manifest, "options",
        json_pack("{sI sI sI sI sf sI ss sb so? sb}", "chains", (json_int_t)options->n_chains, "first_chain",
                  (json_int_t)options->first_chain, "draws", (json_int_t)settings->n_draws, "warmup",
                  (json_int_t)settings->n_warmup, "target_accept", settings->target_accept, "max_depth",
                  (json_int_t)settings->max_depth, "metric", metrics[settings->metric], "as_written",
                  settings->as_written, "init", json_string(options->init), "prior", options->prior));
}

static void record_outcomes(Run *run, bool complete) {
    const BmodDraws *draws = run->sampling.draws;
    json_t *chains = json_array();
    int64_t n_gradients = 0;
    for (int c = 0; c < draws->chains.count; c++) {
        const BmodChainOutcome *outcome = &run->outcomes[c];
        n_gradients += outcome->n_gradients;
        json_array_append_new(
            chains, json_pack("{sI sI sI so ss? si sI}", "chain", (json_int_t)draws->chains.items[c].id,
                              "draws", (json_int_t)draws->chains.items[c].count, "gradient_evaluations",
                              (json_int_t)outcome->n_gradients, "step_size", bmod_json_number(outcome->step),
                              "metric", outcome->metric, "metric_rank", outcome->rank, "recentred",
                              (json_int_t)outcome->n_recentred));
    }
    json_object_update_new(run->manifest,
                           json_pack("{sb sI so}", "complete", complete, "gradient_evaluations",
                                     (json_int_t)n_gradients, "chains", chains));
}

static void write_manifest(const void *manifest, FILE *out) {
    json_dumpf(manifest, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    fputc('\n', out);
}

static void write_text(const void *text, FILE *out) { fputs(text, out); }

static void write_data(const void *data, FILE *out) { bmod_data_write_json(data, out); }

static bool begin_fit(Run *run, BmodError *error) {
    BmodSampling *sampling = &run->sampling;
    const BmodInstance *instance = sampling->instance;
    sampling->directory = run->directory.path;
    bool ok = bmod_fit_write(&run->directory, BMOD_FIT_MANIFEST, write_manifest, run->manifest, error) &&
              bmod_fit_write(&run->directory, BMOD_FIT_MODEL, write_text, instance->model->source, error) &&
              bmod_fit_write(&run->directory, BMOD_FIT_DATA, write_data, instance->data, error);
    for (int64_t c = 0; ok && c < sampling->options->n_chains; c++)
        ok = bmod_draws_add_chain(sampling->draws, sampling->options->first_chain + c,
                                  sampling->settings.n_draws, sampling->directory, error);
    return ok;
}

static bool run_chains(Run *run, BmodError *error) {
    bool uninterrupted = bmod_sample(&run->sampling, run->outcomes);
    for (int c = 0; c < run->sampling.draws->chains.count; c++)
        if (run->outcomes[c].failed) return bmod_fail(error, "%s", run->outcomes[c].error.text);
    return uninterrupted || bmod_fail(error, "interrupted");
}

/* Keeps whatever was drawn, and otherwise leaves nothing behind. */
static void abandon_fit(Run *run, BmodError *error) {
    const BmodDraws *draws = run->sampling.draws;
    int64_t n_draws = 0;
    for (int c = 0; c < draws->chains.count; c++) n_draws += draws->chains.items[c].count;
    if (!n_draws) {
        bmod_fit_discard(&run->directory);
        return;
    }
    BmodError ignored; /* the manifest from the start also says that the fit is incomplete */
    record_outcomes(run, false);
    bmod_fit_write(&run->directory, BMOD_FIT_MANIFEST, write_manifest, run->manifest, &ignored);
    bmod_fit_keep_incomplete(&run->directory);
    bmod_fail(error, "%s\nThe draws so far are in %s, marked as incomplete%s.", error->text,
              run->directory.path, run->directory.replaced ? "; the earlier fit is untouched" : "");
}

static bool make_fit(Run *run, BmodError *error) {
    const BmodRunOptions *options = run->sampling.options;
    if (!bmod_fit_claim(run->arena, options->output, run->sampling.instance->model->source_name,
                        options->force, &run->directory, error))
        return false;
    if (begin_fit(run, error) && run_chains(run, error)) {
        record_outcomes(run, true);
        if (bmod_fit_write(&run->directory, BMOD_FIT_MANIFEST, write_manifest, run->manifest, error))
            return bmod_fit_commit(&run->directory, error);
    }
    abandon_fit(run, error);
    return false;
}

static void warn_of_rejections(const Run *run, BmodSummary *summary) {
    int64_t count = 0;
    const char *reason = NULL;
    for (int c = run->sampling.draws->chains.count - 1; c >= 0; c--) {
        count += run->outcomes[c].n_rejected;
        if (run->outcomes[c].n_rejected) reason = run->outcomes[c].error.text;
    }
    if (!count) return;
    LIST_PUSH(run->arena, summary->warnings,
              arena_printf(run->arena,
                           "In %" PRId64
                           " draws some derived values could not be computed, and were saved as "
                           "nan. The first time: %s",
                           count, reason));
}

static int report(const Run *run) {
    const BmodRunOptions *options = run->sampling.options;
    BmodError error;
    BmodSummary *summary =
        bmod_summarise(run->sampling.draws, &(BmodWords){0},
                       options->n_threads ? (int)options->n_threads : bmod_core_count(), &error);
    if (!summary) return bmod_print_error(&error);
    warn_of_rejections(run, summary);
    if (options->json) {
        json_t *result = json_pack("{so? sO}", "fit", json_string(run->directory.path), "seed",
                                   json_object_get(run->manifest, "seed"));
        json_object_update_new(result, bmod_summary_json(summary));
        bmod_print_json(result);
    } else {
        if (options->prior) puts("Draws from the prior: the likelihood was left out.\n");
        bmod_summary_print_table(summary, false, stdout);
    }
    int status = bmod_finish_summary(summary, options->strict);
    if (!options->quiet)
        bmod_print_text(stderr, arena_printf(run->arena, "Saved the fit in %s (seed %" PRIu64 ").",
                                             run->directory.path, run->sampling.instance->seed));
    if (!options->quiet) fputc('\n', stderr);
    return status;
}

/* The short form loses its likelihood with its outcomes. The block form must be compiled without it. */
static bool settle_prior(const BmodModel *model, bool *prior, BmodError *error) {
    json_t *schema = model->schema ? json_loads(model->schema, 0, NULL) : NULL;
    bool is_prior_only = json_is_true(json_object_get(schema, "prior_only"));
    bool has_outcomes = json_object_get(schema, "columns");
    json_decref(schema);
    *prior = *prior || is_prior_only;
    return !*prior || is_prior_only || has_outcomes ||
           bmod_fail(error,
                     "this sampler was built with its likelihood; for the prior, use `bmod build --prior` "
                     "or `bmod run --prior`");
}

int bmod_command_run(const BmodModel *model, const BmodDataOptions *files, const BmodRunOptions *requested) {
    BmodError error;
    BmodRunOptions settled = *requested, *options = &settled;
    if (!settle_prior(model, &settled.prior, &error)) return bmod_print_error(&error);
    BmodDataOptions data = *files;
    data.omits_outcomes = options->prior;
    /* A file size limit should fail a write, as a full disk does, and not end the process unexplained. */
    signal(SIGXFSZ, SIG_IGN);
    BmodInstance *instance =
        bmod_load(model, &data, options->seed < 0 ? arc4random() >> 1 : (uint64_t)options->seed);
    if (!instance) return BMOD_EXIT_FAULT;
    instance->skips_unsaved = options->save.count == 0;
    if (!options->quiet) bmod_data_print_notes(instance->data, stderr);

    BmodDraws *draws = bmod_draws_new();
    draws->max_depth = options->sampler.max_depth;
    Run run = {
        .arena = draws->arena,
        .sampling = {instance, options, bmod_settings_for(instance, &options->sampler), .draws = draws},
        .manifest = bmod_manifest_new(instance),
        .outcomes = ARENA_ARRAY(draws->arena, BmodChainOutcome, options->n_chains)};
    record_options(&run);
    bool ok = bmod_start_parse(run.arena, instance, options->init, &run.sampling.start, &error) &&
              choose_variables(&run, &error) && make_fit(&run, &error);
    int status = ok ? report(&run) : bmod_print_error(&error);
    json_decref(run.manifest);
    bmod_draws_free(draws);
    bmod_unload(instance);
    return status;
}
