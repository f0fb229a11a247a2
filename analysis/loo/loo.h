/* analysis/loo/loo.h: how well a fit would predict each point if that point were left out (Vehtari, Gelman
 * and Gabry 2017). */
#ifndef BMOD_ANALYSIS_LOO_LOO_H
#define BMOD_ANALYSIS_LOO_LOO_H

#include "analysis/study/question.h"
#include "analysis/study/scales.h"

/* A sum over points, and its standard error, which is NaN with one point. */
typedef struct {
    double estimate, se;
} LooTotal;
LooTotal loo_total(const double *values, int64_t count);

typedef struct {
    const char *name;
    const Question *question; /* the ASK_POINTWISE one, or NULL for draws with log_lik columns */
    const Question *rounded;  /* where that only weighs the draws, the one that scores the points; or NULL */
    const char *note;         /* a sentence that says so */
    int64_t n_points, n_draws;
    bool is_exact, is_unmixed;
    const char *const *column_names; /* of the points, where there is no question */

    /* For each point. */
    double *elpd_loo, *p_loo, *elpd_waic, *p_waic;
    /* -INFINITY where the result is exact, and NaN where the tail could not be fitted. */
    double *pareto_k;

    LooTotal total_elpd_loo, total_p_loo, total_elpd_waic, total_p_waic;
    double k_threshold;   /* falls from 0.7 when there are few draws */
    int64_t n_unreliable; /* points whose k is above that, or NaN */
    BmodWords warnings;   /* whole sentences, which name the fit and the points */
} Loo;

/* These are NULL on failure. The result lives as long as the argument. */
Loo *study_loo(Study *study, BmodError *error);
/* On the scale that it shares with other fits. */
Loo *study_loo_on(Study *study, Scale scale, BmodError *error);
/* From columns log_lik.1, log_lik.2... */
Loo *draws_loo(const BmodDraws *draws, const char *name, BmodError *error);

/* "row 12", "y, row 12" or "log_lik[12]". */
const char *loo_point_name(Arena *arena, const Loo *loo, int64_t point);

#endif
