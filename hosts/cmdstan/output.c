/* The files that CmdStan's methods write. */
#include "hosts/cmdstan/call.h"
#include "runtime/fit/comments.h"
#include "runtime/fit/directory.h"
#include "runtime/fit/manifest.h"
#include "support/path.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const FileKind output_file = {"Stan CSV file", .opening = BMOD_FIRST_COMMENT};

static bool spares_inputs(const StanArguments *it, const char *path, BmodError *error) {
    const char *const inputs[] = {it->data_file,     it->init,
                                  it->metric_file,   it->constrained_params,
                                  it->fitted_params, it->unconstrained_params,
                                  it->mode};
    for (int i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i] && is_same_file(inputs[i], path))
            return bmod_fail(error, "the output would replace the input %s", inputs[i]);
    return true;
}

/* A fit's chains begin just as an earlier output does. */
static bool spares_fits(Arena *arena, const FilePlace *place, BmodError *error) {
    return bmod_chain_file_number(basename(place->path)) < 0 ||
           !bmod_is_fit(arena, folder_of(arena, place->path)) ||
           bmod_fail(error, "%s would be a chain of a fit; choose another name", place->path);
}

BmodChainFile *bmod_stan_output(const StanCall *call, const char *path, int n_columns, BmodError *error) {
    const StanArguments *it = &call->arguments;
    const int digits = it->sig_figs < 0 ? 0 : it->sig_figs ? (int)it->sig_figs : 1;
    BmodChainFile *file = bmod_chain_file_new(call->arena, path, n_columns, digits);
    if (!spares_inputs(it, path, error) ||
        !file_find_place(call->arena, &output_file, path, &file->place, error) ||
        !spares_fits(call->arena, &file->place, error))
        return NULL;
    if (!file->place.is_occupied) file->place.spare = NULL;
    return file;
}

static void remove_new_file(const FilePlace *place) {
    struct stat status;
    if (!place->spare && !lstat(place->path, &status) && S_ISREG(status.st_mode)) unlink(place->path);
}

bool bmod_stan_settle_outputs(BmodChainFile *const *files, int64_t count, bool are_complete,
                              BmodError *error) {
    bool is_written = true, ok = true;
    for (int64_t i = 0; i < count; i++) is_written = is_written && !files[i]->failure;
    for (int64_t i = 0; i < count; i++) {
        const int reason_not_to = is_written && are_complete ? 0 : ECANCELED;
        const int failure = file_settle(&files[i]->place, reason_not_to);
        if (failure != reason_not_to) ok = file_cannot_write(files[i]->path, failure, error);
        if (!is_written) remove_new_file(&files[i]->place);
    }
    return ok;
}

BmodChainFile *bmod_stan_begin_output(const StanCall *call, const char *path, const char *comments,
                                      const BmodWords *names, BmodError *error) {
    const StanArguments *it = &call->arguments;
    BmodChainFile *file = bmod_stan_output(call, path, names->count, error);
    if (!file) return NULL;
    bmod_chain_file_open(file);
    bmod_chain_file_add_text(
        file, bmod_method_comments(call->arena, call->instance, bmod_stan_method_name(it->method), it->id));
    bmod_chain_file_add_text(file, bmod_stan_comments(call->arena, it));
    bmod_chain_file_add_text(file, comments);
    if (names->count) bmod_chain_file_add_header(file, names);
    return file;
}

bool bmod_stan_end_output(BmodChainFile *file, bool is_complete, BmodError *error) {
    is_complete = bmod_chain_file_close(file, error) && is_complete;
    return bmod_stan_settle_outputs(&file, 1, is_complete, error) && is_complete;
}

/* Each kind of JSON file is known by its first key. */
static bool is_config(Bytes file) { return bytes_begin_with(file, "{\n  \"written_by\": \"bmod\""); }
static bool is_metric(Bytes file) { return bytes_begin_with(file, "{\n  \"stepsize\": "); }

static void write_json(const void *object, FILE *out) {
    json_dumpf(object, out, JSON_INDENT(2));
    fputc('\n', out);
}

/* A device or a pipe has no place beside it. */
static bool save_beside(const StanCall *call, const FileKind *kind, const char *path, const json_t *object,
                        BmodError *error) {
    FilePlace place;
    return file_find_place(call->arena, &output_file, bmod_stan_output_name(call, 0), &place, error) &&
           (!place.spare || file_save(kind, path, write_json, object, error));
}

bool bmod_stan_save_config(const StanCall *call, BmodError *error) {
    static const FileKind kind = {"file of settings", .recognises = is_config};
    if (!call->arguments.save_cmdstan_config) return true;
    json_t *config = json_pack("{ss ss ss ss ss}", "written_by", "bmod", "stan_major_version",
                               BMOD_STAN_MAJOR, "stan_minor_version", BMOD_STAN_MINOR, "stan_patch_version",
                               "0", "model_name", bmod_model_identifier(call->arena, call->instance->model));
    json_object_update_new(config, bmod_stan_config(call->arena, &call->arguments));
    const bool ok = save_beside(call, &kind, bmod_stan_config_name(call), config, error);
    json_decref(config);
    return ok;
}

bool bmod_stan_save_metric(const StanCall *call, int64_t chain, const json_t *metric, BmodError *error) {
    static const FileKind kind = {"file of a metric", .recognises = is_metric};
    return save_beside(call, &kind, bmod_stan_metric_name(call, chain), metric, error);
}
