/* analysis/prediction/averages.h: expected values averaged over rows, in each draw. The rows are those of a
 * grid or of a cohort, and fall into cells. Only the cells' draws are kept, so memory does not grow with rows
 * times draws. */
#ifndef BMOD_ANALYSIS_PREDICTION_AVERAGES_H
#define BMOD_ANALYSIS_PREDICTION_AVERAGES_H

#include "analysis/prediction/cells.h"
#include "analysis/prediction/strands.h"

typedef struct {
    Prediction *prediction;
    Grid grid; /* the caller gives it axes or a shift, and moves it between averages */
    Cells cells;
    /* Set by the first average. */
    Strands strands;
    const char *
        *broken; /* for each cell, NULL or a relation that one of its rows has broken in any average */
    const Question *latest;
} Averager;

/* Opens the request's cohort, if it asks for an average. */
bool averager_open(Averager *averager, Prediction *prediction, BmodError *error);
/* The averages, or with `slope_along` those of the derivatives, by strand, cell and draw. NULL on failure. */
double *averager_run(Averager *averager, const char *slope_along, BmodError *error);

/* Gives the prediction the keys of the cells and strands, and its notes. */
void averager_introduce(const Averager *averager);
/* A row whose places are `first`, then those of the cell and of the strand. */
void averager_add_row(const Averager *averager, const Place *first, int n_first, int strand, int64_t cell,
                      double *draws);
static inline double *averager_series(const Averager *averager, double *averages, int strand, int64_t cell) {
    return averages + (strand * averager->cells.count + cell) * averager->prediction->study->n_draws;
}
/* Names the rows that the data do not identify, and fails if no other is left. */
bool averager_check_identified(const Averager *averager, BmodError *error);

/* Fills in a prediction that is along predictors, or averaged, or both. */
bool list_averages(Prediction *prediction, BmodError *error);

#endif
