/* analysis/study/grid.h: rows that bmod makes for a prediction, in place of a user's file. */
#ifndef BMOD_ANALYSIS_STUDY_GRID_H
#define BMOD_ANALYSIS_STUDY_GRID_H

#include "analysis/study/question.h"
#include "runtime/data/column.h"

/* Rows along one predictor, with the others held fixed. They are repeated for each group, which is one
 * choice of levels for the factors that have hierarchical priors. */
typedef struct Grid {
    const char *predictor;
    /* Set when the data are loaded. */
    int64_t count, n_groups;
    double *values;            /* NULL for a factor */
    const char *const *levels; /* NULL for a number */
    const char *held;
    struct Groups *groups; /* see groups.h */
} Grid;

/* Whether that is a column on the left of a `~`. */
bool data_observes(const BmodData *data, const char *name);
/* The columns that the likelihood's rows take from a table, outcomes aside. */
BmodWords data_predictors(Arena *arena, const BmodData *data);
/* NULL for a number. */
const TextSet *predictor_levels(const BmodData *data, const char *name);
/* Gives `data` the grid's columns in place of files. */
bool grid_make(BmodData *data, const TypedModel *model, Grid *grid, BmodError *error);

#endif
