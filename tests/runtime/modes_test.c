#include "runtime/sampler/modes/tour.h"
#include "tests/runtime/chains.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* Beyond 0 the density is e^-100 of what it is before, but half of all starts are there. */
static double with_a_ledge(const double *x, double *gradient, int64_t dimension) {
    (void)dimension;
    const double centre = x[0] > 0 ? 1 : -1;
    gradient[0] = -1000 * (x[0] - centre);
    return -500 * pow(x[0] - centre, 2) - 50 * centre;
}

TEST(modes_that_hold_no_mass_are_passed_over) {
    const TestRun run = COMMAND(model_of(with_a_ledge, 1), "run", "--seed", "1", "--chains", "8", "--strict");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "also has lower peaks");
}

/* x[1] is normal(-1, 0.15) with weight 0.3, and otherwise Gumbel(1.5, 1), whose tails reach the first mode.
 * Given x[1], x[2] is normal with an sd of e^(x[1] / 2). So no frame fits either mode, and trajectories
 * cross. */
static double two_that_touch(const double *x, double *gradient, int64_t dimension) {
    (void)dimension;
    const double z = (x[0] + 1) / 0.15, u = x[0] - 1.5, square = x[1] * x[1] * exp(-x[0]);
    const double narrow = 0.3 * exp(-z * z / 2) / (0.15 * sqrt(2 * M_PI)), wide = 0.7 * exp(-u - exp(-u));
    gradient[0] = (-narrow * z / 0.15 + wide * expm1(-u)) / (narrow + wide) + (square - 1) / 2;
    gradient[1] = -x[1] * exp(-x[0]);
    return log(narrow + wide) - (square + x[0]) / 2;
}

static double first_cdf(const double *x) {
    return 0.3 * gsl_cdf_gaussian_P(x[0] + 1, 0.15) + 0.7 * exp(-exp(1.5 - x[0]));
}

static double second_cdf(const double *x) { return gsl_cdf_gaussian_P(x[1], exp(x[0] / 2)); }

static void free_atlas(void *atlas) { bmod_atlas_free(atlas); }
static void free_instance(void *instance) { bmod_instance_free(instance); }
static void free_chain(void *chain) { bmod_chain_free(chain); }

static BmodInstance *instance_of(Density *density, int64_t dimension) {
    BmodInstance *instance = bmod_instance_new(model_of(density, dimension), NULL, 1, &(BmodError){0});
    test_defer(free_instance, instance);
    return instance;
}

static BmodChain *new_chain(const BmodInstance *instance) {
    const BmodSamplerSettings settings = {
        .n_draws = 1000, .n_warmup = 300, .max_depth = 10, .target_accept = BMOD_DEFAULT_TARGET_ACCEPT};
    BmodChain *chain = bmod_chain_new(instance, &settings, 1, NULL);
    test_defer(free_chain, chain);
    return chain;
}

TEST(modes_keep_their_exact_distribution_under_jumps) {
    BmodError error;
    const BmodInstance *instance = instance_of(two_that_touch, 2);
    BmodAtlas *atlas = bmod_atlas_new(instance, false, &bmod_default_start, 1, NULL, &error);
    test_defer(free_atlas, atlas);
    assert_int_equal(atlas->n_modes, 2);
    /* The weights are only guesses, and must not matter. */
    atlas->modes[0].log_weight -= 3;
    BmodChain *chain = new_chain(instance);
    bmod_chain_follow(chain, atlas);
    assert_true(bmod_chain_start_in_atlas(chain, atlas, &error));
    while (!bmod_chain_is_warm(chain)) advance(chain);
    assert_uniform(chain, 80000, first_cdf);
    assert_uniform(chain, 40000, second_cdf);
}

/* Standard normal, but for a low, walled mode at 100, and a point at -100 from which no step leads. */
static double with_traps(const double *x, double *gradient, int64_t dimension) {
    if (fabs(x[0]) < 50) return standard_normal(x, gradient, dimension);
    if (x[0] < 0) {
        gradient[0] = 0;
        return x[0] == -100 ? 0 : NAN;
    }
    gradient[0] = 100 - x[0];
    return x[0] > 90 ? -80 - pow(x[0] - 100, 2) / 2 : NAN;
}

TEST(modes_rescue_a_chain_that_is_frozen_or_far_below) {
    const BmodInstance *instance = instance_of(with_traps, 1);
    const double places[] = {-100, 100, 0};
    BmodFoothold footholds[COUNT_OF(places)];
    for (int i = 0; i < COUNT_OF(places); i++) {
        footholds[i] = bmod_foothold_in(test_arena(), 1);
        footholds[i].point.position[0] = places[i];
        footholds[i].scale[0] = 1;
    }
    BmodChain *chain = new_chain(instance);
    assert_true(bmod_chain_start_from(chain, &(BmodBase){footholds, COUNT_OF(places), -30}, &(BmodError){0}));
    while (!bmod_chain_is_warm(chain)) advance(chain);
    assert_int_equal(chain->rescue.n_restarts, 2);
    assert_true(fabs(chain->position[0]) < 6 && chain->tuning.step > 0.3);
}
