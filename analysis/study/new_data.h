/* analysis/study/new_data.h: the data of a prediction. All that new files do not give, and every reduction
 * and level, is taken from the fit. Rows whose outcome is missing are kept, with a stand-in for it. */
#ifndef BMOD_ANALYSIS_STUDY_NEW_DATA_H
#define BMOD_ANALYSIS_STUDY_NEW_DATA_H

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

/* These two are NULL on failure. The second has the fitted rows alone, as `model` lays them out. */
BmodData *new_data_load(Study *study, TypedModel *model, const NewData *request, BmodError *error);
BmodData *new_data_relaid(Study *study, const TypedModel *model, BmodError *error);

bool new_data_is_short(const BmodData *data);
/* Whether a data variable's values come from new files or settings, and not from the fit. */
bool new_data_gives(const BmodData *data, const char *variable);
/* Whether the size of that name counts rows or levels that the fit did not have. */
bool new_data_extends(const BmodData *data, const char *size);
/* If so, gives the position from 0 that each of them had in the fit, or -1. */
bool new_data_positions(const BmodData *data, const char *size, int64_t *positions, int64_t count);

/* grid.c */
/* Whether that is a column on the left of a `~`. */
bool data_observes(const BmodData *data, const char *name);
/* The columns that the likelihood's rows take from a table, outcomes aside. */
BmodWords data_predictors(Arena *arena, const BmodData *data);
/* NULL for a number. */
const TextSet *predictor_levels(const BmodData *data, const char *name);
/* Gives `data` the grid's columns in place of files. */
bool grid_make(BmodData *data, const TypedModel *model, Grid *grid, BmodError *error);

#endif
