/* support/progress.h: how long work tells of its progress, and is cancelled. */
#ifndef BMOD_SUPPORT_PROGRESS_H
#define BMOD_SUPPORT_PROGRESS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* For one piece of work at a time. All zeros hears nothing. */
typedef struct {
    /* Called on any of the working threads, but never on two at once. Returning false cancels. */
    bool (*hear)(void *context, const char *phase, double share);
    void *context;
    atomic_bool is_cancelled;
    atomic_bool stop; /* ends the chains: it is also set by one that fails */
    int64_t n_left;
    double share_left;
    pthread_mutex_t lock;
} BmodProgress;

/* Safe in a signal handler. */
static inline void bmod_cancel(BmodProgress *progress) { progress->stop = progress->is_cancelled = true; }

void bmod_progress_start(BmodProgress *progress, int64_t total);
/* From any thread. */
void bmod_progress_add(BmodProgress *progress, int64_t count, const char *phase);
/* The same, as the `progress` of a BmodDrive. Work that is added slows the share, and never sets it back. */
void bmod_progress_of_chains(void *progress, int64_t n_done, int64_t n_added, bool is_warmup);

#endif
