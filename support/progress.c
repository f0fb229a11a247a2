#include "support/progress.h"

void bmod_progress_start(BmodProgress *progress, int64_t total) {
    progress->n_left = total;
    progress->share_left = 1;
}

static void advance(BmodProgress *progress, int64_t n_done, int64_t n_added, const char *phase) {
    if (!progress->hear) return;
    pthread_mutex_lock(&progress->lock);
    const int64_t before = progress->n_left + n_added;
    progress->n_left = before - n_done;
    progress->share_left *= progress->n_left > 0 ? (double)progress->n_left / (double)before : 0;
    if (!progress->is_cancelled && !progress->hear(progress->context, phase, 1 - progress->share_left))
        bmod_cancel(progress);
    pthread_mutex_unlock(&progress->lock);
}

void bmod_progress_add(BmodProgress *progress, int64_t count, const char *phase) {
    advance(progress, count, 0, phase);
}

void bmod_progress_of_chains(void *progress, int64_t n_done, int64_t n_added, bool is_warmup) {
    advance(progress, n_done, n_added, is_warmup ? "Warming up" : "Sampling");
}
