/* abi/rows.h: regrouping the rows of a likelihood once the data are known. `prepare` describes each row
 * by the values that the density needs of it, and gets back chunks of equally many weighted rows, where the
 * rows of a chunk are of one group.
 *
 * Rows of one group with the same key are merged. If rows have columns instead, whose only use is in squares
 * of linear forms, a group's matrix of columns is replaced by the triangular factor of its QR decomposition,
 * which gives the same sums of squares. */
#ifndef BMOD_ABI_ROWS_H
#define BMOD_ABI_ROWS_H

#include "abi/model.h"

typedef enum {
    BMOD_ROW_ORIGIN, /* an iteration of the loops that led to the row */
    BMOD_ROW_GROUP,
    BMOD_ROW_KEY,
    BMOD_ROW_COLUMN,
    BMOD_ROW_PARTS
} BmodRowPart;

/* Starts a table and returns its number. A chunk and each of its rows cost these many cycles, `branch_cost`
 * of a row's being under a branch. Every row must have as many origins and columns as the first, and its
 * first column must be 1. */
int64_t bmod_rt_rows_begin(BmodContext *context, double chunk_cost, double row_cost, double branch_cost);
void bmod_rt_rows_add(BmodContext *context, int64_t table, int64_t part, double value);
void bmod_rt_rows_next(BmodContext *context, int64_t table);
/* Returns the cycles that an evaluation saves, which may be negative. */
double bmod_rt_rows_end(BmodContext *context, int64_t table);

int64_t bmod_rt_rows_chunks(BmodContext *context, int64_t table);
int64_t bmod_rt_rows_per_chunk(BmodContext *context, int64_t table);
/* Field 0 is the weight, then come the origins, then the columns. With columns, a chunk's weight is in its
 * first row. */
double bmod_rt_rows_get(BmodContext *context, int64_t table, int64_t chunk, int64_t row, int64_t field);

#endif
