#include "abi/scan.h"

#include "runtime/simd.h"

#include <math.h>

/* Four steps are composed into one, so that x waits for one product and not four. `a`, `u` and `starts` point
 * to the first step's elements. */
BMOD_INLINE double scan_by_fours(const double *a, const double *u, double *starts, int64_t n_fours,
                                 int64_t step, double x) {
    for (int64_t t = 0; t != 4 * step * n_fours; t += 4 * step) {
        const double a0 = a[t], a1 = a[t + step], a2 = a[t + 2 * step], a3 = a[t + 3 * step];
        const double u0 = u[t], u1 = u[t + step], u2 = u[t + 2 * step], u3 = u[t + 3 * step];
        const double first_slope = a1 * a0, first_offset = a1 * u0 + u1, second_slope = a3 * a2;
        const double halfway = first_slope * x + first_offset;
        starts[t] = x;
        starts[t + step] = a0 * x + u0;
        starts[t + 2 * step] = halfway;
        starts[t + 3 * step] = a2 * halfway + u2;
        x = (second_slope * first_slope) * x + (second_slope * first_offset + (a3 * u2 + u3));
    }
    return x;
}

BMOD_VECTORISED
double bmod_rt_scan(BmodContext *context, const double *slopes, const double *offsets, double *starts,
                    int64_t count, int64_t is_reversed, double x) {
    (void)context;
    if (count == 0) return x;
    const int64_t last = count - 1, n_fours = count / 4;
    const double reached = is_reversed
                               ? scan_by_fours(slopes + last, offsets + last, starts + last, n_fours, -1, x)
                               : scan_by_fours(slopes, offsets, starts, n_fours, 1, x);
    /* A product of slopes may overflow where no single step would. */
    if (isfinite(reached)) x = reached;
    for (int64_t done = isfinite(reached) ? 4 * n_fours : 0; done < count; done++) {
        const int64_t t = is_reversed ? last - done : done;
        starts[t] = x;
        x = x == 0 ? offsets[t] : slopes[t] * x + offsets[t];
    }
    return x;
}
