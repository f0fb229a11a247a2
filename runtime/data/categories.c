/* Columns whose texts stand for the numbers of categories. */
#include "runtime/data/cells.h"
#include "runtime/data/frames.h"

enum { LEVELS_SHOWN = 10 };

bool column_is_categories(const SchemaColumn *entry, const Column *column) {
    return entry && (entry->levels.count || (entry->categories && column_is_labels(column)));
}

static const char *numbering_shown(Arena *arena, const TextSet *levels) {
    BmodWords words = {0};
    for (int i = 0; i < levels->list.count && i < LEVELS_SHOWN; i++)
        LIST_PUSH(arena, words,
                  arena_printf(arena, "%d is %s", i + 1, text_shown(arena, levels->list.items[i])));
    if (levels->list.count > LEVELS_SHOWN) LIST_PUSH(arena, words, "...");
    return bmod_join(arena, &words, ", ");
}

static const TextSet *listed_levels(Arena *arena, const SchemaColumn *entry) {
    TextSet *levels = ARENA_NEW(arena, TextSet);
    LIST_EACH (level, entry->levels) text_set_put(arena, levels, *level);
    return levels;
}

/* New rows keep the numbers of the fit. */
static const TextSet *found_levels(Frames *f, const SchemaColumn *entry, const Column *column) {
    Arena *arena = f->data->arena;
    const Want *fitted = f->data->fitted ? want_named(f->data->fitted, entry->name) : NULL;
    if (fitted && !fitted->is_stood_in) column = fitted->found.items[0];
    const TextSet *levels = levels_of(arena, &column, 1, f->error);
    if (!levels || f->data->fitted) return levels;
    if (entry->categories == CATEGORIES_ORDINAL && !column->order.list.count) {
        column_fail(
            column, -1, f->error,
            "nothing tells the order of these texts. List them in the model from lowest to highest, as in "
            "`levels(%s) = {\"low\", \"high\"};`",
            entry->name);
        return NULL;
    }
    const char *note = arena_printf(arena, "in %s, %s.", entry->name, numbering_shown(arena, levels));
    if (!bmod_has_word(&(BmodWords){f->data->notes.items, f->data->notes.count}, note))
        add_note(f->data, "%s", note);
    return levels;
}

const Column *column_as_categories(Frames *f, const SchemaColumn *entry, const Column *column) {
    Arena *arena = f->data->arena;
    const TextSet *levels =
        entry->levels.count ? listed_levels(arena, entry) : found_levels(f, entry, column);
    const Rows rows = column->table ? column->table->kept : (Rows){1, NULL};
    for (int64_t i = 0; levels && i < rows.count; i++) {
        const int64_t row = rows_at(rows, i);
        if (cell_is_missing(column_cell(column, row)) || level_of_cell(levels, column, row) >= 0) continue;
        column_fail(column, row, f->error, "%s is none of the categories, of which %s",
                    cell_shown(arena, column, row), numbering_shown(arena, levels));
        return NULL;
    }
    return levels ? column_coded(arena, column, levels) : NULL;
}

BmodWords bmod_data_categories(const BmodData *data, const char *variable) {
    const SchemaVariable *entry = schema_variable(data->schema, variable);
    const DataVariable *values = variable_named(data, variable);
    if (!entry || entry->as != AS_NUMBER || !values) return (BmodWords){0};
    if (values->column->texts.list.count || !data->fitted)
        return (BmodWords){values->column->texts.list.items, values->column->texts.list.count};
    /* New rows may lack the column. */
    LIST_EACH (other, data->fitted->schema->variables)
        if (other->as == AS_NUMBER && bmod_same_word(other->column, entry->column))
            return bmod_data_categories(data->fitted, other->name);
    return (BmodWords){0};
}
