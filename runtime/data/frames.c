/* The short form's data: each statement's rows, and each factor's levels. */
#include "runtime/data/frames.h"

#include "runtime/data/cells.h"

#include <inttypes.h>

void frames_want(BmodData *data) {
    LIST_EACH (entry, data->schema->columns) {
        const char *name = entry->name;
        if (!want_named(data, name)) want_add(data, name, entry->is_text ? READ_TEXT : READ_NUMBERS);
    }
}

Want *want_add_row(BmodData *data) {
    Want *want = want_add(data, "row", READ_NUMBERS);
    want->header = "";
    want->is_row = want->is_exact = true;
    return want;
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
    LIST_EACH (entry, data->schema->columns) {
        const Want *want = want_named(data, entry->name);
        if (!want->found.count) return want_fail_absent(data, want, entry->hint, error);
        for (int i = 0; i < want->found.count && !want->is_stood_in; i++) {
            const Column *column = want->found.items[i];
            if (column->rank > 1)
                return column_fail(
                    column, -1, error,
                    "it has %d dimensions, but the model uses it as a column. Declare its type, "
                    "as in `data matrix %s;`",
                    column->rank, want->name);
            const bool may_lack =
                (data->fitted ? entry->is_observed
                              : (entry->is_outcome || entry->is_imputed) && column->table) ||
                entry->only_qualifies;
            if (!may_lack) LIST_PUSH(data->arena, *required, column);
        }
    }
    return true;
}

void add_columns_named(const Frames *f, const char *name, Columns *columns) {
    for (const BmodData *data = f->data; data; data = data->fitted) {
        const Columns found = want_named(data, name)->found;
        for (int i = 0; i < found.count; i++) LIST_PUSH(f->data->arena, *columns, found.items[i]);
    }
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

static bool load_factor(Frames *f, const SchemaFactor *entry, const TextSet **levels) {
    Arena *arena = f->data->arena;
    Columns columns = {0};
    LIST_EACH (name, entry->columns) add_columns_named(f, *name, &columns);
    *levels = levels_of(arena, columns.items, columns.count, f->error);
    if (*levels && entry->is_series && (*levels)->list.count)
        *levels = levels_of_series(f, entry, columns, *levels);
    if (!*levels) return false;
    if (columns.count) note_stray_level(f, columns.items[0], *levels);
    const char *size = entry->size;
    define(f, variable_of_size(arena, size, (*levels)->list.count));
    LIST_PUSH(arena, f->data->labels, ((Labels){size, (*levels)->list.items, (*levels)->list.count}));
    LIST_EACH (name, entry->squares)
        if (!square_load(f, *name, *levels)) return false;
    return true;
}

static bool fail_two_tables(const Frames *f, const Column *a, const Column *b, const char *place) {
    return bmod_fail(f->error,
                     "%s uses %s (%s, %" PRId64 " rows) and %s (%s, %" PRId64
                     " rows) row by row, but they are "
                     "not in one table",
                     place, text_shown(f->data->arena, a->name), a->path, a->table->n_rows,
                     text_shown(f->data->arena, b->name), b->path, b->table->n_rows);
}

const Column *column_beside(const Frames *f, const Want *want, const Column *anchor, const char *place) {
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
static const Column *group_anchor(const Frames *f, int group) {
    LIST_EACH (entry, f->data->schema->frames) {
        if (entry->group != group) continue;
        LIST_EACH (name, entry->columns) {
            const Columns *found = &want_named(f->source, *name)->found;
            if (found->count == 1 && found->items[0]->table) return found->items[0];
        }
    }
    return NULL;
}

/* Rows that no column ties to a table, as in sum(n) of a single value, are those of the only table. */
static bool find_only_table(const Frames *f, const char *place, const Column **anchor) {
    LIST_EACH (entry, f->data->schema->columns) {
        const Columns *found = &want_named(f->source, entry->name)->found;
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
static void label_rows(Frames *f, const char *size, FrameRows frame) {
    if (!frame.table || (!frame.rows.items && !frame.table->ordinals)) return;
    const char **texts = ARENA_ARRAY(f->data->arena, const char *, frame.rows.count);
    for (int64_t i = 0; i < frame.rows.count; i++) {
        char text[CELL_TEXT_MAX];
        const char *end = cell_format(text, (double)table_ordinal(frame.table, rows_at(frame.rows, i)));
        texts[i] = arena_strndup(f->data->arena, text, (size_t)(end - text));
    }
    LIST_PUSH(f->data->arena, f->data->labels, ((Labels){size, texts, frame.rows.count}));
}

const Labels *data_labels_of(const BmodData *data, const char *size) {
    for (int i = 0; i < data->labels.count; i++)
        if (bmod_same_word(data->labels.items[i].size, size)) return &data->labels.items[i];
    return NULL;
}

const char *data_label_at(const BmodData *data, const char *size, int64_t index) {
    const Labels *labels = data_labels_of(data, size);
    return labels && index >= 0 && index < labels->count ? labels->texts[index] : NULL;
}

bool data_adds_levels(const BmodData *data, const char *size) {
    return data->fitted && data_labels_of(data, size)->count > data_labels_of(data->fitted, size)->count;
}

static bool load_frame_of_new_levels(Frames *f, const SchemaFrame *entry) {
    BmodData *data = f->data;
    bool has_rows = false;
    LIST_EACH (size, entry->new_levels_of) has_rows |= data_adds_levels(data, *size);
    FrameRows frame = {has_rows ? data->predicted : NULL, {has_rows, NULL}, .source = data};
    if (frame.table) frame.rows = frame.table->kept;
    LIST_EACH (name, entry->columns) {
        const Want *want = want_named(data, *name);
        const Column *column = want->found.items[0];
        if (has_rows && (want->is_stood_in || (column->table && column->table != frame.table)))
            return want_fail_absent(data, want, NULL, f->error);
        frame.rows = complete_rows(data->arena, frame.rows, &column, 1);
    }
    LIST_PUSH(data->arena, f->frames, frame);
    define(f, variable_of_size(data->arena, entry->size, frame.rows.count));
    return true;
}

static bool keep_rows_with_lags(Frames *f, FrameRows *frame) {
    const bool *is_usable = rows_with_lags(f, f->frames.count, frame);
    int64_t *kept = ARENA_ARRAY(f->data->arena, int64_t, frame->rows.count + 1), count = 0;
    for (int64_t i = 0; is_usable && i < frame->rows.count; i++)
        if (is_usable[rows_at(frame->rows, i)]) kept[count++] = rows_at(frame->rows, i);
    frame->rows = (Rows){count, kept};
    return is_usable;
}

/* Leaves the rows that the kind of frame has. */
static bool narrow_frame(Frames *f, const SchemaFrame *entry, FrameRows *frame) {
    if (f->data->omits_outcomes && entry->observes) frame->rows = (Rows){0};
    if (entry->lacks) {
        const Column *column = want_column(want_named(frame->source, entry->lacks), frame->table, f->error);
        if (!column) return false;
        frame->rows =
            rows_lacking(f->data->arena, has_imputed_cells(f, column) ? frame->rows : (Rows){0}, column);
    }
    if (entry->reduces && schema_laid_out(f->data->schema, entry, AS_HAS_EARLIER, NULL))
        return keep_rows_with_lags(f, frame);
    return !entry->is_distinct || frame_keep_distinct(f, entry, frame);
}

static bool load_frame(Frames *f, const SchemaFrame *entry) {
    if (entry->new_levels_of.count) return load_frame_of_new_levels(f, entry);
    Arena *arena = f->data->arena;
    const bool predicts = f->data->fitted && schema_predicts(f->data->schema, entry);
    f->source = f->data->fitted && !predicts ? f->data->fitted : f->data;
    const char *place = arena_printf(arena, "line %d of the model", entry->line);
    const Column *anchor = group_anchor(f, entry->group);
    if (!anchor && entry->counts_rows && !find_only_table(f, place, &anchor)) return false;
    Columns columns = {0};
    LIST_EACH (name, entry->columns) {
        const Want *want = want_named(f->source, *name);
        if (want->is_stood_in && entry->reduces) return want_fail_absent(f->source, want, NULL, f->error);
        const Column *column = column_beside(f, want, anchor, place);
        if (!column) return false;
        LIST_PUSH(arena, columns, column);
    }
    FrameRows frame = {anchor     ? anchor->table
                       : predicts ? f->data->predicted
                                  : NULL,
                       {1, NULL},
                       .source = f->source};
    if (frame.table)
        frame.rows = complete_rows(arena, frame.table->kept, columns.items, predicts ? 0 : columns.count);
    if (!narrow_frame(f, entry, &frame)) return false;
    LIST_PUSH(arena, f->frames, frame);
    define(f, variable_of_size(arena, entry->size,
                               frame.rows.count + (frame.more ? frame.more->rows.count : 0)));
    if (entry->is_labelled) label_rows(f, entry->size, frame);
    return true;
}

static bool note_missing_outcomes(Frames *f, const SchemaColumn *entry, const Column *column) {
    if (entry->is_optional) return true;
    const Rows kept = column->table->kept;
    const int64_t n_missing = kept.count - complete_rows(f->data->arena, kept, &column, 1).count;
    if (n_missing && n_missing == kept.count)
        return column_fail(column, -1, f->error, "every value is missing");
    if (n_missing && entry->is_imputed)
        add_note(f->data, "%s: %s is missing in %" PRId64 " of %" PRId64 " rows, and is imputed there.",
                 column->path, text_shown(f->data->arena, column->name), n_missing, kept.count);
    else if (n_missing)
        add_note(f->data,
                 "%s: %s%s is missing in %" PRId64 " of %" PRId64
                 " rows, which add%s nothing to the likelihood.",
                 column->path, entry->only_qualifies ? "" : "the outcome ",
                 text_shown(f->data->arena, column->name), n_missing, kept.count, n_missing == 1 ? "s" : "");
    return true;
}

/* A fit keeps the columns themselves, from which every variable can be made again. */
static bool save_column(Frames *f, const Want *want, const Column *column) {
    Arena *arena = f->data->arena;
    const SchemaColumn *entry = schema_column(f->data->schema, want->name);
    if (column->table && !f->data->omits_outcomes && !note_missing_outcomes(f, entry, column)) return false;
    if (column->texts.list.count && (want->mode == READ_TEXT || column_is_categories(entry, column))) {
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

/* Where the likelihood uses `row` as a number, that is a predictor like any column. */
static void offer_row(Frames *f) {
    BmodData *data = f->data;
    if (!f->frames.count) return;
    LIST_EACH (entry, data->schema->variables) {
        if (entry->as != AS_ORDINAL || want_named(data, "row")) continue;
        const Table *table = f->frames.items[entry->frame].table;
        if (!table || !schema_predicts(data->schema, schema_frame_of(data->schema, entry))) continue;
        Column *column = ARENA_NEW(data->arena, Column);
        *column = (Column){"row",
                           table->path,
                           (Table *)table,
                           1,
                           {table->n_rows},
                           table->n_rows,
                           .cells = ARENA_ARRAY(data->arena, double, table->n_rows)};
        for (int64_t i = 0; i < table->n_rows; i++) column->cells[i] = (double)table_ordinal(table, i);
        Want *want = want_add_row(data);
        LIST_PUSH(data->arena, want->found, column);
    }
}

bool frames_load(BmodData *data, BmodError *error) {
    Frames f = {.data = data, .source = data, .error = error};
    f.levels = ARENA_ARRAY(data->arena, const TextSet *, data->schema->factors.count);
    LIST_EACH (entry, data->schema->factors) {
        if (!load_factor(&f, entry, &f.levels[entry - data->schema->factors.items])) return false;
    }
    LIST_EACH (entry, data->schema->frames) {
        if (!load_frame(&f, entry)) return false;
    }
    LIST_EACH (entry, data->schema->variables) {
        if (!lay_out_variable(&f, entry)) return false;
    }
    LIST_EACH (entry, data->schema->columns) {
        const Want *want = want_named(data, entry->name);
        for (int i = 0; i < want->found.count && !want->is_stood_in && !data->fitted; i++)
            if (!save_column(&f, want, want->found.items[i])) return false;
    }
    if (!data->fitted) offer_row(&f);
    return true;
}
