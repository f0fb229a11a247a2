#include "runtime/fit/manifest.h"

#include "runtime/fit/directory.h"

#include <string.h>

enum { FORMAT_VERSION = 3 };
static const char format_name[] = "bmod fit";

static bool has_random_data(const BmodInstance *instance) {
    const BmodRandom unused = bmod_random_new(instance->seed, 0, BMOD_STREAM_PREPARE);
    return memcmp(&instance->preparer->random, &unused, sizeof unused) != 0;
}

/* null for a word that is not UTF-8. */
static json_t *words_json(const BmodWords *words) {
    json_t *array = json_array();
    for (int i = 0; i < words->count; i++) {
        json_t *word = json_string(words->items[i]);
        json_array_append_new(array, word ? word : json_null());
    }
    return array;
}

json_t *bmod_manifest_new(const BmodInstance *instance) {
    return json_pack("{ss si ss sb so? sn sI sb sI s{} s{}}", "format", format_name, "format_version",
                     FORMAT_VERSION, "release", BMOD_VERSION, "complete", false, "model",
                     json_string(instance->model->source_name), "made_from", "seed",
                     (json_int_t)instance->seed, "random_data", has_random_data(instance), "dimension",
                     (json_int_t)instance->dimension, "checksums", "variables");
}

void bmod_manifest_add_sources(json_t *manifest, const BmodDataOptions *data) {
    static const char *const decimal_marks[] = {"auto", "point", "comma"};
    json_object_set_new(manifest, "made_from",
                        json_pack("{so so so so ss so? sb}", "data", words_json(&data->paths), "set",
                                  words_json(&data->settings), "bind", words_json(&data->bindings), "na",
                                  words_json(&data->missing_codes), "decimal", decimal_marks[data->decimal],
                                  "encoding", json_string(data->encoding), "drop_missing",
                                  data->drop_missing));
}

int64_t bmod_manifest_version(const json_t *manifest) {
    return json_integer_value(json_object_get(manifest, "format_version"));
}

bool bmod_manifest_is_complete(const json_t *manifest) {
    return json_is_true(json_object_get(manifest, "complete"));
}

int64_t bmod_manifest_states(const json_t *manifest) {
    return json_integer_value(json_object_get(manifest, "states"));
}

bool bmod_manifest_vouches(const json_t *manifest) {
    const char *release = json_string_value(json_object_get(manifest, "release"));
    return release && !strcmp(release, BMOD_VERSION) &&
           json_object_size(json_object_get(manifest, "checksums"));
}

int64_t bmod_manifest_option(const json_t *manifest, const char *name) {
    return json_integer_value(json_object_get(json_object_get(manifest, "options"), name));
}

BmodWords bmod_manifest_variables(Arena *arena, const json_t *manifest) {
    BmodWords names = {0};
    json_t *variables = json_object_get(manifest, "variables");
    for (void *at = json_object_iter(variables); at; at = json_object_iter_next(variables, at))
        LIST_PUSH(arena, names, arena_printf(arena, "%s", json_object_iter_key(at)));
    return names;
}

bool bmod_manifest_is_approximate(const json_t *manifest) {
    return json_object_get(manifest, "approximation");
}

bool bmod_manifest_is_prior(const json_t *manifest) {
    return json_is_true(json_object_get(json_object_get(manifest, "options"), "prior"));
}

const char *bmod_manifest_conflict(const json_t *one, const json_t *other) {
    if (bmod_manifest_is_prior(one) != bmod_manifest_is_prior(other)) return "one is of the prior alone";
    if (bmod_manifest_is_approximate(one) || bmod_manifest_is_approximate(other)) return "one is approximate";
    const bool depends_on_seed = json_is_true(json_object_get(one, "random_data")) ||
                                 json_is_true(json_object_get(other, "random_data"));
    return depends_on_seed && !json_equal(json_object_get(one, "seed"), json_object_get(other, "seed"))
               ? "their transformed data are random, and their seeds differ"
               : NULL;
}

/* null where positions stand for themselves. */
static json_t *labels_of(const BmodData *data, const BmodVariable *variable, int dimension) {
    if (!variable->count || !bmod_data_label(data, variable->name, dimension, 0)) return json_null();
    json_t *labels = json_array();
    for (int64_t i = 0; i < variable->sizes[dimension]; i++) {
        json_t *label = json_string(bmod_data_label(data, variable->name, dimension, i));
        json_array_append_new(labels, label ? label : json_null());
    }
    return labels;
}

void bmod_manifest_add_variable(json_t *manifest, const BmodInstance *instance,
                                const BmodVariable *variable) {
    json_t *sizes = json_array(), *labels = json_array();
    bool has_labels = false;
    for (int d = 0; d < variable->rank; d++) {
        json_array_append_new(sizes, json_integer(variable->sizes[d]));
        json_array_append_new(labels, labels_of(instance->data, variable, d));
        has_labels = has_labels || json_is_array(json_array_get(labels, (size_t)d));
    }
    json_t *entry = json_pack("{ss so sb sb sO*}", "role",
                              bmod_role_name(variable->is_discrete ? BMOD_PARAMETER : variable->role),
                              "sizes", sizes, "integer", variable->is_int, "free",
                              variable->n_free == variable->count, "labels", has_labels ? labels : NULL);
    json_decref(labels);
    if (variable->is_discrete) json_object_set_new(entry, "discrete", json_true());
    if (bmod_has_word(&bmod_data_schema(instance->data)->hidden, variable->name))
        json_object_set_new(entry, "hidden", json_true());
    json_object_set_new(json_object_get(manifest, "variables"), variable->name, entry);
}

static json_t *load(Arena *arena, const char *directory, BmodError *error) {
    json_error_t fault;
    json_t *manifest = json_load_file(arena_printf(arena, "%s/" BMOD_FIT_MANIFEST, directory), 0, &fault);
    const char *format = json_string_value(json_object_get(manifest, "format"));
    if (format && !strcmp(format, format_name)) return manifest;
    const bool is_garbled = !manifest && json_error_code(&fault) != json_error_cannot_open_file;
    bmod_fail(error, "%s is not a fit: %s%s", directory,
              is_garbled ? "its " BMOD_FIT_MANIFEST " is damaged: " : "",
              manifest ? "its " BMOD_FIT_MANIFEST " is another program's" : fault.text);
    json_decref(manifest);
    return NULL;
}

json_t *bmod_manifest_read(Arena *arena, const char *directory, BmodError *error) {
    json_t *manifest = load(arena, directory, error);
    if (bmod_manifest_version(manifest) <= FORMAT_VERSION) return manifest;
    bmod_fail(error, "%s was written by a newer version of bmod; upgrade to read it", directory);
    json_decref(manifest);
    return NULL;
}

bool bmod_is_fit(Arena *arena, const char *directory) {
    BmodError error;
    json_t *manifest = load(arena, directory, &error);
    bool is_fit = manifest;
    json_decref(manifest);
    return is_fit;
}
