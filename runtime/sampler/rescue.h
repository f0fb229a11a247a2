/* runtime/sampler/rescue.h: where a chain starts its warm-up, and whether it should start again. It is judged
 * by its own course and its base, never by other chains, which may be running elsewhere. */
#ifndef BMOD_RUNTIME_SAMPLER_RESCUE_H
#define BMOD_RUNTIME_SAMPLER_RESCUE_H

#include "runtime/sampler/ascent.h"
#include "runtime/sampler/move.h"

/* In the model's coordinates. Only the footholds' positions and scales count. */
typedef struct {
    const BmodFoothold *footholds; /* chains take them in turn */
    int count;
    double least_log_density; /* a chain that stays below this has left the mode */
} BmodBase;

typedef struct {
    BmodBase base;
    int n_restarts;
    int64_t n_watched; /* iterations since the latest start */
    /* The greatest since the latest check. */
    double log_density, step;
} BmodRescue;

/* Puts the walker on the next foothold, with no maps, and the metric at its scales. */
bool bmod_rescue_place(BmodRescue *rescue, int64_t id, BmodWalker *walker, BmodMetric *metric,
                       BmodError *error);

/* After each iteration of warm-up, given the position and log density in the model's coordinates. Once no
 * restart is left, it is true only if those are not numbers. */
bool bmod_needs_rescue(BmodRescue *rescue, const BmodTuning *tuning, const double *position,
                       double log_density);
/* False if none is left. */
bool bmod_rescue_count_restart(BmodRescue *rescue);

#endif
