/* The short form's data: each statement's rows, each factor's levels, and the columns laid out over them. */
#include "runtime/data/cells.h"
#include "runtime/data/levels.h"
#include "runtime/data/loader.h"
#include "support/suggest.h"

#include <inttypes.h>

typedef struct {
    const Table *table; /* NULL where every column is a single value: then there is one row */
    Rows rows;
    const BmodData *source;
} Frame;

typedef struct {
    BmodData *data;
    const BmodData *source; /* whose columns are being read: those of the fit, for what a prediction keeps */
    BmodError *error;
    LIST(Frame) frames;
    const TextSet **levels; /* of each factor */
} Frames;

void frames_want(BmodData *data) {
    JSON_EACH(entry, data->schema, "columns") {
        const char *name = text_at(entry, "name");
        if (!want_named(data, name)) want_add(data, name, flag_at(entry, "text") ? READ_TEXT : READ_NUMBERS);
    }
}

void want_stand_in(BmodData *data, Want *want) {
    const Column *missing = variable_of_size(data->arena, want->name, 0).column;
    missing->cells[0] = NAN;
    want->found = (Columns){0};
    LIST_PUSH(data->arena, want->found, missing);
    want->is_stood_in = true;
}

const Column *column_filled(Arena *arena, const Column *column, double filler) {
    Column *filled = arena_copy(arena, column, 1, sizeof *column);
    filled->parts.count = 0;
    filled->cells = ARENA_ARRAY(arena, double, column->count);
    for (int64_t i = 0; i < column->count; i++)
        filled->cells[i] = cell_is_missing(column_cell(column, i)) ? filler : column_cell(column, i);
    return filled;
}

bool frames_list_required(const BmodData *data, Columns *required, BmodError *error) {
    JSON_EACH(entry, data->schema, "columns") {
        const Want *want = want_named(data, text_at(entry, "name"));
        if (!want->found.count) return want_fail_absent(data, want, text_at(entry, "hint"), error);
        for (int i = 0; i < want->found.count && !want->is_stood_in; i++) {
            const Column *column = want->found.items[i];
            if (column->rank > 1)
                return column_fail(
                    column, -1, error,
                    "it has %d dimensions, but the model uses it as a column. Declare its type, "
                    "as in `data matrix %s;`",
                    column->rank, want->name);
            const bool may_lack =
                data->fitted ? flag_at(entry, "observed") : flag_at(entry, "outcome") && column->table;
            if (!may_lack) LIST_PUSH(data->arena, *required, column);
        }
    }
    return true;
}

static const Want *want_at(const Frames *f, const json_t *name) {
    return want_named(f->source, json_string_value(name));
}

/* A prediction has the levels of the fit too. */
static void add_columns_named(const Frames *f, const char *name, Columns *columns) {
    for (const BmodData *data = f->data; data; data = data->fitted) {
        const Columns found = want_named(data, name)->found;
        for (int i = 0; i < found.count; i++) LIST_PUSH(f->data->arena, *columns, found.items[i]);
    }
}

static void define(Frames *f, DataVariable variable) {
    LIST_PUSH(f->data->arena, f->data->variables, variable);
}

/* Among numbers, one word is more likely a slip or a missing value than a level. */
static void note_stray_level(Frames *f, const Column *column, const TextSet *levels) {
    const char *word = NULL;
    for (int i = 0; i < levels->list.count; i++) {
        double number = 0;
        if (text_number(levels->list.items[i], &number)) continue;
        if (word) return;
        word = levels->list.items[i];
    }
    if (word && levels->list.count > 2)
        add_note(f->data,
                 "%s: the levels of %s are numbers, except %s. If that means a missing value, write NA.",
                 column->path, text_shown(f->data->arena, column->name), text_shown(f->data->arena, word));
}

static bool load_factor(Frames *f, const json_t *entry, const TextSet **levels) {
    Arena *arena = f->data->arena;
    Columns columns = {0};
    JSON_EACH(name, entry, "columns") add_columns_named(f, json_string_value(name), &columns);
    *levels = levels_of(arena, columns.items, columns.count, f->error);
    if (!*levels) return false;
    if (columns.count) note_stray_level(f, columns.items[0], *levels);
    const char *size = text_at(entry, "size");
    define(f, variable_of_size(arena, size, (*levels)->list.count));
    LIST_PUSH(arena, f->data->labels, ((Labels){size, (*levels)->list.items, (*levels)->list.count}));
    return true;
}

/* NULL unless the column is a factor. */
static const TextSet *factor_levels(const Frames *f, const Want *want) {
    JSON_EACH(entry, f->data->schema, "factors") {
        JSON_EACH(name, entry, "columns") {
            if (want_at(f, name) == want) return f->levels[entry_index];
        }
    }
    return NULL;
}

static bool fail_two_tables(const Frames *f, const Column *a, const Column *b, const char *place) {
    return bmod_fail(f->error,
                     "%s uses %s (%s, %" PRId64 " rows) and %s (%s, %" PRId64
                     " rows) row by row, but they are "
                     "not in one table",
                     place, text_shown(f->data->arena, a->name), a->path, a->table->n_rows,
                     text_shown(f->data->arena, b->name), b->path, b->table->n_rows);
}

/* The want's column in the table of `anchor`, or its single value. */
static const Column *column_beside(const Frames *f, const Want *want, const Column *anchor,
                                   const char *place) {
    if (!want->found.count) {
        want_fail_absent(f->data, want, NULL, f->error);
        return NULL;
    }
    const Column *column = want_column(want, anchor ? anchor->table : NULL, f->error);
    if (!column || !column->table || !anchor || column->table == anchor->table) return column;
    fail_two_tables(f, anchor, column, place);
    return NULL;
}

/* A column that only one table has settles which table a group of frames lies in. */
static const Column *group_anchor(const Frames *f, const json_t *group) {
    JSON_EACH(entry, f->data->schema, "frames") {
        if (!json_equal(json_object_get(entry, "group"), group)) continue;
        JSON_EACH(name, entry, "columns") {
            const Columns *found = &want_at(f, name)->found;
            if (found->count == 1 && found->items[0]->table) return found->items[0];
        }
    }
    return NULL;
}

/* Rows that no column ties to a table, as in sum(n) of a single value, are those of the only table. */
static bool find_only_table(const Frames *f, const char *place, const Column **anchor) {
    JSON_EACH(entry, f->data->schema, "columns") {
        const Columns *found = &want_named(f->source, text_at(entry, "name"))->found;
        for (int i = 0; i < found->count; i++) {
            if (!found->items[i]->table) continue;
            if (*anchor && (*anchor)->table != found->items[i]->table)
                return bmod_fail(f->error, "%s counts rows, but uses no column that tells of which table",
                                 place);
            *anchor = found->items[i];
        }
    }
    return true;
}

/* Rows are labelled by their original positions where some are left out. */
static void label_rows(Frames *f, const char *size, Frame frame) {
    if (!frame.table || (!frame.rows.items && !frame.table->ordinals)) return;
    const char **texts = ARENA_ARRAY(f->data->arena, const char *, frame.rows.count);
    for (int64_t i = 0; i < frame.rows.count; i++) {
        char text[CELL_TEXT_MAX];
        const char *end = cell_format(text, (double)table_ordinal(frame.table, rows_at(frame.rows, i)));
        texts[i] = arena_strndup(f->data->arena, text, (size_t)(end - text));
    }
    LIST_PUSH(f->data->arena, f->data->labels, ((Labels){size, texts, frame.rows.count}));
}

bool frame_is_predicted(const BmodData *data, const json_t *frame) {
    JSON_EACH(entry, data->schema, "frames") {
        if (flag_at(entry, "observes") &&
            json_equal(json_object_get(entry, "group"), json_object_get(frame, "group")))
            return !flag_at(frame, "reduces");
    }
    return false;
}

static bool load_frame(Frames *f, const json_t *entry) {
    Arena *arena = f->data->arena;
    const bool predicts = f->data->fitted && frame_is_predicted(f->data, entry);
    f->source = f->data->fitted && !predicts ? f->data->fitted : f->data;
    const char *place =
        arena_printf(arena, "line %d of the model", (int)json_integer_value(json_object_get(entry, "line")));
    const Column *anchor = group_anchor(f, json_object_get(entry, "group"));
    if (!anchor && flag_at(entry, "counts_rows") && !find_only_table(f, place, &anchor)) return false;
    Columns columns = {0};
    JSON_EACH(name, entry, "columns") {
        const Want *want = want_at(f, name);
        if (want->is_stood_in && flag_at(entry, "reduces"))
            return want_fail_absent(f->source, want, NULL, f->error);
        const Column *column = column_beside(f, want, anchor, place);
        if (!column) return false;
        LIST_PUSH(arena, columns, column);
    }
    Frame frame = {anchor ? anchor->table : predicts ? f->data->predicted : NULL, {1, NULL}, f->source};
    if (frame.table)
        frame.rows = complete_rows(arena, frame.table->kept, columns.items, predicts ? 0 : columns.count);
    if (f->data->omits_outcomes && flag_at(entry, "observes")) frame.rows = (Rows){0};
    LIST_PUSH(arena, f->frames, frame);
    define(f, variable_of_size(arena, text_at(entry, "size"), frame.rows.count));
    if (flag_at(entry, "labelled")) label_rows(f, text_at(entry, "size"), frame);
    return true;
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

static const Column *column_equals(const Frames *f, const Want *want, const Column *column,
                                   const char *text) {
    Arena *arena = f->data->arena;
    Columns columns = {0};
    add_columns_named(f, want->name, &columns);
    const TextSet *levels = levels_of(arena, columns.items, columns.count, f->error);
    int level = 0;
    if (!levels || (!want->is_stood_in && !find_level(f, levels, column, text, &level))) return NULL;
    Column *equals = arena_copy(arena, column, 1, sizeof *column);
    equals->texts = (TextSet){0};
    equals->cells = ARENA_ARRAY(arena, double, column->count);
    for (int64_t i = 0; i < column->count; i++) equals->cells[i] = level_of_cell(levels, column, i) == level;
    return equals;
}

static const Column *convert(const Frames *f, const json_t *entry, const Want *want, const Column *column) {
    Arena *arena = f->data->arena;
    const char *as = text_at(entry, "as");
    if (!strcmp(as, "code")) return column_coded(arena, column, factor_levels(f, want));
    if (!strcmp(as, "equals")) return column_equals(f, want, column, text_at(entry, "text"));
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

static bool read_by_level(Frames *f, const BmodData *source, const json_t *entry, ByLevel *by) {
    f->source = source;
    const Want *own = want_named(source, text_at(entry, "column"));
    if (own->is_stood_in) return want_fail_absent(source, own, NULL, f->error);
    const Column *column = want_column(own, NULL, f->error);
    *by = (ByLevel){.values = column ? convert(f, entry, own, column) : NULL};
    if (!by->values) return false;
    JSON_EACH(name, entry, "by") {
        const Want *want = want_at(f, name);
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
static bool add_new_levels(Frames *f, const json_t *entry, ByLevel *by) {
    Arena *arena = f->data->arena;
    bool has_new = false;
    JSON_EACH(name, entry, "by") {
        const Columns found = want_named(f->data->fitted, json_string_value(name))->found;
        has_new |= found.items[0] != want_named(f->data, json_string_value(name))->found.items[0];
    }
    const Want *own = want_named(f->data, text_at(entry, "column"));
    if (!has_new || !by->values->table || own->found.items[0]->table == by->values->table) return true;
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

static bool lay_over_levels(Frames *f, const json_t *entry, DataVariable *variable) {
    ByLevel by;
    const BmodData *fitted = f->data->fitted;
    if (!read_by_level(f, fitted ? fitted : f->data, entry, &by) ||
        (fitted && !add_new_levels(f, entry, &by)))
        return false;
    *variable = variable_of_column(text_at(entry, "name"), by.values);
    variable->rank = by.n_keys;
    for (int k = 0; k < by.n_keys; k++) variable->sizes[k] = by.keys[k].n_levels;
    return rows_by_level(f->data->arena, by.values, by.keys, by.n_keys, &variable->rows, f->error);
}

static const Frame *frame_at(const Frames *f, const json_t *entry, const char *key) {
    const json_t *index = json_object_get(entry, key);
    return index ? &f->frames.items[json_integer_value(index)] : NULL;
}

static bool lay_over_rows(Frames *f, const json_t *entry, const Frame *frame, DataVariable *variable) {
    f->source = frame->source;
    const Want *want = want_named(f->source, text_at(entry, "column"));
    const Column *column = want_column(want, frame->table, f->error);
    const Column *converted = column ? convert(f, entry, want, column) : NULL;
    if (!converted) return false;
    *variable = variable_of_column(text_at(entry, "name"), converted);
    variable->rank += !variable->rank;
    variable->rows = frame->rows;
    variable->sizes[0] = frame->rows.count;
    if (f->data->fitted) variable->with_gaps = column;
    return true;
}

static bool load_column(Frames *f, const json_t *entry) {
    Arena *arena = f->data->arena;
    const Frame *frame = frame_at(f, entry, "frame");
    DataVariable variable;
    if (frame ? !lay_over_rows(f, entry, frame, &variable) : !lay_over_levels(f, entry, &variable))
        return false;
    if (!check_literal_bounds(arena, &variable, entry, f->error)) return false;
    const Column *gaps = variable.with_gaps;
    if (gaps && complete_rows(arena, variable.rows, &gaps, 1).count < variable.rows.count)
        variable.column = column_filled(arena, variable.column, 1);
    variable.is_coded = true;
    define(f, variable);
    return true;
}

static bool load_level(Frames *f, const json_t *entry) {
    f->source = f->data;
    const Want *want = want_named(f->data, text_at(entry, "column"));
    int level = 0;
    if (!find_level(f, factor_levels(f, want), want->found.items[0], text_at(entry, "text"), &level))
        return false;
    define(f, variable_of_size(f->data->arena, text_at(entry, "name"), level + 1));
    return true;
}

/* A row's number in its file, its ordinal, or its position in a target. Both frames' rows ascend. */
static bool load_row_numbers(Frames *f, const json_t *entry) {
    Arena *arena = f->data->arena;
    const Frame *frame = frame_at(f, entry, "frame"), *target = frame_at(f, entry, "target");
    if (target && target->source != frame->source && target->table != frame->table)
        return bmod_fail(f->error, "the model takes a mean or the like of values that belong to the fitted "
                                   "rows, so it cannot predict other rows");
    Column *column = ARENA_NEW(arena, Column);
    *column = (Column){.name = text_at(entry, "name"),
                       .path = "the data",
                       .rank = 1,
                       .sizes = {frame->rows.count},
                       .count = frame->rows.count,
                       .cells = ARENA_ARRAY(arena, double, frame->rows.count)};
    int64_t (*const number_of)(const Table *, int64_t) =
        strcmp(text_at(entry, "as"), "ordinal") ? table_file_row : table_ordinal;
    int64_t position = 0;
    for (int64_t i = 0; i < column->count; i++) {
        const int64_t row = rows_at(frame->rows, i);
        const int64_t shown = frame->table ? number_of(frame->table, row) : 1;
        while (target && position < target->rows.count && rows_at(target->rows, position) < row) position++;
        if (target && (position == target->rows.count || rows_at(target->rows, position) != row))
            return bmod_fail(
                f->error, "%s, row %" PRId64 ": the model uses a value that is made from a missing outcome",
                frame->table ? frame->table->path : "the data", shown);
        column->cells[i] = (double)(target ? position + 1 : shown);
    }
    define(f, variable_of_column(column->name, column));
    return true;
}

static bool note_missing_outcomes(Frames *f, const Column *column) {
    const Rows kept = column->table->kept;
    const int64_t n_missing = kept.count - complete_rows(f->data->arena, kept, &column, 1).count;
    if (n_missing && n_missing == kept.count)
        return column_fail(column, -1, f->error, "every value is missing");
    if (n_missing)
        add_note(f->data,
                 "%s: the outcome %s is missing in %" PRId64 " of %" PRId64
                 " rows, which add%s nothing to the likelihood.",
                 column->path, text_shown(f->data->arena, column->name), n_missing, kept.count,
                 n_missing == 1 ? "s" : "");
    return true;
}

/* A fit keeps the columns themselves, from which every variable can be made again. */
static bool save_column(Frames *f, const Want *want, const Column *column) {
    Arena *arena = f->data->arena;
    if (column->table && !f->data->omits_outcomes && !note_missing_outcomes(f, column)) return false;
    if (column->texts.list.count && want->mode == READ_TEXT) {
        const TextSet *levels = levels_of(arena, &column, 1, f->error);
        column = levels ? column_coded(arena, column, levels) : NULL;
    } else {
        column = column_as_numbers(arena, column, NULL, f->error);
    }
    if (!column) return false;
    DataVariable variable = variable_of_column(want->name, column);
    variable.is_in_table = true;
    if (column->table) variable.rows = column->table->kept;
    variable.sizes[0] = variable.rows.count;
    LIST_PUSH(arena, f->data->saved, variable);
    return true;
}

static bool load_variable(Frames *f, const json_t *entry) {
    if (!strcmp(text_at(entry, "as"), "level")) return load_level(f, entry);
    return text_at(entry, "column") ? load_column(f, entry) : load_row_numbers(f, entry);
}

bool frames_load(BmodData *data, BmodError *error) {
    Frames f = {.data = data, .source = data, .error = error};
    f.levels =
        ARENA_ARRAY(data->arena, const TextSet *, json_array_size(json_object_get(data->schema, "factors")));
    JSON_EACH(entry, data->schema, "factors") {
        if (!load_factor(&f, entry, &f.levels[entry_index])) return false;
    }
    JSON_EACH(entry, data->schema, "frames") {
        if (!load_frame(&f, entry)) return false;
    }
    JSON_EACH(entry, data->schema, "variables") {
        if (!load_variable(&f, entry)) return false;
    }
    JSON_EACH(entry, data->schema, "columns") {
        const Want *want = want_named(data, text_at(entry, "name"));
        for (int i = 0; i < want->found.count && !want->is_stood_in && !data->fitted; i++)
            if (!save_column(&f, want, want->found.items[i])) return false;
    }
    return true;
}
