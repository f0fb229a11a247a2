#include "analysis/study/new_values.h"

#include "runtime/data/cells.h"
#include "runtime/data/levels.h"
#include "runtime/data/record.h"

#include <strings.h>

/* Texts that are numbers, found by their value. Of two with one value, the later is kept. */
typedef struct {
    TextSet values;
    LIST(const char *) texts;
} ByValue;

static void add_by_value(Arena *arena, ByValue *all, const char *text) {
    char plain[CELL_TEXT_MAX];
    double value = 0;
    if (!text_number(text, &value)) return;
    const int at = text_set_add(arena, &all->values, plain, (size_t)(cell_format(plain, value + 0) - plain));
    if (at == all->texts.count) LIST_PUSH(arena, all->texts, text);
    all->texts.items[at] = text;
}

static ByValue by_value(Arena *arena, const TextSet *texts) {
    ByValue all = {0};
    for (int i = 0; i < texts->list.count; i++) add_by_value(arena, &all, texts->list.items[i]);
    return all;
}

static const char *find_by_value(const ByValue *all, double value) {
    char plain[CELL_TEXT_MAX];
    cell_format(plain, value + 0);
    const int at = text_set_find(&all->values, plain);
    return at >= 0 && at < all->texts.count ? all->texts.items[at] : NULL;
}

typedef struct {
    BmodData *data;
    FittedLevels fitted;
    ByValue levels, spellings; /* of the fit, as it keeps them and as its files had them */
    bool are_words, are_yes_no;
    BmodError *error;
} Matching;

static const char *fail_alike(const Matching *m, const Column *column, int64_t index, const char *text,
                              const char *fitted) {
    column_fail(column, index, m->error,
                "the level %s differs only in spelling from %s in the fitted data. Spell them alike, or "
                "rename one",
                text_shown(m->data->arena, text), text_shown(m->data->arena, fitted));
    return NULL;
}

/* The level that a cell stands for, or NULL on failure. `spelling` is NULL if the file had a bare number. */
static const char *level_meant(const Matching *m, const Column *column, int64_t index, const char *text,
                               const char *spelling) {
    const TextSet *levels = m->fitted.levels;
    if (m->are_words && text_set_find(levels, spelling ? spelling : text) >= 0)
        return spelling ? spelling : text;
    double value = 0;
    const bool is_number = text_number(text, &value);
    for (int i = 0; m->are_yes_no && m->fitted.may_add && i < levels->list.count; i++)
        if (yes_no_value(levels->list.items[i]) == (is_number ? value : yes_no_value(text)))
            return fail_alike(m, column, index, text, levels->list.items[i]);
    const char *level = is_number ? find_by_value(&m->levels, value) : NULL;
    if (!level) return m->are_words && spelling ? spelling : text;
    const char *fitted = find_by_value(&m->spellings, value);
    if (!spelling || !(m->are_words || m->fitted.has_spellings) ||
        spellings_are_one_level(spelling, fitted, value))
        return level;
    if (m->fitted.may_add) return fail_alike(m, column, index, spelling, fitted);
    add_note(m->data, "%s: the level %s of %s is taken for the fitted %s.", column->path,
             text_shown(m->data->arena, spelling), text_shown(m->data->arena, column->name),
             text_shown(m->data->arena, fitted));
    return level;
}

static const Column *respelt(const Matching *m, const Column *column) {
    Arena *arena = m->data->arena;
    const ByValue spellings = by_value(arena, &column->spellings);
    Column *copy = arena_copy(arena, column, 1, sizeof *column);
    copy->texts = (TextSet){0};
    copy->cells = ARENA_ARRAY(arena, double, column->count);
    TextSet seen = {0};
    double *cells = ARENA_ARRAY(arena, double, column->count); /* for each text seen */
    bool differs = false;
    for (int64_t i = 0; i < column->count; i++) {
        char buffer[CELL_TEXT_MAX];
        const char *text = cell_level(column, i, buffer);
        const int n_seen = seen.list.count;
        const int at = text ? text_set_put(arena, &seen, text) : -1;
        if (text && at == n_seen) {
            const double cell = column_cell(column, i);
            const char *level =
                level_meant(m, column, i, text, isnan(cell) ? text : find_by_value(&spellings, cell));
            if (!level) return NULL;
            differs |= strcmp(level, text) != 0;
            cells[at] = cell_of_text(text_set_put(arena, &copy->texts, level));
        }
        copy->cells[i] = text ? cells[at] : NAN;
    }
    return differs ? copy : column;
}

bool new_values_match_levels(BmodData *data, Want *want, FittedLevels fitted, BmodError *error) {
    Arena *arena = data->arena;
    Matching m = {data,
                  fitted,
                  by_value(arena, fitted.levels),
                  by_value(arena, fitted.levels),
                  .are_yes_no = true,
                  .error = error};
    const TextSet *record = &data->fitted->record;
    Columns all = {0};
    for (int c = 0; c < fitted.columns.count; c++) {
        const Column *column = fitted.columns.items[c];
        m.are_words |= column->texts.list.count > 0;
        m.are_yes_no &= column_is_yes_no(column);
        for (int i = 0; i < record->list.count; i++) {
            const char *spelling = record_entry(record->list.items[i], "spelling", column->name);
            if (spelling) add_by_value(arena, &m.spellings, spelling);
        }
        LIST_PUSH(arena, all, column);
    }
    for (int i = 0; i < want->found.count; i++) {
        want->found.items[i] = respelt(&m, want->found.items[i]);
        if (!want->found.items[i]) return false;
        LIST_PUSH(arena, all, want->found.items[i]);
    }
    /* With the fitted columns first, a level that looks like one of theirs is the one that is blamed. */
    return levels_of(arena, all.items, all.count, error);
}

static double largest_size(const Column *column) {
    double largest = 0;
    for (int64_t i = 0; i < column->count; i++) largest = fmax(largest, fabs(column_cell(column, i)));
    return largest;
}

/* A bare number is in the fit's unit. But 30 may be meant as 30%, where that was read as 0.3. */
static bool check_unit(const BmodData *data, const Want *want, const Column *column, BmodError *error) {
    const Want *fitted = want_named(data->fitted, want->name);
    const Column *now = want_numbers(data, want, column);
    if (!now || now->parts.count || !fitted || !fitted->found.count || column == fitted->found.items[0])
        return true;
    const char *recorded = record_value(data->fitted, "unit", want->name);
    const char *unit = now->written.example ? now->written.unit : "", *before = recorded ? recorded : "";
    if (!strcasecmp(unit, before)) return true;
    if (*unit && *before)
        return column_fail(column, -1, error, "it is in %s, but the fitted values were in %s. Convert it",
                           text_shown(data->arena, unit), text_shown(data->arena, before));
    const double largest = largest_size(fitted->found.items[0]);
    if (!strcmp(unit, "%") && largest > 1)
        return column_fail(column, -1, error,
                           "percentages are read as fractions, but the fitted values were plain numbers up "
                           "to %.6g. Write the numbers alone, on that scale",
                           largest);
    if (!strcmp(before, "%") && largest_size(now) > fmax(1, 2 * largest))
        return column_fail(column, -1, error,
                           "the fitted values were percentages, which are read as fractions, but these go up "
                           "to %.6g. Write them with %% too",
                           largest_size(now));
    return true;
}

bool new_values_check_units(const BmodData *data, BmodError *error) {
    for (int i = 0; i < data->wants.count; i++) {
        const Want *want = data->wants.items[i];
        for (int k = 0; k < want->found.count; k++)
            if (!check_unit(data, want, want->found.items[k], error)) return false;
    }
    return true;
}
