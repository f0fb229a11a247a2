#include "analysis/loo/split.h"

#include "analysis/study/cache.h"
#include "analysis/study/data_rows.h"
#include "runtime/data/cells.h"
#include "runtime/data/levels.h"
#include "runtime/data/loader.h"
#include "runtime/owned.h"

#include <gsl/gsl_randist.h>
#include <inttypes.h>
#include <stdlib.h>

Split split_of_points(Arena *arena, int64_t n_points) {
    Split split = {n_points, n_points, .parts = ARENA_ARRAY(arena, int64_t, n_points)};
    for (int64_t i = 0; i < n_points; i++) split.parts[i] = i;
    return split;
}

/* Where the outcome's table is known, no other will do. */
static const Column *column_named(const BmodData *data, const char *name, const Table *table) {
    LIST_EACH (column, data->inputs.columns)
        if (bmod_same_word((*column)->name, name) && (*column)->rank == 1 && (*column)->table &&
            (!table || (*column)->table == table))
            return *column;
    return NULL;
}

static const Column *column_of_fit(const Question *points, const char *name) {
    const BmodData *data = points->study->data;
    const Table *table = NULL;
    LIST_EACH (subject, points->derived->subjects)
        if (!table) table = data_rows_of(data, subject->variable->name).table;
    return column_named(data, name, table);
}

static const Column *find_column(Arena *arena, const SplitRequest *request, const Question *const *points,
                                 int n_fits, BmodError *error) {
    const char *name = request->time ? request->time : request->group;
    const Column *column = NULL;
    if (request->table) {
        const BmodData *file = bmod_own_data(arena, bmod_data_of_file(request->table, error));
        if (!file) return NULL;
        if (!(column = column_named(file, name, NULL)))
            bmod_fail(error, "%s has no column '%s'", request->table, name);
        return column;
    }
    for (int f = 0; f < n_fits && !column; f++) column = column_of_fit(points[f], name);
    if (!column)
        bmod_fail(error,
                  "no fit has a column '%s' beside its outcome. A fit keeps only the columns that its model "
                  "reads, so give the file that has this one with --data",
                  name);
    return column;
}

/* Levels are in numeric or alphabetical order, which is that of time only for numbers and such dates. */
static bool check_times(const Column *column, const TextSet *levels, BmodError *error) {
    bool are_numbers = true, are_dates = true;
    LIST_EACH (level, levels->list) {
        int length = 0;
        sscanf(*level, "%*4[0-9]-%*1[0-9]%*1[0-9]%n", &length);
        are_numbers &= text_number(*level, &(double){0});
        are_dates &= length == strlen("2020-01");
    }
    return are_numbers || are_dates || column->is_ordinal ||
           column_fail(column, -1, error, "times must be numbers, or dates written as 2020-01-31");
}

/* Closes the gaps that are left by levels with no point. Returns how many there are. */
static int64_t renumber(Arena *arena, int64_t *levels, int64_t n_points, int64_t n_levels) {
    int64_t *numbers = ARENA_ARRAY(arena, int64_t, n_levels), count = 0;
    for (int64_t i = 0; i < n_points; i++) numbers[levels[i]] = 1;
    for (int64_t level = 0; level < n_levels; level++) numbers[level] = (count += numbers[level]) - 1;
    for (int64_t i = 0; i < n_points; i++) levels[i] = numbers[levels[i]];
    return count;
}

/* Makes each of the column's levels a part. Both the points and the table's rows are in rising order. */
static bool split_by_column(Arena *arena, const int64_t *rows, const Column *column, bool is_time,
                            Split *split, BmodError *error) {
    const TextSet *levels = levels_of(arena, &column, 1, error);
    if (!levels || (is_time && !check_times(column, levels, error))) return false;
    for (int64_t i = 0, index = 0; i < split->n_points; i++) {
        while (index < column->count && table_ordinal(column->table, index) < rows[i]) index++;
        if (index == column->count || table_ordinal(column->table, index) != rows[i])
            return column_fail(column, -1, error, "it has no value for row %" PRId64, rows[i]);
        if ((split->parts[i] = level_of_cell(levels, column, index)) < 0)
            return column_fail(column, index, error, "this is missing, so the row belongs to no %s",
                               is_time ? "time" : "group");
    }
    split->n_parts = renumber(arena, split->parts, split->n_points, levels->list.count);
    return true;
}

/* Deals the parts, shuffled, into folds whose numbers of them differ by one at most. */
static void deal_into_folds(Arena *arena, const SplitRequest *request, Split *split) {
    int64_t *folds = ARENA_ARRAY(arena, int64_t, split->n_parts);
    for (int64_t part = 0; part < split->n_parts; part++) folds[part] = part % request->n_folds;
    BmodRandom random = bmod_random_new((uint64_t)request->seed, 0, BMOD_STREAM_SAMPLER);
    const gsl_rng generator = bmod_random_gsl(&random);
    gsl_ran_shuffle(&generator, folds, (size_t)split->n_parts, sizeof *folds);
    for (int64_t i = 0; i < split->n_points; i++) split->parts[i] = folds[split->parts[i]];
    split->n_parts = request->n_folds;
}

static bool plan_future(Arena *arena, const SplitRequest *request, Split *split, BmodError *error) {
    split->is_future = true;
    split->first_part = request->n_first ? request->n_first : split->n_parts / 2;
    split->description =
        arena_printf(arena, "each predicted from earlier values of %s, after the first %" PRId64,
                     request->time, split->first_part);
    return split->first_part < split->n_parts ||
           bmod_fail(error,
                     "--after %" PRId64 " leaves nothing to predict: there are %" PRId64 " values of %s",
                     request->n_first, split->n_parts, request->time);
}

static bool plan_folds(Arena *arena, const SplitRequest *request, Split *split, BmodError *error) {
    const char *units = request->group ? arena_printf(arena, "levels of %s", request->group) : "points";
    if (request->n_folds > split->n_parts)
        return bmod_fail(error, "there are only %" PRId64 " %s, so there cannot be %" PRId64 " folds",
                         split->n_parts, units, request->n_folds);
    split->description =
        request->n_folds ? arena_printf(arena, "in %" PRId64 " folds", request->n_folds) : NULL;
    if (request->group) {
        split->n_groups = split->n_parts;
        split->groups = arena_copy(arena, split->parts, (size_t)split->n_points, sizeof *split->parts);
        split->description = arena_printf(arena, "leaving out the %" PRId64 " %s %s", split->n_groups, units,
                                          split->description ? split->description : "in turn");
    }
    if (request->n_folds) deal_into_folds(arena, request, split);
    return true;
}

bool split_new(Arena *arena, const SplitRequest *request, const Question *const *points, int n_fits,
               const bool *is_shared, Split *split, BmodError *error) {
    int64_t *rows = ARENA_ARRAY(arena, int64_t, points[0]->size), count = 0;
    LIST_EACH (outcome, points[0]->outcomes)
        for (int64_t i = 0; i < outcome->count; i++)
            if (!is_shared || is_shared[outcome->offset + i]) rows[count++] = outcome->rows[i];
    *split = split_of_points(arena, count);
    const char *name = request->time ? request->time : request->group;
    if (name && points[0]->outcomes.count > 1)
        return bmod_fail(error, "the outcomes lie in several tables, so '%s' cannot place all the points",
                         name);
    if (name && !bmod_same_word(name, "row")) {
        const Column *column = find_column(arena, request, points, n_fits, error);
        if (!column || !split_by_column(arena, rows, column, request->time, split, error)) return false;
    }
    if (name && split->n_parts < 2)
        return bmod_fail(error, "'%s' has one value, so nothing would be left to fit", name);
    return (request->time ? plan_future : plan_folds)(arena, request, split, error);
}

Split split_widened(Arena *arena, const Split *shared, const bool *is_shared, int64_t n_points) {
    Split split = *shared;
    split.n_points = n_points;
    split.parts = ARENA_ARRAY(arena, int64_t, n_points);
    split.groups = shared->groups ? ARENA_ARRAY(arena, int64_t, n_points) : NULL;
    for (int64_t i = 0, next = 0; i < n_points; i++) {
        split.parts[i] = -1;
        if (is_shared && !is_shared[i]) continue;
        if (split.groups) split.groups[i] = shared->groups[next];
        split.parts[i] = shared->parts[next++];
    }
    return split;
}
