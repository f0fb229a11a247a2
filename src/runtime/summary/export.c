/* A summary for programs: CSV and JSON, at full precision. */
#include "runtime/summary/summary.h"
#include "runtime/terminal.h"
#include "support/number.h"

#include <csv.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const statistic_names[] = {
#define X(id, name) name,
    BMOD_STATISTICS(X)
#undef X
};

/* Spelled as R spells them. */
static void print_cell(double value, FILE *out) {
    char text[NUMBER_TEXT_MAX + 1];
    *number_format(text, value == 0 ? 0 : value) = '\0';
    fputc(',', out);
    fputs(isfinite(value) ? text : isnan(value) ? "NA" : value > 0 ? "Inf" : "-Inf", out);
}

void bmod_summary_print_csv(const BmodSummary *summary, FILE *out) {
    fputs("variable,chains,draws", out);
    for (int s = 0; s < BMOD_N_STATISTICS; s++) fprintf(out, ",%s", statistic_names[s]);
    fputc('\n', out);
    for (int e = 0; e < summary->estimates.count; e++) {
        const BmodEstimate *estimate = &summary->estimates.items[e];
        const char *name = estimate->column->shown;
        if (strpbrk(name, ",\"\r\n"))
            csv_fwrite(out, name, strlen(name));
        else
            fputs(name, out);
        fprintf(out, ",%" PRId64 ",%" PRId64, summary->n_compared_chains, summary->n_compared_draws);
        for (int s = 0; s < BMOD_N_STATISTICS; s++) print_cell(estimate->of[s], out);
        fputc('\n', out);
    }
}

static json_t *estimate_json(const BmodEstimate *estimate) {
    json_t *object = json_pack("{so?}", "variable", json_string(estimate->column->shown));
    for (int s = 0; s < BMOD_N_STATISTICS; s++)
        json_object_set_new_nocheck(object, statistic_names[s], bmod_json_number(estimate->of[s]));
    return object;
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
    for (int e = 0; e < summary->estimates.count; e++)
        json_array_append_new(variables, estimate_json(&summary->estimates.items[e]));
    for (int c = 0; c < summary->chains.count; c++)
        json_array_append_new(chains, chain_json(summary, &summary->chains.items[c]));
    for (int w = 0; w < summary->warnings.count; w++)
        json_array_append_new(warnings, json_string(summary->warnings.items[w]));
    return json_pack("{sb so so so}", "complete", !summary->draws->incomplete, "variables", variables,
                     "chains", chains, "warnings", warnings);
}
