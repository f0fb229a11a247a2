/* The short form's variables: its columns, laid out over a statement's rows or a factor's levels. */
#include "runtime/data/cells.h"
#include "runtime/data/frames.h"
#include "support/suggest.h"

#include <inttypes.h>

Column *column_of_numbers(Arena *arena, const char *name, int64_t count) {
    Column *column = ARENA_NEW(arena, Column);
    *column =
        (Column){name, "the data", .rank = 1, {count}, count, .cells = ARENA_ARRAY(arena, double, count)};
    return column;
}

/* NULL unless the column is a factor. */
static const TextSet *factor_levels(const Frames *f, const Want *want) {
    const SchemaFactor *factor = schema_factor_of(f->data->schema, want->name);
    return factor ? f->levels[factor - f->data->schema->factors.items] : NULL;
}

static bool find_level(const Frames *f, const TextSet *levels, const Column *column, const char *text,
                       int *level) {
    *level = level_of_text(levels, text);
    if (*level >= 0) return true;
    Arena *arena = f->data->arena;
    const char *near = suggest_nearest(text, levels->list.items, levels->list.count);
    const char *some = "";
    for (int i = 0; i < levels->list.count && i <= 10; i++)
        some = arena_printf(arena, "%s%s%s", some, i ? ", " : "",
                            i < 10 ? text_shown(arena, levels->list.items[i]) : "...");
    return column_fail(column, -1, f->error, "the model names the level %s, which never occurs. %s",
                       text_shown(arena, text),
                       near ? arena_printf(arena, "Did you mean %s?", text_shown(arena, near))
                            : arena_printf(arena, "The levels are %s", some));
}

/* NULL on failure. */
static Coding *coding_of(Frames *f, const Want *want, const Column *column) {
    Arena *arena = f->data->arena;
    for (int i = 0; i < f->codings.count; i++)
        if (f->codings.items[i].column == column) return &f->codings.items[i];
    Columns columns = {0};
    add_columns_named(f, want->name, &columns);
    const TextSet *levels = factor_levels(f, want);
    if (!levels) levels = levels_of(arena, columns.items, columns.count, f->error);
    if (!levels) return NULL;
    LIST_PUSH(arena, f->codings,
              ((Coding){column, column_coded(arena, column, levels),
                        ARENA_ARRAY(arena, const Column *, levels->list.count + 1)}));
    return &f->codings.items[f->codings.count - 1];
}

static const Column *column_equals(Frames *f, const Want *want, const Coding *coding, const char *text) {
    Arena *arena = f->data->arena;
    const Column *coded = coding->coded;
    int level = 0;
    if (!want->is_stood_in && !find_level(f, &coded->texts, coded, text, &level)) return NULL;
    if (coding->equals[level]) return coding->equals[level];
    Column *equals = arena_copy(arena, coded, 1, sizeof *coded);
    equals->texts = (TextSet){0};
    equals->cells = ARENA_ARRAY(arena, double, coded->count);
    for (int64_t i = 0; i < coded->count; i++) equals->cells[i] = cell_text(coded->cells[i]) == level;
    return coding->equals[level] = equals;
}

const Column *column_converted(Frames *f, const SchemaVariable *entry, const Want *want,
                               const Column *column) {
    Arena *arena = f->data->arena;
    if (entry->as != AS_NUMBER) {
        const Coding *coding = coding_of(f, want, column);
        if (!coding) return NULL;
        return entry->text ? column_equals(f, want, coding, entry->text) : coding->coded;
    }
    const SchemaColumn *own = schema_column(f->data->schema, want->name);
    if (!want->is_stood_in && column_is_categories(own, column)) return column_as_categories(f, own, column);
    if (!column->texts.list.count) return column;
    const char *level = text_shown(arena, column->texts.list.items[0]);
    const char *advice = arena_printf(
        arena, "Compare text with a level, as in (%s == \"%.*s\"), or use it as an index, as in a[%s]",
        want->name, (int)strlen(level) - 2, level + 1, want->name);
    return column_as_numbers(arena, column, advice, f->error);
}

/* A column that has one value for each combination of some factors' levels, beside the codes of those. */
typedef struct {
    const Column *values;
    Key keys[DATA_MAX_RANK];
    int n_keys;
} ByLevel;

static bool read_by_level(Frames *f, const BmodData *source, const SchemaVariable *entry, ByLevel *by) {
    f->source = source;
    const Want *own = want_named(source, entry->column);
    if (own->is_stood_in) want_fail_absent(source, own, NULL, f->error);
    const Column *column = own->is_stood_in ? NULL : want_column(own, NULL, f->error);
    *by = (ByLevel){.values = column ? column_converted(f, entry, own, column) : NULL};
    if (!by->values) return false;
    LIST_EACH (name, entry->by) {
        const Want *want = want_named(f->source, *name);
        const TextSet *levels = factor_levels(f, want);
        const Column *codes =
            column->table ? column_beside(f, want, column, "the model") : want->found.items[0];
        if (!codes) return false;
        by->keys[by->n_keys++] =
            (Key){column_coded(f->data->arena, codes, levels), levels, levels->list.count};
    }
    return true;
}

static const Column *stacked(Arena *arena, Table *both, const Column *const halves[2], const Rows rows[2]) {
    Column *column = ARENA_NEW(arena, Column);
    *column = (Column){halves[1]->name,
                       halves[1]->path,
                       both,
                       1,
                       {both->n_rows},
                       .texts = halves[1]->texts,
                       .cells = ARENA_ARRAY(arena, double, both->n_rows)};
    for (int half = 0; half < 2; half++)
        for (int64_t i = 0; i < rows[half].count; i++)
            column->cells[column->count++] = column_cell(halves[half], rows_at(rows[half], i));
    return column;
}

/* A level that is new in a prediction has its value in the new rows. */
static bool add_new_levels(Frames *f, const SchemaVariable *entry, ByLevel *by) {
    Arena *arena = f->data->arena;
    bool has_new = false;
    LIST_EACH (name, entry->by) {
        const Columns found = want_named(f->data->fitted, *name)->found;
        has_new |= found.items[0] != want_named(f->data, *name)->found.items[0];
    }
    const Want *own = want_named(f->data, entry->column);
    if (!has_new || !by->values->table || own->found.items[0]->table == by->values->table) return true;
    if (f->data->varied && strcmp(f->data->varied, own->name) && own->found.items[0]->table) return true;
    ByLevel more;
    if (!read_by_level(f, f->data, entry, &more)) return false;
    const Rows rows[2] = {by->values->table->kept,
                          f->data->predicted ? f->data->predicted->kept : (Rows){1, NULL}};
    const int64_t count = rows[0].count + rows[1].count;
    Table *both =
        arena_copy(arena, &(Table){more.values->path, .n_rows = count, .kept.count = count}, 1, sizeof *both);
    by->values = stacked(arena, both, (const Column *[]){by->values, more.values}, rows);
    for (int k = 0; k < by->n_keys; k++)
        by->keys[k].codes =
            stacked(arena, both, (const Column *[]){by->keys[k].codes, more.keys[k].codes}, rows);
    return true;
}

static bool lay_over_levels(Frames *f, const SchemaVariable *entry, DataVariable *variable) {
    ByLevel by;
    const BmodData *fitted = f->data->fitted;
    if (!read_by_level(f, fitted ? fitted : f->data, entry, &by) ||
        (fitted && !add_new_levels(f, entry, &by)))
        return false;
    *variable = variable_of_column(entry->name, by.values);
    variable->rank = by.n_keys;
    for (int k = 0; k < by.n_keys; k++) variable->sizes[k] = by.keys[k].n_levels;
    if (rows_by_level(f->data->arena, by.values, by.keys, by.n_keys, &variable->rows, f->error)) return true;
    return !by.n_keys &&
           bmod_reword(f->error,
                       "%s. If a parameter with this in its prior has a value in each row, write "
                       "it as `theta[row] ~ ...`",
                       f->error->text);
}

/* NULL for SCHEMA_NO_FRAME. */
static const FrameRows *frame_at(const Frames *f, int position) {
    return position == SCHEMA_NO_FRAME ? NULL : &f->frames.items[position];
}

static bool lay_over_rows(Frames *f, const SchemaVariable *entry, const FrameRows *frame,
                          DataVariable *variable) {
    f->source = frame->source;
    const Want *want = want_named(f->source, entry->column);
    const Column *column = want_column(want, frame->table, f->error);
    const Column *converted = column ? column_converted(f, entry, want, column) : NULL;
    if (!converted) return false;
    *variable = variable_of_column(entry->name, converted);
    variable->rank += !variable->rank;
    variable->rows = frame->rows;
    variable->sizes[0] = frame->rows.count;
    if (entry->is_imputed) variable->column = column_filled(f->data->arena, converted, 1);
    if (f->data->fitted && !(entry->is_imputed && has_imputed_cells(f, column))) variable->with_gaps = column;
    if (!frame->more) return true;

    DataVariable more;
    if (!lay_over_rows(f, entry, frame->more, &more)) return false;
    const int64_t count = variable->rows.count + more.rows.count;
    Table *both = arena_copy(f->data->arena, &(Table){column->path, .n_rows = count, .kept.count = count}, 1,
                             sizeof *both);
    *variable = variable_of_column(entry->name,
                                   stacked(f->data->arena, both, (const Column *[]){converted, more.column},
                                           (Rows[]){variable->rows, more.rows}));
    return true;
}

static bool load_column(Frames *f, const SchemaVariable *entry) {
    Arena *arena = f->data->arena;
    DataVariable variable;
    const FrameRows *frame = frame_at(f, entry->frame);
    if (frame ? !lay_over_rows(f, entry, frame, &variable) : !lay_over_levels(f, entry, &variable))
        return false;
    if (!check_literal_bounds(arena, &variable, entry->bounds, f->error)) return false;
    const Column *gaps = variable.with_gaps;
    if (gaps && !entry->is_recorded &&
        complete_rows(arena, variable.rows, &gaps, 1).count < variable.rows.count)
        variable.column = column_filled(arena, variable.column, 1);
    variable.is_coded = true;
    define(f, variable);
    return true;
}

static bool load_level(Frames *f, const SchemaVariable *entry) {
    f->source = f->data;
    const Want *want = want_named(f->data, entry->column);
    int level = 0;
    if (!find_level(f, factor_levels(f, want), want->found.items[0], entry->text, &level)) return false;
    define(f, variable_of_size(f->data->arena, entry->name, level + 1));
    return true;
}

/* A row's number in its file, its ordinal, or its position in a target. Both frames' rows ascend. */
static bool load_row_numbers(Frames *f, const SchemaVariable *entry) {
    Arena *arena = f->data->arena;
    const bool has_target = entry->as == AS_POSITION;
    const FrameRows *frame = frame_at(f, entry->frame),
                    *target = has_target ? frame_at(f, entry->target) : frame;
    if (target->source != frame->source && target->table != frame->table)
        return bmod_fail(f->error, "the model takes a mean or the like of values that belong to the fitted "
                                   "rows, so it cannot predict other rows");
    Column *column = column_of_numbers(arena, entry->name,
                                       frame->rows.count + (frame->more ? frame->more->rows.count : 0));
    const bool is_ordinal = entry->as == AS_ORDINAL;
    int64_t (*const number_of)(const Table *, int64_t) = is_ordinal ? table_ordinal : table_file_row;
    const int64_t before = is_ordinal ? frame->source->rows_before : 0;
    int64_t position = 0;
    for (int64_t i = 0; i < frame->rows.count; i++) {
        const int64_t row = rows_at(frame->rows, i);
        const int64_t shown = frame->table ? number_of(frame->table, row) : 1;
        while (has_target && position < target->rows.count && rows_at(target->rows, position) < row)
            position++;
        if (has_target && (position == target->rows.count || rows_at(target->rows, position) != row))
            return bmod_fail(
                f->error, "%s, row %" PRId64 ": the model uses a value that is made from a missing outcome",
                frame->table ? frame->table->path : "the data", shown);
        column->cells[i] = (double)(has_target ? position + 1 : before + shown);
    }
    define(f, variable_of_column(column->name, column));
    return true;
}

/* In a prediction, an option or a grid may give `row` its values. */
static bool load_given_row(Frames *f, const SchemaVariable *entry, const FrameRows *frame, const Want *row) {
    const Column *column = want_column(row, frame->table, f->error);
    if (!column) return false;
    if (column->rank > 1 || (column->table && column->table != frame->table))
        return column_fail(column, -1, f->error,
                           "`row` must be one number, or a column beside the predictors");
    DataVariable variable = variable_of_column(entry->name, column);
    variable.rank = 1;
    variable.rows = frame->rows;
    variable.sizes[0] = frame->rows.count;
    define(f, variable);
    return true;
}

bool lay_out_variable(Frames *f, const SchemaVariable *entry) {
    const Want *row = f->data->fitted ? want_of_row(f->data) : NULL;
    if (row && row->found.count && entry->as == AS_ORDINAL && frame_at(f, entry->frame)->source == f->data)
        return load_given_row(f, entry, frame_at(f, entry->frame), row);
    if (entry->as == AS_LEVEL) return load_level(f, entry);
    if (entry->lag.steps || entry->as == AS_USABLE || entry->as == AS_VISITS)
        return lay_out_lag(f, entry, frame_at(f, entry->frame));
    if (entry->as == AS_POINT) return lay_out_points(f, entry, frame_at(f, entry->frame));
    if (entry->as == AS_GAP) return lay_out_gaps(f, entry, frame_at(f, entry->frame));
    return entry->column ? load_column(f, entry) : load_row_numbers(f, entry);
}
