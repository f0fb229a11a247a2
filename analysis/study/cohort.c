#include "analysis/study/cohort.h"

#include "analysis/study/cache.h"
#include "analysis/study/groups.h"
#include "runtime/data/cells.h"
#include "runtime/data/levels.h"
#include "runtime/data/loader.h"

static const BmodSchema *with_extras(Arena *arena, const BmodSchema *schema, BmodWords extras) {
    BmodSchema *wider = arena_copy(arena, schema, 1, sizeof *schema);
    wider->columns.items = NULL;
    wider->columns.count = 0;
    LIST_EACH (column, schema->columns) LIST_PUSH(arena, wider->columns, *column);
    LIST_EACH (name, extras) {
        if (!schema_column(wider, *name) && !schema_declared(wider, *name) && strcmp(*name, "row"))
            LIST_PUSH(arena, wider->columns, ((SchemaColumn){.name = *name}));
    }
    return wider;
}

/* The want's column in that table, or else its first. NULL if it has none. */
static const Column *column_in(const BmodData *data, const char *name, const Table *table) {
    const Want *want = want_named(data, name);
    if (!want || !want->found.count) return NULL;
    LIST_EACH (column, want->found) {
        if ((*column)->table == table) return *column;
    }
    return want->found.items[0];
}

/* That of the first outcome, or else of the first of these columns that has one. */
static const Table *table_of_rows(Study *study, const BmodData *data, BmodWords columns) {
    BmodWords names = {0};
    const BmodWords outcomes = model_outcome_names(study->arena, study->model);
    LIST_EACH (name, outcomes) LIST_PUSH(study->arena, names, schema_source_of(study->data->schema, *name));
    bmod_add_words(study->arena, &names, &columns);
    LIST_EACH (name, names) {
        const Want *want = want_named(data, *name);
        if (want && want->found.count == 1 && want->found.items[0]->table) return want->found.items[0]->table;
    }
    return data->inputs.tables.count ? data->inputs.tables.items[0] : NULL;
}

static bool drop_incomplete_rows(const Cohort *cohort, BmodWords needed, BmodError *error) {
    Columns columns = {0};
    LIST_EACH (name, needed) {
        const Column *column = column_in(cohort->given, *name, cohort->table);
        if (column) LIST_PUSH(cohort->given->arena, columns, column);
    }
    return require_complete(cohort->given, columns, error);
}

/* Where new rows stand in a series is told from their values, before a grid changes any. */
static bool place_in_series(Cohort *cohort, const NewData *rows, BmodError *error) {
    Study *study = cohort->study;
    const Want *row = want_of_row(cohort->given);
    if (!cohort->is_new || !row || row->found.count) return true;
    BmodData *placed = new_data_load(study, study->model, rows, error);
    study_own_data(study, placed);
    if (!placed) return false;
    cohort->rows_before = placed->rows_before;
    cohort->given->notes = placed->notes;
    return true;
}

Cohort *cohort_open(Study *study, const NewData *rows, BmodWords extras, BmodError *error) {
    Arena *arena = study->arena;
    BmodDataRequest files = rows->files ? bmod_data_request(rows->files) : (BmodDataRequest){0};
    files.fitted = study->data;
    files.predicts = true;
    Cohort *cohort = ARENA_NEW(arena, Cohort);
    *cohort = (Cohort){study, data_begin(with_extras(arena, study->data->schema, extras), &files, error),
                       .is_new = bmod_data_request_has_files(&files)};
    study_own_data(study, cohort->given);
    if (!cohort->given) return NULL;
    BmodWords needed = data_predictors(arena, study->data);
    bmod_add_words(arena, &needed, &extras);
    cohort->table = table_of_rows(study, cohort->is_new ? cohort->given : study->data, needed);
    if (!drop_incomplete_rows(cohort, needed, error) || !place_in_series(cohort, rows, error)) return NULL;
    cohort->count = cohort->table ? cohort->table->kept.count : 1;
    return cohort;
}

static const Column *find_column(const Cohort *cohort, const char *name) {
    const Column *given = column_in(cohort->given, name, cohort->table);
    return given || cohort->is_new ? given : column_in(cohort->study->data, name, cohort->table);
}

static const char *path_of(const Cohort *cohort) { return cohort->table ? cohort->table->path : "the data"; }

/* A fitted column that has a value for each level of a factor, taken to the cohort's rows. NULL unless they
 * have that factor. */
static const Column *joined_column(const Cohort *cohort, const char *name) {
    Arena *arena = cohort->study->arena;
    const BmodData *fitted = cohort->study->data;
    LIST_EACH (entry, fitted->schema->variables) {
        if (entry->by.count != 1 || !bmod_same_word(entry->column, name) || !cohort->table) continue;
        const Column *values = column_in(fitted, name, NULL);
        const Column *keys = column_in(fitted, entry->by.items[0], values->table);
        const Column *own = find_column(cohort, entry->by.items[0]);
        if (!values->table || keys->table != values->table || !own ||
            (own->table && own->table != cohort->table))
            continue;
        const TextSet *levels = predictor_levels(fitted, entry->by.items[0]);
        double *by_level = ARENA_ARRAY(arena, double, levels->list.count);
        for (int64_t i = 0; i < keys->count; i++)
            if (level_of_cell(levels, keys, i) >= 0)
                by_level[level_of_cell(levels, keys, i)] = values->cells[i];
        const int64_t count = cohort->table->n_rows;
        Column *joined = ARENA_NEW(arena, Column);
        *joined = (Column){values->name,
                           path_of(cohort),
                           (Table *)cohort->table,
                           1,
                           {count},
                           count,
                           .cells = ARENA_ARRAY(arena, double, count),
                           .texts = values->texts};
        for (int64_t i = 0; i < count; i++)
            joined->cells[i] =
                level_of_cell(levels, own, i) < 0 ? NAN : by_level[level_of_cell(levels, own, i)];
        return joined;
    }
    return NULL;
}

static const Column *row_numbers(const Cohort *cohort) {
    Arena *arena = cohort->study->arena;
    const int64_t count = cohort->table->n_rows;
    Column *column = ARENA_NEW(arena, Column);
    *column = (Column){"row",
                       path_of(cohort),
                       (Table *)cohort->table,
                       1,
                       {count},
                       count,
                       .cells = ARENA_ARRAY(arena, double, count)};
    for (int64_t i = 0; i < count; i++)
        column->cells[i] = (double)(cohort->rows_before + table_ordinal(cohort->table, i));
    return column;
}

const Column *cohort_find(const Cohort *cohort, const char *name) {
    const Column *column = find_column(cohort, name);
    if (column && (!column->rank || column->table == cohort->table)) return column;
    return !strcmp(name, "row") && cohort->table ? row_numbers(cohort) : joined_column(cohort, name);
}

const Column *cohort_column(const Cohort *cohort, const char *name, BmodError *error) {
    Arena *arena = cohort->study->arena;
    const Column *column = cohort_find(cohort, name);
    if (column && column->rank > 1) {
        bmod_fail(error, "'%s' is a matrix, not one column", name);
    } else if (column) {
        for (int64_t i = 0; i < cohort->count; i++)
            if (cell_is_missing(column_cell(column, cohort_row(cohort, i))))
                return column_fail(column, cohort_row(cohort, i), error, "the value is missing"), NULL;
        return column;
    } else if (cohort->is_new) {
        bmod_fail(error, "%s has no column %s", path_of(cohort), text_shown(arena, name));
    } else {
        bmod_fail(error,
                  "the fitted rows have no column %s. A fit keeps only those that its model reads; for any "
                  "other, give the data file too",
                  text_shown(arena, name));
    }
    return NULL;
}

static uint64_t cell_bits(const Column *column, int64_t index) {
    const double cell = column_cell(column, index);
    uint64_t bits = 0;
    memcpy(&bits, &cell, sizeof bits);
    return bits;
}

static uint64_t hash_row(const Column *const *columns, int n_columns, int64_t row) {
    uint64_t hash = 0;
    for (int c = 0; c < n_columns; c++) {
        for (int64_t width = column_width(columns[c]), k = 0; k < width; k++) {
            hash = (hash ^ cell_bits(columns[c], row * width + k)) * UINT64_C(0x9e3779b97f4a7c15);
            hash ^= hash >> 32;
        }
    }
    return hash * UINT64_C(0x9e3779b97f4a7c15) >> 24;
}

static bool rows_agree(const Column *const *columns, int n_columns, int64_t one, int64_t other) {
    for (int c = 0; c < n_columns; c++)
        for (int64_t width = column_width(columns[c]), k = 0; k < width; k++)
            if (cell_bits(columns[c], one * width + k) != cell_bits(columns[c], other * width + k))
                return false;
    return true;
}

/* An open hash table, half full at most, of positions from 1. */
Rows distinct_rows(Arena *arena, Rows rows, const Column *const *columns, int n_columns, int64_t **places) {
    Arena *scratch = arena_new();
    const uint64_t n_slots = 2 * (uint64_t)rows.count + 1;
    int64_t *slots = ARENA_ARRAY(scratch, int64_t, n_slots),
            *firsts = ARENA_ARRAY(arena, int64_t, rows.count);
    int64_t count = 0;
    *places = ARENA_ARRAY(arena, int64_t, rows.count);
    for (int64_t i = 0; i < rows.count; i++) {
        const int64_t row = rows_at(rows, i);
        uint64_t at = hash_row(columns, n_columns, row) % n_slots;
        while (slots[at] && !rows_agree(columns, n_columns, row, firsts[slots[at] - 1]))
            at = (at + 1) % n_slots;
        if (!slots[at]) {
            firsts[count++] = row;
            slots[at] = count;
        }
        (*places)[i] = slots[at] - 1;
    }
    arena_free(scratch);
    return (Rows){count, firsts};
}
