/* analysis/study/notes.h: the functions of stdlib/questions.bmod that are written in C. */
#ifndef BMOD_ANALYSIS_STUDY_NOTES_H
#define BMOD_ANALYSIS_STUDY_NOTES_H

#include "abi/model.h"

int64_t bmod_rt_is_laying_out_rng(BmodContext *context);
int64_t bmod_rt_first_wanted_rng(BmodContext *context, int64_t subject);
int64_t bmod_rt_last_wanted_rng(BmodContext *context, int64_t subject);
/* With a negative subject, the key is a position in the answer. */
int64_t bmod_rt_take_value_rng(BmodContext *context, int64_t subject, double key, double value);
int64_t bmod_rt_take_element_rng(BmodContext *context, int64_t subject, double key, double observed,
                                 double weight);
int64_t bmod_rt_take_point_rng(BmodContext *context, int64_t subject, double key);
int64_t bmod_rt_take_observation_rng(BmodContext *context, int64_t subject, double key, double above,
                                     double at_most, double weight);
/* The row with that key breaks one of Derived.relations. */
int64_t bmod_rt_take_gap_rng(BmodContext *context, int64_t relation, int64_t key);
int64_t bmod_rt_is_given_rng(BmodContext *context, int64_t subject, double key);
double bmod_rt_asked_value_rng(BmodContext *context);

/* A conditional answer asks for the node of each discrete axis and the score of each continuous one. It tells
 * how many nodes an axis has, each row's prior weight there, and the log density of each given outcome. */
int64_t bmod_rt_given_node_rng(BmodContext *context, int64_t axis);
double bmod_rt_given_score_rng(BmodContext *context, int64_t row, int64_t axis);
int64_t bmod_rt_take_count_rng(BmodContext *context, int64_t axis, int64_t count);
int64_t bmod_rt_take_weight_rng(BmodContext *context, int64_t row, double weight);
int64_t bmod_rt_take_evidence_rng(BmodContext *context, int64_t subject, double key, double log_density);

#endif
