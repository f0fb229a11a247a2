#include "formula/files.h"

#include "support/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_STEM = 64 };

/* A descriptor at the start of the copy, or -1. */
static int copy_to_memory(int source) {
    const int copy = memfd_create("data", MFD_CLOEXEC);
    char buffer[1 << 16];
    ssize_t count = copy < 0 ? -1 : 0;
    while (copy >= 0 && (count = read(source, buffer, sizeof buffer)) > 0 &&
           write(copy, buffer, (size_t)count) == count)
        continue;
    if (!count && lseek(copy, 0, SEEK_SET) == 0) return copy;
    if (copy >= 0) close(copy);
    return -1;
}

bool files_make_rereadable(Arena *arena, BmodWords paths, BmodError *error) {
    for (int i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        const bool is_standard_input = !strcmp(path, "-");
        struct stat status;
        if (!is_standard_input && (stat(path, &status) || !S_ISFIFO(status.st_mode))) continue;
        const int source = is_standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
        const int copy = source < 0 ? -1 : copy_to_memory(source);
        if (copy < 0 || (is_standard_input && dup2(copy, source) < 0))
            return bmod_fail(error, "cannot read %s: %s", path, strerror(errno));
        close(is_standard_input ? copy : source);
        if (!is_standard_input) paths.items[i] = arena_printf(arena, "/dev/fd/%d", copy);
    }
    return true;
}

static bool holds(const char *path, const char *text) {
    Bytes content;
    if (!file_view_open(path, &content)) return false;
    const bool is_same = content.length == strlen(text) && bytes_begin_with(content, text);
    file_view_close(content);
    return is_same;
}

const char *files_save_model(Arena *arena, const char *requested, const char *stem, const char *text,
                             BmodError *error) {
    if (strlen(stem) > LONGEST_STEM) stem = "model";
    for (int number = 1;; number++) {
        const char *path =
            requested ? requested : arena_printf(arena, number == 1 ? "%s.bmod" : "%s-%d.bmod", stem, number);
        const int reason = file_create(path, text);
        if (!reason || (reason == EEXIST && holds(path, text))) return path;
        if (reason == EEXIST && !requested) continue;
        if (reason == EEXIST)
            bmod_fail(error, "%s exists and holds something else. Remove it, or give --model another name",
                      path);
        else
            bmod_fail(error, "cannot write %s: %s. --model names another place", path, strerror(reason));
        return NULL;
    }
}
