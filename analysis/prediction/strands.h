/* analysis/prediction/strands.h: what a prediction gives of each outcome: one value, or one for each category
 * or time. */
#ifndef BMOD_ANALYSIS_PREDICTION_STRANDS_H
#define BMOD_ANALYSIS_PREDICTION_STRANDS_H

#include "analysis/prediction/table.h"

#include <math.h>

typedef LIST(Strand) Strands;

/* What a request for expected values asks of the question. */
Expectation requested_expectation(const PredictRequest *request);

/* Those of each outcome in turn, leaving out any that has no such expectation. Fails if none is left. */
bool strands_of(const Prediction *prediction, const Question *question, Strands *strands, BmodError *error);
/* Gives the prediction a last key for their categories or times, if they have any, and notes on their
 * numbers. */
void strands_introduce(Prediction *prediction, Strands strands);

/* The category or time to ask about. Strands for which it is the same are in one answer. */
static inline double strand_asked(const Strand *strand) {
    return isnan(strand->place.number) ? 1 : strand->place.number;
}

#endif
