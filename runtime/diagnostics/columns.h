/* runtime/diagnostics/columns.h: a table for the terminal, with names at the left and cells aligned right. */
#ifndef BMOD_RUNTIME_DIAGNOSTICS_COLUMNS_H
#define BMOD_RUNTIME_DIAGNOSTICS_COLUMNS_H

#include "support/words.h"

#include <stdio.h>

typedef struct {
    const char *name;
    BmodWords cells;
} BmodTableRow;

/* Set the first two, and leave the rest zero. */
typedef struct {
    Arena *arena;
    const char *corner; /* the heading of the names */
    BmodWords headings;
    LIST(BmodTableRow) rows;
    LIST(int) ranks; /* of the columns, as bmod_table_spare gives them; else 0 */
} BmodTable;

/* A row that gets no cells is a note, and may be of any width. */
void bmod_table_row(BmodTable *table, const char *name);
/* Adds to the latest row. The first row to reach a column gives its heading. */
void bmod_table_cell(BmodTable *table, const char *heading, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A terminal that is too narrow does without the latest cell's column. Those of rank 1 go first, together. */
void bmod_table_spare(BmodTable *table, int rank);

/* A number from its logarithm, so that one beyond the range of a double is still shown, with fewer digits. */
const char *bmod_exp_text(Arena *arena, double logarithm, int digits);

/* Nothing if there are no rows. */
void bmod_table_print(const BmodTable *table, FILE *out);

#endif
