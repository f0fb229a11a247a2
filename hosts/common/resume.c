/* `--resume`: a later run takes up the draws that a fit holds. */
#include "hosts/common/fitting.h"
#include "runtime/fit/checksums.h"
#include "runtime/fit/formats.h"
#include "runtime/fit/manifest.h"
#include "runtime/fit/recheck.h"
#include "support/terminal.h"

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

static bool copy_chain(BmodFitting *fitting, const BmodDraws *earlier, BmodChainDraws *to, BmodError *error) {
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
        bmod_draws_append(fitting->sampling.draws, to, row);
    }
    return true;
}

static bool read_chain(BmodFitting *fitting, BmodChainDraws *chain, BmodError *error) {
    const char *path = bmod_chain_path(fitting->arena, fitting->directory.path, chain->id, BMOD_CHAIN_DRAWS);
    BmodChainSource source = {path, path, fitting->earlier_manifest};
    BmodDraws *earlier = bmod_draws_new();
    const bool is_missing = access(path, F_OK) && errno == ENOENT;
    if (is_missing) bmod_note_gap(earlier, path, "is missing");
    const bool ok = bmod_agree_on_columns(earlier, &fitting->sampling.columns.names, true, path, error) &&
                    (is_missing || bmod_read_chains(earlier, &(BmodChainSources){&source, 1}, error)) &&
                    copy_chain(fitting, earlier, chain, error);
    if (ok && earlier->gap && bmod_manifest_is_complete(source.manifest) && !fitting->sampling.options->quiet)
        bmod_print_lines(
            stderr, arena_printf(earlier->arena, "note: %s What it lacks is drawn again.\n", earlier->gap));
    bmod_draws_free(earlier);
    return ok;
}

/* What the first run was given stays on record. A fit that had no checksums gains them. */
static bool inherit_record(const BmodFitting *fitting, BmodError *error) {
    static const char *const inputs[] = {BMOD_FIT_MODEL, BMOD_FIT_DATA};
    json_t *sources = json_object_get(fitting->earlier_manifest, "made_from");
    json_object_set(fitting->manifest, "made_from", sources ? sources : json_null());
    for (int i = 0; i < COUNT_OF(inputs); i++)
        if (!bmod_record_file(fitting->arena, fitting->manifest, fitting->directory.path, inputs[i], error))
            return false;
    return true;
}

static bool take_up(BmodFitting *fitting, BmodError *error) {
    const char *path = fitting->directory.path;
    const BmodSampling *sampling = &fitting->sampling;
    fitting->earlier_manifest = bmod_manifest_read(fitting->arena, path, error);
    if (!fitting->earlier_manifest) return false;
    if (!file_holds(arena_printf(fitting->arena, "%s/" BMOD_FIT_MODEL, path),
                    sampling->instance->model->source) ||
        bmod_manifest_is_prior(fitting->earlier_manifest) != sampling->options->prior)
        return bmod_fail(error, "it is a fit of another model");
    for (int c = 0; c < sampling->draws->chains.count; c++)
        if (!read_chain(fitting, &sampling->draws->chains.items[c], error)) return false;
    return (bmod_manifest_vouches(fitting->earlier_manifest) ||
            bmod_recheck_draws(sampling->instance, sampling->draws, true, path, error)) &&
           inherit_record(fitting, error);
}

bool bmod_take_up_fit(BmodFitting *fitting, BmodError *error) {
    return take_up(fitting, error) ||
           bmod_fail(error, "cannot resume %s: %s", fitting->directory.path, error->text);
}
