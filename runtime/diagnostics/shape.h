/* runtime/diagnostics/shape.h: what can be read from one variable's values once they are sorted. */
#ifndef BMOD_RUNTIME_DIAGNOSTICS_SHAPE_H
#define BMOD_RUNTIME_DIAGNOSTICS_SHAPE_H

#include <stdbool.h>
#include <stdint.h>

enum { BMOD_HISTOGRAM_BINS = 10, BMOD_HISTOGRAM_TOP = 8 };

typedef struct {
    const double *values;
    /* NULL for draws. Otherwise the values are distinct, and these are their probabilities. */
    const double *masses;
    int64_t count;
} BmodSorted;

/* Of draws, by linear interpolation (R's type 7). Of a table, the least value with that much mass up to it.
 */
double bmod_quantile(BmodSorted sorted, double level);

/* The narrowest interval with at least that mass; of a table's equally narrow ones, the most probable.
 * Returns the mass that it holds. The ends are NaN if the table has too little. */
double bmod_narrowest_interval(BmodSorted sorted, double mass, double ends[2]);

/* Whether draws look like those of a discrete quantity: whole numbers, or few values often repeated. */
bool bmod_looks_discrete(BmodSorted sorted);

/* The most probable value if it is discrete, and otherwise where the density is highest; that is the least or
 * greatest draw if the density is as high at a bound. NaN for too few draws. */
double bmod_mode(BmodSorted sorted);

/* Heights from 0, for an empty bin, to BMOD_HISTOGRAM_TOP. The bins span all but the far tails. */
void bmod_histogram(BmodSorted sorted, uint8_t heights[BMOD_HISTOGRAM_BINS]);

#endif
