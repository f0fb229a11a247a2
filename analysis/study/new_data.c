#include "analysis/study/new_data.h"

#include "analysis/study/cache.h"
#include "analysis/study/forecast.h"
#include "analysis/study/new_values.h"
#include "runtime/data/cells.h"
#include "runtime/data/levels.h"
#include "runtime/data/loader.h"

/* Fits have recorded how their files were read since this version of their format. */
enum { FIRST_RECORDING_VERSION = 3 };

bool new_data_is_short(const BmodData *data) { return data->schema->columns.count; }

static int64_t size_in(const BmodData *data, const char *size) {
    return (int64_t)column_cell(variable_named(data, size)->column, 0);
}

bool new_data_extends(const BmodData *data, const char *size) {
    if (!data->fitted) return false;
    if (schema_factor(data->schema, size)) return data_adds_levels(data, size);
    const SchemaFrame *frame = schema_frame(data->schema, size);
    if (frame && frame->is_distinct) return size_in(data, size) > size_in(data->fitted, size);
    return data->has_new_rows && frame && schema_predicts(data->schema, frame);
}

bool new_data_positions(const BmodData *data, const char *size, int64_t *positions, int64_t count) {
    if (!new_data_extends(data, size)) return false;
    memset(positions, -1, (size_t)count * sizeof *positions);
    const SchemaFrame *frame = schema_frame(data->schema, size);
    for (int64_t i = 0; frame && frame->is_distinct && i < size_in(data->fitted, size); i++) positions[i] = i;
    if (frame) return true;
    const Labels *now = data_labels_of(data, size), *then = data_labels_of(data->fitted, size);
    TextSet fitted = {0};
    for (int64_t i = 0; i < then->count; i++) text_set_put(data->arena, &fitted, then->texts[i]);
    for (int64_t i = 0; i < count; i++) positions[i] = text_set_find(&fitted, now->texts[i]);
    return true;
}

static bool check_seen(Arena *arena, const Column *column, const TextSet *levels, const char *remedy,
                       BmodError *error) {
    for (int64_t i = 0; i < column->count; i++)
        if (!cell_is_missing(column_cell(column, i)) && level_of_cell(levels, column, i) < 0)
            return column_fail(column, i, error, "the level %s did not occur in the fitted data%s",
                               cell_shown(arena, column, i), remedy);
    return true;
}

/* Without a parameter to draw, a new level would pass for the reference level of `g == "x"`. */
static bool can_grow(const BmodData *data, const SchemaFactor *factor) {
    return factor && bmod_has_word(&data->schema->parameter_factors, factor->size) &&
           !bmod_has_word(&data->schema->reduced_factors, factor->size);
}

static bool check_levels(const Study *study, BmodData *data, Want *want, bool draws_new_levels,
                         BmodError *error) {
    const SchemaFactor *factor = schema_factor_of(data->schema, want->name);
    Columns seen = {0};
    LIST_EACH (entry, data->schema->columns) {
        const char *name = entry->name;
        const Columns found = want_named(data->fitted, name)->found;
        for (int i = 0; i < found.count && (bmod_same_word(name, want->name) ||
                                            (factor && bmod_has_word(&factor->columns, name)));
             i++)
            LIST_PUSH(data->arena, seen, found.items[i]);
    }
    const TextSet *levels = levels_of(data->arena, seen.items, seen.count, error);
    const json_int_t version = json_integer_value(json_object_get(study->manifest, "format_version"));
    const FittedLevels fitted = {levels, seen,
                                 can_grow(data, factor) && (draws_new_levels || factor->is_series),
                                 version >= FIRST_RECORDING_VERSION};
    if (!levels || !new_values_match_levels(data, want, fitted, error)) return false;
    const char *remedy =
        can_grow(data, factor) ? ". With --new-levels, its parameters are drawn from their prior" : "";
    for (int i = 0; !fitted.may_add && i < want->found.count; i++)
        if (!check_seen(data->arena, want->found.items[i], levels, remedy, error)) return false;
    return true;
}

/* With no file, --set gives one new row if it covers every predictor, and else changes the fitted rows. */
static bool has_new_rows(const BmodData *data, const BmodDataRequest *request) {
    const BmodWords predictors = data_predictors(data->arena, data->fitted);
    bool are_all_set = request->n_settings && new_data_is_short(data);
    for (int i = 0; i < predictors.count; i++)
        are_all_set &= want_named(data, predictors.items[i])->found.count ||
                       want_named(data, predictors.items[i])->is_row;
    return data->predicted || bmod_data_request_has_files(request) || are_all_set;
}

static bool adopt_columns(const Study *study, BmodData *data, const NewData *request, BmodError *error) {
    const BmodWords predictors = data_predictors(data->arena, data->fitted);
    LIST_EACH (entry, data->schema->columns) {
        Want *want = want_named(data, entry->name);
        const Want *fitted = want_named(data->fitted, want->name);
        if (want->found.count) {
            if (entry->is_text && !entry->levels.count && !fitted->is_stood_in &&
                !check_levels(study, data, want, request->draws_new_levels, error))
                return false;
        } else if ((entry->is_observed || entry->only_qualifies) &&
                   (data->has_new_rows || fitted->is_stood_in)) {
            want_stand_in(data, want);
        } else if (data->has_new_rows && bmod_has_word(&predictors, want->name)) {
            return want_fail_absent(data, want, NULL, error);
        } else {
            want->found = fitted->found;
        }
    }
    return true;
}

static const char *leading_size(const SchemaDeclared *entry) {
    return entry->sizes.count ? entry->sizes.items[0].name : NULL;
}

/* What the new data make of a size, by giving it or an array of that length; negative if nothing. */
static int64_t new_size(const BmodData *data, BmodWords given, const char *size, Table **table) {
    LIST_EACH (entry, data->schema->declared) {
        if (!bmod_has_word(&given, entry->name) || !bmod_same_word(leading_size(entry), size)) continue;
        const Column *column = want_named(data, entry->name)->found.items[0];
        *table = column->table;
        return column->sizes[0];
    }
    return size && bmod_has_word(&given, size)
               ? (int64_t)column_cell(want_named(data, size)->found.items[0], 0)
               : -1;
}

static void replace_column(BmodData *data, Want *want, const Column *column) {
    want->found = (Columns){0};
    LIST_PUSH(data->arena, want->found, column);
}

static const Column *absent_rows(BmodData *data, const Want *want, Table *table, int64_t count) {
    Column *column = ARENA_NEW(data->arena, Column);
    *column = (Column){
        want->name, "the data", table, 1, {count}, count, .cells = ARENA_ARRAY(data->arena, double, count)};
    for (int64_t i = 0; i < count; i++) column->cells[i] = NAN;
    return column;
}

/* Text gets the codes that it had in the fit. */
static bool recode(BmodData *data, Want *want, BmodError *error) {
    const DataVariable *fitted = variable_named(data->fitted, want->name);
    const Column *column = want->found.items[0];
    if (!fitted || !column->texts.list.count) return true;
    if (!fitted->is_coded) {
        column = column_as_numbers(data->arena, column, "The fit had numbers here", error);
        if (column) replace_column(data, want, column);
        return column;
    }
    if (!check_seen(data->arena, column, &fitted->column->texts, "", error)) return false;
    Column *codes = (Column *)column_coded(data->arena, column, &fitted->column->texts);
    for (int64_t i = 0; i < codes->count; i++) codes->cells[i] = cell_number(codes->cells[i]);
    codes->texts = (TextSet){0};
    replace_column(data, want, codes);
    return true;
}

static bool adopt_declared(BmodData *data, BmodWords given, BmodWords outcomes, Columns *gaps,
                           BmodError *error) {
    LIST_EACH (entry, data->schema->declared) {
        Want *want = want_named(data, entry->name);
        Table *table = NULL;
        const bool is_array = entry->sizes.count, is_outcome = bmod_has_word(&outcomes, want->name);
        const int64_t count = new_size(data, given, is_array ? leading_size(entry) : want->name, &table);
        if (want->found.count && !recode(data, want, error)) return false;
        if (!want->found.count && count < 0) want->found = want_named(data->fitted, want->name)->found;
        if (!want->found.count && is_outcome && entry->sizes.count == 1)
            replace_column(data, want, absent_rows(data, want, table, count));
        if (!is_outcome || want->found.count != 1 || want->found.items[0]->texts.list.count) continue;
        LIST_PUSH(data->arena, *gaps, want->found.items[0]);
        const SchemaExtent bound =
            extent_is_number(entry->bounds.lower) ? entry->bounds.lower : entry->bounds.upper;
        replace_column(
            data, want,
            column_filled(data->arena, want->found.items[0], extent_is_number(bound) ? bound.number : 1));
    }
    return true;
}

static bool is_fitted(const BmodData *data, const Column *column) {
    for (int i = 0; i < data->fitted->inputs.tables.count; i++)
        if (data->fitted->inputs.tables.items[i] == column->table) return true;
    return false;
}

bool new_data_gives(const BmodData *data, const char *variable) {
    const SchemaVariable *entry = schema_variable(data->schema, variable);
    const char *column = entry ? entry->column : NULL;
    const Want *want = data->fitted ? want_named(data, column ? column : variable) : NULL;
    if (!want || !want->found.count || want->is_stood_in) return false;
    const Column *found = want->found.items[0];
    if (found->table) return !is_fitted(data, found);
    const Columns fitted = want_named(data->fitted, want->name)->found;
    return column && (!fitted.count || found != fitted.items[0]);
}

static bool finish(BmodData *data, Columns gaps, BmodError *error) {
    Columns all = {0}, required = {0};
    declared_list_required(data, &all);
    if (!frames_list_required(data, &all, error)) return false;
    for (int i = 0; i < all.count; i++)
        if (!is_fitted(data, all.items[i])) LIST_PUSH(data->arena, required, all.items[i]);
    if (!require_complete(data, required, error) || !declared_load(data, error)) return false;
    for (int i = 0; i < gaps.count; i++)
        for (DataVariable *it = data->variables.items; it < data->variables.items + data->variables.count;
             it++)
            if (it->column->name == gaps.items[i]->name) it->with_gaps = gaps.items[i];
    if (!frames_load(data, error) || !new_values_check_units(data, error)) return false;
    notes_on_values(data);
    return true;
}

static bool adopt(Study *study, TypedModel *model, BmodData *data, const NewData *request, BmodError *error) {
    BmodWords given = {0};
    for (int i = 0; i < data->wants.count; i++)
        if (data->wants.items[i]->found.count) LIST_PUSH(study->arena, given, data->wants.items[i]->name);
    const bool is_short = new_data_is_short(data);
    Columns gaps = {0};
    return (is_short || model_takes_new_rows(study->arena, model, given, error)) &&
           adopt_columns(study, data, request, error) && forecast_place_rows(data, error) &&
           adopt_declared(data, given, model_outcome_names(study->arena, model), &gaps, error) &&
           finish(data, gaps, error);
}

BmodData *new_data_load(Study *study, TypedModel *model, const NewData *request, BmodError *error) {
    BmodDataRequest files = request->files ? bmod_data_request(request->files) : (BmodDataRequest){0};
    files.fitted = study->data;
    files.predicts = true;
    BmodData *data = data_begin(model->schema, &files, error);
    if (!data) return NULL;
    data->fitted = study->data;
    if (data->inputs.tables.count == 1) data->predicted = data->inputs.tables.items[0];
    const bool has_rows = !request->grid || grid_make(data, model, request->grid, error);
    data->has_new_rows = has_new_rows(data, &files);
    data->is_grid = request->grid && !request->grid->cohort;
    data->is_cohort = request->grid && request->grid->cohort;
    data->simulates_series = !request->files && !request->grid;
    if (has_rows && adopt(study, model, data, request, error)) return data;
    bmod_data_free(data);
    return NULL;
}

BmodData *new_data_relaid(Study *study, const TypedModel *model, BmodError *error) {
    BmodData *data = data_begin(model->schema, &(BmodDataRequest){.omits_outcomes = study->is_prior}, error);
    for (int i = 0; data && i < data->wants.count; i++)
        *data->wants.items[i] = *want_named(study->data, data->wants.items[i]->name);
    if (data && declared_load(data, error) && frames_load(data, error)) return data;
    bmod_data_free(data);
    return NULL;
}
