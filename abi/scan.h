/* abi/scan.h: linear recurrences, for compiled models. */
#ifndef BMOD_ABI_SCAN_H
#define BMOD_ABI_SCAN_H

#include "abi/model.h"

/* For each t, upwards or downwards: starts[t] = x, then x = slopes[t] * x + offsets[t]. Returns the last x.
 * An x of zero adds nothing, whatever its slope. */
double bmod_rt_scan(BmodContext *context, const double *slopes, const double *offsets, double *starts,
                    int64_t count, int64_t is_reversed, double x);

#endif
