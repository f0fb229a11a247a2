#include "analysis/draws/density.h"
#include "runtime/random.h"
#include "tests/course/course.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

enum { COUNT = 4000 };

typedef double Inverse(double u);

static BmodSorted draws_of(Inverse *inverse, uint64_t seed) {
    BmodRandom random = bmod_random_new(seed, 0, BMOD_STREAM_MODEL);
    double values[COUNT];
    for (int i = 0; i < COUNT; i++) values[i] = inverse(bmod_random_uniform(&random));
    return sorted_draws(test_arena(), values, COUNT);
}

static double exponential(double u) { return -log(u); }
static double rising(double u) { return sqrt(u); }
static double half_normal(double u) { return gsl_cdf_ugaussian_Qinv(u / 2); }
static double gumbel(double u) { return -log(-log(u)); }
static double cauchy(double u) { return 1e6 + tan(M_PI * (u - 0.5)); }
static double two_peaks(double u) {
    return u < 0.4 ? gsl_cdf_ugaussian_Pinv(u / 0.4) : 9 + gsl_cdf_ugaussian_Pinv((u - 0.4) / 0.6);
}
static double spike_and_slab(double u) { return u < 0.2 ? 0.5 : 3 + gsl_cdf_ugaussian_Pinv((u - 0.2) / 0.8); }

TEST(summary_mode_is_that_of_the_density_also_at_a_bound) {
    static const struct {
        Inverse *inverse;
        double mode, tolerance;
    } cases[] = {{gumbel, 0, 0.2}, {cauchy, 1e6, 0.2}, {two_peaks, 9, 0.2}, {spike_and_slab, 0.5, 0}};
    for (uint64_t seed = 1; seed <= 5; seed++) {
        for (int c = 0; c < COUNT_OF(cases); c++)
            assert_within(bmod_mode(draws_of(cases[c].inverse, seed)), cases[c].mode, cases[c].tolerance);
        BmodSorted steep = draws_of(exponential, seed), level = draws_of(half_normal, seed),
                   up = draws_of(rising, seed);
        assert_true(bmod_mode(steep) == steep.values[0] && bmod_mode(level) == level.values[0]);
        assert_true(bmod_mode(up) == up.values[COUNT - 1]);
    }
}

TEST(summary_density_neither_spills_nor_dips_at_a_bound) {
    const double bounds[] = {0, -INFINITY};
    for (int b = 0; b < COUNT_OF(bounds); b++) {
        Curve curve = density_curve(test_arena(), draws_of(half_normal, 1), bounds[b], INFINITY);
        double area = 0;
        for (int64_t i = 1; i < curve.count; i++)
            area += (curve.x[i] - curve.x[i - 1]) * (curve.y[i] + curve.y[i - 1]) / 2;
        assert_within(curve.x[0], 0.001, 0.001);
        assert_within(curve.y[0], sqrt(2 / M_PI), 0.08);
        assert_within(area, 1, 0.005);
    }
}

TEST(summary_takes_any_interval_and_any_spelling_of_an_element) {
    const char *draws = test_file("d.csv", "lp__,b.1.1,b.2.1\n0,1,0\n0,2,0\n0,3,0\n0,10,0\n0,20,0\n");
    TestRun run = BMOD("summary", draws, "--variables", "b[1, 1]", "--interval", "0.5", "--quantiles",
                       "0.125", "--csv");
    assert_contains(run.out, ",median,mode,q12.5,hdi50_lower,hdi50_upper\n");
    assert_contains(run.out, ",3,1,1.5,1,3\n");
    assert_null(strstr(run.out, "b[2,1]"));
    assert_contains(BMOD("summary", draws, "--interval", "0.5").out, "25%   50%    75%  hdi50_lo  hdi50_hi");
    assert_int_equal(BMOD("summary", draws, "--interval", "89").status, 2);
    assert_int_equal(BMOD("summary", draws, "--quantiles", "0.1,x").status, 2);
    const char *fit = FIT("run", "models/groups.bmod", "models/groups.csv");
    const json_t *chosen = BMOD_JSON("summary", fit, "--variables", "mu[\"positive\"],mu[1]");
    assert_true(statistic_of(chosen, "mu[positive]", "mean") > statistic_of(chosen, "mu[control]", "mean"));
    assert_contains(BMOD("summary", fit, "--variables", "sigma").out, "█");
}

TEST(summary_weights_an_exact_fit) {
    const char *model =
        test_file("m.bmod", "parameter x; x ~ discrete([7, 1, 2, 4, -1], [1, 3, 4, 2, 0]); root = sqrt(x);");
    const char *fit = FIT("run", model);
    const json_t *summary = BMOD_JSON("summary", fit, "--interval", "0.6", "--quantiles", "0.3,0.7");
    static const struct {
        const char *statistic;
        double value;
    } rows[] = {{"mean", 2.6}, {"sd", 1.8},  {"mode", 2}, {"median", 2},      {"q30", 1},
                {"q70", 2},    {"q97.5", 7}, {"q2.5", 1}, {"hdi60_lower", 1}, {"hdi60_upper", 2}};
    for (int r = 0; r < COUNT_OF(rows); r++)
        assert_close(statistic_of(summary, "x", rows[r].statistic), rows[r].value, 1e-14);
    assert_close(statistic_of(summary, "root", "mode"), M_SQRT2, 1e-15);
    assert_int_equal(json_array_size(json_object_get(summary, "warnings")), 0);
    TestRun run =
        BMOD("summary", FIT("run", "models/proportion.bmod", "models/proportion.csv"), "--r-squared");
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "R-squared");
}
