#include "analysis/study/groups.h"

#include "runtime/data/cells.h"
#include "runtime/data/levels.h"
#include "runtime/data/loader.h"

static GridFactor *factor_of(const Groups *groups, const char *column) {
    LIST_EACH (factor, groups->factors) {
        if (column && bmod_has_word(&factor->columns, column)) return factor;
    }
    return NULL;
}

static bool is_over_levels(const SchemaVariable *entry, const GridFactor *factor) {
    LIST_EACH (name, entry->by) {
        if (bmod_has_word(&factor->columns, *name)) return true;
    }
    return false;
}

static bool can_replace(const Varying *parameter, const GridFactor *factor) {
    return parameter->is_pooled &&
           (parameter->is_discrete ? parameter->is_summable && !factor->is_rigid : parameter->has_centre);
}

/* A factor that has effects of its own, as the condition in (1 | subject:condition) has, is no group. */
static void classify(const Groups *groups, const BmodData *data, GridFactor *factor) {
    bool has_fixed_effect = false, is_in_pooled = false;
    factor->is_rigid = bmod_has_word(&groups->hierarchy.reduced, factor->size);
    LIST_EACH (entry, data->schema->variables) {
        const bool is_own = factor_of(groups, entry->column) == factor;
        has_fixed_effect |= is_own && (entry->as == AS_NUMBER || entry->as == AS_EQUALS);
        const SchemaFrame *frame = schema_frame_of(data->schema, entry);
        factor->is_rigid |=
            is_over_levels(entry, factor) ? is_own || entry->by.count > 1 : is_own && frame && frame->reduces;
    }
    factor->is_uneven = has_fixed_effect || factor->is_rigid;
    for (int i = 0; i < groups->hierarchy.parameters.count; i++) {
        const Varying *parameter = &groups->hierarchy.parameters.items[i];
        if (!bmod_has_word(&parameter->factors, factor->size)) continue;
        factor->is_group |= parameter->is_pooled && parameter->factors.count == 1;
        factor->is_uneven |= !can_replace(parameter, factor);
        is_in_pooled |= parameter->is_pooled;
        has_fixed_effect |= !parameter->is_pooled;
    }
    factor->is_only_joint = !factor->is_group && is_in_pooled && !has_fixed_effect;
    factor->is_group |= factor->is_only_joint;
}

/* A column of numbers is a group too, if all the containers that it gives positions in are pooled. */
static void add_positions(Groups *groups, Arena *arena, const Varying *parameter) {
    for (int i = 0; parameter->is_container && i < parameter->factors.count; i++) {
        const char **column = &parameter->factors.items[i];
        if (!factor_of(groups, *column))
            LIST_PUSH(arena, groups->factors, ((GridFactor){*column, {column, 1}, .is_group = true}));
        GridFactor *factor = factor_of(groups, *column);
        if (!strcmp(factor->size, *column)) factor->is_group &= can_replace(parameter, factor);
    }
}

void groups_find_factors(Groups *groups, const BmodData *data) {
    LIST_EACH (entry, data->schema->factors)
        LIST_PUSH(data->arena, groups->factors,
                  ((GridFactor){.size = entry->size, .columns = entry->columns}));
    LIST_EACH (factor, groups->factors) classify(groups, data, factor);
    for (int i = 0; i < groups->hierarchy.parameters.count; i++)
        add_positions(groups, data->arena, &groups->hierarchy.parameters.items[i]);
    LIST_EACH (factor, groups->factors) factor->keeps_levels = groups->choice == GROUPS_FITTED;
}

void groups_choose(Groups *groups, Arena *arena, const char *column) {
    GridFactor *factor = factor_of(groups, column);
    if (!factor) return;
    LIST_PUSH(arena, factor->chosen, column);
    for (int i = 0; factor->is_only_joint && i < groups->hierarchy.parameters.count; i++) {
        const BmodWords *joined = &groups->hierarchy.parameters.items[i].factors;
        LIST_EACH (partner, groups->factors) {
            partner->keeps_levels |=
                bmod_has_word(joined, factor->size) && bmod_has_word(joined, partner->size);
        }
    }
}

/* In skill[home] - skill[away], a chosen team needs its own skill, and meets each of the others in turn. */
static bool is_typical(const GridFactor *factor) {
    return factor && factor->is_group && !factor->chosen.count && !factor->keeps_levels;
}

bool groups_is_group(const Groups *groups, const char *column) {
    const GridFactor *factor = factor_of(groups, column);
    return factor && factor->is_group;
}

bool groups_is_free(const Groups *groups, const char *column) {
    return groups_is_group(groups, column) && !bmod_has_word(&factor_of(groups, column)->chosen, column);
}

bool groups_is_typical(const Groups *groups, const char *column) {
    return is_typical(factor_of(groups, column));
}

bool groups_is_averaged(const Groups *groups, const char *column) {
    const GridFactor *factor = factor_of(groups, column);
    return groups_is_free(groups, column) && (factor->is_uneven || !is_typical(factor));
}

/* The typical group whose levels a variable is laid out over, or NULL. */
static GridFactor *typical_owner(const Groups *groups, const SchemaVariable *entry) {
    GridFactor *factor = entry->by.count ? factor_of(groups, entry->by.items[0]) : NULL;
    return is_typical(factor) && !factor->is_rigid ? factor : NULL;
}

bool groups_takes_predictor(const Groups *groups, const BmodData *data, const char *column) {
    LIST_EACH (entry, data->schema->variables) {
        if (typical_owner(groups, entry) && !strcmp(entry->column, column)) return true;
    }
    return false;
}

bool groups_replace(const Groups *groups, const Varying *parameter) {
    bool has_group = false, has_unchosen = false;
    LIST_EACH (factor, groups->factors) {
        if (!bmod_has_word(&parameter->factors, factor->size)) continue;
        if (is_typical(factor)) return can_replace(parameter, factor);
        has_group |= factor->is_group;
        has_unchosen |= !factor->chosen.count;
    }
    /* As (1 | a:b) beside the effects of a and of b. */
    return groups->choice != GROUPS_FITTED && parameter->is_pooled && parameter->has_centre && !has_group &&
           has_unchosen;
}

const char *groups_stand_in(const Groups *groups) {
    return groups->choice == GROUPS_POPULATION ? "the mean over the population of groups" : "a typical group";
}

bool groups_are_alike(const Groups *groups, const Varying *parameter) {
    LIST_EACH (factor, groups->factors) {
        if (factor->has_level_per_row && bmod_has_word(&parameter->factors, factor->size)) return false;
    }
    return true;
}

static bool has_predictors(const BmodData *data, const GridFactor *factor) {
    LIST_EACH (entry, data->schema->variables) {
        if (is_over_levels(entry, factor)) return true;
    }
    return false;
}

/* Why the parameter's levels cannot each be integrated out alone, or NULL. */
static const char *obstacle_to_integral(const Groups *groups, const BmodData *data,
                                        const Varying *parameter) {
    if (parameter->is_container) return "is a declared container";
    if (!parameter->is_summable && !groups_are_alike(groups, parameter))
        return "has a prior that bmod cannot integrate over for each row";
    LIST_EACH (factor, groups->factors) {
        if (!bmod_has_word(&parameter->factors, factor->size)) continue;
        if (factor->columns.count > 1) return "enters each row for several levels";
        const SchemaFactor *entry = schema_factor(data->schema, factor->size);
        if (bmod_has_word(&groups->hierarchy.reduced, factor->size) || (entry && entry->squares.count) ||
            (factor->is_rigid && has_predictors(data, factor)))
            return "has levels that the model reads together";
    }
    return NULL;
}

static bool check_population(const Groups *groups, const BmodData *data, BmodError *error) {
    LIST_EACH (parameter, groups->hierarchy.parameters) {
        const char *obstacle =
            groups_replace(groups, parameter) ? obstacle_to_integral(groups, data, parameter) : NULL;
        if (obstacle)
            return bmod_fail(
                error,
                "the mean over the population of groups cannot be found, since '%s' %s. Use --groups "
                "fitted or typical",
                parameter->variable->name, obstacle);
    }
    return true;
}

static const Column *grid_column(const BmodData *data, const char *name) {
    return want_named(data, name)->found.items[0];
}

static bool is_constant(const Column *column) {
    for (int64_t i = 1; i < column->count; i++)
        if (cell_number(column->cells[i]) != cell_number(column->cells[0])) return false;
    return true;
}

static void find_levels_per_row(Groups *groups, const BmodData *data) {
    LIST_EACH (factor, groups->factors) {
        for (int i = 0; i < groups->hierarchy.parameters.count; i++) {
            const Varying *parameter = &groups->hierarchy.parameters.items[i];
            factor->has_level_per_row |= parameter->is_discrete &&
                                         bmod_has_word(&parameter->factors, factor->size) &&
                                         groups_replace(groups, parameter);
        }
    }
    /* Each round reaches one step further down a nesting. */
    for (int round = 0; round < groups->factors.count; round++) {
        LIST_EACH (entry, data->schema->variables) {
            GridFactor *owner = typical_owner(groups, entry);
            const GridFactor *outer = factor_of(groups, entry->column);
            if (owner)
                owner->has_level_per_row |=
                    (outer && outer->has_level_per_row) || !is_constant(grid_column(data, entry->column));
        }
    }
}

/* Makes the variable anew, and returns its cells. */
static double *redefine(BmodData *data, const char *name, int64_t count) {
    Column *column = ARENA_NEW(data->arena, Column);
    *column = (Column){name,           "the grid",
                       .rank = 1,      .sizes = {count},
                       .count = count, .cells = ARENA_ARRAY(data->arena, double, count)};
    *(DataVariable *)variable_named(data, name) = variable_of_column(name, column);
    return column->cells;
}

/* The levels of the rows come first. Each is named like the fitted level that its row had, and so has that
 * level's draws of whatever is not replaced. */
static void add_levels(BmodData *data, const GridFactor *factor) {
    const int64_t n_rows = data->predicted->n_rows;
    const Column *own = grid_column(data, factor->columns.items[0]);
    for (Labels *labels = data->labels.items; labels < data->labels.items + data->labels.count; labels++) {
        if (strcmp(labels->size, factor->size)) continue;
        const char **texts = ARENA_ARRAY(data->arena, const char *, n_rows + labels->count);
        for (int64_t i = 0; i < n_rows + labels->count; i++)
            texts[i] = i < n_rows && own->table == data->predicted
                           ? own->texts.list.items[cell_text(own->cells[i])]
                           : labels->texts[i < n_rows ? 0 : i - n_rows];
        *labels = (Labels){labels->size, texts, n_rows + labels->count};
        *(DataVariable *)variable_named(data, factor->size) =
            variable_of_size(data->arena, factor->size, labels->count);
    }
    LIST_EACH (entry, data->schema->variables) {
        const SchemaFrame *frame = schema_frame_of(data->schema, entry);
        if (!frame || !schema_predicts(data->schema, frame) || entry->as != AS_CODE ||
            !bmod_has_word(&factor->columns, entry->column))
            continue;
        double *codes = redefine(data, entry->name, n_rows);
        for (int64_t i = 0; i < n_rows; i++) codes[i] = (double)(i + 1);
    }
}

static bool give_predictor(const Groups *groups, BmodData *data, const SchemaVariable *entry,
                           BmodError *error) {
    const GridFactor *owner = typical_owner(groups, entry), *outer = factor_of(groups, entry->column);
    const char *name = entry->name, *text = entry->text;
    const bool is_number = entry->as == AS_NUMBER;
    const Column *column = grid_column(data, entry->column);
    if (is_number && column->texts.list.count) column = column_as_numbers(data->arena, column, NULL, error);
    if (!column) return false;
    const TextSet *levels =
        text ? predictor_levels(data->fitted, entry->column) : &variable_named(data, name)->column->texts;
    const int64_t count = (int64_t)variable_named(data, owner->size)->column->cells[0];
    double *cells = redefine(data, name, count);
    for (int64_t i = 0; i < count; i++) {
        const int64_t row = i < data->predicted->n_rows && owner->has_level_per_row ? i : 0;
        if (is_number)
            cells[i] = column->cells[row];
        else if (text)
            cells[i] = level_of_cell(levels, column, row) == level_of_text(levels, text);
        else
            cells[i] =
                1 + (double)(outer && outer->has_level_per_row ? row : level_of_cell(levels, column, row));
    }
    return true;
}

bool groups_lay_out(Groups *groups, BmodData *data, BmodError *error) {
    find_levels_per_row(groups, data);
    LIST_EACH (factor, groups->factors) {
        if (factor->has_level_per_row) add_levels(data, factor);
    }
    LIST_EACH (entry, data->schema->variables) {
        if (typical_owner(groups, entry) && !give_predictor(groups, data, entry, error)) return false;
    }
    return groups->choice != GROUPS_POPULATION || check_population(groups, data, error);
}
