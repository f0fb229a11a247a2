/* analysis/sensitivity/power_scaling.h: how a posterior moves when its prior or its likelihood is raised to a
 * power, found by reweighting its draws (Kallioinen, Paananen, Buerkner and Vehtari 2024). */
#ifndef BMOD_ANALYSIS_SENSITIVITY_POWER_SCALING_H
#define BMOD_ANALYSIS_SENSITIVITY_POWER_SCALING_H

#include "analysis/study/study.h"

typedef enum { SCALED_PRIOR, SCALED_LIKELIHOOD, N_SCALED } Scaled;

enum { N_POWERS = 5, UNIT_POWER = 2 };
extern const double scaling_powers[N_POWERS];

/* A distance above this is worth a look. */
#define NOTABLE_SENSITIVITY 0.05

typedef struct {
    const BmodColumn *column;
    /* How far the marginal distribution moves for each doubling of the power: the cumulative Jensen-Shannon
     * distance. NaN if a draw is not finite, or if it seems notable but may be noise. */
    double distance[N_SCALED];
    double mean[N_SCALED][N_POWERS], sd[N_SCALED][N_POWERS]; /* NaN where reweighting is unreliable */
} Sensitivity;

typedef struct {
    Sensitivity *items;
    int count;
    double pareto_k[N_SCALED][N_POWERS]; /* -INFINITY where the weights are exact or constant */
    bool holds_levels; /* hierarchical priors were left as they are, and only those above them scaled */
    bool has_flat_prior;
    BmodWords warnings;
} PowerScaling;

/* Of the variables named or, with no names, the usual ones. The result lives as long as the study. */
bool study_power_scaling(Study *study, const BmodWords *names, PowerScaling *scaling, BmodError *error);

/* "", "possible conflict" or "prior dominates"; without a distance, "prior matters" or "unknown". */
const char *sensitivity_diagnosis(const Sensitivity *sensitivity);

#endif
