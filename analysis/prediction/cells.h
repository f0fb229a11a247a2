/* analysis/prediction/cells.h: the sets of rows that are averaged together, and each row's share. */
#ifndef BMOD_ANALYSIS_PREDICTION_CELLS_H
#define BMOD_ANALYSIS_PREDICTION_CELLS_H

#include "analysis/prediction/table.h"
#include "analysis/study/cohort.h"

typedef struct {
    int64_t count;
    int n_keys;
    Place *places;      /* cell after cell */
    int64_t n_rows;     /* that an outcome must have */
    int64_t n_averaged; /* of a cohort's rows */
    int64_t *starts;    /* of each cell's terms, and the end of the last */
    /* A term is one of an outcome's values, and its share of the cell. Within a cell their positions rise. */
    int64_t *positions;
    double *shares;
} Cells;

/* Of an outcome's values. */
double cell_average(const Cells *cells, int64_t cell, const double *values);

Place axis_place(const GridAxis *axis, int64_t position);

/* Both need the grid's data to have been loaded. The first has a cell for each point. The second has one for
 * each combination of the `by` columns that a row with some weight has. `weights` may be NULL. */
Cells cells_of_grid(Arena *arena, const Grid *grid);
bool cells_of_cohort(const Cohort *cohort, const Outcome *outcome, BmodWords by, const Column *weights,
                     Cells *cells, BmodError *error);

/* For each of the cohort's rows, its position among the outcome's values, or -1 if a lag leaves it none. */
int64_t *cohort_positions(const Cohort *cohort, const Outcome *outcome);

#endif
