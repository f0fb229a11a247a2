/* runtime/sampler/fisher.h: the metric that brings the posterior nearest a standard normal in Fisher
 * divergence (Seyboldt, Carlson and Carpenter, arXiv:2603.18845).
 *
 * It is the geometric mean of the draws' covariance and the inverse of their gradients' covariance. For a
 * normal posterior that is exact after a handful of draws, wherever they happen to lie. */
#ifndef BMOD_RUNTIME_SAMPLER_FISHER_H
#define BMOD_RUNTIME_SAMPLER_FISHER_H

#include "runtime/sampler/metric.h"
#include "runtime/sampler/settings.h"

typedef struct {
    int count;
    double *const *positions, *const *gradients;
    double *scratch; /* room for a copy of both */
    /* In nanoseconds, but estimated from sizes and counts and never from a clock. */
    double cost_of_step, cost_of_draws;
} BmodWindow;

/* A scale that the draws say nothing of stays as it was. */
void bmod_fit_metric(BmodMetric *metric, const BmodWindow *window, BmodMetricKind kind);

#endif
