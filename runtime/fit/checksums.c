#include "runtime/fit/checksums.h"

#include "runtime/data/inputs.h"
#include "runtime/fit/directory.h"
#include "runtime/fit/manifest.h"
#include "support/file_view.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

static const char key[] = "checksums";

static const char *spelled(Arena *arena, uint32_t checksum) {
    return arena_printf(arena, "crc32:%08" PRIx32, checksum);
}

static const char *recorded(const json_t *manifest, const char *name) {
    return json_string_value(json_object_get(json_object_get(manifest, key), name));
}

static bool measure(Arena *arena, const char *directory, const char *name, uint32_t checksum_of(Bytes),
                    uint32_t *checksum, BmodError *error) {
    Bytes text;
    if (!file_view_open(arena_printf(arena, "%s/%s", directory, name), &text))
        return bmod_fail(error, "cannot read %s/%s: %s", directory, name, strerror(errno));
    *checksum = checksum_of(text);
    file_view_close(text);
    return true;
}

void bmod_record_checksum(Arena *arena, json_t *manifest, const char *name, uint32_t checksum) {
    json_t *entry = json_pack("{s{ss}}", key, name, spelled(arena, checksum));
    json_object_update_recursive(manifest, entry);
    json_decref(entry);
}

bool bmod_record_file(Arena *arena, json_t *manifest, const char *directory, const char *name,
                      BmodError *error) {
    uint32_t checksum = 0;
    if (!measure(arena, directory, name, checksum_of_view, &checksum, error)) return false;
    bmod_record_checksum(arena, manifest, name, checksum);
    return true;
}

/* Without the second line, if that is the one where data.json says how the user's files were read. */
static uint32_t checksum_of_values(Bytes text) {
    const Bytes rest = bytes_after_line(text);
    const Bytes first_line = {text.start, text.length - rest.length};
    return checksum_of_text(first_line) ^
           checksum_of_text(bytes_begin_with(rest, "\"" RECORD_KEY "\"") ? bytes_after_line(rest) : rest);
}

bool bmod_share_input(Arena *arena, const char *name, const json_t *const manifests[2],
                      const char *const directories[2], BmodError *error) {
    const char *one = recorded(manifests[0], name), *other = recorded(manifests[1], name);
    if (one && other && !strcmp(one, other)) return true;
    uint32_t checksums[2] = {0};
    for (int i = 0; i < 2; i++)
        if (!bmod_check_file(arena, manifests[i], directories[i], name, error) ||
            !measure(arena, directories[i], name, checksum_of_values, &checksums[i], error))
            return false;
    return checksums[0] == checksums[1] || bmod_fail(error, "their %s differ (see %s)",
                                                     strcmp(name, BMOD_FIT_DATA) ? "models" : "data", name);
}

bool bmod_check_file(Arena *arena, const json_t *manifest, const char *directory, const char *name,
                     BmodError *error) {
    uint32_t checksum = 0;
    BmodError ignored;
    return !recorded(manifest, name) ||
           !measure(arena, directory, name, checksum_of_view, &checksum, &ignored) ||
           !strcmp(spelled(arena, checksum), recorded(manifest, name)) ||
           bmod_fail(
               error,
               "%s/%s has been changed since the fit was made, so the fit no longer belongs to it. Undo "
               "the change, or make a new fit with `bmod run`",
               directory, name);
}

bool bmod_check_inputs(Arena *arena, const json_t *manifest, const char *directory, BmodError *error) {
    return bmod_check_file(arena, manifest, directory, BMOD_FIT_MODEL, error) &&
           bmod_check_file(arena, manifest, directory, BMOD_FIT_DATA, error);
}

bool bmod_check_chain(Arena *arena, const json_t *manifest, const char *path, const uint32_t *checksum,
                      BmodError *error) {
    if (!json_object_get(manifest, key) || !bmod_manifest_is_complete(manifest)) return true;
    const char *expected = recorded(manifest, basename(path));
    if (!expected)
        return bmod_fail(
            error,
            "%s is not one of this fit's chains. Move it out; to pool fits, name them all or put "
            "them in one directory",
            path);
    return !checksum || !strcmp(spelled(arena, *checksum), expected) ||
           bmod_fail(
               error,
               "%s has been changed since the fit was made, or is another fit's. Restore it, or remove it "
               "and have `bmod run --resume` draw it again",
               path);
}
