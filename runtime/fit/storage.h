/* runtime/fit/storage.h: a fit's directory. A fit that is in memory is saved at once. A run can instead write
 * as it goes, so that little is lost if it ends early: its directory is claimed, filled, settled and
 * released. */
#ifndef BMOD_RUNTIME_FIT_STORAGE_H
#define BMOD_RUNTIME_FIT_STORAGE_H

#include "runtime/fit/directory.h"
#include "runtime/fit/run.h"

/* Before a run in memory: gives its fit copies of its model and data, so that it can be saved, and studied by
 * itself. */
void bmod_run_keep_inputs(const BmodRun *run);
/* `path` and `force` are as bmod_fit_claim takes them. Returns the directory, in `arena`, or NULL. */
const char *bmod_fit_save(Arena *arena, const BmodFit *fit, const char *path, bool force, BmodError *error);

typedef struct {
    BmodRun *run;
    BmodFitDirectory directory; /* the caller releases it, even if the claim fails */
    json_t *earlier_manifest;   /* of the fit that is being resumed, or NULL */
    BmodWords notes;            /* on what that fit lacked */
    bool is_done;               /* it lacks nothing, so there is no more to do */
} BmodStorage;

/* For a sampled run that has begun. If it is resumed, it takes up the draws of the fit at `path`. */
bool bmod_storage_claim(BmodStorage *storage, BmodRun *run, const char *path, bool force, BmodError *error);
bool bmod_storage_fill(const BmodStorage *storage, BmodProgress *progress, BmodError *error);
/* Commits a fit that was filled. Otherwise it keeps whatever was drawn or can be resumed, and adds that to
 * the error. */
bool bmod_storage_settle(BmodStorage *storage, bool is_filled, BmodError *error);
/* In place of that, from another thread, when the process must end in the middle of filling. */
void bmod_storage_give_up(const BmodStorage *storage, BmodError *error);

/* resume.c: gives the chains the draws that the directory holds, if they are of the same model. */
bool bmod_take_up_fit(BmodStorage *storage, BmodError *error);

#endif
