#include "tests/data/loading.h"

#include "runtime/data/loader.h"
#include "tests/frontend/analyse.h"

#include <stdlib.h>

static void show_variable(const BmodData *data, const DataVariable *variable, FILE *out) {
    const int64_t count = variable_count(variable);
    double *values = ARENA_ARRAY(test_arena(), double, count);
    BmodError error;
    assert_true(bmod_data_reals(data, variable->name, variable->rank, variable->sizes, values, &error));
    fputs(variable->name, out);
    for (int i = 0; i < variable->rank; i++) fprintf(out, "[%d]", (int)variable->sizes[i]);
    fputs(" =", out);
    for (int64_t i = 0; i < count; i++) fprintf(out, " %.12g", values[i]);
    fputc('\n', out);
}

static const char *show(const BmodData *data) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fputc('\n', out);
    for (int i = 0; i < data->variables.count; i++) show_variable(data, &data->variables.items[i], out);
    for (int i = 0; i < data->labels.count; i++) {
        const Labels *labels = &data->labels.items[i];
        fprintf(out, "%s:", labels->size);
        for (int64_t k = 0; k < labels->count; k++) fprintf(out, " %s", labels->texts[k]);
        fputc('\n', out);
    }
    bmod_data_print_notes(data, out);
    fclose(out);
    const char *copy = arena_printf(test_arena(), "%s", text);
    free(text);
    return copy;
}

/* Notes and the numbers of rows in their file belong to the original alone. */
static void check_saved_copy(const BmodSchema *schema, const BmodData *data, const char *shown) {
    const char *path = test_path("saved.json");
    FILE *out = fopen(path, "w");
    bmod_data_write_json(data, out);
    assert_int_equal(fclose(out), 0);
    BmodError error;
    BmodData *again = bmod_data_load(schema, &(BmodDataRequest){.paths = &path, .n_paths = 1}, &error);
    const char *shown_again = again ? show(again) : error.text;
    bmod_data_free(again);
    for (const char *line = shown; line[1] && strncmp(line, "\nnote:", 6); line = strchr(line + 1, '\n')) {
        const char *whole = arena_strndup(test_arena(), line, strcspn(line + 1, "\n") + 2);
        if (!strstr(whole, "file_row")) assert_contains(shown_again, whole);
    }
}

const char *load_request(const char *model, BmodDataRequest request) {
    /* As a built sampler gets it. */
    const BmodSchema *schema =
        bmod_schema_parse(test_arena(), bmod_schema_text(test_arena(), analysed(model)->schema));
    BmodError error;
    BmodData *data = bmod_data_load(schema, &request, &error);
    if (!data) return arena_printf(test_arena(), "error: %s", error.text);
    const char *shown = show(data);
    check_saved_copy(schema, data, shown);
    bmod_data_free(data);
    return shown;
}

const char *load_words(const char *model, const char *const *words) {
    const char *paths[8], *settings[8], *bindings[8], *codes[8];
    BmodDataRequest request = {
        .paths = paths, .settings = settings, .bindings = bindings, .missing_codes = codes};
    for (; *words; words++) {
        const char *value = strchr(*words, '=');
        if (!strncmp(*words, "--set=", 6))
            settings[request.n_settings++] = value + 1;
        else if (!strncmp(*words, "--bind=", 7))
            bindings[request.n_bindings++] = value + 1;
        else if (!strncmp(*words, "--na=", 5))
            codes[request.n_missing_codes++] = value + 1;
        else if (!strncmp(*words, "--decimal=", 10))
            request.decimal_mark = value[1];
        else if (!strncmp(*words, "--encoding=", 11))
            request.encoding = value + 1;
        else if (!strcmp(*words, "--drop-missing"))
            request.drop_missing = true;
        else
            paths[request.n_paths++] = *words;
    }
    return load_request(model, request);
}
