#include "runtime/fit/directory.h"

#include "runtime/fit/manifest.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNFINISHED_FILE ".unfinished"

static const char *const chain_endings[] = {".csv", ".state", ".unfinished"};

const char *bmod_chain_path(Arena *arena, const char *directory, int64_t chain, BmodChainPart part) {
    return arena_printf(arena, "%s/chain-%" PRId64 "%s", directory, chain, chain_endings[part]);
}

static long chain_number(const char *name, const char *ending) {
    static const char prefix[] = "chain-";
    const char *digits = name + sizeof prefix - 1;
    if (strncmp(name, prefix, sizeof prefix - 1) || !isdigit((unsigned char)*digits)) return -1;
    char *end = NULL;
    long number = strtol(digits, &end, 10);
    return strcmp(end, ending) ? -1 : number;
}

long bmod_chain_file_number(const char *name) { return chain_number(name, chain_endings[BMOD_CHAIN_DRAWS]); }

static int is_chain_part(const struct dirent *entry) {
    for (int i = 0; i < COUNT_OF(chain_endings); i++)
        if (chain_number(entry->d_name, chain_endings[i]) >= 0) return true;
    return false;
}

static int is_fit_file(const struct dirent *entry) {
    static const char *const names[] = {BMOD_FIT_MANIFEST, BMOD_FIT_MODEL, BMOD_FIT_DATA, BMOD_FIT_TABLE,
                                        UNFINISHED_FILE};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(entry->d_name, names[i])) return true;
    return is_chain_part(entry);
}

static int is_any_file(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..");
}

static int is_other_file(const struct dirent *entry) { return is_any_file(entry) && !is_fit_file(entry); }

BmodWords bmod_list_files(Arena *arena, const char *path, int filter(const struct dirent *)) {
    BmodWords names = {0};
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, filter, versionsort);
    for (int i = 0; i < count; i++) {
        LIST_PUSH(arena, names, arena_printf(arena, "%s", entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

static void remove_fit_files(Arena *arena, const char *path) {
    BmodWords names = bmod_list_files(arena, path, is_fit_file);
    for (int i = 0; i < names.count; i++) unlink(arena_printf(arena, "%s/%s", path, names.items[i]));
}

static bool cannot_create(const char *path, BmodError *error) {
    return bmod_fail(error, "cannot create the directory %s: %s", path, strerror(errno));
}

/* Takes the first free name of BASE, BASE-2, BASE-3...; mkdir gives it to one process only. */
static const char *create_numbered(Arena *arena, const char *base, BmodError *error) {
    for (int number = 1;; number++) {
        const char *path = number == 1 ? base : arena_printf(arena, "%s-%d", base, number);
        if (mkdir(path, 0777) == 0) return path;
        if (errno == EEXIST) continue;
        cannot_create(path, error);
        return NULL;
    }
}

/* Held until the claim ends, or the process does. */
static bool lock(BmodFitDirectory *directory, BmodError *error) {
    int *held = &directory->locks[directory->replaced != NULL];
    *held = open(directory->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*held < 0) return bmod_fail(error, "cannot use %s for the fit: %s", directory->path, strerror(errno));
    if (flock(*held, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
    return bmod_fail(error, "another run is writing to %s", directory->path);
}

void bmod_fit_release(BmodFitDirectory *directory) {
    for (int i = 0; i < COUNT_OF(directory->locks); i++) {
        if (directory->locks[i] >= 0) close(directory->locks[i]);
        directory->locks[i] = -1;
    }
}

/* Only an exact fit has a table, so in any other a file of that name is the user's. */
static BmodWords list_other_files(Arena *arena, const char *path) {
    BmodWords others = bmod_list_files(arena, path, is_other_file);
    BmodError ignored;
    json_t *manifest = bmod_manifest_read(arena, path, &ignored);
    if (!bmod_manifest_states(manifest) && !access(arena_printf(arena, "%s/" BMOD_FIT_TABLE, path), F_OK))
        LIST_PUSH(arena, others, BMOD_FIT_TABLE);
    json_decref(manifest);
    return others;
}

static bool claim_replacement(BmodFitDirectory *directory, bool force, BmodError *error) {
    Arena *arena = directory->arena;
    const char *path = directory->requested;
    if (!bmod_is_fit(arena, path))
        return bmod_fail(
            error, "%s already exists and is not a fit, so it is never replaced; choose another -o", path);
    if (!force)
        return bmod_fail(
            error, "the fit %s already exists; choose another -o, go on with it by --resume, or add --force",
            path);
    BmodWords others = list_other_files(arena, path);
    if (others.count)
        return bmod_fail(error, "%s holds '%s', which is not part of a fit; move it, or choose another -o",
                         path, others.items[0]);
    char *real = realpath(path, NULL);
    if (!real) return bmod_fail(error, "cannot use %s for the fit: %s", path, strerror(errno));
    directory->replaced = arena_printf(arena, "%s", real);
    free(real);
    directory->path = create_numbered(arena, arena_printf(arena, "%s.new", directory->replaced), error);
    directory->was_created = true;
    return directory->path && lock(directory, error);
}

static void create_parents(Arena *arena, const char *path) {
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));)
        if (slash[strspn(slash, "/")]) mkdir(arena_strndup(arena, path, (size_t)(slash - path)), 0777);
}

static const char *default_name(Arena *arena, const char *model_name) {
    const char *file = basename(model_name), *dot = strrchr(file, '.');
    return arena_printf(arena, "%.*s-fit", (int)(dot && dot != file ? (size_t)(dot - file) : strlen(file)),
                        file);
}

static bool claim(BmodFitDirectory *directory, const char *model_name, bool force, BmodError *error) {
    Arena *arena = directory->arena;
    if (directory->requested) {
        create_parents(arena, directory->requested);
        directory->was_created = mkdir(directory->requested, 0777) == 0;
        if (!directory->was_created && errno != EEXIST) return cannot_create(directory->requested, error);
    } else {
        directory->requested = create_numbered(arena, default_name(arena, model_name), error);
        directory->was_created = true;
    }
    directory->path = directory->requested;
    if (!directory->path || !lock(directory, error)) return false;
    if (bmod_list_files(arena, directory->path, is_any_file).count)
        return claim_replacement(directory, force, error);

    /* Locks do not always reach other machines that share the file system; exclusive creation does. */
    int manifest = open(arena_printf(arena, "%s/" BMOD_FIT_MANIFEST, directory->path),
                        O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (manifest < 0) return bmod_fail(error, "cannot write to %s: %s", directory->path, strerror(errno));
    close(manifest);
    return true;
}

bool bmod_fit_claim(Arena *arena, const char *requested, const char *model_name, bool force,
                    BmodFitDirectory *directory, BmodError *error) {
    *directory = (BmodFitDirectory){.arena = arena, .requested = requested, .locks = {-1, -1}};
    return claim(directory, model_name, force, error);
}

bool bmod_fit_reopen(Arena *arena, const char *path, BmodFitDirectory *directory, BmodError *error) {
    *directory = (BmodFitDirectory){.arena = arena, .path = path, .requested = path, .locks = {-1, -1}};
    return lock(directory, error);
}

bool bmod_fit_has_results(const BmodFitDirectory *directory) {
    return bmod_list_files(directory->arena, directory->path, is_chain_part).count;
}

bool bmod_fit_write(const BmodFitDirectory *directory, const char *name, FileWriter *write,
                    const void *content, BmodError *error) {
    const FilePlace place =
        file_place_at(arena_printf(directory->arena, "%s/%s", directory->path, name),
                      arena_printf(directory->arena, "%s/" UNFINISHED_FILE, directory->path));
    const int failure = file_fill_place(&place, write, content);
    return !failure || file_cannot_write(place.path, failure, error);
}

static bool replace(BmodFitDirectory *directory, BmodError *error) {
    Arena *arena = directory->arena;
    const char *old = create_numbered(arena, arena_printf(arena, "%s.old", directory->replaced), error);
    if (!old) return false;
    bool ok = rename(directory->replaced, old) == 0 && rename(directory->path, directory->replaced) == 0;
    if (ok) {
        remove_fit_files(arena, old);
    } else {
        bmod_fail(error, "cannot replace %s: %s. The new fit is in %s", directory->requested, strerror(errno),
                  directory->path);
        if (access(directory->replaced, F_OK)) rename(old, directory->replaced);
    }
    rmdir(old);
    return ok;
}

bool bmod_fit_commit(BmodFitDirectory *directory, BmodError *error) {
    bool ok = !directory->replaced || replace(directory, error);
    if (ok) directory->path = directory->requested;
    return ok;
}

void bmod_fit_discard(const BmodFitDirectory *directory) {
    remove_fit_files(directory->arena, directory->path);
    if (directory->was_created) rmdir(directory->path);
}
