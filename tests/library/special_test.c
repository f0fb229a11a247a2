/* Compiled code calls the functions in C before it has checked their arguments. */
#include "runtime/special/special.h"
#include "tests/support/test.h"

#include <float.h>
#include <gsl/gsl_errno.h>
#include <math.h>
#include <stdbool.h>

static const double wild[] = {NAN,    -INFINITY, -1e300, -2,   0,       DBL_TRUE_MIN,
                              1e-300, 0.5,       3,      1e15, DBL_MAX, INFINITY};
enum { N_WILD = COUNT_OF(wild) };

static bool is_positive(double x) { return x > 0 && x < INFINITY; }

/* A log probability, or NaN, which is the only answer to invalid arguments. */
static void assert_tail(double tail, bool is_valid) { assert_true(isnan(tail) || (is_valid && tail <= 0)); }

TEST(univariate_special_functions_take_any_arguments) {
    gsl_set_error_handler_off(); /* as it is wherever a model runs */
    for (int i = 0; i < N_WILD * N_WILD; i++) {
        double a = wild[i % N_WILD], b = wild[i / N_WILD];
        assert_tail(bmod_rt_scalar_gamma_tail(0, a, b, 0), is_positive(a) && b >= 0);
        assert_tail(bmod_rt_scalar_gamma_tail(0, a, b, 1), is_positive(a) && b >= 0);
        assert_tail(bmod_rt_scalar_skew_normal_tail(a, b), !isnan(a) && isfinite(b));
        assert_tail(bmod_rt_scalar_von_mises_tail(0, a, b), !isnan(a) && b >= 0);
        assert_false(fabs(bmod_rt_scalar_owens_t(a, b)) > 0.25);
        assert_false(bmod_rt_scalar_lambert_w(0, a) < -1 || bmod_rt_scalar_lambert_w(-1, a) > -1);
        assert_false(bmod_rt_scalar_bessel_k(INT64_MIN, a) < 0 || bmod_rt_scalar_bessel_j(INT64_MAX, a) > 1);
        for (int part = 0; part <= 2; part++) {
            if (!(a >= 0 && b >= 0)) assert_true(isnan(bmod_rt_scalar_lbeta(part, a, b)));
            assert_true(isnan(bmod_rt_scalar_log_bessel_i(part, a, b)) || (a >= 0 && b >= 0));
            assert_true(isnan(bmod_rt_scalar_gamma_ratio(part, a, b)) || a > 0);
        }
        for (int j = 0; j < N_WILD; j++) {
            bool has_shapes = is_positive(a) && is_positive(b);
            assert_tail(bmod_rt_scalar_beta_tail(0, a, b, wild[j], 1), has_shapes && wild[j] >= 0);
            double x = bmod_rt_scalar_beta_quantile(0, a, b, wild[j]);
            assert_true(isnan(x) || (has_shapes && x >= 0 && x <= 1));
        }
    }
}
