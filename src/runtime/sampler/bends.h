/* runtime/sampler/bends.h: coordinates in which a skewed posterior is nearly symmetric.
 *
 * The logarithm of a scale or a gap that may be near zero has a narrow core and one long tail. No linear
 * metric suits both, and a chain that enters the tail crawls there. So the sampler moves in u, with
 *
 *     x = centre + width (u - 0.8 sqrt(1 + u^2)).
 *
 * The slope of this hyperbola changes by a factor of nine and no more, so tails keep their kind. Any centre
 * and width give an exact change of variables; warm-up learns them. */
#ifndef BMOD_RUNTIME_SAMPLER_BENDS_H
#define BMOD_RUNTIME_SAMPLER_BENDS_H

#include "runtime/sampler/fisher.h"
#include "support/arena.h"

typedef struct {
    int64_t coordinate;
    double centre, width;
    double slope, log_slope_rate; /* dx/du and the derivative of its log, at the latest point */
} BmodBend;

typedef struct {
    BmodBend *items; /* with room for every coordinate */
    int64_t count, dimension;
    double *position; /* the latest point, as x */
    double log_jacobian;
} BmodBends;

/* With none bent. */
BmodBends bmod_bends_in(Arena *arena, int64_t dimension);

/* Sets `position` and `log_jacobian`, and returns the former. */
const double *bmod_bends_place(BmodBends *bends, const double *point);
/* Takes the log density and its gradient at that point from x to u. */
void bmod_bends_chain(const BmodBends *bends, double *gradient, double *log_density);

/* Rewrite a point and its gradient, from x to u and back. Both return the change in its log density. */
double bmod_bends_apply(BmodBends *bends, double *point, double *gradient);
double bmod_bends_undo(BmodBends *bends, double *point, double *gradient);

/* Chooses the bends afresh, from draws that are written as x. */
void bmod_fit_bends(BmodBends *bends, const BmodWindow *window);

#endif
