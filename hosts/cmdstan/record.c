/* The arguments of a call, in the two forms in which clients read them back. */
#include "hosts/cmdstan/arguments.h"
#include "runtime/fit/comments.h"

#include <inttypes.h>
#include <string.h>

static const void *field_of(const BmodOptionGroup *group, const BmodOption *option) {
    return (const char *)group->values + option->offset;
}

static bool is_switch(const BmodOption *option) { return !strcmp(option->value, "0|1"); }

/* A choice that was left open reads as the first. */
static const char *chosen_word(Arena *arena, const char *words, int position) {
    for (; position > 0; position--) words = strchr(words, '|') + 1;
    return arena_strndup(arena, words, strcspn(words, "|"));
}

static const char *text_of(Arena *arena, const BmodOptionGroup *group, const BmodOption *option) {
    const void *field = field_of(group, option);
    switch (option->kind) {
    case BMOD_OPTION_INTEGER: return arena_printf(arena, "%" PRId64, *(const int64_t *)field);
    case BMOD_OPTION_REAL: return bmod_numbers_text(arena, field, 1, "");
    case BMOD_OPTION_CHOICE: return chosen_word(arena, option->value, *(const int *)field);
    default: return *(const char *const *)field ? *(const char *const *)field : "";
    }
}

static json_t *json_of(Arena *arena, const BmodOptionGroup *group, const BmodOption *option) {
    const void *field = field_of(group, option);
    if (option->kind == BMOD_OPTION_INTEGER) return json_integer(*(const int64_t *)field);
    if (option->kind == BMOD_OPTION_REAL) return json_real(*(const double *)field);
    if (is_switch(option)) return json_boolean(*(const int *)field);
    const char *text = text_of(arena, group, option);
    return option->kind == BMOD_OPTION_CHOICE ? json_pack("{ss}", "value", text) : json_string(text);
}

static json_t *tree_of(Arena *arena, BmodOptionGroup group) {
    json_t *tree = json_object();
    for (const BmodOption *option = group.options; option < group.options + group.n_options; option++) {
        json_t *parent = tree;
        char *rest = arena_printf(arena, "%s", option->name);
        while (strchr(rest, '.')) {
            const char *step = strsep(&rest, ".");
            if (!json_object_get(parent, step)) json_object_set_new(parent, step, json_object());
            parent = json_object_get(parent, step);
        }
        json_object_set_new(parent, rest, json_of(arena, &group, option));
    }
    return tree;
}

json_t *bmod_stan_config(Arena *arena, const StanArguments *arguments) {
    StanArguments values = *arguments;
    const char *method = bmod_stan_method_name(values.method);
    json_t *config = json_pack("{s{ss so}}", "method", "value", method, method,
                               tree_of(arena, bmod_stan_method_options(&values)));
    json_object_update_new(config, tree_of(arena, bmod_stan_common_options(&values)));
    return config;
}

const char *bmod_stan_comment(Arena *arena, const char *key, const char *value) {
    char *line = arena_printf(arena, "# %s = %s", key, value);
    for (char *end; (end = strpbrk(line, "\r\n"));) *end = ' ';
    return arena_printf(arena, "%s\n", line);
}

/* Readers see no nesting, so an inner key that repeats an outer one is left out. */
const char *bmod_stan_comments(Arena *arena, const StanArguments *arguments) {
    StanArguments values = *arguments;
    const BmodOptionGroup group = bmod_stan_method_options(&values);
    BmodWords lines = {0};
    for (const BmodOption *option = group.options; option < group.options + group.n_options; option++) {
        const BmodOption *outer = bmod_find_option(&group, bmod_stan_key(option));
        if (!outer || outer == option)
            LIST_PUSH(arena, lines,
                      bmod_stan_comment(arena, bmod_stan_key(option), text_of(arena, &group, option)));
    }
    LIST_PUSH(arena, lines, bmod_stan_comment(arena, "init", values.init));
    return arena_printf(arena, "%s# num_threads = %" PRId64 "\n", bmod_join(arena, &lines, ""),
                        values.num_threads);
}
