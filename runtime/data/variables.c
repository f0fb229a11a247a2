/* The variables that a model reads, and the rows that they leave out. */
#include "runtime/data/loader.h"
#include "support/unicode.h"

#include <inttypes.h>

DataVariable variable_of_column(const char *name, const Column *column) {
    DataVariable variable = {.name = name, .column = column, .rank = column->rank};
    memcpy(variable.sizes, column->sizes, sizeof variable.sizes);
    return variable;
}

DataVariable variable_of_size(Arena *arena, const char *name, int64_t size) {
    Column *column = ARENA_NEW(arena, Column);
    *column = (Column){.name = name, .path = "the data", .count = 1, .cells = ARENA_NEW(arena, double)};
    column->cells[0] = (double)size;
    return variable_of_column(name, column);
}

const DataVariable *variable_named(const BmodData *data, const char *name) {
    for (int i = 0; i < data->variables.count; i++)
        if (!strcmp(data->variables.items[i].name, name)) return &data->variables.items[i];
    return NULL;
}

int64_t variable_count(const DataVariable *variable) { return shape_count(variable->rank, variable->sizes); }

bool check_literal_bounds(Arena *arena, const DataVariable *variable, SchemaBounds bounds, BmodError *error) {
    if (!extent_is_number(bounds.lower) && !extent_is_number(bounds.upper)) return true;
    const double low = extent_is_number(bounds.lower) ? bounds.lower.number : -INFINITY;
    const double high = extent_is_number(bounds.upper) ? bounds.upper.number : INFINITY;
    const Column *column = variable->column;
    const int64_t count = variable_count(variable), width = column_width(column);
    for (int64_t i = 0; i < count; i++) {
        const int64_t index = variable_cell_index(variable, width, i);
        const double value = cell_number(column_cell(column, index));
        if (value < low || value > high)
            return column_fail(column, index, error, "%s is %s the declared bound of %.15g",
                               cell_shown(arena, column, index), value < low ? "below" : "above",
                               value < low ? low : high);
    }
    return true;
}

void add_note(BmodData *data, const char *format, ...) {
    va_list args;
    va_start(args, format);
    LIST_PUSH(data->arena, data->notes, text_disarmed(data->arena, arena_vprintf(data->arena, format, args)));
    va_end(args);
}

/* -1 if there is none. */
static int64_t first_missing(const Column *column) {
    if (!column_has_missing(column)) return -1;
    for (int64_t i = 0; i < column->count; i++)
        if (cell_is_missing(column_cell(column, i))) return i;
    return -1;
}

bool require_complete(BmodData *data, Columns columns, BmodError *error) {
    for (int i = 0; i < columns.count; i++) {
        const Column *column = columns.items[i];
        const int64_t index = first_missing(column);
        if (index < 0) continue;
        if (!data->drop_missing || !column->table)
            return column_fail(column, index, error, "the value is missing%s",
                               column->table ? ". Fill it in, or leave out such rows with --drop-missing"
                                             : "");
        column->table->kept = complete_rows(data->arena, column->table->kept, &column, 1);
        if (!column->table->kept.count)
            return column_fail(column, -1, error,
                               "no row is left once those with missing values are dropped");
    }
    for (int i = 0; i < data->inputs.tables.count; i++) {
        const Table *table = data->inputs.tables.items[i];
        if (table->kept.count < table->n_rows)
            add_note(data, "%s: dropped %" PRId64 " of %" PRId64 " rows for missing values.", table->path,
                     table->n_rows - table->kept.count, table->n_rows);
    }
    return true;
}
