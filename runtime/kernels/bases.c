/* The bases as kernels of the library. They are of data alone, so they have no adjoints. */
#include "runtime/kernels/bases.h"

#include "runtime/kernels/operands.h"
#include "runtime/memory.h"

#include <stdlib.h>

Dense dense_in(Arena *arena, int rows, int cols) {
    return dense_view(bmod_array_in(arena, (int64_t)rows * cols), rows, cols);
}

typedef struct {
    double x, z;
} Point;

static int compare_points(const void *first, const void *second) {
    const Point *a = first, *b = second;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->z > b->z) - (a->z < b->z);
}

Dense distinct_points(Arena *arena, Dense points) {
    Point *sorted = ARENA_ARRAY(arena, Point, points.rows + 1);
    for (int i = 0; i < points.rows; i++)
        sorted[i] = (Point){AT(points, i, 0), AT(points, i, points.cols - 1)};
    qsort(sorted, (size_t)points.rows, sizeof *sorted, compare_points);
    int count = 0;
    for (int i = 0; i < points.rows; i++)
        if (!count || compare_points(&sorted[count - 1], &sorted[i])) sorted[count++] = sorted[i];
    const Dense distinct = dense_in(arena, count, points.cols);
    for (int i = 0; i < count; i++) {
        AT(distinct, i, 0) = sorted[i].x;
        AT(distinct, i, points.cols - 1) = sorted[i].z;
    }
    return distinct;
}

DENSE_KERNEL(polynomial_columns) {
    if (!basis_of_polynomials(m[0], m[1], m[2])) dense_fill_with_nan(m[0]);
}

DENSE_KERNEL(b_spline_columns) {
    if (!basis_of_b_splines(m[0], m[1], m[2], (int)AT(m[3], 0, 0))) dense_fill_with_nan(m[0]);
}

DENSE_KERNEL(natural_spline_columns) {
    if (!basis_of_natural_splines(m[0], m[1], m[2])) dense_fill_with_nan(m[0]);
}

DENSE_KERNEL(thin_plate_columns) {
    if (!basis_of_thin_plate(m[0], m[1], m[2])) dense_fill_with_nan(m[0]);
}

DENSE_KERNEL(cubic_smooth_columns) {
    if (!basis_of_cubic_smooth(m[0], m[1], m[2])) dense_fill_with_nan(m[0]);
}
