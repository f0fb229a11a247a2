#include "analysis/study/unconstrained.h"

#include "analysis/study/cache.h"
#include "runtime/simd.h"

#include <limits.h>

/* A unit vector's draws leave out the length that the sampler gave it. */
static bool check_recoverable(const Study *study, BmodError *error) {
    const StmtList *parameters = &study->model->blocks[BLOCK_PARAMETERS];
    for (int i = 0; i < parameters->count; i++) {
        const Variable *variable = parameters->items[i]->variable;
        if (variable && variable->constraint == CONSTRAINT_UNIT_VECTOR)
            return bmod_fail(error, "%s: the draws of the unit vector '%s' do not give the sampler's points",
                             span_location(study->arena, variable->span), variable->name);
    }
    return true;
}

double *study_parameter_room(Arena *arena, const Study *study, const BmodInstance *instance) {
    return bmod_array_in(arena, study->cache->n_parameters + instance->n_values);
}

int64_t study_parameter_place(const Study *study, int column) {
    const Parameter *parameter = study_parameter(study, study->draws->columns.items[column].variable);
    return parameter ? parameter->offset + column - parameter->first_column : -1;
}

bool study_unconstrained_draws(Arena *arena, Study *study, BmodRows *points, BmodError *error) {
    const BmodInstance *instance = study_instance(study, error);
    if (!instance || !check_recoverable(study, error) || study_count_parameters(study, error) < 0)
        return false;
    if (study->n_draws > INT_MAX) return bmod_fail(error, "it has too many draws");
    *points = bmod_rows_in(arena, (int)study->n_draws, bmod_whole_lanes(instance->dimension));
    double *parameters = study_parameter_room(arena, study, instance);
    BmodEvaluator *evaluator = bmod_evaluator_new(instance, 0);
    bool ok = true;
    for (int64_t s = 0; ok && s < study->n_draws; s++) {
        study_parameters(study, s, parameters);
        ok = bmod_unconstrain(evaluator, parameters, bmod_row(points, s), error);
    }
    bmod_evaluator_free(evaluator);
    return ok;
}
