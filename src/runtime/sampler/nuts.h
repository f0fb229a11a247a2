/* runtime/sampler/nuts.h: one transition of the multinomial No-U-Turn sampler (Hoffman and Gelman 2014;
 * Betancourt 2017). It allocates nothing, and copies no vector inside the tree. */
#ifndef BMOD_RUNTIME_SAMPLER_NUTS_H
#define BMOD_RUNTIME_SAMPLER_NUTS_H

#include "runtime/sampler/bends.h"
#include "runtime/sampler/centring.h"
#include "runtime/sampler/metric.h"
#include "runtime/sampler/settings.h"

#include <stdatomic.h>

#define BMOD_SWAP(a, b) \
    do { \
        __typeof__(a) was_ = (a); \
        (a) = (b); \
        (b) = was_; \
    } while (0)

/* In the model's unconstrained coordinates, or those that the centring and then the bends make of them. */
typedef struct {
    double *position, *gradient;
    double log_density, energy;
} BmodPoint;

/* In the metric's coordinates, where the mass is 1 and the trajectory starts at 0. */
typedef struct {
    double *offset, *velocity;
} BmodPhase;

typedef struct {
    double log_density, energy, step;
    double accept;           /* the mean over the trajectory of min(1, w), with w = exp(-change in energy) */
    double symmetric_accept; /* of 2 min(1, w) / (1 + w): the same in expectation, but steadier */
    double worst_error;      /* the largest finite rise in energy along the trajectory */
    int depth, n_steps;
    bool divergent, moved;
} BmodTransition;

enum { BMOD_MOST_POINTS = 10 };

typedef struct {
    BmodEvaluator *evaluator;
    const BmodMetric *metric;
    const atomic_bool *stop; /* once set, trajectories end early and their draws are worthless */
    BmodRandom random;
    BmodCentring *centring; /* or NULL */
    BmodBends bends;
    int64_t n_gradients;
    BmodPoint current;
    int least_depth;  /* turns are ignored up to it */
    double curvature; /* of the normal for which the integrator is exact; 0 is plain leapfrog */

    /* Workspace. Vectors change roles by swapping pointers. */
    BmodPoint points[BMOD_MOST_POINTS];
    int n_points;
    BmodPhase ends[2], firsts[BMOD_DEPTH_LIMIT], lasts[BMOD_DEPTH_LIMIT];
    double *forces[2], *scratch, *log_density;
} BmodNuts;

/* The caller fills in the first four fields, and then `current`. */
void bmod_nuts_allocate(Arena *arena, BmodNuts *nuts, int max_depth);

BmodPoint bmod_point_in(Arena *arena, int64_t dimension);
void bmod_copy_point(BmodPoint *to, const BmodPoint *from, int64_t dimension);
/* Completes a point from its position, as bmod_log_density_checked does, and counts the gradient. */
BmodStatus bmod_evaluate(BmodNuts *nuts, BmodPoint *point);

/* A position in the model's coordinates, until the next evaluation. Takes the maps' Jacobians out of
 * `log_density`. */
const double *bmod_model_position(BmodNuts *nuts, const double *position, double *log_density);

/* A step that varies a little cannot stay in resonance with the posterior's own periods. */
static inline double bmod_jitter(BmodNuts *nuts, double step) {
    return step * (0.9 + 0.2 * bmod_random_uniform(&nuts->random));
}

/* Moves `current`, by steps that must be below 2. Fails only for a fault in the model. */
bool bmod_nuts_transition(BmodNuts *nuts, double step, int max_depth, BmodTransition *transition,
                          BmodError *error);

#endif
