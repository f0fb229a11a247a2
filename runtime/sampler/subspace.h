/* runtime/sampler/subspace.h: the few directions in which many vectors vary most. */
#ifndef BMOD_RUNTIME_SAMPLER_SUBSPACE_H
#define BMOD_RUNTIME_SAMPLER_SUBSPACE_H

#include "support/arena.h"

#include <stdint.h>

/* Each row is a whole number of lanes, ending in zeros. */
typedef struct {
    int count;
    int64_t stride;
    double *values;
} BmodRows;

BmodRows bmod_rows_in(Arena *arena, int count, int64_t stride);

static inline double *bmod_row(const BmodRows *rows, int64_t index) {
    return rows->values + index * rows->stride;
}

/* Orthonormal rows that roughly span the `count` leading principal directions of each set. */
BmodRows bmod_joint_basis(Arena *arena, const BmodRows *one, const BmodRows *other, int count);

/* The coordinates of each row in the basis. */
BmodRows bmod_project(Arena *arena, const BmodRows *rows, const BmodRows *basis);

/* The sum over j of left[j] right[j]', for the first `count` elements of left[j]. */
BmodRows bmod_sum_outer_products(Arena *arena, const BmodRows *left, int count, const BmodRows *right);

#endif
