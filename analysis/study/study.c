#include "analysis/study/cache.h"

#include "analysis/draws/derived.h"
#include "analysis/native.h"
#include "parser/source.h"
#include "runtime/exact/exact.h"
#include "runtime/fit/directory.h"
#include "runtime/fit/manifest.h"
#include "runtime/fit/read.h"
#include "runtime/fit/recheck.h"
#include "sema/questions/prior_only.h"

#include <sys/stat.h>

void study_own(Study *study, void (*release)(void *), void *resource) {
    LIST_PUSH(study->arena, study->cache->resources, ((Resource){release, resource}));
}

static void release_data(void *data) { bmod_data_free(data); }

static void release_code(void *loaded) { ((LoadedModel *)loaded)->unload(loaded); }
static void release_instance(void *instance) { bmod_instance_free(instance); }

void study_own_data(Study *study, BmodData *data) { study_own(study, release_data, data); }

void study_close(Study *study) {
    if (!study) return;
    for (int i = study->cache->resources.count - 1; i >= 0; i--)
        study->cache->resources.items[i].release(study->cache->resources.items[i].resource);
    json_decref(study->manifest);
    if (study->draws) bmod_draws_free(study->draws);
    arena_free(study->arena);
}

static Study *study_new(const char *name, uint64_t seed) {
    Arena *arena = arena_new();
    Study *study = ARENA_NEW(arena, Study);
    *study = (Study){.arena = arena,
                     .name = arena_printf(arena, "%s", name),
                     .seed = seed,
                     .cache = ARENA_NEW(arena, StudyCache)};
    study->cache->n_parameters = -1;
    return study;
}

static Study *unless_failed(Study *study, bool is_open) {
    if (is_open) return study;
    study_close(study);
    return NULL;
}

static TypedModel *analyse(Study *study, Summing summing, BmodError *error) {
    Diags *diags = arena_copy(study->arena, &(Diags){.arena = study->arena}, 1, sizeof(Diags));
    TypedModel *model = sema_analyse_summing(study->arena, study->source, summing, diags);
    for (int i = diags->list.count - 1; i >= 0; i--) {
        const Diag *diag = &diags->list.items[i];
        if (diag->level == DIAG_ERROR)
            bmod_fail(error, "%s: %s", span_location(study->arena, diag->span), diag->message);
    }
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
    BmodWords saved = {0};
    json_t *variables = json_object_get(study->manifest, "variables");
    for (void *at = json_object_iter(variables); at; at = json_object_iter_next(variables, at))
        LIST_PUSH(study->arena, saved, json_object_iter_key(at));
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

static bool open_fit(Study *study, BmodError *error) {
    Arena *arena = study->arena;
    struct stat status;
    if (!stat(study->name, &status) && !S_ISDIR(status.st_mode))
        return bmod_fail(error,
                         "%s is a file, but this needs a fit's directory, which holds its model and data",
                         study->name);
    if (!bmod_fit_check_inputs(arena, study->name, error)) return false;
    study->draws = bmod_read_draws(&(BmodWords){&study->name, 1}, error);
    if (!study->draws) return false;

    study->n_draws = count_draws(study->draws);
    if (!study->n_draws) return bmod_fail(error, "%s has no draws", study->name);

    const char *home = bmod_fit_home(arena, study->name);
    json_t *manifest = bmod_manifest_read(arena, home, error);
    if (!manifest) return false;

    study->manifest = manifest;
    study->seed = (uint64_t)json_integer_value(json_object_get(manifest, "seed"));
    study->is_prior = bmod_manifest_is_prior(manifest);
    study->source = source_read(arena, arena_printf(arena, "%s/" BMOD_FIT_MODEL, home), error);
    const char *data = arena_printf(arena, "%s/" BMOD_FIT_DATA, home);
    return study->source &&
           load(study, (BmodDataRequest){.paths = &data, .n_paths = 1, .omits_outcomes = study->is_prior},
                error) &&
           draws_belong_to_model(study, home, error);
}

Study *study_open(const char *fit, BmodError *error) {
    Study *study = study_new(fit, 0);
    return unless_failed(study, open_fit(study, error));
}

Study *study_of_model(const char *model, BmodDataRequest data, uint64_t seed, BmodError *error) {
    Study *study = study_new(model, seed);
    study->source = source_read(study->arena, study->name, error);
    return unless_failed(study, study->source && load(study, data, error));
}

Study *study_of_source(const Source *source, const BmodDataOptions *data, uint64_t seed, BmodError *error) {
    Study *study = study_new(source->name, seed);
    const Source copy = {study->name, arena_strndup(study->arena, source->text, source->length),
                         source->length, false};
    study->source = arena_copy(study->arena, &copy, 1, sizeof copy);
    return unless_failed(study, load(study, bmod_data_request(data), error));
}

BmodInstance *study_compile(Study *study, TypedModel *model, const BmodData *data, BmodError *error) {
    LoadedModel *loaded = native_load(study->arena, model, data, error);
    if (!loaded) return NULL;
    study_own(study, release_code, loaded);
    BmodInstance *instance = bmod_instance_new(&loaded->model, data, study->seed, error);
    study_own(study, release_instance, instance);
    return instance;
}

const BmodInstance *study_instance(Study *study, BmodError *error) {
    if (!study->cache->instance)
        study->cache->instance = study_compile(study, study->model, study->data, error);
    return study->cache->instance;
}
