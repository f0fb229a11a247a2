/* Sorting, as the positions of the elements in their order. */
#include "runtime/kernel.h"

#include <math.h>
#include <stdlib.h>

static int compare_positions(const void *first, const void *second, void *values) {
    int64_t i = (int64_t) * (const double *)first, j = (int64_t) * (const double *)second;
    double x = ((const double *)values)[i - 1], y = ((const double *)values)[j - 1];
    return x == y ? (i > j) - (i < j) : (x > y) - (x < y);
}

BMOD_KERNEL(ascending_order) {
    int64_t outcome = 0;
    BmodPacked x = bmod_unpack(in, &(int64_t){0});
    double *order = bmod_pack_result(context, buffer, 1, &x.count, 0, &outcome);
    if (outcome < 0) return outcome;
    for (int64_t i = 0; i < x.count; i++) {
        order[i] = (double)(i + 1);
        if (!isnan(in[x.start + i])) continue;
        bmod_rt_append(context, "cannot sort values of which number {} is not a number", order[i]);
        return -BMOD_REJECT;
    }
    qsort_r(order, (size_t)x.count, sizeof *order, compare_positions, (void *)(in + x.start));
    return outcome;
}

BMOD_KERNEL_ADJOINT(ascending_order) { return BMOD_OK; }
