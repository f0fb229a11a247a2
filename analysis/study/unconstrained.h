/* analysis/study/unconstrained.h: a study's draws as points of the sampler's density. */
#ifndef BMOD_ANALYSIS_STUDY_UNCONSTRAINED_H
#define BMOD_ANALYSIS_STUDY_UNCONSTRAINED_H

#include "analysis/study/study.h"
#include "runtime/sampler/subspace.h"

bool study_unconstrained_draws(Arena *arena, Study *study, BmodRows *points, BmodError *error);

/* Room for the parameters, as bmod_unconstrain reads them. After study_count_parameters. */
double *study_parameter_room(Arena *arena, const Study *study, const BmodInstance *instance);

/* The place of a column among the parameters; negative if it is no parameter. After the same. */
int64_t study_parameter_place(const Study *study, int column);

#endif
