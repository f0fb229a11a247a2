/* runtime/fit/run.h: making a fit. It needs no directory; runtime/fit/storage.h gives it one.
 *
 *     bool ok = bmod_run_begin(&run, instance, &plan, error) && !bmod_run_chains(&run, 1, progress, error);
 *     ...
 *     bmod_fit_free(run.fit);
 */
#ifndef BMOD_RUNTIME_FIT_RUN_H
#define BMOD_RUNTIME_FIT_RUN_H

#include "runtime/fit/chain_file.h"
#include "runtime/fit/columns.h"
#include "runtime/fit/fit.h"
#include "runtime/fit/plan.h"
#include "runtime/sampler/modes/findings.h"
#include "support/progress.h"

typedef struct BmodChainOutcome {
    int64_t n_warmup, thin, n_gradients;
    double step;
    const char *metric;
    int rank;
    int64_t n_recentred, n_whitened;
    BmodFindings findings;
    BmodRejections rejections;
    BmodUnsolved unsolved;        /* after warm-up */
    bool was_tuned;               /* so it has files */
    bool warmed_up_again;         /* it had draws, but no checkpoint */
    const char *checkpoint_fault; /* what was wrong with the file of them, or NULL */
    bool failed, could_not_write;
    BmodError error;

    /* What its files hold beside the draws. A chain in memory has them only after bmod_run_keep_inputs. */
    const char *settings_comments, *tuning_comments, *timing_comments;
    Bytes checkpoints;
} BmodChainOutcome;

typedef struct {
    const BmodInstance *instance;
    BmodPlan plan; /* with nothing left to choose */
    BmodFit *fit;  /* whose arena holds what follows */
    BmodStart start;
    BmodColumns columns;
    bool is_muted;         /* drops what the model prints in its chains */
    BmodChainFile **files; /* one for each chain, in the fit's home; NULL in memory */
} BmodRun;

/* Makes the fit, which the caller frees even if this fails. An exact one is then complete, and any other has
 * its columns. */
bool bmod_run_begin(BmodRun *run, const BmodInstance *instance, const BmodPlan *plan, BmodError *error);
/* Samples those that are not exact, all on the threads of the first one's plan. Returns the first that failed
 * or was cancelled, or NULL. */
const BmodRun *bmod_run_chains(const BmodRun *runs, int count, BmodProgress *progress, BmodError *error);

/* The rest is for the files of this folder. */

bool bmod_run_add_chains(const BmodRun *run, BmodError *error);
/* Puts the chains' outcomes in the manifest, and in the fit's warnings. */
void bmod_run_record(const BmodRun *run, bool is_complete);
/* Opens a chain's file, and writes its comments, its header and the draws that it has. */
void bmod_chain_file_begin(Arena *arena, BmodChainFile *file, const BmodDraws *draws,
                           const BmodChainDraws *chain, const BmodChainOutcome *outcome);

#endif
