/* analysis/study/cohort.h: the rows that an average is taken over: the fitted ones, or those of a user's
 * file, with any --set values in place of their own. A cohort belongs to its study. */
#ifndef BMOD_ANALYSIS_STUDY_COHORT_H
#define BMOD_ANALYSIS_STUDY_COHORT_H

#include "analysis/study/grid.h"

typedef struct Cohort {
    Study *study;
    BmodData *given;    /* the files and settings as they were read */
    bool is_new;        /* there are files */
    const Table *table; /* whose kept rows are the cohort's; NULL if every column is a single value */
    int64_t count;
    int64_t rows_before; /* that the number `row` has counted */

    /* Set by the first grid that uses it. Rows that the model cannot tell apart are predicted once. */
    Rows predicted;  /* in `table` */
    int64_t *places; /* for each of the cohort's rows, its position among those; NULL if none is merged */
} Cohort;

/* `extras` are columns to read from the files although the model may not need them. NULL on failure. */
Cohort *cohort_open(Study *study, const NewData *rows, BmodWords extras, BmodError *error);

/* One of the model's columns or of the extras, as a single value or in the cohort's table. NULL if there is
 * none. */
const Column *cohort_find(const Cohort *cohort, const char *name);
/* The same, but it fails for that, for a matrix and for a missing value. */
const Column *cohort_column(const Cohort *cohort, const char *name, BmodError *error);

static inline int64_t cohort_row(const Cohort *cohort, int64_t index) {
    return cohort->table ? rows_at(cohort->table->kept, index) : 0;
}

/* The first of each set of rows in which the columns agree. `*places` gets, for each of `rows`, the position
 * of its own among those. */
Rows distinct_rows(Arena *arena, Rows rows, const Column *const *columns, int n_columns, int64_t **places);

/* scenario.c. The part of grid_make that is for a grid with a cohort. */
bool cohort_fill(BmodData *data, Grid *grid, BmodError *error);

#endif
