#include "hosts/cli/commands.h"

#include "hosts/common/commands.h"
#include "hosts/common/progress_bar.h"
#include "present/checks/checks.h"
#include "present/results.h"
#include "support/number.h"

#include <math.h>
#include <string.h>

typedef struct {
    BmodWords variables, vary;
    const char *plot;
    bool all, json, strict;
} SensitivityOptions;

#define FIELD(name) offsetof(SensitivityOptions, name)

static const BmodOption sensitivity_options[] = {
    {"vary", BMOD_OPTION_NAMES, FIELD(vary), "NAME=A,B,...",
     .help = "refit with each value of a constant or a datum"},
    {"variables", BMOD_OPTION_NAMES, FIELD(variables), "NAMES", .help = "only these variables or elements"},
    {"all", BMOD_OPTION_FLAG, FIELD(all), .help = "show every row, however long the table"},
    {"plot", BMOD_OPTION_TEXT, FIELD(plot), "FILE.svg", .help = "also draw the results"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "print the results as JSON"},
    {"strict", BMOD_OPTION_FLAG, FIELD(strict), .help = "exit with status 1 if there is a warning"},
};

/* From the words of NAME=A,B,... */
static bool parse_varied(Arena *arena, BmodWords words, Variation *varied) {
    const char *equals = strchr(words.items[0], '=');
    if (!equals || equals == words.items[0]) return false;
    varied->name = arena_strndup(arena, words.items[0], (size_t)(equals - words.items[0]));
    for (int v = 0; v < words.count; v++) {
        const char *word = v ? words.items[v] : equals + 1;
        double value = 0;
        if (!number_parse(word, strlen(word), &value) || !isfinite(value)) return false;
        LIST_PUSH(arena, varied->values, word);
    }
    return true;
}

static int scale_powers(Study *study, const SensitivityOptions *options) {
    Arena *arena = study->arena;
    BmodError error;
    PowerScaling scaling;
    if (!study_power_scaling(study, &options->variables, &scaling, &error)) return bmod_print_error(&error);
    const bool *is_shown = scaling_rows(arena, &scaling, options->all || options->variables.count);
    if (options->json)
        bmod_print_json(scaling_json(&scaling));
    else
        scaling_print(arena, &scaling, is_shown, stdout);
    const int status = bmod_finish_with_warnings(&scaling.warnings, options->strict);
    if (!options->plot || figure_save(power_scaling_figure(arena, &scaling, is_shown), options->plot, &error))
        return status;
    return bmod_print_error(&error);
}

static int vary(const Study *study, Variation *variation, const SensitivityOptions *options) {
    BmodError error;
    const bool ok = study_vary(study, options->variables, variation, bmod_bar_start(false), &error);
    bmod_bar_erase();
    if (!ok) return bmod_print_error(&error);
    const bool *is_shown = variation_rows(variation, options->all || options->variables.count);
    if (options->json)
        bmod_print_json(variation_json(variation));
    else
        variation_print(variation, is_shown, stdout);
    if (!options->json && variation->lack) print_remark(stderr, variation->lack);
    const int status = bmod_finish_with_warnings(&variation->warnings, options->strict);
    if (!options->plot || figure_save(variants_figure(variation, is_shown), options->plot, &error))
        return status;
    return bmod_print_error(&error);
}

int command_sensitivity(Arena *arena, int argc, char **argv) {
    SensitivityOptions options = {0};
    const BmodOptionGroup group = {"Sensitivity", sensitivity_options, COUNT_OF(sensitivity_options),
                                   &options};
    const BmodCommand command = {
        .name = "bmod sensitivity",
        .operands = "FIT",
        .min_operands = 1,
        .max_operands = 1,
        .description = "Shows how far each estimate depends on the prior and on the likelihood, by "
                       "reweighting the draws.\n"
                       "With --vary it fits the model again for each value of a single datum, or of a "
                       "constant that the\n"
                       "model defines as in 's = 5;', and shows the fits side by side with their evidences.",
        .example = "effect-fit --vary s=1,5,50",
        .groups = &group,
        .n_groups = 1};
    BmodWords paths = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &paths, &status)) return status;
    Variation varied = {0};
    if (options.vary.count && !parse_varied(arena, options.vary, &varied))
        return bmod_usage_error(command.name, "--vary takes one name and its values, as in s=1,5,50");
    BmodError error;
    Study *study = !options.plot || figure_can_save(options.plot, &error)
                       ? study_open(arena, paths.items[0], &error)
                       : NULL;
    if (!study) return bmod_print_error(&error);
    return options.vary.count ? vary(study, &varied, &options) : scale_powers(study, &options);
}
