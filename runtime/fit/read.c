#include "runtime/exact/exact.h"
#include "runtime/fit/checksums.h"
#include "runtime/fit/directory.h"
#include "runtime/fit/fit.h"
#include "runtime/fit/formats.h"
#include "runtime/fit/manifest.h"
#include "support/rereadable.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    BmodDraws *draws;
    BmodChainSources chains;
    const char *first_fit;
    json_t *manifests; /* an array, with one for each fit */
} Reading;

static const json_t *first_manifest(const Reading *reading) { return json_array_get(reading->manifests, 0); }

static bool check_same_fit(const Reading *reading, const json_t *manifest, const char *path,
                           BmodError *error) {
    Arena *arena = reading->draws->arena;
    const json_t *const manifests[] = {first_manifest(reading), manifest};
    const char *const directories[] = {reading->first_fit, path};
    const char *conflict = bmod_manifest_conflict(manifest, manifests[0]);
    if (!conflict && bmod_share_input(arena, BMOD_FIT_MODEL, manifests, directories, error) &&
        bmod_share_input(arena, BMOD_FIT_DATA, manifests, directories, error))
        return true;
    return bmod_fail(error, "cannot pool %s and %s: %s", reading->first_fit, path,
                     conflict ? conflict : error->text);
}

static int is_chain_file(const struct dirent *entry) { return bmod_chain_file_number(entry->d_name) >= 0; }

static void note_missing_chains(BmodDraws *draws, const json_t *manifest, const char *path) {
    const int64_t first = bmod_manifest_option(manifest, "first_chain");
    const int64_t count = bmod_manifest_option(manifest, "chains");
    for (int64_t c = 0; first <= INT32_MAX && c < count && c < BMOD_MOST_CHAINS; c++) {
        const char *file = bmod_chain_path(draws->arena, path, first + c, BMOD_CHAIN_DRAWS);
        if (!access(file, F_OK)) continue;
        bmod_note_gap(draws, file,
                      bmod_manifest_is_complete(manifest) ? "is missing" : "has not been written");
    }
}

static bool add_fit(Reading *reading, const char *path, BmodError *error) {
    Arena *arena = reading->draws->arena;
    json_t *manifest = bmod_manifest_read(arena, path, error);
    if (!manifest) return false;
    json_array_append_new(reading->manifests, manifest);
    if (!bmod_manifest_is_complete(manifest)) reading->draws->incomplete = true;
    note_missing_chains(reading->draws, manifest, path);
    const BmodWords names = bmod_list_files(arena, path, is_chain_file);
    for (int i = 0; i < names.count; i++) {
        const char *file = arena_printf(arena, "%s/%s", path, names.items[i]);
        LIST_PUSH(arena, reading->chains, ((BmodChainSource){file, file, manifest}));
    }
    if (reading->first_fit) return check_same_fit(reading, manifest, path, error);
    reading->first_fit = path;
    return true;
}

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

static bool has_manifest(Arena *arena, const char *path) {
    return !access(arena_printf(arena, "%s/" BMOD_FIT_MANIFEST, path), F_OK);
}

/* The directory itself, unless it is no fit and some of its subdirectories are. One that holds chains is
 * a piece even if it has lost its manifest, so that its loss is reported. */
static BmodWords pieces_of(Arena *arena, const char *path) {
    BmodWords pieces = {0};
    const BmodWords names =
        has_manifest(arena, path) ? (BmodWords){0} : bmod_list_files(arena, path, is_visible);
    for (int i = 0; i < names.count; i++) {
        const char *piece = arena_printf(arena, "%s/%s", path, names.items[i]);
        if (has_manifest(arena, piece) || bmod_list_files(arena, piece, is_chain_file).count)
            LIST_PUSH(arena, pieces, piece);
    }
    if (!pieces.count) LIST_PUSH(arena, pieces, path);
    return pieces;
}

bool bmod_fit_check_inputs(Arena *arena, const char *path, BmodError *error) {
    const BmodWords pieces = pieces_of(arena, path);
    bool ok = true;
    for (int i = 0; ok && i < pieces.count; i++) {
        json_t *manifest = bmod_manifest_read(arena, pieces.items[i], error);
        ok = manifest && bmod_check_inputs(arena, manifest, pieces.items[i], error);
        json_decref(manifest);
    }
    return ok;
}

static bool add_directory(Reading *reading, const char *path, BmodError *error) {
    BmodWords pieces = pieces_of(reading->draws->arena, path);
    for (int i = 0; i < pieces.count; i++)
        if (!add_fit(reading, pieces.items[i], error)) return false;
    return true;
}

static bool names_a_model(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (!strcmp(dot, ".bmod") || !strcmp(dot, ".stan"));
}

static bool add_path(Reading *reading, const char *path, BmodError *error) {
    struct stat status = {0};
    if (strcmp(path, "-") && stat(path, &status))
        return bmod_fail(error, "cannot read %s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode)) return add_directory(reading, path, error);
    if (names_a_model(path))
        return bmod_fail(
            error, "%s is a model, but this needs a fit: the directory that `bmod run` makes of a model",
            path);
    const char *copy = rereadable_path(reading->draws->arena, path, error);
    if (!copy) return false;
    if (S_ISCHR(status.st_mode) || !bmod_is_stan_csv(copy))
        return bmod_read_draw_table(reading->draws, copy, error);
    LIST_PUSH(reading->draws->arena, reading->chains,
              ((BmodChainSource){strcmp(path, "-") ? path : "standard input", copy, NULL}));
    return true;
}

/* Exact fits of one model and one data set are the same table, so it is read once. */
static bool read_contents(const Reading *reading, BmodError *error) {
    BmodDraws *draws = reading->draws;
    const json_t *manifest = first_manifest(reading);
    bmod_draws_take_evidence(draws, manifest);
    bmod_draws_take_modes(draws, manifest);
    bmod_draws_take_approximation(draws, manifest);
    const int64_t n_states = bmod_manifest_states(manifest);
    if (!n_states)
        return bmod_read_chains(draws, &reading->chains, error) &&
               (draws->chains.count || !draws->gap || bmod_fail(error, "there are no draws: %s", draws->gap));
    if (draws->chains.count || reading->chains.count)
        return bmod_fail(error, "%s is an exact table, which cannot be pooled with draws",
                         reading->first_fit);
    return bmod_exact_read(draws, reading->first_fit, n_states, json_object_get(manifest, "variables"),
                           error) &&
           bmod_check_file(draws->arena, manifest, reading->first_fit, BMOD_FIT_TABLE, error);
}

BmodFit *bmod_fit_read(const BmodWords *paths, BmodError *error) {
    BmodFit *fit = bmod_fit_new(paths->items[0], bmod_draws_new());
    Reading reading = {.draws = fit->draws, .manifests = json_array()};
    bool ok = true;
    for (int i = 0; ok && i < paths->count; i++) ok = add_path(&reading, paths->items[i], error);
    ok = ok && read_contents(&reading, error);
    if (ok) bmod_draws_describe(fit->draws, json_object_get(first_manifest(&reading), "variables"));
    if (ok && paths->count == 1 && reading.first_fit) {
        fit->manifest = json_incref(json_array_get(reading.manifests, 0));
        fit->home = arena_printf(fit->arena, "%s", reading.first_fit);
    }
    json_decref(reading.manifests);
    if (ok) return fit;
    bmod_fit_free(fit);
    return NULL;
}

BmodDraws *bmod_read_draws(const BmodWords *paths, BmodError *error) {
    const BmodFit *fit = bmod_fit_read(paths, error);
    if (fit) json_decref(fit->manifest);
    return fit ? fit->draws : NULL;
}

BmodFit *bmod_fit_read_inputs(const char *path, BmodError *error) {
    BmodFit *fit = bmod_fit_new(path, bmod_draws_new());
    fit->home = pieces_of(fit->arena, fit->name).items[0];
    fit->manifest = bmod_manifest_read(fit->arena, fit->home, error);
    if (fit->manifest) return fit;
    bmod_fit_free(fit);
    return NULL;
}
