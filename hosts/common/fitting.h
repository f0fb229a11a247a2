/* hosts/common/fitting.h: what the files of `run` share. */
#ifndef BMOD_HOSTS_COMMON_FITTING_H
#define BMOD_HOSTS_COMMON_FITTING_H

#include "hosts/common/sampling.h"
#include "runtime/fit/directory.h"

typedef struct {
    Arena *arena;
    BmodSampling sampling;
    BmodFitDirectory directory;
    json_t *manifest;
    json_t *earlier_manifest; /* of the fit that is being resumed, or NULL */
    BmodChainOutcome *outcomes;
} BmodFitting;

/* Each fills the draws and the manifest, and saves the fit. */
bool bmod_fit_by_sampling(BmodFitting *fitting, BmodError *error);
bool bmod_fit_exactly(BmodFitting *fitting, BmodError *error);

/* The manifest's "options", which bmod_plan_resume reads back. */
json_t *bmod_record_options(Arena *arena, const BmodSampling *sampling);
/* From --init, or from what the fit kept of its file. */
bool bmod_find_start(Arena *arena, BmodSampling *sampling, BmodError *error);

/* Gives the chains the draws that the fit of --resume holds, if it is of the same model. */
bool bmod_take_up_fit(BmodFitting *fitting, BmodError *error);

#endif
