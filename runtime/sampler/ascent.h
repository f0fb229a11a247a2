/* runtime/sampler/ascent.h: climbing from a random start to where the posterior has its mass.
 *
 * Far out, a trajectory's error in energy is as huge as the energy, so NUTS accepts only tiny steps and
 * crawls. An optimiser gets there in a few dozen gradients. */
#ifndef BMOD_RUNTIME_SAMPLER_ASCENT_H
#define BMOD_RUNTIME_SAMPLER_ASCENT_H

#include "runtime/sampler/walker.h"

typedef struct {
    BmodPoint point;
    double *scale; /* a guess at each coordinate's spread there */
} BmodFoothold;

BmodFoothold bmod_foothold_in(Arena *arena, int64_t dimension);

/* Moves the point, which is complete and finite, for as long as the gains are far beyond the sampler's own
 * fluctuations. Going further is a risk: a hierarchical model's density rises without limit down a funnel
 * that holds no mass. With `seek_mode` it tries, and keeps the result only if it soon comes to rest.
 * Fails only for a fault in the model. */
bool bmod_ascend(BmodWalker *walker, BmodFoothold *foothold, bool seek_mode, BmodError *error);

/* A chain that starts low in a funnel of few dimensions soon wanders out of it; in many it does not. */
enum { BMOD_MOST_DIMENSIONS_FOR_TOPS = 20 };

typedef struct {
    int most_gradients;
    double gain_at_rest; /* in log density, both expected and made, for several iterations */
} BmodPatience;

/* Climbs on from a foothold, and returns whether it came to rest. `shoulder`, which may be NULL, becomes a
 * point on the way whose log density is within about the dimension of the last. A fault in the model ends the
 * climb. */
bool bmod_ascend_to_rest(BmodWalker *walker, BmodPatience patience, BmodFoothold *top,
                         BmodFoothold *shoulder);

/* A brief climb in which only some coordinates move. */
void bmod_ascend_along(BmodWalker *walker, const bool *is_free, BmodPoint *point);

/* A climb, a step at a time. It lives in `arena`, and reports a fault in the model to `error`. */
typedef struct BmodAscent BmodAscent;
BmodAscent *bmod_ascent_new(Arena *arena, BmodWalker *walker, const BmodPoint *from, BmodError *error);
/* `expected_gain` is that of the quadratic model, or -1 if there is no way up. Fails only for a fault. */
bool bmod_ascent_step(BmodAscent *ascent, BmodPoint *point, double *expected_gain);

#endif
