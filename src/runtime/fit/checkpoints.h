/* runtime/fit/checkpoints.h: chain-N.state, from which a chain goes on without warming up again.
 *
 * The file is the chain's tuning and then checkpoints of one size. It only ever grows, so a run that ends at
 * any moment spoils at most the last of them. */
#ifndef BMOD_RUNTIME_FIT_CHECKPOINTS_H
#define BMOD_RUNTIME_FIT_CHECKPOINTS_H

#include "runtime/sampler/state.h"

typedef struct {
    const char *path;
    int64_t n_draws; /* that the chain has made */
    double warmup_seconds, sampling_seconds;
    BmodStateStream stream;
    int failure; /* an errno, or 0 */
} BmodCheckpoints;

typedef enum {
    BMOD_RESTORED,
    BMOD_NOT_SAVED,       /* or not usably: the chain is spoilt, and a new one must warm up */
    BMOD_OTHER_POSTERIOR, /* the density is not what it was */
} BmodRestoration;

/* Takes a new chain to its last checkpoint with at most `n_draws`. Later ones are then added after that. */
BmodRestoration bmod_checkpoints_restore(BmodCheckpoints *checkpoints, BmodChain *chain, int64_t n_draws);
/* Starts the file afresh, for a chain that has just warmed up. */
void bmod_checkpoints_begin(BmodCheckpoints *checkpoints, BmodChain *chain);

void bmod_checkpoints_add(BmodCheckpoints *checkpoints, BmodChain *chain);
/* Reports any failure to write. */
bool bmod_checkpoints_close(BmodCheckpoints *checkpoints, BmodError *error);

#endif
