#include "present/checks/checks.h"
#include "present/results.h"
#include "support/terminal.h"

#include <inttypes.h>
#include <math.h>

static json_t *quantity_json(const Findings *findings, int q) {
    const Calibration *of = &findings->calibrations[q];
    json_t *object = json_pack("{so?}", "variable", json_string(of->column->shown));
    if (findings->check != CHECK_RANKS) {
        set_number(object, "true", of->truth);
        set_number(object, "mean", of->mean);
        set_number(object, "sd", of->sd);
    }
    for (int m = 0; m < N_COVERAGES; m++) {
        if (findings->check == CHECK_PLACEMENT)
            json_object_set_new(object, arena_printf(findings->arena, "inside_%g", 100 * coverage_masses[m]),
                                json_boolean(of->coverage[m] > 0));
        else
            set_number(object, arena_printf(findings->arena, "coverage_%g", 100 * coverage_masses[m]),
                       of->coverage[m]);
    }
    if (findings->check == CHECK_PLACEMENT) {
        set_number(object, "probability_below",
                   of->n_trials ? placement_of(&findings->trials, 0, q)->below : NAN);
    } else if (findings->check == CHECK_RECOVERY) {
        set_number(object, "bias", of->bias);
        set_number(object, "bias_error", of->bias_error);
        set_number(object, "rmse", of->rmse);
    } else {
        json_t *counts = json_array();
        for (int r = 0; r < N_RANKS; r++) json_array_append_new(counts, json_integer(of->rank_counts[r]));
        json_object_update_new(object, json_pack("{so ss? so}", "p_value", bmod_json_number(of->p_value),
                                                 "fault", of->fault, "rank_counts", counts));
    }
    return object;
}

json_t *findings_json(const Findings *findings) {
    static const char *const checks[] = {"sbc", "recovery", "observed"};
    json_t *variables = json_array();
    for (int q = 0; q < findings->count; q++) json_array_append_new(variables, quantity_json(findings, q));
    const char *verdict = findings->check != CHECK_RANKS ? NULL
                          : findings->is_inconclusive    ? "inconclusive"
                          : findings->n_faults           ? "fails"
                                                         : "passes";
    const bool simulates = findings->check != CHECK_PLACEMENT;
    return json_pack("{ss sI sI sI ss* so so}", "check", checks[findings->check], "seed",
                     (json_int_t)findings->seed, "simulations",
                     (json_int_t)(simulates ? findings->trials.n_trials : 0), "failed",
                     (json_int_t)findings->trials.n_failed, "verdict", verdict, "variables", variables,
                     "warnings", words_json(&findings->trials.warnings));
}

static void add_row(BmodTable *table, const Findings *findings, int q) {
    const Calibration *of = &findings->calibrations[q];
    const int decimals = decimals_for_spread(of->sd);
    bmod_table_row(table, of->column->shown);
    if (findings->check != CHECK_RANKS) {
        const bool is_drawn = isnan(of->truth) && of->n_trials;
        if (is_drawn)
            bmod_table_cell(table, "true", "drawn");
        else
            number_cell(table, "true", of->truth, -1);
        number_cell(table, "mean", is_drawn ? NAN : of->mean, decimals);
        number_cell(table, "sd", of->sd, decimals);
    }
    if (findings->check == CHECK_PLACEMENT)
        number_cell(table, "p_below", of->n_trials ? placement_of(&findings->trials, 0, q)->below : NAN, 3);
    if (findings->check == CHECK_RECOVERY) {
        number_cell(table, "bias", of->bias, decimals);
        number_cell(table, "se_bias", of->bias_error, decimals);
        number_cell(table, "rmse", of->rmse, decimals);
    }
    for (int m = 0; m < N_COVERAGES; m++) {
        const char *heading = arena_printf(table->arena, "in_%g%%", 100 * coverage_masses[m]);
        if (findings->check == CHECK_PLACEMENT && of->n_trials)
            bmod_table_cell(table, heading, "%s", of->coverage[m] > 0 ? "yes" : "no");
        else
            number_cell(table, heading, of->coverage[m], 2);
    }
    if (findings->check != CHECK_RANKS) return;
    if (of->p_value < 1e-3)
        bmod_table_cell(table, "p_uniform", "%.0e", of->p_value);
    else
        number_cell(table, "p_uniform", of->p_value, 3);
    bmod_table_cell(table, "posterior", "%s", of->fault ? of->fault : of->n_trials ? "ok" : "NA");
}

static const char *conclusion(const Findings *findings) {
    Arena *arena = findings->arena;
    const Trials *trials = &findings->trials;
    const int count = findings->count;
    if (findings->check == CHECK_PLACEMENT) {
        int n_inside = 0;
        for (int q = 0; q < count; q++) n_inside += findings->calibrations[q].coverage[N_COVERAGES - 1] > 0;
        return arena_printf(arena, "The central 95%% intervals hold %d of %d true values (seed %" PRIu64 ").",
                            n_inside, count, findings->seed);
    }
    const char *run =
        arena_printf(arena, "%" PRId64 " simulations (seed %" PRIu64 ").", trials->n_trials, findings->seed);
    if (findings->is_inconclusive)
        return arena_printf(arena, "%s Inconclusive: so many others failed that these are a biased sample.",
                            run);
    if (findings->check == CHECK_RECOVERY)
        return arena_printf(arena,
                            "%s Chance alone moves the coverage of a 95%% interval by up to about %.2f.", run,
                            2 * sqrt(0.95 * 0.05 / (double)trials->n_trials));
    if (!findings->n_faults)
        return arena_printf(arena, "%s Passes: the true values' ranks are as uniform as chance allows.", run);
    return arena_printf(
        arena, "%s Fails: for %d of %d quantities the fits are not the posterior of the simulated data.", run,
        findings->n_faults, count);
}

static double concern_for(const Findings *findings, int q) {
    const Calibration *of = &findings->calibrations[q];
    return findings->check == CHECK_RANKS ? -of->p_value : fabs(of->bias) / of->sd;
}

Figure *findings_figure(const Findings *findings, const bool *is_shown) {
    const Trials *trials = &findings->trials;
    if (findings->check == CHECK_RANKS)
        return ranks_figure(findings->arena, findings->calibrations, findings->count, is_shown);
    if (findings->check == CHECK_RECOVERY)
        return recovery_figure(findings->arena, trials, findings->calibrations, findings->count, is_shown);
    return placement_figure(findings->arena, trials, is_shown);
}

const bool *findings_rows(const Findings *findings, bool all) {
    Concerns concerns = {0};
    for (int q = 0; q < findings->count; q++)
        LIST_PUSH(findings->arena, concerns,
                  ((Concern){findings->calibrations[q].column, concern_for(findings, q)}));
    return rows_to_show(findings->arena, &concerns, all);
}

void findings_print(const Findings *findings, const bool *is_shown, FILE *out) {
    BmodTable table = {.arena = findings->arena, .corner = "variable"};
    for (int q = 0; q < findings->count; q++)
        if (is_shown[q]) add_row(&table, findings, q);
    note_hidden_rows(&table, is_shown, findings->count);
    bmod_table_print(&table, out);
    print_remark(out, conclusion(findings));
}
