/* runtime/sampler/scouting.h: for driver.c, one atlas for each set of jobs that would all make the same. */
#ifndef BMOD_RUNTIME_SAMPLER_SCOUTING_H
#define BMOD_RUNTIME_SAMPLER_SCOUTING_H

#include "runtime/sampler/driver.h"

typedef struct BmodScouting BmodScouting;

/* The sets share that many threads. */
BmodScouting *bmod_scouting_new(const BmodChainJob *jobs, int64_t n_jobs, int n_threads,
                                const atomic_bool *stop);
void bmod_scouting_free(BmodScouting *scouting);

/* Sets the job's atlas, or its error. The first of a set to ask makes it, and the others wait. */
bool bmod_scout_for(BmodScouting *scouting, BmodChainJob *job);

#endif
