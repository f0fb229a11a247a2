#include "present/checks/checks.h"
#include "present/results.h"
#include "support/number.h"

#include <math.h>
#include <string.h>

json_t *variation_json(const Variation *variation) {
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
        set_number(refit, "bayes_factor", exp(variant_log_factor(variation, v)));
        for (int e = 0; e < summary->estimates.count; e++)
            json_array_append_new(variables, bmod_estimate_json(summary, &summary->estimates.items[e]));
        json_object_set_new(refit, "variables", variables);
        json_object_set_new(refit, "warnings", words_json(&variant->warnings));
        json_array_append_new(refits, refit);
    }
    return refits;
}

static void print_evidences(const Variation *variation, FILE *out) {
    BmodTable table = {.arena = variation->arena, .corner = variation->name};
    for (int v = 0; v < variation->values.count; v++) {
        const Variant *variant = &variation->variants[v];
        if (!variant->has_evidence) continue;
        bmod_table_row(&table, variation->values.items[v]);
        evidence_cells(&table, &variant->evidence);
        if (!isnan(variant_log_factor(variation, v)))
            bmod_table_cell(&table, "bayes_factor", "%s",
                            bmod_exp_text(table.arena, variant_log_factor(variation, v), 4));
    }
    if (table.rows.count) fputc('\n', out);
    bmod_table_print(&table, out);
}

void variation_print(const Variation *variation, const bool *is_shown, FILE *out) {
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
    bmod_table_print(&table, out);
    print_evidences(variation, out);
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

const bool *variation_rows(const Variation *variation, bool all) {
    Concerns concerns = {0};
    for (int e = 0; e < variation->summaries[0]->estimates.count; e++)
        LIST_PUSH(variation->arena, concerns, movement(variation, e));
    return rows_to_show(variation->arena, &concerns, all);
}
