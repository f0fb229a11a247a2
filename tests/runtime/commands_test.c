#include "runtime/instance.h"
#include "tests/runtime/models.h"

#include <math.h>

TEST(wrong_usage_is_status_two_with_the_reason) {
    static const char *const cases[][3] = {
        {"--chains", "0", "--chains takes a whole number from 1 to 10000, not '0'"},
        {"--draws", "2.5", "--draws takes a whole number"},
        {"--seed", "12x", "not '12x'"},
        {"--target-accept", "1", "above 0 and below 1"},
        {"--metric", "dia", "one of auto|diag|low-rank|dense"},
        {"--quiet", "--sed", "unknown option '--sed'"},
        {"--quiet", "-xy", "unknown option '-xy'"},
        {"--quiet", "-o", "-o needs a value"},
        {"--quiet", "--force=yes", "--force takes no value"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        TestRun run = COMMAND(&proportion_model, "run", cases[i][0], cases[i][1]);
        assert_int_equal(run.status, 2);
        assert_contains(run.err, cases[i][2]);
    }
    assert_int_equal(BMOD("logp", "models/proportion.bmod").status, 2);
}

TEST(help_lists_the_options_and_an_example) {
    TestRun run = COMMAND(&proportion_model, "run", "--help");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "\n  -o, --output DIR ");
    assert_contains(run.out, "\n  --drop-missing ");
    assert_contains(run.out, "Example:\n  run data.csv --seed 1");
}

TEST(logp_prints_the_density_and_gradient) {
    const char *model =
        test_file("m.stan", "parameters { vector[2] x; }\n"
                            "model { if (x[1] > 5) reject(\"too far\"); target += -dot_self(x) / 2; }");
    const char *at = test_file("at.csv", "\xef\xbb\xbf"
                                         "1, -2\r\n\n0.5,3");
    TestRun run = BMOD("logp", model, "--at", at, "--repeat", "5");
    assert_int_equal(run.status, 0);
    assert_string_equal(run.out, "lp__,g_x.1,g_x.2\n-2.5,-1,2\n-4.625,-0.5,-3\n");
    assert_contains(BMOD("logp", model, "--at", at, "--json").out, "\"log_density\": -2.5");
    assert_contains(BMOD("logp", model, "--at", test_file("at.csv", "1,2\n1,2,3\n")).err,
                    "at.csv, row 2: the row has 3 fields, but needs 2");
    assert_contains(BMOD("logp", model, "--at", test_file("at.csv", "1,a\n")).err, "'a' is not a number");
    run = BMOD("logp", model, "--at", test_file("at.csv", "-1,0\n6,0\n"));
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "at point 2: ");
    assert_contains(run.err, "too far");
}

static double slightly_wrong(const double *x, double *gradient, int64_t dimension) {
    double value = standard_normal(x, gradient, dimension);
    gradient[2] += 1e-3;
    return value;
}

/* A huge constant drowns small steps, and a sharp wiggle defeats large ones. */
static double awkward(const double *x, double *gradient, int64_t dimension) {
    double value = standard_normal(x, gradient, dimension) + 1e7 + sin(1e4 * x[0]);
    gradient[0] += 1e4 * cos(1e4 * x[0]);
    return value;
}

/* Noise far above rounding, as from a solver, on a density that no large step suits. */
static double noisy(const double *x, double *gradient, int64_t dimension) {
    double value = standard_normal(x, gradient, dimension) + sin(100 * x[0]) + 1e-4 * sin(1e12 * x[0]);
    gradient[0] += 100 * cos(100 * x[0]);
    return value;
}

static double noisy_and_wrong(const double *x, double *gradient, int64_t dimension) {
    double value = noisy(x, gradient, dimension);
    gradient[0] += 30;
    return value;
}

TEST(check_tells_noise_from_a_wrong_gradient) {
    TestRun run = COMMAND(model_of(noisy, 3), "check");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "(2 of 3");
    assert_int_equal(COMMAND(model_of(noisy_and_wrong, 3), "check").status, 1);
}

TEST(check_compares_the_gradient_with_differences) {
    TestRun run = COMMAND(model_of(awkward, 3), "check");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "3 unconstrained parameters");
    assert_contains(run.out, "agrees with finite differences (3 of 3");
    run = COMMAND(model_of(slightly_wrong, 3), "check");
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "the gradient with respect to x[3]");
}

static BmodEvaluator *bare_evaluator(void) {
    BmodError error;
    return bmod_evaluator_new(bmod_instance_new(model_of(standard_normal, 1), NULL, 1, &error), 1);
}

static void release(BmodEvaluator *evaluator) {
    BmodInstance *instance = (BmodInstance *)evaluator->instance;
    bmod_evaluator_free(evaluator);
    bmod_instance_free(instance);
}

TEST(buffers_grow_aligned_padded_and_keep_their_content) {
    BmodEvaluator *evaluator = bare_evaluator();
    BmodContext *context = &evaluator->context;
    double *small = bmod_rt_reserve(context, context->buffers, 3);
    small[2] = 7;
    double *large = bmod_rt_reserve(context, context->buffers, 1000);
    assert_true(large[2] == 7 && large[3] == 0 && large[999 + BMOD_PADDING] == 0);
    assert_int_equal((uintptr_t)large % 64, 0);
    assert_ptr_equal(bmod_rt_reserve(context, context->buffers, 10), large);
    assert_null(bmod_rt_reserve(context, context->buffers, INT64_MAX));
    release(evaluator);
}

TEST(messages_fill_in_numbers_and_braces) {
    BmodEvaluator *evaluator = bare_evaluator();
    bmod_rt_append(&evaluator->context, "{{{}} is {}", 100000.0, -0.5);
    bmod_rt_fail(&evaluator->context, "line {}: ", 3.0);
    assert_string_equal(arena_strndup(test_arena(), evaluator->message, evaluator->message_length),
                        "line 3: {100000} is -0.5");
    release(evaluator);
}

TEST(counts_beyond_32_bits_have_the_right_moments) {
    enum { COUNT = 4000 };
    BmodEvaluator *evaluator = bare_evaluator();
    double sums[2] = {0}, squares[2] = {0};
    for (int i = 0; i < COUNT; i++) {
        const double z[] = {((double)bmod_rt_raw_poisson_rng(&evaluator->context, 1e12) - 1e12) / 1e6,
                            ((double)bmod_rt_raw_binomial_rng(&evaluator->context, 1e12, 0.2) - 2e11) / 4e5};
        for (int k = 0; k < 2; k++) sums[k] += z[k], squares[k] += z[k] * z[k];
    }
    for (int k = 0; k < 2; k++) {
        assert_close(sums[k] / COUNT, 0, 4 / sqrt(COUNT));
        assert_close(squares[k] / COUNT, 1, 4 * sqrt(2.0 / COUNT));
    }
    release(evaluator);
}

/* The authors' reference implementation gives these from this state. */
TEST(the_generator_is_xoshiro256_plus_plus) {
    BmodRandom random = {{1, 2, 3, 4}};
    assert_int_equal(bmod_random_bits(&random), 41943041);
    assert_int_equal(bmod_random_bits(&random), 58720359);
    assert_int_equal(bmod_random_bits(&random), 3588806011781223);
}
