#include "analysis/evidence/retrace.h"

#include "runtime/sampler/driver.h"
#include "support/parallel.h"

#include <math.h>
#include <string.h>

enum { N_CHAINS = 8, MAX_DEPTH = 10, MOST_TIMES_THE_FIT = 4 };

/* Far from the numbers of a run's chains, and so from their random streams. */
enum { FIRST_CHAIN = 1 << 20 };

/* This takes about a quarter of the usual step, and so about this many steps a draw. */
static const double target_accept = 0.99, steps_a_draw = 50;
static const double cycles_for_chains = 2e9;

/* A trajectory that runs into a wall diverges too, with no such rise in energy before it, and hides nothing.
 */
static const double unstable_energy = 100;

/* One chain's part of the new trace. */
typedef struct {
    const double *start; /* a draw of the fit */
    BmodRows points;
    int64_t n_divergent;
} Leg;

static double affordable_draws(const BmodInstance *instance) {
    const double cycles_a_step = instance->gradient_cycles + 20 * (double)instance->dimension + 300;
    return cycles_for_chains / (steps_a_draw * cycles_a_step);
}

bool retracing_is_cheap(const BmodInstance *instance, const Trace *fit) {
    return affordable_draws(instance) >= fit->points.count;
}

static bool begin(BmodChainJob *job) {
    const Leg *leg = job->context;
    const BmodWalker *walker = job->chain->walker;
    double *point = bmod_array_in(walker->arena, leg->points.stride);
    memcpy(point, leg->start, (size_t)walker->dimension * sizeof *point);
    job->start.values = bmod_array_in(walker->arena, job->instance->n_values);
    return bmod_generate(walker->evaluator, point, job->start.values, &job->error) != BMOD_FAULT;
}

static bool take(BmodChainJob *job, const BmodTransition *transition) {
    Leg *leg = job->context;
    leg->n_divergent += transition->divergent && transition->worst_error > unstable_energy;
    memcpy(bmod_row(&leg->points, leg->points.count++), job->chain->position,
           (size_t)job->instance->dimension * sizeof(double));
    return true;
}

bool retrace(Arena *arena, const BmodAtlas *atlas, const Trace *fit, Trace *trace, BmodError *error) {
    const BmodInstance *instance = atlas->symmetry->instance;
    const double n_fitted = fit->points.count;
    const int length =
        (int)ceil(fmax(n_fitted, fmin(MOST_TIMES_THE_FIT * n_fitted, affordable_draws(instance))) / N_CHAINS);
    *trace =
        (Trace){bmod_rows_in(arena, N_CHAINS * length, fit->points.stride), .chains = {N_CHAINS, length}};
    /* Chains that are told where to start do not jump between modes. */
    static const BmodSink from_draws = {.begin = begin, .take = take}, from_scouts = {.take = take};
    const bool is_divided = bmod_atlas_is_divided(atlas);
    const BmodSamplerSettings settings = bmod_settings_for(
        instance, &(BmodSamplerSettings){length, -1, MAX_DEPTH, .target_accept = target_accept});
    BmodChainJob *jobs = ARENA_ARRAY(arena, BmodChainJob, N_CHAINS);
    Leg legs[N_CHAINS];
    for (int c = 0; c < N_CHAINS; c++) {
        legs[c] = (Leg){.start = bmod_row(&fit->points, (c + 1) * fit->points.count / N_CHAINS - 1),
                        .points = {0, trace->points.stride, bmod_row(&trace->points, c * length)}};
        jobs[c] = (BmodChainJob){instance,
                                 settings,
                                 FIRST_CHAIN + c,
                                 .start.radius = is_divided ? bmod_default_start.radius : 0,
                                 .sink = is_divided ? &from_scouts : &from_draws,
                                 .context = &legs[c]};
    }
    const BmodChainJob *failed =
        bmod_drive(jobs, N_CHAINS, &(BmodDrive){bmod_core_count(), .is_muted = true});
    for (int c = 0; c < N_CHAINS; c++) trace->n_divergent += legs[c].n_divergent;
    return !failed || bmod_fail(error, "%s", failed->error.text);
}
