/* runtime/sampler/whitening/plan.h: the ways in which a model's latent values can be whitened.
 *
 * With G = K + P = L L' and b its last column, negated, the states are about normal given the
 * hyperparameters, and u = L'^-1 (L^-1 b + z) for a standard normal z. One plan factors all of G at once.
 * Where crossed factors would fill that in, another takes them in stages: each with the fixed effects
 * integrated out and the others at their means, and then the fixed effects given them all. What no stage can
 * afford stays as it is written. */
#ifndef BMOD_RUNTIME_SAMPLER_WHITENING_PLAN_H
#define BMOD_RUNTIME_SAMPLER_WHITENING_PLAN_H

#include "runtime/sampler/whitening/circuit.h"
#include "runtime/sampler/whitening/stage.h"

typedef LIST(BmodStage) BmodStages;

/* What a knob has beyond its first value: a cell of P, or else a constant, times a state's mean. */
typedef struct {
    int knob, state;
    int cell; /* or -1 */
    double factor;
} BmodShare;

typedef struct {
    BmodCircuit circuit;
    LIST(double) knobs;
    LIST(BmodShare) shares;
} BmodWay;

/* The last output of each way is the logarithm of its own Jacobian. */
typedef struct {
    const bool *is_whitened; /* for each coordinate */
    int n_whitened;
    BmodWay inwards, outwards; /* to the model's coordinates, and from them */
} BmodPlan;

enum { BMOD_MOST_PLANS = 2 };

typedef struct {
    const BmodStructure *structure;
    BmodPlan states; /* takes the steps alone */
    BmodPlan plans[BMOD_MOST_PLANS];
    int n_plans;
} BmodPlans;

/* They follow from the model and its data alone, and are made once for an instance. NULL if it has none. */
const BmodPlans *bmod_plans_for(const BmodInstance *instance);

/* Those coordinates that are whitened, but that no stage places, become their states. */
BmodPlan bmod_construct_plan(Arena *arena, const BmodStructure *structure, const bool *is_whitened,
                             BmodStages stages);

#endif
