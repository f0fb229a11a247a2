/* The rows of a conditional effect: one predictor over its range, and the others at typical values. */
#include "analysis/study/groups.h"

#include "runtime/data/levels.h"
#include "runtime/data/loader.h"
#include "support/suggest.h"

enum { GRID_POINTS = 50, MOST_GROUPS = 500 };

bool data_observes(const BmodData *data, const char *name) {
    const SchemaColumn *column = schema_column(data->schema, name);
    return column && column->is_observed;
}

BmodWords data_predictors(Arena *arena, const BmodData *data) {
    TextSet names = {0};
    LIST_EACH (frame, data->schema->frames) {
        LIST_EACH (column, frame->columns) {
            const Want *want = want_named(data, *column);
            if (schema_predicts(data->schema, frame) && !data_observes(data, want->name) &&
                want->found.count && want->found.items[0]->table)
                text_set_put(arena, &names, want->name);
        }
    }
    const Want *row = want_of_row(data);
    if (row && row->found.count && row->found.items[0]->table) text_set_put(arena, &names, row->name);
    return (BmodWords){names.list.items, names.list.count};
}

static bool is_read_as_int(const BmodData *data, const TypedModel *model, const char *column) {
    if (want_named(data, column) == want_of_row(data)) return true;
    LIST_EACH (entry, data->schema->variables) {
        if (!bmod_same_word(entry->column, column)) continue;
        for (int i = 0; i < model->blocks[BLOCK_DATA].count; i++) {
            const Variable *variable = model->blocks[BLOCK_DATA].items[i]->variable;
            if (!strcmp(variable->name, entry->name) && variable->type.base == BASE_INT) return true;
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

/* The column's own values, in order. False if there are more than a grid holds. */
static bool span_values(Arena *arena, const Column *column, Grid *grid) {
    const Rows rows = column->table->kept;
    double *values = ARENA_ARRAY(arena, double, GRID_POINTS);
    int64_t count = 0;
    for (int64_t i = 0; i < rows.count; i++) {
        const double value = column_cell(column, rows_at(rows, i));
        int64_t at = 0;
        while (at < count && values[at] < value) at++;
        if (isnan(value) || (at < count && values[at] == value)) continue;
        if (count == GRID_POINTS) return false;
        memmove(values + at + 1, values + at, (size_t)(count++ - at) * sizeof *values);
        values[at] = value;
    }
    grid->values = values;
    grid->count = count;
    return true;
}

static bool is_matched(const BmodData *data, const char *name, bool and_nothing_else) {
    const SchemaColumn *column = schema_column(data->schema, name);
    return column && (and_nothing_else ? column->is_only_matched : column->is_matched);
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

/* A group is a number in [0, 1), whose digits in mixed radix are its levels. Where there are too many to take
 * all, multiples of the golden ratio spread them evenly. */
static double *choose_groups(BmodData *data, BmodWords columns, Grid *grid) {
    double n_all = 1;
    for (int i = 0; i < columns.count; i++)
        if (groups_is_averaged(grid->groups, columns.items[i]))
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

static const Column *fitted_column(const BmodData *data, const char *name) {
    return want_named(data->fitted, name)->found.items[0];
}

/* Makes it the want's only column, shaped like `like` but with the grid's rows. */
static Column *new_column(BmodData *data, Want *want, const Column *like, const TextSet *texts) {
    const int64_t n_rows = data->predicted->n_rows;
    Column *column = ARENA_NEW(data->arena, Column);
    *column = (Column){want->name, "the grid", (Table *)data->predicted, like->rank ? like->rank : 1,
                       .count = n_rows * column_width(like)};
    column->cells = ARENA_ARRAY(data->arena, double, column->count);
    memcpy(column->sizes, like->sizes, sizeof column->sizes);
    column->sizes[0] = n_rows;
    if (texts) column->texts = *texts;
    want->found = (Columns){0};
    LIST_PUSH(data->arena, want->found, column);
    return column;
}

static void fill_column(BmodData *data, Want *want, bool is_int, double *groups, Grid *grid) {
    const Column *fitted = fitted_column(data, want->name);
    const TextSet *levels = predictor_levels(data->fitted, want->name);
    const int64_t width = column_width(fitted);
    const bool is_along = !strcmp(want->name, grid->predictor),
               varies = groups_is_averaged(grid->groups, want->name);
    Column *column = new_column(data, want, fitted, levels);
    for (int64_t k = 0; k < width; k++) {
        const Spread spread = levels ? (Spread){0} : spread_of(fitted, k);
        const double held = is_matched(data, want->name, true) ? spread.least
                            : is_int                           ? round(spread.mean)
                                                               : spread.mean;
        for (int64_t j = 0; j < grid->n_groups; j++) {
            const int level = levels && varies ? take_digit(&groups[j], levels->list.count) : 0;
            for (int64_t i = 0; i < grid->count; i++)
                column->cells[(j * grid->count + i) * width + k] =
                    levels     ? cell_of_text(is_along ? (int)i : level)
                    : is_along ? grid->values[i]
                               : held;
        }
    }
    if (is_along) return;
    const char *value = groups_is_typical(grid->groups, want->name) ? "a typical group"
                        : varies                                    ? "the average over its levels"
                        : levels                                    ? levels->list.items[0]
                        : width > 1                                 ? "its column means"
                                    : arena_printf(data->arena, "%.4g", column->cells[0]);
    note_held(data->arena, grid, want->name, value);
}

/* As a single value, it would be taken for that of the fitted levels too. */
static void repeat_setting(BmodData *data, Want *want) {
    const Column *given = want->found.items[0];
    Column *column = new_column(data, want, given, &given->texts);
    for (int64_t i = 0; i < column->count; i++) column->cells[i] = given->cells[0];
}

const TextSet *predictor_levels(const BmodData *data, const char *name) {
    const Want *want = want_named(data, name);
    BmodError reported_in_fitting;
    return want->mode == READ_TEXT ? levels_of(data->arena, want->found.items, 1, &reported_in_fitting)
                                   : NULL;
}

/* A factor that a chosen group lies in, as a county does in its state or a patient in a treatment, has the
 * level that goes with the choice. */
typedef struct {
    const char *inner, *outer;
    const int *outer_levels; /* for each inner one */
} Nesting;
typedef LIST(Nesting) Nestings;

/* NULL unless each level of `inner` lies in one of `outer`. */
static const int *find_outer_levels(const BmodData *data, const char *inner, const char *outer) {
    const Column *outside = fitted_column(data, outer);
    BmodError unused;
    const Column *inside = want_column(want_named(data->fitted, inner), outside->table, &unused);
    if (!inside || !inside->table || inside->table != outside->table ||
        !predictor_levels(data->fitted, outer))
        return NULL;
    const TextSet *inner_levels = predictor_levels(data->fitted, inner),
                  *outer_levels = predictor_levels(data->fitted, outer);
    int *levels = ARENA_ARRAY(data->arena, int, inner_levels->list.count);
    memset(levels, -1, (size_t)inner_levels->list.count * sizeof *levels);
    for (int64_t i = 0; i < inside->table->kept.count; i++) {
        const int64_t row = rows_at(inside->table->kept, i);
        const int in = level_of_cell(inner_levels, inside, row),
                  out = level_of_cell(outer_levels, outside, row);
        if (in < 0) continue;
        if (levels[in] >= 0 && levels[in] != out) return NULL;
        levels[in] = out;
    }
    return levels;
}

static bool is_chosen(const BmodData *data, const Grid *grid, const char *column) {
    return !strcmp(column, grid->predictor) || want_named(data, column)->found.count;
}

/* Whether the column is chosen, and not set to a new level. */
static bool has_fitted_levels(const BmodData *data, const Grid *grid, const char *column) {
    const Columns given = want_named(data, column)->found;
    const TextSet *levels = predictor_levels(data->fitted, column);
    return levels && is_chosen(data, grid, column) &&
           (!given.count || level_of_cell(levels, given.items[0], 0) >= 0);
}

static bool is_outer(Nestings nestings, const char *column) {
    for (int i = 0; i < nestings.count; i++)
        if (!strcmp(nestings.items[i].outer, column)) return true;
    return false;
}

static Nestings choose_levels(const BmodData *data, BmodWords columns, const Grid *grid) {
    for (int i = 0; i < columns.count; i++)
        if (is_chosen(data, grid, columns.items[i]))
            groups_choose(grid->groups, data->arena, columns.items[i]);
    Nestings nestings = {0};
    for (int i = 0; i < columns.count; i++) {
        const char *inner = columns.items[i];
        if (!groups_is_group(grid->groups, inner) || !has_fitted_levels(data, grid, inner)) continue;
        for (int k = 0; k < columns.count; k++) {
            const char *outer = columns.items[k];
            const bool is_open = groups_is_group(grid->groups, outer)
                                     ? groups_is_typical(grid->groups, outer)
                                     : !is_chosen(data, grid, outer) && !is_outer(nestings, outer);
            const int *levels = is_open ? find_outer_levels(data, inner, outer) : NULL;
            if (!levels) continue;
            groups_choose(grid->groups, data->arena, outer);
            LIST_PUSH(data->arena, nestings, ((Nesting){inner, outer, levels}));
        }
    }
    return nestings;
}

static void fill_outer_column(BmodData *data, const Nesting *nesting, Grid *grid) {
    const Column *inner = want_named(data, nesting->inner)->found.items[0];
    const TextSet *inner_levels = predictor_levels(data->fitted, nesting->inner);
    Column *column = new_column(data, want_named(data, nesting->outer), fitted_column(data, nesting->outer),
                                predictor_levels(data->fitted, nesting->outer));
    for (int64_t i = 0; i < column->count; i++) {
        const int level = nesting->outer_levels[level_of_cell(inner_levels, inner, inner->rank ? i : 0)];
        column->cells[i] = cell_of_text(level < 0 ? 0 : level);
    }
    note_held(data->arena, grid, nesting->outer, arena_printf(data->arena, "that of the %s", nesting->inner));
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
    if (want_named(data, grid->predictor)->found.count)
        return bmod_fail(error, "'%s' cannot be both set and varied", grid->predictor);
    const Column *column = fitted_column(data, grid->predictor);
    if (column->rank > 1) return bmod_fail(error, "'%s' is a matrix, not one predictor", grid->predictor);
    const TextSet *levels = predictor_levels(data->fitted, grid->predictor);
    *grid = (Grid){grid->predictor, levels ? levels->list.count : 0,
                   .levels = levels ? levels->list.items : NULL, .held = "", .groups = grid->groups};
    /* Evenly spaced points would miss the 6 of (cyl == 6). */
    if (!levels && !(is_matched(data, grid->predictor, false) && span_values(data->arena, column, grid)))
        span_numbers(data->arena, column, is_read_as_int(data, model, grid->predictor), grid);
    return true;
}

static bool ties_outcomes(const Hierarchy *hierarchy) {
    for (int i = 0; i < hierarchy->parameters.count; i++)
        if (hierarchy->parameters.items[i].is_by_row && hierarchy->parameters.items[i].is_shared) return true;
    return false;
}

/* The predictors, the outcomes that are predictors too, and those that are chosen to tell of a row's
 * parameters. */
static BmodWords columns_of_rows(const BmodData *data, const Grid *grid) {
    const BmodWords predictors = data_predictors(data->arena, data->fitted);
    BmodWords all = {0};
    for (int i = 0; i < predictors.count; i++) LIST_PUSH(data->arena, all, predictors.items[i]);
    LIST_EACH (entry, data->schema->columns) {
        const bool is_evidence =
            ties_outcomes(&grid->groups->hierarchy) && is_chosen(data, grid, entry->name);
        if (entry->is_observed && (!entry->is_outcome || is_evidence) &&
            fitted_column(data, entry->name)->table)
            LIST_PUSH(data->arena, all, entry->name);
    }
    return all;
}

static void fill_columns(BmodData *data, const TypedModel *model, BmodWords columns, Nestings nestings,
                         Grid *grid) {
    double *groups = choose_groups(data, columns, grid);
    const int64_t n_rows = grid->count * grid->n_groups;
    data->predicted = arena_copy(data->arena, &(Table){"the grid", .n_rows = n_rows, .kept.count = n_rows}, 1,
                                 sizeof(Table));
    for (int i = 0; i < columns.count; i++) {
        Want *want = want_named(data, columns.items[i]);
        if (want->found.count) {
            note_held(data->arena, grid, want->name, cell_shown(data->arena, want->found.items[0], 0));
            if (groups_takes_predictor(grid->groups, data, want->name)) repeat_setting(data, want);
        } else if (!is_outer(nestings, want->name)) {
            fill_column(data, want, is_read_as_int(data, model, want->name), groups, grid);
        }
    }
    for (int i = 0; i < nestings.count; i++) fill_outer_column(data, &nestings.items[i], grid);
}

bool grid_make(BmodData *data, const TypedModel *model, Grid *grid, BmodError *error) {
    BmodWords all = columns_of_rows(data, grid), filled = {0};
    const int n_of_rows = all.count;
    const BmodWords of_levels = data_level_predictors(data->arena, data);
    for (int i = 0; i < of_levels.count; i++)
        if (!bmod_has_word(&all, of_levels.items[i])) LIST_PUSH(data->arena, all, of_levels.items[i]);
    if (!span(data, model, all, grid, error)) return false;
    groups_find_factors(grid->groups, data);
    const Nestings nestings = choose_levels(data, all, grid);
    for (int i = 0; i < all.count; i++)
        if (i < n_of_rows || groups_takes_predictor(grid->groups, data, all.items[i]))
            LIST_PUSH(data->arena, filled, all.items[i]);
    if (!bmod_has_word(&filled, grid->predictor))
        return bmod_fail(
            error,
            "each fitted level has its own value of '%s', so it can vary only for a typical group: "
            "one whose prior is hierarchical, whose level is not set, and over whose levels the "
            "model takes no mean",
            grid->predictor);
    data->varied = groups_takes_predictor(grid->groups, data, grid->predictor) ? "" : grid->predictor;
    fill_columns(data, model, filled, nestings, grid);
    return true;
}
