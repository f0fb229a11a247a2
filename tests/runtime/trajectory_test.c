#include "runtime/sampler/step.h"
#include "tests/runtime/chains.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static BmodChain *untuned_chain(Density *density, int64_t dimension, double step) {
    BmodSamplerSettings settings = bmod_default_settings();
    settings.n_warmup = 0;
    BmodChain *chain = start_chain(density, dimension, settings, 1);
    chain->tuning.step = step;
    chain->tuning.curvature = 1;
    return chain;
}

/* The step is so long that many legs need their second chance. */
TEST(legs_are_exact) {
    for (int n_legs = 1; n_legs <= BMOD_MOST_LEGS; n_legs++) {
        BmodChain *chain = untuned_chain(log_exponential, 2, 1.3);
        chain->tuning.pace = (BmodPace){n_legs, 2.5};
        assert_uniform(chain, 200000, log_exponential_cdf);
        end_chain(chain);
    }
}

/* The bound is so tight that most steps are halved, many are blocked, and trees run out of parts. */
TEST(halved_steps_are_exact_in_trees_and_in_legs) {
    for (int n_legs = 0; n_legs <= BMOD_MOST_LEGS; n_legs += BMOD_MOST_LEGS) {
        BmodChain *chain = untuned_chain(log_exponential, 1, 1.2);
        chain->tuning.pace = (BmodPace){n_legs, 2.5};
        chain->tuning.most_error = 0.2;
        chain->tuning.most_halvings = chain->tuning.max_depth = 3;
        assert_true(assert_uniform(chain, 200000, log_exponential_cdf) > 4);
        end_chain(chain);
    }
}

TEST(a_halved_step_leads_back_in_as_many_parts_or_is_blocked) {
    enum { DIMENSION = 3 };
    BmodChain *chain = untuned_chain(funnel, DIMENSION, 1);
    BmodWalker *walker = chain->walker;
    chain->tuning.most_error = 0.5;
    chain->tuning.most_halvings = 10;
    BmodStepper stepper = bmod_stepper_for(walker);
    BmodPhase start = bmod_phase_in(walker->arena, BMOD_LANES),
              end = bmod_phase_in(walker->arena, BMOD_LANES), back = bmod_phase_in(walker->arena, BMOD_LANES);
    BmodPoint point = bmod_point_in(walker->arena, DIMENSION);
    int n_halved = 0, n_blocked = 0;
    for (int trial = 0; trial < 2000; trial++) {
        advance(chain);
        bmod_stepper_begin(&stepper, &chain->tuning);
        bmod_set_out(&stepper, &start);
        const BmodStepResult result = bmod_step(&stepper, bmod_stride(1, 1), &start, &end, &point);
        n_blocked += result == BMOD_STEP_BLOCKED;
        if (result != BMOD_STEPPED) continue;
        const int n_parts = stepper.n_parts;
        n_halved += n_parts > 1;
        assert_int_equal(bmod_step(&stepper, bmod_stride(-1, 1), &end, &back, &point), BMOD_STEPPED);
        assert_int_equal(stepper.n_parts, n_parts);
        for (int i = 0; i < DIMENSION; i++) {
            assert_close(back.offset[i], 0, 1e-8);
            assert_close(back.velocity[i], start.velocity[i], 1e-8);
        }
    }
    assert_true(n_halved > 200 && n_blocked > 10);
    end_chain(chain);
}

TEST(a_funnel_is_sampled_to_its_neck_as_written) {
    enum { N_DRAWS = 200000 };
    BmodSamplerSettings settings = bmod_default_settings();
    settings.as_written = true;
    settings.n_warmup = 500;
    BmodChain *chain = start_chain(funnel, 4, settings, 2);
    double n_low = 0, n_high = 0, n_divergent = 0;
    for (int i = 0; i < N_DRAWS; i++) {
        n_divergent += advance(chain).divergent;
        n_low += chain->position[0] < -6;
        n_high += chain->position[0] > 6;
    }
    assert_close(n_low / N_DRAWS, gsl_cdf_ugaussian_P(-2), 0.012);
    assert_close(n_high / N_DRAWS, gsl_cdf_ugaussian_P(-2), 0.012);
    assert_true(n_divergent < 1e-4 * N_DRAWS);
    end_chain(chain);
}

static double stepped_normal(const double *x, double *gradient, int64_t dimension) {
    return standard_normal(x, gradient, dimension) - (x[0] > 1 ? 2.5 : 0);
}

TEST(a_jump_in_the_density_is_crossed_and_soon_costs_no_halving) {
    enum { N_DRAWS = 10000 };
    BmodChain *chain = start_chain(stepped_normal, 2, bmod_default_settings(), 2);
    assert_int_equal(chain->tuning.most_halvings, 0);
    double n_above = 0;
    for (int i = 0; i < N_DRAWS; i++) {
        advance(chain);
        n_above += chain->position[0] > 1;
    }
    const double above = gsl_cdf_ugaussian_Q(1) * exp(-2.5);
    assert_close(n_above / N_DRAWS, above / (above + gsl_cdf_ugaussian_P(1)), 0.008);
    end_chain(chain);
}

TEST(the_tails_of_a_normal_mix_nearly_as_independent_draws_do) {
    assert_int_equal(COMMAND(model_of(standard_normal, 5), "run", "--seed", "1", "-o", "fit").status, 0);
    const BmodSummary *summary = summary_of(test_path("fit"));
    assert_true(statistics_of(summary, "x[1]")[BMOD_ESS_TAIL] > 3100);
    assert_true(statistics_of(summary, "x[1]")[BMOD_ESS_BULK] > 4000);
    forget_summary(summary);
}
