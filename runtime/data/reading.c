#include "runtime/data/reading.h"

#include "runtime/data/cells.h"

#include <inttypes.h>

static const char *shape_shown(Arena *arena, int rank, const int64_t *sizes) {
    if (!rank) return "a single value";
    const char *text = "";
    for (int i = 0; i < rank; i++) text = arena_printf(arena, "%s%s%" PRId64, text, i ? " x " : "", sizes[i]);
    return arena_printf(arena, "%s value%s", text, rank == 1 && sizes[0] == 1 ? " in an array" : "s");
}

/* JSON cannot show the sizes that follow a zero, and a table of one row holds single values. */
static bool has_shape(const DataVariable *variable, int rank, const int64_t *sizes) {
    const int64_t count = variable_count(variable);
    if (!count && !shape_count(rank, sizes)) return true;
    if (!rank && count == 1 && variable->column->table && variable->column->table->is_csv) return true;
    for (int i = 0; i < rank && rank == variable->rank; i++)
        if (sizes[i] != variable->sizes[i]) return false;
    return rank == variable->rank;
}

bool variable_find(const BmodData *data, const char *name, int rank, const int64_t *sizes,
                   const DataVariable **variable, BmodError *error) {
    if (!data) return bmod_fail(error, "the model needs '%s', but no data were given", name);
    const DataVariable *found = *variable = variable_named(data, name);
    if (!found) return !shape_count(rank, sizes) || bmod_fail(error, "the data have no variable '%s'", name);
    if (found->column->fault) return column_fail(found->column, -1, error, "%s", found->column->fault);
    if (has_shape(found, rank, sizes)) return true;
    Arena *arena = arena_new();
    column_fail(found->column, -1, error, "it has %s, but the model declares %s for '%s'",
                shape_shown(arena, found->rank, found->sizes), shape_shown(arena, rank, sizes), name);
    arena_free(arena);
    return false;
}

static bool copy_ints(Arena *arena, const DataVariable *variable, int64_t *out, BmodError *error) {
    const Column *column = variable->column;
    const int64_t count = variable_count(variable), width = column_width(column);
    for (int64_t i = 0; i < count; i++) {
        const int64_t index = variable_cell_index(variable, width, i);
        const double value = cell_number(column_cell(column, index));
        if (!(value >= INT32_MIN && value <= INT32_MAX && value == (int32_t)value))
            return column_fail(column, index, error, "%s is %s, but the model needs an integer here",
                               cell_shown(arena, column, index),
                               value == floor(value) ? "beyond the 32-bit range" : "not a whole number");
        out[i] = (int64_t)value;
    }
    return true;
}

/* Each block of `n_rows` by `n_columns` is transposed. */
static void copy_reals(const DataVariable *variable, int64_t n_rows, int64_t n_columns, double *out) {
    const int64_t count = variable_count(variable), width = column_width(variable->column);
    for (int64_t i = 0; i < count; out += n_rows * n_columns)
        for (int64_t row = 0; row < n_rows; row++)
            for (int64_t k = 0; k < n_columns; k++)
                out[k * n_rows + row] =
                    cell_number(column_cell(variable->column, variable_cell_index(variable, width, i++)));
}

static void copy_parts(const DataVariable *variable, double *out) {
    for (int k = 0; k < variable->column->parts.count; k++) {
        const double *cells = variable->column->parts.items[k]->cells;
        for (int64_t row = 0; row < variable->sizes[0]; row++) *out++ = cells[rows_at(variable->rows, row)];
    }
}

bool variable_copy(const DataVariable *variable, BmodLayout layout, void *out, BmodError *error) {
    if (!variable_count(variable)) return true;
    Arena *arena = arena_new();
    DataVariable numbers = *variable;
    if (!variable->is_coded) numbers.column = column_as_numbers(arena, variable->column, NULL, error);
    bool ok = numbers.column;
    if (ok && layout == BMOD_LEND_INTS)
        ok = copy_ints(arena, &numbers, out, error);
    else if (ok && layout == BMOD_LEND_REALS)
        copy_reals(&numbers, variable_count(variable), 1, out);
    else if (ok && numbers.column->parts.count && numbers.rank == 2)
        copy_parts(&numbers, out);
    else if (ok)
        copy_reals(&numbers, numbers.sizes[numbers.rank - 2], numbers.sizes[numbers.rank - 1], out);
    arena_free(arena);
    return ok;
}

static bool read_variable(const BmodData *data, const char *name, int rank, const int64_t *sizes,
                          BmodLayout layout, void *out, BmodError *error) {
    const DataVariable *variable = NULL;
    return variable_find(data, name, rank, sizes, &variable, error) &&
           (!variable || variable_copy(variable, layout, out, error));
}

bool bmod_data_has(const BmodData *data, const char *name) { return variable_named(data, name); }

bool bmod_data_reals(const BmodData *data, const char *name, int rank, const int64_t *sizes, double *out,
                     BmodError *error) {
    return read_variable(data, name, rank, sizes, BMOD_LEND_REALS, out, error);
}

bool bmod_data_ints(const BmodData *data, const char *name, int rank, const int64_t *sizes, int64_t *out,
                    BmodError *error) {
    return read_variable(data, name, rank, sizes, BMOD_LEND_INTS, out, error);
}

/* By the schema, since the data's own order differs between a file and a fit's copy of it. So do the numbers
 * of rows, which like codes say nothing of scale. NULL for those. */
static const DataVariable *pick_variable(const BmodData *data, double share) {
    const BmodSchema *schema = data->schema;
    if (schema->variables.count) {
        const SchemaVariable *entry = &schema->variables.items[(int)(share * schema->variables.count)];
        return entry->as == AS_NUMBER ? variable_named(data, entry->name) : NULL;
    }
    if (!schema->declared.count) return NULL;
    return variable_named(data, schema->declared.items[(int)(share * schema->declared.count)].name);
}

double bmod_data_pick(const BmodData *data, double variable_share, double element_share) {
    const DataVariable *variable = data ? pick_variable(data, variable_share) : NULL;
    if (!variable) return NAN;
    const Column *column = variable->column;
    const int64_t count = variable_count(variable);
    if (!count || column->fault) return NAN;
    const int64_t element = (int64_t)(element_share * (double)count);
    return column_cell(column, variable_cell_index(variable, column_width(column), element));
}
