/* analysis/loo/standings.h: several fits, ranked by how well they predict points that were left out. */
#ifndef BMOD_ANALYSIS_LOO_STANDINGS_H
#define BMOD_ANALYSIS_LOO_STANDINGS_H

#include "analysis/loo/mending.h"

typedef struct {
    int rank;                 /* 0 for the highest elpd_loo */
    LooTotal difference;      /* its elpd_loo less that of the best fit */
    LooTotal waic_difference; /* its elpd_waic less that of the same fit */
    double weight;            /* in the mixture of the fits that predicts best (stacking) */
} LooStanding;

/* One for each, in the order given. NULL unless all are about the same points. */
LooStanding *loo_compare(Arena *arena, Loo *const *loos, int count, BmodError *error);

/* Whether a ranking may rest on its score. */
static inline bool loo_is_sound(const Loo *loo) { return !loo->n_unreliable && !loo->is_unmixed; }

int loo_with_rank(const LooStanding *standings, int rank);
/* A sentence on the best two of two or more. */
const char *loo_verdict(Arena *arena, Loo *const *loos, const LooStanding *standings);

typedef struct {
    Arena *arena;
    int count;
    Loo **loos; /* in the order given */
    const LooStanding *standings;
    BmodWords warnings;
    BmodWords notes;    /* on all the fits, and on each */
    const char *caveat; /* on what could not be checked, or NULL */
} Comparison;

typedef struct {
    SplitRequest split;
    Mending mending;
    bool only_weighs; /* and mends no point */
} CompareRequest;

/* What is wrong with it, in the words of the command's options; or NULL. */
const char *compare_request_conflict(const CompareRequest *request);

bool compare_fits(Arena *arena, const BmodFit *const *fits, int count, const CompareRequest *request,
                  Comparison *comparison, BmodError *error);

/* The greatest Pareto k; -INFINITY if all points are exact. */
double loo_worst_k(const Loo *loo);

#endif
