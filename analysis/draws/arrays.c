#include "analysis/draws/arrays.h"

#include "runtime/simd.h"

#include <math.h>
#include <string.h>

typedef uint64_t LaneBits __attribute__((vector_size(sizeof(BmodLanes))));

BMOD_VECTORISED double array_sum(const double *values, int64_t count) {
    return bmod_sum_about(values, count, 0);
}

BMOD_VECTORISED Moments array_moments(const double *values, int64_t count) {
    const double mean = values[0] + bmod_sum_about(values, count, values[0]) / (double)count;
    BmodLanes squares = {0};
    int64_t i = 0;
    for (; i + BMOD_LANES <= count; i += BMOD_LANES)
        squares += (LANES(values, i) - mean) * (LANES(values, i) - mean);
    double sum = bmod_lanes_sum(&squares);
    for (; i < count; i++) sum += (values[i] - mean) * (values[i] - mean);
    return (Moments){mean, sum / (double)(count - 1)};
}

BMOD_INLINE double greater(double a, double b) { return a > b ? a : b; }

BMOD_INLINE double greatest_multiple(const double *values, int64_t count, double sign) {
    double lanes[BMOD_LANES], most = -INFINITY;
    for (int lane = 0; lane < BMOD_LANES; lane++) lanes[lane] = most;
    int64_t i = 0;
    for (; i + BMOD_LANES <= count; i += BMOD_LANES)
        for (int lane = 0; lane < BMOD_LANES; lane++)
            lanes[lane] = greater(lanes[lane], sign * values[i + lane]);
    for (; i < count; i++) most = greater(most, sign * values[i]);
    for (int lane = 0; lane < BMOD_LANES; lane++) most = greater(most, lanes[lane]);
    return most;
}

BMOD_VECTORISED double array_least(const double *values, int64_t count) {
    return -greatest_multiple(values, count, -1);
}

BMOD_VECTORISED double array_greatest(const double *values, int64_t count) {
    return greatest_multiple(values, count, 1);
}

BMOD_VECTORISED void array_fold_greatest(double *restrict out, int64_t width, const double *restrict values,
                                         int64_t count) {
    memcpy(out, values, (size_t)width * sizeof *out);
    for (int64_t first = width; first < count; first += width) {
        const int64_t n = count - first < width ? count - first : width;
        int64_t i = 0;
        for (; i + BMOD_LANES <= n; i += BMOD_LANES)
            for (int lane = 0; lane < BMOD_LANES; lane++)
                out[i + lane] = greater(out[i + lane], values[first + i + lane]);
        for (; i < n; i++) out[i] = greater(out[i], values[first + i]);
    }
}

/* e^x = 2^n e^r with |r| <= log(2) / 2, where 13 terms of the series leave less than an ulp. Adding 1.5 *
 * 2^52 rounds x / log(2) and leaves n in the low bits. */
BMOD_VECTORISED void array_exp(double *out, const double *in, int64_t count, double factor, double origin) {
    const double rounder = 0x1.8p52, log2_head = 0x1.62e42feep-1, log2_rest = 0x1.a39ef35793c76p-33;
    const double least_exponent = -708;
    for (int64_t i = 0; i < count; i += BMOD_LANES) {
        const BmodLanes x = factor * (LANES(in, i) - origin);
        const BmodLanes shifted = x * M_LOG2E + rounder, n = shifted - rounder;
        const BmodLanes r = x - n * log2_head - n * log2_rest, square = r * r;
        BmodLanes even = square * (1.0 / 479001600) + 1.0 / 3628800;
        BmodLanes odd = square * (1.0 / 6227020800) + 1.0 / 39916800;
        even = (((even * square + 1.0 / 40320) * square + 1.0 / 720) * square + 1.0 / 24) * square + 0.5;
        odd = (((odd * square + 1.0 / 362880) * square + 1.0 / 5040) * square + 1.0 / 120) * square + 1.0 / 6;
        const BmodLanes power = 1 + (r + square * (even + r * odd));
        const LaneBits in_range = ((LaneBits)(x - least_exponent) >> 63) - 1;
        LANES(out, i) = (BmodLanes)(((LaneBits)power + ((LaneBits)shifted << 52)) & in_range);
    }
    LANES(out, count) = (BmodLanes){0};
}

bool are_whole(const double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (values[i] != floor(values[i])) return false;
    return true;
}
