#include "hosts/cli/predict_printer.h"

#include "support/number.h"
#include "support/terminal.h"

#include <math.h>
#include <string.h>

enum { SHOWN_ROWS = 40 };

void print_csv_number(double value) {
    char text[NUMBER_TEXT_MAX];
    if (isnan(value))
        fputs("NA", stdout);
    else
        fwrite(text, 1, (size_t)(number_format(text, value) - text), stdout);
}

static void print_csv_row(const Printer *printer, const char *outcome, const char *level,
                          const double *numbers) {
    if (!printer->n_rows) {
        fputs("outcome,", stdout);
        bmod_print_csv_field(stdout, printer->place);
        for (int i = 0; i < printer->n_numbers; i++) printf(",%s", printer->keys[i]);
        putchar('\n');
    }
    bmod_print_csv_field(stdout, outcome);
    putchar(',');
    level ? bmod_print_csv_field(stdout, level) : print_csv_number(numbers[0]);
    for (int i = 1; i <= printer->n_numbers; i++) putchar(','), print_csv_number(numbers[i]);
    putchar('\n');
}

static void print_json_row(const Printer *printer, const char *outcome, const char *level,
                           const double *numbers) {
    const bool is_row = !printer->options->along;
    json_t *place = level    ? json_string(level)
                    : is_row ? json_integer((json_int_t)numbers[0])
                             : json_real(numbers[0]);
    json_t *row = json_pack("{ss so}", "outcome", outcome, is_row ? "row" : "at", place);
    for (int i = 0; i < printer->n_numbers; i++)
        json_object_set_new(row, printer->keys[i], bmod_json_number(numbers[i + 1]));
    fputs(printer->n_rows ? ",\n  " : "[\n  ", stdout);
    json_dumpf(row, stdout, 0);
    json_decref(row);
}

static void add_table_row(Printer *printer, const Categories *outcome, const char *level,
                          const double *numbers) {
    BmodTable *table = &printer->table;
    if (printer->n_rows >= SHOWN_ROWS && !printer->options->all && !printer->options->along) return;
    bmod_table_row(table, outcome->name);
    bmod_table_cell(
        table, printer->place, "%s",
        level ? level : arena_printf(table->arena, printer->options->along ? "%.4g" : "%.0f", numbers[0]));
    for (int i = 0; i < printer->n_numbers; i++) {
        const double value = numbers[i + 1];
        const char *label = printer->are_outcomes >> i & 1 ? category_label(outcome, value) : NULL;
        if (label)
            bmod_table_cell(table, printer->headings[i], "%s", label);
        else
            bmod_table_cell(table, printer->headings[i],
                            isnan(value)                              ? "-"
                            : fabs(value) >= 1e4 && fabs(value) < 1e9 ? "%.0f"
                                                                      : "%.4g",
                            value);
    }
}

void printer_add_row(Printer *printer, const Categories *outcome, const char *level, const double *numbers) {
    if (printer->options->json)
        print_json_row(printer, outcome->name, level, numbers);
    else if (printer->options->csv)
        print_csv_row(printer, outcome->name, level, numbers);
    else
        add_table_row(printer, outcome, level, numbers);
    printer->n_rows++;
}

void printer_finish(Printer *printer) {
    if (printer->options->json) puts(printer->n_rows ? "\n]" : "[]");
    const int64_t n_hidden = printer->n_rows - printer->table.rows.count;
    if (printer->table.rows.count && n_hidden)
        bmod_table_row(&printer->table,
                       arena_printf(printer->table.arena, "... and %lld more rows; --all or --csv gives them",
                                    (long long)n_hidden));
    bmod_table_print(&printer->table, stdout);
}
