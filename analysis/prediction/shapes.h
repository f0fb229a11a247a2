/* analysis/prediction/shapes.h: what a short-form model has that is worth a figure. Results belong to the
 * study. */
#ifndef BMOD_ANALYSIS_PREDICTION_SHAPES_H
#define BMOD_ANALYSIS_PREDICTION_SHAPES_H

#include "analysis/study/study.h"

/* The columns along which it has effects; none for the block form. */
BmodWords study_predictors(Study *study);
/* 0 for a number. */
int64_t study_count_levels(Study *study, const char *predictor);
/* The same, but a number with no slope, such as a code, counts its values. */
int64_t study_count_values(Study *study, const char *predictor);

typedef struct {
    const char *names[2];
} ColumnPair;

typedef LIST(ColumnPair) ColumnPairs;

/* The predictors that the likelihood multiplies together, or that index one parameter. Groups are left out.
 */
ColumnPairs study_interactions(Study *study);

/* Whether the fitted rows are like a table of counts: rows with equal predictors are usual, and each has
 * another value of the outcome. */
bool study_lists_values(Study *study, const char *outcome);

bool study_is_right_censored(Study *study);

typedef struct {
    const char *time; /* a column, or "row" */
    double first, last;
    const char *other; /* a predictor whose future values a forecast needs, or NULL */
} Series;

/* False unless the model has lags, or uses `row` as a number. */
bool study_series(Study *study, Series *series);

typedef struct {
    int64_t count;
    double *times, *values;
} History;

/* The outcome's fitted values at the last `most` times; none unless it is a column of numbers. */
History series_history(Study *study, const Series *series, const char *outcome, int64_t most);

#endif
