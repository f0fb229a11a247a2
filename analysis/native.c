#include "analysis/native.h"

#include "ir/pipeline.h"
#include "sema/questions/outcome_bounds.h"

LoadedModel *native_load(Arena *arena, TypedModel *model, const BmodData *data, BmodError *error) {
    Target target;
    if (!target_find(NULL, &target, error)) return NULL;
    model = model_with_outcome_bounds(arena, model, error);
    if (!model) return NULL;
    const IrModule *module =
        pipeline_run(arena, model, &(PipelineOptions){.lanes = target.lanes, .data = data}, error);
    return module ? default_backend->load(module, &target, error) : NULL;
}
