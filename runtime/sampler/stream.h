/* runtime/sampler/stream.h: a chain's state as 8-byte words in the machine's order. Each function both saves
 * and restores, so that the two cannot disagree. */
#ifndef BMOD_RUNTIME_SAMPLER_STREAM_H
#define BMOD_RUNTIME_SAMPLER_STREAM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    bool is_reading;
    bool failed;       /* the file ended or could not be written, or what it holds is not for this chain */
    uint32_t checksum; /* of the words so far */
} BmodStateStream;

void bmod_exchange_words(BmodStateStream *stream, void *words, int64_t count);
/* Returns the value that the file has, or `low` if that is out of range. */
int64_t bmod_exchange_integer(BmodStateStream *stream, int64_t value, int64_t low, int64_t high);
/* Reading fails unless the file has this same word. */
void bmod_exchange_marker(BmodStateStream *stream, int64_t marker);

#endif
