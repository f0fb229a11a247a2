#include "analysis/study/refit.h"
#include "runtime/fit/saved.h"

#include "runtime/exact/exact.h"
#include "runtime/fit/formats.h"
#include "runtime/fit/manifest.h"
#include "runtime/sampler/driver.h"
#include "support/progress.h"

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

/* Where one chain's draws go. */
typedef struct {
    const Refit *refit;
    BmodChainDraws *home, draws; /* a copy, since neighbours in the list share a cache line */
    double *values, *row;
} Store;

static bool take(BmodChainJob *job, const BmodTransition *transition) {
    Store *store = job->context;
    const Refit *refit = store->refit;
    if (bmod_generate(job->chain->walker->evaluator, job->chain->position, store->values, &job->error) ==
        BMOD_FAULT)
        return false;
    double *cell = store->row;
    *cell++ = transition->log_density;
    *cell++ = transition->divergent;
    for (int v = 0; v < refit->saved.count; v++)
        cell = mempcpy(cell, store->values + refit->saved.items[v]->offset,
                       (size_t)refit->saved.items[v]->count * sizeof *cell);
    bmod_draws_append(refit->draws, &store->draws, store->row);
    return true;
}

static bool end(BmodChainJob *job) {
    const Store *store = job->context;
    *store->home = store->draws;
    return true;
}

static BmodChainJob job_for(const Refit *refit, BmodChainDraws *draws) {
    static const BmodSink sink = {.take = take, .end = end};
    Arena *arena = refit->draws->arena;
    Store *store = ARENA_NEW(arena, Store);
    *store = (Store){refit, draws, *draws, bmod_array_in(arena, refit->instance->n_values),
                     bmod_array_in(arena, refit->draws->columns.count)};
    return (BmodChainJob){refit->instance,    refit->settings, draws->id,
                          bmod_default_start, &sink,           .context = store};
}

int refit_run(const Refit *refits, int count, int n_threads, bool quiet, BmodError *error) {
    LIST(BmodChainJob) jobs = {0};
    int64_t n_iterations = 0;
    for (const Refit *refit = refits; refit < refits + count; refit++)
        for (int c = 0; c < refit->n_chains_to_run; c++) {
            LIST_PUSH(refits->draws->arena, jobs, job_for(refit, &refit->draws->chains.items[c]));
            n_iterations += refit->settings.n_warmup + refit->settings.n_draws;
        }
    if (!jobs.count) return -1;
    BmodProgress progress;
    bmod_progress_start(&progress, n_iterations, quiet);
    const BmodDrive drive = {n_threads, .is_muted = true, .progress = bmod_progress_of_chains,
                             .context = &progress};
    const BmodChainJob *failed = bmod_drive(jobs.items, jobs.count, &drive);
    bmod_progress_finish(&progress);
    if (!failed) return -1;
    *error = failed->error;
    return (int)(((const Store *)failed->context)->refit - refits);
}

void refit_free(Refit *refit) {
    bmod_draws_free(refit->draws);
    json_decref(refit->manifest);
    *refit = (Refit){0};
}
