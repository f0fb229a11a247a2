#include "cli/commands.h"

#include "analysis/question.h"
#include "cli/check_figures.h"
#include "cli/results.h"
#include "runtime/parallel.h"
#include "runtime/terminal.h"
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
    bool has_conflict = false, has_dominant = false;
    for (const Sensitivity *item = scaling->items; item < scaling->items + scaling->count; item++)
        if (item->distance[SCALED_PRIOR] > NOTABLE_SENSITIVITY)
            *(item->distance[SCALED_LIKELIHOOD] > NOTABLE_SENSITIVITY ? &has_conflict : &has_dominant) = true;
    puts("\n'prior' and 'likelihood' are how far the posterior moves as each is strengthened; above 0.05 is "
         "notable.\n"
         "The next four are its mean with one of them raised to that power.");
    if (scaling->holds_levels)
        puts("Hierarchical priors were left as they are, and the priors above them scaled.");
    if (has_conflict)
        puts("Prior-data conflict: both matter, and they may pull apart. Check that the prior says what you "
             "mean.");
    if (has_dominant)
        puts("Prior dominates: the data say little about it, so its estimate rests on the prior.");
    if (!has_conflict && !has_dominant)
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

typedef struct {
    Arena *arena;
    const char *name;
    BmodWords values;
    Variant *variants;
    BmodSummary **summaries;
    bool have_same_data;
} Variation;

static bool summarise_variants(Variation *variation, const BmodWords *variables, BmodError *error) {
    const Study *first = variation->variants[0].study;
    ColumnList columns;
    if (!choose_quantities(first->draws, first->manifest, variables, &columns, error)) return false;
    BmodWords names = *variables;
    for (int i = 0; i < columns.count && !variables->count; i++) {
        const char *name = first->draws->columns.items[columns.items[i]].variable;
        if (!names.count || strcmp(names.items[names.count - 1], name))
            LIST_PUSH(variation->arena, names, name);
    }
    variation->have_same_data = true;
    for (int v = 0; v < variation->values.count; v++) {
        Variant *variant = &variation->variants[v];
        if (!(variation->summaries[v] =
                  bmod_summarise(variant->study->draws, &names, bmod_core_count(), error)))
            return false;
        if (variation->summaries[v]->estimates.count != variation->summaries[0]->estimates.count)
            return bmod_fail(error, "%s changes the sizes of variables; choose others with --variables",
                             variant->study->name);
        if (v && variant->has_evidence &&
            !study_same_data(variation->variants[0].study, variant->study, error))
            variation->have_same_data = false;
    }
    return true;
}

/* Against the first; NaN where there is none. */
static double log_bayes_factor(const Variation *variation, int v) {
    const Variant *first = variation->variants;
    return variation->have_same_data && first->has_evidence && first[v].has_evidence
               ? first[v].evidence.log_evidence - first->evidence.log_evidence
               : NAN;
}

static void print_variants_json(const Variation *variation) {
    json_t *refits = json_array();
    for (int v = 0; v < variation->values.count; v++) {
        const Variant *variant = &variation->variants[v];
        const BmodSummary *summary = variation->summaries[v];
        json_t *refit = json_pack("{so?}", "name", json_string(variation->name)), *variables = json_array();
        double value = NAN;
        number_parse(variation->values.items[v], strlen(variation->values.items[v]), &value);
        set_number(refit, "value", value);
        set_number(refit, "log_evidence", variant->has_evidence ? variant->evidence.log_evidence : NAN);
        set_number(refit, "error", variant->has_evidence ? variant->evidence.error : NAN);
        set_number(refit, "bayes_factor", exp(log_bayes_factor(variation, v)));
        for (int e = 0; e < summary->estimates.count; e++)
            json_array_append_new(variables, bmod_estimate_json(summary, &summary->estimates.items[e]));
        json_object_set_new(refit, "variables", variables);
        json_object_set_new(refit, "warnings", words_json(&variant->warnings));
        json_array_append_new(refits, refit);
    }
    bmod_print_json(refits);
}

static void print_evidences(const Variation *variation) {
    BmodTable table = {.arena = variation->arena, .corner = variation->name};
    const Variant *lacking = NULL;
    for (int v = 0; v < variation->values.count; v++) {
        const Variant *variant = &variation->variants[v];
        if (!variant->has_evidence && !lacking) lacking = variant;
        if (!variant->has_evidence) continue;
        bmod_table_row(&table, variation->values.items[v]);
        evidence_cells(&table, &variant->evidence);
        if (!isnan(log_bayes_factor(variation, v)))
            bmod_table_cell(&table, "bayes_factor", "%s",
                            exp_text(table.arena, log_bayes_factor(variation, v)));
    }
    if (table.rows.count) putchar('\n');
    bmod_table_print(&table, stdout);
    if (lacking)
        fprintf(stderr, "\nThere is "), bmod_print_text(stderr, lacking->no_evidence.text),
            fputc('\n', stderr);
}

static void print_variants(const Variation *variation, const bool *is_shown) {
    static const struct {
        const char *heading;
        BmodStatistic statistic;
    } fields[] = {
        {"mean", BMOD_MEAN}, {"sd", BMOD_SD}, {"2.5%", BMOD_Q2_5}, {"50%", BMOD_Q50}, {"97.5%", BMOD_Q97_5}};
    BmodTable table = {.arena = variation->arena, .corner = "variable"};
    const int count = variation->summaries[0]->estimates.count;
    for (int e = 0; e < count; e++)
        for (int v = 0; v < variation->values.count && is_shown[e]; v++) {
            const BmodEstimate *estimate = &variation->summaries[v]->estimates.items[e];
            bmod_table_row(&table, v ? "" : estimate->column->shown);
            bmod_table_cell(&table, variation->name, "%s", variation->values.items[v]);
            for (int f = 0; f < COUNT_OF(fields); f++) {
                char cell[BMOD_CELL_SIZE];
                bmod_format_statistic(estimate, fields[f].statistic, cell);
                bmod_table_cell(&table, fields[f].heading, "%s", cell);
            }
        }
    note_hidden_rows(&table, is_shown, count);
    bmod_table_print(&table, stdout);
    print_evidences(variation);
}

/* The range of a quantity's means, over the least of its sds. */
static Concern movement(const Variation *variation, int e) {
    double least = INFINITY, most = -INFINITY, sd = INFINITY;
    for (int v = 0; v < variation->values.count; v++) {
        const double *of = variation->summaries[v]->estimates.items[e].of;
        least = fmin(least, of[BMOD_MEAN]);
        most = fmax(most, of[BMOD_MEAN]);
        sd = fmin(sd, of[BMOD_SD]);
    }
    return (Concern){variation->summaries[0]->estimates.items[e].column, (most - least) / sd};
}

static int report_variants(const Variation *variation, const SensitivityOptions *options) {
    Arena *arena = variation->arena;
    Concerns concerns = {0};
    for (int e = 0; e < variation->summaries[0]->estimates.count; e++)
        LIST_PUSH(arena, concerns, movement(variation, e));
    const bool *is_shown = rows_to_show(arena, &concerns, options->all || options->variables.count);
    if (options->json)
        print_variants_json(variation);
    else
        print_variants(variation, is_shown);
    BmodWords warnings = {0};
    for (int v = 0; v < variation->values.count; v++)
        append_words(arena, &warnings, &variation->variants[v].warnings);
    const int status = finish_with_warnings(&warnings, options->strict);
    BmodError error;
    if (!options->plot || figure_save(variants_figure(arena, variation->variants, variation->summaries,
                                                      variation->values.count, is_shown),
                                      options->plot, &error))
        return status;
    return bmod_print_error(&error);
}

static int vary(Variation *variation, const Study *fit, const SensitivityOptions *options) {
    const int count = variation->values.count;
    variation->variants = ARENA_ARRAY(variation->arena, Variant, count);
    variation->summaries = ARENA_ARRAY(variation->arena, BmodSummary *, count);
    BmodError error;
    const bool ok = refit_variants(fit, variation->name, &variation->values, variation->variants, &error) &&
                    summarise_variants(variation, &options->variables, &error);
    const int status = ok ? report_variants(variation, options) : bmod_print_error(&error);
    for (int v = 0; v < count && variation->variants[v].study; v++) study_close(variation->variants[v].study);
    return status;
}

static bool parse_variation(Variation *variation, BmodWords words) {
    const char *equals = strchr(words.items[0], '=');
    if (!equals || equals == words.items[0]) return false;
    variation->name = arena_strndup(variation->arena, words.items[0], (size_t)(equals - words.items[0]));
    for (int v = 0; v < words.count; v++) {
        const char *word = v ? words.items[v] : equals + 1;
        double value = 0;
        if (!number_parse(word, strlen(word), &value) || !isfinite(value)) return false;
        LIST_PUSH(variation->arena, variation->values, word);
    }
    return true;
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
    Variation variation = {.arena = arena};
    if (options.vary.count && !parse_variation(&variation, options.vary))
        return bmod_usage_error(command.name, "--vary takes one name and its values, as in s=1,5,50");
    BmodError error;
    Study *study =
        !options.plot || figure_can_save(options.plot, &error) ? study_open(paths.items[0], &error) : NULL;
    if (!study) return bmod_print_error(&error);
    status = options.vary.count ? vary(&variation, study, &options) : scale_powers(arena, study, &options);
    study_close(study);
    return status;
}
