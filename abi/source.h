/* abi/source.h: data that a caller holds in memory. They are copied as they are read, and pass the same
 * checks as a file's. This header stands alone, so that callers of the library can include it. */
#ifndef BMOD_ABI_SOURCE_H
#define BMOD_ABI_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

#define BMOD_MISSING_INT INT32_MIN

/* A column, an array or a single value. One of `reals`, `ints` and `texts` is set. */
typedef struct {
    const char *name;
    const double *reals;      /* NaN is missing */
    const int32_t *ints;      /* BMOD_MISSING_INT is missing */
    const char *const *texts; /* UTF-8, each read as a cell of a CSV file is; NULL is missing */

    /* For a factor: its levels in order, which `ints` number from 1. Those that never occur are dropped. */
    const char *const *levels;
    int n_levels;
    bool is_ordered; /* from lowest to highest, so that it can be an ordinal outcome */

    /* Outside a table: the shape. Rank 0 is a single value. */
    int rank;
    const int64_t *sizes;
    bool is_column_major; /* the first index is fastest, as in R; else the last, as in C */
} BmodValues;

/* What one file would hold: JSON text; a table, as a CSV file has; or else named arrays, as a JSON file has.
 */
typedef struct {
    const char *name; /* for messages, in place of a path; NULL for "the data" */
    const char *json;
    const BmodValues *values;
    int n_values;
    bool is_table;
    int64_t n_rows; /* of a table */
} BmodSource;

#endif
