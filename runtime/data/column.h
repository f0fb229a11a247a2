/* runtime/data/column.h: named values as a file holds them, before a model gives them a meaning. */
#ifndef BMOD_RUNTIME_DATA_COLUMN_H
#define BMOD_RUNTIME_DATA_COLUMN_H

#include "support/error.h"
#include "support/map.h"
#include "support/number.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { DATA_MAX_RANK = 8 };

/* A cell is a double: a number, a plain NaN for a missing value, or a NaN whose low bits number one of the
 * column's texts. So a column takes eight bytes a row whatever it holds. */
#define CELL_TEXT_TAG UINT64_C(0x7ffd000000000000)

static inline double cell_of_text(int text) {
    const uint64_t bits = CELL_TEXT_TAG | (uint32_t)text;
    double cell = 0;
    memcpy(&cell, &bits, sizeof cell);
    return cell;
}

/* -1 unless the cell is text. */
static inline int cell_text(double cell) {
    uint64_t bits = 0;
    memcpy(&bits, &cell, sizeof bits);
    return bits >> 32 == CELL_TEXT_TAG >> 32 ? (int)(uint32_t)bits : -1;
}

/* Text counts as its code, which is its number plus one. */
static inline double cell_number(double cell) { return cell_text(cell) >= 0 ? cell_text(cell) + 1 : cell; }

static inline bool cell_is_missing(double cell) { return isnan(cell) && cell_text(cell) < 0; }

/* A finite number, whole ones without an exponent, in a buffer of CELL_TEXT_MAX. Returns the end. */
enum { CELL_TEXT_MAX = NUMBER_TEXT_MAX + 1 };
char *cell_format(char *out, double value);

/* Some rows of a table, by index from 0. */
typedef struct {
    int64_t count;
    const int64_t *items; /* NULL for the first `count` */
} Rows;

static inline int64_t rows_at(Rows rows, int64_t i) { return rows.items ? rows.items[i] : i; }

/* From `index` on, rows of a table are consecutive rows of its file, starting at `row`. */
typedef struct {
    int64_t index, row;
} RowRun;

/* What tells whether the mark in 1,234 or 1.234 is decimal. A mark is '.', ',' or 0 for none. */
typedef struct {
    char stated;               /* by --decimal */
    char fitted;               /* that of the fit's files, for new data */
    bool fitted_groups;        /* in those, the other mark separated thousands */
    bool has_comma, has_point; /* as a decimal mark beyond doubt, in some column */
} Marks;

/* Columns that belong together row by row: a CSV file, or the arrays of one length in a JSON file. Their
 * likes in memory count as such. */
typedef struct {
    const char *path;
    bool is_csv;
    char separator;
    Marks marks;
    int64_t n_title_rows; /* skipped above the header, blank ones aside */
    int group;            /* JSON: the K of keys that are written "_tableK.name" */
    int64_t n_rows;
    LIST(RowRun) runs;
    const double *ordinals; /* if rows were dropped earlier, the position from 1 that each of these had */
    Rows kept;              /* all but those dropped for a missing value */
} Table;

/* The row's number as a spreadsheet shows it, or the element's position in a JSON array. */
int64_t table_file_row(const Table *table, int64_t index);
/* The position from 1 among the original data rows. */
int64_t table_ordinal(const Table *table, int64_t index);

/* The first number of some spelling in a column. */
typedef struct {
    const char *text; /* NULL if there is none */
    int64_t index;
    bool is_presumed; /* like 1.234, it does not prove its mark decimal */
} Sighting;

/* How the texts were written from which a column's numbers were read. */
typedef struct {
    const char *example; /* NULL if they were plain numbers */
    double value;        /* of the example */
    const char *unit;
    char mark;
    bool has_groups;
} Written;

typedef struct Column {
    const char *name; /* as the file spells it */
    const char *path;
    Table *table; /* NULL for a single value */
    int rank;
    int64_t sizes[DATA_MAX_RANK];
    int64_t count, capacity;
    double *cells;   /* the last index fastest */
    double *storage; /* from malloc; NULL if the cells are in an arena */
    /* A matrix that is made of other columns has these in place of cells. */
    LIST(const struct Column *) parts;
    double *gathered; /* where matrix_gather put their cells */
    TextSet texts;
    bool has_saved_levels; /* its texts come from a fit, whose draws depend on them just as they are */
    Sighting comma, point; /* the first number that was read with that decimal mark */
    Written written;
    bool has_spellings;
    TextSet spellings; /* of levels that are all numbers, which the cells then hold */
    TextSet order;     /* the levels that its source lists for a factor, which need not all occur */
    bool is_ordinal;   /* they run from lowest to highest */
    const char *fault; /* why the value cannot be used, should a model need it */
} Column;

void column_reserve(Column *column, int64_t capacity);

/* After the last push. */
void column_finish(Column *column);
/* Whether the cells of a finished column are aligned and padded as a model wants its arrays. */
bool column_is_padded(const Column *column);

static inline void column_push(Column *column, double cell) {
    if (column->count == column->capacity) column_reserve(column, 2 * column->capacity + 16);
    column->cells[column->count++] = cell;
}

/* A single value stands for every index. */
static inline double column_cell(const Column *column, int64_t index) {
    const int width = column->parts.count;
    if (width) return column->parts.items[index % width]->cells[index / width];
    return column->cells[column->rank ? index : 0];
}

/* Moves the cells of a matrix's parts end to end, into an array such as a model wants. */
void matrix_gather(Arena *arena, Column *matrix);
/* Whether they are all still there: a part may belong to a later matrix too. */
bool matrix_is_gathered(const Column *matrix);

/* The product of the sizes, or INT64_MAX if that overflows. */
int64_t shape_count(int rank, const int64_t *sizes);
bool column_has_missing(const Column *column);
/* The index of the first cell that holds the text of that number. */
int64_t column_first_of_text(const Column *column, int text);

/* Cells to a row. */
int64_t column_width(const Column *column);

/* The rows among `rows` in which none of the columns has a missing value. */
Rows complete_rows(Arena *arena, Rows rows, const Column *const *columns, int n_columns);

/* A user's text in quotes, cut short and with control characters escaped, for a message. */
const char *text_shown(Arena *arena, const char *text);
/* The same for a cell. */
const char *cell_shown(Arena *arena, const Column *column, int64_t index);

/* Fails with a message that starts with the file, row and column of cell `index`, or of the whole column
 * if that is negative. */
bool column_fail(const Column *column, int64_t index, BmodError *error, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
