/* `run`: samples, saves the fit and prints its summary. */
#include "analysis/approximate/fit.h"
#include "hosts/common/commands.h"
#include "hosts/common/watch.h"
#include "runtime/diagnostics/summary.h"
#include "runtime/fit/manifest.h"
#include "runtime/fit/saved.h"
#include "runtime/fit/storage.h"
#include "runtime/owned.h"
#include "support/parallel.h"

#include <inttypes.h>

int bmod_finish_with_warnings(const BmodWords *warnings, bool strict) {
    const int status = bmod_finish_output(strict && warnings->count ? BMOD_EXIT_FAULT : BMOD_EXIT_DONE);
    for (int i = 0; i < warnings->count; i++) bmod_print_warning(warnings->items[i]);
    return status;
}

static void print_checkpoint_notes(const BmodFit *fit, const BmodChainOutcome *outcome, int64_t id) {
    const char *path = bmod_chain_path(fit->arena, fit->home, id, BMOD_CHAIN_STATE);
    const char *cause = outcome->checkpoint_fault ? outcome->checkpoint_fault : "is missing";
    if (outcome->warmed_up_again)
        bmod_print_lines(stderr, arena_printf(fit->arena,
                                              "note: chain %" PRId64
                                              " had no usable checkpoint, so it warmed up again: %s %s.\n",
                                              id, path, cause));
    else if (outcome->checkpoint_fault)
        bmod_print_lines(stderr,
                         arena_printf(fit->arena,
                                      "note: %s %s, so chain %" PRId64 " went on from an earlier point.\n",
                                      path, cause, id));
}

static void print_notes(const BmodRun *run) {
    const BmodDraws *draws = run->fit->draws;
    for (int c = 0; !draws->is_exact && c < draws->chains.count; c++)
        print_checkpoint_notes(run->fit, &run->fit->outcomes[c], draws->chains.items[c].id);
    fputs("Saved the fit in ", stderr);
    bmod_print_text(stderr, run->fit->home);
    if (!draws->is_exact) fprintf(stderr, " (seed %" PRIu64 ")", run->instance->seed);
    fputs(".\n", stderr);
}

static int report(const BmodRun *run, const BmodRunOptions *options) {
    const BmodFit *fit = run->fit;
    BmodError error;
    BmodSummary *summary =
        bmod_summarise(fit->draws, &(BmodWords){0},
                       run->plan.n_threads ? (int)run->plan.n_threads : bmod_core_count(), &error);
    if (!summary) return bmod_print_error(&error);
    bmod_add_words(fit->arena, &summary->warnings, &fit->warnings);
    if (options->json) {
        json_t *result = json_pack("{so? sO}", "fit", json_string(fit->home), "seed",
                                   json_object_get(fit->manifest, "seed"));
        json_object_update_new(result, bmod_summary_json(summary));
        bmod_print_json(result);
    } else {
        if (run->plan.prior) puts("This is the prior: the likelihood was left out.\n");
        bmod_summary_print_table(summary, false, stdout);
    }
    const int status = bmod_finish_with_warnings(&summary->warnings, options->strict);
    if (!options->quiet) print_notes(run);
    return status;
}

static void last_words(const void *storage) {
    BmodError error;
    bmod_storage_give_up(storage, &error);
    if (bmod_progress.hear) fputc('\n', stderr);
    bmod_print_error(&error);
}

static bool fill_under_watch(BmodStorage *storage, bool quiet, BmodError *error) {
    BmodProgress *progress = bmod_bar_start(quiet);
    bmod_watch_begin(&(BmodWatch){storage->run->files, storage->run->plan.n_chains, last_words, storage});
    const bool is_filled = bmod_storage_fill(storage, progress, error);
    bmod_watch_end();
    bmod_bar_erase();
    return bmod_storage_settle(storage, is_filled, error);
}

static bool store(BmodRun *run, const BmodRunOptions *options, BmodError *error) {
    BmodFit *fit = run->fit;
    if (fit->draws->is_exact || fit->draws->approximation_note) {
        bmod_run_keep_inputs(run);
        fit->home = bmod_fit_save(fit->arena, fit, options->output, options->force, error);
        return fit->home;
    }
    BmodStorage storage;
    bool ok = bmod_storage_claim(&storage, run, options->resume ? options->resume : options->output,
                                 options->force, error);
    for (int i = 0; i < storage.notes.count && !options->quiet; i++)
        bmod_print_lines(stderr, arena_printf(fit->arena, "note: %s\n", storage.notes.items[i]));
    ok = ok && (storage.is_done || fill_under_watch(&storage, options->quiet, error));
    bmod_fit_release(&storage.directory);
    return ok;
}

static bool tunes_sampler(const BmodPlan *plan) {
    const BmodSamplerSettings *given = &plan->sampler, usual = bmod_default_settings();
    return given->n_warmup != usual.n_warmup || given->thin != usual.thin ||
           given->max_depth != usual.max_depth || given->target_accept != usual.target_accept ||
           given->metric != usual.metric || given->as_written || plan->first_chain != 1;
}

int bmod_command_run(Arena *arena, BmodInstance *instance, const BmodDataOptions *files,
                     const BmodRunOptions *options) {
    const bool is_sampled = options->plan.method == BMOD_METHOD_SAMPLE;
    BmodError error;
    if (!is_sampled && tunes_sampler(&options->plan)) {
        bmod_fail(&error,
                  "--warmup, --thin, --first-chain, --target-accept, --max-depth, --metric and --as-written "
                  "are for --method sample alone");
        bmod_print_error(&error);
        return BMOD_EXIT_USAGE;
    }
    instance->skips_unsaved = !bmod_saves_optional(instance, &options->plan.save);
    if (!options->quiet) bmod_data_print_notes(instance->data, stderr);
    BmodRun run;
    const bool is_begun =
        (is_sampled ? bmod_run_begin : run_approximation)(&run, instance, &options->plan, &error);
    bmod_manifest_add_sources(bmod_own_fit(arena, run.fit)->manifest, files);
    return is_begun && store(&run, options, &error) ? report(&run, options) : bmod_print_error(&error);
}
