#include "analysis/evidence/retrace.h"

#include "runtime/parallel.h"
#include "runtime/sampler/chain.h"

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

typedef struct {
    const BmodInstance *instance;
    const Trace *fit;
    const Trace *trace;
    struct {
        int64_t n_divergent;
        bool has_failed;
        BmodError error;
    } chains[N_CHAINS];
} Retracing;

static double affordable_draws(const BmodInstance *instance) {
    const double cycles_a_step = instance->gradient_cycles + 20 * (double)instance->dimension + 300;
    return cycles_for_chains / (steps_a_draw * cycles_a_step);
}

bool retracing_is_cheap(const BmodInstance *instance, const Trace *fit) {
    return affordable_draws(instance) >= fit->points.count;
}

static bool run_chain(Retracing *retracing, int64_t index, BmodChain *chain) {
    const BmodRows *starts = &retracing->fit->points;
    const int64_t length = retracing->trace->chains.length;
    const size_t size = (size_t)retracing->instance->dimension * sizeof(double);
    BmodError *error = &retracing->chains[index].error;
    double *point = bmod_array_in(chain->arena, starts->stride);
    memcpy(point, bmod_row(starts, (index + 1) * starts->count / N_CHAINS - 1), size);
    const BmodStart start = {.values = bmod_array_in(chain->arena, retracing->instance->n_values)};
    if (bmod_generate(chain->evaluator, point, start.values, error) == BMOD_FAULT ||
        !bmod_chain_start(chain, &start, error))
        return false;
    for (int64_t i = -chain->settings.n_warmup; i < length; i++) {
        BmodTransition transition;
        if (!bmod_chain_advance(chain, &transition, error)) return false;
        if (i < 0) continue;
        retracing->chains[index].n_divergent +=
            transition.divergent && transition.worst_error > unstable_energy;
        memcpy(bmod_row(&retracing->trace->points, index * length + i), bmod_chain_position(chain), size);
    }
    return true;
}

static void run_job(void *shared, int64_t index, int worker) {
    (void)worker;
    static const atomic_bool never = false;
    Retracing *retracing = shared;
    const BmodSamplerSettings settings = bmod_settings_for(
        retracing->instance, &(BmodSamplerSettings){retracing->trace->chains.length, -1, MAX_DEPTH,
                                                    .target_accept = target_accept});
    BmodChain *chain = bmod_chain_new(retracing->instance, &settings, FIRST_CHAIN + index, &never);
    chain->evaluator->muted = true;
    retracing->chains[index].has_failed = !run_chain(retracing, index, chain);
    bmod_chain_free(chain);
}

bool retrace(Arena *arena, const BmodInstance *instance, const Trace *fit, Trace *trace, BmodError *error) {
    const double n_fitted = fit->points.count;
    const int length =
        (int)ceil(fmax(n_fitted, fmin(MOST_TIMES_THE_FIT * n_fitted, affordable_draws(instance))) / N_CHAINS);
    *trace =
        (Trace){bmod_rows_in(arena, N_CHAINS * length, fit->points.stride), .chains = {N_CHAINS, length}};
    Retracing retracing = {.instance = instance, .fit = fit, .trace = trace};
    bmod_run_jobs(N_CHAINS, bmod_core_count(), run_job, &retracing);
    for (int c = 0; c < N_CHAINS; c++) {
        if (retracing.chains[c].has_failed) return bmod_fail(error, "%s", retracing.chains[c].error.text);
        trace->n_divergent += retracing.chains[c].n_divergent;
    }
    return true;
}
