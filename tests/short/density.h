/* tests/short/density.h: what `bmod logp` gives for a model and a table. */
#ifndef BMOD_TESTS_SHORT_DENSITY_H
#define BMOD_TESTS_SHORT_DENSITY_H

#include "tests/support/test.h"

enum { MAX_VALUES = 16 };

/* The log density, then its gradient. */
typedef struct {
    double values[MAX_VALUES];
    int count;
} Density;

Density logp_at(const char *model, const char *table, const char *point);
void assert_same_density(Density got, Density want);

#endif
