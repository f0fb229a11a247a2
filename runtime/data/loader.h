/* runtime/data/loader.h: what the files of this folder share while they follow a schema. */
#ifndef BMOD_RUNTIME_DATA_LOADER_H
#define BMOD_RUNTIME_DATA_LOADER_H

#include "runtime/data/data.h"
#include "runtime/data/inputs.h"

typedef LIST(const Column *) Columns;

/* A name that the model reads. */
typedef struct Want {
    const char *name;
    const char *header; /* what to look for: the name, unless --bind says otherwise */
    ReadMode mode;
    bool is_matrix; /* may be made of columns NAME.1, NAME.2, ... */
    bool is_square; /* may be a whole file */
    bool is_exact;  /* letter case and spaces matter */
    bool is_bound;
    bool is_stood_in; /* an outcome that the data lack, and that is one missing value instead */
    bool is_row;      /* the number `row`, which no file holds unless --bind says so */
    LIST(const char *) bound_parts;
    const char *setting; /* the value of --set */
    const struct Want
        *unbound;        /* if the binding is a fit's: the want without it, for files that lack its header */
    bool shuns_own_name; /* as that fit did, so only a fit's copy of its data is read without the binding */
    Columns found;       /* one for each file that has it; --set overrides them all */
} Want;

/* What a model can read: some rows of a column, in a shape. A text cell reads as its number plus one. */
typedef struct DataVariable {
    const char *name;
    const Column *column;
    Rows rows;
    int rank;
    int64_t sizes[DATA_MAX_RANK];
    bool is_coded;           /* else text is an error */
    bool is_in_table;        /* a saved copy must stay beside the other columns of its table */
    const Column *with_gaps; /* for a prediction: the column before its missing values were filled in */
} DataVariable;

typedef LIST(DataVariable) DataVariables;

/* The meaning of the positions 1 to `size`. */
typedef struct {
    const char *size;
    const char *const *texts;
    int64_t count;
} Labels;

/* From --na. */
typedef struct {
    const char *column; /* a header or a want's name; empty for all */
    const char *text;
} MissingCode;

struct BmodData {
    Arena *arena;
    const BmodSchema *schema;
    bool takes_every_name; /* for want of a schema, in whose place is an empty one */
    Inputs inputs;
    bool drop_missing, omits_outcomes;
    /* For a prediction: the data of the fit, which keep its reductions and levels, and the table to predict.
     */
    const BmodData *fitted;
    const Table *predicted;
    bool has_new_rows;
    bool is_grid;          /* those rows are an effect's points */
    bool is_cohort;        /* they are rows over which an effect is averaged */
    bool simulates_series; /* a lag reads the simulated outcome even where one was observed */
    int64_t rows_before;   /* how many the number `row` has counted before the new ones */
    const char *varied;    /* for a conditional effect: the only one of its columns that may tell on levels */
    LIST(Want *) wants;
    LIST(MissingCode) codes;
    TextSet record; /* see record.h */
    DataVariables variables;
    DataVariables saved; /* enough to make the variables again */
    LIST(Labels) labels;
    LIST(const char *) notes;
};

/* data.c. With the files read, and nothing yet made of them. NULL on failure. */
BmodData *data_begin(const BmodSchema *schema, const BmodDataRequest *request, BmodError *error);

/* wants.c */
Want *want_add(BmodData *data, const char *name, ReadMode mode);
Want *want_named(const BmodData *data, const char *name);
/* NULL unless the likelihood uses `row` as a number. In a fit's data, its column holds each row's position.
 */
const Want *want_of_row(const BmodData *data);
/* Whether a file has a column or variable that this name would match. */
bool want_heading(const BmodData *data, const char *name, bool is_exact);
/* Applies --bind, reads the files, applies --set, and fills in each want's `found`. */
bool wants_read(BmodData *data, const BmodDataRequest *request, BmodError *error);
/* Fails, saying that the data lack it. `hint` may be NULL. */
bool want_fail_absent(const BmodData *data, const Want *want, const char *hint, BmodError *error);
/* Its only column, or else the one in `table`. NULL on failure. */
const Column *want_column(const Want *want, const Table *table, BmodError *error);
/* Fails if a file has a column with this name that no want claims. */
bool wants_check_parameter(const BmodData *data, const char *name, BmodError *error);

/* overrides.c. `text` is the option's NAME=VALUE. Bindings come before the files are read, and settings
 * after. */
bool wants_bind(BmodData *data, const char *text, BmodError *error);
bool wants_set(BmodData *data, const char *text, BmodError *error);
/* `text` is that of --na. */
void wants_add_codes(BmodData *data, const char *text);

/* notes.c. Both need the variables. */
void notes_on_values(BmodData *data);
/* One of the want's columns as numbers, or NULL if the model reads it only as levels. */
const Column *want_numbers(const BmodData *data, const Want *want, const Column *column);

/* variables.c */
DataVariable variable_of_column(const char *name, const Column *column);
DataVariable variable_of_size(Arena *arena, const char *name, int64_t size);
const DataVariable *variable_named(const BmodData *data, const char *name);
int64_t variable_count(const DataVariable *variable);
/* The index in its column of element `i`. `width` is the column's. */
static inline int64_t variable_cell_index(const DataVariable *variable, int64_t width, int64_t i) {
    return variable->rows.items ? variable->rows.items[i / width] * width + i % width : i;
}
/* The model checks every bound, but only here can a value outside a literal one be traced to its row. */
bool check_literal_bounds(Arena *arena, const DataVariable *variable, SchemaBounds bounds, BmodError *error);
void add_note(BmodData *data, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Drops the rows where one of these columns is missing, or fails without --drop-missing. */
bool require_complete(BmodData *data, Columns columns, BmodError *error);

/* declared.c */
void declared_want(BmodData *data);
/* Adds the columns in which a missing value is an error. */
void declared_list_required(const BmodData *data, Columns *required);
bool declared_load(BmodData *data, BmodError *error);

/* squares.c */
void squares_want(BmodData *data);
/* The matrix that the whole file is, or NULL. */
Want *square_in_file(const BmodData *data, const char *path);
bool square_read(BmodData *data, Want *want, const char *path, BmodError *error);

/* frames.c */
void frames_want(BmodData *data);
bool frames_list_required(const BmodData *data, Columns *required, BmodError *error);
bool frames_load(BmodData *data, BmodError *error);
/* NULL if that size has none. */
const Labels *data_labels_of(const BmodData *data, const char *size);
/* NULL if that position from 0 has none. */
const char *data_label_at(const BmodData *data, const char *size, int64_t index);
/* Whether a prediction gives the factor of that size more levels than the fit had. */
bool data_adds_levels(const BmodData *data, const char *size);
Want *want_add_row(BmodData *data);
/* Makes the want one missing value. */
void want_stand_in(BmodData *data, Want *want);
/* A copy with `filler` for each missing value. */
const Column *column_filled(Arena *arena, const Column *column, double filler);

#endif
