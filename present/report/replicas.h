/* present/report/replicas.h: data sets simulated from a fit, and the figures that hold the real one against
 * them. */
#ifndef BMOD_PRESENT_REPORT_REPLICAS_H
#define BMOD_PRESENT_REPORT_REPLICAS_H

#include "analysis/prediction/categories.h"
#include "present/report/fit.h"

/* One outcome, without the rows in which it is missing, unless it is missing in all. All its values are on
 * the scale that its name says: for a posterior the one that the model writes, as do the expected values, and
 * for a prior that of the data. */
typedef struct {
    Reported *fit;
    const Outcome *outcome;
    Categories categories; /* with the name to show */
    int64_t n_rows;
    int n_sets;
    double *rows;     /* what each is called */
    double *observed; /* NULL if there are none */
    double *expected; /* averaged over draws; NULL if the outcome has no mean */
    double *sets;     /* one after another */
    /* NULL unless some rows are censored. Then for each set it has the observed values, with a draw within
     * its limits for each of those rows, and `observed` is the first of these. */
    double *completed;
    bool is_weighted; /* so its rows are copies: see copies.h */
    /* For expected_in: the answers at the sets' draws, the size of each, and where each row is in one. */
    const double *means;
    int64_t answer_size;
    const int64_t *slots;
    const double *trials; /* NULL unless the values are shares of these */
} Replicas;

/* Of the first `most` outcomes. `count` becomes the number of all. NULL on failure. */
Replicas *replicate(Reported *fit, Arena *scratch, int most, int *count, BmodError *error);

/* A binomial outcome as shares of its trials, so that rows with few and with many can be compared. It has no
 * expected values if the trials cannot be found. */
Replicas as_shares(Arena *arena, const Replicas *counts);

static inline const double *replica(const Replicas *replicas, int set) {
    return replicas->sets + set * replicas->n_rows;
}

/* The real data, to hold against that set. */
static inline const double *observed_in(const Replicas *replicas, int set) {
    return replicas->completed ? replicas->completed + set * replicas->n_rows : replicas->observed;
}

/* Under the draw that gave that set. Only if there are expected values. */
static inline double expected_in(const Replicas *replicas, int set, int64_t row) {
    const double mean = replicas->means[set * replicas->answer_size + replicas->slots[row]];
    return replicas->trials ? mean / replicas->trials[row] : mean;
}

/* The ith of `count` among `total`, in step with no pattern of the rows. All in order, if there is room. */
int64_t scattered_index(int64_t i, int64_t count, int64_t total);

/* Of a prior, only the statistics are: its data need not have the shape of the real ones. */
static inline bool is_judged(const Replicas *replicas) {
    return replicas->observed && !fit_is_prior(replicas->fit);
}

/* What to call the values where they are shown as numbers, and what those stand for, or NULL. */
const char *scale_name(const Replicas *replicas);
const char *scale_key(const Replicas *replicas);

Figure *outcome_figure(Section *section, const Replicas *replicas, const char *kind, const char *what);
/* Marks the figure, and gives the verdict a sentence. */
void name_misfit(const Replicas *replicas, Figure *figure, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The 5%, 50% and 95% points of each of several quantities. */
typedef struct {
    double *low, *middle, *high;
} Spread;

/* `values` holds n_sets runs of `count`. */
Spread spread_of(Arena *arena, const double *values, int64_t n_sets, int64_t count);
int count_outside(Spread spread, const double *values, int count);

/* Each names any misfit that its figure shows. */
void add_overlay(Section *section, const Replicas *replicas);
void add_frequencies(Section *section, const Replicas *replicas);
void add_rows(Section *section, const Replicas *replicas);
/* Adds nothing unless some rows are censored, and all those on the right. */
void add_kaplan_meier(Section *section, const Replicas *replicas);
/* Both add nothing if every row has the same expected value. */
void add_residuals(Section *section, const Replicas *replicas);
void add_calibration(Section *section, const Replicas *replicas);

#endif
