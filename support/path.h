/* support/path.h: what a path names. */
#ifndef BMOD_SUPPORT_PATH_H
#define BMOD_SUPPORT_PATH_H

#include "support/arena.h"

#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

static inline bool is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static inline bool is_same_file(const char *path, const char *other) {
    struct stat x, y;
    return stat(path, &x) == 0 && stat(other, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

/* With its closing slash. */
static inline const char *folder_of(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? arena_strndup(arena, path, (size_t)(slash + 1 - path)) : "./";
}

#endif
