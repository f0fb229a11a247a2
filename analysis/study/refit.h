/* analysis/study/refit.h: a fit's model, sampled again without some of its points. */
#ifndef BMOD_ANALYSIS_STUDY_REFIT_H
#define BMOD_ANALYSIS_STUDY_REFIT_H

#include "analysis/study/question.h"
#include "support/progress.h"

typedef struct Refitter Refitter;

/* For the points of that ASK_POINTWISE question. It compiles once, and lives as long as the study. NULL on
 * failure. */
Refitter *refitter_new(const Question *points, BmodError *error);

/* Whether a power may lie between 0 and 1. If not, the points of a level tell of one another even given the
 * draws. */
bool refitter_tempers(const Refitter *refitter);
/* Of one refit on one core: seconds, very roughly, and never from a clock. */
double refitter_cost(const Refitter *refitter);
/* The same for the fit. */
double refitter_cost_of_fit(const Refitter *refitter);

typedef struct {
    const double *powers; /* of each point's likelihood: 0 leaves it out, and 1 keeps it */
    int64_t number;       /* chooses the random numbers */
    int n_threads;
    BmodProgress *progress; /* which may cancel it */
} RefitOrder;

typedef struct {
    Arena *arena;
    int64_t n_draws, n_parameters;
    double *draws; /* the parameters of each in turn, as questions take them */
    bool has_divergences, is_unmixed;
} Refit;

/* Threads may call this at once. The caller frees the refit's arena, also after a failure. */
bool refit_run(const Refitter *refitter, RefitOrder order, Refit *refit, BmodError *error);

/* The log likelihoods that `asker` gives to some points, in rising order, at each of the refit's draws. Those
 * of one point follow one another, `stride` after those of the last. */
bool refit_ask(const Refit *refit, Asker *asker, const int64_t *points, int64_t count, double *series,
               int64_t stride, BmodError *error);

#endif
