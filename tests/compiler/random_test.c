/* The unoptimised program is the oracle for the optimised one, and finite differences are its own.
 * BMOD_SEEDS="FIRST COUNT" runs other seeds than the usual ones. */
#include "codegen/target.h"
#include "runtime/sampler/curvature.h"
#include "tests/compiler/random_program.h"
#include "tests/support/model.h"

#include <math.h>
#include <stdlib.h>

enum { DATA_SETS = 3, POINT_SIZE = 64 };

static void assert_same(const TestModel *got, const TestModel *want, unsigned seed, const char *data) {
    for (int i = -1; i < want->dimension; i++) {
        double x = i < 0 ? got->log_density : got->gradient[i],
               y = i < 0 ? want->log_density : want->gradient[i];
        if (!(fabs(x - y) <= 1e-9 * fmax(1, fabs(y))))
            fail_msg("seed %u, value %d is %.17g, expected %.17g\n%s\n%s", seed, i + 1, x, y,
                     want->instance->model->source, data);
    }
}

static void compare(unsigned seed, TestOptions options, bool uses_differences) {
    const char *source = random_program(test_arena(), seed);
    const BmodModel *plain = test_compile(source, (TestOptions){.disabled = "all"}), *optimised = NULL;
    unsigned short state[3] = {1, (unsigned short)seed, 3};
    for (unsigned k = 0; k < DATA_SETS; k++) {
        const char *data = random_data(test_arena(), seed * DATA_SETS + k);
        options.data = data;
        if (!optimised || options.knows_sizes) optimised = test_compile(source, options);
        TestModel *want = test_instantiate(plain, data), *got = test_instantiate(optimised, data);
        if (!want->instance || !got->instance)
            fail_msg("seed %u: %s%s\n%s\n%s", seed, want->error.text, got->error.text, source, data);
        /* Twice, since an evaluation must not depend on what the last one left behind. */
        for (int repeat = 0; repeat < 2; repeat++) {
            double point[POINT_SIZE];
            for (int i = 0; i < POINT_SIZE; i++) point[i] = 2 * erand48(state) - 1;
            if (test_evaluate(want, point) != BMOD_OK || test_evaluate(got, point) != BMOD_OK)
                fail_msg("seed %u: %s%s\n%s\n%s", seed, want->error.text, got->error.text, source, data);
            assert_same(got, want, seed, data);
            if (uses_differences && repeat) test_gradient_by_differences(got, point, 1e-5);
        }
    }
}

static void choose_seeds(unsigned *first, unsigned *count) {
    char *chosen = getenv("BMOD_SEEDS");
    if (!chosen) return;
    *first = (unsigned)strtoul(chosen, &chosen, 10);
    *count = (unsigned)strtoul(chosen, NULL, 10);
}

static void compare_seeds(unsigned first, unsigned count, TestOptions options, bool uses_differences) {
    choose_seeds(&first, &count);
    for (unsigned seed = first; seed < first + count; seed++) compare(seed, options, uses_differences);
}

TEST(random_programs_agree_with_unoptimised_code) { compare_seeds(1, 40, (TestOptions){0}, false); }

TEST(random_programs_agree_when_compiled_for_their_sizes) {
    compare_seeds(501, 15, (TestOptions){.knows_sizes = true}, false);
}

TEST(random_programs_agree_with_finite_differences) { compare_seeds(101, 25, (TestOptions){0}, true); }

TEST(random_programs_agree_between_back_ends) {
    compare_seeds(201, 10, (TestOptions){.uses_c = true}, false);
}

TEST(random_programs_agree_in_small_pieces_and_blocks) {
    compare_seeds(601, 8, (TestOptions){.is_fine_grained = true}, false);
    compare_seeds(621, 8, (TestOptions){.is_fine_grained = true, .knows_sizes = true}, false);
    compare_seeds(611, 2, (TestOptions){.is_fine_grained = true, .uses_c = true}, false);
}

TEST(random_programs_agree_between_processors) {
    const char *names[] = {"x86-64", "x86-64-v3", "x86-64-v4", "generic"};
    int n_tried = 0;
    for (int i = 0; i < COUNT_OF(names); i++) {
        Target target;
        BmodError error;
        if (!target_find(names[i], &target, &error) || !target_runs_here(&target)) continue;
        compare_seeds(301 + 10 * (unsigned)i, 8, (TestOptions){.cpu = names[i]}, false);
        compare_seeds(401 + 10 * (unsigned)i, 2, (TestOptions){.cpu = names[i], .uses_c = true}, false);
        n_tried++;
    }
    assert_true(n_tried > 0);
}

/* Returns whether the model has an exact product at the point. */
static bool has_right_hessian(TestModel *model, unsigned seed, unsigned short *state) {
    const double h = 1e-6;
    double point[POINT_SIZE], direction[POINT_SIZE], moved[POINT_SIZE], product[POINT_SIZE],
        want[POINT_SIZE] = {0};
    for (int i = 0; i < POINT_SIZE; i++) {
        point[i] = 2 * erand48(state) - 1;
        direction[i] = 2 * erand48(state) - 1;
    }
    if (!bmod_exact_hessian_times(model->evaluator, point, direction, product)) return false;
    for (int side = -1; side <= 1; side += 2) {
        for (int i = 0; i < POINT_SIZE; i++) moved[i] = point[i] + side * h * direction[i];
        assert_int_equal(test_evaluate(model, moved), BMOD_OK);
        for (int i = 0; i < model->dimension; i++) want[i] += side * model->gradient[i] / (2 * h);
    }
    for (int i = 0; i < model->dimension; i++)
        if (!(fabs(product[i] - want[i]) <= 1e-5 * fmax(1, fabs(want[i]))))
            fail_msg("seed %u, element %d is %.10g, expected %.10g\n%s", seed, i, product[i], want[i],
                     model->instance->model->source);
    return true;
}

TEST(random_programs_have_exact_hessian_products) {
    unsigned first = 701, count = 16, n_exact = 0;
    choose_seeds(&first, &count);
    for (unsigned seed = first; seed < first + count; seed++) {
        unsigned short state[3] = {2, (unsigned short)seed, 3};
        const TestOptions options = {random_data(test_arena(), seed), .uses_c = seed % 12 == 0,
                                     .knows_sizes = seed % 2, .wants_hessian = true};
        n_exact += has_right_hessian(test_model(random_program(test_arena(), seed), options), seed, state);
    }
    assert_true(n_exact > 0); /* most call a solver, a kernel or themselves */
}
