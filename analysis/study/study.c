#include "analysis/study/cache.h"

#include "analysis/draws/derived.h"
#include "analysis/native.h"
#include "parser/source.h"
#include "runtime/exact/exact.h"
#include "runtime/fit/directory.h"
#include "runtime/fit/manifest.h"
#include "runtime/fit/read.h"
#include "runtime/fit/recheck.h"
#include "runtime/owned.h"
#include "sema/questions/prior_only.h"

#include <string.h>
#include <sys/stat.h>

void study_own_data(Study *study, BmodData *data) { bmod_own_data(study->arena, data); }

static Study *study_new(Arena *arena, const Source *source, uint64_t seed) {
    Study *study = ARENA_NEW(arena, Study);
    *study = (Study){arena, source->name, source, .seed = seed, .cache = ARENA_NEW(arena, StudyCache)};
    study->cache->n_parameters = -1;
    return study;
}

static TypedModel *analyse(Study *study, Summing summing, BmodError *error) {
    Diags *diags = arena_copy(study->arena, &(Diags){.arena = study->arena}, 1, sizeof(Diags));
    TypedModel *model = sema_analyse_summing(study->arena, study->source, summing, diags);
    if (diags->n_errors) diags_fail(diags, error);
    return model;
}

TypedModel *study_model(Study *study, Summing summing, BmodError *error) {
    TypedModel **model = &study->cache->models[study->model->has_discrete ? summing : SUM_ALL];
    if (!*model) *model = analyse(study, summing, error);
    return *model;
}

static bool load(Study *study, BmodDataRequest request, BmodError *error) {
    study->model = study->cache->models[SUM_ALL] = analyse(study, SUM_ALL, error);
    if (!study->model) return false;
    if (study->is_prior) {
        study->cache->models[SUM_ALL] = NULL;
        if (!model_drop_likelihood(study->arena, study->model, error)) return false;
    }

    study->data = bmod_data_load(study->model->schema, &request, error);
    study_own_data(study, study->data);
    return study->data;
}

static bool recheck_table(Study *study, const BmodInstance *instance, const char *home, BmodError *error) {
    const BmodWords saved = bmod_manifest_variables(study->arena, study->manifest);
    BmodDraws *fresh = bmod_draws_new();
    json_t *manifest = json_pack("{s{}}", "variables");
    const bool ok = bmod_exact_tabulate(instance, &saved, fresh, manifest, error) &&
                    bmod_recheck_table(fresh, study->draws, home, error);
    json_decref(manifest);
    bmod_draws_free(fresh);
    return ok;
}

static bool draws_belong_to_model(Study *study, const char *home, BmodError *error) {
    if (bmod_manifest_vouches(study->manifest)) return true;
    const Revision *revision = &study->model->revision;
    const bool is_revised =
        revision->what && bmod_manifest_version(study->manifest) < BMOD_FIRST_CHECKED_VERSION;
    if (is_revised && !revision->keeps_posterior)
        return bmod_fail(
            error,
            "%s: %s, so the draws that an earlier release saved in %s belong to another model. `bmod "
            "summary` still reads them; for anything else, make a new fit with `bmod run`",
            span_location(study->arena, revision->span), revision->what, study->name);
    const BmodInstance *instance = study_instance(study, error);
    if (!instance) return false;
    return study->draws->is_exact ? recheck_table(study, instance, home, error)
                                  : bmod_recheck_draws(instance, study->draws, !is_revised, home, error);
}

void study_adopt(Study *study, const BmodFit *fit) {
    study->fit = fit;
    study->manifest = fit->manifest;
    study->draws = bmod_fit_view(study->arena, fit);
    study->n_draws = count_draws(fit->draws);
}

static void *refuse_file(const char *path, BmodError *error) {
    bmod_fail(error, "%s is a file, but this needs a fit's directory, which holds its model and data", path);
    return NULL;
}

const Source *fit_source(Arena *arena, const BmodFit *fit, BmodError *error) {
    if (!fit->manifest) return refuse_file(fit->name, error);
    if (!fit->home)
        return arena_copy(arena, &(Source){fit->name, fit->model_text, .length = strlen(fit->model_text)}, 1,
                          sizeof(Source));
    return bmod_fit_check_inputs(arena, fit->name, error)
               ? source_read(arena, arena_printf(arena, "%s/" BMOD_FIT_MODEL, fit->home), error)
               : NULL;
}

Study *study_of_fit(Arena *arena, const BmodFit *fit, BmodError *error) {
    const Source *source = fit_source(arena, fit, error);
    if (!source) return NULL;
    Study *study =
        study_new(arena, source, (uint64_t)json_integer_value(json_object_get(fit->manifest, "seed")));
    study_adopt(study, fit);
    study->name = fit->name;
    BmodDataOptions data = bmod_fit_data(arena, fit);
    data.omits_outcomes = study->is_prior = bmod_manifest_is_prior(fit->manifest);
    const bool ok = (study->n_draws || bmod_fail(error, "%s has no draws", fit->name)) &&
                    load(study, bmod_data_request(&data), error) &&
                    (!fit->home || draws_belong_to_model(study, fit->home, error));
    return ok ? study : NULL;
}

Study *study_open(Arena *arena, const char *directory, BmodError *error) {
    struct stat status;
    const bool exists = !stat(directory, &status);
    if (exists && !S_ISDIR(status.st_mode)) return refuse_file(directory, error);
    if (!exists && !bmod_fit_check_inputs(arena, directory, error)) return NULL;
    const BmodFit *fit = bmod_own_fit(arena, bmod_fit_read(&(BmodWords){&directory, 1}, error));
    return fit ? study_of_fit(arena, fit, error) : NULL;
}

Study *study_of_model(Arena *arena, const Source *source, BmodDataRequest data, uint64_t seed,
                      BmodError *error) {
    Study *study = study_new(arena, source, seed);
    return load(study, data, error) ? study : NULL;
}

BmodInstance *study_compile(Study *study, TypedModel *model, const BmodData *data, BmodError *error) {
    const BmodModel *code = native_load(study->arena, model, data, error);
    return code ? bmod_own_instance(study->arena, bmod_instance_new(code, data, study->seed, error)) : NULL;
}

const BmodInstance *study_instance(Study *study, BmodError *error) {
    if (!study->cache->instance)
        study->cache->instance = study_compile(study, study->model, study->data, error);
    return study->cache->instance;
}
