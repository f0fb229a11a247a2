/* runtime/diagnostics/summary.h: draws to estimates, diagnostics and warnings, and those to text. */
#ifndef BMOD_RUNTIME_DIAGNOSTICS_SUMMARY_H
#define BMOD_RUNTIME_DIAGNOSTICS_SUMMARY_H

#include "runtime/diagnostics/columns.h"
#include "runtime/diagnostics/shape.h"
#include "runtime/fit/draws.h"
#include "support/words.h"

#include <stdio.h>

/* In the order of `summary --csv`. */
#define BMOD_STATISTICS(X) \
    X(MEAN, "mean") \
    X(SD, "sd") \
    X(RHAT, "rhat") \
    X(ESS_BULK, "ess_bulk") \
    X(ESS_TAIL, "ess_tail") \
    X(ESS_MEAN, "ess_mean") \
    X(MCSE_MEAN, "mcse_mean") \
    X(MCSE_SD, "mcse_sd") \
    X(Q2_5, "q2.5") \
    X(Q5, "q5") \
    X(Q25, "q25") \
    X(Q50, "q50") \
    X(Q75, "q75") \
    X(Q95, "q95") \
    X(Q97_5, "q97.5") \
    X(HDI89_LOWER, "hdi89_lower") \
    X(HDI89_UPPER, "hdi89_upper") \
    X(HDI90_LOWER, "hdi90_lower") \
    X(HDI90_UPPER, "hdi90_upper") \
    X(HDI95_LOWER, "hdi95_lower") \
    X(HDI95_UPPER, "hdi95_upper") \
    X(MEDIAN, "median") \
    X(MODE, "mode")

typedef enum {
#define X(id, name) BMOD_##id,
    BMOD_STATISTICS(X)
#undef X
        BMOD_N_STATISTICS
} BmodStatistic;

typedef LIST(double) BmodNumbers;

typedef struct {
    BmodWords names;       /* variables or elements; with none, all but the sampler's columns */
    double mass;           /* of the central interval and the HDI; 0 for the usual 95% */
    BmodNumbers quantiles; /* in place of the median and the usual central interval */
    bool shows_hidden;     /* although no name asks for them; the warnings cover them in any case */
} BmodSummaryRequest;

double bmod_requested_mass(const BmodSummaryRequest *request);
/* Of the quantiles to show, in order. */
BmodNumbers bmod_requested_levels(Arena *arena, const BmodSummaryRequest *request);

typedef struct {
    const BmodColumn *column;
    double of[BMOD_N_STATISTICS]; /* NaN where undefined */
    double *quantiles;            /* at the summary's levels */
    double hdi[2];                /* of the summary's mass */
    uint8_t histogram[BMOD_HISTOGRAM_BINS];
    double divergent_score; /* the mean normal score of its divergent draws */
    bool is_constant;
} BmodEstimate;

typedef struct {
    int64_t id, n_draws, n_divergent, n_at_max_depth;
    double e_bfmi; /* NaN if the draws have no energies */
    bool is_stuck;
} BmodChainHealth;

typedef struct {
    const BmodDraws *draws;
    BmodNumbers levels;
    double mass;
    bool has_chosen_levels, has_chosen_mass;
    LIST(BmodEstimate) estimates;
    LIST(BmodChainHealth) chains;
    BmodChainHealth total; /* counts summed, and the least E-BFMI */
    bool has_sampler_columns;
    /* R-hat and ESS need chains of one length: they use the first n_compared_draws of this many. */
    int64_t n_compared_chains, n_compared_draws;
    BmodWords hidden; /* the variables that were diagnosed, and then left out of the estimates */
    BmodWords warnings;
} BmodSummary;

/* The result lives in the arena of `draws`. The rows of an exact fit are weighted. NULL on failure. */
BmodSummary *bmod_summarise_as(const BmodDraws *draws, const BmodSummaryRequest *request, int n_threads,
                               BmodError *error);
/* The same with the usual intervals. */
BmodSummary *bmod_summarise(const BmodDraws *draws, const BmodWords *names, int n_threads, BmodError *error);

/* Marks the columns of the variable or element that a user named. */
bool bmod_mark_named(const BmodDraws *draws, const char *name, bool *is_chosen, BmodError *error);

/* Past these there is a warning. */
#define BMOD_LEAST_E_BFMI 0.3
double bmod_rhat_limit(const BmodSummary *summary);
double bmod_ess_limit(const BmodSummary *summary);
/* Of bulk and tail. */
double bmod_least_ess(const BmodEstimate *estimate);

enum { BMOD_CELL_SIZE = 32 };
/* Tables list the variables with at most this many elements before the others. */
enum { BMOD_SHORT_VARIABLE = 6 };

/* As the table rounds it. */
void bmod_format_statistic(const BmodEstimate *estimate, BmodStatistic statistic, char cell[BMOD_CELL_SIZE]);
/* The same, as the next cell of a row. */
void bmod_table_statistic(BmodTable *table, const char *heading, const BmodEstimate *estimate,
                          BmodStatistic statistic);
/* Any value of the variable, to the place that shows so many digits of its spread. */
void bmod_format_on_scale(const BmodEstimate *estimate, double value, int n_digits,
                          char cell[BMOD_CELL_SIZE]);

void bmod_table_add_estimate(BmodTable *table, const BmodSummary *summary, const BmodEstimate *estimate);

/* Unless `all`, long variables are cut short so that the table fits a screen or two. */
void bmod_summary_print_table(const BmodSummary *summary, bool all, FILE *out);
void bmod_summary_print_csv(const BmodSummary *summary, FILE *out);
/* With the comma before it, and spelled as R spells them. */
void bmod_print_csv_number(double value, FILE *out);
json_t *bmod_summary_json(const BmodSummary *summary);
json_t *bmod_estimate_json(const BmodSummary *summary, const BmodEstimate *estimate);

#endif
