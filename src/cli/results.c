#include "cli/results.h"

#include "runtime/terminal.h"

#include <math.h>

void number_cell(BmodTable *table, const char *heading, double value, int decimals) {
    if (isnan(value))
        bmod_table_cell(table, heading, "NA");
    else if (decimals < 0 || fabs(value) >= 1e9)
        bmod_table_cell(table, heading, "%.4g", value);
    else
        bmod_table_cell(table, heading, "%.*f", decimals, value);
}

int decimals_for_spread(double spread) {
    return spread >= 1e-5 && isfinite(spread) ? (int)fmax(0, 2 - floor(log10(spread))) : -1;
}

void set_number(json_t *object, const char *key, double value) {
    json_object_set_new(object, key, bmod_json_number(value));
}

json_t *words_json(const BmodWords *words) {
    json_t *array = json_array();
    for (int i = 0; i < words->count; i++) json_array_append_new(array, json_string(words->items[i]));
    return array;
}

void print_remark(const char *text) {
    putchar('\n');
    bmod_print_text(stdout, text);
    putchar('\n');
}

int finish_with_warnings(const BmodWords *warnings, bool strict) {
    const int status = bmod_finish_output(strict && warnings->count ? BMOD_EXIT_FAULT : BMOD_EXIT_DONE);
    for (int i = 0; i < warnings->count; i++) bmod_print_warning(warnings->items[i]);
    return status;
}
