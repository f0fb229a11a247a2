/* support/output_file.h: files that appear whole or not at all, and never replace what bmod did not make.
 *
 * A file is written beside its place and then renamed. Links are followed, and stay links. Devices, pipes and
 * open descriptors such as /dev/stdout hold nothing that could be lost, and are written to directly. */
#ifndef BMOD_SUPPORT_OUTPUT_FILE_H
#define BMOD_SUPPORT_OUTPUT_FILE_H

#include "support/arena.h"
#include "support/error.h"
#include "support/file_view.h"

#include <stdio.h>

/* In the comment that seals a file, before eight hexadecimal digits and a full stop. */
#define FILE_SEAL "Once this file is edited, bmod will not replace it. Checksum "

typedef struct {
    const char *name;    /* "figure" */
    const char *opening; /* how every file of the kind begins, or NULL */
    /* With these, a comment after the opening holds a checksum, so that an edited file is its editor's. */
    const char *comment_start, *comment_end;
    bool (*recognises)(Bytes file); /* for a kind that has neither */
    bool is_program;
} FileKind;

/* Writes all that follows the opening. */
typedef void FileWriter(const void *content, FILE *out);
/* The FileWriter of Bytes. */
void file_write_bytes(const void *bytes, FILE *out);

/* All that it writes, in memory. */
const char *text_written_by(Arena *arena, FileWriter *write, const void *content);

/* Whether file_save would accept that path: for asking before long work. */
bool file_can_save(const FileKind *kind, const char *path, BmodError *error);
bool file_save(const FileKind *kind, const char *path, FileWriter *write, const void *content,
               BmodError *error);
/* Only where nothing has that name, even if other processes want it too. Returns 0 or an errno. */
int file_create(const char *path, const char *text);

/* The rest is for files that are too large to be made in memory. */

typedef struct {
    const char *path;  /* with its links followed */
    const char *spare; /* a name beside it; NULL if it is to be written to directly */
    int descriptor;    /* that the path stands for, or -1 */
    unsigned mode;     /* of a new file, before the umask */
    bool is_occupied;  /* by an earlier file of the kind */
} FilePlace;

/* For a path that the caller knows to be bmod's own. */
FilePlace file_place_at(const char *path, const char *spare);
/* Fails as file_can_save does. */
bool file_find_place(Arena *arena, const FileKind *kind, const char *path, FilePlace *place,
                     BmodError *error);
/* A descriptor to write to, or -1 with errno set. */
int file_open_place(const FilePlace *place);
/* Puts the spare in its place if there was no `failure`, and else removes it. Returns 0 or an errno. */
int file_settle(const FilePlace *place, int failure);
/* Opens, writes and settles. */
int file_fill_place(const FilePlace *place, FileWriter *write, const void *content);

/* Always false. `cause` is an errno. */
bool file_cannot_write(const char *path, int cause, BmodError *error);

#endif
