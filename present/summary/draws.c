#include "present/summary/summary.h"
#include "support/terminal.h"

#include <inttypes.h>

/* The states of an exact fit are not equally likely, so they have other columns, and cannot pass for draws.
 */
void summary_print_draws(const BmodSummary *summary, FILE *out) {
    const BmodDraws *draws = summary->draws;
    fputs(draws->is_exact ? "state,posterior__" : "chain,draw", out);
    LIST_EACH (estimate, summary->estimates) {
        fputc(',', out);
        bmod_print_csv_field(out, estimate->column->shown);
    }
    fputc('\n', out);
    LIST_EACH (chain, draws->chains) {
        for (int64_t i = 0; i < chain->count && !ferror(out); i++) {
            if (!draws->is_exact) fprintf(out, "%" PRId64 ",", chain->id);
            fprintf(out, "%" PRId64, i + 1);
            if (draws->is_exact) bmod_print_csv_number(draws->weights[i], out);
            LIST_EACH (estimate, summary->estimates)
                bmod_print_csv_number(*bmod_draw_at(chain, i, estimate->column - draws->columns.items), out);
            fputc('\n', out);
        }
    }
}
