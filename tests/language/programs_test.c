/* What takes a whole program to show: declarations, data, generators, printing and included files. */
#include "tests/support/model.h"

#include <math.h>
#include <string.h>

static const char *const levels[] = {NULL, "all"};
#define FOR_EACH_LEVEL(level) for (const char *const *level = levels; level < levels + 2; level++)

TEST(language_empty_data_and_parameters) {
    const char *source = "data { int N; matrix[N, 3] X; array[N, 1] real y; }"
                         "parameters { vector[3] b; vector<lower=0>[N] e; }"
                         "model { y[:, 1] ~ normal(X * b, e); target += b[2]; }";
    FOR_EACH_LEVEL(level) {
        const BmodModel *compiled = test_compile(source, (TestOptions){.disabled = *level});
        TestModel *model = test_instantiate(compiled, "{\"N\": 0, \"X\": [], \"y\": []}");
        assert_int_equal(model->dimension, 3);
        test_gradient_by_differences(model, (double[]){1, 2, 3}, 1e-9);
        assert_close(model->log_density, 2, 0);
        model = test_instantiate(compiled, "{\"N\": 1, \"X\": [[1, 2, 3]], \"y\": []}");
        assert_null(model->instance);
        assert_contains(model->error.text, "'y'");
    }
}

TEST(language_offset_and_multiplier_are_non_centring) {
    const char *source =
        "parameters { real<lower=0> s; real<multiplier=s> a; real<offset=a> b;"
        "  vector<multiplier=[s, 2]', offset=b>[2] c; }"
        "model { target += -log(s); a ~ normal(0, s); b ~ normal(a, 1); c ~ normal(b, [s, 2]); }";
    const double point[] = {0.7, -1, 2, 0.5, 3};
    FOR_EACH_LEVEL(level) {
        TestModel *model = TEST_MODEL(source, .disabled = *level);
        assert_int_equal(test_evaluate(model, point), BMOD_OK);
        assert_close(model->log_density, -2 * log(2 * M_PI) - (1 + 4 + 0.25 + 9) / 2, 1e-13);
        for (int i = 0; i < 5; i++) assert_close(model->gradient[i], i ? -point[i] : 0, 1e-13);
        assert_int_equal(test_generate(model, point), BMOD_OK);
        assert_close(test_drawn(model, "c")[1], -exp(0.7) + 2 + 2 * 3, 1e-13);
    }
}

TEST(language_generators_draw_once_for_each_call) {
    const char *source =
        "functions { real tail_rng(real t) { real z = t; while (z <= t) z = normal_rng(0, 1); return z; } }"
        "generated quantities { real first = tail_rng(1), second = tail_rng(1);"
        "  vector[2] same = rep_vector(tail_rng(1), 2), each = to_vector(normal_rng({0, 0}, 1)), looped;"
        "  for (i in 1:2) looped[i] = normal_rng(0, 1); }";
    FOR_EACH_LEVEL(level) {
        TestModel *model = TEST_MODEL(source, .disabled = *level);
        assert_int_equal(test_generate(model, NULL), BMOD_OK);
        const double *draw = model->draw;
        assert_true(draw[0] > 1 && draw[1] > 1 && draw[0] != draw[1]);
        assert_true(draw[2] == draw[3] && draw[4] != draw[5] && draw[6] != draw[7]);
    }
}

TEST(language_violated_constraints_name_the_element) {
    const char *source = "data { array[2] vector<upper=5>[2] y; }\n"
                         "transformed data { vector<lower=0>[2] d = y[2]; }\n"
                         "parameters { vector[3] x; }\n"
                         "transformed parameters { vector<lower=0>[3] unused = x; }\n"
                         "generated quantities { simplex[3] g = x; }";
    FOR_EACH_LEVEL(level) {
        const BmodModel *compiled = test_compile(source, (TestOptions){.disabled = *level});
        assert_contains(test_instantiate(compiled, "{\"y\": [[1, 1], [6, 1]]}")->error.text, "'y'[2, 1]");
        assert_contains(test_instantiate(compiled, "{\"y\": [[1, 1], [1, -1]]}")->error.text, "d[2]");
        TestModel *model = test_instantiate(compiled, "{\"y\": [[1, 1], [1, 1]]}");
        assert_int_equal(test_evaluate(model, (double[]){1, 1, -2}), BMOD_REJECT);
        assert_contains(model->error.text, "test.bmod:4:");
        assert_contains(model->error.text, "unused[3]");
        assert_int_not_equal(test_generate(model, (double[]){1, 1, 1}), BMOD_OK);
        assert_contains(model->error.text, "simplex[3] g");
    }
}

TEST(language_a_failed_start_names_the_row) {
    const char *model = test_file("m.stan", "data { vector[5] y; } parameters { real m; }\n"
                                            "model { y ~ lognormal(m, 1); }");
    const char *data = test_file("d.json", "{\"y\": [1, 2, 2, 0, 1]}");
    TestRun run = BMOD("run", model, data, "-o", test_path("fit"));
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "m.stan:2:9: in 'y ~ lognormal(m, 1)', element 4");
}

TEST(language_values_outside_a_truncation_have_no_density) {
    const char *source = "parameters { vector[2] x; } model { x ~ normal(0, 1) T[-1, 1]; }";
    FOR_EACH_LEVEL(level) {
        TestModel *model = TEST_MODEL(source, .disabled = *level);
        assert_int_equal(test_evaluate(model, (double[]){-1, 1}), BMOD_OK);
        assert_close(model->log_density, -1 - log(2 * M_PI) - 2 * log(erf(M_SQRT1_2)), 1e-13);
        BmodStatus status = test_evaluate(model, (double[]){0, 1.5});
        assert_true(status == BMOD_REJECT || (status == BMOD_OK && model->log_density == -INFINITY));
    }
}

TEST(language_print_runs_at_each_evaluation_from_an_included_file) {
    test_file("show.stan", "void show(int i, matrix m) { print(\"{%d} \", i, \" \", m); }");
    const char *model =
        test_file("m.stan", "functions {\n#include show.stan\n} parameters { real a; }"
                            "model { for (i in 1:2) show(i, [[a], [0.5]]); print(\"end\"); }");
    const char *points = test_file("points.csv", "3\n4\n");
    TestRun runs[] = {BMOD("logp", model, "--at", points),
                      BMOD("logp", model, "--at", points, "--disable", "all")};
    for (int i = 0; i < 2; i++)
        assert_string_equal(runs[i].err, "{%d} 1 [[3],[0.5]]\n{%d} 2 [[3],[0.5]]\nend\n"
                                         "{%d} 1 [[4],[0.5]]\n{%d} 2 [[4],[0.5]]\nend\n");
}

TEST(language_only_int_division_is_warned_of) {
    TestRun run = BMOD("check", test_file("m.stan", "transformed data { real a = 1.0 / 2, b = 1 %/% 2;\n"
                                                    "real c = 1 / 2; }"));
    assert_contains(run.err, "m.stan:2:");
    assert_null(strstr(run.err, "m.stan:1:"));
}

TEST(language_a_range_before_the_last_index_is_not_assigned) {
    TestRun run =
        BMOD("check", test_file("m.stan", "transformed data { array[2, 2] int a; a[:][2] = {7, 8}; }"));
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "m.stan:1:");
}
