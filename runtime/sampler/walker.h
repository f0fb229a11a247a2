/* runtime/sampler/walker.h: a point that moves over a model's density. Moves and optimisers work on one.
 *
 * It has the model's unconstrained coordinates, or those that its maps (runtime/sampler/map.h) make of them.
 */
#ifndef BMOD_RUNTIME_SAMPLER_WALKER_H
#define BMOD_RUNTIME_SAMPLER_WALKER_H

#include "runtime/sampler/map.h"

#include <stdatomic.h>

#define BMOD_SWAP(a, b) \
    do { \
        __typeof__(a) was_ = (a); \
        (a) = (b); \
        (b) = was_; \
    } while (0)

typedef struct BmodGuard BmodGuard;

struct BmodWalker {
    Arena *arena;
    BmodEvaluator *evaluator;
    int64_t dimension;
    BmodRandom random;
    const atomic_bool *stop; /* once it is set, work ends early and its result is worthless */
    BmodMap *maps[BMOD_MAP_COUNT];
    BmodGuard *guard; /* see runtime/sampler/move.h; or NULL */
    BmodPoint current;
    int64_t n_gradients;
    double *log_density; /* padded room for the model to write to */
};

/* With no map active, and no current point yet. Its random numbers depend on the instance's seed and `id`.
 * `stop` may be NULL. */
BmodWalker *bmod_walker_new(const BmodInstance *instance, int64_t id, const atomic_bool *stop);
void bmod_walker_free(BmodWalker *walker);

/* Of a gradient and a step with it: nanoseconds, very roughly, and never from a clock. */
double bmod_cost_of_step(const BmodInstance *instance);
/* The same, with what the maps that are now active add. */
double bmod_cost_of_mapped_step(const BmodWalker *walker);

BmodPoint bmod_point_in(Arena *arena, int64_t dimension);
void bmod_copy_point(BmodPoint *to, const BmodPoint *from, int64_t dimension);

/* Completes a point from its position, as bmod_log_density_checked does, and counts the gradient. */
BmodStatus bmod_evaluate(BmodWalker *walker, BmodPoint *point);

/* The same for the innermost loop of a move, which checks and counts for itself. */
static inline BmodStatus bmod_evaluate_unchecked(BmodWalker *walker, BmodPoint *point) {
    const double *position = point->position;
    for (int m = BMOD_MAP_COUNT - 1; m >= 0; m--)
        if (walker->maps[m]->is_active) position = walker->maps[m]->kind->place(walker->maps[m], position);
    const BmodStatus status =
        bmod_log_density(walker->evaluator, position, point->gradient, walker->log_density);
    point->log_density = *walker->log_density;
    for (int m = 0; m < BMOD_MAP_COUNT && status == BMOD_OK; m++) {
        BmodMap *map = walker->maps[m];
        if (!map->is_active) continue;
        map->kind->chain(map, point->gradient);
        point->log_density += map->log_jacobian;
    }
    return status;
}

/* A position in the model's coordinates, until the next evaluation. Takes the maps' Jacobians out of
 * `log_density`. */
const double *bmod_model_position(BmodWalker *walker, const double *position, double *log_density);

/* Rewrites a position and its gradient from the model's coordinates to the walker's. */
void bmod_enter_maps(BmodWalker *walker, double *position, double *gradient);
/* The same for a position alone, which leaves the point's gradient meaningless. */
void bmod_enter_position(BmodWalker *walker, BmodPoint *point);
/* Completes a point from a position in the model's coordinates, which may be its own. */
BmodStatus bmod_evaluate_at(BmodWalker *walker, const double *position, BmodPoint *point);

/* Learns the first maps, from the current point alone. */
void bmod_begin_maps(BmodWalker *walker);
/* Replaces guesses at the spreads of the model's coordinates, where a map knows those of the walker's. */
void bmod_guess_spreads(const BmodWalker *walker, double *spreads);
/* Leaves it with no map active, and no current point. */
void bmod_forget_maps(BmodWalker *walker);

/* Rewrites a whole point from the walker's coordinates to the model's. */
void bmod_leave_maps(BmodWalker *walker, BmodPoint *point);

/* Chooses afresh each map that is due, and those over it, and rewrites the history in the new coordinates.
 * Its first draw must be the current point, whose log density follows. */
void bmod_learn_maps(BmodWalker *walker, const BmodHistory *history);

#endif
