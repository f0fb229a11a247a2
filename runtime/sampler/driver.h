/* runtime/sampler/driver.h: runs chains on threads, and hands their draws to sinks. */
#ifndef BMOD_RUNTIME_SAMPLER_DRIVER_H
#define BMOD_RUNTIME_SAMPLER_DRIVER_H

#include "runtime/sampler/chain.h"
#include "runtime/sampler/modes/atlas.h"

typedef struct BmodChainJob BmodChainJob;

/* What becomes of a chain. Each step is called on the chain's own thread, may be NULL, and ends the chain by
 * returning false, with the reason in the job's `error`. */
typedef struct {
    /* Before the chain starts. It may put the chain past its warm-up instead, and set `is_restored`. */
    bool (*begin)(BmodChainJob *job);
    bool (*warmed_up)(BmodChainJob *job);
    /* After each draw, which is at the chain's `position`. */
    bool (*take)(BmodChainJob *job, const BmodTransition *transition);
    /* However the chain ended, unless it never began. */
    bool (*end)(BmodChainJob *job);
    bool takes_warmup; /* so `take` sees every iteration */
} BmodSink;

struct BmodChainJob {
    const BmodInstance *instance;
    BmodSamplerSettings settings; /* from bmod_settings_for */
    int64_t id;
    BmodStart start;
    const BmodSink *sink;
    void *context; /* the sink's own */

    BmodChain *chain;       /* from `begin` to `end` */
    const BmodAtlas *atlas; /* likewise; NULL if the chain has no use for one */
    bool is_restored, failed;
    BmodError error;
};

typedef struct {
    int n_threads; /* those that have no chain help the others with their rows */
    /* Setting it ends all chains within a step, and a chain that fails sets it. If it is NULL, each runs to
     * its own end. */
    atomic_bool *stop;
    bool is_muted; /* drops what the model prints */
    /* Told, now and then and from any thread, of the transitions made since it was last, and of how many more
     * than bmod_planned_work have turned out to be needed since then. May be NULL. */
    void (*progress)(void *context, int64_t n_done, int64_t n_added, bool is_warmup);
    void *context;
} BmodDrive;

/* Returns the first job that failed, or NULL. */
BmodChainJob *bmod_drive(BmodChainJob *jobs, int64_t n_jobs, const BmodDrive *drive);

/* For a sink that spoilt the chain in trying to restore it. */
void bmod_job_renew_chain(BmodChainJob *job);

#endif
