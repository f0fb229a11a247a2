/* Steps that adapt within a trajectory (Bou-Rabee, Carpenter, Kleppe and Liu, arXiv:2506.18746).
 *
 * A step is cut into the fewest parts, 2^k, over which the energy stays within a bound. The same parts then
 * lead back, but the rule might choose fewer for the way back. If so the step is blocked. The steps that
 * remain are each other's inverses and preserve volume, which is all that a move needs to be exact. */
#include "runtime/sampler/step.h"

BmodStepper bmod_stepper_for(BmodWalker *walker) {
    const int64_t n = bmod_whole_lanes(walker->dimension);
    return (BmodStepper){.walker = walker,
                         .scratch = bmod_array_in(walker->arena, n),
                         .retraced = bmod_phase_in(walker->arena, n),
                         .retraced_point = bmod_point_in(walker->arena, n)};
}

bool bmod_stepper_end(BmodStepper *stepper, BmodStepResult result, BmodTransition *transition,
                      BmodError *error) {
    BmodWalker *walker = stepper->walker;
    walker->n_gradients += stepper->n_gradients;
    if (result == BMOD_STEP_FAULTED) {
        double unused = 0;
        return bmod_explain(walker->evaluator, bmod_model_position(walker, stepper->last_tried, &unused),
                            error);
    }
    transition->log_density = walker->current.log_density;
    transition->energy = walker->current.energy;
    transition->step = stepper->tuning->step;
    transition->n_steps = stepper->n_gradients;
    transition->n_unmended = stepper->n_unmended;
    transition->divergent = result == BMOD_STEP_DIVERGED;
    return true;
}

/* A step in 2^halvings parts. */
typedef struct {
    double length;
    int halvings;
    double most_error; /* it is given up, as divergent, once its energies span more */
} Attempt;

typedef struct {
    BmodStepResult result;
    double error;
} Outcome;

BMOD_VECTORISED static Outcome attempt(BmodStepper *stepper, Attempt plan, const BmodPhase *from,
                                       BmodPhase *to, BmodPoint *point) {
    const int n_parts = 1 << plan.halvings;
    const BmodStride stride = bmod_stride(plan.length / n_parts, stepper->tuning->curvature);
    double lowest = from->energy, highest = from->energy;
    for (int part = 0; part < n_parts; part++) {
        if (atomic_load_explicit(stepper->walker->stop, memory_order_relaxed))
            return (Outcome){.result = BMOD_STEP_BLOCKED};
        const BmodStepResult result = bmod_leap(stepper, stride, part ? to : from, to, point);
        if (result != BMOD_STEPPED) return (Outcome){.result = result};
        lowest = fmin(lowest, to->energy);
        highest = fmax(highest, to->energy);
        if (highest - lowest > plan.most_error) return (Outcome){.result = BMOD_STEP_DIVERGED};
    }
    return (Outcome){BMOD_STEPPED, highest - lowest};
}

/* The step stands if each attempt to go back in fewer parts fails. The likeliest to succeed comes first. */
static BmodStepResult retrace(BmodStepper *stepper, Attempt taken, const BmodPhase *end) {
    for (int halvings = taken.halvings - 1; halvings >= 0; halvings--) {
        const Attempt back = {-taken.length, halvings, stepper->tuning->most_error};
        const BmodStepResult result =
            attempt(stepper, back, end, &stepper->retraced, &stepper->retraced_point).result;
        if (result != BMOD_STEP_DIVERGED) return result == BMOD_STEPPED ? BMOD_STEP_BLOCKED : result;
    }
    return BMOD_STEPPED;
}

BmodStepResult bmod_step_in_parts(BmodStepper *stepper, double length, const BmodPhase *from, BmodPhase *to,
                                  BmodPoint *point) {
    const BmodTuning *tuning = stepper->tuning;
    Attempt plan = {.length = length};
    Outcome outcome = {.result = BMOD_STEP_DIVERGED};
    while (outcome.result == BMOD_STEP_DIVERGED && plan.halvings < tuning->most_halvings) {
        /* The last attempt is not held to the bound, or no chain could cross a jump in the density. */
        plan.most_error =
            ++plan.halvings < tuning->most_halvings ? tuning->most_error : bmod_divergent_energy;
        outcome = attempt(stepper, plan, from, to, point);
    }
    stepper->n_parts = 1 << plan.halvings;
    stepper->n_unmended += outcome.result == BMOD_STEP_DIVERGED || outcome.error > tuning->most_error;
    return outcome.result == BMOD_STEPPED ? retrace(stepper, plan, to) : outcome.result;
}
