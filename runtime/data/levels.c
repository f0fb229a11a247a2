#include "runtime/data/levels.h"

#include "runtime/data/cells.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const char *text;
    double number;
    const Column *column; /* with `index`, where it first occurs */
    int64_t index;
} Level;

const char *cell_level(const Column *column, int64_t index, char buffer[CELL_TEXT_MAX]) {
    const double cell = column_cell(column, index);
    if (cell_text(cell) >= 0) return column->texts.list.items[cell_text(cell)];
    if (isnan(cell)) return NULL;
    cell_format(buffer, cell == 0 ? 0 : cell);
    return buffer;
}

static int lower(unsigned char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

static int compare_words(const void *a, const void *b) {
    const char *x = ((const Level *)a)->text, *y = ((const Level *)b)->text;
    while (*x && lower(*x) == lower(*y)) x++, y++;
    return lower(*x) - lower(*y);
}

static int compare_numbers(const void *a, const void *b) {
    const double x = ((const Level *)a)->number, y = ((const Level *)b)->number;
    return x == y ? compare_words(a, b) : (x > y) - (x < y);
}

static const char *place_beside(Arena *arena, const Level *level, const Level *other) {
    const Column *column = level->column;
    const char *row =
        arena_printf(arena, "row %" PRId64,
                     column->table ? table_file_row(column->table, level->index / column_width(column)) : 1);
    if (column == other->column) return row;
    return arena_printf(arena, "%s, %s, column %s", column->path, row, text_shown(arena, column->name));
}

/* Levels that look alike are more often one, typed in two ways, than two. */
static bool check_unlike(const Level *levels, int count, BmodError *error) {
    Arena *arena = arena_new();
    TextSet seen = {0};
    const Level **firsts = ARENA_ARRAY(arena, const Level *, count);
    bool ok = true;
    for (const Level *level = levels; ok && level < levels + count; level++) {
        const char *likeness = text_likeness(arena, level->text);
        const Level **first = &firsts[text_set_put(arena, &seen, likeness)];
        if (*first && !level->column->has_saved_levels)
            ok = column_fail(
                level->column, level->index, error,
                "the level %s differs only in %s from %s in %s. Spell them alike, or rename one",
                text_shown(arena, level->text),
                compare_words(*first, level) ? "case, spacing, punctuation or the form of a letter" : "case",
                text_shown(arena, (*first)->text), place_beside(arena, *first, level));
        *first = level;
    }
    arena_free(arena);
    return ok;
}

/* Those that the columns list come first, in that order. */
static const TextSet *in_stated_order(Arena *arena, const TextSet *sorted, const Column *const *columns,
                                      int n_columns) {
    TextSet *ordered = ARENA_NEW(arena, TextSet);
    for (int c = 0; c < n_columns; c++) {
        for (int i = 0; i < columns[c]->order.list.count; i++) {
            const int level = level_of_text(sorted, columns[c]->order.list.items[i]);
            if (level >= 0) text_set_put(arena, ordered, sorted->list.items[level]);
        }
    }
    if (!ordered->list.count) return sorted;
    for (int i = 0; i < sorted->list.count; i++) text_set_put(arena, ordered, sorted->list.items[i]);
    return ordered;
}

const TextSet *levels_of(Arena *arena, const Column *const *columns, int n_columns, BmodError *error) {
    TextSet seen = {0};
    LIST(Level) levels = {0};
    bool is_numeric = true;
    for (int c = 0; c < n_columns; c++) {
        const Column *column = columns[c];
        const Rows rows = column->rank == 1 ? column->table->kept : (Rows){column->count, NULL};
        for (int64_t i = 0; i < rows.count; i++) {
            char buffer[CELL_TEXT_MAX];
            const char *text = cell_level(column, rows_at(rows, i), buffer);
            if (!text || text_set_put(arena, &seen, text) < levels.count) continue;
            Level level = {seen.list.items[levels.count], 0, column, rows_at(rows, i)};
            is_numeric = is_numeric && text_number(text, &level.number);
            LIST_PUSH(arena, levels, level);
        }
    }
    if (!check_unlike(levels.items, levels.count, error)) return NULL;
    if (levels.count)
        qsort(levels.items, (size_t)levels.count, sizeof(Level),
              is_numeric ? compare_numbers : compare_words);
    TextSet *sorted = ARENA_NEW(arena, TextSet);
    for (int i = 0; i < levels.count; i++) text_set_put(arena, sorted, levels.items[i].text);
    return in_stated_order(arena, sorted, columns, n_columns);
}

int level_of_cell(const TextSet *levels, const Column *column, int64_t index) {
    char buffer[CELL_TEXT_MAX];
    const char *text = cell_level(column, index, buffer);
    return text ? text_set_find(levels, text) : -1;
}

int level_of_text(const TextSet *levels, const char *text) {
    int level = text_set_find(levels, text);
    if (level >= 0) return level;
    Arena *arena = arena_new();
    double number = 0;
    char buffer[CELL_TEXT_MAX];
    const bool is_number = text_number(text, &number);
    if (is_number) cell_format(buffer, number);
    level = text_set_find(levels, is_number ? buffer : text_composed(arena, text));
    arena_free(arena);
    return level;
}

const Column *column_coded(Arena *arena, const Column *column, const TextSet *levels) {
    Column *coded = arena_copy(arena, column, 1, sizeof *column);
    coded->texts = *levels;
    coded->cells = ARENA_ARRAY(arena, double, column->count);
    for (int64_t i = 0; i < column->count; i++) {
        const int level = level_of_cell(levels, column, i);
        coded->cells[i] = level < 0 ? NAN : cell_of_text(level);
    }
    return coded;
}

/* -1 if a code is out of range, which the model reports. */
static int64_t combination_of(const Key *keys, int n_keys, int64_t row) {
    int64_t combination = 0;
    for (int k = 0; k < n_keys; k++) {
        const double code = cell_number(column_cell(keys[k].codes, row));
        if (!(code >= 1 && code <= (double)keys[k].n_levels)) return -1;
        combination = combination * keys[k].n_levels + (int64_t)code - 1;
    }
    return combination;
}

static const char *combination_shown(Arena *arena, const Key *keys, int n_keys, int64_t combination) {
    const char *text = "";
    for (int k = n_keys - 1; k >= 0; k--) {
        const int64_t level = combination % keys[k].n_levels;
        combination /= keys[k].n_levels;
        text = arena_printf(arena, "%s%s is %s%s", k ? " and " : "", text_shown(arena, keys[k].codes->name),
                            keys[k].levels ? text_shown(arena, keys[k].levels->list.items[level])
                                           : arena_printf(arena, "%" PRId64, level + 1),
                            text);
    }
    return text;
}

/* The first place in the row where it differs from `other`, or -1. */
static int64_t first_difference(const Column *column, int64_t row, int64_t other) {
    const int64_t width = column_width(column);
    for (int64_t k = 0; k < width; k++) {
        const double a = column_cell(column, row * width + k), b = column_cell(column, other * width + k);
        if (isnan(a) ? !isnan(b) || cell_text(a) != cell_text(b) : a != b) return k;
    }
    return -1;
}

bool rows_by_level(Arena *arena, const Column *column, const Key *keys, int n_keys, Rows *rows,
                   BmodError *error) {
    int64_t count = 1;
    for (int k = 0; k < n_keys; k++)
        if (__builtin_mul_overflow(count, keys[k].n_levels, &count) || count > INT32_MAX)
            return column_fail(column, -1, error, "its factors have too many combinations of levels");
    *rows = (Rows){count, NULL};
    if (!column->table) return true;
    /* With more combinations than rows, one of the first is absent, and the others need no room. */
    if (count > column->table->kept.count) count = column->table->kept.count + 1;
    int64_t *first = ARENA_ARRAY(arena, int64_t, count);
    memset(first, -1, (size_t)count * sizeof *first);
    const int64_t width = column_width(column);
    for (int64_t i = 0; i < column->table->kept.count; i++) {
        const int64_t row = rows_at(column->table->kept, i);
        const int64_t at = combination_of(keys, n_keys, row);
        if (at < 0 || at >= count) continue;
        if (first[at] < 0) first[at] = row;
        const int64_t k = first_difference(column, row, first[at]);
        if (k < 0) continue;
        return column_fail(
            column, row * width + k, error,
            "%s differs from %s in row %" PRId64 ", but the model needs one value %s%s",
            cell_shown(arena, column, row * width + k), cell_shown(arena, column, first[at] * width + k),
            table_file_row(column->table, first[at]), n_keys ? "for all rows where " : "for all rows",
            combination_shown(arena, keys, n_keys, at));
    }
    for (int64_t at = 0; at < count; at++)
        if (first[at] < 0)
            return column_fail(column, -1, error, "the model needs a value%s%s, but there is no such row",
                               n_keys ? " where " : "", combination_shown(arena, keys, n_keys, at));
    rows->items = first;
    return true;
}
