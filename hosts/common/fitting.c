/* The life of a fit's directory during a run: claimed, filled, and then committed, kept or discarded. */
#include "hosts/common/fitting.h"

#include "hosts/common/load.h"
#include "hosts/common/watch.h"
#include "runtime/exact/exact.h"
#include "runtime/fit/checksums.h"
#include "runtime/fit/manifest.h"
#include "support/progress.h"
#include "support/terminal.h"

#include <string.h>

static bool choose_columns(BmodFitting *fitting, BmodError *error) {
    BmodSampling *sampling = &fitting->sampling;
    const BmodInstance *instance = sampling->instance;
    const BmodWords *names = &sampling->options->save;
    if (!bmod_check_saved(instance, names, error)) return false;
    sampling->columns =
        bmod_columns_new(fitting->arena, instance->dimension ? BMOD_WITH_TRAJECTORY : BMOD_WITH_ACCEPTANCE);
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        if (!bmod_is_saved(variable, names)) continue;
        bmod_columns_add(fitting->arena, &sampling->columns, variable);
        bmod_manifest_add_variable(fitting->manifest, instance, variable);
    }
    for (int i = 0; i < sampling->columns.names.count; i++)
        bmod_draws_add_column(sampling->draws, sampling->columns.names.items[i], true);
    bmod_draws_describe(sampling->draws, json_object_get(fitting->manifest, "variables"));
    return true;
}

static void record_outcomes(BmodFitting *fitting, bool complete) {
    const BmodDraws *draws = fitting->sampling.draws;
    json_t *chains = json_array();
    int64_t n_gradients = 0;
    for (int c = 0; c < draws->chains.count; c++) {
        const BmodChainOutcome *outcome = &fitting->outcomes[c];
        n_gradients += outcome->n_gradients;
        json_array_append_new(
            chains, json_pack("{sI sI sI so ss? si sI}", "chain", (json_int_t)draws->chains.items[c].id,
                              "draws", (json_int_t)draws->chains.items[c].count, "gradient_evaluations",
                              (json_int_t)outcome->n_gradients, "step_size", bmod_json_number(outcome->step),
                              "metric", outcome->metric, "metric_rank", outcome->rank, "recentred",
                              (json_int_t)outcome->n_recentred));
    }
    json_object_update_new(fitting->manifest,
                           json_pack("{sb sI so}", "complete", complete, "gradient_evaluations",
                                     (json_int_t)n_gradients, "chains", chains));
}

static void write_json(const void *manifest, FILE *out) {
    json_dumpf(manifest, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    fputc('\n', out);
}

static void write_text(const void *text, FILE *out) { fputs(text, out); }

static void write_data(const void *data, FILE *out) { bmod_data_write_json(data, out); }

static bool write_manifest(const BmodFitting *fitting, const json_t *manifest, BmodError *error) {
    return bmod_fit_write(&fitting->directory, BMOD_FIT_MANIFEST, write_json, manifest, error);
}

static bool write_and_record(const BmodFitting *fitting, const char *name, FileWriter *write,
                             const void *content, BmodError *error) {
    return bmod_fit_write(&fitting->directory, name, write, content, error) &&
           bmod_record_file(fitting->arena, fitting->manifest, fitting->directory.path, name, error);
}

/* The manifest comes first, to make the directory a fit, and again to hold the checksums. */
static bool write_inputs(const BmodFitting *fitting, BmodError *error) {
    const BmodInstance *instance = fitting->sampling.instance;
    return write_manifest(fitting, fitting->manifest, error) &&
           write_and_record(fitting, BMOD_FIT_MODEL, write_text, instance->model->source, error) &&
           write_and_record(fitting, BMOD_FIT_DATA, write_data, instance->data, error) &&
           write_manifest(fitting, fitting->manifest, error);
}

static bool claim(BmodFitting *fitting, BmodError *error) {
    const BmodRunOptions *options = fitting->sampling.options;
    return bmod_fit_claim(fitting->arena, options->output, fitting->sampling.instance->model->source_name,
                          options->force, &fitting->directory, error);
}

static void say_what_is_kept(const BmodFitDirectory *directory, bool can_resume, BmodError *error) {
    bmod_fail(error, "%s\nThe draws so far are in %s, marked as incomplete%s.%s", error->text,
              directory->path, directory->replaced ? "; the earlier fit is untouched" : "",
              can_resume ? " To finish it, run with --resume and that directory." : "");
}

/* The run's own thread may be anywhere, so this keeps off its arena. */
static void last_words(const void *context) {
    const BmodFitting *fitting = context;
    BmodFitDirectory directory = fitting->directory;
    directory.arena = arena_new();
    BmodError error = {.text = "interrupted"};
    if (fitting->earlier_manifest || bmod_fit_has_results(&directory))
        say_what_is_kept(&directory, true, &error);
    else
        bmod_fit_discard(&directory);
    if (bmod_shows_progress(fitting->sampling.options->quiet)) fputc('\n', stderr);
    bmod_print_error(&error);
}

/* Keeps whatever was drawn or can be resumed, and otherwise leaves things as they were found. */
static void abandon(BmodFitting *fitting, BmodError *error) {
    const BmodDraws *draws = fitting->sampling.draws;
    bool has_draws = false, was_tuned = false, can_resume = true;
    for (int c = 0; c < draws->chains.count; c++) {
        const BmodChainOutcome *outcome = &fitting->outcomes[c];
        has_draws |= draws->chains.items[c].count > 0;
        was_tuned |= outcome->was_tuned;
        can_resume &= !outcome->failed || outcome->could_not_write;
    }
    BmodError ignored; /* the manifest from the start also says that the fit is incomplete */
    if (fitting->earlier_manifest && !was_tuned) {
        write_manifest(fitting, fitting->earlier_manifest, &ignored);
    } else if (fitting->earlier_manifest || has_draws || (was_tuned && can_resume)) {
        record_outcomes(fitting, false);
        write_manifest(fitting, fitting->manifest, &ignored);
        say_what_is_kept(&fitting->directory, can_resume, error);
    } else {
        bmod_fit_discard(&fitting->directory);
    }
}

static bool add_chains(BmodFitting *fitting, BmodError *error) {
    BmodSampling *sampling = &fitting->sampling;
    bool ok = true;
    for (int64_t c = 0; ok && c < sampling->options->n_chains; c++)
        ok = bmod_draws_add_chain(sampling->draws, sampling->options->first_chain + c,
                                  sampling->settings.n_draws, fitting->directory.path, error);
    bmod_draws_grow_gradually(sampling->draws);
    return ok;
}

static bool run_chains(BmodFitting *fitting, BmodError *error) {
    const BmodDraws *draws = fitting->sampling.draws;
    bmod_sample(&fitting->sampling, fitting->outcomes);
    for (int c = 0; c < draws->chains.count; c++)
        if (fitting->outcomes[c].failed) return bmod_fail(error, "%s", fitting->outcomes[c].error.text);
    if (bmod_was_interrupted()) return bmod_fail(error, "interrupted");
    record_outcomes(fitting, true);
    for (int c = 0; c < draws->chains.count; c++) {
        const BmodChainFile *file = fitting->sampling.files[c];
        bmod_record_checksum(fitting->arena, fitting->manifest, basename(file->path), file->checksum);
    }
    return write_manifest(fitting, fitting->manifest, error);
}

static void begin_watch(BmodFitting *fitting) {
    BmodSampling *sampling = &fitting->sampling;
    const int64_t n_chains = sampling->options->n_chains;
    sampling->directory = fitting->directory.path;
    sampling->files = ARENA_ARRAY(fitting->arena, BmodChainFile *, n_chains);
    for (int64_t c = 0; c < n_chains; c++) {
        const char *path = bmod_chain_path(fitting->arena, sampling->directory,
                                           sampling->options->first_chain + c, BMOD_CHAIN_DRAWS);
        sampling->files[c] = bmod_chain_file_new(fitting->arena, path, sampling->columns.names.count, 0);
    }
    bmod_watch_begin(&(BmodWatch){sampling->files, n_chains, last_words, fitting});
}

static bool sample_into_directory(BmodFitting *fitting, BmodError *error) {
    begin_watch(fitting);
    const bool ok =
        (fitting->earlier_manifest ? write_manifest(fitting, fitting->manifest, error)
                                   : write_inputs(fitting, error) && add_chains(fitting, error)) &&
        run_chains(fitting, error);
    bmod_watch_end();
    if (!ok) abandon(fitting, error);
    return ok && bmod_fit_commit(&fitting->directory, error);
}

static bool resume(BmodFitting *fitting, BmodError *error) {
    const BmodRunOptions *options = fitting->sampling.options;
    if (!bmod_fit_reopen(fitting->arena, options->resume, &fitting->directory, error) ||
        !add_chains(fitting, error) || !bmod_take_up_fit(fitting, error))
        return false;
    const BmodDraws *draws = fitting->sampling.draws;
    bool is_done = bmod_manifest_is_complete(fitting->earlier_manifest);
    for (int c = 0; c < draws->chains.count; c++)
        is_done &= draws->chains.items[c].count == draws->chains.items[c].capacity;
    if (is_done && !options->quiet)
        fputs("note: the fit is already complete; --draws N extends it.\n", stderr);
    return is_done || sample_into_directory(fitting, error);
}

bool bmod_fit_by_sampling(BmodFitting *fitting, BmodError *error) {
    BmodSampling *sampling = &fitting->sampling;
    if (!bmod_find_start(fitting->arena, sampling, error) || !choose_columns(fitting, error)) return false;
    json_object_set_new(fitting->manifest, "options", bmod_record_options(fitting->arena, sampling));
    if (!sampling->instance->dimension) bmod_record_evidence(sampling->instance, fitting->manifest);
    bmod_draws_take_evidence(sampling->draws, fitting->manifest);
    return sampling->options->resume ? resume(fitting, error)
                                     : claim(fitting, error) && sample_into_directory(fitting, error);
}

bool bmod_fit_exactly(BmodFitting *fitting, BmodError *error) {
    const BmodSampling *sampling = &fitting->sampling;
    if (!bmod_exact_tabulate(sampling->instance, &sampling->options->save, sampling->draws, fitting->manifest,
                             error) ||
        !claim(fitting, error))
        return false;
    json_object_update_new(fitting->manifest, json_pack("{s{sb} si}", "options", "prior",
                                                        sampling->options->prior, "gradient_evaluations", 0));
    bool ok = write_inputs(fitting, error) &&
              write_and_record(fitting, BMOD_FIT_TABLE, bmod_exact_write, sampling->draws, error);
    json_object_set_new(fitting->manifest, "complete", json_true());
    ok = ok && write_manifest(fitting, fitting->manifest, error);
    if (!ok) bmod_fit_discard(&fitting->directory);
    return ok && bmod_fit_commit(&fitting->directory, error);
}
