/* The variables that a model reads, and the rows that they leave out. */
#include "runtime/data/cells.h"
#include "runtime/data/loader.h"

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

static int64_t count_of(int rank, const int64_t *sizes) {
    int64_t count = 1;
    for (int i = 0; i < rank; i++)
        if (__builtin_mul_overflow(count, sizes[i], &count)) count = INT64_MAX;
    return count;
}

int64_t variable_count(const DataVariable *variable) { return count_of(variable->rank, variable->sizes); }

bool check_literal_bounds(Arena *arena, const DataVariable *variable, const json_t *entry, BmodError *error) {
    const json_t *lower = json_object_get(entry, "lower"), *upper = json_object_get(entry, "upper");
    if (!json_is_number(lower) && !json_is_number(upper)) return true;
    const double low = json_is_number(lower) ? json_number_value(lower) : -INFINITY;
    const double high = json_is_number(upper) ? json_number_value(upper) : INFINITY;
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
    LIST_PUSH(data->arena, data->notes, arena_vprintf(data->arena, format, args));
    va_end(args);
}

/* -1 if there is none. */
static int64_t first_missing(const Column *column) {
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

static const char *shape_shown(Arena *arena, int rank, const int64_t *sizes) {
    if (!rank) return "a single value";
    const char *text = "";
    for (int i = 0; i < rank; i++) text = arena_printf(arena, "%s%s%" PRId64, text, i ? " x " : "", sizes[i]);
    return arena_printf(arena, "%s value%s", text, rank == 1 && sizes[0] == 1 ? " in an array" : "s");
}

/* JSON cannot show the sizes that follow a zero, and a table of one row holds single values. */
static bool has_shape(const DataVariable *variable, int rank, const int64_t *sizes) {
    const int64_t count = variable_count(variable);
    if (!count && !count_of(rank, sizes)) return true;
    if (!rank && count == 1 && variable->column->table && variable->column->table->is_csv) return true;
    for (int i = 0; i < rank && rank == variable->rank; i++)
        if (sizes[i] != variable->sizes[i]) return false;
    return rank == variable->rank;
}

/* Exactly one of `reals` and `ints` is given. */
static bool copy_cells(Arena *arena, const DataVariable *variable, double *reals, bool by_columns,
                       int64_t *ints, BmodError *error) {
    const Column *column =
        variable->is_coded ? variable->column : column_as_numbers(arena, variable->column, NULL, error);
    if (!column) return false;
    const int64_t count = variable_count(variable), width = column_width(column);
    const int64_t rows = by_columns && count ? variable->sizes[variable->rank - 2] : 1;
    const int64_t columns = by_columns && count ? variable->sizes[variable->rank - 1] : 1;
    for (int64_t i = 0; i < count; i++) {
        const int64_t index = variable_cell_index(variable, width, i), within = i % (rows * columns);
        const double value = cell_number(column_cell(column, index));
        if (reals)
            reals[i - within + within % columns * rows + within / columns] = value;
        else if (value >= INT32_MIN && value <= INT32_MAX && value == floor(value))
            ints[i] = (int64_t)value;
        else
            return column_fail(column, index, error, "%s is %s, but the model needs an integer here",
                               cell_shown(arena, column, index),
                               value == floor(value) ? "beyond the 32-bit range" : "not a whole number");
    }
    return true;
}

static bool read_variable(const BmodData *data, const char *name, int rank, const int64_t *sizes,
                          double *reals, bool by_columns, int64_t *ints, BmodError *error) {
    const DataVariable *variable = variable_named(data, name);
    if (!variable) return !count_of(rank, sizes) || bmod_fail(error, "the data have no variable '%s'", name);
    const Column *column = variable->column;
    if (column->fault) return column_fail(column, -1, error, "%s", column->fault);
    Arena *arena = arena_new();
    const bool ok = has_shape(variable, rank, sizes)
                        ? copy_cells(arena, variable, reals, by_columns, ints, error)
                        : column_fail(column, -1, error, "it has %s, but the model declares %s for '%s'",
                                      shape_shown(arena, variable->rank, variable->sizes),
                                      shape_shown(arena, rank, sizes), name);
    arena_free(arena);
    return ok;
}

bool bmod_data_has(const BmodData *data, const char *name) { return variable_named(data, name); }

bool bmod_data_reals(const BmodData *data, const char *name, int rank, const int64_t *sizes, double *out,
                     BmodError *error) {
    return read_variable(data, name, rank, sizes, out, false, NULL, error);
}

bool bmod_data_matrices(const BmodData *data, const char *name, int rank, const int64_t *sizes, double *out,
                        BmodError *error) {
    return read_variable(data, name, rank, sizes, out, true, NULL, error);
}

bool bmod_data_ints(const BmodData *data, const char *name, int rank, const int64_t *sizes, int64_t *out,
                    BmodError *error) {
    return read_variable(data, name, rank, sizes, NULL, false, out, error);
}
