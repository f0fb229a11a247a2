/* runtime/sampler/recentre.h: learning the maps of runtime/sampler/centring.h from warm-up's draws. */
#ifndef BMOD_RUNTIME_SAMPLER_RECENTRE_H
#define BMOD_RUNTIME_SAMPLER_RECENTRE_H

#include "runtime/sampler/nuts.h"

/* Draws in the sampler's coordinates, the latest first, padded as a model requires. */
typedef struct {
    double *const *positions, *const *gradients;
    int count;
    int n_recent;    /* those to learn from, with the current point */
    bool is_settled; /* they show the posterior well enough to tell that a level needs no map */
} BmodHistory;

/* Maps every centred level, by what the current point shows, and gives its values unit scales. */
void bmod_begin_centring(BmodNuts *nuts, BmodCentring *centring, BmodMetric *metric);

/* Changes the sampler's coordinates, and rewrites the draws and the current point in the new ones. The metric
 * must then be fitted again. */
void bmod_recentre(BmodNuts *nuts, BmodCentring *centring, const BmodHistory *history);

#endif
