/* A caller's values to columns. A table is read as a CSV file is, and other arrays as those of a JSON file.
 */
#include "runtime/data/cells.h"
#include "runtime/data/missing.h"
#include "runtime/data/summaries.h"

#include <inttypes.h>

/* NULL for a number or a missing value. */
static const char *text_of(const BmodValues *values, int64_t index) {
    if (values->texts) return values->texts[index];
    if (!values->levels) return NULL;
    const int32_t code = values->ints[index];
    return code >= 1 && code <= values->n_levels ? values->levels[code - 1] : NULL;
}

static double number_of(const BmodValues *values, int64_t index) {
    if (values->ints) return values->ints[index] == BMOD_MISSING_INT ? NAN : (double)values->ints[index];
    /* A NaN's own bits could pass for a text's. */
    return values->reals && !isnan(values->reals[index]) ? values->reals[index] : NAN;
}

/* Where the caller keeps the column's cell `index`. */
static int64_t index_in_source(const BmodValues *values, const Column *column, int64_t index) {
    if (!values->is_column_major) return index;
    int64_t position = 0;
    for (int d = column->rank - 1; d >= 0; d--) {
        position = position * column->sizes[d] + index % column->sizes[d];
        index /= column->sizes[d];
    }
    return position;
}

/* A factor has its own mark for a missing value, so its level NA is a level. */
static void push_text(Arena *arena, Column *column, ReadMode mode, const char *text) {
    size_t length = strlen(text);
    cell_trim(&text, &length);
    if (column->order.list.count && length && text_means_missing(text, length))
        column_push(column, cell_of_text(text_set_add(arena, &column->texts, text, length)));
    else
        column_push_field(arena, column, mode, text, length);
}

static bool push_cells(Arena *arena, Column *column, const BmodValues *values, ReadMode mode,
                       BmodError *error) {
    const int64_t count = shape_count(column->rank, column->sizes);
    column_reserve(column, count);
    for (int64_t i = 0; i < count; i++) {
        const int64_t index = index_in_source(values, column, i);
        const char *text = text_of(values, index);
        if (text && !text_is_utf8(text)) return column_fail(column, i, error, "the text is not UTF-8");
        if (text)
            push_text(arena, column, mode, text);
        else if (values->levels && values->ints[index] != BMOD_MISSING_INT)
            return column_fail(column, i, error, "the code %" PRId32 " has no level", values->ints[index]);
        else
            column_push(column, number_of(values, index));
    }
    return true;
}

static bool take_order(Arena *arena, Column *column, const BmodValues *values, BmodError *error) {
    for (int i = 0; values->levels && i < values->n_levels; i++) {
        const char *level = values->levels[i];
        if (!level || !text_is_utf8(level))
            return column_fail(column, -1, error, "level %d is not UTF-8 text", i + 1);
        size_t length = strlen(level);
        cell_trim(&level, &length);
        text_set_add(arena, &column->order, level, length);
    }
    column->is_ordinal = values->is_ordered;
    return true;
}

static bool take_shape(Inputs *inputs, Column *column, const BmodValues *values, BmodError *error) {
    if (values->rank < 0 || values->rank > DATA_MAX_RANK || (values->rank && !values->sizes))
        return column_fail(column, -1, error, "it needs sizes for from 0 to %d dimensions", DATA_MAX_RANK);
    for (int d = 0; d < values->rank; d++) {
        if (values->sizes[d] < 0) return column_fail(column, -1, error, "a size is negative");
        column->sizes[column->rank++] = values->sizes[d];
    }
    if (column->rank) column->table = inputs_table_of_arrays(inputs, column->path, 0, column->sizes[0]);
    return true;
}

static bool check_given(const Column *column, const BmodValues *values, BmodError *error) {
    const int64_t count = shape_count(column->rank, column->sizes);
    if (count > INT64_MAX / 16) return column_fail(column, -1, error, "it has too many values");
    if (count && !!values->reals + !!values->ints + !!values->texts != 1)
        return column_fail(column, -1, error, "it needs one of reals, ints and texts");
    return !count || !values->levels || values->ints ||
           column_fail(column, -1, error, "a factor's codes must be ints");
}

/* `table` is NULL for an array that has its own shape. */
static bool read_values(Inputs *inputs, const char *path, Table *table, const BmodValues *values,
                        BmodError *error) {
    Arena *arena = inputs->arena;
    if (!values->name || !text_is_utf8(values->name))
        return bmod_fail(error, "%s: a name is absent, or is not UTF-8 text", path);
    const char *name = text_composed(arena, arena_printf(arena, "%s", values->name));
    if (!*name) return true;
    LIST_PUSH(arena, inputs->headings, ((Heading){name, path, table}));
    const ReadMode mode = inputs_mode(inputs, name, table);
    if (mode == READ_NOTHING) return true;
    Column *column = inputs_add_column(inputs, name, path);
    if (table) {
        column->table = table;
        column->sizes[column->rank++] = table->n_rows;
    }
    if ((!table && !take_shape(inputs, column, values, error)) || !check_given(column, values, error) ||
        !take_order(arena, column, values, error) ||
        !push_cells(arena, column, values, values->levels ? READ_TEXT : mode, error))
        return false;
    inputs_finish_column(inputs, column);
    inputs_forget_codes(inputs, column);
    return true;
}

/* What the first word in a row names, as in "Total". */
static Statistic statistic_of_row(const BmodSource *source, int64_t row) {
    for (const BmodValues *values = source->values; values < source->values + source->n_values; values++) {
        const char *text = values->texts || values->ints ? text_of(values, row) : NULL;
        size_t length = text ? strlen(text) : 0;
        if (length) cell_trim(&text, &length);
        if (length && *text >= 'A' && !text_means_missing(text, length)) return statistic_named(text, length);
    }
    return STATISTIC_NONE;
}

static bool check_summaries(const Inputs *inputs, const BmodSource *source, const Table *table,
                            BmodError *error) {
    LabelledRows labelled = {0};
    for (int64_t row = 0; row < table->n_rows; row++) {
        const Statistic statistic = statistic_of_row(source, row);
        if (statistic) LIST_PUSH(inputs->arena, labelled, ((LabelledRow){row, statistic}));
    }
    return table_check_summaries(inputs, table, labelled, error);
}

bool inputs_read_source(Inputs *inputs, const BmodSource *source, BmodError *error) {
    const char *path = arena_printf(inputs->arena, "%s", source->name ? source->name : "the data");
    if (source->json) return inputs_read_json_text(inputs, source->json, path, error);
    if (source->is_table && source->n_rows < 1) return bmod_fail(error, "%s: there are no rows", path);
    const int first = inputs->tables.count;
    Table *table = source->is_table ? inputs_add_table(inputs, path, source->n_rows) : NULL;
    if (table) table->is_csv = true;
    for (int i = 0; i < source->n_values; i++)
        if (!read_values(inputs, path, table, &source->values[i], error)) return false;
    for (int i = first; i < inputs->tables.count; i++)
        if (!table_settle(inputs, inputs->tables.items[i], error)) return false;
    return !table || check_summaries(inputs, source, table, error);
}
