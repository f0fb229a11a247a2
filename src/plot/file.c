#include "plot/file.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const char *path, int cause, BmodError *error) {
    return bmod_fail(error, "cannot write %s: %s", path, strerror(cause));
}

static bool begins_with(const char *path, const char *opening) {
    FILE *file = fopen(path, "re");
    if (!file) return false;
    while (*opening && fgetc(file) == *opening) opening++;
    fclose(file);
    return !*opening;
}

static bool can_create(const char *path, BmodError *error) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return access(dirname(copy), W_OK) == 0 || cannot_write(path, errno, error);
}

bool file_is_replaceable(const FileKind *kind, const char *path, BmodError *error) {
    struct stat status;
    if (stat(path, &status))
        return errno == ENOENT ? can_create(path, error) : cannot_write(path, errno, error);
    if (S_ISDIR(status.st_mode)) return cannot_write(path, EISDIR, error);
    bool holds_nothing =
        S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode) || (S_ISREG(status.st_mode) && !status.st_size);
    return holds_nothing || begins_with(path, kind->opening) ||
           bmod_fail(error, "%s is not a %s made by bmod, so it is never replaced; choose another name", path,
                     kind->name);
}

FILE *file_begin(const FileKind *kind, const char *path, BmodError *error) {
    if (!file_is_replaceable(kind, path, error)) return NULL;
    FILE *file = fopen(path, "we");
    if (file)
        fputs(kind->opening, file);
    else
        cannot_write(path, errno, error);
    return file;
}

bool file_finish(FILE *file, const char *path, BmodError *error) {
    bool failed = ferror(file);
    return (fclose(file) == 0 && !failed) || cannot_write(path, errno, error);
}
