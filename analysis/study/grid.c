/* The rows of a conditional effect: some predictors over their values, and the others at typical ones. */
#include "analysis/study/cohort.h"
#include "analysis/study/groups.h"

#include "runtime/data/levels.h"
#include "runtime/data/loader.h"

enum { MOST_GROUPS = 500 };

static const Column *fitted_column(const BmodData *data, const char *name) {
    return want_named(data->fitted, name)->found.items[0];
}

/* -1 unless the column is one of the axes. */
static int axis_of(const Grid *grid, const char *column) {
    for (int i = 0; i < grid->axes.count; i++)
        if (!strcmp(grid->axes.items[i].column, column)) return i;
    return -1;
}

/* Fitted groups are the combinations of levels that some fitted row has, so that nested ones stay nested. */
typedef struct {
    double *shares; /* for each group, a number in [0, 1) */
    const Table *table;
    LIST(int64_t) rows; /* one for each of those combinations */
} GroupPicks;

static void list_fitted_groups(BmodData *data, BmodWords averaged, GroupPicks *picks) {
    LIST(const Column *) columns = {0};
    picks->table = fitted_column(data, averaged.items[0])->table;
    LIST_EACH (name, averaged) {
        if (fitted_column(data, *name)->table == picks->table)
            LIST_PUSH(data->arena, columns, fitted_column(data, *name));
    }
    int64_t *unused = NULL;
    const Rows rows = distinct_rows(data->arena, picks->table->kept, columns.items, columns.count, &unused);
    for (int64_t i = 0; i < rows.count; i++) LIST_PUSH(data->arena, picks->rows, rows_at(rows, i));
}

/* A share picks one of the fitted combinations, or else its digits in mixed radix are the levels. Where there
 * are too many groups to take all, multiples of the golden ratio spread them evenly. */
static GroupPicks choose_groups(BmodData *data, BmodWords columns, Grid *grid) {
    GroupPicks picks = {0};
    BmodWords averaged = {0};
    double n_all = 1;
    LIST_EACH (name, columns) {
        if (!groups_is_averaged(grid->groups, *name) || !predictor_levels(data->fitted, *name)) continue;
        n_all *= predictor_levels(data->fitted, *name)->list.count;
        LIST_PUSH(data->arena, averaged, *name);
    }
    if (grid->choice == GROUPS_FITTED && averaged.count) {
        list_fitted_groups(data, averaged, &picks);
        n_all = picks.rows.count;
    }
    grid->n_groups = (int64_t)fmin(n_all, MOST_GROUPS);
    picks.shares = ARENA_ARRAY(data->arena, double, grid->n_groups);
    for (int64_t j = 0; j < grid->n_groups; j++)
        picks.shares[j] = fmod(((double)j + 0.5) * (n_all > MOST_GROUPS ? (sqrt(5) - 1) / 2 : 1 / n_all), 1);
    return picks;
}

static int take_level(const GroupPicks *picks, int64_t group, const Column *fitted, const TextSet *levels) {
    double *share = &picks->shares[group];
    if (picks->table == fitted->table)
        return level_of_cell(levels, fitted, picks->rows.items[(int)(*share * picks->rows.count)]);
    const int digit = (int)(*share * levels->list.count);
    if (!picks->table) *share = *share * levels->list.count - digit;
    return digit;
}

static void note_held(Arena *arena, Grid *grid, const char *name, const char *value) {
    grid->held = arena_printf(arena, "%s%s%s = %s", grid->held, *grid->held ? ", " : "", name, value);
}

Column *grid_new_column(BmodData *data, const char *name, const Table *table, const Column *like) {
    Want *want = want_named(data, name);
    Column *column = ARENA_NEW(data->arena, Column);
    *column = (Column){want->name, table->path, (Table *)table, like->rank ? like->rank : 1,
                       .count = table->n_rows * column_width(like)};
    column->cells = ARENA_ARRAY(data->arena, double, column->count);
    memcpy(column->sizes, like->sizes, sizeof column->sizes);
    column->sizes[0] = table->n_rows;
    want->found = (Columns){0};
    LIST_PUSH(data->arena, want->found, column);
    return column;
}

static Column *new_column(BmodData *data, const Want *want, const Column *like, const TextSet *texts) {
    Column *column = grid_new_column(data, want->name, data->predicted, like);
    if (texts) column->texts = *texts;
    return column;
}

static void fill_axis(BmodData *data, const Want *want, const Grid *grid) {
    const int number = axis_of(grid, want->name);
    const GridAxis *axis = &grid->axes.items[number];
    const int64_t n_points = axes_count_points(grid->axes);
    Column *column = new_column(data, want, fitted_column(data, want->name), NULL);
    for (int64_t i = 0; i < column->count; i++) {
        const int64_t position = axes_position(grid->axes, number, i % n_points);
        column->cells[i] =
            axis->levels ? cell_of_text(text_set_put(data->arena, &column->texts, axis->levels[position]))
                         : axis->values[position];
    }
}

static void fill_held(BmodData *data, const Want *want, bool is_int, const GroupPicks *picks, Grid *grid) {
    const Column *fitted = fitted_column(data, want->name);
    const TextSet *levels = predictor_levels(data->fitted, want->name);
    const int64_t width = column_width(fitted), n_points = axes_count_points(grid->axes);
    const bool varies = groups_is_averaged(grid->groups, want->name);
    Column *column = new_column(data, want, fitted, levels);
    for (int64_t k = 0; k < width; k++) {
        const ColumnSpread spread = levels ? (ColumnSpread){0} : column_spread(fitted, k);
        const double held = predictor_is_matched(data, want->name, true) ? spread.least
                            : is_int                                     ? round(spread.mean)
                                                                         : spread.mean;
        for (int64_t j = 0; j < grid->n_groups; j++) {
            const int level = levels && varies ? take_level(picks, j, fitted, levels) : 0;
            for (int64_t i = 0; i < n_points; i++)
                column->cells[(j * n_points + i) * width + k] = levels ? cell_of_text(level) : held;
        }
    }
    const char *value = groups_is_typical(grid->groups, want->name) ? groups_stand_in(grid->groups)
                        : varies && levels                          ? "the average over its levels"
                        : levels                                    ? levels->list.items[0]
                        : width > 1                                 ? "its column means"
                                    : arena_printf(data->arena, "%.4g", column->cells[0]);
    note_held(data->arena, grid, want->name, value);
}

/* As a single value, it would be taken for that of the fitted levels too. */
static void repeat_setting(BmodData *data, const Want *want) {
    const Column *given = want->found.items[0];
    Column *column = new_column(data, want, given, &given->texts);
    for (int64_t i = 0; i < column->count; i++) column->cells[i] = given->cells[0];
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
    return axis_of(grid, column) >= 0 || bmod_same_word(column, grid->shifted) ||
           want_named(data, column)->found.count;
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

static bool ties_outcomes(const Hierarchy *hierarchy) {
    for (int i = 0; i < hierarchy->parameters.count; i++)
        if (hierarchy->parameters.items[i].is_by_row && hierarchy->parameters.items[i].is_shared) return true;
    return false;
}

/* The predictors, the outcomes that are predictors too, and those that are chosen to tell of a row's
 * parameters. */
BmodWords grid_row_columns(const BmodData *data, const Grid *grid) {
    const BmodWords predictors = data_predictors(data->arena, data->fitted);
    BmodWords all = {0};
    for (int i = 0; i < predictors.count; i++) LIST_PUSH(data->arena, all, predictors.items[i]);
    LIST_EACH (entry, data->schema->columns) {
        const bool is_evidence =
            ties_outcomes(&grid->groups->hierarchy) && is_chosen(data, grid, entry->name);
        if (entry->is_observed && (!entry->is_outcome || data_imputes(data, entry->name) || is_evidence) &&
            fitted_column(data, entry->name)->table)
            LIST_PUSH(data->arena, all, entry->name);
    }
    return all;
}

static void fill_columns(BmodData *data, const TypedModel *model, BmodWords columns, Nestings nestings,
                         Grid *grid) {
    const GroupPicks picks = choose_groups(data, columns, grid);
    const int64_t n_rows = axes_count_points(grid->axes) * grid->n_groups;
    data->predicted = arena_copy(data->arena, &(Table){"the grid", .n_rows = n_rows, .kept.count = n_rows}, 1,
                                 sizeof(Table));
    for (int i = 0; i < columns.count; i++) {
        const Want *want = want_named(data, columns.items[i]);
        if (want->found.count) {
            note_held(data->arena, grid, want->name, cell_shown(data->arena, want->found.items[0], 0));
            if (groups_takes_predictor(grid->groups, data, want->name)) repeat_setting(data, want);
        } else if (axis_of(grid, want->name) >= 0) {
            fill_axis(data, want, grid);
        } else if (!is_outer(nestings, want->name)) {
            fill_held(data, want, predictor_is_int(data, model, want->name), &picks, grid);
        }
    }
    for (int i = 0; i < nestings.count; i++) fill_outer_column(data, &nestings.items[i], grid);
}

bool grid_refuse_level_predictor(const char *column, BmodError *error) {
    return bmod_fail(
        error,
        "each fitted level has its own value of '%s', so it can vary only for a typical group or the "
        "population (see --groups). That needs a factor whose prior is hierarchical, whose level is not "
        "set, and over whose levels the model takes no mean",
        column);
}

static bool make_conditional(BmodData *data, const TypedModel *model, Grid *grid, BmodError *error) {
    BmodWords all = grid_row_columns(data, grid), filled = {0};
    const int n_of_rows = all.count;
    const BmodWords of_levels = data_level_predictors(data->arena, data);
    for (int i = 0; i < of_levels.count; i++)
        if (!bmod_has_word(&all, of_levels.items[i])) LIST_PUSH(data->arena, all, of_levels.items[i]);
    const Nestings nestings = choose_levels(data, all, grid);
    for (int i = 0; i < all.count; i++)
        if (i < n_of_rows || groups_takes_predictor(grid->groups, data, all.items[i]))
            LIST_PUSH(data->arena, filled, all.items[i]);
    data->varied = "";
    LIST_EACH (axis, grid->axes) {
        if (!bmod_has_word(&all, axis->column))
            return bmod_fail(error, "'%s' is an outcome, and not a predictor of this model", axis->column);
        if (want_named(data, axis->column)->found.count)
            return bmod_fail(error, "'%s' cannot be both set and varied", axis->column);
        if (!bmod_has_word(&filled, axis->column)) return grid_refuse_level_predictor(axis->column, error);
        if (bmod_has_word(&of_levels, axis->column) &&
            !groups_takes_predictor(grid->groups, data, axis->column))
            data->varied = axis->column;
    }
    fill_columns(data, model, filled, nestings, grid);
    return true;
}

bool grid_make(BmodData *data, const TypedModel *model, Grid *grid, BmodError *error) {
    grid->held = "";
    groups_find_factors(grid->groups, data);
    return grid->cohort ? cohort_fill(data, grid, error) : make_conditional(data, model, grid, error);
}
