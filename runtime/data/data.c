#include "runtime/data/loader.h"
#include "runtime/data/record.h"

#include <inttypes.h>

const json_t *schema_entry(const BmodData *data, const char *list, const char *key, const char *value) {
    JSON_EACH(entry, data->schema, list) {
        if (text_at(entry, key) && !strcmp(text_at(entry, key), value)) return entry;
    }
    return NULL;
}

bool schema_lists(const BmodData *data, const char *list, const char *text) {
    JSON_EACH(item, data->schema, list) {
        if (!strcmp(json_string_value(item), text)) return true;
    }
    return false;
}

bool bmod_data_is_internal(const BmodData *data, const char *variable) {
    return schema_lists(data, "internal", variable);
}

static bool load_by_name(BmodData *data, BmodError *error) {
    for (int i = 0; i < data->wants.count; i++) {
        const Want *want = data->wants.items[i];
        if (!want->found.count) continue;
        const Column *column = want_column(want, NULL, error);
        if (!column) return false;
        LIST_PUSH(data->arena, data->variables, variable_of_column(want->name, column));
        if (!column->fault) LIST_PUSH(data->arena, data->saved, variable_of_column(want->name, column));
    }
    return true;
}

/* The prior can be sampled before any outcome has been seen. */
static bool omit_outcomes(BmodData *data, BmodError *error) {
    const json_t *line = json_object_get(data->schema, "rowless");
    if (line && !flag_at(data->schema, "prior_only"))
        return bmod_fail(error,
                         "the likelihood on line %d is not one of rows, so it cannot be left out here. Make "
                         "a sampler for the prior with `bmod build --prior`",
                         (int)json_integer_value(line));
    JSON_EACH(entry, data->schema, "columns") {
        Want *want = want_named(data, text_at(entry, "name"));
        if (flag_at(entry, "observed") && !want->found.count) want_stand_in(data, want);
    }
    return true;
}

static void imagine_outcomes(BmodData *data) {
    JSON_EACH(entry, data->schema, "columns") {
        Want *want = want_named(data, text_at(entry, "name"));
        if (!flag_at(entry, "observed") || want->found.count) continue;
        want_stand_in(data, want);
        want->found.items[0]->cells[0] = 1;
        add_note(data, "the data have no %s, so it is simulated for every row.",
                 text_shown(data->arena, want->name));
    }
}

static bool load(BmodData *data, BmodError *error) {
    if (!data->schema) return load_by_name(data, error);
    if (data->omits_outcomes && !omit_outcomes(data, error)) return false;
    for (int i = 0; i < data->inputs.tables.count; i++) {
        const Table *table = data->inputs.tables.items[i];
        if (table->n_title_rows)
            add_note(data, "%s: skipped %" PRId64 " row%s above the header.", table->path,
                     table->n_title_rows, table->n_title_rows == 1 ? "" : "s");
    }
    JSON_EACH(name, data->schema, "parameters") {
        if (!wants_check_parameter(data, json_string_value(name), error)) return false;
    }
    JSON_EACH(note, data->schema, "notes") add_note(data, "%s", json_string_value(note));
    Columns required = {0};
    declared_list_required(data, &required);
    if (!frames_list_required(data, &required, error) || !require_complete(data, required, error) ||
        !declared_load(data, error) || !frames_load(data, error))
        return false;
    notes_on_values(data);
    return true;
}

BmodData *data_begin(const char *schema, const BmodDataRequest *request, BmodError *error) {
    Arena *arena = arena_new();
    BmodData *data = ARENA_NEW(arena, BmodData);
    *data = (BmodData){.arena = arena,
                       .schema = schema ? json_loads(schema, 0, NULL) : NULL,
                       .inputs = {.arena = arena, .encoding = request->encoding},
                       .drop_missing = request->drop_missing,
                       .omits_outcomes = request->omits_outcomes};
    declared_want(data);
    frames_want(data);
    if (request->predicts && want_of_row(request->fitted)) want_add_row(data);
    if (schema && !data->schema)
        bmod_fail(error, "the model's description of its data is damaged");
    else if (wants_read(data, request, error))
        return data;
    bmod_data_free(data);
    return NULL;
}

BmodData *bmod_data_load(const char *schema, const BmodDataRequest *request, BmodError *error) {
    BmodData *data = data_begin(schema, request, error);
    if (data && request->simulates_outcomes) imagine_outcomes(data);
    if (data && load(data, error)) {
        record_reading(data, request);
        return data;
    }
    bmod_data_free(data);
    return NULL;
}

BmodData *bmod_data_of_file(const char *path, BmodError *error) {
    return bmod_data_load(NULL, &(BmodDataRequest){.paths = &path, .n_paths = 1}, error);
}

void bmod_data_free(BmodData *data) {
    if (!data) return;
    json_decref(data->schema);
    inputs_release(&data->inputs);
    arena_free(data->arena);
}

const char *bmod_data_label(const BmodData *data, const char *variable, int dimension, int64_t index) {
    const json_t *sizes = json_object_get(json_object_get(data->schema, "labels"), variable);
    const char *size = json_string_value(json_array_get(sizes, (size_t)dimension));
    for (int i = 0; size && i < data->labels.count; i++) {
        const Labels *labels = &data->labels.items[i];
        if (!strcmp(labels->size, size))
            return index >= 0 && index < labels->count ? labels->texts[index] : NULL;
    }
    return NULL;
}

void bmod_data_print_notes(const BmodData *data, FILE *out) {
    for (int i = 0; i < data->notes.count; i++) fprintf(out, "note: %s\n", data->notes.items[i]);
}
