/* What a fit records of its run's options, and how `--resume` reads them back. */
#include "hosts/common/fitting.h"
#include "runtime/fit/checksums.h"
#include "runtime/fit/comments.h"
#include "runtime/fit/manifest.h"
#include "support/number.h"
#include "support/terminal.h"

#include <math.h>
#include <string.h>

BmodOptionGroup bmod_resume_options(BmodRunOptions *values) {
    static const BmodOption options[] = {
        {"resume", BMOD_OPTION_TEXT, offsetof(BmodRunOptions, resume), "FIT",
         .help = "finish that fit or, with --draws, extend it; it has its own model and data"}};
    return (BmodOptionGroup){"Resuming", options, COUNT_OF(options), values};
}

json_t *bmod_record_options(Arena *arena, const BmodSampling *sampling) {
    static const char *const metrics[] = {"auto", "diag", "low-rank", "dense"};
    const BmodRunOptions *options = sampling->options;
    const BmodSamplerSettings *settings = &sampling->settings;
    const double *values = sampling->start.values;
    return json_pack(
        "{sI sI sI sI sf sI ss sb so? ss* sb}", "chains", (json_int_t)options->n_chains, "first_chain",
        (json_int_t)options->first_chain, "draws", (json_int_t)settings->n_draws, "warmup",
        (json_int_t)settings->n_warmup, "target_accept", settings->target_accept, "max_depth",
        (json_int_t)settings->max_depth, "metric", metrics[settings->metric], "as_written",
        settings->as_written, "init", json_string(options->init), "init_values",
        values ? bmod_numbers_text(arena, values, bmod_count_parameter_values(sampling->instance), ",")
               : NULL,
        "prior", options->prior);
}

bool bmod_find_start(Arena *arena, BmodSampling *sampling, BmodError *error) {
    const BmodInstance *instance = sampling->instance;
    const char *text = sampling->options->init_values;
    if (!bmod_start_parse(arena, instance, text ? NULL : sampling->options->init, &sampling->start, error))
        return false;
    if (!text) return true;
    double *values = sampling->start.values = bmod_array_in(arena, instance->n_values);
    for (int64_t i = 0; i < instance->n_values; i++) {
        const size_t length = strcspn(text, ",");
        if (!number_parse(text, length, &values[i])) values[i] = NAN;
        text += length + (text[length] == ',');
    }
    return true;
}

/* Through the option of that name, so that it is checked as on the command line. */
static bool read_option(Arena *arena, const BmodOptionGroup *group, const char *key, const json_t *value) {
    char *name = arena_printf(arena, "%s", key);
    for (char *c = name; (c = strchr(c, '_'));) *c = '-';
    const double number = json_is_number(value) ? json_number_value(value) : NAN;
    const char *word = json_is_string(value) ? arena_printf(arena, "%s", json_string_value(value))
                                             : bmod_numbers_text(arena, &number, 1, "");
    return !bmod_set_option(arena, group, bmod_find_option(group, name), word);
}

static bool read_options(Arena *arena, const json_t *manifest, BmodRunOptions *options, BmodError *error) {
    static const char *const keys[] = {"chains",        "first_chain", "draws", "warmup",
                                       "target_accept", "max_depth",   "metric"};
    const json_t *recorded = json_object_get(manifest, "options");
    const BmodOptionGroup group = bmod_run_options(options);
    if (bmod_manifest_states(manifest)) return bmod_fail(error, "it is exact, so there is nothing to add");
    if (!read_option(arena, &group, "seed", json_object_get(manifest, "seed")))
        return bmod_fail(error, "its " BMOD_FIT_MANIFEST " has no valid 'seed'");
    for (int i = 0; i < COUNT_OF(keys); i++)
        if (!read_option(arena, &group, keys[i], json_object_get(recorded, keys[i])))
            return bmod_fail(error, "its " BMOD_FIT_MANIFEST " has no valid '%s'", keys[i]);
    options->sampler.as_written = json_is_true(json_object_get(recorded, "as_written"));
    options->prior = bmod_manifest_is_prior(manifest);
    const char *init = json_string_value(json_object_get(recorded, "init"));
    const char *init_values = json_string_value(json_object_get(recorded, "init_values"));
    if (init) options->init = arena_printf(arena, "%s", init);
    if (init_values) options->init_values = arena_printf(arena, "%s", init_values);
    json_t *variables = json_object_get(manifest, "variables");
    for (void *at = json_object_iter(variables); at; at = json_object_iter_next(variables, at))
        LIST_PUSH(arena, options->save, arena_printf(arena, "%s", json_object_iter_key(at)));
    return true;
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
    const BmodRunOptions asked = *options;
    BmodError error;
    json_t *manifest = bmod_manifest_read(arena, asked.resume, &error);
    const bool ok = manifest && ((read_options(arena, manifest, options, &error) &&
                                  bmod_check_inputs(arena, manifest, asked.resume, &error)) ||
                                 bmod_fail(&error, "cannot resume %s: %s", asked.resume, error.text));
    const char *name = json_string_value(json_object_get(manifest, "model"));
    if (model_name) *model_name = arena_printf(arena, "%s", name ? name : BMOD_FIT_MODEL);
    json_decref(manifest);
    if (!ok) return bmod_print_error(&error);
    if (bmod_has_word(command->given, "draws")) options->sampler.n_draws = asked.sampler.n_draws;
    options->resume = asked.resume;
    options->n_threads = asked.n_threads;
    options->quiet = asked.quiet;
    options->strict = asked.strict;
    options->json = asked.json;
    LIST_PUSH(arena, data->paths, arena_printf(arena, "%s/" BMOD_FIT_DATA, asked.resume));
    return BMOD_EXIT_DONE;
}
