/* Between unconstrained points and the model's values. */
#include "hosts/bridgestan/model.h"
#include "runtime/sampler/start.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

BsRng *bs_rng_construct(unsigned seed, char **message) {
    (void)message;
    BsRng *rng = bmod_resize(NULL, 1, sizeof *rng);
    rng->random = bmod_random_new(seed, 0, BMOD_STREAM_MODEL);
    return rng;
}

void bs_rng_destruct(BsRng *rng) { free(rng); }

/* An empty array may be NULL. */
static void copy(double *to, const double *from, int64_t count) {
    if (count) memcpy(to, from, (size_t)count * sizeof *to);
}

/* Every block runs, but a failure counts only if it kept the model from a value that was asked for. */
static bool constrain(BsWorkspace *work, const BmodColumns *columns, BsRng *rng, double *values,
                      BmodError *error) {
    BmodEvaluator *evaluator = work->evaluator;
    if (rng) evaluator->random = rng->random;
    evaluator->muted = !rng;
    const bool is_whole = bmod_generate(evaluator, work->point, work->values, error) == BMOD_OK;
    evaluator->muted = false;
    if (rng) rng->random = evaluator->random;
    for (int v = 0; v < columns->variables.count; v++) {
        const BmodVariable *variable = columns->variables.items[v];
        if (!is_whole && variable->count && isnan(work->values[variable->offset])) return false;
        copy(values, work->values + variable->offset, variable->count);
        values += variable->count;
    }
    return is_whole || !rng;
}

int bs_param_constrain(const BsModel *model, bool with_transformed, bool with_generated, const double *point,
                       double *values, BsRng *rng, char **message) {
    BmodError error;
    BsWorkspace *work = bmod_bs_borrow(model, true, &error);
    copy(work->point, point, model->instance->dimension);
    const bool ok = with_generated && !rng
                        ? bmod_fail(&error, "generated quantities need a random number generator")
                        : constrain(work, &model->columns[with_transformed][with_generated],
                                    with_generated ? rng : NULL, values, &error);
    return bmod_bs_finish(model, work, ok, &error, message);
}

int bs_param_unconstrain(const BsModel *model, const double *values, double *point, char **message) {
    BmodError error;
    BsWorkspace *work = bmod_bs_borrow(model, true, &error);
    copy(work->values, values, bs_param_num(model, false, false));
    const bool ok = bmod_unconstrain(work->evaluator, work->values, work->point, &error);
    if (ok) copy(point, work->point, model->instance->dimension);
    return bmod_bs_finish(model, work, ok, &error, message);
}

static bool read_start(Arena *arena, const BsModel *model, const char *json, BmodStart *start,
                       BmodError *error) {
    if (!json || !json[strspn(json, "{} \t\r\n")]) return true;
    const BmodSource source = bmod_bs_json(json);
    BmodData *given = bmod_data_load(NULL, &(BmodDataRequest){.sources = &source, .n_sources = 1}, error);
    const bool ok = given && bmod_start_from_data(arena, model->instance, given, start, error);
    bmod_data_free(given);
    return ok;
}

int bs_param_unconstrain_json(const BsModel *model, const char *json, double *point, char **message) {
    BmodError error;
    BsWorkspace *work = bmod_bs_borrow(model, true, &error);
    Arena *arena = arena_new();
    BmodStart start = {0};
    const bool ok =
        !model->instance->dimension || (read_start(arena, model, json, &start, &error) &&
                                        bmod_start_as_given(work->evaluator, &start, work->point, &error));
    arena_free(arena);
    if (ok) copy(point, work->point, model->instance->dimension);
    return bmod_bs_finish(model, work, ok, &error, message);
}

/* Each attempt is a start with no radius, from values that are all given or drawn. */
static bool find_start(Arena *arena, BsWorkspace *work, const BmodStart *start, BsRng *rng, int n_tries,
                       BmodError *error) {
    if (!rng) return bmod_fail(error, "initial values need a random number generator");
    const BmodInstance *instance = work->evaluator->instance;
    BmodStart once = {.values = bmod_array_in(arena, instance->n_values)};
    int64_t n_gradients = 0;
    bmod_fail(error, "no attempt was allowed");
    for (int attempt = 0; attempt < n_tries; attempt++) {
        for (int64_t i = 0; i < instance->dimension; i++)
            work->point[i] = start->radius * (2 * bmod_random_uniform(&rng->random) - 1);
        bmod_generate(work->evaluator, work->point, once.values, error);
        for (int64_t i = 0; start->values && i < instance->n_values; i++)
            if (!isnan(start->values[i])) once.values[i] = start->values[i];
        if (bmod_start_find(work->evaluator, &rng->random, &once, work->point, &n_gradients, error))
            return true;
    }
    return false;
}

int bs_param_initialize(const BsModel *model, const char *json, BsRng *rng, double radius, int n_tries,
                        bool jacobian, double *point, char **message) {
    BmodError error;
    BsWorkspace *work = bmod_bs_borrow(model, jacobian, &error);
    Arena *arena = arena_new();
    BmodStart start = {0};
    bool ok = work && read_start(arena, model, json, &start, &error);
    start.radius = radius;
    ok = ok && find_start(arena, work, &start, rng, n_tries, &error);
    if (ok) copy(point, work->point, model->instance->dimension);
    arena_free(arena);
    return bmod_bs_finish(model, work, ok, &error, message);
}
