#include "hosts/common/load.h"

#include "runtime/owned.h"

#define FIELD(name) offsetof(BmodDataOptions, name)

static const BmodOption data_options[] = {
    {"set", BMOD_OPTION_WORDS, FIELD(settings), "NAME=VALUE", .help = "give one data value"},
    {"bind", BMOD_OPTION_WORDS, FIELD(bindings), "NAME=COLUMN,...", .help = "read NAME from these columns"},
    {"drop-missing", BMOD_OPTION_FLAG, FIELD(drop_missing),
     .help = "leave out rows with a missing predictor"},
    {"na", BMOD_OPTION_WORDS, FIELD(missing_codes), "[COLUMN=]CODE,...", .help = "codes for a missing value"},
    {"decimal", BMOD_OPTION_CHOICE, FIELD(decimal), "auto|point|comma",
     .help = "the decimal mark, where 1,234 or 1.234 leaves a doubt"},
    {"encoding", BMOD_OPTION_TEXT, FIELD(encoding), "NAME", .help = "the data files' encoding (UTF-8)"},
};

BmodOptionGroup bmod_data_options(BmodDataOptions *values) {
    *values = (BmodDataOptions){0};
    return (BmodOptionGroup){"Data", data_options, COUNT_OF(data_options), values};
}

BmodData *bmod_read_data_file(const BmodModel *model, const char *path, BmodError *error) {
    BmodDataRequest request = {.paths = &path, .n_paths = *path != '\0'};
    bmod_settle_prior(model, &request.omits_outcomes, error);
    return bmod_data_load_for(model, &request, error);
}

BmodInstance *bmod_load(Arena *arena, const BmodModel *model, const BmodDataOptions *options, int64_t seed,
                        BmodError *error) {
    const BmodDataRequest request = bmod_data_request(options);
    const BmodData *data = bmod_own_data(arena, bmod_data_load_for(model, &request, error));
    return data ? bmod_own_instance(arena, bmod_instance_new(model, data, bmod_choose_seed(seed), error))
                : NULL;
}

/* The short form loses its likelihood with its outcomes. The block form must be compiled without it. */
bool bmod_settle_prior(const BmodModel *model, bool *prior, BmodError *error) {
    Arena *arena = arena_new();
    const BmodSchema *schema = bmod_schema_parse(arena, model->schema);
    const bool is_prior_only = schema->is_prior_only || schema->is_built_for_prior;
    const bool has_outcomes = schema->columns.count;
    arena_free(arena);
    *prior = *prior || is_prior_only;
    return !*prior || is_prior_only || has_outcomes ||
           bmod_fail(error,
                     "this sampler was built with its likelihood; for the prior, use `bmod build --prior` "
                     "or `bmod run --prior`");
}

void bmod_print_to_stdout(const char *text, size_t length) {
    fwrite(text, 1, length, stdout);
    fflush(stdout);
}
