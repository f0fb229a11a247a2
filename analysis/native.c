#include "analysis/native.h"

#include "ir/pipeline.h"
#include "ir/versions.h"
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

/* The compiler adds its own options to those. */
static IrModule *translate(Arena *arena, const Compiler *compiler, TypedModel *model, PipelineOptions options,
                           BmodError *error) {
    options.lanes = compiler->target.lanes;
    options.disabled = compiler->disabled;
    options.omits_jacobian = compiler->omits_jacobian;
    options.wants_hessian = compiler->wants_hessian;
    model = model_with_outcome_bounds(arena, model, error);
    return model ? pipeline_run(arena, model, &options, error) : NULL;
}

IrModule *compile_model(Arena *arena, const Compiler *compiler, TypedModel *model, const char *stop_after,
                        BmodError *error) {
    model_add_exact_jacobian(arena, model);
    return translate(arena, compiler, model, (PipelineOptions){.stop_after = stop_after}, error);
}

IrModule *compile_versions(Arena *arena, const Compiler *compiler, TypedModel *model, const BmodData *example,
                           BmodError *error) {
    IrModule *general = compile_model(arena, compiler, model, NULL, error), *last = general;
    if (pipeline_disables(compiler->disabled, "sizes")) return general;
    const BmodWords versions = plan_versions(arena, model, example);
    for (int i = 0; i < versions.count && last; i++) {
        IrModule *next =
            translate(arena, compiler, model, (PipelineOptions){.assumptions = versions.items[i]}, error);
        if (next) next->version = i + 1;
        last->next_version = next;
        last = next;
    }
    return last ? general : NULL;
}

static void unload(void *loaded) { ((LoadedModel *)loaded)->unload(loaded); }

static const BmodModel *load(Arena *arena, const Compiler *compiler, TypedModel *model, const BmodData *data,
                             BmodError *error) {
    if (!target_runs_here(&compiler->target)) {
        bmod_fail(error, "this processor cannot run code for %s", compiler->target.name);
        return NULL;
    }
    const IrModule *module = translate(arena, compiler, model, (PipelineOptions){.data = data}, error);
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
