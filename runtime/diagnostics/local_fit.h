/* runtime/diagnostics/local_fit.h: a density within one window, as the exponential of a polynomial that is
 * fitted to binned draws by weighted likelihood (Loader 1996; Hjort and Jones 1996). Bins outside the support
 * are left out, so the estimate does not sag at a bound, and a normal density has no smoothing bias. */
#ifndef BMOD_RUNTIME_DIAGNOSTICS_LOCAL_FIT_H
#define BMOD_RUNTIME_DIAGNOSTICS_LOCAL_FIT_H

#include <stdbool.h>
#include <stdint.h>

enum { BMOD_LOCAL_BINS = 32, BMOD_MOST_TERMS = 4 };

typedef struct {
    double centre, radius; /* the polynomial is in u = (x - centre) / radius */
    double low, high;      /* the part of the window that the bins cover */
    int n_terms;
    double counts[BMOD_LOCAL_BINS];
    /* A bin's expected count is this times the exponential. 1 at first; the caller may change it. */
    double exposures[BMOD_LOCAL_BINS];
    double coefficients[BMOD_MOST_TERMS];
    double information[BMOD_MOST_TERMS][BMOD_MOST_TERMS]; /* its Cholesky factor */
} BmodLocalFit;

/* How many of the sorted values are below the cut. */
int64_t bmod_count_below(const double *sorted, int64_t count, double cut);

/* Counts the draws within `radius` of the centre and between the bounds. */
BmodLocalFit bmod_local_window(const double *sorted, int64_t count, double centre, double radius,
                               double lower, double upper);
/* False if the counts do not determine that many terms. */
bool bmod_local_fit(BmodLocalFit *fit, int n_terms);

/* The x at a position from 0 to BMOD_LOCAL_BINS. */
double bmod_local_place(const BmodLocalFit *fit, double position);
double bmod_local_polynomial(const BmodLocalFit *fit, double x);
/* Pearson's statistic, weighted towards the centre, in standard deviations above what a true model gives. */
double bmod_local_misfit(const BmodLocalFit *fit);
/* How much one more draw in each bin would raise the polynomial at x. */
void bmod_local_influence(const BmodLocalFit *fit, double x, double influence[BMOD_LOCAL_BINS]);

#endif
