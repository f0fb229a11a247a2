#include "support/progress.h"

void bmod_progress_start(BmodProgress *progress, int64_t total) {
    progress->total = total;
    progress->done = 0;
}

void bmod_progress_add(BmodProgress *progress, int64_t count, const char *phase) {
    if (!progress->hear) return;
    pthread_mutex_lock(&progress->lock);
    progress->done += count;
    if (!progress->hear(progress->context, phase, (double)progress->done / (double)progress->total))
        bmod_cancel(progress);
    pthread_mutex_unlock(&progress->lock);
}

void bmod_progress_of_chains(void *progress, int64_t n_iterations, bool is_warmup) {
    bmod_progress_add(progress, n_iterations, is_warmup ? "Warming up" : "Sampling");
}
