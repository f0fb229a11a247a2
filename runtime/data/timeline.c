#include "runtime/data/timeline.h"

#include "runtime/data/cells.h"

#include <inttypes.h>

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

const Table *table_before(const FrameRows *frame, const SchemaLag *lag) {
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

const Lagging *lagging_of(Frames *f, const FrameRows *frame, const SchemaLag *lag) {
    Arena *arena = f->data->arena;
    LIST_EACH (known, f->laggings)
        if ((*known)->table == frame->table && (*known)->source == frame->source &&
            schema_same_lag(&(*known)->lag, lag))
            return *known;
    const int64_t count = count_indices(frame->table);
    Lagging *it = ARENA_NEW(arena, Lagging);
    const bool is_cut = frame->source->is_grid || (frame->source->is_cohort && lag->is_residual);
    *it = (Lagging){*lag,
                    frame->source,
                    frame->table,
                    is_cut,
                    ARENA_ARRAY(arena, Earlier, count),
                    ARENA_ARRAY(arena, double, count)};
    for (int64_t i = 0; i < count; i++) it->earlier[i].row = NO_ROW;
    LIST_PUSH(arena, f->laggings, it);
    return is_cut || find_earlier(f, frame, it) ? it : NULL;
}
