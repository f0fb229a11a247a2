#include "runtime/random.h"

#include <gsl/gsl_randist.h>

/* SplitMix64: a bijection whose outputs for neighbouring inputs are unrelated. */
static uint64_t scramble(uint64_t x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* The arguments can be recovered from the state, so no two streams start at the same one of its 2^256
 * positions. */
BmodRandom bmod_random_new(uint64_t seed, int64_t chain, BmodStream stream) {
    BmodRandom random;
    uint64_t *s = random.state;
    s[1] = scramble(seed);
    s[2] = scramble(s[1] ^ (uint64_t)chain);
    s[3] = scramble(s[2] ^ (uint64_t)stream);
    s[0] = scramble(s[3]);
    return random;
}

static void set_seed(void *state, unsigned long seed) {
    *(BmodRandom *)state = bmod_random_new(seed, 0, BMOD_STREAM_PREPARE);
}

static unsigned long next_integer(void *state) { return bmod_random_bits(state) >> 32; }

static double next_real(void *state) { return bmod_random_uniform(state); }

static const gsl_rng_type xoshiro = {"xoshiro256++", UINT32_MAX,   0,        sizeof(BmodRandom),
                                     set_seed,       next_integer, next_real};

gsl_rng bmod_random_gsl(BmodRandom *random) { return (gsl_rng){&xoshiro, random}; }

void bmod_random_normals(BmodRandom *random, double *out, int64_t count) {
    gsl_rng view = bmod_random_gsl(random);
    for (int64_t i = 0; i < count; i++) out[i] = gsl_ran_gaussian_ziggurat(&view, 1);
}
