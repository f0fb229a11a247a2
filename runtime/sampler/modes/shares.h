/* runtime/sampler/modes/shares.h: probabilities of a few alternatives. */
#ifndef BMOD_RUNTIME_SAMPLER_MODES_SHARES_H
#define BMOD_RUNTIME_SAMPLER_MODES_SHARES_H

#include "runtime/random.h"

#include <math.h>

/* In place, from the logs of their weights. If none has any weight, the shares are equal. */
static inline void bmod_logs_to_shares(double *values, int count) {
    double greatest = -INFINITY, total = 0;
    for (int i = 0; i < count; i++) greatest = fmax(greatest, values[i]);
    for (int i = 0; i < count; i++) {
        values[i] = isfinite(greatest) ? exp(values[i] - greatest) : 1;
        total += values[i];
    }
    for (int i = 0; i < count; i++) values[i] /= total;
}

static inline int bmod_draw_by_shares(BmodRandom *random, const double *shares, int count) {
    double rest = bmod_random_uniform(random);
    int i = 0;
    for (; i < count - 1 && rest > shares[i]; i++) rest -= shares[i];
    return i;
}

#endif
