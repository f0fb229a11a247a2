#include "analysis/study/refit.h"

#include "runtime/commands/load.h"
#include "runtime/commands/progress.h"
#include "runtime/exact/exact.h"
#include "runtime/fit/formats.h"
#include "runtime/fit/manifest.h"
#include "runtime/parallel.h"
#include "runtime/sampler/chain.h"

#include <string.h>

static const BmodWords usual_variables = {0};

static void add_columns(Refit *refit) {
    const BmodInstance *instance = refit->instance;
    bmod_draws_add_column(refit->draws, "lp__", true);
    bmod_draws_add_column(refit->draws, "divergent__", true);
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        if (!bmod_is_saved(variable, &usual_variables)) continue;
        LIST_PUSH(refit->draws->arena, refit->saved, variable);
        bmod_draws_add_variable(refit->draws, variable->name, variable->rank, variable->sizes);
        bmod_manifest_add_variable(refit->manifest, instance, variable);
    }
    bmod_draws_describe(refit->draws, json_object_get(refit->manifest, "variables"));
}

bool refit_begin(Refit *refit, const BmodInstance *instance, const RefitPlan *plan, BmodError *error) {
    *refit = (Refit){instance, bmod_settings_for(instance, &plan->sampler), .draws = bmod_draws_new(),
                     .manifest = bmod_manifest_new(instance)};
    if (bmod_is_exact(instance))
        return bmod_exact_tabulate(instance, &usual_variables, refit->draws, refit->manifest, error);
    add_columns(refit);
    refit->n_chains_to_run = (int)plan->n_chains;
    for (int64_t c = 0; c < plan->n_chains; c++)
        if (!bmod_draws_add_chain(refit->draws, plan->first_chain + c, refit->settings.n_draws,
                                  bmod_spill_directory(), error))
            return false;
    return true;
}

static bool sample(const Refit *refit, BmodChain *chain, BmodChainDraws *draws, BmodError *error) {
    BmodStart start;
    if (!bmod_start_parse(chain->arena, refit->instance, NULL, &start, error) ||
        !bmod_chain_start(chain, &start, error))
        return false;
    double *values = bmod_array_in(chain->arena, refit->instance->n_values);
    double *row = bmod_array_in(chain->arena, refit->draws->columns.count);
    for (int64_t i = -refit->settings.n_warmup; i < refit->settings.n_draws; i++) {
        BmodTransition transition;
        if (!bmod_chain_advance(chain, &transition, error)) return false;
        if (i < 0) continue;
        if (bmod_generate(chain->evaluator, bmod_chain_position(chain), values, error) == BMOD_FAULT)
            return false;
        double *cell = row;
        *cell++ = transition.log_density;
        *cell++ = transition.divergent;
        for (int v = 0; v < refit->saved.count; v++)
            cell = mempcpy(cell, values + refit->saved.items[v]->offset,
                           (size_t)refit->saved.items[v]->count * sizeof *cell);
        bmod_draws_append(refit->draws, draws, row);
    }
    return true;
}

static bool run_chain(const Refit *refit, int index, BmodError *error) {
    static const atomic_bool never = false;
    /* A copy, since neighbours in the list share a cache line. */
    BmodChainDraws draws = refit->draws->chains.items[index];
    BmodChain *chain = bmod_chain_new(refit->instance, &refit->settings, draws.id, &never);
    chain->evaluator->muted = true;
    const bool ok = sample(refit, chain, &draws, error);
    refit->draws->chains.items[index] = draws;
    bmod_chain_free(chain);
    return ok;
}

typedef struct {
    int refit, chain;
    bool failed;
    BmodError error;
} ChainJob;

typedef struct {
    const Refit *refits;
    LIST(ChainJob) jobs;
    BmodProgress progress;
} Sampling;

static void run_job(void *shared, int64_t index, int worker) {
    (void)worker;
    Sampling *sampling = shared;
    ChainJob *job = &sampling->jobs.items[index];
    job->failed = !run_chain(&sampling->refits[job->refit], job->chain, &job->error);
    bmod_progress_add(&sampling->progress, 1, "Fitting");
}

int refit_run(const Refit *refits, int count, int n_threads, bool quiet, BmodError *error) {
    Sampling sampling = {.refits = refits};
    for (int r = 0; r < count; r++)
        for (int c = 0; c < refits[r].n_chains_to_run; c++)
            LIST_PUSH(refits->draws->arena, sampling.jobs, ((ChainJob){.refit = r, .chain = c}));
    if (!sampling.jobs.count) return -1;
    bmod_progress_start(&sampling.progress, sampling.jobs.count, quiet);
    bmod_run_jobs(sampling.jobs.count, n_threads, run_job, &sampling);
    bmod_progress_finish(&sampling.progress);
    for (const ChainJob *job = sampling.jobs.items; job < sampling.jobs.items + sampling.jobs.count; job++) {
        if (!job->failed) continue;
        *error = job->error;
        return job->refit;
    }
    return -1;
}

void refit_free(Refit *refit) {
    bmod_draws_free(refit->draws);
    json_decref(refit->manifest);
    *refit = (Refit){0};
}
