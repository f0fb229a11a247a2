/* report/replicas.h: data sets simulated from a fit, and the figures that hold the real one against them. */
#ifndef BMOD_REPORT_REPLICAS_H
#define BMOD_REPORT_REPLICAS_H

#include "analysis/prediction/categories.h"
#include "report/fit.h"

/* One outcome, without the rows in which it is missing, unless it is missing in all. */
typedef struct {
    const Outcome *outcome;
    Categories categories; /* with the name to show */
    int64_t n_rows;
    int n_sets;
    double *rows;     /* what each is called */
    double *observed; /* NULL if there are none */
    double *expected; /* averaged over draws; NULL if the outcome has no mean */
    double *sets;     /* one after another */
} Replicas;

/* Of the first `most` outcomes. `count` becomes the number of all. NULL on failure. */
Replicas *replicate(const Fit *fit, Arena *scratch, int most, int *count, BmodError *error);

static inline const double *replica(const Replicas *replicas, int set) {
    return replicas->sets + set * replicas->n_rows;
}

/* The 5%, 50% and 95% points of each of several quantities. */
typedef struct {
    double *low, *middle, *high;
} Spread;

/* `values` holds n_sets runs of `count`. */
Spread spread_of(Arena *arena, const double *values, int64_t n_sets, int64_t count);

void add_overlay(Section *section, const Replicas *replicas);
void add_frequencies(Section *section, const Replicas *replicas);
void add_rows(Section *section, const Replicas *replicas);
/* Both add nothing if every row has the same expected value. */
void add_residuals(Section *section, const Replicas *replicas);
void add_calibration(Section *section, const Replicas *replicas);

#endif
