#include "hosts/common/progress_bar.h"

#include "support/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double seconds_between_drawings = 0.1;
static const char full_bar[] = "##############################";

BmodProgress bmod_progress;
static double started, last_drawn;

static bool draw(void *unused, const char *phase, double share) {
    (void)unused;
    const double now = bmod_seconds();
    if (now - last_drawn < seconds_between_drawings) return true;
    last_drawn = now;
    const int width = sizeof full_bar - 1;
    const long elapsed = (long)(now - started);
    fprintf(stderr, "\r%-10s [%-*.*s] %3d%%  %ld:%02ld\033[K", phase, width, (int)(share * width), full_bar,
            (int)(100 * share), elapsed / 60, elapsed % 60);
    return true;
}

BmodProgress *bmod_bar_start(bool quiet) {
    const char *terminal = getenv("TERM");
    if (!quiet && isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb")))
        bmod_progress.hear = draw;
    started = last_drawn = bmod_seconds();
    return &bmod_progress;
}

void bmod_bar_erase(void) {
    if (last_drawn > started) fputs("\r\033[K", stderr);
}
