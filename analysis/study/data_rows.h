/* analysis/study/data_rows.h: where the values of a data variable stand in the user's table. */
#ifndef BMOD_ANALYSIS_STUDY_DATA_ROWS_H
#define BMOD_ANALYSIS_STUDY_DATA_ROWS_H

#include "runtime/data/data.h"

typedef struct {
    const void *table; /* NULL unless it has one value, or one item, for each of a table's rows */
    int64_t count;
    const struct DataVariable *variable;
} DataRows;

DataRows data_rows_of(const BmodData *data, const char *name);
/* The row's position from 1 in its table as that was first read. */
int64_t data_row_ordinal(DataRows rows, int64_t index);
bool data_row_is_missing(DataRows rows, int64_t index);
const char *data_column_name(DataRows rows);

#endif
