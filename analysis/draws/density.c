#include "analysis/draws/density.h"

#include "runtime/diagnostics/local_fit.h"
#include "runtime/diagnostics/sort.h"
#include "runtime/memory.h"

#include <math.h>

/* The kernel is cut at REACH bandwidths, and the grid at MOST_SPREADS interquartile ranges from the
 * quartiles. */
enum { GRID_POINTS = 256, REACH = 4, MOST_SPREADS = 6 };

BmodSorted sorted_draws(Arena *arena, const double *values, int64_t count) {
    double *finite = bmod_array_in(arena, count);
    int64_t n_finite = 0;
    for (int64_t i = 0; i < count; i++)
        if (isfinite(values[i])) finite[n_finite++] = values[i];
    BmodSorter sorter = bmod_sorter_new(arena, n_finite);
    bmod_sort(&sorter, finite);
    return (BmodSorted){sorter.sorted, NULL, n_finite};
}

static double count_between(BmodSorted draws, double a, double b) {
    return (double)(bmod_count_below(draws.values, draws.count, nextafter(fmax(a, b), INFINITY)) -
                    bmod_count_below(draws.values, draws.count, fmin(a, b)));
}

/* A tail thins out before its last draw; at a bound the draws are about as dense as further in. */
static bool stops_abruptly(BmodSorted draws, double edge, double inwards) {
    double outer = count_between(draws, edge, edge + inwards);
    return outer >= 15 && outer >= 0.5 * count_between(draws, edge + inwards, edge + 2 * inwards);
}

/* Shares a draw between its two neighbouring points, if it is among them. */
static void deposit(double *masses, int64_t count, double position) {
    if (!(position >= 0 && position < (double)(count - 1))) return;
    int64_t below = (int64_t)position;
    masses[below] += 1 - (position - (double)below);
    masses[below + 1] += position - (double)below;
}

static Curve smooth(Arena *arena, BmodSorted draws, const double bounds[2], double low, double high,
                    double bandwidth) {
    double step = (high - low) / (GRID_POINTS - 1), width = fmax(bandwidth / step, 1), total = 0;
    int64_t margin = (int64_t)fmin(ceil(REACH * width), 4 * GRID_POINTS), n_masses = GRID_POINTS + 2 * margin;
    double *masses = bmod_array_in(arena, n_masses), *kernel = bmod_array_in(arena, 2 * margin + 1);
    for (int64_t i = 0; i < draws.count; i++) {
        const double x = draws.values[i], images[] = {x, 2 * bounds[0] - x, 2 * bounds[1] - x};
        for (int k = 0; k < COUNT_OF(images); k++)
            deposit(masses, n_masses, (images[k] - low) / step + (double)margin);
    }
    for (int64_t k = -margin; k <= margin; k++)
        total += kernel[k + margin] = exp(-0.5 * (double)(k * k) / (width * width));
    Curve curve = {GRID_POINTS, bmod_array_in(arena, GRID_POINTS), bmod_array_in(arena, GRID_POINTS)};
    for (int i = 0; i < GRID_POINTS; i++) {
        curve.x[i] = i + 1 < GRID_POINTS ? low + i * step : high;
        for (int64_t k = 0; k <= 2 * margin; k++) curve.y[i] += kernel[k] * masses[i + k];
        curve.y[i] /= total * step * (double)draws.count;
    }
    return curve;
}

Curve density_curve(Arena *arena, BmodSorted draws, double lower, double upper) {
    if (draws.count < 2) return (Curve){0};
    const double least = draws.values[0], most = draws.values[draws.count - 1];
    double first = bmod_quantile(draws, 0.25), third = bmod_quantile(draws, 0.75);
    double spread = third > first ? third - first : (most - least) / 4;
    /* Silverman's rule, with the densest half for the scale so that skew and second modes do not blur. */
    double half[2];
    bmod_narrowest_interval(draws, 0.5, half);
    double bandwidth = 1.06 * fmax(half[1] - half[0], spread / 4) / 1.349 * pow((double)draws.count, -0.2);
    const double bounds[] = {isinf(lower) && stops_abruptly(draws, least, bandwidth / 2) ? least : lower,
                             isinf(upper) && stops_abruptly(draws, most, -bandwidth / 2) ? most : upper};
    double low = fmax(bmod_quantile(draws, 0.001) - 2 * bandwidth, first - MOST_SPREADS * spread);
    double high = fmin(bmod_quantile(draws, 0.999) + 2 * bandwidth, third + MOST_SPREADS * spread);
    low = fmax(low, bounds[0]), high = fmin(high, bounds[1]);
    return low < high && isfinite(high - low) ? smooth(arena, draws, bounds, low, high, bandwidth)
                                              : (Curve){0};
}

double curve_height(Curve curve, double x) {
    int64_t i = 1;
    while (i + 1 < curve.count && curve.x[i] < x) i++;
    double share = fmax(0, fmin(1, (x - curve.x[i - 1]) / (curve.x[i] - curve.x[i - 1])));
    return curve.y[i - 1] + share * (curve.y[i] - curve.y[i - 1]);
}

Curve curve_part(Arena *arena, Curve curve, double low, double high) {
    Curve part = {0, bmod_array_in(arena, curve.count + 2), bmod_array_in(arena, curve.count + 2)};
    part.x[part.count++] = fmax(low, curve.x[0]);
    for (int64_t i = 0; i < curve.count; i++)
        if (curve.x[i] > low && curve.x[i] < high) part.x[part.count++] = curve.x[i];
    part.x[part.count++] = fmin(high, curve.x[curve.count - 1]);
    for (int64_t i = 0; i < part.count; i++) part.y[i] = curve_height(curve, part.x[i]);
    return part;
}
