/* runtime/sampler/move.h: one step of a Markov chain, which leaves the posterior as it is. */
#ifndef BMOD_RUNTIME_SAMPLER_MOVE_H
#define BMOD_RUNTIME_SAMPLER_MOVE_H

#include "runtime/sampler/metric.h"
#include "runtime/sampler/walker.h"

#include <math.h>

/* Of trajectories whose length is known beforehand (legs.h). */
typedef struct {
    int n_legs;  /* in a transition; 0 leaves every one to NUTS */
    double time; /* that a leg lasts on average */
} BmodPace;

enum { BMOD_MOST_LEGS = 2, BMOD_MOST_HANDOVERS = 16 };

/* What warm-up chooses. */
typedef struct {
    BmodMetric metric;
    double step;      /* below 2 */
    int max_depth;    /* a trajectory has fewer than 2^max_depth steps */
    int least_depth;  /* turns are ignored up to it */
    double curvature; /* of the normal for which the integrator is exact; 0 is plain leapfrog */
    /* A step that changes the energy by more than `most_error` is halved, up to so many times. */
    double most_error;
    int most_halvings;
    BmodPace pace;
    int n_handovers; /* to attempt in a transition (handover.h) */
} BmodTuning;

typedef struct {
    double log_density, energy, step;
    double accept;           /* the mean over the trajectory of min(1, w), with w = exp(-change in energy) */
    double symmetric_accept; /* of 2 min(1, w) / (1 + w): the same in expectation, but steadier */
    double worst_error;      /* the largest finite rise in energy along the trajectory */
    int depth, n_steps;
    int n_unmended; /* steps whose error no halving brought within the bound */
    int n_switches; /* handovers that changed which values are large */
    bool divergent, moved;
} BmodTransition;

/* The angle by which a step turns a standard normal, whose orbit lasts 2 pi. */
static inline double bmod_time_of_step(double step) { return 2 * asin(step / 2); }

/* The head of each move's own struct, which holds its workspace. */
typedef struct BmodMove BmodMove;
struct BmodMove {
    /* Moves the walker's current point, and says how that went. Fails only for a fault in the model. */
    bool (*make)(BmodMove *move, BmodWalker *walker, const BmodTuning *tuning, BmodTransition *transition,
                 BmodError *error);
};

/* Keeps a walker to a part of the posterior. It makes a move, takes the result as a proposal, and may put the
 * walker back. That is exact only if the move is reversible. */
struct BmodGuard {
    bool (*make)(BmodGuard *guard, BmodMove *move, BmodWalker *walker, const BmodTuning *tuning,
                 BmodTransition *transition, BmodError *error);
};

/* Every move is made through this. */
static inline bool bmod_make_move(BmodMove *move, BmodWalker *walker, const BmodTuning *tuning,
                                  BmodTransition *transition, BmodError *error) {
    return walker->guard ? walker->guard->make(walker->guard, move, walker, tuning, transition, error)
                         : move->make(move, walker, tuning, transition, error);
}

/* A step that varies by this share either way cannot stay in resonance with the posterior's own periods. */
static const double bmod_step_jitter = 0.1;

/* Makes the move with such a step. */
static inline bool bmod_make_jittered(BmodMove *move, BmodWalker *walker, const BmodTuning *tuning,
                                      BmodTransition *transition, BmodError *error) {
    BmodTuning jittered = *tuning;
    jittered.step *= 1 + bmod_step_jitter * (2 * bmod_random_uniform(&walker->random) - 1);
    return bmod_make_move(move, walker, &jittered, transition, error);
}

#endif
