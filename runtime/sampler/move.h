/* runtime/sampler/move.h: one step of a Markov chain, which leaves the posterior as it is. */
#ifndef BMOD_RUNTIME_SAMPLER_MOVE_H
#define BMOD_RUNTIME_SAMPLER_MOVE_H

#include "runtime/sampler/metric.h"
#include "runtime/sampler/walker.h"

/* What warm-up chooses. */
typedef struct {
    BmodMetric metric;
    double step;      /* below 2 */
    int max_depth;    /* a trajectory has fewer than 2^max_depth steps */
    int least_depth;  /* turns are ignored up to it */
    double curvature; /* of the normal for which the integrator is exact; 0 is plain leapfrog */
} BmodTuning;

typedef struct {
    double log_density, energy, step;
    double accept;           /* the mean over the trajectory of min(1, w), with w = exp(-change in energy) */
    double symmetric_accept; /* of 2 min(1, w) / (1 + w): the same in expectation, but steadier */
    double worst_error;      /* the largest finite rise in energy along the trajectory */
    int depth, n_steps;
    bool divergent, moved;
} BmodTransition;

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

/* The same with a step up to a tenth shorter or longer, which cannot stay in resonance with the posterior's
 * own periods. */
static inline bool bmod_make_jittered(BmodMove *move, BmodWalker *walker, const BmodTuning *tuning,
                                      BmodTransition *transition, BmodError *error) {
    const double least_factor = 0.9, range = 0.2;
    BmodTuning jittered = *tuning;
    jittered.step *= least_factor + range * bmod_random_uniform(&walker->random);
    return bmod_make_move(move, walker, &jittered, transition, error);
}

#endif
