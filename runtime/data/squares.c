/* Matrices over a factor's levels. One comes from a CSV file that is named after it, and that names its rows
 * or its columns; or from JSON or memory, in the order of the levels. */
#include "runtime/data/cells.h"
#include "runtime/data/frames.h"

/* Files keep six digits or more. */
static const double symmetry_tolerance = 1e-5;

void squares_want(BmodData *data) {
    LIST_EACH (factor, data->schema->factors)
        LIST_EACH (name, factor->squares) want_add(data, *name, READ_NUMBERS)->is_square = true;
}

Want *square_in_file(const BmodData *data, const char *path) {
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    LIST_EACH (want, data->wants) {
        const char *expected = arena_printf(data->arena, "%s.csv", (*want)->header);
        if ((*want)->is_square && (!strcmp(file, expected) || !strcmp(path, (*want)->header))) return *want;
    }
    return NULL;
}

/* R's write.csv and pandas put the rows' names in a first column. Without one, the headers name them. */
static bool gather_square(BmodData *data, Want *want, const Inputs *file, BmodError *error) {
    Arena *arena = data->arena;
    const Table *table = file->tables.items[0];
    const int n = (int)table->n_rows, n_extra = file->columns.count - n;
    if (n_extra < 0 || n_extra > 1)
        return bmod_fail(
            error, "%s has %d rows and %d columns, but '%s' must be square, perhaps after a column of names",
            table->path, n, file->columns.count, want->name);
    Column *square = column_of_numbers(arena, want->name, (int64_t)n * n);
    *square = (Column){want->name, table->path, .rank = 2, {n, n}, square->count, .cells = square->cells};
    Column *const *columns = file->columns.items + n_extra;
    for (int i = 0; i < n; i++) {
        char buffer[CELL_TEXT_MAX];
        const char *name = n_extra ? cell_level(file->columns.items[0], i, buffer) : columns[i]->name;
        if (!name || text_set_put(arena, &square->order, arena_printf(arena, "%s", name)) < i)
            return column_fail(file->columns.items[0], i, error, "each row of '%s' needs a name of its own",
                               want->name);
    }
    /* Headers that are not the rows' names, as V1 and V2, leave the columns in the rows' order. */
    bool are_named = true;
    for (int j = 0; j < n; j++) are_named &= level_of_text(&square->order, columns[j]->name) >= 0;
    for (int j = 0; j < n; j++) {
        const Column *numbers = column_as_numbers(arena, columns[j], NULL, error);
        if (!numbers) return false;
        const int place = are_named ? level_of_text(&square->order, columns[j]->name) : j;
        for (int i = 0; i < n; i++) {
            if (!isfinite(column_cell(numbers, i)))
                return column_fail(numbers, i, error, "'%s' needs a finite number here", want->name);
            square->cells[(int64_t)i * n + place] = column_cell(numbers, i);
        }
    }
    LIST_PUSH(arena, want->found, square);
    return true;
}

bool square_read(BmodData *data, Want *want, const char *path, BmodError *error) {
    Inputs file = {.arena = data->arena,
                   .encoding = data->inputs.encoding,
                   .marks = data->inputs.marks,
                   .names_rows = true};
    const bool ok = inputs_read(&file, path, error) &&
                    (file.tables.count == 1 ? gather_square(data, want, &file, error)
                                            : bmod_fail(error, "%s holds no table", path));
    inputs_release(&file);
    return ok;
}

/* Each level's row of the matrix. NULL on failure. */
static int64_t *rows_of_levels(Frames *f, const Column *square, const TextSet *levels) {
    Arena *arena = f->data->arena;
    const bool has_names = square->order.list.count;
    if (square->rank != 2 || square->sizes[0] != square->sizes[1] ||
        (!has_names && square->sizes[0] != levels->list.count)) {
        column_fail(square, -1, f->error, "it must be a square matrix, with a row for each of the %d levels",
                    levels->list.count);
        return NULL;
    }
    int64_t *rows = ARENA_ARRAY(arena, int64_t, levels->list.count);
    for (int i = 0; i < levels->list.count; i++) {
        rows[i] = has_names ? level_of_text(&square->order, levels->list.items[i]) : i;
        if (rows[i] >= 0) continue;
        column_fail(square, -1, f->error, "it has no row for the level %s",
                    text_shown(arena, levels->list.items[i]));
        return NULL;
    }
    bool is_fits_copy = f->data->fitted;
    LIST_EACH (column, f->data->inputs.columns) is_fits_copy |= (*column)->has_saved_levels;
    if (!has_names && !is_fits_copy)
        add_note(f->data, "%s has no names, so its rows are taken in the order of the levels, from %s.",
                 square->name, text_shown(arena, levels->list.items[0]));
    return rows;
}

bool square_load(Frames *f, const char *name, const TextSet *levels) {
    Arena *arena = f->data->arena;
    const Want *want = want_named(f->data->fitted ? f->data->fitted : f->data, name);
    if (!want->found.count)
        return bmod_fail(f->error,
                         "the model needs the matrix '%s'. Give a file %s.csv whose rows are named by the "
                         "levels, or name another with --bind %s=FILE",
                         name, name, name);
    const Column *square = want->found.items[0];
    const int64_t *rows = rows_of_levels(f, square, levels), n = levels->list.count;
    if (!rows) return false;
    Column *aligned = column_of_numbers(arena, name, n * n);
    aligned->rank = 2;
    aligned->sizes[0] = aligned->sizes[1] = n;
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < n; j++) {
            const double value = column_cell(square, rows[i] * square->sizes[0] + rows[j]),
                         mirrored = column_cell(square, rows[j] * square->sizes[0] + rows[i]);
            if (!(fabs(value - mirrored) <= symmetry_tolerance * fabs(value)))
                return column_fail(
                    square, -1, f->error,
                    "between %s and %s it has %g one way and %g the other, but it must be symmetric",
                    text_shown(arena, levels->list.items[i]), text_shown(arena, levels->list.items[j]), value,
                    mirrored);
            aligned->cells[i * n + j] = value;
        }
    }
    define(f, variable_of_column(name, aligned));
    if (!f->data->fitted) LIST_PUSH(arena, f->data->saved, variable_of_column(name, aligned));
    return true;
}
