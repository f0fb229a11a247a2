/* analysis/study/held_out.h: the likelihood of a point, with the parameters of its own row or level summed or
 * integrated out. */
#ifndef BMOD_ANALYSIS_STUDY_HELD_OUT_H
#define BMOD_ANALYSIS_STUDY_HELD_OUT_H

#include "analysis/study/question.h"
#include "support/progress.h"

/* Where the points of a level share a discrete parameter, this asker then gives each given only those whose
 * power is above 0. The array must outlive it. */
void asker_hold_out(Asker *asker, const double *powers);

/* A study of the same fit whose likelihood lacks the predictors that have a distribution only so that their
 * gaps can be filled. They are added to `unscored`. Without any, it is the study itself. */
Study *study_of_outcomes(Study *study, BmodWords *unscored);

/* The same points. If a program's log_lik only repeats its model block, they are taken from that block. */
const Question *points_from_terms(const Question *points);
/* False for a log_lik whose elements do not add up to the likelihood, so that only one at a time can be left
 * out. */
bool points_add_up(const Question *points);

/* A parameter of which no point depends on more than one level. A row may be a level. */
typedef struct {
    const char *parameter;
    int64_t n_levels;
    const int64_t *levels;    /* of each point, from 0; negative if it has none */
    const int64_t *n_members; /* of each level */
} Ownership;

typedef LIST(Ownership) Ownerships;

/* Those with most levels come first. */
Ownerships points_ownerships(const Question *points);

/* Gives, at a draw, the likelihood of some points with that parameter integrated out, each given the other
 * points of its level. It is NaN where the integral does not settle. */
typedef struct Integrator Integrator;

/* `wanted` has the points. It lives as long as the study. NULL if the parameter's prior has no rule. */
Integrator *integrator_new(const Question *points, const Ownership *ownership, const int64_t *wanted,
                           int64_t count);
/* Of one draw on one core: seconds, very roughly, and never from a clock. Infinite if it fails there. */
double integrator_cost(const Integrator *integrator);
/* On all cores. The values of one point follow one another, `stride` after those of the last. */
bool integrator_run(const Integrator *integrator, const int64_t *draws, int64_t n_draws, double *series,
                    int64_t stride, BmodProgress *progress);

#endif
