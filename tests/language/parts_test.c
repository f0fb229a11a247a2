/* Tuples and complex numbers as data, parameters and outputs. */
#include "runtime/fit/columns.h"
#include "runtime/parts.h"
#include "tests/support/model.h"

#include <math.h>
#include <string.h>

static const char program[] =
    "data { array[2] tuple(int<lower=0>, tuple(vector[2], complex)) d; }\n"
    "parameters { array[2] tuple(real<lower=0>, complex_vector[2]) t; }\n"
    "model { target += d[2].1 * d[1].2.1[2] * get_imag(d[2].2.2) * get_real(t[2].2[1]); }";

static const char *data_with(const char *second) {
    return arena_printf(test_arena(), "{\"d\": [{\"1\": 1, \"2\": {\"1\": [2, 3], \"2\": [4, 5]}}, %s]}",
                        second);
}

static TestModel *example(void) {
    return TEST_MODEL(program, .data = data_with("{\"2\": {\"1\": [7, 8], \"2\": [9, 10]}, \"1\": 6}"));
}

TEST(parts_lie_together_in_points_and_draws) {
    TestModel *model = example();
    const double point[] = {0, 1, 2, 3, 4, log(5), 6, 7, 8, 9};
    assert_int_equal(test_evaluate(model, point), BMOD_OK);
    assert_true(fabs(model->log_density - (6 * 3 * 10 * 6 + log(5))) < 1e-10);
    assert_true(model->gradient[6] == 6 * 3 * 10);
    assert_int_equal(test_generate(model, point), BMOD_OK);
    for (int i = 1; i < COUNT_OF(point); i++) assert_true(fabs(model->draw[i] - i) < 1e-12);
    const BmodVariable *t = bmod_instance_find(model->instance, "t");
    assert_string_equal(bmod_dotted_name(test_arena(), t, 5), "t.2:1");
    assert_string_equal(bmod_dotted_name(test_arena(), t, 7), "t.2:2.1.imag");
    double *again = bmod_array_in(test_arena(), model->dimension);
    assert_true(bmod_unconstrain(model->evaluator, model->draw, again, &model->error));
    for (int i = 0; i < COUNT_OF(point); i++) assert_true(fabs(again[i] - point[i]) < 1e-12);
}

TEST(parts_are_read_from_initial_values) {
    TestModel *model = example();
    const BmodVariable *t = bmod_instance_find(model->instance, "t");
    BmodData *file = test_load_json(
        NULL, "{\"t\": [{\"1\": 0, \"2\": [[1, 2], [3, 4]]}, {\"1\": 5, \"2\": [[6, 7], [8, 9]]}]}",
        &model->error);
    double values[10];
    assert_true(file && bmod_file_gives(file, t));
    assert_true(bmod_read_parts(test_arena(), file, t, values, &model->error));
    for (int i = 0; i < COUNT_OF(values); i++) assert_true(values[i] == i);
}

TEST(parts_of_bad_data_are_named) {
    static const char *const cases[][2] = {{"{\"1\": -1, \"2\": {\"1\": [7, 8], \"2\": [9, 10]}}", "d.1"},
                                           {"{\"1\": 1, \"2\": {\"1\": [7], \"2\": [9, 10]}}", "d.2.1"},
                                           {"{\"1\": 1, \"2\": {\"1\": [7, 8]}}", "d.2.2"},
                                           {"3", "not rectangular"}};
    const BmodModel *compiled = test_compile(program, (TestOptions){0});
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const TestModel *model = test_instantiate(compiled, data_with(cases[i][0]));
        assert_null(model->instance);
        if (!strstr(model->error.text, cases[i][1])) fail_msg("case %d: %s", i, model->error.text);
    }
}
