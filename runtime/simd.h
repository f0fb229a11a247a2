/* runtime/simd.h: vector arithmetic for the runtime. */
#ifndef BMOD_RUNTIME_SIMD_H
#define BMOD_RUNTIME_SIMD_H

#include <stdint.h>

/* Compiles a function for each instruction set; the loader picks one. ThreadSanitizer is not yet running
 * when it does. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define BMOD_VECTORISED __attribute__((target_clones("avx512f", "fma", "default")))
#else
#define BMOD_VECTORISED
#endif

/* For the parts of such a function, which take on its instruction set. */
#define BMOD_INLINE static inline __attribute__((always_inline))

enum { BMOD_LANES = 8 };

typedef double BmodLanes __attribute__((vector_size(BMOD_LANES * sizeof(double)), aligned(8), may_alias));

/* Elements i to i + 7 of an array of doubles, to read or to assign. */
#define LANES(array, i) (*(BmodLanes *)((array) + (i)))

BMOD_INLINE int64_t bmod_whole_lanes(int64_t count) {
    return (count + BMOD_LANES - 1) / BMOD_LANES * BMOD_LANES;
}

/* By pointer, since how a vector is passed depends on the instruction set. */
BMOD_INLINE double bmod_lanes_sum(const BmodLanes *lanes) {
    typedef double Four __attribute__((vector_size(4 * sizeof(double))));
    typedef double Two __attribute__((vector_size(2 * sizeof(double))));
    const BmodLanes v = *lanes;
    const Four four = (Four){v[0], v[1], v[2], v[3]} + (Four){v[4], v[5], v[6], v[7]};
    const Two two = (Two){four[0], four[1]} + (Two){four[2], four[3]};
    return two[0] + two[1];
}

/* Both arrays hold whole lanes, and one of them has zeros after `count`. */
BMOD_INLINE double bmod_dot(const double *a, const double *b, int64_t count) {
    BmodLanes even = {0}, odd = {0};
    int64_t i = 0;
    for (; i + BMOD_LANES < count; i += 2 * BMOD_LANES) {
        even += LANES(a, i) * LANES(b, i);
        odd += LANES(a, i + BMOD_LANES) * LANES(b, i + BMOD_LANES);
    }
    if (i < count) even += LANES(a, i) * LANES(b, i);
    even += odd;
    return bmod_lanes_sum(&even);
}

/* The sum of values[i] - offset. */
BMOD_INLINE double bmod_sum_about(const double *values, int64_t count, double offset) {
    BmodLanes sums = {0};
    int64_t i = 0;
    for (; i + BMOD_LANES <= count; i += BMOD_LANES) sums += LANES(values, i) - offset;
    double sum = bmod_lanes_sum(&sums);
    for (; i < count; i++) sum += values[i] - offset;
    return sum;
}

/* out += factor * in, over whole lanes. */
BMOD_INLINE void bmod_add_multiple(double *out, double factor, const double *in, int64_t count) {
    for (int64_t i = 0; i < count; i += BMOD_LANES) LANES(out, i) += factor * LANES(in, i);
}

#endif
