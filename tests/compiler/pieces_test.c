/* Functions cut into pieces, and loops run in blocks by several threads. */
#include "codegen/target.h"
#include "ir/pipeline.h"
#include "runtime/team.h"
#include "tests/support/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 20003, GROUPS = 37 };

static const char DECLARATIONS[] =
    "data { int N; int J; vector[N] x; vector[N] y; array[N] int g; array[N] int z; }\n"
    "parameters { real mu; real<lower=0> s; vector[J] a; vector[N] u; vector[N] v; }\n";

static const char *long_table(void) {
    unsigned short state[3] = {1, 2, 3};
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    fprintf(out, "{\"N\": %d, \"J\": %d", ROWS, GROUPS);
    for (const char *name = "xygz"; *name; name++) {
        fprintf(out, ", \"%c\": [", *name);
        for (int i = 0; i < ROWS; i++) {
            double u = erand48(state);
            fprintf(out, "%s%g", i ? "," : "",
                    *name == 'g' ? floor(1 + GROUPS * u) : (*name == 'z' ? u < 0.3 : u));
        }
        fputc(']', out);
    }
    fputc('}', out);
    fclose(out);
    test_defer(free, text);
    return text;
}

static double *wavy_point(const TestModel *model) {
    double *point = ARENA_ARRAY(test_arena(), double, model->dimension);
    for (int i = 0; i < model->dimension; i++) point[i] = sin(i + 1);
    return point;
}

static void assert_agree(TestModel *got, TestModel *want, const double *point) {
    assert_int_equal(test_evaluate(want, point), BMOD_OK);
    assert_int_equal(test_evaluate(got, point), BMOD_OK);
    assert_close(got->log_density, want->log_density, 1e-10);
    for (int i = 0; i < want->dimension; i++) assert_close(got->gradient[i], want->gradient[i], 1e-9);
}

static void leave_team(void *team) {
    bmod_team_leave();
    bmod_team_free(team);
}

static void open_team(void) {
    BmodTeam *team = bmod_team_new(3);
    bmod_team_join(team);
    test_defer(leave_team, team);
}

static IrModule *final_ir(const char *text) {
    Arena *arena = test_arena();
    Source *source = arena_copy(arena, &(Source){.name = "test.bmod", .text = text, .length = strlen(text)},
                                1, sizeof(Source));
    Diags *diags = arena_copy(arena, &(Diags){.arena = arena}, 1, sizeof(Diags));
    BmodError error;
    IrModule *module =
        pipeline_run(arena, sema_analyse(arena, source, diags), &(PipelineOptions){.lanes = 8}, &error);
    assert_non_null(module);
    return module;
}

TEST(rows_in_blocks_give_the_same_bits_on_any_threads) {
    static const char *const likelihoods[] = {
        "z ~ bernoulli_logit(mu + a[g] + s * x); y ~ student_t(1 + s, a[g] .* x, s);",
        /* Each row has parameters of its own, in arrays that lie side by side. */
        "for (n in 1:N) if (z[n]) y[n] ~ cauchy(u[n] * x[n], exp(v[n])); else target += tanh(mu * x[n] + "
        "u[n]);",
        "vector[N] m = exp(mu * x + tanh(a[g])); y ~ gamma(s + m / sum(m), m);",
    };
    enum { REPEATS = 20 };
    const char *data = long_table();
    TestModel *models[COUNT_OF(likelihoods)];
    for (int k = 0; k < COUNT_OF(likelihoods); k++) {
        const char *source = arena_printf(test_arena(), "%smodel { %s }", DECLARATIONS, likelihoods[k]);
        assert_true(final_ir(source)->n_pieces > 0);
        models[k] = test_model(source, (TestOptions){.data = data, .uses_c = k == 1, .knows_sizes = k == 2});
        assert_agree(models[k], test_model(source, (TestOptions){.data = data, .disabled = "all"}),
                     wavy_point(models[k]));
    }
    open_team();
    for (int k = 0; k < COUNT_OF(likelihoods); k++) {
        TestModel *model = models[k];
        const double log_density = model->log_density, *point = wavy_point(model);
        const double *alone =
            arena_copy(test_arena(), model->gradient, (size_t)model->dimension, sizeof(double));
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            assert_int_equal(test_evaluate(model, point), BMOD_OK);
            assert_true(model->log_density == log_density);
            assert_memory_equal(model->gradient, alone, (size_t)model->dimension * sizeof(double));
        }
    }
}

TEST(a_rejection_in_any_block_rejects_the_point) {
    const char *source =
        arena_printf(test_arena(), "%smodel { y ~ cauchy(tanh(mu * x), 2 + u); }", DECLARATIONS);
    TestModel *model = test_model(source, (TestOptions){.data = long_table()});
    open_team();
    const int rows[] = {1, ROWS / 2, ROWS};
    for (int i = 0; i < COUNT_OF(rows); i++) {
        double *point = wavy_point(model);
        assert_int_equal(test_evaluate(model, point), BMOD_OK);
        point[2 + GROUPS + rows[i] - 1] = -3;
        assert_int_equal(test_evaluate(model, point), BMOD_REJECT);
        assert_non_null(strstr(model->error.text, arena_printf(test_arena(), " %d", rows[i])));
    }
}

static const char *many_statements(int count, const char *opening, const char *statement) {
    const char *text = arena_printf(
        test_arena(), "data { vector[40] x; } parameters { vector[%d] a; } model { real t = 0; %s", count,
        opening);
    for (int i = 1; i <= count; i++) text = arena_printf(test_arena(), statement, text, i);
    return arena_printf(test_arena(), "%s } target += t; }", text);
}

static const char *const LONG_BLOCKS[][2] = {
    {"{", "%s t = tanh(t + a[%d]); x ~ student_t(4, t * x, 2 + t);"},
    {"for (n in 1:40) {", "%s x[n] ~ student_t(4, a[%d] * x[n], 1);"},
};

TEST(no_function_grows_with_the_number_of_statements) {
    for (int k = 0; k < COUNT_OF(LONG_BLOCKS); k++) {
        IrModule *module = final_ir(many_statements(200, LONG_BLOCKS[k][0], LONG_BLOCKS[k][1]));
        for (int i = 0; i < module->functions.count; i++)
            assert_in_range(ir_number(module->functions.items[i].body), 0, 5000);
    }
}

TEST(long_functions_are_unchanged_by_cutting) {
    const char *data = "{\"x\": [1";
    for (int i = 1; i < 40; i++) data = arena_printf(test_arena(), "%s, %g", data, cos(i));
    data = arena_printf(test_arena(), "%s]}", data);
    for (int k = 0; k < COUNT_OF(LONG_BLOCKS); k++) {
        const char *source = many_statements(k ? 40 : 12, LONG_BLOCKS[k][0], LONG_BLOCKS[k][1]);
        assert_true(final_ir(source)->n_pieces > 1);
        TestModel *got = test_model(source, (TestOptions){.data = data});
        assert_agree(got, test_model(source, (TestOptions){.data = data, .disabled = "all"}),
                     wavy_point(got));
    }
}
