#include "runtime/random.h"

#include <gsl/gsl_randist.h>
#include <math.h>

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

/* The ziggurat of Marsaglia and Tsang (2000): layers of equal area under exp(-x^2 / 2), the lowest with the
 * tail. GSL's takes its bits through two calls a draw, which was a third of a small model's leapfrog step. */
enum { LAYERS = 256 };
static double edges[LAYERS + 1], heights[LAYERS + 1];

__attribute__((constructor)) static void build_ziggurat(void) {
    const double tail = 3.6541528853610088, top_of_base = exp(-tail * tail / 2);
    const double area = tail * top_of_base + sqrt(M_PI / 2) * erfc(tail / M_SQRT2);
    edges[0] = area / top_of_base;
    edges[1] = tail;
    heights[1] = top_of_base;
    for (int i = 2; i < LAYERS; i++) {
        heights[i] = heights[i - 1] + area / edges[i - 1];
        edges[i] = sqrt(-2 * log(heights[i]));
    }
    heights[LAYERS] = 1;
}

/* For the one candidate in seventy that is not under the next layer up. NaN if it is refused. */
__attribute__((noinline)) static double beyond_the_core(BmodRandom *random, uint64_t layer, double x) {
    gsl_rng view = bmod_random_gsl(random);
    if (layer == 0) return copysign(gsl_ran_ugaussian_tail(&view, edges[1]), x);
    double height = heights[layer] + bmod_random_uniform(random) * (heights[layer + 1] - heights[layer]);
    return height < exp(-x * x / 2) ? x : NAN;
}

void bmod_random_normals(BmodRandom *random, double *out, int64_t count) {
    BmodRandom held = *random; /* in registers */
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = bmod_random_bits(&held), layer = bits % LAYERS;
        out[i] = (double)((int64_t)bits >> 11) * 0x1p-52 * edges[layer];
        if (fabs(out[i]) < edges[layer + 1]) continue;
        *random = held;
        out[i] = beyond_the_core(random, layer, out[i]);
        held = *random;
        i -= isnan(out[i]) != 0;
    }
    *random = held;
}
