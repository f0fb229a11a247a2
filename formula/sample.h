/* formula/sample.h: the columns that a formula names, found as `run` finds a model's, and the rows of them
 * that the likelihood will count. */
#ifndef BMOD_FORMULA_SAMPLE_H
#define BMOD_FORMULA_SAMPLE_H

#include "formula/equations.h"
#include "runtime/data/column.h"
#include "runtime/data/options.h"

typedef struct Value Value; /* see values.h */

typedef struct {
    const char *name;
    const Value *value;
} StandIn;

typedef struct {
    Arena *arena;
    BmodError *error; /* why a step that takes the sample failed */
    const Formula *formula;
    const BmodDataOptions *files;
    BmodData *data;
    Table *table;
    BmodWords data_names; /* of the formula's columns, and of --set and --bind */

    /* Set by sample_of_equation. */
    const Equation *equation;
    Rows rows;               /* those kept that have its outcome */
    BmodWords outcome_names; /* its columns that are no predictors, which a row may lack */
    LIST(StandIn) stand_ins; /* for the parameters of a curve */
} Sample;

/* The names in the files' headers, as the formula spells those that it has. */
bool sample_headings(Arena *arena, const Node *tree, const BmodDataOptions *files, BmodWords *headings,
                     BmodError *error);

/* The caller sets the first three fields, and releases the sample whether or not this succeeds. */
bool sample_read(Sample *sample, const BmodDataOptions *files);
void sample_release(Sample *sample);
/* The same data as one equation sees them. */
bool sample_of_equation(const Sample *whole, const Equation *equation, Sample *sample);
/* Whether the column is a predictor in any equation. */
bool sample_column_predicts(const Sample *sample, const char *name);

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
