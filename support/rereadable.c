#include "support/rereadable.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool copy_all(int source, int copy) {
    char buffer[1 << 16];
    ssize_t count;
    while ((count = read(source, buffer, sizeof buffer)) > 0)
        for (ssize_t done = 0, written; done < count; done += written)
            if ((written = write(copy, buffer + done, (size_t)(count - done))) < 0) return false;
    return !count && lseek(copy, 0, SEEK_SET) == 0;
}

const char *rereadable_path(Arena *arena, const char *path, BmodError *error) {
    const bool is_standard_input = !strcmp(path, "-");
    struct stat status;
    if (!is_standard_input && (stat(path, &status) || !S_ISFIFO(status.st_mode))) return path;
    const int source = is_standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    const int copy = source < 0 ? -1 : memfd_create("copy", MFD_CLOEXEC);
    const bool ok = copy >= 0 && copy_all(source, copy) && (!is_standard_input || dup2(copy, source) >= 0);
    if (!ok)
        bmod_fail(error, "cannot read %s: %s", is_standard_input ? "standard input" : path, strerror(errno));
    if (!is_standard_input && source >= 0) close(source);
    if (ok && !is_standard_input) return arena_printf(arena, "/dev/fd/%d", copy);
    if (copy >= 0) close(copy);
    return ok ? path : NULL;
}
