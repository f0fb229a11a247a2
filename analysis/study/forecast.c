#include "analysis/study/forecast.h"

#include "runtime/data/cells.h"
#include "runtime/data/levels.h"
#include "runtime/data/record.h"

#include <gsl/gsl_cdf.h>
#include <inttypes.h>

/* The chance of so many equal rows below which they are taken for the same observations. */
static const double least_chance = 1e-4;

/* One column in both tables, as numbers or with the same codes. */
typedef struct {
    const Column *then, *now;
    bool is_outcome;
} Pair;

typedef struct {
    const Table *then, *now;
    LIST(Pair) pairs;
} Tables;

static const Column *comparable(Arena *arena, const Column *column, const TextSet *levels, BmodError *error) {
    return levels ? column_coded(arena, column, levels) : column_as_numbers(arena, column, NULL, error);
}

static bool pair_columns(BmodData *data, Tables *tables, BmodError *error) {
    LIST_EACH (entry, data->schema->columns) {
        const Want *want = want_named(data, entry->name);
        BmodError is_elsewhere;
        const Column *then = want_column(want_named(data->fitted, want->name), tables->then, &is_elsewhere);
        const Column *now = want->found.items[0];
        if (!then || then->table != tables->then || now == then || now->rank != 1) continue;
        if (tables->now && now->table != tables->now) continue;
        tables->now = now->table;
        const TextSet *levels = NULL;
        if (want->mode == READ_TEXT &&
            !(levels = levels_of(data->arena, (const Column *[]){then, now}, 2, error)))
            return false;
        const Pair pair = {comparable(data->arena, then, levels, error),
                           comparable(data->arena, now, levels, error), entry->is_observed};
        if (!pair.then || !pair.now) return false;
        LIST_PUSH(data->arena, tables->pairs, pair);
    }
    return true;
}

static double value_at(const Column *column, int64_t index) { return cell_number(column->cells[index]); }

typedef enum { START_DIFFERS, START_LIKE_PREDICTORS, START_IS_FITTED } Start;

/* Whether every fitted row is in its own place in the new table. Constant predictors tell nothing. */
static Start start_of(const Tables *tables) {
    int64_t n_outcomes = 0;
    bool varies = false;
    for (int64_t i = 0; i < tables->then->n_rows; i++) {
        const int64_t place = tables->now->ordinals ? i : table_ordinal(tables->then, i) - 1;
        if (place >= tables->now->n_rows) return START_DIFFERS;
        for (const Pair *pair = tables->pairs.items; pair < tables->pairs.items + tables->pairs.count;
             pair++) {
            const double then = value_at(pair->then, i), now = value_at(pair->now, place);
            if (isnan(then) || isnan(now)) continue;
            /* Programs that write files keep 15 digits. */
            if (fabs(then - now) > 1e-14 * fabs(then)) return START_DIFFERS;
            n_outcomes += pair->is_outcome;
            varies |= !pair->is_outcome && then != value_at(pair->then, 0);
        }
    }
    if (2 * n_outcomes >= tables->then->n_rows) return START_IS_FITTED;
    return varies ? START_LIKE_PREDICTORS : START_DIFFERS;
}

/* All of a row's values as one text, or NULL if it lacks one, or has no outcome. */
static const char *row_key(Arena *arena, const Tables *tables, bool is_new, int64_t index) {
    char *key = arena_alloc(arena, (size_t)tables->pairs.count, CELL_TEXT_MAX + 1), *end = key;
    bool has_outcome = false;
    for (const Pair *pair = tables->pairs.items; pair < tables->pairs.items + tables->pairs.count; pair++) {
        const double value = value_at(is_new ? pair->now : pair->then, index);
        if (isnan(value)) return NULL;
        has_outcome |= pair->is_outcome;
        end = stpcpy(cell_format(end, value), " ");
    }
    return has_outcome ? key : NULL;
}

/* A new observation equals a fitted one about as often as fitted ones have twins (Good and Turing's
 * estimate). Returns the first of too many that do, or -1. */
static int64_t first_repeated_row(const Tables *tables) {
    Arena *arena = arena_new();
    TextSet fitted = {0};
    int64_t *counts = ARENA_ARRAY(arena, int64_t, tables->then->n_rows);
    double n_fitted = 0, n_single = 0;
    for (int64_t i = 0; i < tables->then->n_rows; i++) {
        const char *key = row_key(arena, tables, false, i);
        if (!key) continue;
        const int64_t count = ++counts[text_set_put(arena, &fitted, key)];
        n_single += (count == 1) - (count == 2);
        n_fitted++;
    }
    unsigned n_new = 0, n_equal = 0;
    int64_t first = -1;
    for (int64_t i = 0; n_fitted && i < tables->now->n_rows; i++) {
        const char *key = row_key(arena, tables, true, i);
        n_new += key != NULL;
        if (key && text_set_find(&fitted, key) >= 0 && !n_equal++) first = i;
    }
    arena_free(arena);
    const double chance = 1 - n_single / (n_fitted + 1);
    return n_equal && gsl_cdf_binomial_Q(n_equal - 1, chance, n_new) < least_chance ? first : -1;
}

static bool fail_unplaced(const Tables *tables, int64_t index, const char *cause, int64_t n_fitted,
                          BmodError *error) {
    return bmod_fail(error,
                     "%s, row %" PRId64 ": %s, so it is unclear where these rows stand in the series that "
                     "the model counts with `row`. Give their positions in a column, and name it with --bind "
                     "row=COLUMN; the fitted rows are 1 to %" PRId64,
                     tables->now->path, table_file_row(tables->now, index), cause, n_fitted);
}

bool forecast_place_rows(BmodData *data, BmodError *error) {
    const Want *row = want_of_row(data);
    if (!row || row->found.count || !data->has_new_rows) return true;
    Tables tables = {.then = want_of_row(data->fitted)->found.items[0]->table, .now = data->predicted};
    if (!pair_columns(data, &tables, error)) return false;
    const int64_t n_fitted = record_count_rows(data->fitted, tables.then);
    const Start start = tables.pairs.count ? start_of(&tables) : START_DIFFERS;
    if (start == START_IS_FITTED) {
        add_note(data, "%s starts with the fitted rows, so `row` counts from 1.", tables.now->path);
        return true;
    }
    if (start == START_LIKE_PREDICTORS)
        return fail_unplaced(&tables, 0, "from here on, the predictors repeat those of the fitted rows",
                             n_fitted, error);
    const int64_t repeated = tables.pairs.count ? first_repeated_row(&tables) : -1;
    if (repeated >= 0)
        return fail_unplaced(&tables, repeated,
                             "this is one of the fitted rows, but not all are in their places", n_fitted,
                             error);
    data->rows_before = n_fitted;
    add_note(data, "the new rows follow the fitted ones, so `row` counts on from %" PRId64 ".", n_fitted + 1);
    return true;
}
