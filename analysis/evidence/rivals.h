/* analysis/evidence/rivals.h: several models of the same data, weighed by their evidence. */
#ifndef BMOD_ANALYSIS_EVIDENCE_RIVALS_H
#define BMOD_ANALYSIS_EVIDENCE_RIVALS_H

#include "analysis/evidence/evidence.h"

typedef struct {
    Study *study;
    Evidence evidence;
    double prior_probability, probability;
} Rival;

typedef struct {
    Arena *arena;
    Rival *items;
    int count;
    BmodWords warnings;
} Rivals;

/* The odds are the models' weights before the data; with none, they are equal. */
bool rivals_begin(Arena *arena, int count, const double *odds, int n_odds, Rivals *rivals, BmodError *error);
bool rivals_weigh(Rivals *rivals, Study *const *studies, BmodError *error);

/* The log of their Bayes factor, and its standard error. */
double rival_log_factor(const Rival *one, const Rival *other);
double rival_factor_error(const Rival *one, const Rival *other);

#endif
