/* support/path.h: what a path names. */
#ifndef BMOD_SUPPORT_PATH_H
#define BMOD_SUPPORT_PATH_H

#include <stdbool.h>
#include <sys/stat.h>

static inline bool is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

#endif
