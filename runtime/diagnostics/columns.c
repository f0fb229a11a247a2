#include "runtime/diagnostics/columns.h"

#include "support/terminal.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>

const char *bmod_exp_text(Arena *arena, double logarithm, int digits) {
    if (isnan(logarithm)) return "NA";
    if (fabs(logarithm) < 700 || isinf(logarithm)) return arena_printf(arena, "%.*g", digits, exp(logarithm));
    double exponent = floor(logarithm / M_LN10);
    if (fabs(logarithm) > 1e9)
        return arena_printf(arena, "10^%.7g", exponent); /* no digit is left for more */
    return arena_printf(arena, "%.*ge%+.0f", digits < 5 ? digits : 5, exp(logarithm - exponent * M_LN10),
                        exponent);
}

void bmod_table_row(BmodTable *table, const char *name) {
    LIST_PUSH(table->arena, table->rows, ((BmodTableRow){.name = name}));
}

void bmod_table_cell(BmodTable *table, const char *heading, const char *format, ...) {
    BmodTableRow *row = &table->rows.items[table->rows.count - 1];
    if (row->cells.count == table->headings.count) {
        LIST_PUSH(table->arena, table->headings, heading);
        LIST_PUSH(table->arena, table->ranks, 0);
    }
    va_list args;
    va_start(args, format);
    LIST_PUSH(table->arena, row->cells, arena_vprintf(table->arena, format, args));
    va_end(args);
}

void bmod_table_spare(BmodTable *table, int rank) {
    table->ranks.items[table->rows.items[table->rows.count - 1].cells.count - 1] = rank;
}

enum { GAP = 2, LEFT_OUT = -GAP };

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
        if (widths[c + 1] == LEFT_OUT) continue;
        const char *cell = row->cells.items[c];
        size_t length = strlen(cell);
        while (length && cell[length - 1] == ' ') length--;
        n_owed += GAP + widths[c + 1] - bmod_text_width(cell);
        if (length) fprintf(out, "%*s", n_owed, "");
        bmod_print_text(out, arena_strndup(arena, cell, length));
        n_owed = (length ? 0 : n_owed) + (int)strlen(cell + length);
    }
    fputc('\n', out);
}

/* Returns whether it left any column out. What is no terminal has room for all. */
static bool fit_terminal(const BmodTable *table, int *widths, FILE *out) {
    struct winsize size;
    if (ioctl(fileno(out), TIOCGWINSZ, &size) || !size.ws_col) return false;
    for (bool is_cut = false;; is_cut = true) {
        int width = widths[0], least_rank = INT_MAX;
        for (int c = 0; c < table->ranks.count; c++) {
            const int rank = table->ranks.items[c];
            width += GAP + widths[c + 1];
            if (rank && rank < least_rank && widths[c + 1] != LEFT_OUT) least_rank = rank;
        }
        if (width <= size.ws_col || least_rank == INT_MAX) return is_cut;
        for (int c = 0; c < table->ranks.count; c++)
            if (table->ranks.items[c] == least_rank) widths[c + 1] = LEFT_OUT;
    }
}

void bmod_table_print(const BmodTable *table, FILE *out) {
    if (!table->rows.count) return;
    const BmodTableRow heading = {table->corner, table->headings};
    int *widths = ARENA_ARRAY(table->arena, int, table->headings.count + 1);
    measure_row(&heading, widths);
    for (int r = 0; r < table->rows.count; r++) measure_row(&table->rows.items[r], widths);
    const bool is_cut = fit_terminal(table, widths, out);
    print_row(table->arena, &heading, widths, out);
    for (int r = 0; r < table->rows.count; r++) print_row(table->arena, &table->rows.items[r], widths, out);
    if (is_cut) fputs("  ... more columns in a wider terminal, or with '| cat'\n", out);
}
