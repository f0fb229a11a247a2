/* `--resume` on the command line. */
#include "hosts/common/commands.h"
#include "runtime/fit/checksums.h"
#include "runtime/fit/directory.h"
#include "runtime/fit/manifest.h"

BmodOptionGroup bmod_resume_options(BmodRunOptions *values) {
    static const BmodOption options[] = {
        {"resume", BMOD_OPTION_TEXT, offsetof(BmodRunOptions, resume), "FIT",
         .help = "finish that fit or, with --draws, extend it; it has its own model and data"}};
    return (BmodOptionGroup){"Resuming", options, COUNT_OF(options), values};
}

/* Those of the command line that may differ from the first run's. */
static bool may_accompany(const char *option) {
    static const char *const allowed[] = {"resume", "draws",   "threads", "quiet",  "strict",
                                          "json",   "backend", "cpu",     "disable"};
    return bmod_has_word(&(BmodWords){(const char **)allowed, COUNT_OF(allowed)}, option);
}

int bmod_plan_resume(Arena *arena, const BmodCommand *command, const BmodWords *operands,
                     BmodRunOptions *options, BmodDataOptions *data, const char **model_name) {
    if (operands->count)
        return bmod_usage_error(command->name,
                                "unexpected '%s': a fit is resumed with its own model and data",
                                operands->items[0]);
    for (int i = 0; i < command->given->count; i++)
        if (!may_accompany(command->given->items[i]))
            return bmod_usage_error(command->name,
                                    "--%s cannot be given with --resume, which keeps the fit's own settings",
                                    command->given->items[i]);
    const BmodPlan asked = options->plan;
    const char *fit = options->resume;
    BmodError error;
    json_t *manifest = bmod_manifest_read(arena, fit, &error);
    const bool ok = manifest && (((!bmod_manifest_is_approximate(manifest) ||
                                   bmod_fail(&error, "it is approximate, so it has no chains")) &&
                                  bmod_plan_read(arena, manifest, &options->plan, &error) &&
                                  bmod_check_inputs(arena, manifest, fit, &error)) ||
                                 bmod_fail(&error, "cannot resume %s: %s", fit, error.text));
    const char *name = json_string_value(json_object_get(manifest, "model"));
    if (model_name) *model_name = arena_printf(arena, "%s", name ? name : BMOD_FIT_MODEL);
    json_decref(manifest);
    if (!ok) return bmod_print_error(&error);
    if (bmod_has_word(command->given, "draws")) options->plan.sampler.n_draws = asked.sampler.n_draws;
    options->plan.n_threads = asked.n_threads;
    options->plan.is_resumed = true;
    LIST_PUSH(arena, data->paths, arena_printf(arena, "%s/" BMOD_FIT_DATA, fit));
    return BMOD_EXIT_DONE;
}
