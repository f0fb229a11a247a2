#include "support/file_view.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

bool file_view_open(const char *path, Bytes *view) {
    *view = (Bytes){"", 0};
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) return false;
    struct stat status;
    bool ok = !fstat(file, &status);
    if (ok && status.st_size) {
        const void *start = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
        ok = start != MAP_FAILED;
        if (ok) *view = (Bytes){start, (size_t)status.st_size};
    }
    const int cause = errno;
    close(file);
    errno = cause;
    return ok;
}

void file_view_close(Bytes view) {
    if (view.length) munmap((void *)view.start, view.length);
}

bool bytes_begin_with(Bytes bytes, const char *text) {
    return bytes.length >= strlen(text) && !memcmp(bytes.start, text, strlen(text));
}

bool bytes_hold(Bytes bytes, const char *text) {
    return memmem(bytes.start, bytes.length, text, strlen(text));
}

Bytes bytes_after_line(Bytes bytes) {
    const char *newline = memchr(bytes.start, '\n', bytes.length);
    const size_t skipped = newline ? (size_t)(newline + 1 - bytes.start) : bytes.length;
    return (Bytes){bytes.start + skipped, bytes.length - skipped};
}

uint32_t checksum_add(uint32_t so_far, const void *bytes, size_t length) {
    return (uint32_t)crc32_z(so_far, bytes, length);
}

static uint32_t add_text(uint32_t checksum, Bytes text) {
    const char *start = text.start, *end = start + text.length;
    for (const char *at = start; (at = memchr(at, '\r', (size_t)(end - at))); at++) {
        if (at + 1 == end || at[1] != '\n') continue;
        checksum = checksum_add(checksum, start, (size_t)(at - start));
        start = at + 1;
    }
    return checksum_add(checksum, start, (size_t)(end - start));
}

uint32_t checksum_of_text(Bytes text) { return add_text(0, text); }

uint32_t checksum_of_view(Bytes view) {
    enum { PART = 1 << 22 }; /* whole pages */
    uint32_t checksum = 0;
    for (size_t done = 0; done < view.length; done += PART) {
        const char *start = view.start + done;
        const size_t left = view.length - done, length = left < PART ? left : PART;
        const bool parts_line_end = left > PART && memcmp(start + PART - 1, "\r\n", 2) == 0;
        checksum = add_text(checksum, (Bytes){start, length - parts_line_end});
        madvise((void *)start, length, MADV_DONTNEED);
    }
    return checksum;
}
