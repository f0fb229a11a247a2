/* formula/overlaps.h: how far the columns of a design determine one another, in the rows that are fitted. */
#ifndef BMOD_FORMULA_OVERLAPS_H
#define BMOD_FORMULA_OVERLAPS_H

#include "formula/design.h"

/* Lengths are about the column's mean if the design has an intercept, and otherwise about 0. */
typedef struct {
    double length, remainder; /* the second is what the columns before it leave */
    /* Of an alias, which the columns before it determine: its coefficient on each of them. Else NULL. */
    const double *weights;
    /* Of a column that the others nearly determine: the root mean square of what they leave. Else 0. */
    double own_spread;
} Overlap;

/* One for each column. */
const Overlap *overlaps_of(const Sample *sample, const Design *design);

/* The sd of the value's residuals from least squares on a design with an intercept, as a part of its own sd.
 * It is 1 if there are too few rows to tell. */
double overlaps_unexplained(const Sample *sample, const Design *design, const Value *value);

#endif
