/* The new data are read from memory as any others are, so they pass the same checks. */
#include "analysis/calibration/designs.h"

#include "analysis/study/data_rows.h"
#include "runtime/data/levels.h"
#include "runtime/data/loader.h"
#include "runtime/sampler/walker.h"
#include "sema/questions/derive.h"

#include <inttypes.h>
#include <stdlib.h>

typedef LIST(int64_t) Indices;
typedef LIST(BmodValues) ValuesList;

typedef struct {
    Arena *arena;
    const BmodData *data;
    const Table *table;  /* that is resized, or NULL */
    const Column *group; /* whose levels are the units, or NULL */
    Columns predictors;  /* of the table, those with the fewest values first */
    Indices rows;        /* of the old table, for each of the new */
    Indices labels;      /* for each of those, the number from 1 of its unit */
} Design;

static const Column *column_of(const Want *want, const Table *table) {
    LIST_EACH (column, want->found)
        if ((*column)->table == table && !want->is_stood_in && !want->is_row) return *column;
    return NULL;
}

/* Where the outcomes are absent, it is the longest. */
static const Table *outcome_table(const Study *study, BmodWords outcomes) {
    const Table *longest = NULL;
    LIST_EACH (name, outcomes)
        if (data_rows_of(study->data, *name).table) return data_rows_of(study->data, *name).table;
    LIST_EACH (table, study->data->inputs.tables)
        if (!longest || (*table)->n_rows > longest->n_rows) longest = *table;
    return longest;
}

static int count_levels(Arena *arena, const Column *column) {
    BmodError ignored;
    const TextSet *levels = levels_of(arena, &column, 1, &ignored);
    return levels ? levels->list.count : INT32_MAX;
}

static void find_predictors(Design *design, BmodWords outcomes) {
    LIST(int) counts = {0};
    LIST_EACH (want, design->data->wants) {
        const Column *column = column_of(*want, design->table);
        bool is_predictor = column && column->rank == 1 && column != design->group;
        LIST_EACH (name, outcomes)
            is_predictor &= !bmod_same_word(schema_source_of(design->data->schema, *name), (*want)->name);
        if (!is_predictor) continue;
        const int count = count_levels(design->arena, column);
        LIST_PUSH(design->arena, design->predictors, column);
        LIST_PUSH(design->arena, counts, count);
        for (int i = counts.count - 1; i && counts.items[i - 1] > count; i--) {
            BMOD_SWAP(counts.items[i], counts.items[i - 1]);
            BMOD_SWAP(design->predictors.items[i], design->predictors.items[i - 1]);
        }
    }
}

/* A row, or the rows of a group. */
typedef struct {
    Indices rows;
    int64_t n_copies;
} Unit;

typedef LIST(Unit) Units;

static int by_predictors(const void *one, const void *other, void *context) {
    const int64_t a = (*(Unit *const *)one)->rows.items[0], b = (*(Unit *const *)other)->rows.items[0];
    LIST_EACH (column, ((const Design *)context)->predictors) {
        const double x = cell_number(column_cell(*column, a)), y = cell_number(column_cell(*column, b));
        if (x < y || x > y) return x < y ? -1 : 1;
    }
    return (a > b) - (a < b);
}

static bool find_units(const Design *design, Units *units, BmodError *error) {
    Arena *arena = design->arena;
    const Rows kept = design->table->kept;
    const TextSet *levels = design->group ? levels_of(arena, &design->group, 1, error) : NULL;
    if (design->group && !levels) return false;
    for (int64_t u = 0; u < (levels ? levels->list.count : kept.count); u++)
        LIST_PUSH(arena, *units, (Unit){0});
    for (int64_t i = 0; i < kept.count; i++) {
        const int64_t unit = levels ? level_of_cell(levels, design->group, rows_at(kept, i)) : i;
        if (unit < 0) return column_fail(design->group, rows_at(kept, i), error, "this row is in no group");
        LIST_PUSH(arena, units->items[unit].rows, rows_at(kept, i));
    }
    int count = 0;
    LIST_EACH (unit, *units)
        if (unit->rows.count) units->items[count++] = *unit;
    units->count = count;
    return true;
}

static bool choose_rows(Design *design, int64_t size, BmodError *error) {
    Units units = {0};
    if (!find_units(design, &units, error)) return false;
    if (!units.count) return bmod_fail(error, "the data have no rows");
    if ((double)size / units.count * (double)design->table->kept.count > LARGEST_DESIGN)
        return bmod_fail(error, "that is more than %d rows", LARGEST_DESIGN);
    Unit **sorted = ARENA_ARRAY(design->arena, Unit *, units.count);
    for (int u = 0; u < units.count; u++) (sorted[u] = &units.items[u])->n_copies = size / units.count;
    qsort_r(sorted, (size_t)units.count, sizeof *sorted, by_predictors, design);
    const int64_t rest = size % units.count;
    for (int64_t i = 0; i < rest; i++) sorted[(2 * i + 1) * units.count / (2 * rest)]->n_copies++;
    for (int64_t copy = 0, label = 0; label < size; copy++) {
        LIST_EACH (unit, units) {
            if (copy >= unit->n_copies) continue;
            label++;
            LIST_EACH (row, unit->rows) {
                LIST_PUSH(design->arena, design->rows, *row);
                LIST_PUSH(design->arena, design->labels, label);
            }
        }
    }
    return true;
}

/* Text keeps its levels' order. */
static BmodValues values_of(const Design *design, const char *name, const Column *column) {
    Arena *arena = design->arena;
    const bool is_resized = column->table && column->table == design->table;
    const Rows rows = is_resized      ? (Rows){design->rows.count, design->rows.items}
                      : column->table ? column->table->kept
                                      : (Rows){column->rank ? column->sizes[0] : 1, NULL};
    int64_t *sizes = arena_copy(arena, column->sizes, DATA_MAX_RANK, sizeof *sizes);
    sizes[0] = rows.count;
    const int64_t width = column->rank ? column_width(column) : 1, count = rows.count * width;
    BmodError ignored;
    const TextSet *levels =
        column->texts.list.count && column != design->group ? levels_of(arena, &column, 1, &ignored) : NULL;
    double *reals = ARENA_ARRAY(arena, double, count + 1);
    int32_t *codes = ARENA_ARRAY(arena, int32_t, levels ? count + 1 : 0);
    for (int64_t i = 0; i < count; i++) {
        const int64_t index = rows_at(rows, i / width) * width + i % width;
        const int level = levels ? level_of_cell(levels, column, index) : -1;
        if (levels) codes[i] = level < 0 ? BMOD_MISSING_INT : level + 1;
        reals[i] = column_cell(column, index);
    }
    for (int i = 0; design->group && column == design->group && i < design->labels.count; i++)
        reals[i] = (double)design->labels.items[i];
    if (!levels) return (BmodValues){name, reals, .rank = column->rank, .sizes = sizes};
    return (BmodValues){name,
                        .ints = codes,
                        .levels = levels->list.items,
                        .n_levels = levels->list.count,
                        .is_ordered = column->is_ordinal,
                        .rank = column->rank,
                        .sizes = sizes};
}

/* Such a size follows from the arrays. */
static bool counts_resized_rows(const Design *design, const char *name) {
    LIST_EACH (entry, design->data->schema->declared)
        if (design->table && entry->sizes.count && bmod_same_word(entry->sizes.items[0].name, name) &&
            column_of(want_named(design->data, entry->name), design->table))
            return true;
    return false;
}

static BmodSource source_of(const Design *design, const Table *table, const char *set_name) {
    ValuesList values = {0};
    LIST_EACH (it, design->data->wants) {
        const Want *want = *it;
        const Column *column = column_of(want, table);
        if (column && !bmod_same_word(want->name, set_name) && !counts_resized_rows(design, want->name))
            LIST_PUSH(design->arena, values, values_of(design, want->name, column));
    }
    return (BmodSource){table ? table->path : NULL, .values = values.items, .n_values = values.count};
}

static bool find_unit(const Study *study, const char *unit, Design *design, BmodError *error) {
    const Want *want = unit ? want_named(study->data, unit) : NULL;
    if (want && column_of(want, NULL)) return true;
    const BmodWords outcomes = model_outcome_names(study->arena, study->model);
    design->table = outcome_table(study, outcomes);
    design->group = want && design->table ? column_of(want, design->table) : NULL;
    if (unit && !(design->group && schema_factor_of(study->data->schema, unit)))
        return bmod_fail(error,
                         "'%s' is neither a single value of the data nor a column by which the short form "
                         "indexes",
                         unit);
    if (!design->table) return bmod_fail(error, "the data have no rows. Name a single value, as in n=20,40");
    LIST_EACH (entry, study->data->schema->variables)
        if (!unit && entry->lag.time)
            return bmod_fail(
                error,
                "rows cannot be repeated in a series over '%s'. Give a table of each length, or lag by `row`",
                entry->lag.time);
    find_predictors(design, outcomes);
    return true;
}

Study *study_resized(const Study *study, const char *unit, int64_t size, BmodError *error) {
    Arena *arena = study->arena;
    Design design = {arena, .data = study->data};
    if (!find_unit(study, unit, &design, error) || (design.table && !choose_rows(&design, size, error)))
        return NULL;
    BmodDataOptions options = {0};
    const char *set_name = design.table ? NULL : unit;
    if (set_name) LIST_PUSH(arena, options.settings, arena_printf(arena, "%s=%" PRId64, unit, size));
    for (int t = -1; t < study->data->inputs.tables.count; t++) {
        const BmodSource source =
            source_of(&design, t < 0 ? NULL : study->data->inputs.tables.items[t], set_name);
        if (source.n_values) LIST_PUSH(arena, options.sources, source);
    }
    BmodDataRequest request = bmod_data_request(&options);
    request.simulates_outcomes = true;
    return study_of_model(arena, study->source, request, study->seed, error);
}
