#include "runtime/instance.h"

#include "abi/processor.h"
#include "runtime/exact/exact.h"
#include "runtime/versions.h"

#include <gsl/gsl_errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A statement's message begins FILE:LINE:COLUMN: in '. The file's name may have colons of its own. */
static void take_place(BmodError *error) {
    const char *text = error->text, *end = strstr(text, ": in '");
    const char *column = end ? memrchr(text, ':', (size_t)(end - text)) : NULL;
    const char *line = column ? memrchr(text, ':', (size_t)(column - text)) : NULL;
    if (!line) return;
    snprintf(error->file, sizeof error->file, "%.*s", (int)(line - text), text);
    error->line = (int)strtol(line + 1, NULL, 10);
    error->column = (int)strtol(column + 1, NULL, 10);
}

static BmodStatus call(BmodEvaluator *evaluator, BmodEntry *entry, const double *in, double *out,
                       double *out2, BmodError *error) {
    evaluator->message_length = 0;
    BmodStatus status = (BmodStatus)entry(&evaluator->context, in, out, out2);
    if (status == BMOD_OK) return status;
    if (evaluator->message_length)
        bmod_fail(error, "%.*s", (int)evaluator->message_length, evaluator->message);
    else
        bmod_fail(error, "the model failed without giving a reason");
    take_place(error);
    return status;
}

BmodEvaluator *bmod_evaluator_new(const BmodInstance *instance, int64_t chain) {
    /* Padded like an array, so that two threads' evaluators never share a cache line. */
    BmodEvaluator *evaluator = (void *)bmod_array_new(sizeof *evaluator / sizeof(double));
    BmodBuffer *buffers = (void *)bmod_array_new(instance->model->n_buffers * 2);
    _Static_assert(sizeof *buffers <= 2 * sizeof(double), "room for the buffers");
    *evaluator = (BmodEvaluator){.context = {instance->state, buffers, instance->model},
                                 .log_density = instance->model->log_density,
                                 .instance = instance,
                                 .random = bmod_random_new(instance->seed, chain, BMOD_STREAM_MODEL)};
    return evaluator;
}

static void free_buffers(const BmodEvaluator *evaluator, BmodBuffer *buffers) {
    for (int64_t i = 0; i < evaluator->instance->model->n_buffers; i++) free(buffers[i].elements);
    free(buffers);
}

void bmod_evaluator_free(BmodEvaluator *evaluator) {
    if (!evaluator) return;
    free_buffers(evaluator, evaluator->context.buffers);
    for (int i = 0; i < evaluator->n_frames; i++) free_buffers(evaluator, evaluator->frames[i]);
    free(evaluator->frames);
    free(evaluator->calls.reals.elements);
    for (int i = 0; i < BMOD_SCRATCH_BUFFERS; i++) free(evaluator->scratch[i].elements);
    free(evaluator->message);
    free(evaluator);
}

double bmod_rt_jacobian_weight(BmodContext *context) {
    return !bmod_evaluator_of(context)->instance->omits_jacobian;
}

static BmodInstance *prepare(const BmodModel *model, const BmodData *data, uint64_t seed, bool omits_jacobian,
                             BmodError *error) {
    if (!bmod_check_extensions(model->extensions, error)) return NULL;
    model = bmod_version_for(model, data);
    gsl_set_error_handler_off(); /* the default one aborts */
    Arena *arena = arena_new();
    BmodInstance *instance = ARENA_NEW(arena, BmodInstance);
    *instance = (BmodInstance){
        .model = model, .data = data, .seed = seed, .omits_jacobian = omits_jacobian, .arena = arena};
    instance->state = (BmodSlot *)bmod_array_in(arena, model->n_slots);
    instance->whitenings = ARENA_NEW(arena, BmodLazy);
    pthread_mutex_init(&instance->whitenings->lock, NULL);

    BmodEvaluator *preparer = instance->preparer = bmod_evaluator_new(instance, 0);
    preparer->random = bmod_random_new(seed, 0, BMOD_STREAM_PREPARE);
    preparer->preparing = instance;
    BmodStatus status = call(preparer, model->prepare, NULL, NULL, NULL, error);
    preparer->preparing = NULL;
    bmod_rows_release(&preparer->context);
    if (status != BMOD_OK) {
        bmod_instance_free(instance);
        return NULL;
    }
    bmod_mark_discrete(instance);
    return instance;
}

BmodInstance *bmod_instance_new(const BmodModel *model, const BmodData *data, uint64_t seed,
                                BmodError *error) {
    return prepare(model, data, seed, false, error);
}

BmodInstance *bmod_instance_without_jacobian(const BmodModel *model, const BmodData *data, uint64_t seed,
                                             BmodError *error) {
    return prepare(model, data, seed, true, error);
}

void bmod_instance_free(BmodInstance *instance) {
    if (!instance) return;
    bmod_evaluator_free(instance->preparer);
    if (instance->whitenings->arena) arena_free(instance->whitenings->arena);
    arena_free(instance->arena);
}

const char *bmod_role_name(BmodRole role) {
    static const char *const names[] = {"parameter", "transformed parameter", "generated quantity",
                                        "derived value"};
    return names[role];
}

const BmodVariable *bmod_instance_find(const BmodInstance *instance, const char *name) {
    for (int i = 0; i < instance->variables.count; i++)
        if (!strcmp(instance->variables.items[i].name, name)) return &instance->variables.items[i];
    return NULL;
}

const char *bmod_coordinate_name(Arena *arena, const BmodInstance *instance, int64_t coordinate) {
    const BmodVariable *variable = instance->variables.items;
    while (coordinate >= variable->free_offset + variable->n_free) variable++;
    int64_t index = coordinate - variable->free_offset;
    if (variable->rank == 0) return variable->name;
    if (variable->rank > 1 || variable->n_free != variable->count)
        return arena_printf(arena, "%s (unconstrained value %" PRId64 ")", variable->name, index + 1);
    const char *label = instance->data ? bmod_data_label(instance->data, variable->name, 0, index) : NULL;
    return label ? arena_printf(arena, "%s[%s]", variable->name, label)
                 : arena_printf(arena, "%s[%" PRId64 "]", variable->name, index + 1);
}

/* -1 if all are finite. */
static int64_t first_not_finite(const double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(values[i])) return i;
    return -1;
}

BmodStatus bmod_unless_not_finite(const BmodEvaluator *evaluator, BmodStatus status, const double *gradient,
                                  double log_density) {
    if (status != BMOD_OK) return status;
    bool finite = isfinite(log_density) && first_not_finite(gradient, evaluator->instance->dimension) < 0;
    return finite ? BMOD_OK : BMOD_REJECT;
}

BmodStatus bmod_log_density_checked(BmodEvaluator *evaluator, const double *point, double *gradient,
                                    double *log_density) {
    BmodStatus status = bmod_log_density(evaluator, point, gradient, log_density);
    return bmod_unless_not_finite(evaluator, status, gradient, *log_density);
}

/* For what the model's own `explain` cannot see, since it takes no derivatives. */
static void explain_gradient(BmodEvaluator *evaluator, const double *point, BmodError *error) {
    const BmodInstance *instance = evaluator->instance;
    Arena *arena = arena_new();
    double *gradient = bmod_array_in(arena, instance->dimension), *log_density = bmod_array_in(arena, 1);
    if (call(evaluator, evaluator->log_density, point, gradient, log_density, error) == BMOD_OK) {
        int64_t culprit = first_not_finite(gradient, instance->dimension);
        if (culprit >= 0)
            bmod_fail(error, "the gradient with respect to %s is %s",
                      bmod_coordinate_name(arena, instance, culprit),
                      isnan(gradient[culprit]) ? "not a number" : "infinite");
        else
            bmod_fail(error, "the log density is %g", *log_density);
    }
    arena_free(arena);
}

bool bmod_explain(BmodEvaluator *evaluator, const double *point, BmodError *error) {
    double log_density[1 + BMOD_PADDING] = {0};
    bool was_muted = evaluator->muted;
    evaluator->muted = true;
    if (call(evaluator, evaluator->instance->model->explain, point, NULL, log_density, error) == BMOD_OK)
        explain_gradient(evaluator, point, error);
    evaluator->muted = was_muted;
    return false;
}

BmodStatus bmod_generate(BmodEvaluator *evaluator, const double *point, double *values, BmodError *error) {
    BmodEntry *generate = evaluator->instance->model->generate;
    BmodRandom before = evaluator->random;
    const BmodUnsolved of_density = evaluator->unsolved;
    if (call(evaluator, generate, point, values, NULL, error) == BMOD_OK) return BMOD_OK;

    /* Failure is rare, so replaying it over NaNs is cheaper than filling them in for every draw. */
    for (int64_t i = 0; i < evaluator->instance->n_values; i++) values[i] = NAN;
    bool was_muted = evaluator->muted;
    evaluator->random = before;
    evaluator->muted = true;
    BmodStatus status = call(evaluator, generate, point, values, NULL, error);
    evaluator->muted = was_muted;
    evaluator->unsolved = of_density;
    return status;
}

bool bmod_unconstrain(BmodEvaluator *evaluator, const double *values, double *point, BmodError *error) {
    return call(evaluator, evaluator->instance->model->unconstrain, values, point, NULL, error) == BMOD_OK;
}

int64_t bmod_count_parameter_values(const BmodInstance *instance) {
    int64_t count = 0;
    for (int v = 0; v < instance->variables.count; v++)
        if (instance->variables.items[v].role == BMOD_PARAMETER) count += instance->variables.items[v].count;
    return count;
}
