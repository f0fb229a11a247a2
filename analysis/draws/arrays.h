/* analysis/draws/arrays.h: arithmetic on whole arrays, which are padded as runtime/memory.h makes them. */
#ifndef BMOD_ANALYSIS_DRAWS_ARRAYS_H
#define BMOD_ANALYSIS_DRAWS_ARRAYS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double mean;     /* not finite if any value is not */
    double variance; /* with divisor count - 1 */
} Moments;

Moments array_moments(const double *values, int64_t count);
double array_sum(const double *values, int64_t count);

bool are_whole(const double *values, int64_t count);
/* No value may be NaN. */
double array_least(const double *values, int64_t count);
double array_greatest(const double *values, int64_t count);
/* out[i] is the greatest of values[i], values[i + width]... `width` is whole lanes, and at most `count`. */
void array_fold_greatest(double *out, int64_t width, const double *values, int64_t count);

/* out[i] = exp(factor * (in[i] - origin)), where no exponent is above 700. `out` may be `in`. Sets the rest
 * of the last lane to zero. */
void array_exp(double *out, const double *in, int64_t count, double factor, double origin);

/* The log of a sum of exponentials, a term at a time. All zeros is the empty one. */
typedef struct {
    double largest, multiple;
} LogSum;

static inline void log_sum_add(LogSum *sum, double log_term) {
    if (log_term == -INFINITY) return;
    if (sum->multiple == 0)
        *sum = (LogSum){log_term, 1};
    else if (log_term > sum->largest)
        *sum = (LogSum){log_term, 1 + sum->multiple * exp(sum->largest - log_term)};
    else if (!(log_term < sum->largest - 50))
        sum->multiple += exp(log_term - sum->largest);
}

static inline double log_sum_value(LogSum sum) { return sum.largest + log(sum.multiple); }

#endif
