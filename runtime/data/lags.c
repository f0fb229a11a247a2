/* Columns as they were in an earlier row, and the other layouts that lags need. */
#include "runtime/data/timeline.h"

#include <gsl/gsl_sort.h>
#include <inttypes.h>

/* A column in the frame's table and in the fitted one, as the model reads it. */
typedef struct {
    const Lagging *lagging;
    const Column *raw[2], *converted[2]; /* by Earlier.is_fitted */
} Lagged;

static bool read_lagged(Frames *f, const SchemaVariable *entry, const FrameRows *frame, Lagged *it) {
    *it = (Lagged){.lagging = lagging_of(f, frame, &entry->lag)};
    if (!it->lagging) return false;
    const BmodData *sources[2] = {frame->source,
                                  frame->source->fitted ? frame->source->fitted : frame->source};
    const Table *tables[2] = {frame->table,
                              sources[1] == sources[0] ? frame->table : table_before(frame, &entry->lag)};
    for (int i = 0; entry->column && i < 2; i++) {
        const Want *want = want_named(sources[i], entry->column);
        it->raw[i] = want_column(want, tables[i] ? tables[i] : frame->table, f->error);
        it->converted[i] = !it->raw[i] || entry->target != SCHEMA_NO_FRAME
                               ? it->raw[i]
                               : column_converted(f, entry, want, it->raw[i]);
        if (!it->converted[i]) return false;
    }
    return true;
}

static bool lacks_value(const Lagged *it, Earlier earlier) {
    return earlier.row != NO_ROW && it->raw[0] &&
           cell_is_missing(column_cell(it->raw[earlier.is_fitted], earlier.row));
}

static double mean_of(const Column *column) {
    double total = 0, count = 0;
    for (int64_t i = 0; i < column->count; i++) {
        if (cell_is_missing(column_cell(column, i))) continue;
        total += cell_number(column_cell(column, i));
        count++;
    }
    return total / count;
}

/* A fit's variable reads the column itself, so that simulated outcomes can take its place. On a grid, a lag
 * with no start is held at the column's mean, as other predictors are. */
static void lay_out_column(Frames *f, const SchemaVariable *entry, const FrameRows *frame, const Lagged *it) {
    Arena *arena = f->data->arena;
    int64_t *rows = ARENA_ARRAY(arena, int64_t, frame->rows.count);
    Column *values = column_of_numbers(arena, entry->name, frame->rows.count);
    const double held = it->lagging->is_cut && entry->as == AS_NUMBER ? mean_of(it->converted[1]) : 1;
    for (int64_t i = 0; i < frame->rows.count; i++) {
        const Earlier earlier = it->lagging->earlier[rows_at(frame->rows, i)];
        const bool has_value = earlier.row != NO_ROW && !lacks_value(it, earlier);
        rows[i] = earlier.row == NO_ROW ? rows_at(frame->rows, i) : earlier.row;
        values->cells[i] =
            has_value ? cell_number(column_cell(it->converted[earlier.is_fitted], earlier.row)) : held;
    }
    DataVariable variable = variable_of_column(entry->name, values);
    if (!f->data->fitted) {
        variable.column = column_filled(arena, it->converted[0], 1);
        variable.rows.items = rows;
        variable.is_coded = true;
    }
    define(f, variable);
}

/* Positions in the frame's rows, the earliest first. NULL on failure. */
static size_t *visits_of(Frames *f, const FrameRows *frame, const SchemaLag *lag) {
    const Lagging *lagging = lagging_of(f, frame, lag);
    size_t *visits = ARENA_ARRAY(f->data->arena, size_t, frame->rows.count + 1);
    double *times = ARENA_ARRAY(f->data->arena, double, frame->rows.count + 1);
    for (int64_t i = 0; lagging && i < frame->rows.count; i++)
        times[i] = lagging->times[rows_at(frame->rows, i)];
    gsl_sort_index(visits, times, 1, (size_t)frame->rows.count);
    return lagging ? visits : NULL;
}

static bool is_lag_of(const SchemaVariable *entry, int frame) {
    return entry->frame == frame && entry->lag.steps && entry->as != AS_LATER;
}

static const SchemaLag *first_lag(const Frames *f, int frame) {
    LIST_EACH (entry, f->data->schema->variables)
        if (is_lag_of(entry, frame)) return &entry->lag;
    return NULL;
}

/* Whether the lag has its value in that row, or will have once the earlier row is simulated. */
static bool is_ready(const Frames *f, const SchemaVariable *entry, const Lagged *it, const bool *is_usable,
                     int64_t row) {
    const Earlier earlier = it->lagging->earlier[row];
    if (earlier.row == NO_ROW) return !earlier.is_lost && (entry->has_start || it->lagging->is_cut);
    if (!lacks_value(it, earlier)) return true;
    return f->data->fitted && it->lagging->source == f->data && !earlier.is_fitted && is_usable[earlier.row];
}

bool *rows_with_lags(Frames *f, int position, const FrameRows *frame) {
    Arena *arena = f->data->arena;
    const BmodSchema *schema = f->data->schema;
    bool *is_usable = ARENA_ARRAY(arena, bool, count_indices(frame->table));
    const SchemaLag *lag = first_lag(f, position);
    const size_t *visits = lag ? visits_of(f, frame, lag) : NULL;
    Lagged *lagged = ARENA_ARRAY(arena, Lagged, schema->variables.count);
    for (int v = 0; v < schema->variables.count; v++)
        if (is_lag_of(&schema->variables.items[v], position) &&
            !(visits && read_lagged(f, &schema->variables.items[v], frame, &lagged[v])))
            return NULL;
    for (int64_t i = 0; i < frame->rows.count; i++) {
        const int64_t row = rows_at(frame->rows, visits ? (int64_t)visits[i] : i);
        bool is_whole = true;
        for (int v = 0; visits && v < schema->variables.count; v++)
            is_whole &=
                !lagged[v].lagging || is_ready(f, &schema->variables.items[v], &lagged[v], is_usable, row);
        is_usable[row] = is_whole;
    }
    return is_usable;
}

static bool fill_usable(Frames *f, const SchemaVariable *entry, const FrameRows *frame, double *cells) {
    const bool *is_usable = rows_with_lags(f, entry->frame, frame);
    int64_t n_unusable = 0, first = 0;
    for (int64_t i = frame->rows.count - 1; is_usable && i >= 0; i--) {
        cells[i] = is_usable[rows_at(frame->rows, i)];
        if (cells[i] == 0) n_unusable++, first = rows_at(frame->rows, i);
    }
    if (n_unusable && frame->table && schema_frame_of(f->data->schema, entry)->observes)
        add_note(f->data,
                 "%s: %" PRId64 " row%s no earlier value for a lag, and so %s. The first is row %" PRId64 ".",
                 frame->table->path, n_unusable, n_unusable == 1 ? " has" : "s have",
                 f->data->fitted ? "no prediction" : "no part in the likelihood",
                 table_file_row(frame->table, first));
    return is_usable;
}

static void fill_later(const Frames *f, const SchemaVariable *entry, const FrameRows *frame, const Lagged *it,
                       double *cells) {
    const FrameRows *target = &f->frames.items[entry->target];
    double *later = ARENA_ARRAY(f->data->arena, double, count_indices(frame->table));
    for (int64_t i = 0; f->data->fitted && target->table == frame->table && i < target->rows.count; i++) {
        const Earlier earlier = it->lagging->earlier[rows_at(target->rows, i)];
        if (earlier.row == NO_ROW || earlier.is_fitted) continue;
        later[earlier.row] = (double)(i + 1) * (lacks_value(it, earlier)    ? 1
                                                : f->data->simulates_series ? -1
                                                                            : 0);
    }
    for (int64_t i = 0; i < frame->rows.count; i++) cells[i] = later[rows_at(frame->rows, i)];
}

static bool fill_visits(Frames *f, const SchemaVariable *entry, const FrameRows *frame, double *cells) {
    const size_t *visits = visits_of(f, frame, first_lag(f, entry->frame));
    for (int64_t i = 0; visits && i < frame->rows.count; i++) cells[i] = (double)visits[i] + 1;
    return visits;
}

static bool fill_numbers(Frames *f, const SchemaVariable *entry, const FrameRows *frame, double *cells) {
    if (entry->as == AS_VISITS) return fill_visits(f, entry, frame, cells);
    if (entry->as == AS_USABLE) return fill_usable(f, entry, frame, cells);
    Lagged it;
    if (!read_lagged(f, entry, frame, &it)) return false;
    if (entry->as == AS_LATER) fill_later(f, entry, frame, &it, cells);
    for (int64_t i = 0; entry->as == AS_HAS_EARLIER && i < frame->rows.count; i++)
        cells[i] = it.lagging->earlier[rows_at(frame->rows, i)].row != NO_ROW;
    return true;
}

bool lay_out_lag(Frames *f, const SchemaVariable *entry, const FrameRows *frame) {
    f->source = frame->source;
    if (entry->column && entry->as != AS_LATER) {
        Lagged it;
        if (!read_lagged(f, entry, frame, &it) || !it.converted[1]) return false;
        lay_out_column(f, entry, frame, &it);
        return true;
    }
    Column *numbers = column_of_numbers(f->data->arena, entry->name, frame->rows.count);
    if (!fill_numbers(f, entry, frame, numbers->cells)) return false;
    define(f, variable_of_column(entry->name, numbers));
    return true;
}
