/* analysis/study/refit.h: a fit that is made in memory and never saved. */
#ifndef BMOD_ANALYSIS_STUDY_REFIT_H
#define BMOD_ANALYSIS_STUDY_REFIT_H

#include "runtime/fit/draws.h"
#include "runtime/instance.h"
#include "runtime/sampler/settings.h"

typedef struct {
    BmodSamplerSettings sampler;
    int64_t n_chains, first_chain;
} RefitPlan;

typedef struct {
    const BmodInstance *instance;
    BmodSamplerSettings settings;
    LIST(const BmodVariable *) saved;
    BmodDraws *draws; /* of the sampler's columns, it has lp__ and divergent__ */
    json_t *manifest;
    int n_chains_to_run; /* none for an exact fit, which is complete once begun */
} Refit;

/* The refit must be freed even if this fails. */
bool refit_begin(Refit *refit, const BmodInstance *instance, const RefitPlan *plan, BmodError *error);
/* Runs the chains of several. Returns -1, or the position of the first that failed. */
int refit_run(const Refit *refits, int count, int n_threads, bool quiet, BmodError *error);
void refit_free(Refit *refit);

#endif
