#include "runtime/sampler/subspace.h"

#include "runtime/memory.h"
#include "runtime/simd.h"

#include <math.h>
#include <string.h>

/* Only directions that stand well clear of the rest matter, and those emerge at once. */
enum { POWER_ITERATIONS = 3 };

/* A row of which less than this share of the squared length is new has little but rounding left. */
static const double least_new_share = 1e-20;

BmodRows bmod_rows_in(Arena *arena, int count, int64_t stride) {
    return (BmodRows){count, stride, bmod_array_in(arena, count * stride)};
}

BMOD_VECTORISED BmodRows bmod_project(Arena *arena, const BmodRows *rows, const BmodRows *basis) {
    BmodRows result = bmod_rows_in(arena, rows->count, bmod_whole_lanes(basis->count));
    for (int j = 0; j < rows->count; j++)
        for (int k = 0; k < basis->count; k++)
            bmod_row(&result, j)[k] = bmod_dot(bmod_row(rows, j), bmod_row(basis, k), rows->stride);
    return result;
}

BMOD_VECTORISED BmodRows bmod_sum_outer_products(Arena *arena, const BmodRows *left, int count,
                                                 const BmodRows *right) {
    BmodRows result = bmod_rows_in(arena, count, right->stride);
    for (int j = 0; j < left->count; j++)
        for (int k = 0; k < count; k++)
            bmod_add_multiple(bmod_row(&result, k), bmod_row(left, j)[k], bmod_row(right, j), right->stride);
    return result;
}

/* Gram-Schmidt, twice over for accuracy. Rows that add nothing new are dropped. */
BMOD_VECTORISED static void orthonormalise(BmodRows *rows) {
    const int64_t n = rows->stride;
    int n_kept = 0;
    for (int j = 0; j < rows->count; j++) {
        double *row = memmove(bmod_row(rows, n_kept), bmod_row(rows, j), (size_t)n * sizeof *row);
        double before = bmod_dot(row, row, n);
        for (int k = 0; k < 2 * n_kept; k++) {
            const double *earlier = bmod_row(rows, k % n_kept);
            bmod_add_multiple(row, -bmod_dot(row, earlier, n), earlier, n);
        }
        double after = bmod_dot(row, row, n), factor = 1 / sqrt(after);
        if (!(after > least_new_share * before)) continue;
        for (int64_t i = 0; i < n; i += BMOD_LANES) LANES(row, i) *= factor;
        n_kept++;
    }
    rows->count = n_kept;
}

/* Appends to `basis`, by subspace iteration from evenly spaced rows. */
static void add_leading_directions(Arena *arena, const BmodRows *rows, int count, BmodRows *basis) {
    const size_t row_bytes = (size_t)rows->stride * sizeof(double);
    BmodRows leading = bmod_rows_in(arena, count, rows->stride);
    for (int k = 0; k < count; k++)
        memcpy(bmod_row(&leading, k), bmod_row(rows, k * rows->count / count), row_bytes);
    for (int i = 0; i < POWER_ITERATIONS && count < rows->count; i++) {
        orthonormalise(&leading);
        BmodRows weights = bmod_project(arena, rows, &leading);
        leading = bmod_sum_outer_products(arena, &weights, leading.count, rows);
    }
    memcpy(bmod_row(basis, basis->count), leading.values, (size_t)leading.count * row_bytes);
    basis->count += leading.count;
}

BmodRows bmod_joint_basis(Arena *arena, const BmodRows *one, const BmodRows *other, int count) {
    BmodRows basis = bmod_rows_in(arena, 2 * count, one->stride);
    basis.count = 0;
    add_leading_directions(arena, one, count, &basis);
    add_leading_directions(arena, other, count, &basis);
    orthonormalise(&basis);
    return basis;
}
