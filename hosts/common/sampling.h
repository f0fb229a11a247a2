/* hosts/common/sampling.h: the chains of a run, from their starting points or checkpoints to their files.
 */
#ifndef BMOD_HOSTS_COMMON_SAMPLING_H
#define BMOD_HOSTS_COMMON_SAMPLING_H

#include "hosts/common/commands.h"
#include "runtime/fit/chain_file.h"
#include "runtime/fit/columns.h"
#include "runtime/fit/draws.h"
#include "runtime/sampler/start.h"

typedef struct {
    const BmodInstance *instance;
    const BmodRunOptions *options;
    BmodSamplerSettings settings; /* with nothing left to choose */
    BmodStart start;
    BmodColumns columns;
    const char *directory;
    BmodDraws *draws;      /* with its columns and chains, which hold whatever an earlier run drew */
    BmodChainFile **files; /* one for each chain, not yet open */
} BmodSampling;

typedef struct {
    int64_t n_gradients;
    double step;
    const char *metric;
    int rank;
    int64_t n_recentred;
    BmodRejections rejections;
    BmodUnsolved unsolved;        /* after warm-up */
    bool was_tuned;               /* so it has files */
    bool warmed_up_again;         /* it had draws, but no checkpoint */
    const char *checkpoint_fault; /* what was wrong with the file of them, or NULL */
    bool failed, could_not_write;
    BmodError error;
} BmodChainOutcome;

/* Runs the chains, under a watch (hosts/common/watch.h), until all finish or bmod_stop is set. */
void bmod_sample(const BmodSampling *sampling, BmodChainOutcome *outcomes);

#endif
