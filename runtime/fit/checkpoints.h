/* runtime/fit/checkpoints.h: chain-N.state, from which a chain goes on without warming up again.
 *
 * The file is the chain's tuning and then checkpoints of one size. It only ever grows, so a run that ends at
 * any moment spoils at most the last of them. Each ends with a checksum of all before it, except in a file
 * that was begun for a fit of version 2. */
#ifndef BMOD_RUNTIME_FIT_CHECKPOINTS_H
#define BMOD_RUNTIME_FIT_CHECKPOINTS_H

#include "runtime/sampler/state.h"

typedef struct {
    const char *path; /* if NULL, they are written to `bytes`, which the caller frees after closing */
    char *bytes;
    size_t n_bytes;
    int64_t n_draws; /* that the chain has made */
    double warmup_seconds, sampling_seconds;
    BmodStateStream stream;
    bool has_checksums;
    const char *fault; /* what restoring found wrong, such as "is damaged"; or NULL */
    int failure;       /* an errno, or 0 */
} BmodCheckpoints;

/* Takes a new chain to its last checkpoint with at most `n_draws`. Later ones are then added after that.
 * If there is none to use, the chain is spoilt, and a new one must warm up. */
bool bmod_checkpoints_restore(BmodCheckpoints *checkpoints, BmodChain *chain, int64_t n_draws);
/* Starts the file afresh, for a chain that has just warmed up. */
void bmod_checkpoints_begin(BmodCheckpoints *checkpoints, BmodChain *chain);

void bmod_checkpoints_add(BmodCheckpoints *checkpoints, BmodChain *chain);
/* Reports any failure to write. */
bool bmod_checkpoints_close(BmodCheckpoints *checkpoints, BmodError *error);

#endif
