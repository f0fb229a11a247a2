/* `run`: samples, saves the fit and prints its summary. */
#include "hosts/common/fitting.h"
#include "hosts/common/load.h"
#include "runtime/diagnostics/summary.h"
#include "runtime/exact/exact.h"
#include "runtime/fit/manifest.h"
#include "runtime/parallel.h"
#include "runtime/sampler/chain.h"
#include "support/terminal.h"

#include <inttypes.h>

static void warn_of_rejections(const BmodFitting *run, BmodSummary *summary) {
    BmodRejections all = {0};
    BmodUnsolved unsolved = {0};
    for (int c = 0; c < run->sampling.draws->chains.count; c++) {
        if (!all.count) all.first = run->outcomes[c].rejections.first;
        all.count += run->outcomes[c].rejections.count;
        bmod_unsolved_add(&unsolved, run->outcomes[c].unsolved);
    }
    if (unsolved.count) LIST_PUSH(run->arena, summary->warnings, bmod_unsolved_warning(run->arena, unsolved));
    if (all.count) LIST_PUSH(run->arena, summary->warnings, bmod_rejections_warning(run->arena, &all));
}

static void print_checkpoint_notes(const BmodFitting *run, const BmodChainOutcome *outcome, int64_t id) {
    const char *path = bmod_chain_path(run->arena, run->directory.path, id, BMOD_CHAIN_STATE);
    const char *cause = outcome->checkpoint_fault ? outcome->checkpoint_fault : "is missing";
    if (outcome->warmed_up_again)
        bmod_print_lines(stderr, arena_printf(run->arena,
                                              "note: chain %" PRId64
                                              " had no usable checkpoint, so it warmed up again: %s %s.\n",
                                              id, path, cause));
    else if (outcome->checkpoint_fault)
        bmod_print_lines(stderr,
                         arena_printf(run->arena,
                                      "note: %s %s, so chain %" PRId64 " went on from an earlier point.\n",
                                      path, cause, id));
}

static void print_notes(const BmodFitting *run) {
    const BmodDraws *draws = run->sampling.draws;
    for (int c = 0; !draws->is_exact && c < draws->chains.count; c++)
        print_checkpoint_notes(run, &run->outcomes[c], draws->chains.items[c].id);
    fputs("Saved the fit in ", stderr);
    bmod_print_text(stderr, run->directory.path);
    if (!draws->is_exact) fprintf(stderr, " (seed %" PRIu64 ")", run->sampling.instance->seed);
    fputs(".\n", stderr);
}

static int report(const BmodFitting *run) {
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
        if (options->prior) puts("This is the prior: the likelihood was left out.\n");
        bmod_summary_print_table(summary, false, stdout);
    }
    int status = bmod_finish_summary(summary, options->strict);
    if (!options->quiet) print_notes(run);
    return status;
}

static bool fit(BmodFitting *run, BmodError *error) {
    const bool ok = bmod_is_exact(run->sampling.instance) && !run->sampling.options->resume
                        ? bmod_fit_exactly(run, error)
                        : bmod_fit_by_sampling(run, error);
    bmod_fit_release(&run->directory);
    return ok;
}

int bmod_command_run(const BmodModel *model, const BmodDataOptions *files, const BmodRunOptions *requested) {
    BmodError error;
    BmodRunOptions settled = *requested, *options = &settled;
    if (!bmod_settle_prior(model, &settled.prior, &error)) return bmod_print_error(&error);
    BmodDataOptions data = *files;
    data.omits_outcomes = options->prior;
    BmodInstance *instance =
        bmod_load(model, &data, options->seed < 0 ? bmod_new_seed() : (uint64_t)options->seed);
    if (!instance) return BMOD_EXIT_FAULT;
    instance->skips_unsaved = !bmod_saves_optional(instance, &options->save);
    if (!options->quiet) bmod_data_print_notes(instance->data, stderr);

    BmodDraws *draws = bmod_draws_new();
    draws->max_depth = options->sampler.max_depth;
    BmodFitting run = {
        .arena = draws->arena,
        .sampling = {instance, options, bmod_settings_for(instance, &options->sampler), .draws = draws},
        .directory = BMOD_NO_DIRECTORY,
        .manifest = bmod_manifest_new(instance),
        .outcomes = ARENA_ARRAY(draws->arena, BmodChainOutcome, options->n_chains)};
    bmod_manifest_add_sources(run.manifest, files);
    int status = fit(&run, &error) ? report(&run) : bmod_print_error(&error);
    json_decref(run.earlier_manifest);
    json_decref(run.manifest);
    bmod_draws_free(draws);
    bmod_unload(instance);
    return status;
}
