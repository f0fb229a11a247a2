/* Any bytes are CSV or JSON data or get a message, and a fit's copy of data that loaded loads too. So that
 * every file reaches the code behind the readers, its first columns are bound to the names of each model. */
#include "runtime/data/reading.h"
#include "sema/sema.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>

static const char *const names[] = {"y", "g", "x"};

static const char *const models[] = {
    "y ~ normal(a[g] + b * x, 1); a[g] ~ normal(0, 1); b ~ normal(0, 1);",
    "y ~ poisson_log(a[g] + b * (g == \"a\") + row); a[g] ~ normal(x, 1); b ~ normal(mean(y), 1);",
    "data matrix x; parameter vector[cols(x)] b; data int<lower=0> g; y ~ binomial_logit(g, x * b);",
    "data { int N; int J; vector[N] y; array[N] int<lower=1, upper=J> g; vector<lower=0>[J] x; }",
    "data { int N; int K; real y; array[N] int g; matrix[N, K] x; }",
};

static const BmodSchema *schema_of(int model) {
    static const BmodSchema *schemas[COUNT_OF(models)];
    static Arena *arena;
    if (!arena) arena = arena_new();
    if (!schemas[model]) {
        Diags diags = {.arena = arena};
        const Source source = {"fuzz.bmod", models[model], strlen(models[model]), false};
        const TypedModel *typed = sema_analyse(arena, &source, &diags);
        diags_print(&diags, stderr);
        if (!typed) abort();
        schemas[model] = typed->schema;
    }
    return schemas[model];
}

static void read_variables(Arena *arena, const BmodData *data) {
    BmodError error;
    for (int i = 0; i < data->variables.count; i++) {
        const DataVariable *it = &data->variables.items[i];
        void *out = ARENA_ARRAY(arena, double, variable_count(it));
        if (!variable_find(data, it->name, it->rank, it->sizes, &it, &error)) continue;
        variable_copy(it, BMOD_LEND_INTS, out, &error);
        variable_copy(it, it->rank >= 2 ? BMOD_LEND_MATRICES : BMOD_LEND_REALS, out, &error);
    }
}

static void load_saved_copy(Arena *arena, const BmodSchema *schema, const BmodData *data) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    bmod_data_write_json(data, out);
    fclose(out);
    const char *path = fuzz_file(arena, "saved.json", text, length);
    free(text);
    BmodError error;
    BmodData *again = bmod_data_load(schema, &(BmodDataRequest){.paths = &path, .n_paths = 1}, &error);
    fuzz_require(again, error.text);
    bmod_data_free(again);
}

static void load_for_model(Arena *arena, const BmodSchema *schema, const BmodDataRequest *request) {
    BmodError error;
    BmodData *data = bmod_data_load(schema, request, &error);
    if (!data) return;
    read_variables(arena, data);
    bmod_data_print_notes(data, fuzz_sink());
    load_saved_copy(arena, schema, data);
    bmod_data_free(data);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    Arena *arena = arena_new();
    const char *path = fuzz_file(arena, "data", bytes, length), *bindings[COUNT_OF(names)];
    BmodDataRequest request = {.paths = &path, .n_paths = 1, .bindings = bindings};
    BmodError error;
    BmodData *plain = bmod_data_load(NULL, &request, &error);
    if (plain) read_variables(arena, plain);
    for (int i = 0; plain && i < COUNT_OF(names) && i < plain->inputs.headings.count; i++)
        bindings[request.n_bindings++] =
            arena_printf(arena, "%s=%s", names[i], plain->inputs.headings.items[i].name);
    bmod_data_free(plain);
    /* The length picks among the rest, so that each input is quick. */
    request.drop_missing = length % 2;
    load_for_model(arena, schema_of((int)(length / 2 % COUNT_OF(models))), &request);
    arena_free(arena);
    return 0;
}
