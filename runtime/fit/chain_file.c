#include "runtime/fit/chain_file.h"

#include "runtime/memory.h"
#include "support/number.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FLUSH_BYTES = 1 << 16 };

BmodChainFile *bmod_chain_file_new(Arena *arena, const char *path, int n_columns, int digits) {
    /* Padded like an array, so that two threads' files never share a cache line. */
    BmodChainFile *file = (void *)bmod_array_in(arena, sizeof *file / sizeof(double));
    *file = (BmodChainFile){path,   file_place_at(path, NULL), n_columns,
                            digits, PTHREAD_MUTEX_INITIALIZER, .descriptor = -1};
    return file;
}

void bmod_chain_file_open(BmodChainFile *file) {
    pthread_mutex_lock(&file->lock);
    file->buffer = bmod_resize(NULL, FLUSH_BYTES + (int64_t)file->n_columns * (NUMBER_TEXT_MAX + 1), 1);
    file->descriptor = file_open_place(&file->place);
    if (file->descriptor < 0) file->failure = errno;
    pthread_mutex_unlock(&file->lock);
}

static void write_all(BmodChainFile *file, const char *bytes, size_t length) {
    while (length && !file->failure) {
        ssize_t written = write(file->descriptor, bytes, length);
        if (written < 0) {
            if (errno != EINTR) file->failure = errno;
            continue;
        }
        bytes += written;
        length -= (size_t)written;
    }
}

static void empty_buffer(BmodChainFile *file) {
    write_all(file, file->buffer, file->length);
    file->length = 0;
}

void bmod_chain_file_seal(BmodChainFile *file) {
    pthread_mutex_lock(&file->lock);
    empty_buffer(file);
}

void bmod_chain_file_flush(BmodChainFile *file) {
    bmod_chain_file_seal(file);
    pthread_mutex_unlock(&file->lock);
}

void bmod_chain_file_take_over(BmodChainFile *file) {
    bmod_chain_file_flush(file);
    if (!file->failure && fdatasync(file->descriptor)) file->failure = errno;
    file->failure = file_settle(&file->place, file->failure);
}

void bmod_chain_file_add_text(BmodChainFile *file, const char *lines) {
    const size_t length = strlen(lines);
    pthread_mutex_lock(&file->lock);
    if (file->length + length < FLUSH_BYTES) {
        memcpy(file->buffer + file->length, lines, length);
        file->length += length;
    } else {
        empty_buffer(file);
        write_all(file, lines, length);
    }
    pthread_mutex_unlock(&file->lock);
}

void bmod_chain_file_add_header(BmodChainFile *file, const BmodWords *names) {
    Arena *arena = arena_new();
    const char *header = bmod_join(arena, names, ",");
    file->checksum = checksum_add(file->checksum, header, strlen(header));
    bmod_chain_file_add_text(file, arena_printf(arena, "%s\n", header));
    arena_free(arena);
}

void bmod_chain_file_add_row(BmodChainFile *file, const double *row) {
    pthread_mutex_lock(&file->lock);
    char *const start = file->buffer + file->length, *end = start;
    for (int i = 0; i < file->n_columns; i++) {
        /* Counts keep all their digits. */
        if (file->digits && row[i] != trunc(row[i]))
            end += snprintf(end, NUMBER_TEXT_MAX, "%.*g", file->digits, row[i]);
        else
            end = number_format(end, row[i]);
        *end++ = ',';
    }
    end[-1] = '\n';
    file->checksum = checksum_add(file->checksum, start, (size_t)(end - 1 - start));
    file->length = (size_t)(end - file->buffer);
    if (file->length >= FLUSH_BYTES) empty_buffer(file);
    pthread_mutex_unlock(&file->lock);
}

bool bmod_chain_file_close(BmodChainFile *file, BmodError *error) {
    bmod_chain_file_flush(file);
    if (file->descriptor >= 0 && close(file->descriptor) && !file->failure) file->failure = errno;
    free(file->buffer);
    return !file->failure || file_cannot_write(file->path, file->failure, error);
}
