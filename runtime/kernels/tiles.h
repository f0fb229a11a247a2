/* runtime/kernels/tiles.h: the innermost work of dense linear algebra, on tiles that fit the processor's
 * vector registers. tiles.inc has the code, which tiles.c compiles for each width of register. */
#ifndef BMOD_RUNTIME_KERNELS_TILES_H
#define BMOD_RUNTIME_KERNELS_TILES_H

#include "runtime/kernels/dense.h"

enum { TILE_ORDER = 8 };

/* Before a loop of a few steps over vectors, which then stay in registers. */
#define UNROLLED _Pragma("GCC unroll 8")

/* c = factor a b, or c plus that, where c is not transposed. Element (i, j) is left alone unless i - j lies
 * from `least_lag` to `most_lag`. */
typedef struct {
    Dense c, a, b;
    double factor;
    bool adds;
    int least_lag, most_lag;
} Multiplication;

/* Forward substitution: x[i] = (x[i] - the sum over k < i of weights[i][k] x[k]) * weights[i][i]. */
typedef struct {
    int order;
    double weights[TILE_ORDER][TILE_ORDER];
} Substitution;

typedef struct {
    void (*multiply)(const Multiplication *product);
    /* to = from', where neither is transposed. */
    void (*transpose)(Dense to, Dense from);
    /* x[i] stands for the `count` elements from x + i * step on. */
    void (*substitute)(const Substitution *s, double *x, ptrdiff_t step, int count);
} Tiles;

/* The widest that this processor runs, of those with at most `most_lanes`. There is always one with two. */
const Tiles *tiles_within(int most_lanes);
static inline const Tiles *tiles_here(void) { return tiles_within(TILE_ORDER); }

#endif
