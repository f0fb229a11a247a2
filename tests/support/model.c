#include "tests/support/model.h"

#include "codegen/codegen.h"
#include "ir/pipeline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void release_arena(void *arena) { arena_free(arena); }
static void release_loaded(void *loaded) { ((LoadedModel *)loaded)->unload(loaded); }
static void release_data(void *data) { bmod_data_free(data); }
static void release_instance(void *instance) { bmod_instance_free(instance); }
static void release_evaluator(void *evaluator) { bmod_evaluator_free(evaluator); }

BmodData *test_load_json(const BmodSchema *schema, const char *json, BmodError *error) {
    const BmodSource source = {.name = "data.json", .json = json};
    BmodData *data =
        bmod_data_load(schema, &(BmodDataRequest){.sources = &source, .n_sources = json != NULL}, error);
    if (data) test_defer(release_data, data);
    return data;
}

const BmodModel *test_compile(const char *text, TestOptions options) {
    Arena *arena = arena_new();
    test_defer(release_arena, arena);
    Source *source = arena_copy(arena, &(Source){.name = "test.bmod", .text = text, .length = strlen(text)},
                                1, sizeof(Source));
    Diags *diags = arena_copy(arena, &(Diags){.arena = arena}, 1, sizeof(Diags));
    TypedModel *typed = sema_analyse(arena, source, diags);
    BmodError error = {.text = "the model has errors"};
    Target target = {0};
    IrModule *module = NULL;
    const BmodData *data =
        typed && options.knows_sizes ? test_load_json(typed->schema, options.data, &error) : NULL;
    if (typed && target_find(options.cpu, &target, &error))
        module = pipeline_run(arena, typed,
                              &(PipelineOptions){.lanes = target.lanes,
                                                 .data = data,
                                                 .disabled = options.disabled,
                                                 .verifies_each_pass = true,
                                                 .wants_hessian = options.wants_hessian,
                                                 .is_fine_grained = options.is_fine_grained},
                              &error);
    LoadedModel *loaded =
        module ? (options.uses_c ? &c_backend : default_backend)->load(module, &target, &error) : NULL;
    if (!loaded) {
        diags_print(diags, stderr);
        fail_msg("%s\n%s", error.text, text);
        abort();
    }
    test_defer(release_loaded, loaded);
    return &loaded->model;
}

TestModel *test_instantiate(const BmodModel *compiled, const char *json) {
    TestModel *model = ARENA_NEW(test_arena(), TestModel);
    const BmodData *data = test_load_json(
        compiled->schema ? bmod_schema_parse(test_arena(), compiled->schema) : NULL, json, &model->error);
    if (!data) return model;
    BmodInstance *instance = bmod_instance_new(compiled, data, 1, &model->error);
    if (!instance) return model;
    test_defer(release_instance, instance);
    model->instance = instance;
    model->evaluator = bmod_evaluator_new(instance, 1);
    test_defer(release_evaluator, model->evaluator);
    model->dimension = (int)instance->dimension;
    model->gradient = bmod_array_in(test_arena(), instance->dimension);
    model->draw = bmod_array_in(test_arena(), instance->n_values);
    return model;
}

TestModel *test_try_model(const char *source, TestOptions options) {
    return test_instantiate(test_compile(source, options), options.data);
}

TestModel *test_model(const char *source, TestOptions options) {
    TestModel *model = test_try_model(source, options);
    if (!model->instance) fail_msg("%s\n%s", model->error.text, source);
    return model;
}

static double *padded_copy(const TestModel *model, const double *point) {
    double *copy = bmod_array_new(model->dimension);
    for (int i = 0; i < model->dimension; i++) copy[i] = point[i];
    return copy;
}

BmodStatus test_evaluate(TestModel *model, const double *point) {
    double *padded = padded_copy(model, point);
    BmodStatus status = bmod_log_density(model->evaluator, padded, model->gradient, &model->log_density);
    if (status != BMOD_OK) bmod_explain(model->evaluator, padded, &model->error);
    free(padded);
    return status;
}

BmodStatus test_generate(TestModel *model, const double *point) {
    double *padded = padded_copy(model, point);
    BmodStatus status = bmod_generate(model->evaluator, padded, model->draw, &model->error);
    free(padded);
    return status;
}

const double *test_drawn(const TestModel *model, const char *variable) {
    const BmodVariable *found = bmod_instance_find(model->instance, variable);
    if (!found) fail_msg("the model has no variable %s", variable);
    return model->draw + (found ? found->offset : 0);
}

static double density_moved(TestModel *model, const double *point, int coordinate, double step) {
    double *moved = arena_copy(test_arena(), point, (size_t)model->dimension, sizeof *point);
    moved[coordinate] += step;
    if (test_evaluate(model, moved) != BMOD_OK) fail_msg("%s", model->error.text);
    return model->log_density;
}

void test_gradient_by_differences(TestModel *model, const double *point, double tolerance) {
    double *expected = ARENA_ARRAY(test_arena(), double, model->dimension);
    for (int i = 0; i < model->dimension; i++) {
        /* The five-point rule, whose error goes as the fourth power of the step. */
        double h = 1e-4 * fmax(1, fabs(point[i]));
        double near = density_moved(model, point, i, h) - density_moved(model, point, i, -h);
        double far = density_moved(model, point, i, 2 * h) - density_moved(model, point, i, -2 * h);
        expected[i] = (8 * near - far) / (12 * h);
    }
    if (test_evaluate(model, point) != BMOD_OK) fail_msg("%s", model->error.text);
    for (int i = 0; i < model->dimension; i++)
        if (!(fabs(model->gradient[i] - expected[i]) <= tolerance * fmax(1, fabs(expected[i]))))
            fail_msg("partial %d is %.17g, but differences give %.17g in\n%s", i + 1, model->gradient[i],
                     expected[i], model->instance->model->source);
}
