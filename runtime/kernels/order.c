/* Sorting, as the positions of the elements in their order. None is NaN. */
#include "runtime/kernels/operands.h"

#include <stdlib.h>

static int compare_positions(const void *first, const void *second, void *values) {
    int64_t i = (int64_t) * (const double *)first, j = (int64_t) * (const double *)second;
    double x = ((const double *)values)[i - 1], y = ((const double *)values)[j - 1];
    return x == y ? (i > j) - (i < j) : (x > y) - (x < y);
}

DENSE_KERNEL(ascending_positions) {
    double *order = m[0].elements;
    for (int i = 0; i < m[0].rows; i++) order[i] = i + 1;
    qsort_r(order, (size_t)m[0].rows, sizeof *order, compare_positions, m[1].elements);
}

DENSE_KERNEL_ADJOINT(ascending_positions) {}
