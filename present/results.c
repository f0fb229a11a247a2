#include "present/results.h"

#include "support/terminal.h"

#include <math.h>
#include <string.h>

void number_cell(BmodTable *table, const char *heading, double value, int decimals) {
    if (isnan(value))
        bmod_table_cell(table, heading, "NA");
    else if (decimals < 0 || fabs(value) >= 1e9)
        bmod_table_cell(table, heading, "%.4g", value);
    else
        bmod_table_cell(table, heading, "%.*f", decimals, fabs(value) * pow(10, decimals) < 0.5 ? 0 : value);
}

int decimals_for_spread(double spread) {
    return spread >= 1e-5 && isfinite(spread) ? (int)fmax(0, 2 - floor(log10(spread))) : -1;
}

void evidence_cells(BmodTable *table, const Evidence *evidence) {
    number_cell(table, "log_evidence", evidence->log_evidence, 4);
    if (evidence->is_exact)
        bmod_table_cell(table, "error", "exact");
    else
        number_cell(table, "error", fmax(evidence->error, 1e-4), 4);
}

bool *rows_to_show(Arena *arena, const Concerns *concerns, bool all) {
    enum { ROWS_A_SCREEN = 40, ROWS_A_VARIABLE = 3 };
    const Concern *rows = concerns->items;
    const int count = concerns->count;
    bool *is_shown = ARENA_ARRAY(arena, bool, count);
    for (int first = 0, end = 0; first < count; first = end) {
        for (; end < count && !strcmp(rows[end].column->variable, rows[first].column->variable); end++)
            is_shown[end] = all || count <= ROWS_A_SCREEN;
        for (int n = 0; n < ROWS_A_VARIABLE; n++) {
            int worst = -1;
            for (int i = first; i < end; i++)
                if (!is_shown[i] && (worst < 0 || rows[i].size > rows[worst].size || isnan(rows[worst].size)))
                    worst = i;
            if (worst >= 0) is_shown[worst] = true;
        }
    }
    return is_shown;
}

void note_hidden_rows(BmodTable *table, const bool *is_shown, int count) {
    int n_hidden = 0;
    for (int i = 0; i < count; i++) n_hidden += !is_shown[i];
    if (n_hidden)
        bmod_table_row(
            table,
            arena_printf(table->arena, "  ... and %d elements of less concern, which --all shows", n_hidden));
}

void set_number(json_t *object, const char *key, double value) {
    json_object_set_new(object, key, bmod_json_number(value));
}

json_t *words_json(const BmodWords *words) {
    json_t *array = json_array();
    for (int i = 0; i < words->count; i++) json_array_append_new(array, json_string(words->items[i]));
    return array;
}

void print_remark(FILE *out, const char *text) {
    fputc('\n', out);
    bmod_print_text(out, text);
    fputc('\n', out);
}
