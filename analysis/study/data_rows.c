#include "analysis/study/data_rows.h"

#include "runtime/data/loader.h"

DataRows data_rows_of(const BmodData *data, const char *name) {
    const DataVariable *variable = variable_named(data, name);
    if (!variable) return (DataRows){0};
    const Table *table = variable->column->table;
    const SchemaVariable *entry = schema_variable(data->schema, name);
    const SchemaFrame *frame = schema_frame_of(data->schema, entry);
    const bool is_by_row =
        variable->rank && table && (entry ? frame != NULL : variable->sizes[0] == table->kept.count);
    /* A stand-in is in no table, but its frame is. */
    if (!table && frame) table = data->predicted;
    return (DataRows){is_by_row || !variable->column->table ? table : NULL,
                      variable->rank ? variable->sizes[0] : 1, variable};
}

int64_t data_row_ordinal(DataRows rows, int64_t index) {
    return table_ordinal(rows.table, rows_at(rows.variable->rows, index));
}

bool data_row_is_missing(DataRows rows, int64_t index) {
    const Column *gaps = rows.variable ? rows.variable->with_gaps : NULL;
    return gaps && gaps->rank <= 1 && cell_is_missing(column_cell(gaps, rows_at(rows.variable->rows, index)));
}

const char *data_column_name(DataRows rows) { return rows.variable->column->name; }
