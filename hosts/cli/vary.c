#include "hosts/cli/vary.h"

#include "analysis/draws/quantities.h"
#include "analysis/study/question.h"
#include "hosts/cli/check_figures.h"
#include "hosts/cli/results.h"
#include "runtime/parallel.h"
#include "support/number.h"
#include "support/terminal.h"

#include <math.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const char *name;
    BmodWords values;
    Variant *variants;
    BmodSummary **summaries;
    bool have_same_data;
} Variation;

/* Checks the names that were given, or adds those of the fit's usual quantities. */
static bool choose_names(Arena *arena, const Study *fit, BmodWords *names, BmodError *error) {
    ColumnList columns;
    if (!choose_quantities(fit->draws, fit->manifest, names, &columns, error)) return false;
    if (names->count) return true;
    for (int i = 0; i < columns.count; i++) {
        const char *name = fit->draws->columns.items[columns.items[i]].variable;
        if (!i || strcmp(names->items[names->count - 1], name)) LIST_PUSH(arena, *names, name);
    }
    return true;
}

static bool summarise_variants(Variation *variation, const BmodWords *names, BmodError *error) {
    variation->have_same_data = true;
    for (int v = 0; v < variation->values.count; v++) {
        Variant *variant = &variation->variants[v];
        if (!(variation->summaries[v] =
                  bmod_summarise(variant->study->draws, names, bmod_core_count(), error)))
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
                            bmod_exp_text(table.arena, log_bayes_factor(variation, v), 4));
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

int vary_and_report(Arena *arena, const Study *fit, const Varied *varied, const SensitivityOptions *options) {
    Variation *variation = ARENA_NEW(arena, Variation);
    *variation = (Variation){arena, varied->name, .values = varied->values};
    const int count = variation->values.count;
    variation->variants = ARENA_ARRAY(variation->arena, Variant, count);
    variation->summaries = ARENA_ARRAY(variation->arena, BmodSummary *, count);
    BmodError error;
    BmodWords names = options->variables;
    const bool ok = choose_names(arena, fit, &names, &error) &&
                    refit_variants(fit, variation->name, &variation->values, variation->variants, &error) &&
                    summarise_variants(variation, &names, &error);
    const int status = ok ? report_variants(variation, options) : bmod_print_error(&error);
    for (int v = 0; v < count && variation->variants[v].study; v++) study_close(variation->variants[v].study);
    return status;
}

bool parse_varied(Arena *arena, BmodWords words, Varied *varied) {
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
