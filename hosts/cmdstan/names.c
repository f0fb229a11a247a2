/* Which file each chain reads or writes, where CmdStan's line has one argument for all of them. */
#include "hosts/cmdstan/call.h"
#include "runtime/parts.h"
#include "support/number.h"
#include "support/path.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* Empty if `given` is one name. A comma in the name of a folder that exists makes no list. */
static BmodWords list_of(Arena *arena, const char *given) {
    BmodWords names = {0};
    if (!given || !strchr(given, ',') ||
        (!strchr(basename(given), ',') && is_directory(folder_of(arena, given))))
        return names;
    char *rest = arena_printf(arena, "%s", given);
    for (const char *name; (name = strsep(&rest, ","));) LIST_PUSH(arena, names, name);
    return names;
}

static bool check_length(const StanCall *call, const char *argument, const char *given, int64_t n_wanted,
                         BmodError *error) {
    const BmodWords names = list_of(call->arena, given);
    if (bmod_has_word(&names, "")) return bmod_fail(error, "'%s=%s' has an empty name", argument, given);
    return !names.count || names.count == n_wanted ||
           bmod_fail(error, "'%s=%s' lists %d files, but this run takes %" PRId64, argument, given,
                     names.count, n_wanted);
}

/* The files need not exist yet. Chains may share a device, such as /dev/null. */
static bool would_collide(Arena *arena, const char *path, const char *other) {
    struct stat status;
    if (!stat(path, &status)) return S_ISREG(status.st_mode) && is_same_file(path, other);
    return !strcmp(basename(path), basename(other)) &&
           is_same_file(folder_of(arena, path), folder_of(arena, other));
}

static int64_t count_starts(const StanArguments *it) {
    return it->method == STAN_PATHFINDER ? it->num_paths : it->num_chains;
}

bool bmod_stan_check_lists(const StanCall *call, BmodError *error) {
    const StanArguments *it = &call->arguments;
    const BmodWords outputs = list_of(call->arena, it->output_file);
    for (int i = 0; i < outputs.count; i++)
        for (int j = 0; j < i; j++)
            if (would_collide(call->arena, outputs.items[i], outputs.items[j]))
                return bmod_fail(error, "two chains cannot both write to %s", outputs.items[i]);
    return check_length(call, "output file", it->output_file, it->num_chains, error) &&
           check_length(call, "init", it->init, count_starts(it), error) &&
           check_length(call, "metric_file", it->metric_file, it->num_chains, error);
}

static const char *extension_of(const char *path) {
    const char *dot = strrchr(basename(path), '.');
    return dot ? dot : path + strlen(path);
}

const char *bmod_stan_name_beside(Arena *arena, const char *path, const char *ending) {
    return arena_printf(arena, "%.*s%s", (int)(extension_of(path) - path), path, ending);
}

static const char *name_for(const StanCall *call, const char *given, int64_t chain, int64_t n_files) {
    const BmodWords names = list_of(call->arena, given);
    if (names.count) return names.items[chain];
    if (n_files == 1) return given;
    return bmod_stan_name_beside(
        call->arena, given,
        arena_printf(call->arena, "_%" PRId64 "%s", call->arguments.id + chain, extension_of(given)));
}

const char *bmod_stan_output_name(const StanCall *call, int64_t chain) {
    return name_for(call, call->arguments.output_file, chain, call->arguments.num_chains);
}

const char *bmod_stan_config_name(const StanCall *call) {
    return bmod_stan_name_beside(call->arena, name_for(call, call->arguments.output_file, 0, 1),
                                 "_config.json");
}

/* A chain's id comes last, as in out_metric_2.json, unless the outputs were listed. */
const char *bmod_stan_metric_name(const StanCall *call, int64_t chain) {
    const StanArguments *it = &call->arguments;
    const char *name =
        bmod_stan_name_beside(call->arena, name_for(call, it->output_file, chain, 1), "_metric.json");
    return list_of(call->arena, it->output_file).count ? name : name_for(call, name, chain, it->num_chains);
}

const char *bmod_stan_input_name(const StanCall *call, const char *given, int64_t chain) {
    const int64_t n_files = count_starts(&call->arguments);
    const bool is_shared =
        !given || (!list_of(call->arena, given).count && access(name_for(call, given, 0, n_files), F_OK));
    return is_shared ? given : name_for(call, given, chain, n_files);
}

static bool names_a_parameter(const BmodInstance *instance, const BmodData *file) {
    LIST_EACH (variable, instance->variables)
        if (variable->role == BMOD_PARAMETER && bmod_file_gives(file, variable)) return true;
    return false;
}

/* Clients write {} for a chain that has no initial values. */
bool bmod_stan_start(const StanCall *call, int64_t chain, BmodStart *start, BmodError *error) {
    const char *init = bmod_stan_input_name(call, call->arguments.init, chain);
    if (number_parse(init, strlen(init), &(double){0}))
        return bmod_start_parse(call->arena, call->instance, init, start, error);
    *start = bmod_default_start;
    BmodData *file = bmod_data_of_file(init, error);
    if (!file) return false;
    const bool is_used = names_a_parameter(call->instance, file);
    if (!is_used) bmod_stan_note("%s names none of the model's parameters, so the start is random.", init);
    const bool ok = !is_used || bmod_start_from_data(call->arena, call->instance, file, start, error);
    bmod_data_free(file);
    return ok || bmod_fail(error, "init=%s: %s", init, error->text);
}
