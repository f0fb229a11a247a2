/* `--resume`: a later run takes up the draws that a fit holds. */
#include "runtime/fit/checksums.h"
#include "runtime/fit/formats.h"
#include "runtime/fit/manifest.h"
#include "runtime/fit/recheck.h"
#include "runtime/fit/storage.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static bool file_holds(const char *path, const char *text) {
    Bytes file;
    if (!file_view_open(path, &file)) return false;
    const bool is_same = checksum_of_text(file) == checksum_of_text((Bytes){text, strlen(text)});
    file_view_close(file);
    return is_same;
}

static bool copy_chain(const BmodDraws *draws, const BmodDraws *earlier, BmodChainDraws *to,
                       BmodError *error) {
    if (!earlier->chains.count) return true;
    const BmodChainDraws *from = earlier->chains.items;
    if (from->count > to->capacity)
        return bmod_fail(error,
                         "chain %" PRId64 " already has %" PRId64
                         " draws, and none is ever removed; ask for at least as many",
                         to->id, from->count);
    double *row = bmod_array_in(earlier->arena, earlier->columns.count);
    for (int64_t d = 0; d < from->count; d++) {
        bmod_draws_copy_row(earlier, from, d, row);
        bmod_draws_append(draws, to, row);
    }
    return true;
}

static bool read_chain(BmodStorage *storage, BmodChainDraws *chain, BmodError *error) {
    Arena *arena = storage->directory.arena;
    const char *path = bmod_chain_path(arena, storage->directory.path, chain->id, BMOD_CHAIN_DRAWS);
    BmodChainSource source = {path, path, storage->earlier_manifest};
    BmodDraws *earlier = bmod_draws_new();
    const bool is_missing = access(path, F_OK) && errno == ENOENT;
    if (is_missing) bmod_note_gap(earlier, path, "is missing");
    const bool ok = bmod_agree_on_columns(earlier, &storage->run->columns.names, true, path, error) &&
                    (is_missing || bmod_read_chains(earlier, &(BmodChainSources){&source, 1}, error)) &&
                    copy_chain(storage->run->fit->draws, earlier, chain, error);
    if (ok && earlier->gap && bmod_manifest_is_complete(source.manifest))
        LIST_PUSH(arena, storage->notes,
                  arena_printf(arena, "%s What it lacks is drawn again.", earlier->gap));
    bmod_draws_free(earlier);
    return ok;
}

/* What the first run was given stays on record. A fit that had no checksums gains them. */
static bool inherit_record(const BmodStorage *storage, BmodError *error) {
    static const char *const inputs[] = {BMOD_FIT_MODEL, BMOD_FIT_DATA};
    json_t *sources = json_object_get(storage->earlier_manifest, "made_from");
    json_object_set(storage->run->fit->manifest, "made_from", sources ? sources : json_null());
    for (int i = 0; i < COUNT_OF(inputs); i++)
        if (!bmod_record_file(storage->directory.arena, storage->run->fit->manifest, storage->directory.path,
                              inputs[i], error))
            return false;
    return true;
}

static void release_json(void *json) { json_decref(json); }

static bool take_up(BmodStorage *storage, BmodError *error) {
    const BmodRun *run = storage->run;
    const BmodDraws *draws = run->fit->draws;
    const char *path = storage->directory.path;
    json_t *earlier = arena_defer(draws->arena, release_json, bmod_manifest_read(draws->arena, path, error));
    if (!earlier) return false;
    storage->earlier_manifest = earlier;
    if (!file_holds(arena_printf(draws->arena, "%s/" BMOD_FIT_MODEL, path), run->instance->model->source) ||
        bmod_manifest_is_prior(earlier) != run->plan.prior)
        return bmod_fail(error, "it is a fit of another model");
    storage->is_done = bmod_manifest_is_complete(earlier);
    for (BmodChainDraws *chain = draws->chains.items; chain < draws->chains.items + draws->chains.count;
         chain++) {
        if (!read_chain(storage, chain, error)) return false;
        storage->is_done &= chain->count == chain->capacity;
    }
    if (storage->is_done)
        LIST_PUSH(draws->arena, storage->notes, "the fit is already complete; --draws N extends it.");
    return (bmod_manifest_vouches(earlier) || bmod_recheck_draws(run->instance, draws, true, path, error)) &&
           inherit_record(storage, error);
}

bool bmod_take_up_fit(BmodStorage *storage, BmodError *error) {
    return take_up(storage, error) ||
           bmod_reword(error, "cannot resume %s: %s", storage->directory.path, error->text);
}
