/* analysis/density/gradient_check.h: a model's gradient against finite differences, at a random point. */
#ifndef BMOD_ANALYSIS_DENSITY_GRADIENT_CHECK_H
#define BMOD_ANALYSIS_DENSITY_GRADIENT_CHECK_H

#include "runtime/instance.h"

typedef struct {
    BmodEvaluator *evaluator;
    double *point, *gradient, *scratch, log_density[1 + BMOD_PADDING];
    int64_t n_checked, worst;
    double worst_error, worst_estimate;
    bool agrees;
} GradientCheck;

/* Fills in the check even if it fails. */
bool check_gradient(Arena *arena, const BmodInstance *instance, GradientCheck *check, BmodError *error);

#endif
