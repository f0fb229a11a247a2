#include "support/progress.h"

#include "support/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double seconds_between_drawings = 0.1;
static const char full_bar[] = "##############################";

bool bmod_shows_progress(bool quiet) {
    const char *terminal = getenv("TERM");
    return !quiet && isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
}

void bmod_progress_start(BmodProgress *progress, int64_t total, bool quiet) {
    double now = bmod_seconds();
    *progress = (BmodProgress){.enabled = bmod_shows_progress(quiet),
                               .total = total,
                               .started = now,
                               .last_drawn = now,
                               .drawing = ATOMIC_FLAG_INIT};
}

static void draw(const BmodProgress *progress, const char *phase) {
    const int width = sizeof full_bar - 1;
    double share = (double)progress->done / (double)progress->total;
    long elapsed = (long)(progress->last_drawn - progress->started);
    fprintf(stderr, "\r%-10s [%-*.*s] %3d%%  %ld:%02ld\033[K", phase, width, (int)(share * width), full_bar,
            (int)(100 * share), elapsed / 60, elapsed % 60);
}

void bmod_progress_add(BmodProgress *progress, int64_t count, const char *phase) {
    if (!progress->enabled) return;
    progress->done += count;
    if (atomic_flag_test_and_set(&progress->drawing)) return;
    double now = bmod_seconds();
    if (now - progress->last_drawn >= seconds_between_drawings) {
        progress->last_drawn = now;
        progress->shown = true;
        draw(progress, phase);
    }
    atomic_flag_clear(&progress->drawing);
}

void bmod_progress_of_chains(void *progress, int64_t n_iterations, bool is_warmup) {
    bmod_progress_add(progress, n_iterations, is_warmup ? "Warming up" : "Sampling");
}

void bmod_progress_finish(BmodProgress *progress) {
    if (progress->shown) fputs("\r\033[K", stderr);
}
