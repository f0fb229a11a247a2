#include "runtime/data/origins.h"

#include "runtime/data/loader.h"

#include <inttypes.h>

/* Beyond these, only values that are not finite are shown. */
enum { MOST_VALUES_SHOWN = 4 };

static const char *row_shown(Arena *arena, const Table *table, int64_t row) {
    return arena_printf(arena, "%s, %s %" PRId64, table->path, table->is_csv ? "row" : "element",
                        table_file_row(table, row));
}

static const char *values_shown(Arena *arena, const BmodData *data, BmodWords names, int64_t index) {
    const char *text = NULL;
    const Table *table = NULL;
    int64_t row = 0;
    int n_shown = 0;
    for (int i = 0; data && i < names.count; i++) {
        const DataVariable *variable = variable_named(data, names.items[i]);
        if (!variable || !variable->rank || index < 0 || index >= variable->sizes[0]) continue;
        const Column *column = variable->column;
        if (!column->table || variable->rank != column->rank) continue;
        if (!table) {
            table = column->table;
            row = rows_at(variable->rows, index);
            text = row_shown(arena, table, row);
        }
        if (column->table != table || rows_at(variable->rows, index) != row || column->rank != 1) continue;
        if (n_shown < MOST_VALUES_SHOWN || !isfinite(cell_number(column_cell(column, row))))
            text = arena_printf(arena, "%s%s %s = %s", text, n_shown++ ? "," : ":", column->name,
                                cell_shown(arena, column, row));
    }
    return text ? arena_printf(arena, " (%s)", text) : "";
}

const char *bmod_data_directive(Arena *arena, const BmodData *data, const char **format, double position) {
    const char sign = (*format)[1], *at = *format + 2;
    BmodWords names = {0};
    for (size_t length = 0; (length = strcspn(at, "\n")); at += length + 1)
        LIST_PUSH(arena, names, arena_strndup(arena, at, length));
    *format = at + 1;
    const int64_t index = (int64_t)position - 1;
    if (sign == '@') return values_shown(arena, data, names, index);
    const char *number = arena_printf(arena, "%" PRId64, index + 1);
    const char *label = data && names.count ? data_label_at(data, names.items[0], index) : NULL;
    if (!label) return number;
    label = text_shown(arena, label);
    return sign == '=' ? label : arena_printf(arena, "%s (%s)", number, label);
}
