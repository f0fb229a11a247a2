/* The rows of a conditional effect: one predictor over its range, and the others at typical values. */
#include "analysis/new_data.h"

#include "runtime/data/levels.h"
#include "runtime/data/loader.h"
#include "support/suggest.h"

enum { GRID_POINTS = 50 };

static const json_t *column_entry(const BmodData *data, const char *name) {
    JSON_EACH(entry, data->schema, "columns") {
        if (!strcmp(text_at(entry, "name"), name)) return entry;
    }
    return NULL;
}

BmodWords data_predictors(Arena *arena, const BmodData *data) {
    TextSet names = {0};
    JSON_EACH(frame, data->schema, "frames") {
        JSON_EACH(column, frame, "columns") {
            const Want *want = want_named(data, json_string_value(column));
            if (frame_is_predicted(data, frame) && !flag_at(column_entry(data, want->name), "observed") &&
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

static void fill_column(BmodData *data, Want *want, const TextSet *levels, bool is_int, Grid *grid) {
    Arena *arena = data->arena;
    const Column *fitted = want_named(data->fitted, want->name)->found.items[0];
    const int64_t width = column_width(fitted);
    const bool is_along = !strcmp(want->name, grid->predictor);
    Column *column = ARENA_NEW(arena, Column);
    *column = (Column){want->name,
                       "the grid",
                       (Table *)data->predicted,
                       fitted->rank,
                       .count = grid->count * width,
                       .cells = ARENA_ARRAY(arena, double, grid->count *width)};
    memcpy(column->sizes, fitted->sizes, sizeof column->sizes);
    column->sizes[0] = grid->count;
    if (levels) column->texts = *levels;
    for (int64_t k = 0; k < width; k++) {
        const double mean = levels ? 0 : spread_of(fitted, k).mean, held = is_int ? round(mean) : mean;
        for (int64_t i = 0; i < grid->count; i++)
            column->cells[i * width + k] = levels     ? cell_of_text(is_along ? (int)i : 0)
                                           : is_along ? grid->values[i]
                                                      : held;
    }
    LIST_PUSH(arena, want->found, column);
    if (is_along) return;
    const char *value = levels      ? levels->list.items[0]
                        : width > 1 ? "its column means"
                                    : arena_printf(arena, "%.4g", column->cells[0]);
    grid->held = arena_printf(arena, "%s%s%s = %s", grid->held, *grid->held ? ", " : "", want->name, value);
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
    bool is_known = false;
    for (int i = 0; i < predictors.count; i++) is_known |= !strcmp(predictors.items[i], grid->predictor);
    if (!new_data_is_short(data))
        return bmod_fail(error, "effects need a model in the short form; give this one a file of new rows");
    if (!is_known)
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
    data->predicted =
        arena_copy(data->arena, &(Table){"the grid", .n_rows = grid->count, .kept.count = grid->count}, 1,
                   sizeof(Table));
    BmodWords all = {0};
    for (int i = 0; i < predictors.count; i++) LIST_PUSH(data->arena, all, predictors.items[i]);
    JSON_EACH(entry, data->schema, "columns") {
        const Columns found = want_named(data->fitted, text_at(entry, "name"))->found;
        if (flag_at(entry, "observed") && !flag_at(entry, "outcome") && found.items[0]->table)
            LIST_PUSH(data->arena, all, text_at(entry, "name"));
    }
    for (int i = 0; i < all.count; i++)
        fill_column(data, want_named(data, all.items[i]), predictor_levels(data->fitted, all.items[i]),
                    is_read_as_int(data, model, all.items[i]), grid);
    return true;
}
