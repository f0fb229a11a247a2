/* A schema as JSON. Each member is named once, by a function that either writes it or reads it. What is zero
 * or empty is left out. */
#include "abi/schema.h"
#include "support/unicode.h"

#include <jansson.h>

typedef struct {
    Arena *arena;
    bool is_writing;
    json_t *object;
} Coder;

static json_t *json_of_text(const char *text) {
    /* A level in another encoding can match none in the data. */
    return text ? json_string(text_is_utf8(text) ? text : "\ufffd") : json_null();
}

static const char *text_of_json(Arena *arena, const json_t *json) {
    return json_is_string(json) ? arena_printf(arena, "%s", json_string_value(json)) : NULL;
}

static json_t *json_of_extent(SchemaExtent extent) {
    if (extent.kind == EXTENT_INT) return json_integer((json_int_t)extent.number);
    return extent.kind == EXTENT_REAL ? json_real(extent.number) : json_of_text(extent.name);
}

static SchemaExtent extent_of_json(Arena *arena, const json_t *json) {
    if (json_is_number(json))
        return (SchemaExtent){json_is_real(json) ? EXTENT_REAL : EXTENT_INT,
                              .number = json_number_value(json)};
    if (json_is_string(json)) return (SchemaExtent){EXTENT_NAME, .name = text_of_json(arena, json)};
    return (SchemaExtent){.kind = json ? EXTENT_EXPRESSION : EXTENT_ABSENT};
}

static void code_text(Coder c, const char *key, const char **text) {
    if (!c.is_writing)
        *text = text_of_json(c.arena, json_object_get(c.object, key));
    else if (*text)
        json_object_set_new(c.object, key, json_of_text(*text));
}

static void code_flag(Coder c, const char *key, bool *flag) {
    if (!c.is_writing)
        *flag = json_is_true(json_object_get(c.object, key));
    else if (*flag)
        json_object_set_new(c.object, key, json_true());
}

static void code_int(Coder c, const char *key, int *number) {
    if (!c.is_writing)
        *number = (int)json_integer_value(json_object_get(c.object, key));
    else if (*number)
        json_object_set_new(c.object, key, json_integer(*number));
}

static void code_extent(Coder c, const char *key, SchemaExtent *extent) {
    if (!c.is_writing)
        *extent = extent_of_json(c.arena, json_object_get(c.object, key));
    else if (extent->kind)
        json_object_set_new(c.object, key, json_of_extent(*extent));
}

/* Makes the member an array or an object when writing. */
static json_t *member(Coder c, const char *key, json_t *(*make)(void)) {
    if (c.is_writing && !json_object_get(c.object, key)) json_object_set_new(c.object, key, make());
    return json_object_get(c.object, key);
}

static void code_sizes(Coder c, const char *key, SchemaSizes *sizes) {
    json_t *array = member(c, key, json_array);
    if (c.is_writing) {
        LIST_EACH (size, *sizes) json_array_append_new(array, json_of_extent(*size));
        return;
    }
    for (size_t i = 0; i < json_array_size(array); i++)
        LIST_PUSH(c.arena, *sizes, extent_of_json(c.arena, json_array_get(array, i)));
}

static void code_words(Coder c, const char *key, BmodWords *words) {
    if (c.is_writing) {
        LIST_EACH (word, *words) json_array_append_new(member(c, key, json_array), json_of_text(*word));
        return;
    }
    const json_t *array = json_object_get(c.object, key);
    for (size_t i = 0; i < json_array_size(array); i++)
        LIST_PUSH(c.arena, *words, text_of_json(c.arena, json_array_get(array, i)));
}

/* For the object at that position of an array. */
static Coder element(Coder c, const char *key, int position) {
    json_t *array = member(c, key, json_array);
    if (c.is_writing) json_array_append_new(array, json_object());
    c.object = json_array_get(array, (size_t)position);
    return c;
}

#define CODE_LIST(c, key, list, code_entry) \
    do { \
        while ((size_t)(list).count < json_array_size(json_object_get((c).object, key))) \
            LIST_PUSH((c).arena, list, (__typeof__(*(list).items)){0}); \
        for (int i = 0; i < (list).count; i++) code_entry(element(c, key, i), &(list).items[i]); \
    } while (0)

static void code_bounds(Coder c, SchemaBounds *it) {
    code_extent(c, "lower", &it->lower);
    code_extent(c, "upper", &it->upper);
}

static void code_declared(Coder c, SchemaDeclared *it) {
    code_text(c, "name", &it->name);
    code_sizes(c, "sizes", &it->sizes);
    code_flag(c, "int", &it->is_int);
    code_bounds(c, &it->bounds);
    code_flag(c, "by_row", &it->is_by_row);
}

static void code_column(Coder c, SchemaColumn *it) {
    code_text(c, "name", &it->name);
    code_flag(c, "text", &it->is_text);
    code_flag(c, "observed", &it->is_observed);
    code_flag(c, "outcome", &it->is_outcome);
    code_flag(c, "matched", &it->is_matched);
    code_flag(c, "only_matched", &it->is_only_matched);
    code_text(c, "hint", &it->hint);
    code_flag(c, "imputed", &it->is_imputed);
    code_flag(c, "only_qualifies", &it->only_qualifies);
    code_flag(c, "optional", &it->is_optional);
    int categories = (int)it->categories;
    code_int(c, "categories", &categories);
    if (!c.is_writing) it->categories = (SchemaCategories)categories;
    code_words(c, "levels", &it->levels);
}

static void code_factor(Coder c, SchemaFactor *it) {
    code_text(c, "size", &it->size);
    code_words(c, "columns", &it->columns);
    code_flag(c, "series", &it->is_series);
    code_words(c, "squares", &it->squares);
}

static void code_frame(Coder c, SchemaFrame *it) {
    code_text(c, "size", &it->size);
    code_words(c, "columns", &it->columns);
    code_int(c, "group", &it->group);
    code_int(c, "line", &it->line);
    code_flag(c, "labelled", &it->is_labelled);
    code_flag(c, "counts_rows", &it->counts_rows);
    code_flag(c, "observes", &it->observes);
    code_flag(c, "reduces", &it->reduces);
    code_words(c, "new_levels_of", &it->new_levels_of);
    code_text(c, "lacks", &it->lacks);
    code_flag(c, "distinct", &it->is_distinct);
}

static void code_variable(Coder c, SchemaVariable *it) {
    int layout = (int)it->as;
    code_text(c, "name", &it->name);
    code_int(c, "as", &layout);
    if (!c.is_writing) it->as = (SchemaLayout)layout;
    code_text(c, "column", &it->column);
    code_text(c, "text", &it->text);
    code_int(c, "frame", &it->frame);
    code_int(c, "target", &it->target);
    code_words(c, "by", &it->by);
    code_words(c, "lag_groups", &it->lag.groups);
    code_text(c, "lag_time", &it->lag.time);
    code_int(c, "lag_steps", &it->lag.steps);
    code_flag(c, "lag_residual", &it->lag.is_residual);
    code_flag(c, "has_start", &it->has_start);
    code_flag(c, "imputed", &it->is_imputed);
    code_flag(c, "recorded", &it->is_recorded);
    code_bounds(c, &it->bounds);
}

static void code_tabulated(Coder c, SchemaTabulated *it) {
    code_text(c, "name", &it->name);
    code_text(c, "table", &it->table);
}

/* An object with a member for each. */
static void code_outputs(Coder c, BmodSchema *it) {
    c.object = member(c, "labels", json_object);
    for (void *at = json_object_iter(c.object); at; at = json_object_iter_next(c.object, at))
        LIST_PUSH(c.arena, it->outputs,
                  ((SchemaOutput){.name = arena_printf(c.arena, "%s", json_object_iter_key(at))}));
    LIST_EACH (output, it->outputs) code_sizes(c, output->name, &output->sizes);
}

static void code_schema(Coder c, BmodSchema *it) {
    CODE_LIST(c, "declared", it->declared, code_declared);
    code_outputs(c, it);
    CODE_LIST(c, "columns", it->columns, code_column);
    CODE_LIST(c, "factors", it->factors, code_factor);
    CODE_LIST(c, "frames", it->frames, code_frame);
    CODE_LIST(c, "variables", it->variables, code_variable);
    code_words(c, "parameters", &it->parameters);
    code_words(c, "discrete", &it->discrete);
    code_words(c, "reduced_factors", &it->reduced_factors);
    code_words(c, "parameter_factors", &it->parameter_factors);
    code_words(c, "estimable", &it->estimable);
    code_words(c, "notes", &it->notes);
    code_int(c, "rowless", &it->rowless_line);
    code_flag(c, "exact", &it->exact.is_possible);
    code_text(c, "log_prior", &it->exact.log_prior);
    code_text(c, "log_likelihood", &it->exact.log_likelihood);
    CODE_LIST(c, "tabulated", it->exact.outputs, code_tabulated);
    code_flag(c, "prior_only", &it->is_prior_only);
    code_flag(c, "built_for_prior", &it->is_built_for_prior);
    code_flag(c, "transformed_outcome", &it->has_transformed_outcome);
    code_text(c, "log_jacobian", &it->log_jacobian);
    code_words(c, "internal", &it->internal);
    code_words(c, "hidden", &it->hidden);
}

const char *bmod_schema_text(Arena *arena, const BmodSchema *schema) {
    const Coder writer = {arena, true, json_object()};
    code_schema(writer, (BmodSchema *)schema);
    const size_t length = json_dumpb(writer.object, NULL, 0, JSON_COMPACT);
    char *text = arena_alloc(arena, length + 1, 1);
    json_dumpb(writer.object, text, length, JSON_COMPACT);
    json_decref(writer.object);
    return text;
}

const BmodSchema *bmod_schema_parse(Arena *arena, const char *text) {
    const Coder reader = {arena, false, json_loads(text, 0, NULL)};
    BmodSchema *schema = ARENA_NEW(arena, BmodSchema);
    code_schema(reader, schema);
    json_decref(reader.object);
    return schema;
}
