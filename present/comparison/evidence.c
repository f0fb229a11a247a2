#include "present/comparison/comparison.h"
#include "present/results.h"

#include <math.h>

json_t *rivals_json(const Rivals *rivals) {
    json_t *fits = json_array();
    const Rival *last = &rivals->items[rivals->count - 1];
    for (const Rival *rival = rivals->items; rival <= last; rival++) {
        json_t *fit = json_pack("{so? sb sb so}", "fit", json_string(rival->study->name), "exact",
                                rival->evidence.is_exact, "rounded", rival->evidence.is_rounded, "notes",
                                words_json(&rival->evidence.notes));
        set_number(fit, "log_evidence", rival->evidence.log_evidence);
        set_number(fit, "error", rival->evidence.error);
        set_number(fit, "log_bayes_factor", rival_log_factor(rival, last));
        set_number(fit, "log_bayes_factor_error", rival_factor_error(rival, last));
        set_number(fit, "bayes_factor", exp(rival_log_factor(rival, last)));
        set_number(fit, "prior_probability", rival->prior_probability);
        set_number(fit, "probability", rival->probability);
        json_object_set_new(fit, "warnings", words_json(&rival->evidence.warnings));
        json_array_append_new(fits, fit);
    }
    return fits;
}

/* Jeffreys's scale, in the words of Lee and Wagenmakers. */
static const char *strength(double log_bayes_factor) {
    const double factor = exp(log_bayes_factor);
    return factor < 3     ? "weak"
           : factor < 10  ? "moderate"
           : factor < 30  ? "strong"
           : factor < 100 ? "very strong"
                          : "extreme";
}

static const char *verdict(const Rivals *rivals) {
    const Rival *best = rivals->items, *next = NULL;
    for (const Rival *rival = best + 1; rival < rivals->items + rivals->count; rival++) {
        if (rival_log_factor(rival, best) > 0)
            next = best, best = rival;
        else if (!next || rival_log_factor(rival, next) > 0)
            next = rival;
    }
    if (!next) return "";
    const double gap = rival_log_factor(best, next), error = rival_factor_error(best, next);
    if (gap <= 2 * error + 1e-9)
        return arena_printf(rivals->arena, "The data favour neither %s nor %s.", best->study->name,
                            next->study->name);
    return arena_printf(rivals->arena, "The data are %s%s times as likely under %s as under %s: %s evidence.",
                        bmod_exp_text(rivals->arena, gap, 4),
                        error > 0 ? arena_printf(rivals->arena, " (error %.2g%%)", 100 * error) : "",
                        best->study->name, next->study->name, strength(gap));
}

void rivals_print(const Rivals *rivals, bool shows_prior, FILE *out) {
    BmodTable table = {.arena = rivals->arena, .corner = "fit"};
    const Rival *last = &rivals->items[rivals->count - 1];
    for (const Rival *rival = rivals->items; rival <= last; rival++) {
        bmod_table_row(&table, rival->study->name);
        evidence_cells(&table, &rival->evidence);
        if (rivals->count == 1) continue;
        bmod_table_cell(&table, "bayes_factor", "%s",
                        bmod_exp_text(rivals->arena, rival_log_factor(rival, last), 4));
        if (shows_prior) number_cell(&table, "prior", rival->prior_probability, -1);
        number_cell(&table, "probability", rival->probability, -1);
    }
    bmod_table_print(&table, out);
    if (rivals->count > 1) print_remark(out, verdict(rivals));
    for (const Rival *rival = rivals->items; rival <= last; rival++)
        for (int i = 0; i < rival->evidence.notes.count; i++)
            print_remark(out, rival->evidence.notes.items[i]);
}
