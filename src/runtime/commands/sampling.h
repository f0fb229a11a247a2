/* runtime/commands/sampling.h: the chains of a run, from their starting points to their files. */
#ifndef BMOD_RUNTIME_COMMANDS_SAMPLING_H
#define BMOD_RUNTIME_COMMANDS_SAMPLING_H

#include "runtime/commands.h"
#include "runtime/fit/draws.h"
#include "runtime/sampler/start.h"

typedef struct {
    const BmodInstance *instance;
    const BmodRunOptions *options;
    BmodSamplerSettings settings; /* with nothing left to choose */
    BmodStart start;
    LIST(const BmodVariable *) saved;
    const char *directory;
    BmodDraws *draws; /* with its columns and empty chains */
} BmodSampling;

typedef struct {
    int64_t n_gradients;
    double step;
    const char *metric;
    int rank;
    int64_t n_recentred;
    int64_t n_rejected; /* draws whose derived values could not all be computed */
    bool failed;
    BmodError error; /* why it failed, or else the first such rejection */
} BmodChainOutcome;

/* Runs the chains until all finish, one fails or a signal asks to stop. Returns false for the signal. */
bool bmod_sample(const BmodSampling *sampling, BmodChainOutcome *outcomes);

#endif
