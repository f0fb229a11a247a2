/* analysis/evidence/coordinates.h: coordinates in which a posterior is nearer to normal. They are the
 * sampler's own, which take the funnel out of hierarchical priors and straighten skew, learned here from
 * finished draws; heavy tails are then drawn in. */
#ifndef BMOD_ANALYSIS_EVIDENCE_COORDINATES_H
#define BMOD_ANALYSIS_EVIDENCE_COORDINATES_H

#include "analysis/evidence/territory.h"

/* A coordinate with tails far heavier than a normal's is x = centre + width sinh(u). */
typedef struct {
    int64_t coordinate;
    double centre, width;
} Squeeze;

/* For one thread. The same draws always give the same coordinates. */
typedef struct {
    BmodWalker *walker;
    BmodPoint point;
    LIST(Squeeze) squeezes;
    double log_widths;
    const Territory *territory;
    BmodPartition *partition;
} Coordinates;

/* `draws` are unconstrained points. */
Coordinates coordinates_learn(const Territory *territory, const BmodRows *draws);
void coordinates_free(Coordinates *coordinates);

/* Rewrites an unconstrained point. */
void coordinates_enter(Coordinates *coordinates, double *position);

/* With the integral of the model's density over the territory; -INFINITY elsewhere. Leaves the gradient in
 * `point`. */
double coordinates_log_density(Coordinates *coordinates, const double *position);

#endif
