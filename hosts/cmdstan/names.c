/* Which file each chain reads or writes, where CmdStan's line has one argument for all of them. */
#include "hosts/cmdstan/call.h"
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

static bool check_length(const StanCall *call, const char *argument, const char *given, BmodError *error) {
    const BmodWords names = list_of(call->arena, given);
    if (bmod_has_word(&names, "")) return bmod_fail(error, "'%s=%s' has an empty name", argument, given);
    return !names.count || names.count == call->arguments.num_chains ||
           bmod_fail(error, "'%s=%s' lists %d files, but num_chains is %" PRId64 ": give one for each chain",
                     argument, given, names.count, call->arguments.num_chains);
}

/* The files need not exist yet. Chains may share a device, such as /dev/null. */
static bool would_collide(Arena *arena, const char *path, const char *other) {
    struct stat status;
    if (!stat(path, &status)) return S_ISREG(status.st_mode) && is_same_file(path, other);
    return !strcmp(basename(path), basename(other)) &&
           is_same_file(folder_of(arena, path), folder_of(arena, other));
}

bool bmod_stan_check_lists(const StanCall *call, BmodError *error) {
    const StanArguments *it = &call->arguments;
    const BmodWords outputs = list_of(call->arena, it->output_file);
    for (int i = 0; i < outputs.count; i++)
        for (int j = 0; j < i; j++)
            if (would_collide(call->arena, outputs.items[i], outputs.items[j]))
                return bmod_fail(error, "two chains cannot both write to %s", outputs.items[i]);
    return check_length(call, "output file", it->output_file, error) &&
           check_length(call, "init", it->init, error) &&
           check_length(call, "metric_file", it->metric_file, error);
}

static const char *name_for(const StanCall *call, const char *given, int64_t chain) {
    const BmodWords names = list_of(call->arena, given);
    if (names.count) return names.items[chain];
    if (call->arguments.num_chains == 1) return given;
    const char *dot = strrchr(basename(given), '.');
    const size_t stem = dot ? (size_t)(dot - given) : strlen(given);
    return arena_printf(call->arena, "%.*s_%" PRId64 "%s", (int)stem, given, call->arguments.id + chain,
                        given + stem);
}

const char *bmod_stan_output_name(const StanCall *call, int64_t chain) {
    return name_for(call, call->arguments.output_file, chain);
}

const char *bmod_stan_input_name(const StanCall *call, const char *given, int64_t chain) {
    const bool is_shared =
        !given || (!list_of(call->arena, given).count && access(name_for(call, given, 0), F_OK));
    return is_shared ? given : name_for(call, given, chain);
}
