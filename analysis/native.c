#include "analysis/native.h"

#include "ir/pipeline.h"
#include "runtime/owned.h"
#include "sema/questions/exact_jacobian.h"
#include "sema/questions/outcome_bounds.h"
#include "sema/questions/prior_only.h"

Compiler native_compiler(void) {
    Compiler compiler = {.backend = default_backend};
    BmodError only_for_other_processors;
    target_find(NULL, &compiler.target, &only_for_other_processors);
    return compiler;
}

static IrModule *translate(Arena *arena, const Compiler *compiler, TypedModel *model, const BmodData *data,
                           const char *stop_after, BmodError *error) {
    const PipelineOptions options = {.lanes = compiler->target.lanes,
                                     .data = data,
                                     .disabled = compiler->disabled,
                                     .omits_jacobian = compiler->omits_jacobian,
                                     .wants_hessian = compiler->wants_hessian,
                                     .stop_after = stop_after};
    model = model_with_outcome_bounds(arena, model, error);
    return model ? pipeline_run(arena, model, &options, error) : NULL;
}

IrModule *compile_model(Arena *arena, const Compiler *compiler, TypedModel *model, const char *stop_after,
                        BmodError *error) {
    model_add_exact_jacobian(arena, model);
    return translate(arena, compiler, model, NULL, stop_after, error);
}

static void unload(void *loaded) { ((LoadedModel *)loaded)->unload(loaded); }

static const BmodModel *load(Arena *arena, const Compiler *compiler, TypedModel *model, const BmodData *data,
                             BmodError *error) {
    if (!target_runs_here(&compiler->target)) {
        bmod_fail(error, "this processor cannot run code for %s", compiler->target.name);
        return NULL;
    }
    const IrModule *module = translate(arena, compiler, model, data, NULL, error);
    const LoadedModel *loaded =
        module ? arena_defer(arena, unload, compiler->backend->load(module, &compiler->target, error)) : NULL;
    return loaded ? &loaded->model : NULL;
}

const BmodModel *load_model(Arena *arena, const Compiler *compiler, TypedModel *model,
                            const BmodDataOptions *options, const BmodData **data, BmodError *error) {
    if (options->omits_outcomes && !model_drop_likelihood(arena, model, error)) return NULL;
    const BmodDataRequest request = bmod_data_request(options);
    if (!*data) *data = bmod_own_data(arena, bmod_data_load(model->schema, &request, error));
    if (!*data) return NULL;
    model_add_exact_jacobian(arena, model);
    return load(arena, compiler, model, *data, error);
}

const BmodModel *native_load(Arena *arena, TypedModel *model, const BmodData *data, BmodError *error) {
    const Compiler compiler = native_compiler();
    return load(arena, &compiler, model, data, error);
}
