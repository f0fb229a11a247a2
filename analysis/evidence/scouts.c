#include "analysis/evidence/scouts.h"

#include "runtime/sampler/driver.h"
#include "runtime/simd.h"
#include "support/parallel.h"

#include <math.h>

/* All of them miss one of two equal modes once in 256 times. */
enum { N_SCOUTS = 8, N_ITERATIONS = 40, MAX_DEPTH = 5 };

static bool keep_end(BmodChainJob *job) {
    double *end = job->context;
    for (int64_t i = 0; i < job->instance->dimension; i++)
        end[i] = job->failed ? NAN : job->chain->position[i];
    return true;
}

BmodRows send_scouts(Arena *arena, const BmodInstance *instance) {
    static const BmodSink sink = {.end = keep_end};
    const BmodSamplerSettings settings = {
        .n_warmup = N_ITERATIONS, .max_depth = MAX_DEPTH, .target_accept = 0.8};
    const BmodRows ends = bmod_rows_in(arena, N_SCOUTS, bmod_whole_lanes(instance->dimension));
    BmodChainJob *jobs = ARENA_ARRAY(arena, BmodChainJob, N_SCOUTS);
    for (int i = 0; i < N_SCOUTS; i++)
        jobs[i] = (BmodChainJob){instance,           settings, -1 - i,
                                 bmod_default_start, &sink,    .context = bmod_row(&ends, i)};
    bmod_drive(jobs, N_SCOUTS, &(BmodDrive){bmod_core_count(), .is_muted = true});
    return ends;
}
