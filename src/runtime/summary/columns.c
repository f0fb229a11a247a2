#include "runtime/summary/columns.h"

#include "runtime/terminal.h"

#include <math.h>
#include <string.h>

const char *bmod_exp_text(Arena *arena, double logarithm, int digits) {
    if (isnan(logarithm)) return "NA";
    if (fabs(logarithm) < 700 || isinf(logarithm)) return arena_printf(arena, "%.*g", digits, exp(logarithm));
    double exponent = floor(logarithm / M_LN10);
    if (fabs(logarithm) > 1e9)
        return arena_printf(arena, "10^%.7g", exponent); /* no digit is left for more */
    return arena_printf(arena, "%.5ge%+.0f", exp(logarithm - exponent * M_LN10), exponent);
}

void bmod_table_row(BmodTable *table, const char *name) {
    LIST_PUSH(table->arena, table->rows, ((BmodTableRow){.name = name}));
}

void bmod_table_cell(BmodTable *table, const char *heading, const char *format, ...) {
    BmodTableRow *row = &table->rows.items[table->rows.count - 1];
    if (row->cells.count == table->headings.count) LIST_PUSH(table->arena, table->headings, heading);
    va_list args;
    va_start(args, format);
    LIST_PUSH(table->arena, row->cells, arena_vprintf(table->arena, format, args));
    va_end(args);
}

static void widen(int *width, const char *text) {
    if (bmod_text_width(text) > *width) *width = bmod_text_width(text);
}

/* widths[0] is that of the names. */
static void measure_row(const BmodTableRow *row, int *widths) {
    if (row->cells.count) widen(&widths[0], row->name);
    for (int c = 0; c < row->cells.count; c++) widen(&widths[c + 1], row->cells.items[c]);
}

/* Spaces are owed until something follows them, so no line ends in one. */
static void print_row(Arena *arena, const BmodTableRow *row, const int *widths, FILE *out) {
    bmod_print_text(out, row->name);
    int n_owed = widths[0] - bmod_text_width(row->name);
    for (int c = 0; c < row->cells.count; c++) {
        const char *cell = row->cells.items[c];
        size_t length = strlen(cell);
        while (length && cell[length - 1] == ' ') length--;
        n_owed += 2 + widths[c + 1] - bmod_text_width(cell);
        if (length) fprintf(out, "%*s", n_owed, "");
        bmod_print_text(out, arena_strndup(arena, cell, length));
        n_owed = (length ? 0 : n_owed) + (int)strlen(cell + length);
    }
    fputc('\n', out);
}

void bmod_table_print(const BmodTable *table, FILE *out) {
    if (!table->rows.count) return;
    const BmodTableRow heading = {table->corner, table->headings};
    int *widths = ARENA_ARRAY(table->arena, int, table->headings.count + 1);
    measure_row(&heading, widths);
    for (int r = 0; r < table->rows.count; r++) measure_row(&table->rows.items[r], widths);
    print_row(table->arena, &heading, widths, out);
    for (int r = 0; r < table->rows.count; r++) print_row(table->arena, &table->rows.items[r], widths, out);
}
