/* analysis/prediction/scores.h: how well new rows' outcomes were predicted. */
#ifndef BMOD_ANALYSIS_PREDICTION_SCORES_H
#define BMOD_ANALYSIS_PREDICTION_SCORES_H

#include "analysis/prediction/table.h"

/* Gives each row of a file that has its outcome the log of its predictive density, on the data's own scale,
 * and notes their sum. Where that cannot be had, a note says why. */
void prediction_add_scores(Prediction *prediction);

#endif
