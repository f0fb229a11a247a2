/* runtime/random.h: xoshiro256++ (Blackman and Vigna 2021), inline and as a GSL generator. */
#ifndef BMOD_RUNTIME_RANDOM_H
#define BMOD_RUNTIME_RANDOM_H

#include <gsl/gsl_rng.h>
#include <stdint.h>

typedef struct {
    uint64_t state[4];
} BmodRandom;

/* A chain has one stream for each use, so adding a generated quantity leaves the parameters' draws alone. */
typedef enum {
    BMOD_STREAM_PREPARE,
    BMOD_STREAM_SAMPLER,
    BMOD_STREAM_MODEL,
    BMOD_STREAM_SCOUTS,
    BMOD_STREAM_PILOTS
} BmodStream;

BmodRandom bmod_random_new(uint64_t seed, int64_t chain, BmodStream stream);

/* A view for GSL's distributions; it advances `random`. */
gsl_rng bmod_random_gsl(BmodRandom *random);

/* Standard normal. */
void bmod_random_normals(BmodRandom *random, double *out, int64_t count);

static inline uint64_t bmod_random_bits(BmodRandom *random) {
    uint64_t *s = random->state, sum = s[0] + s[3];
    uint64_t result = (sum << 23 | sum >> 41) + s[0], shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = s[3] << 45 | s[3] >> 19;
    return result;
}

/* In (0, 1). */
static inline double bmod_random_uniform(BmodRandom *random) {
    return (double)(int64_t)(bmod_random_bits(random) >> 11 | 1) * 0x1p-53;
}

#endif
