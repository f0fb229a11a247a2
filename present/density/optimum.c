#include "present/density/density.h"
#include "support/terminal.h"

#include <inttypes.h>
#include <math.h>

json_t *optimum_json(const Optimum *it) {
    json_t *variables = json_array(), *warnings = json_array();
    for (const PointEstimate *e = it->estimates.items; e < it->estimates.items + it->estimates.count; e++)
        json_array_append_new(variables,
                              json_pack("{so? so so}", "variable", json_string(e->name), "estimate",
                                        bmod_json_number(e->value), "se", bmod_json_number(e->error)));
    for (int i = 0; i < it->warnings.count; i++)
        json_array_append_new(warnings, json_string(it->warnings.items[i]));
    return json_pack("{sb so sb sI sI so so}", "converged", it->mode.is_maximum, "log_density",
                     bmod_json_number(it->mode.log_density), "jacobian", it->options->jacobian, "starts",
                     (json_int_t)it->n_starts, "starts_agreeing", (json_int_t)it->n_agreeing, "variables",
                     variables, "warnings", warnings);
}

void optimum_print(const Optimum *it, FILE *out) {
    const PointEstimate *end = it->estimates.items + it->estimates.count;
    int width = bmod_text_width("variable");
    for (const PointEstimate *e = it->estimates.items; e < end; e++)
        if (bmod_text_width(e->name) > width) width = bmod_text_width(e->name);
    fprintf(out, "%-*s  %12s  %10s\n", width, "variable", "estimate", "se");
    for (const PointEstimate *e = it->estimates.items; e < end; e++) {
        bmod_print_text(out, e->name);
        fprintf(out, "%*s  %12s  %10s\n", width - bmod_text_width(e->name), "",
                isnan(e->value) ? "NA" : arena_printf(it->arena, "%.6g", e->value),
                isnan(e->error) ? "NA" : arena_printf(it->arena, "%.4g", e->error));
    }
    fprintf(out, "\nLog density %.8g, %s the Jacobian; reached from %" PRId64 " of %" PRId64 " start%s.\n",
            it->mode.log_density, it->options->jacobian ? "with" : "without", it->n_agreeing, it->n_starts,
            it->n_starts == 1 ? "" : "s");
}
