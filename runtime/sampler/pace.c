#include "runtime/sampler/pace.h"

#include "runtime/sampler/handover.h"
#include "runtime/sampler/legs.h"
#include "runtime/sampler/nuts.h"

#include <math.h>

/* Legs crawl through a region that is far wider than those that warm-up saw. A tree crosses it at once. */
static const double share_of_trees = 0.1;

/* A leg's time, as a share of a tree's. Trees overshoot half an orbit by up to a doubling, and a little over
 * a quarter of an orbit is best where directions differ. */
static const double share_of_orbit = 0.37;

/* Fewer trees say too little. */
enum { LEAST_ORBITS = 10 };
/* A leg that meets a wall is wasted, where a tree keeps what it had grown. */
static const double most_divergent_share = 0.05;

/* One leg gives a nearly independent draw where the step is this long and seldom refused. A second adds a
 * tenth to the ESS, which pays only where steps are cheaper than saving and summarising the draw. */
static const double step_for_one_leg = 1, shortfall_for_one_leg = 0.1, cost_for_one_leg = 300;

/* Tuned steps rarely change the energy by this much, and a trajectory can still recover from a few that do.
 */
static const double most_error_of_step = 2;
enum { MOST_HALVINGS = 10 };

/* An attempt to hand a scale over takes two or three gradients, so these add about a third to a transition.
 * They go on only if enough of them have changed which values are large. */
enum { HANDOVERS_IN_WARMUP = 3, STEPS_FOR_A_HANDOVER = 6 };
static const double least_share_of_switches = 0.02;

typedef struct {
    BmodMove move;
    BmodMove *nuts, *legs;
    BmodHandover *handover; /* NULL if the model has no hierarchical prior */
} Trajectories;

static bool transit(BmodMove *self, BmodWalker *walker, const BmodTuning *tuning, BmodTransition *transition,
                    BmodError *error) {
    const Trajectories *all = (Trajectories *)self;
    const bool is_tree = !tuning->pace.n_legs || bmod_random_uniform(&walker->random) < share_of_trees;
    BmodMove *move = is_tree ? all->nuts : all->legs;
    if (!all->handover || !tuning->n_handovers) return move->make(move, walker, tuning, transition, error);

    /* In either order, so that the whole is reversible. */
    const int n_before = bmod_random_bits(&walker->random) & 1 ? tuning->n_handovers : 0;
    const int n_switches = bmod_hand_over(all->handover, n_before);
    if (!move->make(move, walker, tuning, transition, error)) return false;
    transition->n_switches = n_switches + bmod_hand_over(all->handover, tuning->n_handovers - n_before);
    return true;
}

BmodMove *bmod_trajectories_new(BmodWalker *walker, int max_depth) {
    Trajectories *all = ARENA_NEW(walker->arena, Trajectories);
    *all = (Trajectories){{transit},
                          bmod_nuts_new(walker, max_depth),
                          bmod_legs_new(walker),
                          walker->evaluator->instance->priors.count ? bmod_handover_new(walker) : NULL};
    return &all->move;
}

void bmod_orbits_add(BmodOrbits *orbits, const BmodTransition *transition) {
    orbits->count++;
    orbits->time += ldexp(bmod_time_of_step(transition->step), transition->depth);
    orbits->shortfall += 1 - transition->symmetric_accept;
    orbits->n_switches += transition->n_switches;
    orbits->n_divergent += transition->divergent;
}

static int count_handovers(const BmodTuning *tuning, const BmodOrbits *orbits) {
    if (orbits->n_switches <= least_share_of_switches * tuning->n_handovers * orbits->count) return 0;
    const double n_steps = orbits->time / orbits->count / bmod_time_of_step(tuning->step);
    return (int)fmin(BMOD_MOST_HANDOVERS, ceil(n_steps / STEPS_FOR_A_HANDOVER));
}

void bmod_choose_pace(BmodTuning *tuning, const BmodOrbits *orbits, double cost_of_step) {
    tuning->n_handovers = count_handovers(tuning, orbits);
    tuning->pace = (BmodPace){0};
    if (orbits->count < LEAST_ORBITS || orbits->n_divergent > most_divergent_share * orbits->count) return;
    const bool is_one_enough = tuning->step > step_for_one_leg && cost_of_step > cost_for_one_leg &&
                               orbits->shortfall < shortfall_for_one_leg * orbits->count;
    const BmodPace pace = {.n_legs = is_one_enough ? 1 : BMOD_MOST_LEGS,
                           .time = fmax(M_PI_2, share_of_orbit * orbits->time / orbits->count)};
    const double most_steps = bmod_legs_most_steps(pace, (1 - bmod_step_jitter) * tuning->step);
    if (most_steps < ldexp(1, tuning->max_depth)) tuning->pace = pace;
}

void bmod_allow_remedies(BmodTuning *tuning) {
    tuning->n_handovers = HANDOVERS_IN_WARMUP;
    tuning->most_halvings = tuning->max_depth < MOST_HALVINGS ? tuning->max_depth : MOST_HALVINGS;
    tuning->most_error = most_error_of_step;
}

void bmod_review_halving(BmodTuning *tuning, const BmodTransition *transition) {
    if (transition->n_unmended && tuning->most_halvings) tuning->most_halvings--;
}
