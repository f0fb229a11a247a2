/* analysis/dist/numerics.h: the two numerical tools that describe a distribution. */
#ifndef BMOD_ANALYSIS_DIST_NUMERICS_H
#define BMOD_ANALYSIS_DIST_NUMERICS_H

typedef double RealFunction(double x, void *context);

/* The least double in (low, high] at which a rising function is not negative; `high` if there is none. It
 * halves the doubles between them, so 64 steps suffice at any scale. NaN if the function gives one. */
double first_reaching_zero(RealFunction *function, void *context, double low, double high);

/* To eleven digits or within `tolerance`; NaN if not even seven are reached. */
double integral_of(RealFunction *function, void *context, double low, double high, double tolerance);

#endif
