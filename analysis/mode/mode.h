/* analysis/mode/mode.h: a maximum of the log density, and the normal distribution that fits there. */
#ifndef BMOD_ANALYSIS_MODE_MODE_H
#define BMOD_ANALYSIS_MODE_MODE_H

#include "runtime/sampler/start.h"

/* The Hessian takes the square of this in memory, and its cube in time. */
enum { BMOD_MOST_DIMENSIONS_FOR_MODE = 3000 };

typedef struct {
    double *position, log_density;
    /* A row for each axis, one standard error long: their outer products sum to the inverse of
     * minus the Hessian. */
    double *axes;
    /* For each coordinate, its share of the axes along which the point is not a smooth maximum. */
    double *blame;
    bool is_maximum; /* no coordinate is to blame */
} BmodMaximum;

/* Climbs from a start that depends on the instance's seed and `number`. The results live in `arena`. Fails
 * if there is no start, or for a fault in the model. */
bool bmod_find_mode(Arena *arena, const BmodInstance *instance, const BmodStart *start, int64_t number,
                    BmodMaximum *mode, BmodError *error);

#endif
