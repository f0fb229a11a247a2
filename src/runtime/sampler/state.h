/* runtime/sampler/state.h: all that a warmed-up chain's later draws depend on, as 8-byte words in the
 * machine's order. Each function both saves and restores, so that the two cannot disagree. */
#ifndef BMOD_RUNTIME_SAMPLER_STATE_H
#define BMOD_RUNTIME_SAMPLER_STATE_H

#include "runtime/sampler/chain.h"

#include <stdio.h>

typedef struct {
    FILE *file;
    bool is_reading;
    bool failed;       /* the file ended or could not be written, or what it holds is not for this chain */
    uint32_t checksum; /* of the words so far */
} BmodStateStream;

void bmod_exchange_words(BmodStateStream *stream, void *words, int64_t count);
/* Reading fails unless the file has this same word. */
void bmod_exchange_marker(BmodStateStream *stream, int64_t marker);

/* What warm-up learnt. Only a new chain may read it. */
void bmod_exchange_tuning(BmodStateStream *stream, BmodChain *chain);
/* What each draw changes. Its size is fixed. */
void bmod_exchange_progress(BmodStateStream *stream, BmodChain *chain);

#endif
