/* support/progress.h: a progress bar on standard error, shown only on a terminal and only once a
 * run has lasted long enough to need one. */
#ifndef BMOD_SUPPORT_PROGRESS_H
#define BMOD_SUPPORT_PROGRESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool enabled, shown;
    int64_t total;
    double started, last_drawn;
    _Atomic int64_t done;
    atomic_flag drawing;
} BmodProgress;

bool bmod_shows_progress(bool quiet);
void bmod_progress_start(BmodProgress *progress, int64_t total, bool quiet);
/* From any thread. */
void bmod_progress_add(BmodProgress *progress, int64_t count, const char *phase);
/* The same, as the `progress` of a BmodDrive. */
void bmod_progress_of_chains(void *progress, int64_t n_iterations, bool is_warmup);
/* Erases the bar. */
void bmod_progress_finish(BmodProgress *progress);

#endif
