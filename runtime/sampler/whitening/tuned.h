/* runtime/sampler/whitening/tuned.h: a plan with its knobs set, which one thread can run both ways. */
#ifndef BMOD_RUNTIME_SAMPLER_WHITENING_TUNED_H
#define BMOD_RUNTIME_SAMPLER_WHITENING_TUNED_H

#include "runtime/sampler/whitening/plan.h"

/* What warm-up learns. Any values give an exact change of variables. */
typedef struct {
    double *cells; /* of P */
    double *means; /* of the states, and then 1 */
} BmodApproximation;

BmodApproximation bmod_approximation_in(Arena *arena, const BmodStructure *structure);

typedef struct {
    const BmodPlan *plan;
    BmodRun inwards, outwards;
} BmodTuned;

BmodTuned bmod_tuned_in(Arena *arena, const BmodPlan *plan);
void bmod_tune(BmodTuned *tuned, const BmodApproximation *approximation);

/* These rewrite a position and its gradient: from the model's coordinates to the plan's, and back. */
void bmod_whiten(BmodTuned *tuned, double *position, double *gradient);
void bmod_unwhiten(BmodTuned *tuned, double *position, double *gradient);

#endif
