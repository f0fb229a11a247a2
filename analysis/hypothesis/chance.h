/* analysis/hypothesis/chance.h: probabilities and densities from draws, with their Monte Carlo errors. */
#ifndef BMOD_ANALYSIS_HYPOTHESIS_CHANCE_H
#define BMOD_ANALYSIS_HYPOTHESIS_CHANCE_H

#include "analysis/study/study.h"
#include "runtime/diagnostics/series.h"
#include "runtime/diagnostics/summary.h"

/* Measures the effective sample size of series that have a value for each of some summary's draws. */
typedef struct {
    const BmodSummary *summary;
    BmodSeries series;
    double *halves;
} Meter;

Meter meter_new(Arena *arena, const BmodSummary *summary);
/* NaN for one that is constant or too short. */
double meter_ess(Meter *meter, const double *values);

typedef struct {
    double probability, complement; /* each counted for itself */
    double mcse, ess; /* NaN if the event always or never happens; for an exact fit, 0 and NaN */
    /* With only a handful of draws on one side, the odds are not estimated: that side's probability is then
     * at most this, with 95% confidence. Otherwise NaN. */
    double rare_at_most;
} Chance;

/* `indicator` is 0 or 1 in each draw. `ess_of_inputs` stands in for its own, where there is too little to
 * measure. */
Chance chance_of(Meter *meter, const double *indicator, double ess_of_inputs);

typedef struct {
    double prior_density, posterior_density;
    double relative_error; /* of their ratio */
    MarginalPrior *prior;
    double lower, upper;  /* of the parameter */
    bool is_out_of_reach; /* it failed only because the point is too far from the draws */
} DensityRatio;

/* The densities of one parameter at a point, whose ratio is the Bayes factor for that value (Dickey 1971). */
bool savage_dickey(Study *study, Meter *meter, int column, double point, DensityRatio *ratio,
                   BmodError *error);

/* The estimate behind that. `log_prior` need only be right up to a constant. */
typedef struct {
    const double *draws;
    double point, lower, upper;
    double (*log_prior)(void *context, double x);
    void *context;
} DensityQuestion;

/* False if too few draws are near the point. */
bool density_at(Arena *arena, Meter *meter, const DensityQuestion *question, double *density,
                double *relative_error);

/* Another estimate, of the parameter in that column. False where it is not to be trusted. */
bool density_by_sliding(Study *study, Meter *meter, int column, const DensityQuestion *question,
                        double *density, double *relative_error);

#endif
