/* formula/sample.h: the columns that a formula names, found as `run` finds a model's, and the rows of them
 * that the likelihood will count. */
#ifndef BMOD_FORMULA_SAMPLE_H
#define BMOD_FORMULA_SAMPLE_H

#include "formula/terms.h"
#include "runtime/data/column.h"
#include "runtime/data/options.h"

typedef struct {
    Arena *arena;
    BmodError *error; /* why a step that takes the sample failed */
    const Formula *formula;
    const BmodDataOptions *files;
    BmodData *data;
    Table *table;
    Rows rows;               /* those kept that have an outcome */
    BmodWords outcome_names; /* its columns that are no predictors, which a row may lack */
    BmodWords data_names;    /* of the formula's columns, and of --set and --bind */
} Sample;

/* The names in the files' headers, as the formula spells those that it has. */
bool sample_headings(Arena *arena, const Node *tree, const BmodDataOptions *files, BmodWords *headings,
                     BmodError *error);

/* The caller sets the first three fields, and releases the sample whether or not this succeeds. */
bool sample_read(Sample *sample, const BmodDataOptions *files);
void sample_release(Sample *sample);

const Column *sample_column(const Sample *sample, const char *name);
bool sample_names(const Sample *sample, const char *name);
/* Whether some rows are kept but have no outcome. */
bool sample_lacks_outcomes(const Sample *sample);
/* Whether a parameter of this name would be mistaken for a column that the model does not use. */
bool sample_has_stray_column(const Sample *sample, const char *name);

/* Fails with a message that starts with the file and the row, which is a position in `rows`. */
bool sample_fail(const Sample *sample, int64_t row, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
