#include "runtime/sampler/nuts.h"

#include "runtime/sampler/trajectory.h"

#include <math.h>

static Phase phase_in(Arena *arena, int64_t n) {
    return (Phase){bmod_array_in(arena, n), bmod_array_in(arena, n)};
}

/* force = B S gradient */
BMOD_INLINE void find_force(const Nuts *nuts, const double *gradient, double *force) {
    const BmodMetric *metric = nuts->metric;
    const int64_t n = metric->dimension;
    const double *scale = metric->scale;
    double *scaled = metric->rank ? nuts->scratch : force;
    for (int64_t i = 0; i < n; i += BMOD_LANES) LANES(scaled, i) = LANES(scale, i) * LANES(gradient, i);
    if (metric->rank) bmod_metric_mix(metric, scaled, force);
}

/* The first half kick, and the drift. */
BMOD_INLINE void move(Nuts *nuts, double kick, double drift, const double *force, Phase from, Phase to,
                      double *position) {
    const BmodMetric *metric = nuts->metric;
    const int64_t n = metric->dimension;
    const double *origin = nuts->walker->current.position, *scale = metric->scale;
    double *mixed = nuts->scratch;
    const bool is_diagonal = !metric->rank;
    for (int64_t i = 0; i < n; i += BMOD_LANES) {
        BmodLanes velocity = LANES(from.velocity, i) + kick * LANES(force, i);
        BmodLanes offset = LANES(from.offset, i) + drift * velocity;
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
BMOD_INLINE double finish_step(Nuts *nuts, double kick, const double *gradient, double *force,
                               double *velocity) {
    const int64_t n = nuts->metric->dimension;
    const double *scale = nuts->metric->scale;
    const bool is_diagonal = !nuts->metric->rank;
    if (!is_diagonal) find_force(nuts, gradient, force);
    BmodLanes squares = {0};
    for (int64_t i = 0; i < n; i += BMOD_LANES) {
        if (is_diagonal) LANES(force, i) = LANES(scale, i) * LANES(gradient, i);
        BmodLanes v = LANES(velocity, i) + kick * LANES(force, i);
        LANES(velocity, i) = v;
        squares += v * v;
    }
    return bmod_lanes_sum(&squares) / 2;
}

/* True if the stretch from `a` to the later-made `b` has begun to shrink at either end. */
BMOD_INLINE bool has_turned(Phase a, Phase b, double direction, int64_t n) {
    BmodLanes at_a = {0}, at_b = {0};
    for (int64_t i = 0; i < n; i += BMOD_LANES) {
        BmodLanes span = LANES(b.offset, i) - LANES(a.offset, i);
        at_a += span * LANES(a.velocity, i);
        at_b += span * LANES(b.velocity, i);
    }
    return (direction * bmod_lanes_sum(&at_a) < 0) | (direction * bmod_lanes_sum(&at_b) < 0);
}

/* For halves a..b and c..d. Testing the whole alone misses an orbit that has come full circle, so each half
 * is also tested with one state of the other. */
BMOD_INLINE bool halves_have_turned(Phase a, Phase b, Phase c, Phase d, double direction, int64_t n) {
    return has_turned(a, d, direction, n) || has_turned(a, c, direction, n) || has_turned(b, d, direction, n);
}

/* Makes 2^depth states beyond one end, testing each aligned block of 2, 4, 8... as it is completed.
 *
 * Only the outer states of unfinished blocks are needed again. An even-numbered state is the first of its
 * blocks, and lives in firsts[number of its set bits]; an odd one is the last of a block of 2^k, and lives in
 * lasts[k]. No state that is still needed shares either place. */
BMOD_INLINE Growth grow(Nuts *nuts, Trajectory *path, int side, int depth) {
    const int64_t n = nuts->metric->dimension;
    const double direction = side ? 1 : -1, kick = direction * path->kick, drift = direction * path->drift;
    double *force = nuts->forces[side];
    Phase previous = nuts->ends[side];
    path->new_weight = 0;
    path->candidate = 1;
    for (unsigned index = 0, n_bits = 0; index < 1u << depth; index++) {
        const int n_completed = __builtin_ctz(index + 1);
        const Phase state = n_completed ? nuts->lasts[n_completed] : nuts->firsts[n_bits];
        BmodPoint *trial = take_trial(nuts, path);
        move(nuts, kick, drift, force, previous, state, trial->position);
        path->n_steps++;
        BmodStatus status = bmod_evaluate_unchecked(nuts->walker, trial);
        if (status != BMOD_OK) return status == BMOD_FAULT ? FAULTED : DIVERGED;
        trial->energy = finish_step(nuts, kick, trial->gradient, force, state.velocity) - trial->log_density;
        if (weigh(nuts, path, trial->energy) == DIVERGED) return DIVERGED;

        if (n_completed && depth >= nuts->least_depth && has_turned(previous, state, direction, n))
            return TURNED;
        for (int k = 2; k <= n_completed && depth >= nuts->least_depth; k++)
            if (halves_have_turned(nuts->firsts[n_bits - k], nuts->lasts[k - 1], nuts->firsts[n_bits - k + 1],
                                   state, direction, n))
                return TURNED;
        if (atomic_load_explicit(nuts->walker->stop, memory_order_relaxed)) return TURNED;
        previous = state;
        n_bits += 1 - n_completed;
    }
    return GROWING;
}

/* Makes the new half's last state the tree's end. */
BMOD_INLINE Growth join(Nuts *nuts, int side, int depth) {
    const int64_t n = nuts->metric->dimension;
    const double direction = side ? 1 : -1;
    Phase *last = depth ? &nuts->lasts[depth] : &nuts->firsts[0];
    bool turned =
        depth ? halves_have_turned(nuts->ends[!side], nuts->ends[side], nuts->firsts[0], *last, direction, n)
              : has_turned(nuts->ends[!side], *last, direction, n);
    BMOD_SWAP(nuts->ends[side], *last);
    return turned && depth + 1 >= nuts->least_depth ? TURNED : GROWING;
}

/* Draws a velocity, and makes both ends of the tree the current point. */
BMOD_INLINE void begin(Nuts *nuts) {
    BmodWalker *walker = nuts->walker;
    const int64_t n = nuts->metric->dimension;
    double *velocity = nuts->ends[0].velocity, *force = nuts->forces[0];
    LANES(velocity, nuts->metric->stride - BMOD_LANES) = (BmodLanes){0}; /* a divergence may have left NaNs */
    bmod_random_normals(&walker->random, velocity, n);
    find_force(nuts, walker->current.gradient, force);
    for (int64_t i = 0; i < n; i += BMOD_LANES) {
        LANES(nuts->ends[0].offset, i) = LANES(nuts->ends[1].offset, i) = (BmodLanes){0};
        LANES(nuts->ends[1].velocity, i) = LANES(velocity, i);
        LANES(nuts->forces[1], i) = LANES(force, i);
    }
    walker->current.energy = bmod_dot(velocity, velocity, n) / 2 - walker->current.log_density;
}

/* Leapfrog kicks by h / 2 and drifts by h. Dividing the one and multiplying the other by sqrt(1 - c h^2 / 4)
 * keeps the map reversible and volume-preserving, and as stable, but makes it an exact rotation for a
 * normal of curvature c. With c = 1, the error in energy comes only from what the metric could not whiten. */
static Trajectory trajectory_for(double step, double curvature, double energy) {
    double correction = sqrt(1 - curvature * step * step / 4);
    return (Trajectory){.kick = step / 2 / correction,
                        .drift = step * correction,
                        .initial_energy = energy,
                        .reference_energy = energy,
                        .highest_energy = energy,
                        .weight = 1,
                        .chosen = -1,
                        .next_trial = FIRST_TRIAL};
}

BMOD_VECTORISED static bool transit(BmodMove *self, BmodWalker *walker, const BmodTuning *tuning,
                                    BmodTransition *transition, BmodError *error) {
    Nuts *nuts = (Nuts *)self;
    nuts->metric = &tuning->metric;
    nuts->least_depth = tuning->least_depth;
    begin(nuts);
    Trajectory path = trajectory_for(tuning->step, tuning->curvature, walker->current.energy);
    uint64_t sides = bmod_random_bits(&walker->random);
    Growth growth = GROWING;
    int depth = 0;
    for (; depth < tuning->max_depth && growth == GROWING; depth++) {
        int side = (int)(sides >> depth & 1);
        growth = grow(nuts, &path, side, depth);
        if (growth != GROWING) break;
        /* Favouring the new half, up to certainty, leaves the target invariant and moves further. */
        bool is_chosen = bmod_random_uniform(&walker->random) * path.weight < path.new_weight;
        path.chosen = either(is_chosen, path.candidate, path.chosen);
        path.weight += path.new_weight;
        growth = join(nuts, side, depth);
    }
    walker->n_gradients += path.n_steps;
    if (growth == FAULTED) {
        BmodPoint *last = &nuts->points[path.next_trial - 1];
        return bmod_explain(walker->evaluator,
                            bmod_model_position(walker, last->position, &last->log_density), error);
    }
    if (path.chosen >= 0) BMOD_SWAP(walker->current, nuts->points[path.chosen]);
    *transition = (BmodTransition){.log_density = walker->current.log_density,
                                   .energy = walker->current.energy,
                                   .step = tuning->step,
                                   .accept = path.accept / path.n_steps,
                                   .symmetric_accept = path.symmetric_accept / path.n_steps,
                                   .worst_error = path.highest_energy - path.initial_energy,
                                   .depth = depth,
                                   .n_steps = path.n_steps,
                                   .divergent = growth == DIVERGED,
                                   .moved = path.chosen >= 0};
    return true;
}

BmodMove *bmod_nuts_new(BmodWalker *walker, int max_depth) {
    Arena *arena = walker->arena;
    const int64_t n = bmod_whole_lanes(walker->dimension);
    Nuts *nuts = ARENA_NEW(arena, Nuts);
    *nuts = (Nuts){.move = {transit},
                   .walker = walker,
                   .n_points = n <= MOST_DIMENSIONS_FOR_SPARE_POINTS ? MOST_POINTS : FIRST_TRIAL + 1,
                   .scratch = bmod_array_in(arena, n)};
    for (int i = 0; i < nuts->n_points; i++) nuts->points[i] = bmod_point_in(arena, n);
    for (int i = 0; i < max_depth; i++) {
        nuts->firsts[i] = phase_in(arena, n);
        nuts->lasts[i] = phase_in(arena, n);
    }
    for (int side = 0; side < 2; side++) {
        nuts->ends[side] = phase_in(arena, n);
        nuts->forces[side] = bmod_array_in(arena, n);
    }
    return &nuts->move;
}
