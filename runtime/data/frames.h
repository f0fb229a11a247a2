/* runtime/data/frames.h: what frames.c, which finds rows and levels, shares with layouts.c, which lays
 * columns out over them. */
#ifndef BMOD_RUNTIME_DATA_FRAMES_H
#define BMOD_RUNTIME_DATA_FRAMES_H

#include "runtime/data/levels.h"
#include "runtime/data/loader.h"

typedef struct FrameRows {
    const Table *table; /* NULL where every column is a single value: then there is one row */
    Rows rows;
    const BmodData *source;
    /* Of a distinct frame: its points, and in a prediction the new rows that follow the fitted ones. */
    TextSet points;
    struct FrameRows *more;
} FrameRows;

typedef struct Lagging Lagging;

/* A text column by level, kept because several statements may use it. */
typedef struct {
    const Column *column, *coded;
    const Column **equals; /* for each level, once it is needed */
} Coding;

typedef struct {
    BmodData *data;
    const BmodData *source; /* whose columns are being read: those of the fit, for what a prediction keeps */
    BmodError *error;
    LIST(FrameRows) frames;
    const TextSet **levels; /* of each factor */
    LIST(Coding) codings;
    LIST(Lagging *) laggings;
} Frames;

static inline void define(Frames *f, DataVariable variable) {
    LIST_PUSH(f->data->arena, f->data->variables, variable);
}

/* A prediction has the columns of the fit too, for their levels. */
void add_columns_named(const Frames *f, const char *name, Columns *columns);
/* The want's column in the table of `anchor`, or its single value. NULL on failure. */
const Column *column_beside(const Frames *f, const Want *want, const Column *anchor, const char *place);

/* categories.c. `entry` may be NULL. */
bool column_is_categories(const SchemaColumn *entry, const Column *column);
/* A copy whose texts are the categories, in order. NULL on failure. */
const Column *column_as_categories(Frames *f, const SchemaColumn *entry, const Column *column);

/* lags.c */
bool lay_out_lag(Frames *f, const SchemaVariable *entry, const FrameRows *frame);
/* By index in its table, whether each row of the frame at that position has all that its lags need. NULL on
 * failure. */
bool *rows_with_lags(Frames *f, int position, const FrameRows *frame);

/* series.c. NULL on failure. */
const TextSet *levels_of_series(Frames *f, const SchemaFactor *entry, Columns columns, const TextSet *found);

/* points.c */
bool frame_keep_distinct(Frames *f, const SchemaFrame *entry, FrameRows *frame);
bool lay_out_points(Frames *f, const SchemaVariable *entry, const FrameRows *frame);
Rows rows_lacking(Arena *arena, Rows rows, const Column *column);
/* Whether it is a column of the fit, whose missing cells have parameters. */
bool has_imputed_cells(const Frames *f, const Column *column);
bool lay_out_gaps(Frames *f, const SchemaVariable *entry, const FrameRows *frame);

/* squares.c */
bool square_load(Frames *f, const char *name, const TextSet *levels);

/* layouts.c */
/* Zeros, in no table. */
Column *column_of_numbers(Arena *arena, const char *name, int64_t count);
/* The want's column as the entry reads it. NULL on failure. */
const Column *column_converted(Frames *f, const SchemaVariable *entry, const Want *want,
                               const Column *column);
bool lay_out_variable(Frames *f, const SchemaVariable *entry);

#endif
