/* present/prediction/figure.h: predictions and effects, drawn. One key of the rows makes the axis, another
 * the colours, and any others the panels. */
#ifndef BMOD_PRESENT_PREDICTION_FIGURE_H
#define BMOD_PRESENT_PREDICTION_FIGURE_H

#include "analysis/prediction/table.h"
#include "present/plot/plot.h"

typedef struct {
    const PredictedRow *first, *end;
} RowRange;

/* The rows of the outcome that starts there. Past the last, there are none. */
RowRange outcome_rows(const Prediction *prediction, const PredictedRow *first);

/* "y by x and g" */
const char *prediction_title(const Prediction *prediction, RowRange rows);
/* What the values are: "Expected y", "Probability of y"... */
const char *prediction_quantity(const Prediction *prediction, const Strand *strand);

/* Adds panels for one outcome, and gives the figure a subtitle. */
void prediction_draw(Figure *figure, const Prediction *prediction, RowRange rows);
/* Of all the outcomes. */
Figure *prediction_figure(const Prediction *prediction);

#endif
