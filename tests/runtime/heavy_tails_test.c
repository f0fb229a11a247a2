#include "runtime/sampler/bends.h"
#include "tests/runtime/chains.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* The first coordinate is a standard Cauchy; the second, if any, Student's t with 3 degrees of freedom; and
 * the third the log of a half Cauchy. The rest are normal. */
static double heavy_among_normals(const double *x, double *gradient, int64_t dimension) {
    gradient[0] = -2 * x[0] / (1 + x[0] * x[0]);
    if (dimension == 1) return -log1p(x[0] * x[0]);
    gradient[1] = -4 * x[1] / (3 + x[1] * x[1]);
    gradient[2] = -tanh(x[2]);
    return -log1p(x[0] * x[0]) - 2 * log1p(x[1] * x[1] / 3) - log(cosh(x[2])) +
           standard_normal(x + 3, gradient + 3, dimension - 3);
}

/* Four standard errors of a share of 0.01, at an ESS of half the draws. */
enum { N_DRAWS = 40000 };
static const double tolerance = 0.0028;

TEST(a_standard_cauchy_keeps_its_far_tails) {
    BmodChain *chain = start_chain(heavy_among_normals, 1, bmod_default_settings(), 2);
    assert_int_equal(bmod_bends_count(chain->walker->maps[BMOD_BENDS]), 1);
    double share = 0, gradient = 0;
    for (int i = 0; i < N_DRAWS; i++) {
        const double log_density = advance(chain).log_density;
        assert_close(log_density, heavy_among_normals(chain->position, &gradient, 1), 1e-9);
        share += (fabs(chain->position[0]) > 63.657) / (double)N_DRAWS;
    }
    assert_close(share, 0.01, tolerance);
    end_chain(chain);
}

TEST(a_few_heavy_tails_are_kept_among_many_light_ones) {
    BmodChain *chain = start_chain(heavy_among_normals, 40, bmod_default_settings(), 2);
    assert_in_range(bmod_bends_count(chain->walker->maps[BMOD_BENDS]), 2, 3);
    const double cauchy_bound = gsl_cdf_cauchy_Qinv(0.005, 1), t_bound = gsl_cdf_tdist_Qinv(0.005, 3);
    double counts[3] = {0};
    for (int i = 0; i < N_DRAWS; i++) {
        advance(chain);
        counts[0] += fabs(chain->position[0]) > cauchy_bound;
        counts[1] += fabs(chain->position[1]) > t_bound;
        counts[2] += exp(chain->position[2]) > cauchy_bound;
    }
    for (int k = 0; k < COUNT_OF(counts); k++) assert_close(counts[k] / N_DRAWS, 0.01, tolerance);
    end_chain(chain);
}
