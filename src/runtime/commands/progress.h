/* runtime/commands/progress.h: a progress bar on standard error, shown only on a terminal and only once a
 * run has lasted long enough to need one. */
#ifndef BMOD_RUNTIME_COMMANDS_PROGRESS_H
#define BMOD_RUNTIME_COMMANDS_PROGRESS_H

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

/* On a clock that never goes back. The rough one is right to a few milliseconds, and far quicker to read. */
double bmod_seconds(void);
double bmod_rough_seconds(void);

bool bmod_shows_progress(bool quiet);
void bmod_progress_start(BmodProgress *progress, int64_t total, bool quiet);
/* From any thread. */
void bmod_progress_add(BmodProgress *progress, int64_t count, const char *phase);
/* Erases the bar. */
void bmod_progress_finish(BmodProgress *progress);

#endif
