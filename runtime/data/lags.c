/* Columns as they were in an earlier row. A prediction's rows go on from the fitted ones. */
#include "runtime/data/cells.h"
#include "runtime/data/frames.h"

#include <gsl/gsl_sort.h>
#include <inttypes.h>

enum { NO_ROW = -1 };

/* Where a row's earlier row is. */
typedef struct {
    int64_t row;    /* an index in a table, or NO_ROW */
    bool is_fitted; /* that of the fit, where other rows are predicted */
    bool is_lost;   /* there was one, but it was dropped */
} Earlier;

/* One table's rows in order of time. With no table there is one row. */
typedef struct {
    const BmodData *source;
    const Table *table;
    Rows rows;
    int *groups;   /* of each of `rows` */
    double *times; /* likewise */
    TextSet moments;
    int64_t *holders; /* the index in the table of each moment's row */
} Timeline;

struct Lagging {
    SchemaLag lag;
    const BmodData *source;
    const Table *table;
    Earlier *earlier; /* by index in the table */
    double *times;    /* likewise */
};

static int64_t count_indices(const Table *table) { return table ? table->n_rows : 1; }

static const char *moment_key(Arena *arena, int group, double time) {
    return arena_printf(arena, "%d %.0f", group, time + 0.0);
}

static const char *time_name(const SchemaLag *lag) { return lag->time ? lag->time : "row"; }

static bool fail_at(const Frames *f, const Timeline *line, int64_t index, const char *message) {
    if (!line->table) return bmod_fail(f->error, "%s", message);
    return bmod_fail(f->error, "%s, row %" PRId64 ": %s", line->table->path,
                     table_file_row(line->table, index), message);
}

static bool read_groups(Frames *f, const SchemaLag *lag, Timeline *line, TextSet *groups) {
    Arena *arena = f->data->arena;
    const char **names = ARENA_ARRAY(arena, const char *, line->rows.count);
    LIST_EACH (name, lag->groups) {
        const Column *column = want_column(want_named(line->source, *name), line->table, f->error);
        if (!column) return false;
        for (int64_t i = 0; i < line->rows.count; i++) {
            char buffer[CELL_TEXT_MAX];
            names[i] = arena_printf(arena, "%s\n%s", names[i] ? names[i] : "",
                                    cell_level(column, rows_at(line->rows, i), buffer));
        }
    }
    for (int64_t i = 0; i < line->rows.count; i++)
        line->groups[i] = text_set_put(arena, groups, names[i] ? names[i] : "");
    return true;
}

/* Without a column, time is the row's position: in the file, or else among its group's rows. */
static bool read_times(Frames *f, const SchemaLag *lag, Timeline *line, double *counts) {
    const Want *given = lag->time                                    ? want_named(line->source, lag->time)
                        : line->source->fitted && !lag->groups.count ? want_of_row(line->source)
                                                                     : NULL;
    const Column *column = NULL;
    if (given && given->found.count) {
        column = want_column(given, line->table, f->error);
        if (column)
            column = column_as_numbers(f->data->arena, column, "A lag needs times that are whole numbers",
                                       f->error);
        if (!column) return false;
    }
    for (int64_t i = 0; i < line->rows.count; i++) {
        const int64_t row = rows_at(line->rows, i);
        line->times[i] =
            column ? column_cell(column, row)
            : lag->groups.count
                ? ++counts[line->groups[i]]
                : (double)(line->source->rows_before + (line->table ? table_ordinal(line->table, row) : 1));
        if (line->times[i] != floor(line->times[i]) || isinf(line->times[i]))
            return column_fail(column, row, f->error,
                               "%s is no whole number, but a lag goes back in steps of 1",
                               cell_shown(f->data->arena, column, row));
    }
    return true;
}

static bool index_moments(Frames *f, const SchemaLag *lag, Timeline *line) {
    Arena *arena = f->data->arena;
    for (int64_t i = 0; i < line->rows.count; i++) {
        const int moment =
            text_set_put(arena, &line->moments, moment_key(arena, line->groups[i], line->times[i]));
        if (moment < i)
            return fail_at(
                f, line, rows_at(line->rows, i),
                arena_printf(
                    arena, "%s is %.0f, as in row %" PRId64 ", so a lag cannot tell which is earlier.%s",
                    time_name(lag), line->times[i], table_file_row(line->table, line->holders[moment]),
                    lag->groups.count ? "" : " For several series, write y[group, time - 1]"));
        line->holders[moment] = rows_at(line->rows, i);
    }
    return true;
}

static Timeline timeline_new(Arena *arena, const BmodData *source, const Table *table) {
    const Rows rows = table ? table->kept : (Rows){source != NULL, NULL};
    return (Timeline){source,
                      table,
                      rows,
                      ARENA_ARRAY(arena, int, rows.count),
                      ARENA_ARRAY(arena, double, rows.count),
                      .holders = ARENA_ARRAY(arena, int64_t, rows.count)};
}

/* The fitted table, unless it is the frame's own. */
static const Table *table_before(const FrameRows *frame, const SchemaLag *lag) {
    const BmodData *fitted = frame->source->fitted;
    const Want *key = !fitted ? NULL : lag->time ? want_named(fitted, lag->time) : want_of_row(fitted);
    const Table *table = key && key->found.count ? key->found.items[0]->table : NULL;
    return table == frame->table ? NULL : table;
}

static bool has_dropped_rows(const Table *table) {
    return table && (table->ordinals || table->kept.count < table->n_rows);
}

static bool link_rows(Frames *f, Lagging *it, const Timeline lines[2], int n_groups) {
    Arena *arena = f->data->arena;
    const Timeline *own = &lines[1];
    double *firsts = ARENA_ARRAY(arena, double, n_groups);
    for (int g = 0; g < n_groups; g++) firsts[g] = INFINITY;
    for (const Timeline *line = lines; line <= own; line++)
        for (int64_t i = 0; i < line->rows.count; i++)
            firsts[line->groups[i]] = fmin(firsts[line->groups[i]], line->times[i]);
    for (int64_t i = 0; i < own->rows.count; i++) {
        const int64_t row = rows_at(own->rows, i);
        const double wanted = own->times[i] - it->lag.steps;
        const char *key = moment_key(arena, own->groups[i], wanted);
        const int here = text_set_find(&own->moments, key), before = text_set_find(&lines[0].moments, key);
        const bool is_gap = here < 0 && before < 0 && wanted >= firsts[own->groups[i]];
        it->times[row] = own->times[i];
        it->earlier[row] = (Earlier){here >= 0     ? own->holders[here]
                                     : before >= 0 ? lines[0].holders[before]
                                                   : NO_ROW,
                                     here < 0, is_gap};
        if (is_gap && !has_dropped_rows(own->table))
            return fail_at(f, own, row,
                           arena_printf(arena,
                                        "%s is %.0f, but no row%s has %.0f. Add one, with a missing outcome, "
                                        "or number the times in steps of 1",
                                        time_name(&it->lag), own->times[i],
                                        it->lag.groups.count ? " of its group" : "", wanted));
    }
    return true;
}

static bool find_earlier(Frames *f, const FrameRows *frame, Lagging *it) {
    Arena *arena = f->data->arena;
    const Table *before = table_before(frame, &it->lag);
    Timeline lines[2] = {timeline_new(arena, before ? frame->source->fitted : NULL, before),
                         timeline_new(arena, frame->source, frame->table)};
    TextSet groups = {0};
    double *counts = ARENA_ARRAY(arena, double, lines[0].rows.count + lines[1].rows.count);
    for (Timeline *line = lines + !before; line < lines + 2; line++) {
        if (!line->source->rows_before) memset(counts, 0, (size_t)groups.list.count * sizeof *counts);
        if (!read_groups(f, &it->lag, line, &groups) || !read_times(f, &it->lag, line, counts) ||
            !index_moments(f, &it->lag, line))
            return false;
    }
    return link_rows(f, it, lines, groups.list.count);
}

/* The points of an effect's grid are no series. NULL on failure. */
static const Lagging *lagging_of(Frames *f, const FrameRows *frame, const SchemaLag *lag) {
    Arena *arena = f->data->arena;
    LIST_EACH (known, f->laggings)
        if ((*known)->table == frame->table && (*known)->source == frame->source &&
            schema_same_lag(&(*known)->lag, lag))
            return *known;
    const int64_t count = count_indices(frame->table);
    Lagging *it = ARENA_NEW(arena, Lagging);
    *it = (Lagging){*lag, frame->source, frame->table, ARENA_ARRAY(arena, Earlier, count),
                    ARENA_ARRAY(arena, double, count)};
    for (int64_t i = 0; i < count; i++) it->earlier[i].row = NO_ROW;
    LIST_PUSH(arena, f->laggings, it);
    return frame->source->is_grid || find_earlier(f, frame, it) ? it : NULL;
}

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
    const double held = frame->source->is_grid && entry->as == AS_NUMBER ? mean_of(it->converted[1]) : 1;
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
    if (earlier.row == NO_ROW) return !earlier.is_lost && (entry->has_start || it->lagging->source->is_grid);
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

bool lay_out_lag(Frames *f, const SchemaVariable *entry, const FrameRows *frame) {
    f->source = frame->source;
    Lagged it = {0};
    if (entry->lag.steps && !read_lagged(f, entry, frame, &it)) return false;
    if (entry->column && entry->as != AS_LATER) {
        lay_out_column(f, entry, frame, &it);
        return true;
    }
    Column *numbers = column_of_numbers(f->data->arena, entry->name, frame->rows.count);
    const size_t *visits = entry->as == AS_VISITS ? visits_of(f, frame, first_lag(f, entry->frame)) : NULL;
    if (entry->as == AS_VISITS && !visits) return false;
    if (entry->as == AS_USABLE && !fill_usable(f, entry, frame, numbers->cells)) return false;
    if (entry->as == AS_LATER) fill_later(f, entry, frame, &it, numbers->cells);
    for (int64_t i = 0; i < frame->rows.count; i++) {
        if (visits) numbers->cells[i] = (double)visits[i] + 1;
        if (entry->as == AS_HAS_EARLIER && it.lagging)
            numbers->cells[i] = it.lagging->earlier[rows_at(frame->rows, i)].row != NO_ROW;
    }
    define(f, variable_of_column(entry->name, numbers));
    return true;
}
