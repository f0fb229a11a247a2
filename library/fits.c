/* Making, saving and opening fits, and reading their draws. */
#include "analysis/approximate/fit.h"
#include "library/program.h"
#include "runtime/fit/manifest.h"
#include "runtime/fit/saved.h"
#include "runtime/fit/storage.h"

#include <string.h>

static bool given_method(const Call *call, const char *name, BmodMethod *method) {
    static const char *const names[] = {[BMOD_METHOD_SAMPLE] = "sample",
                                        [BMOD_METHOD_PATHFINDER] = "pathfinder",
                                        [BMOD_METHOD_LAPLACE] = "laplace"};
    for (*method = 0; *method < COUNT_OF(names); ++*method)
        if (!name || !strcmp(name, names[*method])) return true;
    return bmod_fail(call->error, "the method is \"sample\", \"pathfinder\" or \"laplace\", and not \"%s\"",
                     name);
}

static bool sample(const Call *call, const BmodCompiled *compiled, const BmodSampling *options,
                   BmodRun *run) {
    BmodPlan plan;
    if (!given_plan(call, options, &plan) ||
        !given_method(call, options ? options->method : NULL, &plan.method))
        return false;
    const bool is_sampled = plan.method == BMOD_METHOD_SAMPLE;
    plan.prior = compiled->options.omits_outcomes;
    BmodInstance *instance = instance_for(call, compiled->code, compiled->data, plan.seed);
    if (!instance) return false;
    instance->skips_unsaved = !bmod_saves_optional(instance, &plan.save);
    if (!(is_sampled ? bmod_run_begin : run_approximation)(run, instance, &plan, call->error)) return false;
    bmod_manifest_add_sources(run->fit->manifest, &compiled->options);
    bmod_run_keep_inputs(run);
    return !is_sampled ||
           !bmod_run_chains(run, 1, progress_for(call, options ? options->listener : (BmodListener){0}),
                            call->error);
}

const BmodFit *bmod_sample(const BmodProgram *program, const BmodSampling *options, BmodError *error) {
    const Call call = {.work = arena_new(), .error = error};
    BmodRun run = {0};
    const bool ok = sample(&call, program->compiled, options, &run);
    arena_free(call.work);
    if (!ok) bmod_fit_free(run.fit);
    return ok ? run.fit : NULL;
}

bool bmod_save(const BmodFit *fit, const char *directory, bool force, BmodError *error) {
    if (!directory) return bmod_fail(error, "a fit is saved in a directory, and none was named");
    Arena *arena = arena_new();
    const bool ok = bmod_fit_save(arena, fit, directory, force, error);
    arena_free(arena);
    return ok;
}

const BmodFit *bmod_open(BmodTexts paths, BmodError *error) {
    Arena *arena = arena_new();
    const BmodWords words = given_words(arena, paths);
    if (!words.count) bmod_fail(error, "there is no path to open");
    const BmodFit *fit = words.count ? bmod_fit_read(&words, error) : NULL;
    arena_free(arena);
    return fit;
}

void bmod_close(const BmodFit *fit) { bmod_fit_free((BmodFit *)fit); }

BmodOutline bmod_outline(const BmodFit *fit) {
    const BmodDraws *draws = fit->draws;
    return (BmodOutline){draws->chains.count, draws->columns.count,
                         fit->manifest ? json_integer_value(json_object_get(fit->manifest, "seed")) : -1,
                         draws->is_exact, draws->weights};
}

BmodTrack bmod_track(const BmodFit *fit, int chain, int column) {
    const BmodDraws *draws = fit->draws;
    if (chain < 0 || chain >= draws->chains.count || column < 0 || column >= draws->columns.count)
        return (BmodTrack){0};
    const BmodChainDraws *of = &draws->chains.items[chain];
    return (BmodTrack){draws->columns.items[column].shown, bmod_draw_at(of, 0, column), of->count,
                       BMOD_BLOCK_WIDTH};
}

int bmod_find_column(const BmodFit *fit, const char *name) {
    for (int c = 0; c < fit->draws->columns.count; c++)
        if (!strcmp(fit->draws->columns.items[c].shown, name)) return c;
    return bmod_draws_find(fit->draws, name);
}
