/* analysis/study/grid.h: rows that bmod makes for a prediction, in place of a user's file. */
#ifndef BMOD_ANALYSIS_STUDY_GRID_H
#define BMOD_ANALYSIS_STUDY_GRID_H

#include "analysis/study/question.h"
#include "runtime/data/column.h"

/* What stands for the factors that have hierarchical priors, unless a level is chosen. */
typedef enum {
    GROUPS_USUAL,      /* for a request alone: whichever of the others suits it */
    GROUPS_TYPICAL,    /* one whose parameters are at the centres of their priors */
    GROUPS_POPULATION, /* the mean over all that those priors could give */
    GROUPS_FITTED,
} GroupChoice;

/* The values that one predictor takes. */
typedef struct {
    const char *column;
    int64_t count;
    const double *values;      /* NULL for a factor */
    const char *const *levels; /* NULL for a number */
} GridAxis;

typedef LIST(GridAxis) GridAxes;

/* Its points are the combinations of its axes' values, the last fastest.
 *
 * Without a cohort there is a row for each point, in which the other predictors are held at typical values.
 * Those rows are repeated for each group, which is one choice of levels for the factors that are averaged
 * over. With a cohort, the rows are the cohort's own, all moved to one point. */
typedef struct Grid {
    GridAxes axes;
    GroupChoice choice;
    struct Cohort *cohort; /* see cohort.h */
    int64_t point;
    const char *shifted; /* a number along which the cohort's slope is taken, or NULL */
    double shift;        /* what is added to it */

    /* Set when the data are loaded. */
    int64_t n_groups;
    const char
        *held; /* the other predictors' values in words, or with a cohort the groups' names; may be empty */
    struct Groups *groups; /* see groups.h */
} Grid;

/* axes.c */
typedef struct {
    double mean, sd, least, greatest;
    bool has_two_values;
} ColumnSpread;

/* Of that position in each of the kept rows. */
ColumnSpread column_spread(const Column *column, int64_t position);

typedef enum {
    SPAN_RANGE, /* enough values of a number to draw a curve through */
    SPAN_FEW,   /* its mean, and a standard deviation either side */
} Spacing;

/* The axis of a predictor: the `given` values if there are any, else the levels of a factor or values of a
 * number. Fails unless the model has such a predictor. */
bool axis_span(const Study *study, const char *column, BmodWords given, Spacing spacing, GridAxis *axis,
               BmodError *error);
/* Whether a predictor is a number with values between its own: not a factor, a code or a yes and no. */
bool predictor_has_slope(const Study *study, const char *column);
int64_t axes_count_points(GridAxes axes);
/* The position from 0 on one of the axes at that point. */
int64_t axes_position(GridAxes axes, int axis, int64_t point);

/* predictors.c */
/* Whether that is a column on the left of a `~`. */
bool data_observes(const BmodData *data, const char *name);
/* Whether the missing cells of that column are parameters; with NULL, of any column. */
bool data_imputes(const BmodData *data, const char *name);
/* Whether a row reads that column of an earlier one; with NULL, anything of it. */
bool data_lags(const BmodData *data, const char *name);
/* The columns that the likelihood's rows take from a table, outcomes aside. */
BmodWords data_predictors(Arena *arena, const BmodData *data);
/* The columns that have one value for each level of some factor. */
BmodWords data_level_predictors(Arena *arena, const BmodData *data);
/* NULL for a number. */
const TextSet *predictor_levels(const BmodData *data, const char *name);
bool predictor_is_int(const BmodData *data, const TypedModel *model, const char *column);
/* Whether the model compares it with numbers for equality, and if so asked, does nothing else with it. */
bool predictor_is_matched(const BmodData *data, const char *name, bool and_nothing_else);

/* grid.c */
/* Gives `data` the grid's columns in place of files. */
bool grid_make(BmodData *data, const TypedModel *model, Grid *grid, BmodError *error);
/* The columns that its rows need, apart from the predictors of groups. */
BmodWords grid_row_columns(const BmodData *data, const Grid *grid);
/* Makes it the want's only column, shaped like `like` but with the rows of `table`. */
Column *grid_new_column(BmodData *data, const char *name, const Table *table, const Column *like);
/* Always false. For a predictor of the groups that cannot vary. */
bool grid_refuse_level_predictor(const char *column, BmodError *error);

#endif
