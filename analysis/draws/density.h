/* analysis/draws/density.h: a smooth density of draws, for drawing. */
#ifndef BMOD_ANALYSIS_DRAWS_DENSITY_H
#define BMOD_ANALYSIS_DRAWS_DENSITY_H

#include "runtime/diagnostics/shape.h"
#include "support/arena.h"

typedef struct {
    int64_t count; /* 0 if the draws have no spread */
    double *x, *y;
} Curve;

/* The finite ones among the values. */
BmodSorted sorted_draws(Arena *arena, const double *values, int64_t count);

/* A kernel estimate on an even grid over all but the far tails, mirrored at the bounds. Where a bound is
 * given as infinite but the draws stop abruptly, one is assumed there. */
Curve density_curve(Arena *arena, BmodSorted draws, double lower, double upper);
/* These take a curve that has points. Its height is interpolated, and its part has points at both ends. */
double curve_height(Curve curve, double x);
Curve curve_part(Arena *arena, Curve curve, double low, double high);

#endif
