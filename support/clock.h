/* support/clock.h: seconds on a clock that never goes back. */
#ifndef BMOD_SUPPORT_CLOCK_H
#define BMOD_SUPPORT_CLOCK_H

#include <time.h>

static inline double seconds_on_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double bmod_seconds(void) { return seconds_on_clock(CLOCK_MONOTONIC); }

/* Right to a few milliseconds, and far quicker to read. */
static inline double bmod_rough_seconds(void) { return seconds_on_clock(CLOCK_MONOTONIC_COARSE); }

#endif
