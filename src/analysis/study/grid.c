/* The rows of a conditional effect: one predictor over its range, and the others at typical values. */
#include "analysis/study/new_data.h"

#include "runtime/data/levels.h"
#include "runtime/data/loader.h"
#include "support/suggest.h"

enum { GRID_POINTS = 50, MOST_GROUPS = 500 };

BmodWords data_predictors(Arena *arena, const BmodData *data) {
    TextSet names = {0};
    JSON_EACH(frame, data->schema, "frames") {
        JSON_EACH(column, frame, "columns") {
            const Want *want = want_named(data, json_string_value(column));
            if (frame_is_predicted(data, frame) &&
                !flag_at(schema_entry(data, "columns", "name", want->name), "observed") &&
                want->found.count && want->found.items[0]->table)
                text_set_add(arena, &names, want->name, strlen(want->name));
        }
    }
    return (BmodWords){names.list.items, names.list.count};
}

static bool is_read_as_int(const BmodData *data, const TypedModel *model, const char *column) {
    JSON_EACH(entry, data->schema, "variables") {
        if (!text_at(entry, "column") || strcmp(text_at(entry, "column"), column)) continue;
        for (int i = 0; i < model->blocks[BLOCK_DATA].count; i++) {
            const Variable *variable = model->blocks[BLOCK_DATA].items[i]->variable;
            if (!strcmp(variable->name, text_at(entry, "name")) && variable->type.base == BASE_INT)
                return true;
        }
    }
    return false;
}

typedef struct {
    double mean, least, greatest;
    bool has_two_values;
} Spread;

static Spread spread_of(const Column *column, int64_t position) {
    const int64_t width = column_width(column);
    const Rows rows = column->table->kept;
    Spread spread = {0, INFINITY, -INFINITY, true};
    double count = 0;
    for (int64_t i = 0; i < rows.count; i++) {
        const double value = column_cell(column, rows_at(rows, i) * width + position);
        if (isnan(value)) continue;
        spread.mean += (value - spread.mean) / ++count;
        spread.least = fmin(spread.least, value);
        spread.greatest = fmax(spread.greatest, value);
    }
    for (int64_t i = 0; i < rows.count; i++) {
        const double value = column_cell(column, rows_at(rows, i) * width + position);
        spread.has_two_values &= !(value > spread.least && value < spread.greatest);
    }
    if (fabs(spread.mean) < 1e-9 * (spread.greatest - spread.least)) spread.mean = 0; /* a centred column */
    return spread;
}

static void span_numbers(Arena *arena, const Column *column, bool is_int, Grid *grid) {
    const Spread spread = spread_of(column, 0);
    const double range = spread.greatest - spread.least;
    grid->count = !range                          ? 1
                  : spread.has_two_values         ? 2
                  : is_int && range < GRID_POINTS ? (int64_t)range + 1
                                                  : GRID_POINTS;
    grid->values = ARENA_ARRAY(arena, double, grid->count);
    for (int64_t i = 0; i < grid->count; i++) {
        const double value = spread.least + (i ? range * (double)i / (double)(grid->count - 1) : 0);
        grid->values[i] = is_int ? round(value) : value;
    }
}

static bool is_averaged(const BmodData *data, const Grid *grid, const char *column) {
    return strcmp(column, grid->predictor) && !want_named(data, column)->found.count &&
           schema_lists(data, "pooled", column);
}

/* A group is a number in [0, 1), whose digits in mixed radix are its levels. Where there are too many to take
 * all, multiples of the golden ratio spread them evenly. */
static double *choose_groups(BmodData *data, BmodWords columns, Grid *grid) {
    double n_all = 1;
    for (int i = 0; i < columns.count; i++)
        if (is_averaged(data, grid, columns.items[i]))
            n_all *= predictor_levels(data->fitted, columns.items[i])->list.count;
    grid->n_groups = (int64_t)fmin(n_all, MOST_GROUPS);
    double *groups = ARENA_ARRAY(data->arena, double, grid->n_groups);
    for (int64_t j = 0; j < grid->n_groups; j++)
        groups[j] = fmod(((double)j + 0.5) * (n_all > MOST_GROUPS ? (sqrt(5) - 1) / 2 : 1 / n_all), 1);
    return groups;
}

static int take_digit(double *group, int radix) {
    const int digit = (int)(*group * radix);
    *group = *group * radix - digit;
    return digit;
}

static void note_held(Arena *arena, Grid *grid, const char *name, const char *value) {
    grid->held = arena_printf(arena, "%s%s%s = %s", grid->held, *grid->held ? ", " : "", name, value);
}

static void fill_column(BmodData *data, Want *want, bool is_int, double *groups, Grid *grid) {
    Arena *arena = data->arena;
    const Column *fitted = want_named(data->fitted, want->name)->found.items[0];
    const TextSet *levels = predictor_levels(data->fitted, want->name);
    const int64_t width = column_width(fitted), n_rows = data->predicted->n_rows;
    const bool is_along = !strcmp(want->name, grid->predictor), varies = is_averaged(data, grid, want->name);
    Column *column = ARENA_NEW(arena, Column);
    *column =
        (Column){want->name, "the grid", (Table *)data->predicted, fitted->rank, .count = n_rows * width};
    column->cells = ARENA_ARRAY(arena, double, column->count);
    memcpy(column->sizes, fitted->sizes, sizeof column->sizes);
    column->sizes[0] = n_rows;
    if (levels) column->texts = *levels;
    for (int64_t k = 0; k < width; k++) {
        const double mean = levels ? 0 : spread_of(fitted, k).mean, held = is_int ? round(mean) : mean;
        for (int64_t j = 0; j < grid->n_groups; j++) {
            const int level = levels && varies ? take_digit(&groups[j], levels->list.count) : 0;
            for (int64_t i = 0; i < grid->count; i++)
                column->cells[(j * grid->count + i) * width + k] =
                    levels     ? cell_of_text(is_along ? (int)i : level)
                    : is_along ? grid->values[i]
                               : held;
        }
    }
    LIST_PUSH(arena, want->found, column);
    if (is_along) return;
    const char *value = varies      ? "the average over its levels"
                        : levels    ? levels->list.items[0]
                        : width > 1 ? "its column means"
                                    : arena_printf(arena, "%.4g", column->cells[0]);
    note_held(arena, grid, want->name, value);
}

const TextSet *predictor_levels(const BmodData *data, const char *name) {
    const Want *want = want_named(data, name);
    BmodError reported_in_fitting;
    return want->mode == READ_TEXT ? levels_of(data->arena, want->found.items, 1, &reported_in_fitting)
                                   : NULL;
}

static bool span(BmodData *data, const TypedModel *model, BmodWords predictors, Grid *grid,
                 BmodError *error) {
    const char *near = suggest_nearest(grid->predictor, predictors.items, predictors.count);
    if (!new_data_is_short(data))
        return bmod_fail(error, "effects need a model in the short form; give this one a file of new rows");
    if (!bmod_has_word(&predictors, grid->predictor))
        return bmod_fail(error, "%s is not a predictor of this model%s%s",
                         text_shown(data->arena, grid->predictor), near ? "; the nearest is " : "",
                         near ? near : "");
    const Column *column = want_named(data->fitted, grid->predictor)->found.items[0];
    if (column->rank > 1) return bmod_fail(error, "'%s' is a matrix, not one predictor", grid->predictor);
    const TextSet *levels = predictor_levels(data->fitted, grid->predictor);
    *grid = (Grid){grid->predictor, levels ? levels->list.count : 0,
                   .levels = levels ? levels->list.items : NULL, .held = ""};
    if (!levels) span_numbers(data->arena, column, is_read_as_int(data, model, grid->predictor), grid);
    return true;
}

bool grid_make(BmodData *data, const TypedModel *model, Grid *grid, BmodError *error) {
    BmodWords predictors = data_predictors(data->arena, data->fitted);
    if (!span(data, model, predictors, grid, error)) return false;
    if (want_named(data, grid->predictor)->found.count)
        return bmod_fail(error, "'%s' cannot be both set and varied", grid->predictor);
    data->varied = grid->predictor;
    double *groups = choose_groups(data, predictors, grid);
    const int64_t n_rows = grid->count * grid->n_groups;
    data->predicted = arena_copy(data->arena, &(Table){"the grid", .n_rows = n_rows, .kept.count = n_rows}, 1,
                                 sizeof(Table));
    BmodWords all = {0};
    for (int i = 0; i < predictors.count; i++) LIST_PUSH(data->arena, all, predictors.items[i]);
    JSON_EACH(entry, data->schema, "columns") {
        const Columns found = want_named(data->fitted, text_at(entry, "name"))->found;
        if (flag_at(entry, "observed") && !flag_at(entry, "outcome") && found.items[0]->table)
            LIST_PUSH(data->arena, all, text_at(entry, "name"));
    }
    for (int i = 0; i < all.count; i++) {
        Want *want = want_named(data, all.items[i]);
        if (want->found.count)
            note_held(data->arena, grid, want->name, cell_shown(data->arena, want->found.items[0], 0));
        else
            fill_column(data, want, is_read_as_int(data, model, want->name), groups, grid);
    }
    return true;
}
