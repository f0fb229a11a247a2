/* runtime/sampler/modes/frame.h: the place and shape of one mode, as coordinates y in which it is about
 * standard normal. A point is centre + metric y, under a walker's maps. */
#ifndef BMOD_RUNTIME_SAMPLER_MODES_FRAME_H
#define BMOD_RUNTIME_SAMPLER_MODES_FRAME_H

#include "runtime/sampler/metric.h"
#include "runtime/sampler/subspace.h"
#include "runtime/sampler/walker.h"

typedef struct {
    BmodWalker *walker; /* NULL for the model's own coordinates; threads may then share the frame */
    BmodMetric metric;
    double *centre;
    double log_volume; /* of the metric's map */
} BmodFrame;

/* The identity. */
BmodFrame *bmod_frame_new(Arena *arena, BmodWalker *walker, int64_t dimension);

/* In the model's coordinates. It copies the arrays. */
BmodFrame *bmod_frame_along_axes(Arena *arena, int64_t dimension, const double *centre, const double *scale);

/* The sd of one coordinate. */
double bmod_frame_spread(const BmodFrame *frame, int64_t i);

/* The log of a mode's share of the density's integral. */
typedef struct {
    double log_mass, error;
} BmodMass;

/* Fits the frame to draws in the model's coordinates. `walker` is the frame's own or, if it has none, any
 * with no active map. The mass is NaN if the draws hardly vary. */
BmodMass bmod_frame_fit(BmodFrame *frame, BmodWalker *walker, const BmodRows *draws);

/* Sets `white->position` to the y of a position in the model's coordinates, and returns log |dx / dy|. */
double bmod_frame_whiten(const BmodFrame *frame, const double *position, BmodPoint *white);
/* From y to the coordinates that the frame lies over. */
void bmod_frame_colour(const BmodFrame *frame, const double *white, double *position);

/* Of a distribution like the mode but with heavier tails, up to a constant. Sets `white` as above. */
double bmod_frame_log_density(const BmodFrame *frame, const double *position, BmodPoint *white);

void bmod_frame_exchange(BmodFrame *frame, BmodStateStream *stream);

#endif
