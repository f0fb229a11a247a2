/* runtime/sampler/curvature.h: second derivatives. They are exact where the model has them, and otherwise
 * differences of the gradient. The steps suit the curvature, so the parameters may have any scale, and
 * Ridders' extrapolation says how far each element can be trusted. */
#ifndef BMOD_RUNTIME_SAMPLER_CURVATURE_H
#define BMOD_RUNTIME_SAMPLER_CURVATURE_H

#include "runtime/instance.h"

typedef struct {
    /* The gradient at `trial`, which lasts until the next call; NULL outside the function's domain. */
    const double *(*gradient_at_trial)(void *context);
    void *context;
    double *trial;
    int64_t dimension;
    const double *point, *gradient; /* where the derivatives are wanted; neither changes during a call */
    double tolerance;               /* relative; rounding may leave more */
    BmodEvaluator *evaluator;       /* if the function is its log density; else NULL */
} BmodCurvature;

/* Both are false if along some direction there is no gradient on either side, which then counts as flat. */
bool bmod_hessian(const BmodCurvature *problem, double *hessian);
bool bmod_hessian_times(const BmodCurvature *problem, const double *vector, double *product);

/* Without differences, and so false for a model or at a point that has no exact ones. */
bool bmod_exact_hessian_times(BmodEvaluator *evaluator, const double *point, const double *vector,
                              double *product);

#endif
