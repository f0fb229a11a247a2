#include "runtime/fit/storage.h"

#include "runtime/exact/exact.h"
#include "runtime/fit/checksums.h"
#include "runtime/fit/manifest.h"

#include <string.h>

static void write_json(const void *manifest, FILE *out) {
    json_dumpf(manifest, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    fputc('\n', out);
}

static void write_text(const void *text, FILE *out) { fputs(text, out); }

static void write_data(const void *data, FILE *out) { bmod_data_write_json(data, out); }

void bmod_run_keep_inputs(const BmodRun *run) {
    BmodFit *fit = run->fit;
    fit->model_text = arena_printf(fit->arena, "%s", run->instance->model->source);
    fit->data_text = text_written_by(fit->arena, write_data, run->instance->data);
}

static bool write_manifest(const BmodFitDirectory *directory, const json_t *manifest, BmodError *error) {
    return bmod_fit_write(directory, BMOD_FIT_MANIFEST, write_json, manifest, error);
}

static bool write_and_record(const BmodFitDirectory *directory, json_t *manifest, const char *name,
                             FileWriter *write, const void *content, BmodError *error) {
    return bmod_fit_write(directory, name, write, content, error) &&
           bmod_record_file(directory->arena, manifest, directory->path, name, error);
}

/* The manifest comes first, to make the directory a fit, and again to hold the checksums. */
static bool write_inputs(const BmodFitDirectory *directory, json_t *manifest, const char *model,
                         FileWriter *write, const void *data, BmodError *error) {
    return write_manifest(directory, manifest, error) &&
           write_and_record(directory, manifest, BMOD_FIT_MODEL, write_text, model, error) &&
           write_and_record(directory, manifest, BMOD_FIT_DATA, write, data, error) &&
           write_manifest(directory, manifest, error);
}

static BmodChainFile *chain_file(const BmodFitDirectory *directory, const BmodDraws *draws, int64_t id) {
    return bmod_chain_file_new(directory->arena,
                               bmod_chain_path(directory->arena, directory->path, id, BMOD_CHAIN_DRAWS),
                               draws->columns.count, 0);
}

static bool save_draws(const BmodFitDirectory *directory, json_t *manifest, const BmodFit *fit,
                       BmodError *error) {
    Arena *arena = directory->arena;
    if (fit->draws->is_exact)
        return write_and_record(directory, manifest, BMOD_FIT_TABLE, bmod_exact_write, fit->draws, error);
    for (int c = 0; c < fit->draws->chains.count; c++) {
        const BmodChainDraws *chain = &fit->draws->chains.items[c];
        const char *state = bmod_chain_path(arena, directory->path, chain->id, BMOD_CHAIN_STATE);
        BmodChainFile *file = chain_file(directory, fit->draws, chain->id);
        bmod_chain_file_begin(arena, file, fit->draws, chain, &fit->outcomes[c]);
        bmod_chain_file_add_text(file, fit->outcomes[c].timing_comments);
        const Bytes *checkpoints = &fit->outcomes[c].checkpoints;
        if (!bmod_chain_file_close(file, error) ||
            (checkpoints->length &&
             !bmod_fit_write(directory, basename(state), file_write_bytes, checkpoints, error)))
            return false;
        bmod_record_checksum(arena, manifest, basename(file->path), file->checksum);
    }
    return true;
}

static bool save_claimed(BmodFitDirectory *directory, const BmodFit *fit, BmodError *error) {
    json_t *manifest = json_deep_copy(fit->manifest);
    json_object_set_new(manifest, "complete", json_false());
    bool ok = write_inputs(directory, manifest, fit->model_text, write_text, fit->data_text, error) &&
              save_draws(directory, manifest, fit, error);
    json_object_set_new(manifest, "complete", json_true());
    ok = ok && write_manifest(directory, manifest, error);
    json_decref(manifest);
    if (!ok) bmod_fit_discard(directory);
    return ok && bmod_fit_commit(directory, error);
}

const char *bmod_fit_save(Arena *arena, const BmodFit *fit, const char *path, bool force, BmodError *error) {
    BmodFitDirectory directory = BMOD_NO_DIRECTORY;
    const bool ok =
        (fit->data_text || bmod_fail(error, "%s was read from files; copy those instead", fit->name)) &&
        bmod_fit_claim(arena, path, fit->name, force, &directory, error) &&
        save_claimed(&directory, fit, error);
    bmod_fit_release(&directory);
    return ok ? directory.path : NULL;
}

bool bmod_storage_claim(BmodStorage *storage, BmodRun *run, const char *path, bool force, BmodError *error) {
    BmodFit *fit = run->fit;
    BmodFitDirectory *directory = &storage->directory;
    *storage = (BmodStorage){.run = run};
    if (run->plan.is_resumed ? !bmod_fit_reopen(fit->arena, path, directory, error)
                             : !bmod_fit_claim(fit->arena, path, fit->name, force, directory, error))
        return false;
    fit->home = directory->path;
    run->files = ARENA_ARRAY(fit->arena, BmodChainFile *, run->plan.n_chains);
    for (int64_t c = 0; c < run->plan.n_chains; c++)
        run->files[c] = chain_file(directory, fit->draws, run->plan.first_chain + c);
    return !run->plan.is_resumed || (bmod_run_add_chains(run, error) && bmod_take_up_fit(storage, error));
}

bool bmod_storage_fill(const BmodStorage *storage, BmodProgress *progress, BmodError *error) {
    const BmodRun *run = storage->run;
    const BmodFitDirectory *directory = &storage->directory;
    json_t *manifest = run->fit->manifest;
    const bool is_begun = storage->earlier_manifest
                              ? write_manifest(directory, manifest, error)
                              : write_inputs(directory, manifest, run->instance->model->source, write_data,
                                             run->instance->data, error);
    if (!is_begun || bmod_run_chains(run, 1, progress, error)) return false;
    for (int64_t c = 0; c < run->plan.n_chains; c++)
        bmod_record_checksum(directory->arena, manifest, basename(run->files[c]->path),
                             run->files[c]->checksum);
    return write_manifest(directory, manifest, error);
}

static void say_what_is_kept(const BmodFitDirectory *directory, bool can_resume, BmodError *error) {
    bmod_reword(error, "%s\nThe draws so far are in %s, marked as incomplete%s.%s", error->text,
                directory->path, directory->replaced ? "; the earlier fit is untouched" : "",
                can_resume ? " To finish it, run with --resume and that directory." : "");
}

static void abandon(const BmodStorage *storage, BmodError *error) {
    const BmodFit *fit = storage->run->fit;
    bool has_draws = false, was_tuned = false, can_resume = true;
    for (int c = 0; c < fit->draws->chains.count; c++) {
        const BmodChainOutcome *outcome = &fit->outcomes[c];
        has_draws |= fit->draws->chains.items[c].count > 0;
        was_tuned |= outcome->was_tuned;
        can_resume &= !outcome->failed || outcome->could_not_write;
    }
    BmodError ignored; /* the manifest from the start also says that the fit is incomplete */
    if (storage->earlier_manifest && !was_tuned) {
        write_manifest(&storage->directory, storage->earlier_manifest, &ignored);
    } else if (storage->earlier_manifest || has_draws || (was_tuned && can_resume)) {
        json_object_set_new(fit->manifest, "complete", json_false());
        write_manifest(&storage->directory, fit->manifest, &ignored);
        say_what_is_kept(&storage->directory, can_resume, error);
    } else {
        bmod_fit_discard(&storage->directory);
    }
}

bool bmod_storage_settle(BmodStorage *storage, bool is_filled, BmodError *error) {
    if (!is_filled) abandon(storage, error);
    if (!is_filled || !bmod_fit_commit(&storage->directory, error)) return false;
    storage->run->fit->home = storage->directory.path;
    return true;
}

/* The run's own thread may be anywhere, so this keeps off its arena. */
void bmod_storage_give_up(const BmodStorage *storage, BmodError *error) {
    BmodFitDirectory directory = storage->directory;
    directory.arena = arena_new();
    bmod_fail(error, "interrupted");
    if (storage->earlier_manifest || bmod_fit_has_results(&directory))
        say_what_is_kept(&directory, true, error);
    else
        bmod_fit_discard(&directory);
    arena_free(directory.arena);
}
