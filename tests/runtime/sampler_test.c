#include "runtime/sampler/bends.h"
#include "runtime/sampler/fisher.h"
#include "tests/runtime/chains.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

static const BmodSamplerSettings defaults = {
    .n_draws = 1000, .n_warmup = -1, .max_depth = 10, .target_accept = 0.85};

static double normal_cdf(const double *x) { return gsl_cdf_ugaussian_P(x[0]); }

/* Long steps and deep trees bring out any fault in the weights or the turn tests. */
TEST(nuts_is_exact_for_any_step_and_integrator) {
    static const double cases[][2] = {{1.4, 0}, {1.1, 1}, {0.3, 1}, {0.8, -1}};
    BmodSamplerSettings settings = defaults;
    settings.n_warmup = 0;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        BmodChain *chain = start_chain(log_exponential, 2, settings, 1);
        chain->tuning.step = cases[i][0];
        chain->tuning.curvature = cases[i][1];
        assert_uniform(chain, 200000, log_exponential_cdf);
        end_chain(chain);
    }
}

TEST(no_step_size_sends_a_normal_to_the_depth_limit) {
    BmodSamplerSettings settings = defaults;
    settings.n_warmup = 0;
    BmodChain *chain = start_chain(standard_normal, 500, settings, sqrt(3));
    for (int i = 0; i < 200; i++) {
        double step = 0.08 + i * 0.004;
        BmodTransition transition;
        BmodError error;
        chain->tuning.step = step;
        assert_true(chain->move->make(chain->move, chain->walker, &chain->tuning, &transition, &error));
        assert_true(transition.n_steps * step < 2.5 * M_PI);
    }
    end_chain(chain);
}

TEST(a_normal_takes_four_steps_a_draw_in_any_dimension) {
    for (int dimension = 1; dimension < 1000; dimension *= 17) {
        BmodChain *chain = start_chain(standard_normal, dimension, defaults, 0); /* where the gradient is 0 */
        assert_true(assert_uniform(chain, 4000, normal_cdf) < 4.5);
        end_chain(chain);
    }
}

/* x[i] = scale_of(i) (1000 + z[i] + 30 z), with the same z for all. */
static double scale_of(int64_t i) { return pow(10, (double)(i % 7 - 3)); }

static double correlated(const double *x, double *gradient, int64_t dimension) {
    double total = 0, sum = 0;
    for (int64_t i = 0; i < dimension; i++) total += gradient[i] = x[i] / scale_of(i) - 1000;
    for (int64_t i = 0; i < dimension; i++) {
        double pull = gradient[i] - total * 900 / (1 + 900 * (double)dimension);
        sum -= gradient[i] * pull / 2;
        gradient[i] = -pull / scale_of(i);
    }
    return sum;
}

static double correlated_cdf(const double *x) {
    return gsl_cdf_gaussian_P(x[0] / scale_of(0) - 1000, sqrt(901));
}

TEST(metrics_learn_scales_and_correlations) {
    static const struct {
        int dimension;
        BmodMetricKind kind;
        double most_steps;
    } cases[] = {{5, BMOD_METRIC_AUTO, 5},       {5, BMOD_METRIC_DENSE, 5},  {30, BMOD_METRIC_DENSE, 8},
                 {100, BMOD_METRIC_LOW_RANK, 8}, {100, BMOD_METRIC_AUTO, 8}, {2, BMOD_METRIC_DIAG, 60}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        BmodSamplerSettings settings = defaults;
        settings.metric = cases[i].kind;
        BmodChain *chain = start_chain(correlated, cases[i].dimension, settings, 2);
        assert_true(assert_uniform(chain, 4000, correlated_cdf) < cases[i].most_steps);
        if (cases[i].kind == BMOD_METRIC_DENSE)
            assert_int_equal(chain->tuning.metric.rank, cases[i].dimension);
        if (cases[i].kind == BMOD_METRIC_DIAG) assert_int_equal(chain->tuning.metric.rank, 0);
        end_chain(chain);
    }
}

TEST(a_constant_gradient_keeps_the_old_scale) {
    enum { COUNT = 20 };
    double *positions[COUNT], *gradients[COUNT],
        *scratch = bmod_array_in(test_arena(), 2 * COUNT * BMOD_LANES);
    for (int j = 0; j < COUNT; j++) {
        double *x = positions[j] = bmod_array_in(test_arena(), 2),
               *g = gradients[j] = bmod_array_in(test_arena(), 2);
        x[0] = sin(j), x[1] = cos(3 * j);
        g[0] = -x[0] / 25, g[1] = -0.1;
    }
    for (BmodMetricKind kind = BMOD_METRIC_AUTO; kind <= BMOD_METRIC_DENSE; kind++) {
        BmodMetric metric = bmod_metric_new(2);
        metric.scale[1] = 3;
        bmod_fit_metric(&metric, &(BmodWindow){COUNT, positions, gradients, scratch, 100, 1e4}, kind);
        assert_close(metric.scale[0], 5, 1e-12);
        assert_close(metric.scale[1], 3, 0);
        assert_true(isnormal(bmod_metric_variance(&metric, 1)));
        bmod_metric_free(&metric);
    }
}

static double half_normal(const double *x, double *gradient, int64_t dimension) {
    return x[0] < 0 ? NAN : standard_normal(x, gradient, dimension);
}

static double half_normal_cdf(const double *x) { return 2 * normal_cdf(x) - 1; }

TEST(an_undeclared_bound_is_sampled_rightly_and_cheaply) {
    BmodChain *chain = start_chain(half_normal, 2, defaults, 2);
    assert_true(assert_uniform(chain, 20000, half_normal_cdf) < 50);
    end_chain(chain);
}

/* The first coordinate is the log of a half normal, and the second minus that. */
static double skewed(const double *x, double *gradient, int64_t dimension) {
    double sum = standard_normal(x + 2, gradient + 2, dimension - 2);
    for (int i = 0, sign = 1; i < 2; i++, sign = -1) {
        sum += sign * x[i] - exp(2 * sign * x[i]) / 2;
        gradient[i] = sign * (1 - exp(2 * sign * x[i]));
    }
    return sum;
}

TEST(skewed_coordinates_are_bent_and_keep_their_tails) {
    enum { N_DRAWS = 100000 };
    BmodChain *chain = start_chain(skewed, 4, defaults, 2);
    assert_int_equal(bmod_bends_count(chain->walker->maps[BMOD_BENDS]), 2);
    double n_near_zero[2] = {0}, n_large[2] = {0}, gradient[4];
    for (int draw = 0; draw < N_DRAWS; draw++) {
        const double log_density = advance(chain).log_density, *x = chain->position;
        assert_close(log_density, skewed(x, gradient, 4), 1e-9);
        for (int i = 0; i < 2; i++) {
            n_near_zero[i] += exp(i ? -x[i] : x[i]) < 0.02;
            n_large[i] += exp(i ? -x[i] : x[i]) > 2;
        }
    }
    for (int i = 0; i < 2; i++) {
        assert_close(n_near_zero[i] / N_DRAWS, erf(0.02 / sqrt(2)), 0.003);
        assert_close(n_large[i] / N_DRAWS, erfc(2 / sqrt(2)), 0.004);
    }
    end_chain(chain);
}

TEST(divergences_are_traced_to_the_neck_of_a_funnel) {
    TestRun run = COMMAND(model_of(funnel, 3), "run", "--seed", "1", "--draws", "4000", "--warmup", "0");
    assert_contains(run.err, "They cluster where x[1] is low");
}

static double flat_in_one(const double *x, double *gradient, int64_t dimension) {
    gradient[dimension - 1] = 0;
    return standard_normal(x, gradient, dimension - 1);
}

TEST(an_improper_posterior_ends_with_a_warning_that_names_the_parameter) {
    TestRun run = COMMAND(model_of(flat_in_one, 2), "run", "--seed", "1");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "R-hat is above 1.01 for x[2]");
}

TEST(a_runaway_scale_is_named_and_leaves_the_rest_moving) {
    const char *model = test_file("model.stan", "parameters { real<lower=1> s; real m; }"
                                                "model { 0 ~ normal(0, s); m ~ normal(0, 1); }");
    TestRun run = BMOD("run", model, "--seed", "1", "-o", test_path("fit"));
    assert_contains(run.err, "run off towards infinity for s:");
    assert_null(strstr(run.err, "tree depth limit"));
}
