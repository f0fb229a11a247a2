/* runtime/fit/columns.h: the columns of a file of draws, named and ordered as Stan's are, and their rows. */
#ifndef BMOD_RUNTIME_FIT_COLUMNS_H
#define BMOD_RUNTIME_FIT_COLUMNS_H

#include "runtime/sampler/nuts.h"
#include "support/words.h"

/* a.2.1, for an element counted with the first index fastest. */
const char *bmod_dotted_name(Arena *arena, const BmodVariable *variable, int64_t element);
/* One for each unconstrained value. */
BmodWords bmod_unconstrained_names(Arena *arena, const BmodInstance *instance);

/* How many of the sampler's columns come before the model's. */
typedef enum {
    BMOD_VALUES_ALONE = 0,
    BMOD_WITH_DENSITY = 1,
    BMOD_WITH_ACCEPTANCE = 2, /* for a chain that does not move */
    BMOD_WITH_TRAJECTORY = 7,
} BmodLeadingColumns;

typedef struct {
    BmodLeadingColumns n_leading;
    LIST(const BmodVariable *) variables;
    BmodWords names;
} BmodColumns;

BmodColumns bmod_columns_new(Arena *arena, BmodLeadingColumns n_leading);
void bmod_columns_add(Arena *arena, BmodColumns *columns, const BmodVariable *variable);

/* The draws whose derived values could not all be computed. */
typedef struct {
    int64_t count;
    BmodError first;
} BmodRejections;

/* For one thread. */
typedef struct {
    const BmodColumns *columns;
    BmodEvaluator *evaluator;
    double *values, *row;
    BmodRejections rejections;
} BmodRowMaker;

BmodRowMaker bmod_row_maker(Arena *arena, const BmodColumns *columns, BmodEvaluator *evaluator);
/* Sets `row`. A rejection leaves NaNs in it, as it would in Stan; only a fault fails. */
bool bmod_make_row(BmodRowMaker *maker, const BmodTransition *transition, const double *position,
                   BmodError *error);

/* For a count above zero. */
const char *bmod_rejections_warning(Arena *arena, const BmodRejections *rejections);

#endif
