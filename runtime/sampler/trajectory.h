/* runtime/sampler/trajectory.h: for nuts.c, its workspace, the weights of a trajectory's states and the
 * choice among them.
 */
#ifndef BMOD_RUNTIME_SAMPLER_TRAJECTORY_H
#define BMOD_RUNTIME_SAMPLER_TRAJECTORY_H

#include "runtime/sampler/settings.h"
#include "runtime/sampler/step.h"

#include <math.h>

/* A fall beyond which sums of weights are rescaled, well before exp overflows at 709. */
static const double rescaled_fall = 300;
/* In the acceptance that tunes the step, one that had to be halved counts for this much. */
static const double credit_for_halved = 0.5;

/* In few dimensions, steps use up several points before they reuse any. A step then need not wait to learn
 * whether the one before became the candidate. */
enum { FIRST_TRIAL = 2, MOST_POINTS = 10, MOST_DIMENSIONS_FOR_SPARE_POINTS = 64 };

/* Vectors change roles by swapping pointers. */
typedef struct {
    BmodMove move;
    BmodStepper stepper;
    BmodPoint points[MOST_POINTS];
    int n_points;
    BmodPhase ends[2], firsts[BMOD_DEPTH_LIMIT], lasts[BMOD_DEPTH_LIMIT];
} Nuts;

/* A state's weight is exp(reference_energy - its energy). */
typedef struct {
    BmodStride strides[2]; /* backwards and forwards */
    BmodStepResult result; /* of the latest step */
    double initial_energy, reference_energy;
    double weight, new_weight; /* of the tree so far, and of the half being added */
    double accept, symmetric_accept, highest_energy;
    int n_steps, n_parts;
    /* Among the points: from the tree so far (-1 for its start), and from the new half. */
    int chosen, candidate;
    int next_trial;
} Trajectory;

/* Without a branch, which would be mispredicted half the time. */
BMOD_INLINE int either(bool is_first, int first, int second) {
    return second ^ ((first ^ second) & -(int)is_first);
}

/* The point for the next step. When none is left, the two that matter move to the front. */
BMOD_INLINE BmodPoint *take_trial(Nuts *nuts, Trajectory *path) {
    if (path->next_trial == nuts->n_points) {
        if (path->chosen > 0) BMOD_SWAP(nuts->points[0], nuts->points[path->chosen]);
        BMOD_SWAP(nuts->points[1], nuts->points[path->candidate]);
        path->chosen = path->chosen < 0 ? -1 : 0;
        path->candidate = 1;
        path->next_trial = FIRST_TRIAL;
    }
    return &nuts->points[path->next_trial++];
}

/* exp(fall), without a call for the usual small errors in energy: the 16th power of Taylor's series for
 * exp(fall / 16), which is right to 1e-14. */
BMOD_INLINE double weight_of(double fall) {
    if (!(fabs(fall) < 2)) return exp(fall);
    double x = fall / 16, x2 = x * x, x4 = x2 * x2;
    double low = 1 + x + x2 * (1.0 / 2 + x * (1.0 / 6));
    double middle = 1.0 / 24 + x * (1.0 / 120) + x2 * (1.0 / 720 + x * (1.0 / 5040));
    double root = low + x4 * (middle + x4 * (1.0 / 40320 + x * (1.0 / 362880)));
    root = root * root * (root * root);
    return root * root * (root * root);
}

/* Also without a branch: numbers that are not negative are ordered as their bits are. */
BMOD_INLINE double at_most_one(double x) {
    BmodSlot held = {.real = x}, one = {.real = 1};
    held.integer = held.integer < one.integer ? held.integer : one.integer;
    return held.real;
}

/* Adds the latest point to the new half, whose candidate it becomes in proportion to its weight. */
BMOD_INLINE BmodStepResult weigh(Nuts *nuts, Trajectory *path, double energy) {
    path->highest_energy = energy > path->highest_energy ? energy : path->highest_energy;
    if (!(energy - path->initial_energy < bmod_divergent_energy)) return BMOD_STEP_DIVERGED;
    /* Far from the mode the energy can fall by enough to overflow a weight. */
    if (path->reference_energy - energy > rescaled_fall) {
        double factor = exp(energy - path->reference_energy);
        path->weight *= factor;
        path->new_weight *= factor;
        path->reference_energy = energy;
    }
    double weight = weight_of(path->reference_energy - energy);
    double ratio =
        path->reference_energy == path->initial_energy ? weight : exp(path->initial_energy - energy);
    double accept = at_most_one(ratio) * (nuts->stepper.n_parts > 1 ? credit_for_halved : 1);
    path->accept += accept;
    path->symmetric_accept += 2 * accept / (1 + ratio);
    path->new_weight += weight;
    bool is_candidate = bmod_random_uniform(&nuts->stepper.walker->random) * path->new_weight <= weight;
    path->candidate = either(is_candidate, path->next_trial - 1, path->candidate);
    return BMOD_STEPPED;
}

#endif
