/* analysis/study/points.h: the points of an ASK_POINTWISE question, and the data behind them. */
#ifndef BMOD_ANALYSIS_STUDY_POINTS_H
#define BMOD_ANALYSIS_STUDY_POINTS_H

#include "analysis/study/question.h"
#include "runtime/data/loader.h"

/* "row 12" or "y, row 12". */
const char *question_point_name(Arena *arena, const Question *question, int64_t point);

/* As question_each_series, for questions with the same points and draws. Their series follow one another. */
bool questions_each_series(const Question *const *questions, int count, SeriesVisitor *visit, void *context,
                           BmodError *error);

double data_element(const DataVariable *variable, int64_t index);

#endif
