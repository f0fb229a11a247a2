/* runtime/sampler/step.h: one step along a trajectory, for the moves that make them.
 *
 * A step that changes the energy too much is taken again as 2, 4, 8... shorter ones. */
#ifndef BMOD_RUNTIME_SAMPLER_STEP_H
#define BMOD_RUNTIME_SAMPLER_STEP_H

#include "runtime/sampler/move.h"

#include <math.h>

/* A rise in energy beyond which the state has no weight at all, and the integrator has surely failed. */
static const double bmod_divergent_energy = 1000;

/* In the metric's coordinates, where the mass is 1 and the trajectory starts at 0. */
typedef struct {
    double *offset, *velocity, *force;
    double energy;
} BmodPhase;

/* Negative numbers go back in time. */
typedef struct {
    double length, kick, drift;
} BmodStride;

/* From best to worst. */
typedef enum {
    BMOD_STEPPED,
    BMOD_STEP_BLOCKED, /* it could not be retraced, so the trajectory ends before it */
    BMOD_STEP_DIVERGED,
    BMOD_STEP_FAULTED,
} BmodStepResult;

typedef struct {
    BmodWalker *walker;
    const BmodTuning *tuning;
    double *scratch;
    BmodPhase retraced; /* room for the way back */
    BmodPoint retraced_point;
    const double *last_tried; /* the position at which a step faulted */
    /* Of the transition so far. */
    int n_gradients, n_unmended;
    int n_parts; /* into which the latest step was cut */
} BmodStepper;

static inline BmodPhase bmod_phase_in(Arena *arena, int64_t n) {
    return (BmodPhase){bmod_array_in(arena, n), bmod_array_in(arena, n), bmod_array_in(arena, n), 0};
}

BmodStepper bmod_stepper_for(BmodWalker *walker);

/* Adds the stepper's counts to the transition and the walker. Fails if the result is a fault. */
bool bmod_stepper_end(BmodStepper *stepper, BmodStepResult result, BmodTransition *transition,
                      BmodError *error);

/* Takes the step again in parts. */
BmodStepResult bmod_step_in_parts(BmodStepper *stepper, double length, const BmodPhase *from, BmodPhase *to,
                                  BmodPoint *point);

static inline void bmod_stepper_begin(BmodStepper *stepper, const BmodTuning *tuning) {
    stepper->tuning = tuning;
    stepper->n_gradients = stepper->n_unmended = 0;
}

/* Leapfrog kicks by h / 2 and drifts by h. Dividing the one and multiplying the other by sqrt(1 - c h^2 / 4)
 * keeps the map reversible and volume-preserving, and as stable, but makes it an exact rotation for a
 * normal of curvature c. With c = 1, the error in energy comes only from what the metric could not whiten. */
BMOD_INLINE BmodStride bmod_stride(double length, double curvature) {
    const double correction = sqrt(1 - curvature * length * length / 4);
    return (BmodStride){length, length / 2 / correction, length * correction};
}

/* force = B S gradient */
BMOD_INLINE void bmod_find_force(const BmodStepper *stepper, const double *gradient, double *force) {
    const BmodMetric *metric = &stepper->tuning->metric;
    const int64_t n = metric->dimension;
    const double *scale = metric->scale;
    double *scaled = metric->rank ? stepper->scratch : force;
    for (int64_t i = 0; i < n; i += BMOD_LANES) LANES(scaled, i) = LANES(scale, i) * LANES(gradient, i);
    if (metric->rank) bmod_metric_mix(metric, scaled, force);
}

BMOD_INLINE void bmod_find_energy(BmodWalker *walker, BmodPhase *start) {
    const double kinetic = bmod_dot(start->velocity, start->velocity, walker->dimension) / 2;
    start->energy = walker->current.energy = kinetic - walker->current.log_density;
}

/* The walker's current point, with a fresh velocity. */
BMOD_INLINE void bmod_set_out(const BmodStepper *stepper, BmodPhase *start) {
    BmodWalker *walker = stepper->walker;
    const int64_t n = walker->dimension;
    double *offset = start->offset, *velocity = start->velocity;
    LANES(velocity, bmod_whole_lanes(n) - BMOD_LANES) = (BmodLanes){0}; /* a divergence may have left NaNs */
    bmod_random_normals(&walker->random, velocity, n);
    bmod_find_force(stepper, walker->current.gradient, start->force);
    for (int64_t i = 0; i < n; i += BMOD_LANES) LANES(offset, i) = (BmodLanes){0};
    bmod_find_energy(walker, start);
}

/* The first half kick, and the drift. */
BMOD_INLINE void bmod_drift(const BmodStepper *stepper, BmodStride stride, BmodPhase from, BmodPhase to,
                            double *position) {
    const BmodMetric *metric = &stepper->tuning->metric;
    const int64_t n = metric->dimension;
    const double *origin = stepper->walker->current.position, *scale = metric->scale;
    double *mixed = stepper->scratch;
    const bool is_diagonal = !metric->rank;
    for (int64_t i = 0; i < n; i += BMOD_LANES) {
        BmodLanes velocity = LANES(from.velocity, i) + stride.kick * LANES(from.force, i);
        BmodLanes offset = LANES(from.offset, i) + stride.drift * velocity;
        LANES(to.velocity, i) = velocity;
        LANES(to.offset, i) = offset;
        if (is_diagonal) LANES(position, i) = LANES(origin, i) + LANES(scale, i) * offset;
    }
    if (is_diagonal) return;
    bmod_metric_mix(metric, to.offset, mixed);
    for (int64_t i = 0; i < n; i += BMOD_LANES)
        LANES(position, i) = LANES(origin, i) + LANES(scale, i) * LANES(mixed, i);
}

/* The second half kick. Returns the kinetic energy, which is not finite if the gradient is not. */
BMOD_INLINE double bmod_kick(const BmodStepper *stepper, double kick, const double *gradient, BmodPhase to) {
    const BmodMetric *metric = &stepper->tuning->metric;
    const int64_t n = metric->dimension;
    const double *scale = metric->scale;
    const bool is_diagonal = !metric->rank;
    if (!is_diagonal) bmod_find_force(stepper, gradient, to.force);
    BmodLanes squares = {0};
    for (int64_t i = 0; i < n; i += BMOD_LANES) {
        if (is_diagonal) LANES(to.force, i) = LANES(scale, i) * LANES(gradient, i);
        BmodLanes v = LANES(to.velocity, i) + kick * LANES(to.force, i);
        LANES(to.velocity, i) = v;
        squares += v * v;
    }
    return bmod_lanes_sum(&squares) / 2;
}

/* One whole step, for one gradient. `from` and `to` may be the same. */
BMOD_INLINE BmodStepResult bmod_leap(BmodStepper *stepper, BmodStride stride, const BmodPhase *from,
                                     BmodPhase *to, BmodPoint *point) {
    bmod_drift(stepper, stride, *from, *to, point->position);
    stepper->n_gradients++;
    const BmodStatus status = bmod_evaluate_unchecked(stepper->walker, point);
    if (status != BMOD_OK) {
        stepper->last_tried = point->position;
        return status == BMOD_FAULT ? BMOD_STEP_FAULTED : BMOD_STEP_DIVERGED;
    }
    to->energy = point->energy = bmod_kick(stepper, stride.kick, point->gradient, *to) - point->log_density;
    return isfinite(to->energy) ? BMOD_STEPPED : BMOD_STEP_DIVERGED;
}

/* One step, whole if that keeps the energy within the tuning's bound. `to` and `point` are where it ends. */
BMOD_INLINE BmodStepResult bmod_step(BmodStepper *stepper, BmodStride stride, const BmodPhase *from,
                                     BmodPhase *to, BmodPoint *point) {
    const BmodTuning *tuning = stepper->tuning;
    const BmodStepResult result = bmod_leap(stepper, stride, from, to, point);
    stepper->n_parts = 1;
    if (result == BMOD_STEPPED && fabs(to->energy - from->energy) <= tuning->most_error) return result;
    if (result == BMOD_STEP_FAULTED || !tuning->most_halvings) return result;
    return bmod_step_in_parts(stepper, stride.length, from, to, point);
}

#endif
