/* The short form's data: each statement's rows, each factor's levels, and the columns laid out over them. */
#include "runtime/data/cells.h"
#include "runtime/data/levels.h"
#include "runtime/data/loader.h"
#include "support/suggest.h"

#include <inttypes.h>

typedef struct {
    Table *table; /* NULL where every column is a single value: then there is one row */
    Rows rows;
} Frame;

typedef struct {
    BmodData *data;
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

bool frames_list_required(const BmodData *data, Columns *required, BmodError *error) {
    JSON_EACH(entry, data->schema, "columns") {
        const Want *want = want_named(data, text_at(entry, "name"));
        if (!want->found.count) return want_fail_absent(data, want, text_at(entry, "hint"), error);
        for (int i = 0; i < want->found.count; i++) {
            const Column *column = want->found.items[i];
            if (column->rank > 1)
                return column_fail(
                    column, -1, error,
                    "it has %d dimensions, but the model uses it as a column. Declare its type, "
                    "as in `data matrix %s;`",
                    column->rank, want->name);
            if (!flag_at(entry, "outcome") || !column->table) LIST_PUSH(data->arena, *required, column);
        }
    }
    return true;
}

static const Want *want_at(const Frames *f, const json_t *name) {
    return want_named(f->data, json_string_value(name));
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
    JSON_EACH(name, entry, "columns") {
        const Want *want = want_at(f, name);
        for (int i = 0; i < want->found.count; i++) LIST_PUSH(arena, columns, want->found.items[i]);
    }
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
        const Columns *found = &want_named(f->data, text_at(entry, "name"))->found;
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

static bool load_frame(Frames *f, const json_t *entry) {
    Arena *arena = f->data->arena;
    const char *place =
        arena_printf(arena, "line %d of the model", (int)json_integer_value(json_object_get(entry, "line")));
    const Column *anchor = group_anchor(f, json_object_get(entry, "group"));
    if (!anchor && flag_at(entry, "counts_rows") && !find_only_table(f, place, &anchor)) return false;
    Columns columns = {0};
    JSON_EACH(name, entry, "columns") {
        const Column *column = column_beside(f, want_at(f, name), anchor, place);
        if (!column) return false;
        LIST_PUSH(arena, columns, column);
    }
    Frame frame = {anchor ? anchor->table : NULL, {1, NULL}};
    if (frame.table) frame.rows = complete_rows(arena, frame.table->kept, columns.items, columns.count);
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
    const TextSet *levels = levels_of(arena, want->found.items, want->found.count, f->error);
    int level = 0;
    if (!levels || !find_level(f, levels, column, text, &level)) return NULL;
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

static bool lay_over_levels(Frames *f, const json_t *entry, const Column *column, DataVariable *variable) {
    Arena *arena = f->data->arena;
    Key keys[DATA_MAX_RANK];
    int n_keys = 0;
    JSON_EACH(name, entry, "by") {
        const Want *want = want_at(f, name);
        const TextSet *levels = factor_levels(f, want);
        const Column *codes =
            column->table ? column_beside(f, want, column, "the model") : want->found.items[0];
        if (!codes) return false;
        variable->sizes[n_keys] = levels->list.count;
        keys[n_keys++] = (Key){column_coded(arena, codes, levels), levels, levels->list.count};
    }
    variable->rank = n_keys;
    return rows_by_level(arena, variable->column, keys, n_keys, &variable->rows, f->error);
}

static const Frame *frame_at(const Frames *f, const json_t *entry, const char *key) {
    const json_t *index = json_object_get(entry, key);
    return index ? &f->frames.items[json_integer_value(index)] : NULL;
}

static bool load_column(Frames *f, const json_t *entry) {
    const Frame *frame = frame_at(f, entry, "frame");
    const Want *want = want_named(f->data, text_at(entry, "column"));
    const Column *column = want_column(want, frame ? frame->table : NULL, f->error);
    const Column *converted = column ? convert(f, entry, want, column) : NULL;
    if (!converted) return false;
    DataVariable variable = variable_of_column(text_at(entry, "name"), converted);
    variable.is_coded = true;
    if (frame) {
        variable.rank += !variable.rank;
        variable.rows = frame->rows;
        variable.sizes[0] = frame->rows.count;
    } else if (!lay_over_levels(f, entry, column, &variable)) {
        return false;
    }
    define(f, variable);
    return check_literal_bounds(f->data->arena, &variable, entry, f->error);
}

static bool load_level(Frames *f, const json_t *entry) {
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
    if (column->table && !note_missing_outcomes(f, column)) return false;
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
    Frames f = {.data = data, .error = error};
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
        for (int i = 0; i < want->found.count; i++)
            if (!save_column(&f, want, want->found.items[i])) return false;
    }
    return true;
}
