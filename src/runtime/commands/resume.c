/* `--resume`: a later run takes up the draws that a fit holds. */
#include "runtime/commands/fitting.h"
#include "runtime/fit/formats.h"
#include "runtime/fit/manifest.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

static bool file_holds(const char *path, const char *text) {
    FILE *file = fopen(path, "re");
    if (!file) return false;
    while (*text && getc_unlocked(file) == (unsigned char)*text) text++;
    const bool is_same = !*text && getc_unlocked(file) == EOF;
    fclose(file);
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
    if (access(path, F_OK) && errno == ENOENT) return true;
    BmodDraws *earlier = bmod_draws_new();
    const bool ok = bmod_agree_on_columns(earlier, &fitting->sampling.columns.names, true, path, error) &&
                    bmod_read_stan_csv(earlier, &(BmodWords){&path, 1}, error) &&
                    copy_chain(fitting, earlier, chain, error);
    bmod_draws_free(earlier);
    return ok;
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
    return true;
}

bool bmod_take_up_fit(BmodFitting *fitting, BmodError *error) {
    return take_up(fitting, error) ||
           bmod_fail(error, "cannot resume %s: %s", fitting->directory.path, error->text);
}
