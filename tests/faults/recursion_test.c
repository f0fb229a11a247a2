/* A recursive function's gradient does not repeat the calls below it at each depth. */
#include "tests/support/model.h"

#include <math.h>

static const BmodModel *counted;
static int64_t n_calls;

static int64_t count_call(BmodContext *context, const double *in, double *out, double *out2) {
    n_calls++;
    return counted->auxiliaries[0](context, in, out, out2);
}

/* How often a gradient runs the model's one recursive function, whose adjoint is not counted. */
static int64_t calls_for_gradient(const char *source, double point, double gradient) {
    counted = test_compile(source, (TestOptions){0});
    BmodEntry *const auxiliaries[] = {count_call, counted->auxiliaries[1]};
    BmodModel *copy = arena_copy(test_arena(), counted, 1, sizeof *counted);
    copy->auxiliaries = auxiliaries;
    TestModel *model = test_instantiate(copy, NULL);
    n_calls = 0;
    assert_int_equal(test_evaluate(model, &point), BMOD_OK);
    assert_close(model->gradient[0] / gradient, 1, 1e-10);
    return n_calls;
}

TEST(recursion_has_a_gradient_that_is_linear_in_its_depth) {
    double x = 0.3, slope = 1;
    for (int64_t n = 0; n < 1500; n++) {
        slope *= 0.999 + 0.002 * x;
        x = 0.999 * x + 0.001 * x * x;
    }
    const char *source = "functions { real f(real x, int n) {"
                         "  return n == 0 ? x : f(0.999 * x + 0.001 * x * x, n - 1); } }"
                         "parameters { real a; } model { target += f(a, 1500); }";
    assert_in_range(calls_for_gradient(source, 0.3, slope), 1501, 3 * 1501);
}

/* Fibonacci's tree for 15 has 987 leaves and 1973 nodes. */
TEST(recursion_that_branches_runs_each_call_twice) {
    const char *source = "functions { vector f(vector x, int n) {"
                         "  return n < 2 ? square(x) : f(x, n - 1) + f(x, n - 2); } }"
                         "parameters { real a; } model { target += sum(f([a, 2 * a]', 15)); }";
    assert_in_range(calls_for_gradient(source, 0.5, 987 * 5), 1973, 2 * 1973);
}
