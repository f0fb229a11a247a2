#include "runtime/kernels/tiles.h"

#include "runtime/simd.h"

#include <stdint.h>

/* A tile of a product is three vectors tall, and as wide as leaves four registers for the factors. A panel of
 * the left factor is as tall, and so deep that it stays in the nearest cache. */
enum { TILE_VECTORS = 3, PANEL_DEPTH = 128 };

#define NAMED(name) name##_by_2
#define TARGET
#define WIDTH 2
#define TILE_COLUMNS 4
#define LOW_HALVES 0, 2
#define HIGH_HALVES 1, 3
#include "runtime/kernels/tiles.inc"

#ifdef __x86_64__
#define NAMED(name) name##_by_4
#define TARGET __attribute__((target("avx2,fma")))
#define WIDTH 4
#define TILE_COLUMNS 4
#define LOW_HALVES 0, 4, 1, 5
#define HIGH_HALVES 2, 6, 3, 7
#include "runtime/kernels/tiles.inc"

#define NAMED(name) name##_by_8
#define TARGET __attribute__((target("avx512f,fma")))
#define WIDTH 8
#define TILE_COLUMNS 8
#define LOW_HALVES 0, 8, 1, 9, 2, 10, 3, 11
#define HIGH_HALVES 4, 12, 5, 13, 6, 14, 7, 15
#include "runtime/kernels/tiles.inc"
#endif

const Tiles *tiles_within(int most_lanes) {
#ifdef __x86_64__
    if (most_lanes >= 8 && __builtin_cpu_supports("avx512f")) return &tiles_by_8;
    if (most_lanes >= 4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &tiles_by_4;
#endif
    (void)most_lanes;
    return &tiles_by_2;
}
