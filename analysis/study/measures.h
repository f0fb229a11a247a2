/* analysis/study/measures.h: whether a fit's likelihood is made of densities or of probabilities. */
#ifndef BMOD_ANALYSIS_STUDY_MEASURES_H
#define BMOD_ANALYSIS_STUDY_MEASURES_H

#include "analysis/study/question.h"
#include "sema/questions/restate.h"

/* What the text of the model shows. */
typedef struct {
    bool has_density, has_mass, has_tail, has_upper_tail;
    bool is_all_densities; /* each term of the likelihood is one of the library's densities */
    bool has_jacobian;     /* of a transformed outcome */
} Measures;

bool study_measures(Study *study, Measures *measures, BmodError *error);

/* The name of a point whose log density is infinite, as that of sqrt(y) is at 0, or NULL. */
const char *study_singular_point(Study *study);

typedef struct {
    Rounding rounding; /* with the ends of the values that the model's masses allow */
    bool is_whole, has_density, has_mass;
} MeasuredOutcome;

typedef LIST(MeasuredOutcome) MeasuredOutcomes;

bool study_measured_outcomes(Study *study, MeasuredOutcomes *outcomes, BmodError *error);

/* How many of the data's numbers have a density, with those outcomes rounded. */
typedef struct {
    double total;             /* NaN if that cannot be told */
    const Question *question; /* of the points, or NULL if the likelihood has none */
    double *at_points;
} DensityCounts;

bool study_count_densities(Study *study, Roundings roundings, DensityCounts *counts, BmodError *error);

#endif
