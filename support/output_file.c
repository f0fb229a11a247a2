#include "support/output_file.h"

#include "support/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { MOST_LINKS = 40, TEXT_MODE = 0666, PROGRAM_MODE = 0777 };

typedef enum { MADE_BY_BMOD, EDITED, FOREIGN } Provenance;

bool file_cannot_write(const char *path, int cause, BmodError *error) {
    return bmod_fail(error, "cannot write %s: %s", path, strerror(cause));
}

void file_write_bytes(const void *bytes, FILE *out) {
    fwrite(((const Bytes *)bytes)->start, 1, ((const Bytes *)bytes)->length, out);
}

static const char *seal_of(Arena *arena, Bytes body) {
    return arena_printf(arena, FILE_SEAL "%08" PRIx32 ".", checksum_of_text(body));
}

static Provenance provenance_of(Arena *arena, const FileKind *kind, Bytes file) {
    if (kind->recognises) return kind->recognises(file) ? MADE_BY_BMOD : FOREIGN;
    const char *opening = kind->opening ? kind->opening : "";
    if (!bytes_begin_with(file, opening)) return FOREIGN;
    const Bytes rest = {file.start + strlen(opening), file.length - strlen(opening)};
    const Bytes body = bytes_after_line(rest), line = {rest.start, rest.length - body.length};
    if (bytes_hold(line, FILE_SEAL)) return bytes_hold(line, seal_of(arena, body)) ? MADE_BY_BMOD : EDITED;
    if (!kind->opening) return FOREIGN;
    return kind->comment_start && bytes_hold(rest, FILE_SEAL) ? EDITED : MADE_BY_BMOD;
}

/* A file that is already just what would be saved, `body`, loses nothing whoever wrote it. */
static bool may_replace(Arena *arena, const FileKind *kind, const char *path, Bytes body, BmodError *error) {
    Bytes file;
    if (!file_view_open(path, &file)) return file_cannot_write(path, errno, error);
    const bool is_same = file.length == body.length && !memcmp(file.start, body.start, body.length);
    const Provenance provenance = is_same ? MADE_BY_BMOD : provenance_of(arena, kind, file);
    file_view_close(file);
    if (provenance == EDITED)
        return bmod_fail(
            error,
            "%s has been edited since bmod made it, so it is never replaced; remove it or choose "
            "another name",
            path);
    return provenance == MADE_BY_BMOD ||
           bmod_fail(error, "%s is not a %s made by bmod, so it is never replaced; choose another name", path,
                     kind->name);
}

static const char *spare_beside(Arena *arena, const char *path) {
    uint64_t unique = 0;
    if (getrandom(&unique, sizeof unique, 0) < 0) unique = (uint64_t)getpid();
    return arena_printf(arena, "%s.bmod-%016" PRIx64, folder_of(arena, path), unique);
}

/* Unlike realpath, this goes on to a file that does not exist yet, and stops at a descriptor. */
static void follow_links(Arena *arena, FilePlace *place) {
    char target[PATH_MAX];
    for (int n_links = 0; n_links < MOST_LINKS; n_links++) {
        const char *folder = folder_of(arena, place->path);
        const ssize_t length = readlink(place->path, target, sizeof target);
        if (length <= 0) return;
        if (is_same_file(folder, "/proc/self/fd")) {
            place->descriptor = (int)strtol(basename(place->path), NULL, 10);
            return;
        }
        place->path = arena_printf(arena, "%s%.*s", target[0] == '/' ? "" : folder, (int)length, target);
    }
}

FilePlace file_place_at(const char *path, const char *spare) {
    return (FilePlace){path, spare, .descriptor = -1, .mode = TEXT_MODE};
}

static bool find_place(Arena *arena, const FileKind *kind, const char *path, Bytes body, FilePlace *place,
                       BmodError *error) {
    *place = file_place_at(path, NULL);
    if (kind->is_program) place->mode = PROGRAM_MODE;
    struct stat status;
    const bool exists = !stat(path, &status);
    if (!exists && (errno != ENOENT || !*path)) return file_cannot_write(path, errno, error);
    if (exists && S_ISDIR(status.st_mode)) return file_cannot_write(path, EISDIR, error);
    follow_links(arena, place);
    if (place->descriptor >= 0 || (exists && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode))))
        return true;
    if (exists && !S_ISREG(status.st_mode))
        return bmod_fail(error, "%s is not an ordinary file, so it is never replaced", path);
    place->is_occupied = exists && status.st_size;
    if (place->is_occupied && !may_replace(arena, kind, path, body, error)) return false;
    if ((exists && access(path, W_OK)) || access(folder_of(arena, place->path), W_OK))
        return file_cannot_write(path, errno, error);
    if (place->is_occupied) place->mode = (status.st_mode & ALLPERMS) | (kind->is_program ? S_IXUSR : 0);
    place->spare = spare_beside(arena, place->path);
    return true;
}

bool file_find_place(Arena *arena, const FileKind *kind, const char *path, FilePlace *place,
                     BmodError *error) {
    return find_place(arena, kind, path, (Bytes){"", 0}, place, error);
}

bool file_can_save(const FileKind *kind, const char *path, BmodError *error) {
    Arena *arena = arena_new();
    FilePlace place;
    const bool ok = file_find_place(arena, kind, path, &place, error);
    arena_free(arena);
    return ok;
}

int file_open_place(const FilePlace *place) {
    if (place->descriptor >= 0) return fcntl(place->descriptor, F_DUPFD_CLOEXEC, 0);
    return open(place->spare ? place->spare : place->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
                place->mode);
}

int file_settle(const FilePlace *place, int failure) {
    if (!place->spare) return failure;
    if (!failure && rename(place->spare, place->path)) failure = errno;
    if (failure) unlink(place->spare);
    return failure;
}

static int write_to(const FilePlace *place, FileWriter *write, const void *content) {
    const int descriptor = file_open_place(place);
    if (descriptor < 0) return errno;
    FILE *file = fdopen(descriptor, "w");
    if (!file) out_of_memory();
    write(content, file);
    const int failure = fflush(file) || ferror(file) ? errno : 0;
    return fclose(file) && !failure ? errno : failure;
}

int file_fill_place(const FilePlace *place, FileWriter *write, const void *content) {
    return file_settle(place, write_to(place, write, content));
}

/* Ctrl-C waits for the moment that this takes, so that it leaves no spare behind. */
static int fill_undisturbed(const FilePlace *place, Bytes content) {
    sigset_t held, before;
    (place->spare ? sigfillset : sigemptyset)(&held);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    const int failure = file_fill_place(place, file_write_bytes, &content);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

static Bytes bytes_written(Arena *arena, FileWriter *write, const void *content) {
    char *text = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&text, &length);
    if (!memory) out_of_memory();
    write(content, memory);
    if (ferror(memory) || fclose(memory)) out_of_memory();
    const Bytes bytes = {arena_copy(arena, text, length + 1, 1), length};
    free(text);
    return bytes;
}

static Bytes with_head(Arena *arena, const FileKind *kind, Bytes body, bool is_sealed) {
    const char *head = kind->opening ? kind->opening : "";
    if (is_sealed)
        head = arena_printf(arena, "%s%s%s%s\n", head, kind->comment_start, seal_of(arena, body),
                            kind->comment_end);
    char *all = arena_alloc(arena, strlen(head) + body.length + 1, 1);
    memcpy(stpcpy(all, head), body.start, body.length);
    return (Bytes){all, strlen(head) + body.length};
}

bool file_save(const FileKind *kind, const char *path, FileWriter *write, const void *content,
               BmodError *error) {
    Arena *arena = arena_new();
    const Bytes body = bytes_written(arena, write, content);
    FilePlace place;
    bool ok = find_place(arena, kind, path, body, &place, error);
    if (ok) {
        const int failure =
            fill_undisturbed(&place, with_head(arena, kind, body, kind->comment_start && place.spare));
        ok = !failure || file_cannot_write(path, failure, error);
    }
    arena_free(arena);
    return ok;
}

/* The name is claimed by an empty file, which the whole one then replaces. */
int file_create(const char *path, const char *text) {
    const int claim = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, TEXT_MODE);
    if (claim < 0) return errno;
    close(claim);
    Arena *arena = arena_new();
    const FilePlace place = file_place_at(path, spare_beside(arena, path));
    const int failure = fill_undisturbed(&place, (Bytes){text, strlen(text)});
    if (failure) unlink(path);
    arena_free(arena);
    return failure;
}

const char *text_written_by(Arena *arena, FileWriter *write, const void *content) {
    char *text = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&text, &length);
    if (memory) write(content, memory);
    if (!memory || ferror(memory) || fclose(memory)) out_of_memory();
    return arena_defer(arena, free, text);
}
