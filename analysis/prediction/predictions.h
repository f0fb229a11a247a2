/* analysis/prediction/predictions.h: each value of an answer, summarised over the draws. */
#ifndef BMOD_ANALYSIS_PREDICTION_PREDICTIONS_H
#define BMOD_ANALYSIS_PREDICTION_PREDICTIONS_H

#include "analysis/study/question.h"

/* As many draws as stand for an exact fit. */
enum { EQUALISED_DRAWS = 20000 };

/* All are NaN for a value that is NaN in some draw. */
typedef struct {
    double *mean, *sd, *median, *lower, *upper;
} Predictions;

/* The interval is central or, if `is_narrowest`, the HDI. An exact fit is equalised. The result belongs to
 * the study; NULL on failure. */
const Predictions *question_summarise(const Question *question, double mass, bool is_narrowest,
                                      BmodError *error);

/* The same for `count` series that have a value for each of the study's draws. */
const Predictions *series_summarise(Study *study, double *const *series, int64_t count, double mass,
                                    bool is_narrowest);

#endif
