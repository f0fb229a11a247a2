/* A study that borrows all but its model from another. */
#include "analysis/study/cache.h"
#include "analysis/study/scales.h"

Study *study_restated(Study *study, Restatement how, Roundings roundings, BmodError *error) {
    Arena *arena = study->arena;
    Study *restated = arena_copy(arena, study, 1, sizeof *study);
    restated->cache = ARENA_NEW(arena, StudyCache);
    restated->cache->n_parameters = -1;
    restated->cache->states = study->cache->states;
    const Summing last = study->model->has_discrete ? SUM_ROWS : SUM_ALL;
    for (Summing summing = SUM_ALL; summing <= last; summing++) {
        TypedModel *model = study_model(restated, summing, error);
        if (!model || !model_restate(arena, model, how, roundings, error)) return NULL;
    }
    restated->model = restated->cache->models[SUM_ALL];
    return restated;
}
