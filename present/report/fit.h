/* present/report/fit.h: one fit, and the sections about it. A section that the fit cannot give says why
 * instead. */
#ifndef BMOD_PRESENT_REPORT_FIT_H
#define BMOD_PRESENT_REPORT_FIT_H

#include "analysis/draws/density.h"
#include "analysis/loo/loo.h"
#include "present/report/report.h"
#include "runtime/diagnostics/summary.h"

typedef LIST(const BmodEstimate *) Estimates;

typedef struct {
    const char *name;
    const BmodEstimate *elements;
    int count;
} Elements;

typedef struct {
    Arena *arena;
    const char *name;
    Study *study;             /* NULL for bare draws, and for a model that does not compile */
    const char *why_no_study; /* the end of a sentence */
    BmodDraws *draws;
    const BmodSummary *diagnosed; /* of every column */
    const BmodSummary *summary;   /* without the hidden variables, unless they are wanted or in trouble */
    int64_t n_draws;
    const double *divergent; /* 1 or 0 for each draw; NULL if none is */
    LIST(Elements) variables;
    bool *is_wanted; /* for each column; NULL if the report is to choose */
    Loo *loo;        /* NULL if there is none */
    const char *why_no_loo;
    BmodWords misfits; /* what the predictive checks found, as sentences */
    BmodWords gaps;    /* where they could not be made, likewise */
    int n_outcomes_judged;
} Reported;

/* Summarises it. NULL on failure. */
Reported *fit_open(Arena *arena, const BmodFit *given, BmodError *error);

/* Once `is_wanted` is known: lists the variables to show. */
void fit_choose_variables(Reported *fit);

/* Chain after chain. */
double *fit_values(const Reported *fit, const BmodColumn *column);
/* Of bare draws, any column may be. */
bool is_parameter(const Reported *fit, const BmodColumn *column);
bool fit_is_prior(const Reported *fit);
/* "Posterior" or "Prior". */
const char *fit_distribution(const Reported *fit);
const char *statistic_text(Arena *arena, const BmodEstimate *estimate, BmodStatistic statistic);

/* Above zero if its R-hat or ESS is past the limit, and more the worse it is. */
double trouble_of(const Reported *fit, const BmodEstimate *estimate);
/* Whether it varies, and is among any that were asked for. */
bool is_drawn(const Reported *fit, const BmodEstimate *estimate);

/* Both take the worst diagnostics first, then short variables before long ones. They list short variables
 * first, in the model's order; but figures in trouble come before those. */
Estimates choose_rows(const Reported *fit, int most);
Estimates choose_drawn(const Reported *fit, bool with_discrete, int most);
/* Says how many of those that could be drawn were not. */
void say_left_out(Section *section, const Reported *fit, int n_shown);

/* Stems or, where they would merge, the tallest as thin lines. */
void plot_masses(Panel *panel, Curve masses, Colour colour);
Axis axis_for(const Reported *fit, const BmodEstimate *estimate, const double *values);
/* A panel with a row for each estimate; NULL leaves a gap. */
Panel *plot_intervals(Figure *figure, const char *quantity, Estimates rows, const char *const *labels);

void fit_compute_loo(Reported *fit);

void add_verdict(Section *section, const Reported *fit);
void add_model(Section *section, const Reported *fit);
void add_estimates(Section *section, const Reported *fit);
void add_densities(Section *section, const Reported *fit);
void add_states(Section *section, const Reported *fit);
void add_levels(Section *section, const Reported *fit);
void add_effects(Section *section, const Reported *fit);
/* The first is only for a series, and the second for a censored outcome. */
void add_forecast(Section *section, const Reported *fit);
void add_survival(Section *section, const Reported *fit);
void add_checks(Section *section, Reported *fit);
void add_influence(Section *section, const Reported *fit);
void add_chains(Section *section, const Reported *fit);
void add_pairs(Section *section, const Reported *fit);
void add_comparison(Section *section, Reported *const *fits, int count);

#endif
