/* runtime/data/levels.h: the levels of a factor: the distinct values of one or more columns, in order. */
#ifndef BMOD_RUNTIME_DATA_LEVELS_H
#define BMOD_RUNTIME_DATA_LEVELS_H

#include "runtime/data/column.h"

/* In the order that the columns state; else in numeric order where every level is a number, else alphabetical
 * regardless of case and locale. Levels that only look alike are an error. Only the kept rows of each table
 * count. NULL on failure. */
const TextSet *levels_of(Arena *arena, const Column *const *columns, int n_columns, BmodError *error);

/* The text of a cell's level, which may be in `buffer`. NULL for a missing value. */
const char *cell_level(const Column *column, int64_t index, char buffer[CELL_TEXT_MAX]);
/* The position from 0 of a cell's level; -1 if it has none. */
int level_of_cell(const TextSet *levels, const Column *column, int64_t index);
int level_of_text(const TextSet *levels, const char *text);

/* A copy of the column whose texts are the levels, so that a cell's text number is its code less one. */
const Column *column_coded(Arena *arena, const Column *column, const TextSet *levels);

/* A column of codes from 1, as text or numbers. */
typedef struct {
    const Column *codes;
    const TextSet *levels; /* NULL where the codes stand for themselves */
    int64_t n_levels;
} Key;

/* For each combination of the keys' levels, the last fastest, a row in which `column` has its value there.
 * Fails unless there is exactly one such value. With no key, the column must be constant. */
bool rows_by_level(Arena *arena, const Column *column, const Key *keys, int n_keys, Rows *rows,
                   BmodError *error);

#endif
