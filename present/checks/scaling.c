#include "present/checks/checks.h"
#include "present/results.h"
#include "support/terminal.h"

#include <math.h>

static const char *const part_names[N_SCALED] = {"prior", "likelihood"};

static json_t *numbers_json(const double *values, int count) {
    json_t *array = json_array();
    for (int i = 0; i < count; i++) json_array_append_new(array, bmod_json_number(values[i]));
    return array;
}

json_t *scaling_json(const PowerScaling *scaling) {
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
    return json_pack("{so so sb so so}", "powers", numbers_json(scaling_powers, N_POWERS), "pareto_k", shapes,
                     "holds_hierarchical_priors", scaling->holds_levels, "variables", variables, "warnings",
                     words_json(&scaling->warnings));
}

static void explain_scaling(const PowerScaling *scaling, FILE *out) {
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
    fputs("\n'prior' and 'likelihood' are how far the posterior moves as each is strengthened; above 0.05 is "
          "notable.\n"
          "The next four are its mean with one of them raised to that power.\n",
          out);
    if (scaling->holds_levels)
        fputs("Hierarchical priors were left as they are, and the priors above them scaled.\n", out);
    if (has_conflict)
        fputs("Possible conflict: prior and data both matter, and may pull apart. Check that the prior says "
              "what you mean.\n",
              out);
    if (has_dominant)
        fputs("Prior dominates: the data say little about it, so its estimate rests on the prior.\n", out);
    if (has_gap) fputs("NA: these draws are too few to tell, as is usual with many parameters.\n", out);
    if (is_all_well)
        fputs(scaling->has_flat_prior ? "The prior is flat, so no power changes it.\n"
                                      : "No estimate depends notably on the prior.\n",
              out);
}

void scaling_print(Arena *arena, const PowerScaling *scaling, const bool *is_shown, FILE *out) {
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
    bmod_table_print(&table, out);
    explain_scaling(scaling, out);
}

const bool *scaling_rows(Arena *arena, const PowerScaling *scaling, bool all) {
    Concerns concerns = {0};
    for (int i = 0; i < scaling->count; i++)
        LIST_PUSH(arena, concerns,
                  ((Concern){scaling->items[i].column, scaling->items[i].distance[SCALED_PRIOR]}));
    return rows_to_show(arena, &concerns, all);
}
