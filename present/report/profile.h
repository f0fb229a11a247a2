/* present/report/profile.h: an outcome in runs of rows, from those with the least expected values to the
 * greatest. */
#ifndef BMOD_PRESENT_REPORT_PROFILE_H
#define BMOD_PRESENT_REPORT_PROFILE_H

#include "present/report/departure.h"
#include "present/report/replicas.h"

enum { MOST_RUNS = 10 };

/* Rows in order of their expected values, cut into runs of about one size. Equal values stay together. */
typedef struct {
    const uint32_t *order;
    int count;
    int64_t starts[MOST_RUNS + 1];
} Runs;

/* None if there are no observed or no expected values. */
Runs runs_of(Arena *arena, const Replicas *replicas, int least_length);

/* An expected value that is averaged over the posterior leans towards the row's own outcome, most where
 * groups are small. Ordered by that, the real data would look unlike simulated ones under a right model.
 * Given one draw, though, they are just like that draw's simulated set (Johnson 2007). So each draw puts the
 * rows in its own order, in runs of the same lengths, and what is observed is averaged over the draws. */
typedef struct {
    double expected[MOST_RUNS];
    Features means;
    Features leans;   /* sum of residuals / sqrt(sum of their squares), which does not depend on their size */
    Features spreads; /* the log of the mean absolute residual, less its mean over the runs */
    Features size;    /* that mean */
    Features bow; /* the correlation of the residuals with a parabola in the expected value (Tukey 1949) */
} Profile;

Profile profile_of(Arena *arena, const Replicas *replicas, const Runs *runs);

#endif
