#include "analysis/calibration/placement.h"

#include "analysis/calibration/uniformity.h"
#include "analysis/draws/arrays.h"

/* A true value has been through a transform and back, and may be a state's value but for rounding. */
static int order_of(double value, double truth) {
    return fabs(value - truth) <= 1e-13 * fabs(truth) ? 0 : value < truth ? -1 : 1;
}

static Placement place_in_draws(double truth, const double *values, int64_t count, BmodRandom *random) {
    const Moments moments = array_moments(values, count);
    int64_t n_below = 0, n_at_most = 0;
    for (int64_t s = 0; s < count; s++) {
        n_below += order_of(values[s], truth) < 0;
        n_at_most += order_of(values[s], truth) <= 0;
    }
    int rank = 0, n_ties = 0;
    for (int64_t j = 0; j < N_RANKS - 1; j++) {
        const int order = order_of(values[j * count / (N_RANKS - 1)], truth);
        rank += order < 0;
        n_ties += order == 0;
    }
    return (Placement){truth,
                       moments.mean,
                       sqrt(moments.variance),
                       (double)n_below / (double)count,
                       (double)n_at_most / (double)count,
                       rank + (int)(bmod_random_uniform(random) * (n_ties + 1))};
}

static Placement place_in_states(double truth, const double *values, const double *weights, int64_t count,
                                 BmodRandom *random) {
    Placement placement = {.truth = truth};
    for (int64_t s = 0; s < count; s++) {
        if (weights[s] == 0) continue;
        placement.mean += weights[s] * values[s];
        placement.below += order_of(values[s], truth) < 0 ? weights[s] : 0;
        placement.at_most += order_of(values[s], truth) <= 0 ? weights[s] : 0;
    }
    for (int64_t s = 0; s < count; s++)
        placement.sd += weights[s] > 0 ? weights[s] * pow(values[s] - placement.mean, 2) : 0;
    placement.sd = sqrt(placement.sd);
    const double share =
        placement.below + bmod_random_uniform(random) * (placement.at_most - placement.below);
    placement.rank = (int)fmin(N_RANKS - 1, N_RANKS * share);
    return placement;
}

Placement place_truth(double truth, const double *values, const double *weights, int64_t count,
                      BmodRandom *random) {
    Placement placement = weights ? place_in_states(truth, values, weights, count, random)
                                  : place_in_draws(truth, values, count, random);
    if (!isfinite(truth + placement.mean)) placement.truth = NAN;
    return placement;
}

bool placement_is_inside(const Placement *placement, double mass) {
    return placement->at_most > (1 - mass) / 2 && placement->below < (1 + mass) / 2;
}
