/* What --bind, --set and --na say of the names that a model reads. */
#include "runtime/data/cells.h"
#include "runtime/data/loader.h"
#include "support/suggest.h"

/* The want that `--option NAME=VALUE` names, or NULL. */
static Want *option_want(BmodData *data, const char *option, const char *text, const char **value,
                         BmodError *error) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1]) {
        bmod_fail(error, "%s %s: expected NAME=VALUE", option, text_shown(data->arena, text));
        return NULL;
    }
    *value = equals + 1;
    Suggestion suggestion = {.typed = arena_strndup(data->arena, text, (size_t)(equals - text))};
    Want *want = want_named(data, suggestion.typed);
    if (want) return want;
    if (data->takes_every_name) return want_add(data, suggestion.typed, READ_NUMBERS);
    for (int i = 0; i < data->wants.count; i++) suggest_consider(&suggestion, data->wants.items[i]->name);
    bmod_fail(error, "%s: the model has no data named %s%s", option,
              text_shown(data->arena, suggestion.typed),
              suggestion.best ? arena_printf(data->arena, ". Did you mean '%s'?", suggestion.best) : "");
    return NULL;
}

/* Of a list with commas. */
static const char *next_item(Arena *arena, const char **list) {
    const char *item = *list;
    size_t length = strcspn(item, ",");
    *list += length + (item[length] == ',');
    cell_trim(&item, &length);
    return arena_strndup(arena, item, length);
}

bool wants_bind(BmodData *data, const char *text, BmodError *error) {
    const char *value = NULL;
    Want *want = option_want(data, "--bind", text, &value, error);
    if (!want) return false;
    if (want->is_bound) return bmod_fail(error, "--bind: '%s' is bound twice", want->name);
    want->is_bound = true;
    want->is_exact = false;
    want->header = arena_printf(data->arena, "%s", value);
    for (const char *at = value; want->is_matrix && strchr(value, ',') && *at;)
        LIST_PUSH(data->arena, want->bound_parts, next_item(data->arena, &at));
    return true;
}

void wants_add_codes(BmodData *data, const char *text) {
    const char *equals = strrchr(text, '=');
    const char *column = arena_strndup(data->arena, text, equals ? (size_t)(equals - text) : 0);
    for (const char *at = equals ? equals + 1 : text; *at;)
        LIST_PUSH(data->arena, data->codes, ((MissingCode){column, next_item(data->arena, &at)}));
}

bool wants_set(BmodData *data, const char *text, BmodError *error) {
    const char *value = NULL;
    Want *want = option_want(data, "--set", text, &value, error);
    if (!want) return false;
    if (want->found.count) return bmod_fail(error, "--set: '%s' is set twice", want->name);
    Inputs *inputs = &data->inputs;
    const int index = inputs->columns.count;
    if (*value == '[') {
        char *json = arena_printf(data->arena, "{\"%s\":%s}", want->header, value);
        if (!inputs_read_json_text(inputs, json, "--set", error) || inputs->columns.count != index + 1)
            return bmod_fail(error, "--set %s: expected an array such as [1, 2]",
                             text_shown(data->arena, text));
    } else {
        Column *column = inputs_add_column(inputs, want->name, "--set");
        column_push_field(data->arena, column, READ_NUMBERS, value, strlen(value));
        if (want->mode == READ_TEXT && !isnan(column->cells[0]))
            text_set_put(data->arena, &column->spellings, value);
        if ((strchr(value, ',') && text_number(value, &(double){0})) || !text_is_utf8(value))
            return bmod_fail(error,
                             "--set %s: write a number with a decimal point, an array as [1, 2], and "
                             "text in UTF-8",
                             text_shown(data->arena, text));
    }
    want->setting = arena_printf(data->arena, "%s", value);
    LIST_PUSH(data->arena, want->found, inputs->columns.items[index]);
    return true;
}
