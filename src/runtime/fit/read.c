#include "runtime/exact/exact.h"
#include "runtime/fit/directory.h"
#include "runtime/fit/formats.h"
#include "runtime/fit/manifest.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    BmodDraws *draws;
    BmodWords chain_paths;
    const char *first_fit;
    json_t *manifest; /* of the first fit */
} Reading;

static bool have_same_file(Arena *arena, const char *one_fit, const char *other_fit, const char *name) {
    FILE *one = fopen(arena_printf(arena, "%s/%s", one_fit, name), "re");
    FILE *other = fopen(arena_printf(arena, "%s/%s", other_fit, name), "re");
    bool same = one && other;
    for (int byte = 0; same && byte != EOF;) same = (byte = getc_unlocked(one)) == getc_unlocked(other);
    if (one) fclose(one);
    if (other) fclose(other);
    return same;
}

static bool check_same_fit(const Reading *reading, const char *path, BmodError *error) {
    Arena *arena = reading->draws->arena;
    const char *difference = !have_same_file(arena, reading->first_fit, path, BMOD_FIT_MODEL)  ? "models"
                             : !have_same_file(arena, reading->first_fit, path, BMOD_FIT_DATA) ? "data"
                                                                                               : NULL;
    return !difference ||
           bmod_fail(error, "cannot pool %s and %s: their %s differ", reading->first_fit, path, difference);
}

static int is_chain_file(const struct dirent *entry) { return bmod_chain_file_number(entry->d_name) >= 0; }

/* 0 unless the fit is exact. */
static int64_t state_count(const json_t *manifest) {
    return json_integer_value(json_object_get(manifest, "states"));
}

static bool add_fit(Reading *reading, const char *path, BmodError *error) {
    Arena *arena = reading->draws->arena;
    json_t *manifest = bmod_manifest_read(arena, path, error);
    if (!manifest) return false;
    if (!reading->manifest) {
        reading->manifest = json_incref(manifest);
        reading->first_fit = path;
    }
    const BmodWords chains = bmod_list_files(arena, path, is_chain_file);
    if (!json_is_true(json_object_get(manifest, "complete")) ||
        (!state_count(manifest) &&
         chains.count < json_integer_value(json_object_get(json_object_get(manifest, "options"), "chains"))))
        reading->draws->incomplete = true;
    const char *conflict = bmod_manifest_conflict(manifest, reading->manifest);
    json_decref(manifest);
    for (int i = 0; i < chains.count; i++)
        LIST_PUSH(arena, reading->chain_paths, arena_printf(arena, "%s/%s", path, chains.items[i]));
    if (conflict) return bmod_fail(error, "cannot pool %s and %s: %s", reading->first_fit, path, conflict);
    return path == reading->first_fit || check_same_fit(reading, path, error);
}

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

static bool has_manifest(Arena *arena, const char *path) {
    return !access(arena_printf(arena, "%s/" BMOD_FIT_MANIFEST, path), F_OK);
}

/* The directory itself, unless it is no fit and some of its subdirectories are. */
static BmodWords pieces_of(Arena *arena, const char *path) {
    BmodWords pieces = {0};
    const BmodWords names =
        has_manifest(arena, path) ? (BmodWords){0} : bmod_list_files(arena, path, is_visible);
    for (int i = 0; i < names.count; i++) {
        const char *piece = arena_printf(arena, "%s/%s", path, names.items[i]);
        if (has_manifest(arena, piece)) LIST_PUSH(arena, pieces, piece);
    }
    if (!pieces.count) LIST_PUSH(arena, pieces, path);
    return pieces;
}

const char *bmod_fit_home(Arena *arena, const char *path) { return pieces_of(arena, path).items[0]; }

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
    if (!S_ISREG(status.st_mode) || !bmod_is_stan_csv(path))
        return bmod_read_draw_table(reading->draws, path, error);
    LIST_PUSH(reading->draws->arena, reading->chain_paths, path);
    return true;
}

/* Exact fits of one model and one data set are the same table, so it is read once. */
static bool read_contents(const Reading *reading, BmodError *error) {
    BmodDraws *draws = reading->draws;
    bmod_draws_take_evidence(draws, reading->manifest);
    const int64_t n_states = state_count(reading->manifest);
    if (!n_states) return bmod_read_stan_csv(draws, &reading->chain_paths, error);
    if (draws->chains.count || reading->chain_paths.count)
        return bmod_fail(error, "%s is an exact table, which cannot be pooled with draws",
                         reading->first_fit);
    return bmod_exact_read(draws, reading->first_fit, n_states,
                           json_object_get(reading->manifest, "variables"), error);
}

BmodDraws *bmod_read_draws(const BmodWords *paths, BmodError *error) {
    Reading reading = {.draws = bmod_draws_new()};
    bool ok = true;
    for (int i = 0; ok && i < paths->count; i++) ok = add_path(&reading, paths->items[i], error);
    ok = ok && read_contents(&reading, error);
    if (ok) bmod_draws_describe(reading.draws, json_object_get(reading.manifest, "variables"));
    json_decref(reading.manifest);
    if (ok) return reading.draws;
    bmod_draws_free(reading.draws);
    return NULL;
}
