/* A model's own functions: recursion, effects on the target, and reduce_sum; and kernels under threads. */
#include "tests/support/model.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

static const char program[] =
    "functions {\n"
    "  real power(real x, int n) { return n == 0 ? 1 : x * power(x, n - 1); }\n"
    "  int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }\n"
    "  real odd(vector v) { return size(v) == 0 ? 0 : v[1] + even(v[2:]); }\n"
    "  real even(vector v) { return size(v) == 0 ? 0 : square(v[1]) + odd(v[2:]); }\n"
    "  matrix squared(matrix A, int n) { if (n == 0) return A; return squared(A * A, n - 1); }\n"
    "  void priors_lp(vector v) { if (size(v)) { v[1] ~ normal(0, size(v)); priors_lp(v[2:]); } }\n"
    "  real shifted_lp(real x) { target += -square(x); return x + 1; }\n"
    "  real part_lpmf(array[] int y, int first, int last, vector eta) {\n"
    "    return poisson_log_lupmf(y | eta[first:last]);\n"
    "  }\n"
    "}\n"
    "parameters { vector[3] v; }\n"
    "model {\n"
    "  for (n in 1:3) target += power(v[n], n + 1) * fibonacci(7);\n"
    "  target += odd(v) + squared([[v[1], v[2]], [0, v[1]]], 2)[1, 2];\n"
    "  priors_lp(v);\n"
    "  target += 2 * shifted_lp(v[3]);\n"
    "  target += reduce_sum(part_lupmf, {1, 0, 1}, 1, v);\n"
    "}\n";

TEST(calls_recurse_and_add_to_the_target) {
    const double v[] = {0.7, -0.4, 1.3};
    double expected =
        v[0] + v[1] * v[1] + v[2] + 4 * pow(v[0], 3) * v[1] + 2 * (v[2] + 1) - v[2] * v[2] + v[0] + v[2];
    for (int i = 0; i < 3; i++)
        expected +=
            13 * pow(v[i], i + 2) - 0.5 * pow(v[i] / (3 - i), 2) - log((3 - i) * sqrt(2 * M_PI)) - exp(v[i]);
    const TestOptions options[] = {{0}, {.uses_c = true, .disabled = "all"}};
    for (int i = 0; i < COUNT_OF(options); i++) {
        TestModel *model = test_model(program, options[i]);
        test_gradient_by_differences(model, v, 1e-8);
        assert_close(model->log_density, expected, 1e-13);
    }
}

TEST(calls_that_never_end_are_stopped) {
    TestModel *model = TEST_MODEL(
        "functions { real f(real x) { return f(x) + 1; } } parameters { real x; } model { target += f(x); }",
        0);
    assert_int_equal(test_evaluate(model, (double[]){1}), BMOD_FAULT);
    assert_contains(model->error.text, "the recursion is more than 2000 calls deep");
}

typedef struct {
    const BmodInstance *instance;
    double point;
    int n_changes;
} Worker;

static void *evaluate_repeatedly(void *argument) {
    Worker *worker = argument;
    BmodEvaluator *evaluator = bmod_evaluator_new(worker->instance, 1);
    double *point = bmod_array_new(1), *gradient = bmod_array_new(1), first = 0, density = 0;
    *point = worker->point;
    for (int i = 0; i < 1000; i++) {
        BmodStatus status = bmod_log_density(evaluator, point, gradient, &density);
        if (i == 0) first = *gradient;
        worker->n_changes += status != BMOD_OK || *gradient != first;
    }
    free(point);
    free(gradient);
    bmod_evaluator_free(evaluator);
    return NULL;
}

TEST(calls_of_kernels_are_safe_among_threads) {
    TestModel *model = TEST_MODEL("parameters { real<lower=0> scale; }\n"
                                  "model { ones_vector(30) ~ multi_normal(zeros_vector(30), "
                                  "gp_exponential_cov(linspaced_array(30, 0, 9), 1, scale)); }",
                                  0);
    Worker workers[4];
    pthread_t threads[COUNT_OF(workers)];
    for (int i = 0; i < COUNT_OF(workers); i++) {
        workers[i] = (Worker){model->instance, 0.1 * i, 0};
        assert_int_equal(pthread_create(&threads[i], NULL, evaluate_repeatedly, &workers[i]), 0);
    }
    for (int i = 0; i < COUNT_OF(workers); i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < COUNT_OF(workers); i++) assert_int_equal(workers[i].n_changes, 0);
}
