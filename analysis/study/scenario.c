/* A cohort's rows as the data of a prediction, with the changes that a grid makes to them. */
#include "analysis/study/cohort.h"

#include "analysis/study/groups.h"
#include "runtime/data/cells.h"
#include "runtime/data/loader.h"

typedef struct {
    const char *name;
    const Column *column; /* NULL if the grid gives every row one value */
} Origin;

typedef LIST(Origin) Origins;

static bool is_axis(const Grid *grid, const char *name) {
    LIST_EACH (axis, grid->axes) {
        if (!strcmp(axis->column, name)) return true;
    }
    return false;
}

static bool has_levels_of(const BmodSchema *schema, const char *factor) {
    LIST_EACH (entry, schema->variables) {
        if (bmod_has_word(&entry->by, factor)) return true;
    }
    return false;
}

static bool check_varied(BmodData *data, const Grid *grid, const char *name, BmodError *error) {
    const BmodWords of_rows = grid_row_columns(data, grid),
                    of_levels = data_level_predictors(data->arena, data);
    const Want *given = want_named(grid->cohort->given, name);
    if (given->setting && is_axis(grid, name))
        return bmod_fail(error, "'%s' cannot be both set and varied", name);
    if (bmod_has_word(&of_levels, name))
        return groups_takes_predictor(grid->groups, data, name) || grid_refuse_level_predictor(name, error);
    if (has_levels_of(data->schema, name)) data->varied = "";
    return bmod_has_word(&of_rows, name) ||
           bmod_fail(error, "'%s' is an outcome, and not a predictor of this model", name);
}

static bool imputes_in_rows(const BmodData *data, const Cohort *cohort) {
    LIST_EACH (entry, data->schema->columns) {
        const Column *column = data_imputes(data, entry->name) ? cohort_find(cohort, entry->name) : NULL;
        if (column && !cohort->is_new && column_has_missing(column)) return true;
    }
    return false;
}

/* Rows are copied to a table of their own, where they count as new, so that equal ones can be merged and each
 * can have a group of its own. They stay where they are if their order matters, or the fit has draws of their
 * own parameters. */
static bool are_copied(const BmodData *data, const Grid *grid) {
    const Cohort *cohort = grid->cohort;
    if (!cohort->table || !new_data_is_short(data) || data_lags(data, NULL) || imputes_in_rows(data, cohort))
        return false;
    if (grid->choice != GROUPS_FITTED) return true;
    LIST_EACH (parameter, grid->groups->hierarchy.parameters) {
        if (parameter->is_by_row && !cohort->is_new) return false;
    }
    LIST_EACH (entry, data->schema->declared) {
        if (entry->sizes.count) return false;
    }
    const BmodWords predictors = data_predictors(data->arena, data->fitted);
    LIST_EACH (name, predictors) {
        const bool is_known = want_named(cohort->is_new ? cohort->given : data->fitted, *name)->found.count;
        if (is_known && !cohort_find(cohort, *name)) return false; /* it is in another table */
    }
    return true;
}

static bool is_replaced_group(const Grid *grid, const char *name) {
    return groups_is_typical(grid->groups, name) && !groups_is_averaged(grid->groups, name);
}

static bool list_origins(BmodData *data, const Grid *grid, Origins *origins, BmodError *error) {
    const Cohort *cohort = grid->cohort;
    const BmodWords of_rows = grid_row_columns(data, grid),
                    of_levels = data_level_predictors(data->arena, data);
    LIST_EACH (it, data->wants) {
        const char *name = (*it)->name;
        const bool is_needed =
            bmod_has_word(&of_rows, name) || groups_takes_predictor(grid->groups, data, name);
        const bool is_from_grid = is_axis(grid, name) || is_replaced_group(grid, name);
        const Columns given = want_named(cohort->given, name)->found;
        const bool is_in_rows = given.count && given.items[0]->table == cohort->table;
        if (!is_needed && !(is_in_rows && bmod_has_word(&of_levels, name))) {
            if (!is_in_rows) (*it)->found = given;
            continue;
        }
        const Column *column = is_from_grid ? NULL : cohort_find(cohort, name);
        if (column || is_from_grid)
            LIST_PUSH(data->arena, *origins, ((Origin){name, column}));
        else if (!data_observes(data, name))
            return cohort_column(cohort, name, error);
    }
    return true;
}

/* Messages about a copied row still name its place in the file. */
static const Table *copy_table(Arena *arena, const Table *table, Rows rows) {
    Table *copy = ARENA_NEW(arena, Table);
    double *ordinals = ARENA_ARRAY(arena, double, rows.count);
    *copy = (Table){table->path,          table->is_csv,        table->separator,        table->marks,
                    .n_rows = rows.count, .ordinals = ordinals, .kept.count = rows.count};
    for (int64_t i = 0; i < rows.count; i++) {
        const RowRun run = {i, table_file_row(table, rows_at(rows, i))};
        const RowRun *last = i ? &copy->runs.items[copy->runs.count - 1] : NULL;
        if (!last || run.row - last->row != run.index - last->index) LIST_PUSH(arena, copy->runs, run);
        ordinals[i] = (double)table_ordinal(table, rows_at(rows, i));
    }
    return copy;
}

static void copy_column(BmodData *data, Origin origin, Rows rows) {
    const Column *from = origin.column;
    Column *column = grid_new_column(data, origin.name, data->predicted, from);
    column->name = from->name;
    column->texts = from->texts;
    column->has_saved_levels = from->has_saved_levels;
    column->has_spellings = from->has_spellings;
    column->spellings = from->spellings;
    column->written = from->written;
    const int64_t width = column_width(from);
    for (int64_t i = 0; i < column->count; i++)
        column->cells[i] = column_cell(from, rows_at(rows, i / width) * width + i % width);
}

/* Gives every row that level, or with none that number. */
static void set_column(BmodData *data, const char *name, const Table *table, const char *level,
                       double number) {
    Column *column = grid_new_column(data, name, table, &(Column){0});
    const double cell = level ? cell_of_text(text_set_put(data->arena, &column->texts, level)) : number;
    for (int64_t i = 0; i < column->count; i++) column->cells[i] = cell;
}

static bool copy_rows(BmodData *data, const Grid *grid, BmodError *error) {
    Cohort *cohort = grid->cohort;
    Origins origins = {0};
    if (!list_origins(data, grid, &origins, error)) return false;
    Columns columns = {0};
    LIST_EACH (origin, origins) {
        if (origin->column) LIST_PUSH(data->arena, columns, origin->column);
    }
    if (!cohort->places)
        cohort->predicted = distinct_rows(cohort->study->arena, cohort->table->kept, columns.items,
                                          columns.count, &cohort->places);
    data->predicted = copy_table(data->arena, cohort->table, cohort->predicted);
    LIST_EACH (origin, origins) {
        const TextSet *levels = origin->column ? NULL : predictor_levels(data->fitted, origin->name);
        if (origin->column)
            copy_column(data, *origin, cohort->predicted);
        else
            set_column(data, origin->name, data->predicted, levels ? levels->list.items[0] : NULL, 1);
    }
    return true;
}

static bool needs_level_per_row(const BmodData *data, const Groups *groups) {
    const BmodWords of_levels = data_level_predictors(data->arena, data);
    LIST_EACH (name, of_levels) {
        if (groups_takes_predictor(groups, data, *name)) return true;
    }
    LIST_EACH (parameter, groups->hierarchy.parameters) {
        if (parameter->is_discrete && groups_replace(groups, parameter)) return true;
    }
    return false;
}

static bool keep_rows(BmodData *data, const Grid *grid, BmodError *error) {
    Cohort *cohort = grid->cohort;
    if (grid->choice != GROUPS_FITTED && !new_data_is_short(data))
        return bmod_fail(error, "--groups needs a model in the short form");
    if (needs_level_per_row(data, grid->groups))
        return bmod_fail(error, "these rows have lags or imputed values, and their groups have predictors or "
                                "classes, so they can be "
                                "averaged only with --groups fitted");
    LIST_EACH (want, data->wants) (*want)->found = want_named(cohort->given, (*want)->name)->found;
    if (cohort->is_new) data->predicted = cohort->table;
    Want *row = want_of_row(data) ? want_named(data, "row") : NULL;
    if (row && cohort->is_new && !row->found.count)
        LIST_PUSH(data->arena, row->found, cohort_find(cohort, "row"));
    cohort->predicted = cohort->table ? cohort->table->kept : (Rows){1, NULL};
    return true;
}

static bool shift_column(BmodData *data, const Grid *grid, const Table *table, BmodError *error) {
    const Columns found = want_named(data, grid->shifted)->found;
    const Column *from = found.count ? found.items[0] : cohort_column(grid->cohort, grid->shifted, error);
    from = from ? column_as_numbers(data->arena, from, NULL, error) : NULL;
    if (!from) return false;
    if (data_imputes(data, grid->shifted) && column_has_missing(from))
        return bmod_fail(
            error, "bmod has no slope at the imputed values of %s here. Compare two values with --values",
            grid->shifted);
    Column *column = grid_new_column(data, grid->shifted, table, from);
    for (int64_t i = 0; i < column->count; i++) column->cells[i] = column_cell(from, i) + grid->shift;
    return true;
}

bool cohort_fill(BmodData *data, Grid *grid, BmodError *error) {
    Cohort *cohort = grid->cohort;
    LIST_EACH (want, cohort->given->wants) {
        if ((*want)->setting || is_axis(grid, (*want)->name))
            groups_choose(grid->groups, data->arena, (*want)->name);
    }
    data->drop_missing = cohort->given->drop_missing;
    if (grid->choice != GROUPS_FITTED) data->varied = "";
    LIST_EACH (axis, grid->axes) {
        if (!check_varied(data, grid, axis->column, error)) return false;
    }
    if (grid->shifted && !check_varied(data, grid, grid->shifted, error)) return false;
    if (!(are_copied(data, grid) ? copy_rows : keep_rows)(data, grid, error)) return false;
    const Table *table = data->predicted ? data->predicted : cohort->table;
    for (int a = 0; a < grid->axes.count; a++) {
        const GridAxis *axis = &grid->axes.items[a];
        const int64_t at = axes_position(grid->axes, a, grid->point);
        set_column(data, axis->column, table, axis->levels ? axis->levels[at] : NULL,
                   axis->levels ? 0 : axis->values[at]);
    }
    LIST_EACH (factor, grid->groups->factors) {
        if (factor->is_group && !factor->chosen.count)
            grid->held = arena_printf(data->arena, "%s%s%s", grid->held, *grid->held ? ", " : "",
                                      factor->columns.items[0]);
    }
    return !grid->shift || shift_column(data, grid, table, error);
}
