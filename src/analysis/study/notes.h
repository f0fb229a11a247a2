/* analysis/study/notes.h: the functions of stdlib/questions.bmod that are written in C. */
#ifndef BMOD_ANALYSIS_STUDY_NOTES_H
#define BMOD_ANALYSIS_STUDY_NOTES_H

#include "runtime/model.h"

int64_t bmod_rt_is_laying_out_rng(BmodContext *context);
int64_t bmod_rt_first_wanted_rng(BmodContext *context, int64_t subject);
int64_t bmod_rt_last_wanted_rng(BmodContext *context, int64_t subject);
/* With a negative subject, the key is a position in the answer. */
int64_t bmod_rt_take_value_rng(BmodContext *context, int64_t subject, double key, double value);
int64_t bmod_rt_take_element_rng(BmodContext *context, int64_t subject, double key, double observed,
                                 double weight);
int64_t bmod_rt_take_point_rng(BmodContext *context, int64_t subject, double key);
/* The row with that key breaks one of Derived.relations. */
int64_t bmod_rt_take_gap_rng(BmodContext *context, int64_t relation, int64_t key);

#endif
