#include "runtime/sampler/nuts.h"

#include "runtime/sampler/trajectory.h"

#include <math.h>

/* True if the stretch from `a` to the later-made `b` has begun to shrink at either end. */
BMOD_INLINE bool has_turned(BmodPhase a, BmodPhase b, double direction, int64_t n) {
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
BMOD_INLINE bool halves_have_turned(BmodPhase a, BmodPhase b, BmodPhase c, BmodPhase d, double direction,
                                    int64_t n) {
    return has_turned(a, d, direction, n) || has_turned(a, c, direction, n) || has_turned(b, d, direction, n);
}

/* Makes 2^depth states beyond one end, testing each aligned block of 2, 4, 8... as it is completed. False if
 * they cannot join the tree. A block whose steps have 2^max_depth parts counts as one that has turned.
 *
 * Only the outer states of unfinished blocks are needed again. An even-numbered state is the first of its
 * blocks, and lives in firsts[number of its set bits]; an odd one is the last of a block of 2^k, and lives in
 * lasts[k]. No state that is still needed shares either place. */
BMOD_INLINE bool grow(Nuts *nuts, Trajectory *path, int side, int depth) {
    BmodStepper *stepper = &nuts->stepper;
    const int64_t n = stepper->walker->dimension;
    const double direction = side ? 1 : -1;
    const bool heeds_turns = depth >= stepper->tuning->least_depth;
    const BmodPhase *previous = &nuts->ends[side];
    int spare_parts = 1 << stepper->tuning->max_depth;
    path->new_weight = 0;
    path->candidate = 1;
    for (unsigned index = 0, n_bits = 0; index < 1u << depth; index++) {
        const int n_completed = __builtin_ctz(index + 1);
        BmodPhase *state = n_completed ? &nuts->lasts[n_completed] : &nuts->firsts[n_bits];
        path->n_steps++;
        path->result = bmod_step(stepper, path->strides[side], previous, state, take_trial(nuts, path));
        if (path->result == BMOD_STEPPED) path->result = weigh(nuts, path, state->energy);
        if (path->result != BMOD_STEPPED) return false;

        path->n_parts += stepper->n_parts;
        if (index) spare_parts -= stepper->n_parts; /* the first step lies between the halves */
        if (spare_parts <= 0) return false;
        if (n_completed && heeds_turns && has_turned(*previous, *state, direction, n)) return false;
        for (int k = 2; k <= n_completed && heeds_turns; k++)
            if (halves_have_turned(nuts->firsts[n_bits - k], nuts->lasts[k - 1], nuts->firsts[n_bits - k + 1],
                                   *state, direction, n))
                return false;
        if (atomic_load_explicit(stepper->walker->stop, memory_order_relaxed)) return false;
        previous = state;
        n_bits += 1 - n_completed;
    }
    return true;
}

/* Makes the new half's last state the tree's end. False if the tree is then complete. */
BMOD_INLINE bool join(Nuts *nuts, const Trajectory *path, int side, int depth) {
    const BmodTuning *tuning = nuts->stepper.tuning;
    const int64_t n = tuning->metric.dimension;
    const double direction = side ? 1 : -1;
    BmodPhase *last = depth ? &nuts->lasts[depth] : &nuts->firsts[0];
    bool turned =
        depth ? halves_have_turned(nuts->ends[!side], nuts->ends[side], nuts->firsts[0], *last, direction, n)
              : has_turned(nuts->ends[!side], *last, direction, n);
    BMOD_SWAP(nuts->ends[side], *last);
    return (!turned || depth + 1 < tuning->least_depth) && path->n_parts < 1 << tuning->max_depth;
}

/* Draws a velocity, and makes both ends of the tree the current point. */
BMOD_INLINE Trajectory begin(Nuts *nuts, const BmodTuning *tuning) {
    bmod_stepper_begin(&nuts->stepper, tuning);
    bmod_set_out(&nuts->stepper, &nuts->ends[0]);
    const BmodPhase start = nuts->ends[0], twin = nuts->ends[1];
    for (int64_t i = 0; i < tuning->metric.dimension; i += BMOD_LANES) {
        LANES(twin.offset, i) = (BmodLanes){0};
        LANES(twin.velocity, i) = LANES(start.velocity, i);
        LANES(twin.force, i) = LANES(start.force, i);
    }
    nuts->ends[1].energy = start.energy;
    return (Trajectory){.strides = {bmod_stride(-tuning->step, tuning->curvature),
                                    bmod_stride(tuning->step, tuning->curvature)},
                        .initial_energy = start.energy,
                        .reference_energy = start.energy,
                        .highest_energy = start.energy,
                        .weight = 1,
                        .chosen = -1,
                        .next_trial = FIRST_TRIAL};
}

BMOD_VECTORISED static bool transit(BmodMove *self, BmodWalker *walker, const BmodTuning *tuning,
                                    BmodTransition *transition, BmodError *error) {
    Nuts *nuts = (Nuts *)self;
    Trajectory path = begin(nuts, tuning);
    uint64_t sides = bmod_random_bits(&walker->random);
    int depth = 0;
    for (bool is_growing = true; depth < tuning->max_depth && is_growing; depth++) {
        int side = (int)(sides >> depth & 1);
        if (!grow(nuts, &path, side, depth)) break;
        /* Favouring the new half, up to certainty, leaves the target invariant and moves further. */
        bool is_chosen = bmod_random_uniform(&walker->random) * path.weight < path.new_weight;
        path.chosen = either(is_chosen, path.candidate, path.chosen);
        path.weight += path.new_weight;
        is_growing = join(nuts, &path, side, depth);
    }
    if (path.chosen >= 0) BMOD_SWAP(walker->current, nuts->points[path.chosen]);
    *transition = (BmodTransition){.accept = path.accept / path.n_steps,
                                   .symmetric_accept = path.symmetric_accept / path.n_steps,
                                   .worst_error = path.highest_energy - path.initial_energy,
                                   .depth = depth,
                                   .moved = path.chosen >= 0};
    return bmod_stepper_end(&nuts->stepper, path.result, transition, error);
}

BmodMove *bmod_nuts_new(BmodWalker *walker, int max_depth) {
    Arena *arena = walker->arena;
    const int64_t n = bmod_whole_lanes(walker->dimension);
    Nuts *nuts = ARENA_NEW(arena, Nuts);
    *nuts = (Nuts){.move = {transit},
                   .stepper = bmod_stepper_for(walker),
                   .n_points = n <= MOST_DIMENSIONS_FOR_SPARE_POINTS ? MOST_POINTS : FIRST_TRIAL + 1};
    for (int i = 0; i < nuts->n_points; i++) nuts->points[i] = bmod_point_in(arena, n);
    for (int i = 0; i < max_depth; i++) {
        nuts->firsts[i] = bmod_phase_in(arena, n);
        nuts->lasts[i] = bmod_phase_in(arena, n);
    }
    for (int side = 0; side < 2; side++) nuts->ends[side] = bmod_phase_in(arena, n);
    return &nuts->move;
}
