/* Frames that are not a statement's own rows: the distinct points of a Gaussian process, and the rows whose
 * value of a column is imputed. */
#include "runtime/data/cells.h"
#include "runtime/data/frames.h"

#include <inttypes.h>

/* An exact process costs their cube for each gradient, and their square in memory. */
enum { MOST_POINTS = 5000 };

static bool columns_in(const Frames *f, const SchemaFrame *entry, const FrameRows *rows, Columns *columns) {
    LIST_EACH (name, entry->columns) {
        const Column *column = want_column(want_named(rows->source, *name), rows->table, f->error);
        if (!column) return false;
        LIST_PUSH(f->data->arena, *columns, column);
    }
    return true;
}

static const char *point_key(Arena *arena, Columns columns, int64_t row) {
    const char *key = "";
    LIST_EACH (column, columns) {
        char buffer[CELL_TEXT_MAX];
        const char *level = cell_level(*column, row, buffer);
        key = arena_printf(arena, "%s%s\n", key, level ? level : "");
    }
    return key;
}

/* Keeps those of the rows whose points are not yet known. */
static bool keep_new_points(Frames *f, const SchemaFrame *entry, FrameRows *rows, TextSet *known) {
    Arena *arena = f->data->arena;
    Columns columns = {0};
    if (!columns_in(f, entry, rows, &columns)) return false;
    int64_t *kept = ARENA_ARRAY(arena, int64_t, rows->rows.count + 1), count = 0;
    for (int64_t i = 0; i < rows->rows.count; i++) {
        const int n_known = known->list.count;
        if (text_set_put(arena, known, point_key(arena, columns, rows_at(rows->rows, i))) == n_known)
            kept[count++] = rows_at(rows->rows, i);
    }
    rows->rows = (Rows){count, kept};
    return known->list.count <= MOST_POINTS ||
           bmod_fail(f->error,
                     "line %d of the model: an exact Gaussian process takes up to %d distinct points, and "
                     "here are %d. Use approximate_gp",
                     entry->line, MOST_POINTS, known->list.count);
}

bool frame_keep_distinct(Frames *f, const SchemaFrame *entry, FrameRows *frame) {
    if (!keep_new_points(f, entry, frame, &frame->points)) return false;
    if (!f->data->fitted) return true;
    const Table *table = f->data->has_new_rows ? f->data->predicted : frame->table;
    LIST_EACH (name, entry->columns) {
        const Columns found = want_named(f->data, *name)->found;
        if (found.count == 1 && found.items[0]->table) table = found.items[0]->table;
    }
    frame->more = ARENA_NEW(f->data->arena, FrameRows);
    *frame->more = (FrameRows){table, table ? table->kept : (Rows){1, NULL}, .source = f->data};
    return keep_new_points(f, entry, frame->more, &frame->points);
}

bool lay_out_points(Frames *f, const SchemaVariable *entry, const FrameRows *frame) {
    Arena *arena = f->data->arena;
    Columns columns = {0};
    if (!columns_in(f, &f->data->schema->frames.items[entry->target], frame, &columns)) return false;
    Column *positions = column_of_numbers(arena, entry->name, frame->rows.count);
    for (int64_t i = 0; i < frame->rows.count; i++)
        positions->cells[i] = 1 + text_set_find(&f->frames.items[entry->target].points,
                                                point_key(arena, columns, rows_at(frame->rows, i)));
    define(f, variable_of_column(entry->name, positions));
    return true;
}

Rows rows_lacking(Arena *arena, Rows rows, const Column *column) {
    int64_t *kept = ARENA_ARRAY(arena, int64_t, rows.count + 1), count = 0;
    for (int64_t i = 0; column->table && i < rows.count; i++)
        if (cell_is_missing(column_cell(column, rows_at(rows, i)))) kept[count++] = rows_at(rows, i);
    return (Rows){count, kept};
}

bool has_imputed_cells(const Frames *f, const Column *column) {
    const BmodData *fit = f->data->fitted ? f->data->fitted : f->data;
    bool is_fitted = false;
    LIST_EACH (want, fit->wants)
        LIST_EACH (found, (*want)->found) is_fitted |= *found == column;
    return is_fitted && column->table && !fit->omits_outcomes;
}

bool lay_out_gaps(Frames *f, const SchemaVariable *entry, const FrameRows *frame) {
    const Column *column = want_column(want_named(frame->source, entry->column), frame->table, f->error);
    if (!column) return false;
    const Rows gaps = has_imputed_cells(f, column) ? f->frames.items[entry->target].rows : (Rows){0};
    Column *positions = column_of_numbers(f->data->arena, entry->name, frame->rows.count);
    for (int64_t i = 0, gap = 0; i < frame->rows.count; i++) {
        while (gap < gaps.count && rows_at(gaps, gap) < rows_at(frame->rows, i)) gap++;
        if (gap < gaps.count && rows_at(gaps, gap) == rows_at(frame->rows, i))
            positions->cells[i] = (double)gap + 1;
    }
    define(f, variable_of_column(entry->name, positions));
    return true;
}
