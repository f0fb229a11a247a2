/* analysis/prediction/table.h: a fit's predictions, a row for each value. Results belong to the study. */
#ifndef BMOD_ANALYSIS_PREDICTION_TABLE_H
#define BMOD_ANALYSIS_PREDICTION_TABLE_H

#include "analysis/prediction/categories.h"
#include "analysis/study/question.h"

typedef struct {
    const BmodDataOptions *data; /* new rows, or none for the fitted ones */
    bool mean, missing, new_levels, hdi;
    const char *along; /* a predictor, whose range then makes the rows */
    double mass;
    int64_t seed; /* negative: the fit's */
} PredictRequest;

typedef struct {
    const Categories *outcome;
    const char *level;                               /* along a factor; else NULL */
    double place;                                    /* the row's number, or the predictor's value */
    double observed, mean, sd, lower, median, upper; /* NaN where there is none */
    int64_t slot;                                    /* in the question's answer */
    bool is_identified;
} PredictedRow;

typedef struct {
    Study *study;
    PredictRequest request;
    Question *question; /* NULL along a predictor */
    PredictedRow *rows;
    int64_t n_rows;
    const char *caveat;                   /* a warning that the fit is incomplete, or NULL */
    BmodWords notes, footnotes, warnings; /* the first are best read before the rows */
} Prediction;

/* Lists the rows. Along a predictor, they have their means and intervals already. The prediction has its
 * caveat and notes even if this fails. */
bool prediction_begin(Prediction *prediction, Study *study, const PredictRequest *request, BmodError *error);
/* Gives any other rows their statistics. */
bool prediction_summarise(Prediction *prediction, BmodError *error);

/* A row's value is at its slot in `answer`. Draws count from 1 in each chain. Returning false ends the
 * visits. */
typedef bool PredictionVisitor(void *context, int64_t chain, int64_t draw, const double *answer);
/* In order. Not for a prediction along a predictor. */
bool prediction_each_draw(const Prediction *prediction, PredictionVisitor *visit, void *context,
                          BmodError *error);

#endif
