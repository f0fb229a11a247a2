#include "analysis/evidence/scouts.h"

#include "runtime/parallel.h"
#include "runtime/sampler/chain.h"
#include "runtime/simd.h"

#include <math.h>

/* All of them miss one of two equal modes once in 256 times. */
enum { N_SCOUTS = 8, N_ITERATIONS = 40, MAX_DEPTH = 5 };

typedef struct {
    const BmodInstance *instance;
    BmodRows ends;
} Scouts;

static void scout(void *shared, int64_t index, int worker) {
    (void)worker;
    static const atomic_bool never = false;
    const Scouts *scouts = shared;
    const BmodSamplerSettings settings = {
        .n_warmup = N_ITERATIONS, .max_depth = MAX_DEPTH, .target_accept = 0.8};
    BmodChain *chain = bmod_chain_new(scouts->instance, &settings, -1 - index, &never);
    chain->evaluator->muted = true;
    BmodStart start;
    BmodError ignored;
    BmodTransition transition;
    bool ok = bmod_start_parse(chain->arena, scouts->instance, NULL, &start, &ignored) &&
              bmod_chain_start(chain, &start, &ignored);
    for (int i = 0; ok && i < N_ITERATIONS; i++) ok = bmod_chain_advance(chain, &transition, &ignored);
    for (int64_t i = 0; i < scouts->instance->dimension; i++)
        bmod_row(&scouts->ends, index)[i] = ok ? bmod_chain_position(chain)[i] : NAN;
    bmod_chain_free(chain);
}

BmodRows send_scouts(Arena *arena, const BmodInstance *instance) {
    Scouts scouts = {instance, bmod_rows_in(arena, N_SCOUTS, bmod_whole_lanes(instance->dimension))};
    bmod_run_jobs(N_SCOUTS, bmod_core_count(), scout, &scouts);
    return scouts.ends;
}
