/* plot/file.h: saving what can be made again, without ever replacing anything else. */
#ifndef BMOD_PLOT_FILE_H
#define BMOD_PLOT_FILE_H

#include "support/error.h"

#include <stdio.h>

typedef struct {
    const char *name;    /* "figure" */
    const char *opening; /* how every file of the kind begins */
} FileKind;

/* True unless the path holds something other than a file of this kind, or cannot be written. */
bool file_is_replaceable(const FileKind *kind, const char *path, BmodError *error);

/* The file, with its opening written, or NULL. */
FILE *file_begin(const FileKind *kind, const char *path, BmodError *error);
bool file_finish(FILE *file, const char *path, BmodError *error);

#endif
