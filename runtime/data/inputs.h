/* runtime/data/inputs.h: CSV and JSON files, and values in memory, to columns. Knows nothing of models, so
 * any reader of tables may use it. */
#ifndef BMOD_RUNTIME_DATA_INPUTS_H
#define BMOD_RUNTIME_DATA_INPUTS_H

#include "abi/source.h"
#include "runtime/data/column.h"

#include <stdio.h>

#define RECORD_KEY "_read_with"

typedef enum {
    READ_NOTHING,
    READ_NUMBERS, /* cells that are not numbers are kept as text */
    READ_TEXT,    /* every cell of a CSV file keeps its spelling */
} ReadMode;

/* A name that a file holds, whether or not it was read. */
typedef struct {
    const char *name, *path;
    bool is_csv;
} Heading;

typedef struct {
    Arena *arena;
    const char *encoding;        /* NULL for UTF-8 */
    const char *fitted_encoding; /* without that: the one to use if a file is not UTF-8 */
    /* Which names are worth reading. NULL reads all, as numbers. */
    ReadMode (*mode_of)(const void *context, const char *name, bool is_csv);
    /* Makes the values that the user declared to be codes missing. May be NULL. */
    void (*forget_codes)(const void *context, Column *column);
    const void *context;
    Marks marks;
    bool names_rows; /* the first column is read as text, even if it has no header */
    int grid_width;  /* if not 0, a file is CSV with no header, and its columns are named 1, 2, ... */

    LIST(Column *) columns;
    LIST(Table *) tables;
    LIST(Heading) headings;
    TextSet record; /* of a file that is a fit's copy of its data; see record.h */
} Inputs;

/* Adds a CSV or JSON file; "-" is standard input. cells.h turns a column that holds text into numbers. */
bool inputs_read(Inputs *inputs, const char *path, BmodError *error);
bool inputs_read_source(Inputs *inputs, const BmodSource *source, BmodError *error);
/* Frees the cells. All else is in the arena. */
void inputs_release(Inputs *inputs);

/* For the readers of each format. */
ReadMode inputs_mode(const Inputs *inputs, const char *name, bool is_csv);
Column *inputs_add_column(Inputs *inputs, const char *name, const char *path);
Table *inputs_add_table(Inputs *inputs, const char *path, int64_t n_rows);
/* The one for arrays of that length, which it adds if need be. */
Table *inputs_table_of_arrays(Inputs *inputs, const char *path, int group, int64_t n_rows);
void inputs_finish_column(const Inputs *inputs, Column *column);
void inputs_forget_codes(const Inputs *inputs, Column *column);
bool inputs_read_json(Inputs *inputs, FILE *in, const char *path, BmodError *error);
bool inputs_read_json_text(Inputs *inputs, const char *json, const char *path, BmodError *error);
bool inputs_read_csv(Inputs *inputs, FILE *in, const char *path, BmodError *error);

#endif
