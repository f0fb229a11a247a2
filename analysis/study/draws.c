/* A study's draws, and the parameters among them. */
#include "analysis/draws/derived.h"
#include "analysis/draws/quantities.h"
#include "analysis/study/cache.h"

#include <string.h>

void study_equalise(Study *study, int64_t count) {
    if (!study->draws->is_exact || study->cache->states) return;
    study->cache->states = spaced_draws(study->arena, study->draws, count);
    study->n_draws = count;
}

bool study_rules_out(const Study *study, int64_t draw) {
    return study->draws->is_exact && !study->cache->states && !study->draws->weights[draw];
}

static const BmodChainDraws *chain_of(const Study *study, int64_t *draw) {
    if (study->cache->states) *draw = study->cache->states[*draw];
    const BmodChainDraws *chain = study->draws->chains.items;
    for (; *draw >= chain->count; chain++) *draw -= chain->count;
    return chain;
}

const Parameter *study_parameter(const Study *study, const char *name) {
    for (int i = 0; i < study->cache->parameters.count; i++)
        if (!strcmp(study->cache->parameters.items[i].name, name)) return &study->cache->parameters.items[i];
    return NULL;
}

int64_t study_parameter_offset(const Study *study, const char *name) {
    const Parameter *parameter = study_parameter(study, name);
    return parameter ? parameter->offset : -1;
}

static bool find_in_draws(const Study *study, Parameter *parameter) {
    const char *name = parameter->name;
    const json_t *sizes = manifest_entry(study->manifest, name, "sizes");
    if (!sizes || json_array_size(sizes) != (size_t)parameter->rank) return false;
    for (size_t d = 0; d < json_array_size(sizes); d++) {
        parameter->sizes[d] = json_integer_value(json_array_get(sizes, d));
        if (parameter->sizes[d] < 0 ||
            __builtin_mul_overflow(parameter->count, parameter->sizes[d], &parameter->count))
            return false;
    }
    int64_t n_columns = 0;
    for (int i = study->draws->columns.count - 1; i >= 0; i--) {
        if (strcmp(study->draws->columns.items[i].variable, name)) continue;
        parameter->first_column = i;
        n_columns++;
    }
    return n_columns == parameter->count;
}

static bool find_in_instance(const BmodInstance *instance, Parameter *parameter) {
    const BmodVariable *variable = bmod_instance_find(instance, parameter->name);
    for (int d = 0; variable && d < variable->rank; d++)
        parameter->count *= parameter->sizes[d] = variable->sizes[d];
    return variable;
}

/* The continuous parameters come first, as the sampler's model has them. */
int64_t study_count_parameters(Study *study, BmodError *error) {
    StudyCache *cache = study->cache;
    if (cache->n_parameters >= 0) return cache->n_parameters;
    const Variable *compound = sema_input_with_parts(study->model);
    if (compound) {
        bmod_fail(error, "'%s' is a tuple or is complex; this needs data and parameters of ints and reals",
                  compound->name);
        return -1;
    }
    const TypedModel *const models[] = {study->model, study_model(study, SUM_NONE, error)};
    if (!models[1] || (!study->draws && !study_instance(study, error))) return -1;
    int64_t count = 0;
    cache->parameters.count = 0;
    for (int m = 0; m < COUNT_OF(models); m++) {
        for (int i = 0; i < models[m]->blocks[BLOCK_PARAMETERS].count; i++) {
            const Variable *variable = models[m]->blocks[BLOCK_PARAMETERS].items[i]->variable;
            if (!variable || study_parameter(study, variable->name)) continue;
            Parameter parameter = {variable->name, type_rank(variable->type), .offset = count, .count = 1};
            if (study->draws ? !find_in_draws(study, &parameter)
                             : !find_in_instance(cache->instance, &parameter))
                return bmod_fail(error, "%s lacks values of the model's parameter '%s'", study->name,
                                 parameter.name) -
                       1;
            count += parameter.count;
            LIST_PUSH(study->arena, cache->parameters, parameter);
        }
    }
    return cache->n_parameters = count;
}

void study_parameters(const Study *study, int64_t draw, double *parameters) {
    const BmodChainDraws *chain = chain_of(study, &draw);
    for (int i = 0; i < study->cache->parameters.count; i++) {
        const Parameter *parameter = &study->cache->parameters.items[i];
        for (int64_t k = 0; k < parameter->count; k++)
            parameters[parameter->offset + k] = *bmod_draw_at(chain, draw, parameter->first_column + k);
    }
}
