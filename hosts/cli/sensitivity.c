#include "hosts/cli/commands.h"

#include "hosts/cli/check_figures.h"
#include "hosts/cli/results.h"
#include "hosts/cli/vary.h"
#include "support/terminal.h"

#include <math.h>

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

static const char *const part_names[N_SCALED] = {"prior", "likelihood"};

static json_t *numbers_json(const double *values, int count) {
    json_t *array = json_array();
    for (int i = 0; i < count; i++) json_array_append_new(array, bmod_json_number(values[i]));
    return array;
}

static void print_scaling_json(const PowerScaling *scaling) {
    json_t *variables = json_array(), *shapes = json_object();
    for (const Sensitivity *item = scaling->items; item < scaling->items + scaling->count; item++) {
        json_t *variable = json_pack("{so? ss}", "variable", json_string(item->column->shown), "diagnosis",
                                     sensitivity_diagnosis(item));
        for (Scaled part = 0; part < N_SCALED; part++)
            json_object_set_new(variable, part_names[part],
                                json_pack("{so so so}", "distance", bmod_json_number(item->distance[part]),
                                          "mean", numbers_json(item->mean[part], N_POWERS), "sd",
                                          numbers_json(item->sd[part], N_POWERS)));
        json_array_append_new(variables, variable);
    }
    for (Scaled part = 0; part < N_SCALED; part++)
        json_object_set_new(shapes, part_names[part], numbers_json(scaling->pareto_k[part], N_POWERS));
    bmod_print_json(json_pack("{so so sb so so}", "powers", numbers_json(scaling_powers, N_POWERS),
                              "pareto_k", shapes, "holds_hierarchical_priors", scaling->holds_levels,
                              "variables", variables, "warnings", words_json(&scaling->warnings)));
}

static void explain_scaling(const PowerScaling *scaling) {
    bool has_conflict = false, has_dominant = false, has_gap = false, is_all_well = true;
    for (const Sensitivity *item = scaling->items; item < scaling->items + scaling->count; item++) {
        const double *distance = item->distance;
        has_conflict |=
            distance[SCALED_PRIOR] > NOTABLE_SENSITIVITY && distance[SCALED_LIKELIHOOD] > NOTABLE_SENSITIVITY;
        has_dominant |= distance[SCALED_PRIOR] > NOTABLE_SENSITIVITY &&
                        distance[SCALED_LIKELIHOOD] <= NOTABLE_SENSITIVITY;
        has_gap |= isnan(distance[SCALED_PRIOR] + distance[SCALED_LIKELIHOOD]) != 0;
        is_all_well &= distance[SCALED_PRIOR] <= NOTABLE_SENSITIVITY;
    }
    puts("\n'prior' and 'likelihood' are how far the posterior moves as each is strengthened; above 0.05 is "
         "notable.\n"
         "The next four are its mean with one of them raised to that power.");
    if (scaling->holds_levels)
        puts("Hierarchical priors were left as they are, and the priors above them scaled.");
    if (has_conflict)
        puts("Possible conflict: prior and data both matter, and may pull apart. Check that the prior says "
             "what you mean.");
    if (has_dominant)
        puts("Prior dominates: the data say little about it, so its estimate rests on the prior.");
    if (has_gap) puts("NA: these draws are too few to tell, as is usual with many parameters.");
    if (is_all_well)
        puts(scaling->has_flat_prior ? "The prior is flat, so no power changes it."
                                     : "No estimate depends notably on the prior.");
}

static void print_scaling(Arena *arena, const PowerScaling *scaling, const bool *is_shown) {
    BmodTable table = {.arena = arena, .corner = "variable"};
    for (int i = 0; i < scaling->count; i++) {
        const Sensitivity *item = &scaling->items[i];
        if (!is_shown[i]) continue;
        const int decimals = decimals_for_spread(item->sd[0][UNIT_POWER]);
        bmod_table_row(&table, item->column->shown);
        number_cell(&table, "mean", item->mean[0][UNIT_POWER], decimals);
        number_cell(&table, "sd", item->sd[0][UNIT_POWER], decimals);
        for (Scaled part = 0; part < N_SCALED; part++)
            number_cell(&table, part_names[part], item->distance[part], 3);
        for (Scaled part = 0; part < N_SCALED; part++)
            for (int p = UNIT_POWER - 1; p <= UNIT_POWER + 1; p += 2)
                number_cell(
                    &table,
                    arena_printf(arena, "%s^%g", part == SCALED_PRIOR ? "prior" : "lik", scaling_powers[p]),
                    item->mean[part][p], decimals);
        bmod_table_cell(&table, "diagnosis", "%s",
                        *sensitivity_diagnosis(item) ? sensitivity_diagnosis(item) : "-");
    }
    note_hidden_rows(&table, is_shown, scaling->count);
    bmod_table_print(&table, stdout);
    explain_scaling(scaling);
}

static int scale_powers(Arena *arena, Study *study, const SensitivityOptions *options) {
    BmodError error;
    PowerScaling scaling;
    if (!study_power_scaling(study, &options->variables, &scaling, &error)) return bmod_print_error(&error);
    Concerns concerns = {0};
    for (int i = 0; i < scaling.count; i++)
        LIST_PUSH(arena, concerns,
                  ((Concern){scaling.items[i].column, scaling.items[i].distance[SCALED_PRIOR]}));
    const bool *is_shown = rows_to_show(arena, &concerns, options->all || options->variables.count);
    if (options->json)
        print_scaling_json(&scaling);
    else
        print_scaling(arena, &scaling, is_shown);
    const int status = finish_with_warnings(&scaling.warnings, options->strict);
    if (!options->plot || figure_save(power_scaling_figure(arena, &scaling, is_shown), options->plot, &error))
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
    Varied varied = {0};
    if (options.vary.count && !parse_varied(arena, options.vary, &varied))
        return bmod_usage_error(command.name, "--vary takes one name and its values, as in s=1,5,50");
    BmodError error;
    Study *study =
        !options.plot || figure_can_save(options.plot, &error) ? study_open(paths.items[0], &error) : NULL;
    if (!study) return bmod_print_error(&error);
    status = options.vary.count ? vary_and_report(arena, study, &varied, &options)
                                : scale_powers(arena, study, &options);
    study_close(study);
    return status;
}
