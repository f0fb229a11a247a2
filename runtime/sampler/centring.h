/* runtime/sampler/centring.h: coordinates in which a hierarchical prior has no funnel.
 *
 * Let a value q have a prior with location m and scale s, both functions of other parameters, and let the
 * rest of the log density be about h q - p q^2 / 2. Given those parameters, q is then about normal, with
 *
 *     1 / r^2 = a / s^2 + p    and mean    c = r^2 (a m / s^2 + h),
 *
 * where a is 1 for a normal prior. The sampler moves in z, with q = c + r z. With no data (p = h = 0) that is
 * the non-centred form, and with much it is the centred one. Where the data fix only q's sum with
 * something else, h follows m. Any a, p and h give an exact change of variables; warm-up learns them for each
 * value. A model that is written non-centred has (q - m) / s as its coordinate, and gets the same z. */
#ifndef BMOD_RUNTIME_SAMPLER_CENTRING_H
#define BMOD_RUNTIME_SAMPLER_CENTRING_H

#include "runtime/sampler/map.h"

enum { BMOD_MOST_OWN_SCALES = 4 };

/* One parameter's map. Its arrays have `stride` elements, and in those after `count` it is the identity. */
typedef struct {
    const BmodPrior *prior;
    int64_t start, count, stride;
    bool is_standardised; /* the model's coordinate is (q - m) / s */
    bool is_mapped;
    double *weight, *precision, *pull, *drift; /* a, p, and h = pull + drift m */
    /* Where each parameter starts whose i-th element bears on the i-th scale alone. For normal priors. */
    int64_t own_scales[BMOD_MOST_OWN_SCALES];
    int n_own_scales;
    /* At the latest point. */
    BmodBuffer rows;
    double *location, *scale, *freedom;
    double *shrinkage, *standard; /* r / s, and z */
    double *rows_adj;
} BmodLevel;

/* The levels that are mapped, from `first` on, define the coordinates. Each depends on earlier ones only. */
typedef struct {
    BmodMap map;
    BmodEvaluator *evaluator;
    BmodLevel *levels;
    int first, n_levels;
    double *position; /* the latest point, in the model's coordinates */
} BmodCentring;

extern const BmodMapKind bmod_centring;

/* How many values are mapped. */
int64_t bmod_centring_count(const BmodMap *centring);

/* For recentre.c. Rewrites a position and its gradient for one more level, which comes before all those that
 * they are already written for. */
void bmod_centring_apply_level(BmodCentring *centring, BmodLevel *level, double *position, double *gradient);

/* Sets the level's location, scale and freedom. */
void bmod_centring_read_prior(BmodCentring *centring, BmodLevel *level, const double *position);

#endif
