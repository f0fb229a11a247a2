/* tests/short/density.h: what `bmod logp` gives for a model and a table. */
#ifndef BMOD_TESTS_SHORT_DENSITY_H
#define BMOD_TESTS_SHORT_DENSITY_H

#include "tests/support/test.h"

#include <stdbool.h>

enum { MAX_VALUES = 16 };

/* The log density, then its gradient. */
typedef struct {
    double values[MAX_VALUES];
    int count;
} Density;

Density logp_at(const char *model, const char *table, const char *point);
/* With another file of data, unless `path` is NULL. */
Density logp_beside(const char *model, const char *table, const char *path, const char *point);
void assert_same_density(Density got, Density want);
void assert_run_fails(const char *model, const char *table, const char *message);

typedef struct {
    double means[MAX_VALUES], sds[MAX_VALUES];
    int count;
} Predicted;

/* The path of a fit, and its predictions for new rows or, with NULL, the fitted ones. */
const char *fit_to_table(const char *model, const char *table);
Predicted predictions_for(const char *fit, const char *table, bool is_mean);

#endif
