#include "runtime/sampler/whitening/tuned.h"

#include <stdlib.h>
#include <string.h>

BmodApproximation bmod_approximation_in(Arena *arena, const BmodStructure *structure) {
    const BmodApproximation approximation = {
        bmod_array_in(arena, structure->parts[BMOD_LEARNT_PART].starts[structure->n]),
        bmod_array_in(arena, structure->n + 1)};
    approximation.means[structure->n] = 1;
    return approximation;
}

BmodTuned bmod_tuned_in(Arena *arena, const BmodPlan *plan) {
    return (BmodTuned){plan, bmod_run_in(arena, &plan->inwards.circuit),
                       bmod_run_in(arena, &plan->outwards.circuit)};
}

static void tune_way(const BmodWay *way, const BmodApproximation *approximation, BmodRun *run) {
    double *knobs =
        memcpy(bmod_array_new(way->knobs.count), way->knobs.items, (size_t)way->knobs.count * sizeof *knobs);
    for (int k = 0; k < way->shares.count; k++) {
        const BmodShare *share = &way->shares.items[k];
        knobs[share->knob] += share->factor * (share->cell < 0 ? 1 : approximation->cells[share->cell]) *
                              approximation->means[share->state];
    }
    bmod_set_knobs(run, knobs);
    free(knobs);
}

void bmod_tune(BmodTuned *tuned, const BmodApproximation *approximation) {
    tune_way(&tuned->plan->inwards, approximation, &tuned->inwards);
    tune_way(&tuned->plan->outwards, approximation, &tuned->outwards);
}

/* The gradient goes back through the way that leads to the position where it was taken. */
static void rewrite(BmodRun *there, BmodRun *back, double *position, double *gradient) {
    bmod_run_forward(there, position, position);
    bmod_run_forward(back, position, NULL);
    bmod_run_backward(back, gradient);
}

void bmod_whiten(BmodTuned *tuned, double *position, double *gradient) {
    rewrite(&tuned->outwards, &tuned->inwards, position, gradient);
}

void bmod_unwhiten(BmodTuned *tuned, double *position, double *gradient) {
    rewrite(&tuned->inwards, &tuned->outwards, position, gradient);
}
