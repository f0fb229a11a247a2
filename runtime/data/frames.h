/* runtime/data/frames.h: what frames.c, which finds rows and levels, shares with layouts.c, which lays
 * columns out over them. */
#ifndef BMOD_RUNTIME_DATA_FRAMES_H
#define BMOD_RUNTIME_DATA_FRAMES_H

#include "runtime/data/levels.h"
#include "runtime/data/loader.h"

typedef struct {
    const Table *table; /* NULL where every column is a single value: then there is one row */
    Rows rows;
    const BmodData *source;
} FrameRows;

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

bool lay_out_variable(Frames *f, const SchemaVariable *entry);

#endif
