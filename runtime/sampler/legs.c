#include "runtime/sampler/legs.h"

#include "runtime/sampler/step.h"

/* A leg whose end is refused goes as far again, against the same ceiling on the energy. That is reversible,
 * since the way back passes the same refused point (Campos and Sanz-Serna, arXiv:1407.8107). */
enum { CHANCES = 2 };

/* Legs are up to this share shorter or longer, so that no direction keeps coming back to where it was. */
static const double time_jitter = 0.3;

/* The correlation of the velocity across the joint of two legs. More would carry slow directions further, but
 * would renew the energy less, which scales and tails depend on. */
static const double persistence = 0.4;

/* A leg may exceed a whole number of steps by this share of one, and stretch them. */
static const double slack = 0.15;

typedef struct {
    BmodMove move;
    BmodStepper stepper;
    BmodPhase start, phases[2];
    BmodPoint end;
} Legs;

typedef struct {
    BmodStride stride;
    int n_steps;
} Leg;

static double steps_for(double time, double step) {
    return fmax(1, ceil(time / bmod_time_of_step(step) - slack));
}

double bmod_legs_most_steps(BmodPace pace, double step) {
    return CHANCES * pace.n_legs * steps_for(pace.time * (1 + time_jitter), step);
}

static Leg draw_leg(const BmodTuning *tuning, BmodRandom *random) {
    const double time = tuning->pace.time * (1 + time_jitter * (2 * bmod_random_uniform(random) - 1));
    const double n_steps = steps_for(time, tuning->step);
    return (Leg){bmod_stride(2 * sin(time / n_steps / 2), tuning->curvature), (int)n_steps};
}

/* Ends in phases[0] and `end`. */
BMOD_INLINE BmodStepResult walk(Legs *legs, Leg leg, const BmodPhase *from) {
    BmodStepper *stepper = &legs->stepper;
    for (int i = 0; i < leg.n_steps; i++) {
        if (atomic_load_explicit(stepper->walker->stop, memory_order_relaxed)) return BMOD_STEP_BLOCKED;
        const BmodStepResult result = bmod_step(stepper, leg.stride, from, &legs->phases[1], &legs->end);
        if (result != BMOD_STEPPED) return result;
        if (legs->end.energy - legs->start.energy > bmod_divergent_energy) return BMOD_STEP_DIVERGED;
        BMOD_SWAP(legs->phases[0], legs->phases[1]);
        from = &legs->phases[0];
    }
    return BMOD_STEPPED;
}

/* From `start`. Leaves the velocity to go on with in phases[0]: the end's, or the start's reversed. */
BMOD_INLINE BmodStepResult take_leg(Legs *legs, BmodTransition *transition) {
    BmodWalker *walker = legs->stepper.walker;
    const BmodTuning *tuning = legs->stepper.tuning;
    const Leg leg = draw_leg(tuning, &walker->random);
    const double least_weight = bmod_random_uniform(&walker->random);
    BmodStepResult result = BMOD_STEPPED;
    for (int chance = 0; chance < CHANCES && result == BMOD_STEPPED; chance++) {
        result = walk(legs, leg, chance ? &legs->phases[0] : &legs->start);
        const double weight = result == BMOD_STEPPED ? exp(legs->start.energy - legs->end.energy) : 0;
        if (!chance) transition->accept += fmin(1, weight) / tuning->pace.n_legs;
        if (weight < least_weight) continue;
        BMOD_SWAP(walker->current, legs->end);
        transition->moved = true;
        return result;
    }
    for (int64_t i = 0; i < walker->dimension; i += BMOD_LANES)
        LANES(legs->phases[0].velocity, i) = -LANES(legs->start.velocity, i);
    return result;
}

/* Mixes the last leg's velocity into the fresh one. The mixture is standard normal too. */
BMOD_INLINE void persist(Legs *legs) {
    BmodWalker *walker = legs->stepper.walker;
    const double *old = legs->phases[0].velocity, freshness = sqrt(1 - persistence * persistence);
    double *velocity = legs->start.velocity;
    for (int64_t i = 0; i < walker->dimension; i += BMOD_LANES)
        LANES(velocity, i) = freshness * LANES(velocity, i) + persistence * LANES(old, i);
    bmod_find_energy(walker, &legs->start);
}

BMOD_VECTORISED static bool transit(BmodMove *self, BmodWalker *walker, const BmodTuning *tuning,
                                    BmodTransition *transition, BmodError *error) {
    (void)walker;
    Legs *legs = (Legs *)self;
    bmod_stepper_begin(&legs->stepper, tuning);
    *transition = (BmodTransition){0};
    BmodStepResult worst = BMOD_STEPPED;
    for (int i = 0; i < tuning->pace.n_legs && worst != BMOD_STEP_FAULTED; i++) {
        bmod_set_out(&legs->stepper, &legs->start);
        if (i) persist(legs);
        const BmodStepResult result = take_leg(legs, transition);
        if (result > worst) worst = result;
    }
    transition->symmetric_accept = transition->accept;
    /* That of a tree with as many steps. */
    transition->depth = ilogb(1 + tuning->pace.n_legs * steps_for(tuning->pace.time, tuning->step));
    return bmod_stepper_end(&legs->stepper, worst, transition, error);
}

BmodMove *bmod_legs_new(BmodWalker *walker) {
    Arena *arena = walker->arena;
    const int64_t n = bmod_whole_lanes(walker->dimension);
    Legs *legs = ARENA_NEW(arena, Legs);
    *legs = (Legs){.move = {transit},
                   .stepper = bmod_stepper_for(walker),
                   .start = bmod_phase_in(arena, n),
                   .phases = {bmod_phase_in(arena, n), bmod_phase_in(arena, n)},
                   .end = bmod_point_in(arena, n)};
    return &legs->move;
}
