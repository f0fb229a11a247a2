#include "analysis/native.h"

#include "compiler/pipeline.h"

LoadedModel *native_load(Arena *arena, TypedModel *model, const BmodData *data, BmodError *error) {
    Target target;
    if (!target_find(NULL, &target, error)) return NULL;
    const IrModule *module =
        pipeline_run(arena, model, &(PipelineOptions){.lanes = target.lanes, .data = data}, error);
    return module ? default_backend->load(module, &target, error) : NULL;
}
