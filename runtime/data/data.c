#include "runtime/data/loader.h"
#include "runtime/data/record.h"

#include <inttypes.h>

static const BmodSchema no_schema;

const BmodSchema *bmod_data_schema(const BmodData *data) { return data ? data->schema : &no_schema; }

bool bmod_data_is_internal(const BmodData *data, const char *variable) {
    return bmod_has_word(&data->schema->internal, variable);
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
    if (data->schema->rowless_line && !data->schema->is_prior_only)
        return bmod_fail(error,
                         "the likelihood on line %d is not one of rows, so it cannot be left out here. Make "
                         "a sampler for the prior with `bmod build --prior`",
                         data->schema->rowless_line);
    LIST_EACH (entry, data->schema->columns) {
        Want *want = want_named(data, entry->name);
        if ((entry->is_observed || entry->only_qualifies) && !want->found.count) want_stand_in(data, want);
    }
    return true;
}

static void imagine_outcomes(BmodData *data) {
    LIST_EACH (entry, data->schema->columns) {
        Want *want = want_named(data, entry->name);
        if (!entry->is_observed || want->found.count) continue;
        want_stand_in(data, want);
        want->found.items[0]->cells[0] = 1;
        add_note(data, "the data have no %s, so it is simulated for every row.",
                 text_shown(data->arena, want->name));
    }
}

static bool load(BmodData *data, BmodError *error) {
    if (data->takes_every_name) return load_by_name(data, error);
    if (data->omits_outcomes && !omit_outcomes(data, error)) return false;
    for (int i = 0; i < data->inputs.tables.count; i++) {
        const Table *table = data->inputs.tables.items[i];
        if (table->n_title_rows)
            add_note(data, "%s: skipped %" PRId64 " row%s above the header.", table->path,
                     table->n_title_rows, table->n_title_rows == 1 ? "" : "s");
    }
    LIST_EACH (name, data->schema->parameters) {
        if (!wants_check_parameter(data, *name, error)) return false;
    }
    LIST_EACH (note, data->schema->notes) add_note(data, "%s", *note);
    Columns required = {0};
    declared_list_required(data, &required);
    if (!frames_list_required(data, &required, error) || !require_complete(data, required, error) ||
        !declared_load(data, error) || !frames_load(data, error))
        return false;
    notes_on_values(data);
    return true;
}

BmodData *data_begin(const BmodSchema *schema, const BmodDataRequest *request, BmodError *error) {
    Arena *arena = arena_new();
    BmodData *data = ARENA_NEW(arena, BmodData);
    *data = (BmodData){.arena = arena,
                       .schema = schema ? schema : &no_schema,
                       .takes_every_name = !schema,
                       .inputs = {.arena = arena, .encoding = request->encoding},
                       .drop_missing = request->drop_missing,
                       .omits_outcomes = request->omits_outcomes};
    declared_want(data);
    frames_want(data);
    squares_want(data);
    if (request->predicts && want_of_row(request->fitted)) want_add_row(data);
    if (wants_read(data, request, error)) return data;
    bmod_data_free(data);
    return NULL;
}

BmodData *bmod_data_load(const BmodSchema *schema, const BmodDataRequest *request, BmodError *error) {
    BmodData *data = data_begin(schema, request, error);
    if (data && request->simulates_outcomes) imagine_outcomes(data);
    if (data && load(data, error)) {
        record_reading(data, request);
        return data;
    }
    bmod_data_free(data);
    return NULL;
}

static void release_arena(void *arena) { arena_free(arena); }

BmodData *bmod_data_load_for(const BmodModel *model, const BmodDataRequest *request, BmodError *error) {
    Arena *arena = arena_new();
    BmodData *data =
        bmod_data_load(model->schema ? bmod_schema_parse(arena, model->schema) : NULL, request, error);
    if (data)
        arena_defer(data->arena, release_arena, arena);
    else
        arena_free(arena);
    return data;
}

BmodData *bmod_data_of_file(const char *path, BmodError *error) {
    return bmod_data_load(NULL, &(BmodDataRequest){.paths = &path, .n_paths = 1}, error);
}

void bmod_data_free(BmodData *data) {
    if (!data) return;
    inputs_release(&data->inputs);
    arena_free(data->arena);
}

const char *bmod_data_label(const BmodData *data, const char *variable, int dimension, int64_t index) {
    const SchemaOutput *output = schema_output(data->schema, variable);
    if (!output || dimension >= output->sizes.count) return NULL;
    return data_label_at(data, output->sizes.items[dimension].name, index);
}

BmodWords bmod_data_notes(const BmodData *data) { return (BmodWords){data->notes.items, data->notes.count}; }

void bmod_data_print_notes(const BmodData *data, FILE *out) {
    for (int i = 0; i < data->notes.count; i++) fprintf(out, "note: %s\n", data->notes.items[i]);
}
