/* analysis/loo/loo.h: how well a fit would predict each point if that point were left out (Vehtari, Gelman
 * and Gabry 2017). */
#ifndef BMOD_ANALYSIS_LOO_LOO_H
#define BMOD_ANALYSIS_LOO_LOO_H

#include "analysis/loo/split.h"
#include "analysis/study/scales.h"

/* A sum over points, and its standard error, which is NaN with one point. */
typedef struct {
    double estimate, se;
} LooTotal;

/* How a point was scored. */
typedef enum { BY_WEIGHTS, BY_STATES, BY_INTEGRAL, BY_REFIT, N_LOO_METHODS } LooMethod;

typedef struct {
    Arena *arena;
    const char *name;
    const Question *question; /* the ASK_POINTWISE one, or NULL for draws with log_lik columns */
    const Question *rounded;  /* where that only weighs the draws, the one that scores the points; or NULL */
    const char *note;         /* a sentence that says so */
    int64_t n_points, n_draws;
    bool is_exact, is_unmixed;
    bool has_walls;                  /* see walls.h */
    const char *const *column_names; /* of the points, where there is no question */

    bool *is_shared;    /* with the other fits, for each of the question's points; NULL if all are */
    BmodWords unscored; /* the predictors that the model gives a distribution */
    const Split *split; /* NULL where one point at a time is left out */

    bool has_weights; /* other than 0 and 1 */
    /* NULL, or how many observations each of the question's points stands for. Its scores are their sums. */
    const double *counts;

    /* For each point. */
    int64_t *places; /* among those of the question and the split */
    double *elpd_loo, *p_loo, *elpd_waic, *p_waic;
    /* Of the fit's own draws, however the point was scored in the end. -INFINITY where they are exact, and
     * NaN where the tail could not be fitted. */
    double *pareto_k;
    LooMethod *methods;
    bool *is_unreliable; /* its k is above the threshold or NaN, and it has not been mended */

    LooTotal total_elpd_loo, total_p_loo, total_elpd_waic, total_p_waic;
    double k_threshold; /* falls from 0.7 when there are few draws */
    int64_t n_unreliable, n_scored[N_LOO_METHODS];
    int64_t n_refits, n_divergent_refits;
    BmodWords integrated; /* the parameters that were integrated out */
    const char *remedy;   /* a sentence on why points are left unreliable, or NULL */
    BmodWords doubts;     /* of the fit's draws */
    BmodWords warnings;   /* those and the rest: whole sentences, which name the fit and the points */
} Loo;

/* These only weigh the draws: see mending.h for the rest. They are NULL on failure. The result lives as long
 * as the argument. */
Loo *study_loo(Study *study, BmodError *error);
/* On the scale that it shares with other fits. */
Loo *study_loo_on(Study *study, Scale scale, BmodError *error);
/* From columns log_lik.1, log_lik.2... */
Loo *draws_loo(const BmodDraws *draws, const char *name, BmodError *error);

/* "row 12", "y, row 12" or "log_lik[12]". */
const char *loo_point_name(Arena *arena, const Loo *loo, int64_t point);

/* Of a value for each point. */
LooTotal loo_total(const Loo *loo, const double *values);

/* The rest is for the files of this folder. */

#define LOO_OUT_OF_REACH \
    "Their refits did not mix, as when a flat prior is all that a parameter has left, or did not reach " \
    "them within the work that --refits allows."

/* Threads may set different points at once. */
void loo_set_point(const Loo *loo, int64_t point, double elpd, LooMethod method, bool is_reliable);
/* Renews the totals and the warnings. */
void loo_conclude(Loo *loo);
/* Drops the other points, and concludes. */
void loo_keep_points(Loo *loo, const bool *is_kept);

#endif
