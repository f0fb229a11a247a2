/* support/file_view.h: the bytes of a regular file, and their checksum. */
#ifndef BMOD_SUPPORT_FILE_VIEW_H
#define BMOD_SUPPORT_FILE_VIEW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *start; /* not terminated */
    size_t length;
} Bytes;

/* False, with errno set, if the file cannot be read. */
bool file_view_open(const char *path, Bytes *view);
void file_view_close(Bytes view);

bool bytes_begin_with(Bytes bytes, const char *text);
bool bytes_hold(Bytes bytes, const char *text);
/* All but the first line. */
Bytes bytes_after_line(Bytes bytes);

/* CRC-32, which goes on from `so_far`; that is 0 at the start. */
uint32_t checksum_add(uint32_t so_far, const void *bytes, size_t length);
/* That of a text with each CR LF read as LF, since mail and version control change one to the other. */
uint32_t checksum_of_text(Bytes text);
/* The same, only for the whole of a file's view. It gives back the pages as it goes, so a large file takes no
 * memory. */
uint32_t checksum_of_view(Bytes view);

#endif
