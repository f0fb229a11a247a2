/* A summary for programs: CSV and JSON, at full precision. */
#include "runtime/diagnostics/summary.h"
#include "runtime/exact/exact.h"
#include "support/number.h"
#include "support/terminal.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const statistic_names[] = {
#define X(id, name) name,
    BMOD_STATISTICS(X)
#undef X
};

/* The requested statistics follow the fixed ones: its quantiles, then the two ends of its HDI. */
static double requested_value(const BmodSummary *summary, const BmodEstimate *estimate, int index) {
    return index < summary->levels.count ? estimate->quantiles[index]
                                         : estimate->hdi[index - summary->levels.count];
}

/* NULL for one that is among the fixed. */
static const char *requested_name(const BmodSummary *summary, int index) {
    Arena *arena = summary->draws->arena;
    const char *name = index < summary->levels.count
                           ? arena_printf(arena, "q%.10g", 100 * summary->levels.items[index])
                           : arena_printf(arena, "hdi%.10g_%s", 100 * summary->mass,
                                          index == summary->levels.count ? "lower" : "upper");
    for (int s = 0; s < BMOD_N_STATISTICS; s++)
        if (!strcmp(name, statistic_names[s])) return NULL;
    return name;
}

static BmodWords requested_names(const BmodSummary *summary) {
    BmodWords names = {0};
    for (int i = 0; i < summary->levels.count + 2; i++)
        LIST_PUSH(summary->draws->arena, names, requested_name(summary, i));
    return names;
}

void bmod_print_csv_number(double value, FILE *out) {
    char text[NUMBER_TEXT_MAX + 1];
    *number_format(text, value == 0 ? 0 : value) = '\0';
    fputc(',', out);
    fputs(isfinite(value) ? text : isnan(value) ? "NA" : value > 0 ? "Inf" : "-Inf", out);
}

void bmod_summary_print_csv(const BmodSummary *summary, FILE *out) {
    const BmodWords requested = requested_names(summary);
    fputs("variable,chains,draws", out);
    for (int s = 0; s < BMOD_N_STATISTICS; s++) fprintf(out, ",%s", statistic_names[s]);
    for (int i = 0; i < requested.count; i++)
        if (requested.items[i]) fprintf(out, ",%s", requested.items[i]);
    fputc('\n', out);
    for (int e = 0; e < summary->estimates.count; e++) {
        const BmodEstimate *estimate = &summary->estimates.items[e];
        bmod_print_csv_field(out, estimate->column->shown);
        fprintf(out, ",%" PRId64 ",%" PRId64, summary->n_compared_chains, summary->n_compared_draws);
        for (int s = 0; s < BMOD_N_STATISTICS; s++) bmod_print_csv_number(estimate->of[s], out);
        for (int i = 0; i < requested.count; i++)
            if (requested.items[i]) bmod_print_csv_number(requested_value(summary, estimate, i), out);
        fputc('\n', out);
    }
}

static json_t *estimate_json(const BmodSummary *summary, const BmodEstimate *estimate, BmodWords requested) {
    json_t *object = json_pack("{so?}", "variable", json_string(estimate->column->shown));
    for (int s = 0; s < BMOD_N_STATISTICS; s++)
        json_object_set_new_nocheck(object, statistic_names[s], bmod_json_number(estimate->of[s]));
    for (int i = 0; i < requested.count; i++)
        if (requested.items[i])
            json_object_set_new(object, requested.items[i],
                                bmod_json_number(requested_value(summary, estimate, i)));
    return object;
}

json_t *bmod_estimate_json(const BmodSummary *summary, const BmodEstimate *estimate) {
    return estimate_json(summary, estimate, requested_names(summary));
}

static json_t *chain_json(const BmodSummary *summary, const BmodChainHealth *chain) {
    json_t *object =
        json_pack("{sI sI}", "chain", (json_int_t)chain->id, "draws", (json_int_t)chain->n_draws);
    if (summary->has_sampler_columns)
        json_object_update_new(object, json_pack("{sI sI so}", "divergences", (json_int_t)chain->n_divergent,
                                                 "at_max_depth", (json_int_t)chain->n_at_max_depth, "e_bfmi",
                                                 bmod_json_number(chain->e_bfmi)));
    return object;
}

json_t *bmod_summary_json(const BmodSummary *summary) {
    json_t *variables = json_array(), *chains = json_array(), *warnings = json_array();
    const BmodWords requested = requested_names(summary);
    for (int e = 0; e < summary->estimates.count; e++)
        json_array_append_new(variables, estimate_json(summary, &summary->estimates.items[e], requested));
    for (int c = 0; c < summary->chains.count && !summary->draws->is_exact; c++)
        json_array_append_new(chains, chain_json(summary, &summary->chains.items[c]));
    for (int w = 0; w < summary->warnings.count; w++)
        json_array_append_new(warnings, json_string(summary->warnings.items[w]));
    json_t *object = json_pack("{sb so so so}", "complete", !summary->draws->incomplete, "variables",
                               variables, "chains", chains, "warnings", warnings);
    if (summary->draws->approximation_note)
        json_object_set_new(object, "approximation", json_string(summary->draws->approximation_note));
    if (summary->draws->modes_note)
        json_object_set_new(object, "modes", json_string(summary->draws->modes_note));
    bmod_add_states_json(summary->draws, object);
    return object;
}
