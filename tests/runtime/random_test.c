#include "runtime/random.h"
#include "tests/support/test.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* Bins of width 1/16 out to 4.5, and the two tails beyond. */
TEST(normal_draws_fill_each_bin_in_proportion) {
    enum { SIDE = 72, DRAWS = 20000000 };
    double counts[2 * SIDE + 2] = {0}, chi_square = 0;
    BmodRandom random = bmod_random_new(1, 1, BMOD_STREAM_SAMPLER);
    for (int i = 0; i < DRAWS; i++) {
        double x = 0;
        bmod_random_normals(&random, &x, 1);
        counts[(int)fmax(0, fmin(2 * SIDE + 1, floor(16 * x) + SIDE + 1))]++;
    }
    for (int bin = 0; bin < COUNT_OF(counts); bin++) {
        double below = bin ? gsl_cdf_ugaussian_P((bin - SIDE - 1) / 16.0) : 0;
        double expected = DRAWS * ((bin <= 2 * SIDE ? gsl_cdf_ugaussian_P((bin - SIDE) / 16.0) : 1) - below);
        chi_square += (counts[bin] - expected) * (counts[bin] - expected) / expected;
    }
    assert_true(gsl_cdf_chisq_Q(chi_square, COUNT_OF(counts) - 1) > 0.001);
}
