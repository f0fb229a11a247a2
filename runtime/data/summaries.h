/* runtime/data/summaries.h: a spreadsheet's rows of totals, means and the like, which would pass for
 * observations. Such a row says what it is, and its numbers agree. */
#ifndef BMOD_RUNTIME_DATA_SUMMARIES_H
#define BMOD_RUNTIME_DATA_SUMMARIES_H

#include "runtime/data/inputs.h"

/* Those from STATISTIC_COUNT on have names that people and levels have too: Max, N. */
typedef enum {
    STATISTIC_NONE,
    STATISTIC_TOTAL,
    STATISTIC_MEAN,
    STATISTIC_MEDIAN,
    STATISTIC_SD,
    STATISTIC_VARIANCE,
    STATISTIC_SE,
    STATISTIC_COUNT,
    STATISTIC_MIN,
    STATISTIC_MAX,
    N_STATISTICS
} Statistic;

typedef struct {
    int64_t index;
    Statistic statistic;
} LabelledRow;

typedef LIST(LabelledRow) LabelledRows;

/* What a cell may say of the rest of its row, as "Std. dev." and "North total" do. */
Statistic statistic_named(const char *text, size_t length);

/* Fails if the table has such rows. */
bool table_check_summaries(const Inputs *inputs, const Table *table, LabelledRows labelled, BmodError *error);

#endif
