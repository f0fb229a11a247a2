/* The levels of a factor that a lag counts back in, as `year` of level[year - 1]. */
#include "runtime/data/cells.h"
#include "runtime/data/frames.h"

#include <inttypes.h>

/* Times that no row has are levels too. Far more of them than of the others are more likely dates or a slip.
 */
enum { MOST_FILLED_PER_LEVEL = 20, MOST_FILLED_ANYWAY = 200 };

static const Column *find_level(Columns columns, const char *level, int64_t *index) {
    LIST_EACH (column, columns) {
        for (*index = 0; *index < (*column)->count; ++*index) {
            char buffer[CELL_TEXT_MAX];
            if (bmod_same_word(cell_level(*column, *index, buffer), level)) return *column;
        }
    }
    return columns.items[0];
}

static const TextSet *fail_at_level(const Frames *f, Columns columns, const char *level, const char *fault) {
    int64_t index = -1;
    const Column *column = find_level(columns, level, &index);
    column_fail(column, index, f->error, "%s %s", text_shown(f->data->arena, level), fault);
    return NULL;
}

static void note_gap(Frames *f, Columns columns, const char *level, double before) {
    int64_t index = -1;
    const Column *column = find_level(columns, level, &index);
    if (!f->data->fitted && column->table)
        add_note(f->data,
                 "%s, row %" PRId64
                 ": %s jumps from %.0f to %s. Each time that no row has is a level of the series too.",
                 column->path, table_file_row(column->table, index), text_shown(f->data->arena, column->name),
                 before, level);
}

const TextSet *levels_of_series(Frames *f, const SchemaFactor *entry, Columns columns, const TextSet *found) {
    Arena *arena = f->data->arena;
    const Labels *fitted = f->data->fitted ? data_labels_of(f->data->fitted, entry->size) : NULL;
    if (fitted && !bmod_same_word(fitted->texts[0], found->list.items[0]))
        return fail_at_level(f, columns, found->list.items[0],
                             "lies before the first fitted time, and a series is only predicted forwards");
    TextSet *levels = ARENA_NEW(arena, TextSet);
    const int most = MOST_FILLED_ANYWAY + MOST_FILLED_PER_LEVEL * found->list.count;
    double last = NAN;
    bool has_gap = false;
    LIST_EACH (level, found->list) {
        double time = 0;
        if (!text_number(*level, &time) || time != floor(time) || time <= last)
            return fail_at_level(
                f, columns, *level,
                "is no whole number after the time before it, but a lag goes back in steps of 1");
        if (levels->list.count + (time - last) > most)
            return fail_at_level(f, columns, *level,
                                 "is far from the time before it. Number the times in steps of 1");
        if (time > last + 1 && !has_gap) note_gap(f, columns, *level, last);
        has_gap |= time > last + 1;
        for (int step = 1; last + step < time; step++)
            text_set_put(arena, levels, arena_printf(arena, "%.0f", last + step));
        text_set_put(arena, levels, *level);
        last = time;
    }
    return levels;
}
